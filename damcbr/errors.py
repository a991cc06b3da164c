"""The one error that is the user's to mend."""

from collections.abc import Callable
from contextvars import ContextVar

NEEDS_SKLEARN = 'scikit-learn 1.6 or later. Install it with: pip install "scikit-learn>=1.6"'


class InputError(ValueError):
    """Bad input. The message names the file, the place, the cause and the cure."""


class Refusals:
    """`present.text.language` puts its lookup here, so that code below it can refuse in the chosen language."""

    translate: Callable[[str], str] = str


def _(message: str) -> str:
    return Refusals.translate(message)


def N_(message: str) -> str:
    """Marks a constant for the catalogues. Pass it through `_` where it is shown."""
    return message


def as_keyword(name: str, value: str | None) -> str:
    if name == "column" and value:
        role, _, header = value.partition("=")
        return f"columns={{{role!r}: {header!r}}}"
    name = f"file_{name}" if name in ("level_unit", "rain_unit") else name  # the bare names are display settings
    return f"`{name}`" if value is None else f"{name}={value!r}"


def as_flag(name: str, value: str | None) -> str:
    flag = f"--{name.replace('_', '-')}"
    return flag if value is None else f'{flag} "{value}"'


def as_field(name: str, value: str | None) -> str:
    return f'"{name.replace("_", " ") if value is None else value}"'


# How the interface in use spells an option. The commands and the window each set their own.
option_style: ContextVar[Callable[[str, str | None], str]] = ContextVar("option_style", default=as_keyword)


def option(name: str, value: str | None = None) -> str:
    """An option, for a refusal, as the interface in use calls it."""
    return option_style.get()(name, value)


def setting(name: str) -> str:
    """A setting of the dam, for a refusal. The commands and the library share its name."""
    return as_field(name, None) if option_style.get() is as_field else name
