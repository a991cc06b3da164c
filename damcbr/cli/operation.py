"""The operator's commands."""

import json
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from damcbr.app.choices import DEFAULT_INDEX, DEFAULT_MODEL, iso_date
from damcbr.cli.arguments import AsJson, Day, Index, Model, ProjectPath, Source, opened, reads_files, warn
from damcbr.errors import InputError

if TYPE_CHECKING:
    from damcbr.app.terms import ReadOptions


@reads_files
def advise(
    source: Source,
    day: Day = None,
    model: Model = DEFAULT_MODEL,
    index: Index = DEFAULT_INDEX,
    as_json: AsJson = False,
    *,
    reading: "ReadOptions",
) -> None:
    """How many gates to open, and the similar days that say so."""
    from damcbr.app import advising, wording

    dam = opened(source, reading)
    advice = advising.advise(dam, day, model, index)
    typer.echo(json.dumps(advice.as_json(), indent=2) if as_json else wording.advice_text(dam, advice))
    warn(f"Warning: {text}" for text in (*advising.notices(dam, advice), *advice.warnings))


@reads_files
def readings(source: Source, *, reading: "ReadOptions") -> None:
    """Print what was understood of a file, as CSV."""
    from damcbr.app.exporting import readings_text

    dam = opened(source, reading)
    typer.echo(readings_text(dam), nl=False)
    warn(dam.record.readings.findings)


@reads_files
def import_files(
    project: ProjectPath,
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", help="CSV, logger text or Excel.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Import even if the name or levels do not fit.")] = False,
    preview: Annotated[bool, typer.Option("--preview", help="Show what would happen, and change nothing.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Undo the last import instead.")] = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Create or extend a project from telemetry files."""
    from damcbr.app import deciding, importing

    if undo == bool(files) or (undo and preview):
        raise InputError("Give either the files to import, or --undo alone.")
    if not files:
        typer.echo(f"Undid the import of {importing.undo_last_import(opened(project), deciding.login_name())}")
        return
    plan = importing.preview(project, files, reading)
    if not preview:
        plan = importing.carry_out(plan, confirmed=yes)
    for column in plan.export.columns:
        typer.echo(f"{column.role}: {column.header}" + (f", read as {column.unit}" if column.unit else ""))
    typer.echo(plan.summary)
    warn([*plan.details, *plan.doubts])


def record(
    project: ProjectPath,
    day: Annotated[date, typer.Option("--date", parser=iso_date, metavar="YYYY-MM-DD")],
    gates: Annotated[int, typer.Option(help="The gates that were set.")],
    reason: Annotated[str, typer.Option(help="Why, if that differs from the advice.")] = "",
    operator: Annotated[str, typer.Option(help="By whom; the computer's user by default.")] = "",
) -> None:
    """Add a decision to the log. It is a case at once."""
    from damcbr.app import advising, deciding
    from damcbr.app.terms import reminder_for

    dam = opened(project)
    dam.stored()
    advice = advising.advise(dam, day)
    entry = deciding.record_decision(dam, advice, gates, operator or deciding.login_name(), reason)
    typer.echo(f"{day}: {entry.summary}")
    if deciding.needs_reason(advice, gates) and not entry.reason:
        warn(["Warning: this differs from the advice, and no reason was given. Record it again with --reason."])
    warn(filter(None, [reminder_for(gates, advice.gates_last_known)]))


def log(project: ProjectPath) -> None:
    """Print the decisions and all other log entries, as CSV."""
    from damcbr.app.deciding import log_table
    from damcbr.app.exporting import csv_text

    dam = opened(project)
    dam.stored()
    typer.echo(csv_text(log_table(dam)), nl=False)


@reads_files
def report(
    source: Source,
    output: Annotated[Path, typer.Option(metavar="F.pdf", help="The PDF to write.")],
    day: Day = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Write the one-page shift report."""
    from damcbr.app.reporting import save_shift_report

    save_shift_report(opened(source, reading), day, output)
