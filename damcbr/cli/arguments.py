"""The arguments that several commands share."""

import functools
import glob
import inspect
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from damcbr.cbr.registry import INDEX_NAMES
from damcbr.dam.precedents.models import MODEL_NAMES
from damcbr.errors import InputError

if TYPE_CHECKING:
    from damcbr.app.dam import Dam
    from damcbr.app.output.results import Result
    from damcbr.notices import Notice
    from damcbr.present.text.formats import Units
    from damcbr.telemetry.options import ReadOptions


def day_or_time(text: str) -> date:
    from damcbr.telemetry.typed import as_day_or_moment

    return as_day_or_moment(text)


DAY_OR_TIME = '"YYYY-MM-DD [HH:MM]"'
Source = Annotated[Path, typer.Argument(help="A telemetry file, or a project (*.damcbr).", show_default=False)]
ProjectPath = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project (*.damcbr).", show_default=False)]
Moment = Annotated[
    str | None,
    typer.Option("--date", metavar=DAY_OR_TIME, help="As at that morning or time. Now by default."),
]
Model = Annotated[str, typer.Option(help=", ".join(MODEL_NAMES))]
Index = Annotated[str, typer.Option(help=", ".join(INDEX_NAMES))]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Operator = Annotated[str, typer.Option(help="By whom, for the log; the computer's user by default.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A dam setting for this run, in m, m³/s and km². Repeatable."),
]


def daily(example: str, about: str) -> Any:
    return typer.Option(metavar=example, help=about)


Opening = Annotated[str | None, daily("3,7.5", "Or their opening in m, summed over the gates.")]
Outflow = Annotated[str | None, daily("400,900", "Or the whole outflow in m³/s.")]


def _read_options(
    dam: Annotated[str | None, typer.Option(metavar="NAME", help="The dam, in a file of several.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=HEADER", help="Give a role, such as water_level or rainfall, a column. Repeatable."),
    ] = None,
    date_order: Annotated[Literal["day-first", "month-first"] | None, typer.Option(help="For 03/05/2019.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="For 1,234.")] = None,
    level_unit: Annotated[str | None, typer.Option(metavar="UNIT", help="Such as m or ft.")] = None,
    rain_unit: Annotated[str | None, typer.Option(metavar="UNIT", help="Such as mm or in.")] = None,
    flow_unit: Annotated[str | None, typer.Option(metavar="UNIT", help="Such as m3/s or cfs.")] = None,
    storage_unit: Annotated[str | None, typer.Option(metavar="UNIT", help="Such as hm3 or acre-ft.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of a text file, such as cp1252.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    year: Annotated[str | None, typer.Option(metavar="YYYY", help="Of the first month in a yearbook's grid.")] = None,
    marked_rows: Annotated[
        Literal["readings", "forecast"] | None, typer.Option(help="For last rows marked P or F.")
    ] = None,
) -> "ReadOptions":
    from damcbr.telemetry.options import ROLES, ReadOptions

    pairs = [text.partition("=") for text in column or ()]
    for role, equals, _ in pairs:
        if not equals or role.strip().lower() not in ROLES:
            raise InputError(f'--column "{role}": write ROLE=HEADER, where ROLE is one of {", ".join(ROLES)}.')
    columns = tuple((role.strip().lower(), header) for role, _, header in pairs)
    return ReadOptions(
        dam,
        columns,
        date_order,
        decimal,
        level_unit,
        rain_unit,
        sheet,
        year=year,
        encoding=encoding,
        flow_unit=flow_unit,
        storage_unit=storage_unit,
        marked_rows=marked_rows,
    )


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


def matching(paths: Iterable[Path]) -> list[Path]:
    """Files, with each pattern such as *.csv written out, as Windows' shells leave that to the program."""
    found = []
    for path in paths:
        pattern = str(path).replace("[", "[[]")  # to those shells, brackets are part of a name
        names = [] if path.exists() else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
        found += [Path(name) for name in names] or [path]
    return found


def assignments(texts: Iterable[str] | None) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts or ()]
    for name, equals, _ in pairs:
        if not equals:
            raise InputError(f'"{name}" gives no value. Write a setting as NAME=VALUE, such as danger_level=193.')
    return {name: value for name, _, value in pairs}


def daily_lists(**texts: str | None) -> dict[str, Any]:
    return {name: daily_values(text, f"--{name}") for name, text in texts.items() if text is not None}


def daily_values(text: str, flag: str) -> list[float]:
    """On the command line a lone comma parts two days. Where it looks like a decimal one, that is said."""
    from damcbr.notices import Code, Notice
    from damcbr.telemetry.typed import parse_numbers

    if re.fullmatch(r"\d+,[1-9]", text.strip()):
        tell([Notice(Code.COMMA_PARTS_DAYS, text=text.strip())])
    return parse_numbers(text, flag, commas_part=True)


def opened(
    source: Path, reading: "ReadOptions | None" = None, settings: list[str] | None = None, *, need_level: bool = True
) -> "Dam":
    from damcbr.app.project.projects import open_with
    from damcbr.telemetry.options import DETECT_ALL

    return open_with(source, reading or DETECT_ALL, assignments(settings), need_level=need_level)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """On standard error, if that is a terminal. Ctrl+C cancels."""
    with typer.progressbar(length=100, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield lambda share: bar.update(round(100 * share) - bar.pos)


def warn(lines: Iterable[object]) -> None:
    if text := "\n".join(map(str, lines)):
        typer.echo(text, err=True)


def tell(notices: Iterable["Notice"], units: "Units | None" = None) -> None:
    from damcbr.notices import Severity
    from damcbr.present.text.formats import Units
    from damcbr.present.text.sentences import text_of

    warn(("Warning: " if each.severity > Severity.NOTE else "") + text_of(each, units or Units()) for each in notices)


def show(result: "Result", as_json: bool, notices: Iterable["Notice"] = ()) -> None:
    """The result, then the mere notes among `notices`, and its warnings, which hold the others."""
    from damcbr.notices import Severity

    typer.echo(json.dumps(result.as_json(), indent=2) if as_json else result.as_text())
    tell(notice for notice in notices if notice.severity is Severity.NOTE)
    warn(f"Warning: {text}" for text in (result.warnings if as_json else result.further_warnings))
