"""The arguments that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from damcbr.app.choices import INDEX_NAMES, MODEL_NAMES, iso_date
from damcbr.errors import InputError

if TYPE_CHECKING:
    from damcbr.app.opening import Dam
    from damcbr.app.terms import ReadOptions


Source = Annotated[Path, typer.Argument(help="A telemetry file, or a project (*.damcbr).", show_default=False)]
ProjectPath = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project (*.damcbr).", show_default=False)]
Day = Annotated[
    date | None, typer.Option("--date", parser=iso_date, metavar="YYYY-MM-DD", help="The last day by default.")
]
Model = Annotated[str, typer.Option(help=", ".join(MODEL_NAMES))]
Index = Annotated[str, typer.Option(help=", ".join(INDEX_NAMES))]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _read_options(
    dam: Annotated[str | None, typer.Option(metavar="NAME", help="The dam, in a file of several.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=HEADER", help="Give date, water_level, rainfall or gates a column. Repeatable."),
    ] = None,
    date_order: Annotated[Literal["day-first", "month-first"] | None, typer.Option(help="For 03/05/2019.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="For 1,234.")] = None,
    level_unit: Annotated[str | None, typer.Option(metavar="UNIT", help="Such as m or ft.")] = None,
    rain_unit: Annotated[str | None, typer.Option(metavar="UNIT", help="Such as mm or in.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
) -> "ReadOptions":
    from damcbr.app.terms import ROLES, ReadOptions

    pairs = [text.partition("=") for text in column or ()]
    for role, equals, _ in pairs:
        if not equals or role.strip().lower() not in ROLES:
            raise InputError(f'--column "{role}": write ROLE=HEADER, where ROLE is one of {", ".join(ROLES)}.')
    columns = tuple((role.strip().lower(), header) for role, _, header in pairs)
    return ReadOptions(dam, columns, date_order, decimal, level_unit, rain_unit, sheet)


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the reader's options on a command, which gets them as its keyword `reading`."""
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "reading"]
    shared = inspect.signature(_read_options).parameters

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        reading = _read_options(**{name: arguments.pop(name) for name in shared})
        command(**arguments, reading=reading)

    with_options.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *shared.values()]}
    return with_options


def warn(lines: Iterable[object]) -> None:
    if text := "\n".join(map(str, lines)):
        typer.echo(text, err=True)


def opened(source: Path, reading: "ReadOptions | None" = None) -> "Dam":
    from damcbr.app.opening import open_dam

    dam = open_dam(source, reading)
    warn(dam.notes)
    return dam
