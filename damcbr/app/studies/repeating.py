"""The words of the command line that open the same data again, from any folder."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from damcbr.app.dam import Dam
from damcbr.dam.setting_values import typed_form
from damcbr.dam.settings import HOLDS, DamSettings
from damcbr.evaluation.comparison import Origin
from damcbr.telemetry.options import ReadOptions


def dam_origin(dam: Dam) -> Origin | None:
    """The words that open this dam again; None if it is in no file."""
    if not dam.path.is_file():
        return None
    saved = [name for name in _saved_settings(dam) if name not in dam.overrides] if dam.project else []
    path, options = str(dam.path.resolve()), tuple(_option_words(dam.options))
    return Origin(path, options, _typed(dam, dam.overrides), _typed(dam, saved), frozenset(_typed(dam, HOLDS)))


def table_origin(path: Path, target: str, regression: bool, options: ReadOptions) -> Origin:
    words = ["--target", target, "--regression"] if regression else ["--target", target]
    return Origin(str(path.resolve()), (*words, *_option_words(options)))


def _typed(dam: Dam, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{name}={typed_form(dam.settings, name)}" for name in names)


def _saved_settings(dam: Dam) -> list[str]:
    """The settings to spell out, as the project's may be changed later. Its name and units change no figure."""
    usual = DamSettings()
    given = [name for name in HOLDS if getattr(dam.settings, name) != getattr(usual, name)]
    return [name for name in given if name not in ("name", "level_unit", "rain_unit")]


def _option_words(options: ReadOptions) -> list[str]:
    given = [(name.replace("_", "-"), value) for name, value in asdict(options).items() if value and name != "columns"]
    given += [("column", f"{role}={header}") for role, header in options.columns]
    return [word for name, value in given for word in (f"--{name}", value)]
