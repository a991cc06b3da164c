"""What the report of a flood holds, and that of every flood on record."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from damcbr.dam.settings import Stage
from damcbr.dam.studies.departures import has_rules
from damcbr.dam.studies.inquiry import Figures
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import FloodStory, PlanCourse
from damcbr.present.output.document import Block, Bullets, Fact, Facts, Grid, Heading, Paragraph, Plot, Signatures
from damcbr.present.shift.moves import when_text
from damcbr.present.studies import flood_readings, inquiry
from damcbr.present.studies.flood_log import FloodLog
from damcbr.present.text.formats import Units
from damcbr.present.text.tables import Table
from damcbr.quantities import LEVEL, OUTFLOW

if TYPE_CHECKING:
    from damcbr.present.plots.drawing import Chart

_METHODS = {
    Plan.HAPPENED: (
        "Done: the dam's own readings. Water kept is what the pool gained from the first reading to the last. Where "
        "the pool's size is known, the volume in is worked out from that and the volume out. The alarm is worked out "
        "again from the readings."
    ),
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
_ALARMS = "Worked out again from the readings, with today's settings, the alarm stands at these times:"
_DEPARTURES = "A move is checked against the rules of its own day, and the readings against the rules entered today."
_GRACE = " A reading departs from a rule only if that rule already held at the reading before."
_SIGNERS = ("Prepared by (name, date and signature)", "Approved by (name, date and signature)")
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
    log: FloodLog,
    warnings: Sequence[str],
    chart: "Chart",
) -> list[Block]:
    units, done = Units.of(story.record.settings), by_plan[Plan.HAPPENED]
    blocks: list[Block] = [
        Heading("What happened"),
        Facts(list(_facts(story, done, units))),
        Paragraph(_basis_line(story, units)),
        Plot(chart, 350),
        Heading("The figures"),
        Grid.of(inquiry.figures_table(by_plan, part, story, units, {})),
        Paragraph(inquiry.highest_readings_line(story, done, units), "muted"),
        Bullets([*(_METHODS[plan] for plan in by_plan), *([_PART] if part else [])]),
        *_warning_blocks(warnings),
        *_log_blocks(story, log, units),
    ]
    if replayed and courses:
        blocks += [Heading("The other releases, day by day"), Grid.of(_release_table(replayed, courses, units))]
    else:
        blocks += [Heading("Signatures"), Signatures([(role, "") for role in _SIGNERS])]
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


def _log_blocks(story: FloodStory, log: FloodLog, units: Units) -> Iterator[Block]:
    def listed(lines: Sequence[str], if_none: str) -> Block:
        return Bullets(lines) if lines else Paragraph(if_none)

    yield Heading("Moves")
    yield Grid.of(log.move_table()) if log.moves else Paragraph("No move is recorded for these days.")
    yield Heading("Downstream warnings")
    yield listed(log.fault_lines("Warning", "Readings"), "No warning is recorded for these days.")
    yield Heading("Alarms")
    yield listed(log.fault_lines("Alarm"), "The log holds no alarm for these days.")
    if story.advice.alarm.any():
        yield Paragraph(_ALARMS, "muted")
        yield Grid.of(flood_readings.alarm_table(story, units))
    yield Heading("Departures from the procedure")
    is_checked = has_rules(story.record.settings)
    yield listed(log.departure_lines(), "None was found." if is_checked else "No rule is entered, so none was checked.")
    if is_checked:
        yield Paragraph(_DEPARTURES + (_GRACE if story.is_timed else ""), "muted")


def _basis_line(story: FloodStory, units: Units) -> str:
    stages = [f"The {name.lower()} level is {units.level(level)}." for name, level in story.record.settings.stages]
    readings = f"{len(story.rows):,} readings, from {when_text(story.moment(0))} to {when_text(story.moment(-1))}"
    return " ".join([f"This report rests on {readings}.", *(stages or ["No danger level is entered."])])


def _warning_blocks(warnings: Sequence[str]) -> list[Block]:
    return [Heading("Read this with the figures"), Bullets(warnings)] if warnings else []


def _facts(story: FloodStory, done: Figures, units: Units) -> Iterator[Fact]:
    inflow, outflow = (name.lower() for name in inquiry.names_of_flows(story.physics))
    on = when_text(done.peak_level_on) if done.peak_level_on else ""
    yield Fact("Peak level", units.level(done.peak_level), on, "alarm" if done.days_above.get(Stage.DANGER) else "ink")
    for name, peak, day in (
        (inflow, done.peak_inflow, done.peak_inflow_on),
        (outflow, done.peak_outflow, done.peak_outflow_on),
    ):
        if not math.isnan(peak):
            lead_in = "" if story.is_timed else "24 h to "
            yield Fact(f"Peak {name}", units.flow(peak), lead_in + when_text(day) if day else "")
    if (lead := done.alarm_before_peak).since:
        yield Fact(inquiry.peak_lead_name(done), inquiry.lead_text(lead), f"from {when_text(lead.since)}")
    elif done.first_alarm:
        yield Fact("Alarm", "ended early", f"raised on {when_text(done.first_alarm)}")
    else:
        yield Fact("Alarm", "none")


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
