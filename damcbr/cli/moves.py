"""The commands for what was done: moves, warnings and the log."""

from typing import TYPE_CHECKING, Annotated

import typer

from damcbr.app import clock
from damcbr.cli.arguments import DAY_OR_TIME, Operator, ProjectPath, opened, tell, warn
from damcbr.errors import InputError

if TYPE_CHECKING:
    from damcbr.dam.operations.downstream import WarningGiven

Gates = Annotated[int | None, typer.Option(metavar="N", help="The gates that are open, in all.")]
Opening = Annotated[str | None, typer.Option(metavar="M", help="Their opening in m, summed over the gates.")]
Openings = Annotated[str | None, typer.Option(metavar="2,2,0,1.5", help="Each gate's lift in m, gate 1 first.")]
Outflow = Annotated[str | None, typer.Option(metavar="Q", help="The whole outflow in m³/s.")]


def record(
    project: ProjectPath,
    when: Annotated[str, typer.Option("--date", metavar=DAY_OR_TIME)],
    time: Annotated[str | None, typer.Option(metavar="HH:MM", help="The same time again corrects it.")] = None,
    gates: Gates = None,
    opening: Opening = None,
    openings: Openings = None,
    outflow: Outflow = None,
    reason: Annotated[str, typer.Option(help="Why, if that differs from the advice.")] = "",
    ordered_by: Annotated[str, typer.Option(metavar="NAME", help="Who ordered the move.")] = "",
    yes: Annotated[bool, typer.Option("--yes", help="Record it even if it is implausible.")] = False,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="The move at this time was never made.")] = False,
    operator: Operator = "",
) -> None:
    """Add a move of the gates or the outflow to the log. It is a case at once."""
    from damcbr.app.intake.doubts import Doubt
    from damcbr.app.shift import decisions, move_checks
    from damcbr.app.shift.typed_moves import day_and_time

    day, at = day_and_time(when, time)
    dam = opened(project)
    dam.stored()
    amounts = {"gates": gates, "opening": opening, "openings": openings, "outflow": outflow}
    if all(amount is None for amount in amounts.values()) != withdraw:
        raise InputError("Give at least one of --gates, --opening, --openings and --outflow, or else --withdraw alone.")
    if withdraw:
        if (move := move_checks.move_at(dam, day, at)) is None:
            raise InputError(f"{project}: no move is recorded for that day and time. See them with: damcbr log")
        done = decisions.withdraw_move(dam, move, operator or decisions.login_name(), reason)
    else:
        try:
            done = dam.record_move(
                day, at, **amounts, reason=reason, operator=operator, ordered_by=ordered_by, despite_doubts=yes
            )
        except Doubt as doubt:
            raise InputError(f"{project}: nothing was recorded. {doubt} If it is right, confirm with --yes.") from None
    typer.echo(f"{day}: {done.summary}")
    tell([*done.notices, *dam.stored().notices], dam.units)


def warn_downstream(
    project: ProjectPath,
    day: Annotated[str | None, typer.Option("--date", metavar=DAY_OR_TIME, help="Of the release.")] = None,
    time: Annotated[str | None, typer.Option(metavar="HH:MM", help="When the release starts.")] = None,
    gates: Gates = None,
    opening: Opening = None,
    openings: Openings = None,
    outflow: Outflow = None,
    told: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Who has been told. Repeatable.")] = None,
    told_all: Annotated[bool, typer.Option("--told-all", help="Everyone on the dam's list has been told.")] = False,
    told_at: Annotated[
        str | None, typer.Option(metavar="HH:MM", help="When, if not now; also 'YYYY-MM-DD HH:MM'.")
    ] = None,
    operator: Operator = "",
) -> None:
    """Print the message for people downstream, and log who has been told. Nothing is sent.

    With no amount, it is about the rise that the advice plans, or a larger one that came with no warning.
    """
    from damcbr.app.shift import downstream
    from damcbr.app.shift.advice import about_age
    from damcbr.present.shift.downstream import deadline_line

    dam = opened(project)
    dam.stored()
    contacts = downstream.contacts_of(dam)
    if told_all and not contacts:
        raise InputError(f"{project}: the dam has no warning list. Name them with --told, or set warning_list.")
    names = [*(contact.name for contact in contacts if told_all), *(told or ())]
    amounts = {"gates": gates, "opening": opening, "openings": openings, "outflow": outflow}
    warning = dam.downstream_warning(day, time, **amounts, told=names, told_at=told_at)
    done = dam.record_warning(warning, operator) if names else None
    typer.echo(warning.message)
    if all(amount is None for amount in amounts.values()):
        tell(about_age(dam), dam.units)
    if done:
        warn([done.summary])
        tell([*done.notices, *dam.stored().notices], dam.units)
    else:
        warn(deadline_line(contact, warning.starts, clock.now()) for contact in contacts)
        same = _options_for(warning)
        warn([f"Nothing is sent or logged. Once they are told, repeat this with --told NAME or --told-all, and {same}"])


def _options_for(warning: "WarningGiven") -> str:
    """The options that give this very message later, when the advice and the clock have moved on."""
    if warning.openings:
        amounts = {"openings": ",".join(map(str, warning.openings)), "outflow": warning.outflow}
    else:
        amounts = {"gates": warning.gates, "opening": warning.opening, "outflow": warning.outflow}
    options = {"date": warning.starts.date(), "time": f"{warning.starts:%H:%M}", **amounts}
    return " ".join(f"--{name} {value}" for name, value in options.items() if value is not None)


def log(project: ProjectPath) -> None:
    """Print the moves, the warnings and all other log entries, as CSV."""
    from damcbr.app.output.exports import csv_text
    from damcbr.app.shift.logbook import log_table

    dam = opened(project)
    dam.stored()
    typer.echo(csv_text(log_table(dam)), nl=False)
