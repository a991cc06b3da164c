"""What a user chooses from. Quick to import, so that `--help` and the first paint need not wait."""

from datetime import date

from damcbr.cbr.registry import DEFAULT_INDEX, INDEX_NAMES
from damcbr.dam.advice.models import DEFAULT_MODEL, MODEL_NAMES
from damcbr.errors import InputError
from damcbr.evaluation import PROTOCOLS
from damcbr.present.plots.theme import DARK, LIGHT

__all__ = ["DARK", "DEFAULT_INDEX", "DEFAULT_MODEL", "INDEX_NAMES", "LIGHT", "MODEL_NAMES", "PROTOCOLS"]


def iso_date(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f'"{text}" is not a date. Write it as year-month-day, such as 2025-11-10.') from None
