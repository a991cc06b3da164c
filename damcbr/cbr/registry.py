"""The indexes by name. A class is imported when it is first asked for, because that loads numba."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from damcbr.cbr.index import Index

_CLASSES = {
    "exact": "exact.ExactIndex",
    "sequential": "sequential.SequentialIndex",
    "hash-rain": "hashing.RainHashIndex",
    "hash-dwl": "hashing.ChangeHashIndex",
    "hash-combined": "hashing.CombinedHashIndex",
    "dhs": "dhs.MatrixIndex",
    "dhs-psr2": "dhs_psr2.LearningIndex",
    "dhs-psr3": "dhs_psr3.PatternIndex",
}
INDEX_NAMES = tuple(_CLASSES)
DEFAULT_INDEX = "exact"


def index_class(name: str) -> "type[Index]":
    if name not in _CLASSES:
        raise ValueError(f"unknown index {name!r}: choose from {', '.join(INDEX_NAMES)}")
    module, _, attribute = _CLASSES[name].partition(".")
    return getattr(import_module(f"{__package__}.{module}"), attribute)


def general_indexes() -> tuple[str, ...]:
    """Those that work on any table, as they need no dam's rain and level for a key."""
    return tuple(name for name in INDEX_NAMES if not index_class(name).needs_keys)


def make_index(name: str = DEFAULT_INDEX, **options: Any) -> "Index":
    """An empty index. All take `metric` and `nominal`; hash indexes `limits`; D-HS `intervals` and `ranges`."""
    return index_class(name)(**options)
