"""The names that a user chooses from. Quick to import, so that `--help` and the first paint need not wait."""

from damcbr.cbr.registry import DEFAULT_INDEX, INDEX_NAMES
from damcbr.dam.models import DEFAULT_MODEL, MODEL_NAMES
from damcbr.evaluation import PROTOCOLS

__all__ = ["DEFAULT_INDEX", "DEFAULT_MODEL", "INDEX_NAMES", "MODEL_NAMES", "PROTOCOLS"]
