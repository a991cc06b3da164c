"""The models by name. A class is imported when it is first asked for, because that may load numba."""

from importlib import import_module
from typing import TYPE_CHECKING

from damcbr.errors import InputError

if TYPE_CHECKING:
    from damcbr.dam.precedents.models.base import Model
    from damcbr.dam.settings import DamSettings

_CLASSES = {
    "adaptive": "adaptive.model.AdaptiveModel",
    "paper": "paper.PaperModel",
}
MODEL_NAMES = tuple(_CLASSES)
DEFAULT_MODEL = "adaptive"


def make_model(name: str, settings: "DamSettings", by_flow: bool = False) -> "Model":
    if name not in _CLASSES:
        raise InputError(f"There is no model {name!r}. Choose from {', '.join(MODEL_NAMES)}.")
    module, _, attribute = _CLASSES[name].rpartition(".")
    return getattr(import_module(f"{__package__}.{module}"), attribute)(settings, by_flow)
