"""Where the files that ship with damcbr are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds the two folders inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent

RESOURCES = _ROOT / "resources"
SAMPLE_DATA = _ROOT / "sample_data"
