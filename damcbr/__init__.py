"""Spillway gate advice from the most similar days in a dam's own history."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from damcbr.errors import InputError
from damcbr.version import __version__

if TYPE_CHECKING:
    from damcbr.app.project.projects import open_dam
    from damcbr.app.studies.comparisons import compare

__all__ = ["InputError", "__version__", "compare", "open_dam"]
_HOMES = {"open_dam": "damcbr.app.project.projects", "compare": "damcbr.app.studies.comparisons"}


def __getattr__(name: str) -> Any:
    """Imported when first asked for, so that `--help` and the window's first paint need not wait for pandas."""
    if name not in _HOMES:
        raise AttributeError(f"module 'damcbr' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
