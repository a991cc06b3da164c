"""The operator's commands."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from damcbr.cbr.registry import DEFAULT_INDEX
from damcbr.cli.arguments import (
    DAY_OR_TIME,
    AsJson,
    Index,
    Model,
    Moment,
    Operator,
    ProjectPath,
    Settings,
    Source,
    assignments,
    daily_values,
    matching,
    opened,
    reads_files,
    show,
    tell,
    warn,
)
from damcbr.dam.precedents.models import DEFAULT_MODEL
from damcbr.errors import InputError
from damcbr.present.text.language import ENGLISH, LANGUAGES, speaking

if TYPE_CHECKING:
    from damcbr.telemetry.options import ReadOptions


@reads_files
def advise(
    source: Source,
    day: Moment = None,
    forecast: Annotated[str, typer.Option(metavar="70,20,0", help="The rain in mm on each following day.")] = "",
    inflow_forecast: Annotated[str, typer.Option(metavar="900,400", help="The inflow in m³/s, likewise.")] = "",
    upstream_forecast: Annotated[str, typer.Option(metavar="600,0", help="A dam above's release in m³/s.")] = "",
    model: Model = DEFAULT_MODEL,
    index: Index = DEFAULT_INDEX,
    as_json: AsJson = False,
    settings: Settings = None,
    *,
    reading: "ReadOptions",
) -> None:
    """How much to release, the outlook, and the similar days."""
    rain, inflow = daily_values(forecast, "--forecast"), daily_values(inflow_forecast, "--inflow-forecast")
    above = daily_values(upstream_forecast, "--upstream-forecast")
    dam = opened(source, reading, settings)
    advice = dam.advise(day, forecast=rain, inflow_forecast=inflow, upstream_forecast=above, model=model, index=index)
    show(advice, as_json, dam.notices)


def dams(
    sources: Annotated[list[Path], typer.Argument(metavar="PROJECT...", help="Projects, or telemetry files.")],
    as_json: AsJson = False,
) -> None:
    """List several dams, worst first. One that cannot be read is listed too, and the exit status is then 2."""
    from damcbr.app import clock
    from damcbr.app.project.dams import situation_of
    from damcbr.dam.advice.situation import worst_first
    from damcbr.present.project import dams as wording

    now = clock.now()
    situations = worst_first(map(situation_of, dict.fromkeys(matching(sources))), now)
    if as_json:
        typer.echo(json.dumps([wording.situation_json(each, now) for each in situations], indent=2))
    else:
        typer.echo(wording.dams_table(situations, now).as_text())
    warn(f"Warning: {each.name}: {text}" for each in situations if each.alarms for text in wording.reasons(each))
    if problems := [each.problem for each in situations if each.problem]:
        raise InputError("\n".join(problems))


@reads_files
def readings(
    source: Source,
    everything: Annotated[bool, typer.Option("--all", help="Add the other quantities and each station.")] = False,
    observations: Annotated[bool, typer.Option("--observations", help="Print each value as it was given.")] = False,
    forecast: Annotated[bool, typer.Option("--forecast", help="Print the forecast in force.")] = False,
    settings: Settings = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Print what was understood of a file, as CSV."""
    from damcbr.app.intake.forecasts import forecast_in_force
    from damcbr.app.output.exports import csv_pieces, observations_table, readings_table

    dam = opened(source, reading, settings, need_level=not forecast)
    if forecast:
        table = forecast_in_force(dam)
    else:
        table = observations_table(dam) if observations else readings_table(dam, everything=everything)
    for piece in csv_pieces(table):
        typer.echo(piece, nl=False)
    tell([*dam.notices, *(finding.notice for finding in dam.record.readings.findings)], dam.units)


@reads_files
def import_files(
    project: ProjectPath,
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", help="CSV, logger text or Excel.")] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Import even if it does not fit, or replaces typed values.")
    ] = False,
    keep_typed: Annotated[bool, typer.Option("--keep-typed", help="Where a typed value differs, keep it.")] = False,
    station: Annotated[str | None, typer.Option(metavar="NAME", help="The station, for a file of rain alone.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Show what would happen, and change nothing.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Undo the last import instead.")] = False,
    operator: Operator = "",
    *,
    reading: "ReadOptions",
) -> None:
    """Create or extend a project from files of readings or forecasts."""
    from damcbr.app.intake import imports
    from damcbr.app.shift import decisions
    from damcbr.present.intake.imports import column_line

    if undo == bool(files) or (undo and preview):
        raise InputError("Give either the files to import, or --undo alone.")
    operator = operator or decisions.login_name()
    if not files:
        dam = opened(project)
        typer.echo(f"Undid the import of {imports.undo_last_import(dam, operator)}")
        tell(dam.stored().notices)
        return
    plan = imports.preview(project, matching(files), replace(reading, station=station))
    if not preview:
        plan = imports.carry_out(plan, operator, confirmed=yes, keep_typed=keep_typed if keep_typed or yes else None)
    typer.echo("\n".join([*map(column_line, plan.export.columns), plan.summary]))
    warn([*plan.details, *plan.clashes, *plan.doubts])
    tell(plan.project.notices)


def change_settings(
    project: ProjectPath,
    changes: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="In m, m³/s and km². NAME= clears one.")
    ] = None,
    as_json: AsJson = False,
    operator: Operator = "",
) -> None:
    """Change and log the dam's settings, and print them all."""
    from damcbr.app.project import projects, settings
    from damcbr.app.shift import decisions
    from damcbr.dam.control.procedure_table import as_dicts
    from damcbr.dam.setting_values import typed_form

    dam, values = opened(project), assignments(changes)
    dam.stored()
    if values:
        doubts = settings.doubts_about(dam, values)
        settings.change_settings(dam, values, operator or decisions.login_name())
        dam = projects.reopened(dam)
        tell([*doubts, *dam.stored().notices], dam.units)
    lines = (f"{name}={typed_form(dam.settings, name)}" for name in asdict(dam.settings))
    in_json = asdict(dam.settings) | {"procedure": as_dicts(dam.settings.procedure)}
    typer.echo(json.dumps(in_json, indent=2) if as_json else "\n".join(lines))


def restore(project: ProjectPath, operator: Operator = "") -> None:
    """Rebuild a damaged or deleted project from its backups, and name any readings that were lost."""
    from damcbr.app.project import backups
    from damcbr.app.shift import decisions
    from damcbr.store.project import Project

    stored = Project(project)
    typer.echo(backups.restore(stored, operator or decisions.login_name()))
    tell(stored.notices)


@reads_files
def report(
    source: Source,
    output: Annotated[Path, typer.Option(metavar="F.pdf", help="The PDF to write.")],
    day: Annotated[
        str | None,
        typer.Option("--date", metavar=DAY_OR_TIME, help="Up to that day's end or that time. Now by default."),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar='"YYYY-MM-DD HH:MM"', help="When the shift began; the last hand-over by default."),
    ] = None,
    operator: Operator = "",
    hand_to: Annotated[
        str, typer.Option(metavar="NAME", help="Who takes over. With it, the hand-over is logged.")
    ] = "",
    note: Annotated[str, typer.Option(help="A note for the next shift.")] = "",
    language: Annotated[
        str,
        typer.Option(metavar="|".join(LANGUAGES), help="English, Malay or Vietnamese. Translations are model-made."),
    ] = ENGLISH,
    settings: Settings = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Write the hand-over report: the state of the dam, the shift, and the outlook."""
    from damcbr.app.shift import decisions, handovers

    dam = opened(source, reading, settings)
    tell(dam.notices, dam.units)
    is_handed_over = bool(hand_to.strip())
    outgoing = operator.strip() or (decisions.login_name() if is_handed_over else "")
    handed = dam.hand_over(day, since=since, outgoing=outgoing, incoming=hand_to, note=note)
    with speaking(language):
        handed.save(output)
    tell(handed.notices)
    if not is_handed_over:
        return
    if reason := handovers.reason_not_to_log(handed.advice):
        tell([reason])
    else:
        handed.record()
        tell(dam.stored().notices)
