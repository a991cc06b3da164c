"""The names that a user chooses from. Quick to import, so that `--help` and the first paint need not wait."""

from damcbr.cbr.registry import DEFAULT_INDEX, INDEX_NAMES
from damcbr.dam.models import DEFAULT_MODEL, MODEL_NAMES
from damcbr.evaluation import PROTOCOLS
from damcbr.plots.theme import DARK, LIGHT

__all__ = ["DARK", "DEFAULT_INDEX", "DEFAULT_MODEL", "INDEX_NAMES", "LIGHT", "MODEL_NAMES", "PROTOCOLS"]
