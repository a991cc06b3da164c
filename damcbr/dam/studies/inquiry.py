"""The figures that an inquiry asks of a flood. Between two readings, the level is taken to move evenly."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from damcbr.dam.arrays import runs
from damcbr.dam.history.history import DAY
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR
from damcbr.dam.settings import Stage
from damcbr.dam.studies.story import FloodStory, PlanCourse
from damcbr.quantities import SAME


@dataclass(frozen=True)
class AlarmLead:
    """How long the alarm had stood without a break when something happened."""

    days: float = np.nan  # negative if it came later
    since: date | None = None
    may_be_longer: bool = False  # it already stood at the first reading


@dataclass(frozen=True)
class FloodFigures:
    """A flood's figures, with NaN or None for an unknown one. A flow is the mean of the step up to its reading.

    A moment is a datetime where the readings come within the day, and else a date.
    """

    start: date  # of the days that they cover
    end: date
    peak_level: float
    peak_level_on: date | None
    last_level: float
    peak_inflow: float
    peak_inflow_on: date | None
    peak_outflow: float
    peak_outflow_on: date | None  # None if nothing was released
    peak_reduction: float  # as a share of the peak inflow
    peak_delay: float  # days
    volume_in: float  # hm³, like the next two
    volume_out: float
    water_kept: float  # what the pool gained
    days_above: dict[Stage, float]
    days_caught: int  # on which the gates had to be opened at the danger level, beyond the advised release
    first_alarm: date | None
    alarm_before_peak: AlarmLead  # of the inflow, as the level may peak in a later refill; with no inflow, of the level
    alarm_before_danger: AlarmLead  # before the level reached the danger level


def figures_of(flood: FloodStory, course: PlanCourse) -> FloodFigures:
    settings, days, level = flood.record.settings, flood.elapsed / DAY, np.append(flood.start_level, course.level)
    peak_level, level_row = _peak(level)
    peak_inflow, inflow_row = _flow_peak(flood.read_inflow)
    peak_outflow, outflow_row = _flow_peak(flood.outflow_to_quote(course))
    alarm = np.zeros(len(level), bool) if course.alarm is None else course.alarm
    counts = np.isfinite(level) | np.append(True, ~flood.is_whole)  # a level that a replay can cross is no gap

    def moment(row: int | None) -> date | None:
        if row is None:
            return None
        return flood.moment(row) if flood.is_timed else flood.day(row)

    def time_of(row: int | None) -> float:
        return np.nan if row is None else float(days[row])

    def lead(event: float) -> AlarmLead:
        raised = _raised_for(alarm, days, event)
        return AlarmLead(event - time_of(raised), moment(raised), may_be_longer=raised == 0)

    return FloodFigures(
        start=flood.start,
        end=flood.end,
        peak_level=peak_level,
        peak_level_on=moment(level_row),
        last_level=float(level[-1]),
        peak_inflow=peak_inflow,
        peak_inflow_on=moment(inflow_row),
        peak_outflow=peak_outflow,
        peak_outflow_on=moment(outflow_row),
        peak_reduction=1 - peak_outflow / peak_inflow if peak_inflow > SAME else np.nan,
        peak_delay=time_of(outflow_row) - time_of(inflow_row),
        volume_in=_volume(flood.inflow, flood.span),
        volume_out=_volume(course.outflow, flood.span),
        water_kept=_water_kept(flood, course),
        days_above={stage: days_above(level[counts], days[counts], limit) for stage, limit in settings.stages},
        days_caught=course.days_caught,
        first_alarm=moment(_first(alarm)),
        alarm_before_peak=lead(time_of(level_row if inflow_row is None else inflow_row)),
        alarm_before_danger=lead(_days_to_reach(level, days, settings.danger_level)),
    )


def done_figures(story: FloodStory, span: FloodStory) -> FloodFigures:
    """What happened in some or all of a flood, with the alarm at the real level."""
    alarm = story.advice.alarm[span.first - story.first : span.last - story.first + 1]
    return figures_of(span, replace(span.happened, alarm=alarm))


def days_above(level: np.ndarray, days: np.ndarray, limit: float) -> float:
    """The days above a limit, for levels read after so many `days`. A step with an unknown end does not count."""
    lower, higher = np.minimum(level[:-1], level[1:]), np.maximum(level[:-1], level[1:])
    shares = np.minimum((higher - limit) / np.maximum(higher - lower, SAME), 1)
    return float((shares * np.diff(days))[higher > limit + SAME].sum())


def _raised_for(alarm: np.ndarray, days: np.ndarray, event: float) -> int | None:
    """The first reading of the alarm that stood at the last reading before an event, or else of the next alarm."""
    ends = np.append(days, days[-1])
    return next((first for first, stop in runs(alarm) if ends[stop] >= event), None)


def _water_kept(flood: FloodStory, course: PlanCourse) -> float:
    """The hm³ gained: by the first and the last level, which tell across a gap too, or else by the flows."""
    if flood.physics.balanced:
        return HM3_AN_HOUR * float(flood.physics.balanced_pool().room(flood.start_level, course.level[-1]))
    return HM3_AN_HOUR * float((flood.inflow - course.outflow) @ flood.span)


def _days_to_reach(level: np.ndarray, days: np.ndarray, limit: float | None) -> float:
    if limit is None or (row := _first(level >= limit)) is None:
        return np.nan
    if not row or np.isnan(level[row - 1]):
        return float(days[row])
    return float(np.interp(limit, level[row - 1 : row + 1], days[row - 1 : row + 1]))


def _first(holds: np.ndarray) -> int | None:
    return int(holds.argmax()) if holds.any() else None


def _peak(values: np.ndarray) -> tuple[float, int | None]:
    """The highest value, and the place where it is first reached."""
    highest = float(np.fmax.reduce(values, initial=np.nan))
    return highest, _first(values >= highest - SAME)


def _flow_peak(flow: np.ndarray) -> tuple[float, int | None]:
    """The highest flow of any step, and the reading at which that step ends."""
    highest, step = _peak(flow)
    return highest, step + 1 if step is not None and highest > SAME else None


def _volume(flow: np.ndarray, hours: np.ndarray) -> float:
    return float(HM3_AN_HOUR * np.nansum(flow * hours)) if np.isfinite(flow).any() else np.nan
