"""What the report of a flood holds, and that of every flood on record."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING

import numpy as np

from damcbr.dam.settings import Stage
from damcbr.dam.studies.inquiry import Figures
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import FloodStory, PlanCourse
from damcbr.present.output.document import Block, Bullets, Fact, Facts, Grid, Heading, Paragraph, Plot
from damcbr.present.studies import flood_readings, inquiry
from damcbr.present.text.formats import Units, day_text
from damcbr.present.text.tables import Table
from damcbr.quantities import LEVEL, OUTFLOW

if TYPE_CHECKING:
    from damcbr.present.plots.drawing import Chart

_METHODS = {
    Plan.HAPPENED: "Done: the dam's own readings. Water kept is what the pool gained from the first day to the last.",
    Plan.FOLLOW: (
        "Advice: damcbr is asked at each reading, with only what was known by then, at the level that its own earlier "
        "advice would have brought. Its release holds until the next reading, unless the pool reaches the level of "
        "its standing order first."
    ),
    Plan.HINDSIGHT: (
        "Hindsight: the lowest peak outflow that stays under a level, by default the real peak, and ends with no less "
        "water. It knows the whole flood in advance, and heeds no gate rule, so no operator could match it."
    ),
    Plan.PROCEDURE: (
        "Procedure: the release that was in force at the start, changed at each reading only as far as the dam's own "
        "rules ask. It uses no forecast and has no safety floor."
    ),
    Plan.OWN: "Yours: the release that was entered for this report.",
}
_PART = (
    f"{inquiry.PART_NAME}: the readings of only the days that could be replayed. Compare the other releases with it."
)
_MORNINGS = (
    "Rain and flows are those of the 24 hours up to each reading. The advice and the alarm are worked out again for "
    "the real level, from earlier days only and with today's settings. The log holds what was shown at the time."
)
_READINGS = (
    "The dam's own readings. The advice and the alarm are worked out again for the real level, from earlier readings "
    "only and with today's settings. The log holds what was shown at the time."
)


def flood_blocks(
    story: FloodStory,
    replayed: PastFlood | None,
    courses: Sequence[PlanCourse],
    by_plan: Mapping[Plan, Figures],
    part: Figures | None,
    events: Table,
    warnings: Sequence[str],
    chart: "Chart",
) -> list[Block]:
    units, done = Units.of(story.record.settings), by_plan[Plan.HAPPENED]
    blocks: list[Block] = [
        Heading("What happened"),
        Facts(list(_facts(story, done, units))),
        Plot(chart, 395),
        Heading("The figures"),
        Grid.of(inquiry.figures_table(by_plan, part, story, units, {})),
        Paragraph(inquiry.highest_readings_line(story, done, units), "muted"),
        *_warning_blocks(warnings),
        Heading("How to read the columns"),
        Bullets([*(_METHODS[plan] for plan in by_plan), *([_PART] if part else [])]),
        Heading("Moves and warnings"),
        Paragraph("None is recorded for these days.") if events.values.empty else Grid.of(events),
    ]
    if replayed and courses:
        blocks += [Heading("The other releases, day by day"), Grid.of(_release_table(replayed, courses, units))]
    if story.is_timed:
        title, note, table = "Hour by hour", _READINGS, flood_readings.hourly_table(story, units)
    else:
        title, note, table = "Morning by morning", _MORNINGS, flood_readings.morning_table(story, units)
    return [*blocks, Heading(title), Paragraph(note, "muted"), Grid.of(table)]


def track_record_blocks(
    summary: Table, floods: Table, columns: str, warnings: Sequence[str], chart: "Chart"
) -> list[Block]:
    blocks: list[Block] = [] if summary.values.empty else [Grid.of(summary)]
    blocks += _warning_blocks(warnings)
    if not floods.values.empty:
        blocks += [Plot(chart, 330), Heading(columns), Grid.of(floods)]
    methods = [_METHODS[plan] for plan in (Plan.HAPPENED, Plan.FOLLOW, Plan.HINDSIGHT)]
    return [*blocks, Bullets([*methods, "Each flood starts from its real level."])]


def _warning_blocks(warnings: Sequence[str]) -> list[Block]:
    return [Heading("Read this with the figures"), Bullets(warnings)] if warnings else []


def _facts(story: FloodStory, done: Figures, units: Units) -> Iterator[Fact]:
    inflow, outflow = (name.lower() for name in inquiry.names_of_flows(story.physics))
    on = _when(done.peak_level_on) if done.peak_level_on else ""
    yield Fact("Peak level", units.level(done.peak_level), on, "alarm" if done.days_above.get(Stage.DANGER) else "ink")
    for name, peak, day in (
        (inflow, done.peak_inflow, done.peak_inflow_on),
        (outflow, done.peak_outflow, done.peak_outflow_on),
    ):
        if not math.isnan(peak):
            lead_in = "" if story.is_timed else "24 h to "
            yield Fact(f"Peak {name}", units.flow(peak), lead_in + _when(day) if day else "")
    if (lead := done.alarm_before_peak).since:
        yield Fact(inquiry.peak_lead_name(done), inquiry.lead_text(lead), f"from {_when(lead.since)}")
    elif done.first_alarm:
        yield Fact("Alarm", "ended early", f"raised on {_when(done.first_alarm)}")
    else:
        yield Fact("Alarm", "none")


def _when(moment: date) -> str:
    return day_text(moment) + (f", {moment:%H:%M}" if isinstance(moment, datetime) else "")


def _release_table(flood: PastFlood, courses: Sequence[PlanCourse], units: Units) -> Table:
    """Each day's last level, and its mean outflow and gates."""
    days = np.unique(flood.step_days)
    columns: dict[str, object] = {"Date": np.array(flood.dates)[days]}
    for course in courses:
        name, level = inquiry.SHORT_NAMES[course.plan], np.append(flood.start_level, course.level)
        columns[units.title(LEVEL, name)] = units.column(LEVEL, flood.last_by_day(level)[days])
        columns[units.title(OUTFLOW, name)] = units.column(OUTFLOW, flood.mean_by_day(course.outflow)[days])
        if np.isfinite(course.gates).any():
            columns[f"{name} (gates)"] = (flood.mean_by_day(course.gates)[days].round(1), "{:g}")
    return Table.of(columns)
