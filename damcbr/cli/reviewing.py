"""The reviewer's commands, on past floods."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from damcbr.cli.arguments import (
    AsJson,
    Opening,
    Outflow,
    Settings,
    Source,
    daily,
    daily_lists,
    day_or_time,
    opened,
    progress_bar,
    reads_files,
    show,
    tell,
)

if TYPE_CHECKING:
    from damcbr.app.studies.reviews import FloodReview
    from damcbr.app.studies.track_records import TrackRecord
    from damcbr.telemetry.options import ReadOptions

_ISO = "DATE[ TIME]"
Gates = Annotated[str | None, daily("2,4", "Gates in the 24 hours up to each reading after the first.")]
KeepUnder = Annotated[float | None, typer.Option(metavar="METRES", help="For hindsight. By default the real peak.")]
Report = Annotated[Path | None, typer.Option(metavar="F", help="Also write the report (.pdf) or the readings (.csv).")]


@reads_files
def replay(
    source: Source,
    start: Annotated[date, typer.Option("--from", parser=day_or_time, metavar=_ISO, help="The first reading.")],
    end: Annotated[date, typer.Option("--to", parser=day_or_time, metavar=_ISO, help="The last.")],
    gates: Gates = None,
    opening: Opening = None,
    outflow: Outflow = None,
    policy: Annotated[
        Literal["advice", "procedure", "hindsight"] | None,
        typer.Option(help="Or follow the advice or the dam's procedure, or find the least peak outflow."),
    ] = None,
    keep_under: KeepUnder = None,
    output: Report = None,
    as_json: AsJson = False,
    settings: Settings = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Replay past days under one other release. Changes nothing."""
    dam, lists = opened(source, reading, settings), daily_lists(opening=opening, outflow=outflow)
    with progress_bar("Replaying") as progress:
        result = dam.replay(start, end, gates=gates, policy=policy, keep_under=keep_under, progress=progress, **lists)
    _give(result, output, as_json)


@reads_files
def review(
    source: Source,
    start: Annotated[
        date | None,
        typer.Option(
            "--date",
            "--from",
            parser=day_or_time,
            metavar=_ISO,
            help="A day of the flood; with --to, its first. By default the newest flood.",
        ),
    ] = None,
    end: Annotated[date | None, typer.Option("--to", parser=day_or_time, metavar=_ISO, help="Its last day.")] = None,
    policy: Annotated[
        list[str] | None,
        typer.Option(help="advice and hindsight by default; procedure; or none."),
    ] = None,
    gates: Gates = None,
    opening: Opening = None,
    outflow: Outflow = None,
    keep_under: KeepUnder = None,
    output: Report = None,
    as_json: AsJson = False,
    settings: Settings = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Review a flood: the figures that an inquiry asks for, beside the advice, hindsight and your own release."""
    dam, lists = opened(source, reading, settings), daily_lists(opening=opening, outflow=outflow)
    policies = [name for name in policy or ("advice", "hindsight") if name != "none"]
    with progress_bar("Replaying") as progress:
        result = dam.review(
            start, end, policies=policies, gates=gates, keep_under=keep_under, progress=progress, **lists
        )
    _give(result, output, as_json)


@reads_files
def floods(
    source: Source,
    output: Annotated[Path | None, typer.Option(metavar="F", help="Also write a report (.pdf) or a CSV.")] = None,
    as_json: AsJson = False,
    settings: Settings = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Replay every flood on record: what was done, beside the advice and hindsight."""
    dam = opened(source, reading, settings)
    with progress_bar("Replaying every flood") as progress:
        result = dam.floods(progress)
    _give(result, output, as_json)


def _give(result: "FloodReview | TrackRecord", output: Path | None, as_json: bool) -> None:
    """The result is shown first, so that a file that cannot be written does not lose it."""
    show(result, as_json, result.dam.notices)
    if output:
        tell(result.save(output))
