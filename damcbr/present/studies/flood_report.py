"""What the report of a flood holds, and that of every flood on record."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from damcbr.dam.settings import Stage
from damcbr.dam.studies.departures import has_rules
from damcbr.dam.studies.inquiry import FloodFigures
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import FloodStory, PlanCourse
from damcbr.present.output.document import Block, Bullets, Fact, Facts, Grid, Heading, Paragraph, Plot, Signatures
from damcbr.present.shift.moves import when_text
from damcbr.present.studies import flood_readings, inquiry
from damcbr.present.studies.flood_log import FloodLog
from damcbr.present.text.formats import Units, count_text, stage_text
from damcbr.present.text.language import N_, _
from damcbr.present.text.tables import Table
from damcbr.quantities import LEVEL, OUTFLOW

if TYPE_CHECKING:
    from damcbr.present.plots.drawing import Chart

_METHODS = {
    Plan.HAPPENED: N_(
        "Done: the dam's own readings. Water kept is what the pool gained from the first reading to the last. Where "
        "the pool's size is known, the volume in is worked out from that and the volume out. The alarm is worked out "
        "again from the readings."
    ),
    Plan.FOLLOW: N_(
        "Advice: damcbr is asked at each reading, with only what was known by then, at the level that its own earlier "
        "advice would have brought. Its release holds until the next reading, unless the pool reaches the level of "
        "its standing order first."
    ),
    Plan.HINDSIGHT: N_(
        "Hindsight: the lowest peak outflow that stays under a level, by default the real peak, and ends with no less "
        "water. It knows the whole flood in advance, so no operator could match it."
    ),
    Plan.PROCEDURE: N_(
        "Procedure: the release that was in force at the start, changed at each reading only as far as the dam's own "
        "rules ask. It uses no forecast and has no safety floor."
    ),
    Plan.OWN: N_("Yours: the release that was entered for this report."),
}
_PART = N_("Done, part: the readings of only the days that could be replayed. Compare the other releases with it.")
_ALARMS = N_("Worked out again from the readings, with today's settings, the alarm stands at these times:")
_DEPARTURES = N_(
    "A move is checked against the rules of its own day, and the readings against the rules entered today."
)
_GRACE = N_("A reading departs from a rule only if that rule already held at the reading before.")
_SIGNERS = (N_("Prepared by (name, date and signature)"), N_("Approved by (name, date and signature)"))
_MORNINGS = N_(
    "Rain and flows are those of the 24 hours up to each reading. The advice and the alarm are worked out again for "
    "the real level, from earlier days only and with today's settings. The log holds what was shown at the time."
)
_READINGS = N_(
    "The dam's own readings. The advice and the alarm are worked out again for the real level, from earlier readings "
    "only and with today's settings. At a dam with a warning list, an advised rise waits for the warnings that were "
    "then on record. The log holds what was shown at the time."
)


def flood_blocks(
    story: FloodStory,
    replayed: PastFlood | None,
    courses: Sequence[PlanCourse],
    by_plan: Mapping[Plan, FloodFigures],
    part: FloodFigures | None,
    log: FloodLog,
    warnings: Sequence[str],
    chart: "Chart",
) -> list[Block]:
    units, done = Units.of(story.record.settings), by_plan[Plan.HAPPENED]
    blocks: list[Block] = [
        Heading(_("What happened")),
        Facts(list(_facts(story, done, units))),
        Paragraph(_basis_line(story, units)),
        Plot(chart, 350),
        Heading(_("The figures")),
        Grid.of(inquiry.figures_table(by_plan, part, story, units, {})),
        Paragraph(inquiry.highest_readings_line(story, done, units), "muted"),
        Bullets([*(_(_METHODS[plan]) for plan in by_plan), *([_(_PART)] if part else [])]),
        *_warning_blocks(warnings),
        *_log_blocks(story, log, units),
    ]
    if replayed and courses:
        blocks += [Heading(_("The other releases, day by day")), Grid.of(_release_table(replayed, courses, units))]
    else:
        blocks += [Heading(_("Signatures")), Signatures([(_(role), "") for role in _SIGNERS])]
    if story.is_timed:
        title, note, table = _("Hour by hour"), _READINGS, flood_readings.hourly_table(story, units)
    else:
        title, note, table = _("Morning by morning"), _MORNINGS, flood_readings.morning_table(story, units)
    return [*blocks, Heading(title), Paragraph(_(note), "muted"), Grid.of(table)]


def track_record_blocks(
    summary: Table, floods: Table, columns: str, warnings: Sequence[str], chart: "Chart"
) -> list[Block]:
    blocks: list[Block] = [] if summary.values.empty else [Grid.of(summary)]
    blocks += _warning_blocks(warnings)
    if not floods.values.empty:
        blocks += [Plot(chart, 330), Heading(columns), Grid.of(floods)]
    methods = [_(_METHODS[plan]) for plan in (Plan.HAPPENED, Plan.FOLLOW, Plan.HINDSIGHT)]
    return [*blocks, Bullets([*methods, _("Each flood starts from its real level.")])]


def _log_blocks(story: FloodStory, log: FloodLog, units: Units) -> Iterator[Block]:
    def listed(lines: Sequence[str], if_none: str) -> Block:
        return Bullets(lines) if lines else Paragraph(if_none)

    yield Heading(_("Moves"))
    yield Grid.of(log.move_table()) if log.moves else Paragraph(_("No move is recorded for these days."))
    yield Heading(_("Downstream warnings"))
    yield listed(log.fault_lines("Warning", "Readings"), _("No warning is recorded for these days."))
    yield Heading(_("Alarms"))
    yield listed(log.fault_lines("Alarm"), _("The log holds no alarm for these days."))
    if story.advice.alarm.any():
        yield Paragraph(_(_ALARMS), "muted")
        yield Grid.of(flood_readings.alarm_table(story, units))
    yield Heading(_("Departures from the procedure"))
    is_checked = has_rules(story.record.settings)
    yield listed(
        log.departure_lines(), _("None was found.") if is_checked else _("No rule is entered, so none was checked.")
    )
    if is_checked:
        yield Paragraph(f"{_(_DEPARTURES)} {_(_GRACE)}" if story.is_timed else _(_DEPARTURES), "muted")


def _basis_line(story: FloodStory, units: Units) -> str:
    stages = [
        _("The {stage} level is {level}.").format(stage=stage_text(stage).lower(), level=units.level(level))
        for stage, level in story.record.settings.stages
    ]
    basis = _("This report rests on {count} readings, from {first} to {last}.").format(
        count=count_text(len(story.rows)), first=when_text(story.moment(0)), last=when_text(story.moment(-1))
    )
    return " ".join([basis, *(stages or [_("No danger level is entered.")])])


def _warning_blocks(warnings: Sequence[str]) -> list[Block]:
    return [Heading(_("Read this with the figures")), Bullets(warnings)] if warnings else []


def _facts(story: FloodStory, done: FloodFigures, units: Units) -> Iterator[Fact]:
    inflow, outflow = inquiry.names_of_peaks(story.physics)
    on = when_text(done.peak_level_on) if done.peak_level_on else ""
    yield Fact(
        _("Peak level"), units.level(done.peak_level), on, "alarm" if done.days_above.get(Stage.DANGER) else "ink"
    )
    for name, peak, day in (
        (inflow, done.peak_inflow, done.peak_inflow_on),
        (outflow, done.peak_outflow, done.peak_outflow_on),
    ):
        if not math.isnan(peak):
            when = "{when}" if story.is_timed else _("24 h to {when}")
            yield Fact(name, units.flow(peak), when.format(when=when_text(day)) if day else "")
    if (lead := done.alarm_before_peak).since:
        yield Fact(
            inquiry.peak_lead_name(done), inquiry.lead_text(lead), _("from {when}").format(when=when_text(lead.since))
        )
    elif done.first_alarm:
        yield Fact(_("Alarm"), _("ended early"), _("raised on {when}").format(when=when_text(done.first_alarm)))
    else:
        yield Fact(_("Alarm"), _("none"))


def _release_table(flood: PastFlood, courses: Sequence[PlanCourse], units: Units) -> Table:
    """Each day's last level, and its mean outflow and gates."""
    days = np.unique(flood.step_days)
    columns: dict[str, object] = {_("Date"): np.array(flood.dates)[days]}
    for course in courses:
        name, level = _(inquiry.SHORT_NAMES[course.plan]), np.append(flood.start_level, course.level)
        columns[units.title(LEVEL, name)] = units.column(LEVEL, flood.last_by_day(level)[days])
        columns[units.title(OUTFLOW, name)] = units.column(OUTFLOW, flood.mean_by_day(course.outflow)[days])
        if np.isfinite(course.gates).any():
            columns[f"{name} ({_('gates')})"] = (flood.mean_by_day(course.gates)[days].round(1), "{:g}")
    return Table.of(columns)
