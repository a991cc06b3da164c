"""The figures that an inquiry asks of a flood. Between two readings, the level is taken to move evenly."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from damcbr.dam.projection import HM3_A_DAY
from damcbr.dam.settings import DamSettings, Stage
from damcbr.dam.studies.flows import runs
from damcbr.dam.studies.replay import Course, PastFlood
from damcbr.dam.studies.story import FloodStory
from damcbr.quantities import SAME


@dataclass(frozen=True)
class Lead:
    """How long the alarm had stood without a break when something happened."""

    days: float = np.nan  # negative if it came later
    since: date | None = None


@dataclass(frozen=True)
class Figures:
    """NaN or None where one is unknown. A flow is the mean of the 24 hours up to its date."""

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
    first_alarm: date | None
    alarm_before_peak: Lead  # of the inflow, as the level may peak in a later refill; with no inflow, of the level
    alarm_before_danger: Lead  # before the level reached the danger level


def figures_of(flood: FloodStory | PastFlood, course: Course, settings: DamSettings) -> Figures:
    level = np.append(flood.start_level, course.level)
    peak_level, level_at = _peak(level)
    peak_inflow, inflow_at = _flow_peak(flood.inflow)
    peak_outflow, outflow_at = _flow_peak(course.outflow)
    alarm = np.zeros(len(level), bool) if course.alarm is None else course.alarm

    def day(place: float) -> date | None:
        return None if np.isnan(place) else flood.start + timedelta(place)

    def lead(event: float) -> Lead:
        raised = _raised_for(alarm, event)
        return Lead(event - raised, day(raised))

    return Figures(
        start=flood.start,
        end=flood.end,
        peak_level=peak_level,
        peak_level_on=day(level_at),
        last_level=float(level[-1]),
        peak_inflow=peak_inflow,
        peak_inflow_on=day(inflow_at),
        peak_outflow=peak_outflow,
        peak_outflow_on=day(outflow_at),
        peak_reduction=1 - peak_outflow / peak_inflow if peak_inflow > SAME else np.nan,
        peak_delay=outflow_at - inflow_at,
        volume_in=_volume(flood.inflow),
        volume_out=_volume(course.outflow),
        water_kept=_water_kept(flood, course),
        days_above={stage: days_above(level, limit) for stage, limit in settings.stages},
        first_alarm=day(_first(alarm)),
        alarm_before_peak=lead(level_at if np.isnan(inflow_at) else inflow_at),
        alarm_before_danger=lead(_days_to_reach(level, settings.danger_level)),
    )


def done_figures(story: FloodStory, span: FloodStory | PastFlood) -> Figures:
    """What happened on some or all of a flood's days, with the alarm at the real level."""
    first, last = ((day - story.start).days for day in (span.start, span.end))
    done = replace(span.happened, alarm=story.advice.alarm[first : last + 1])
    return figures_of(span, done, story.record.settings)


def days_above(level: np.ndarray, limit: float) -> float:
    """Days with a reading missing at either end do not count."""
    lower, higher = np.minimum(level[:-1], level[1:]), np.maximum(level[:-1], level[1:])
    above = higher > limit + SAME
    return float(np.minimum((higher - limit)[above] / np.maximum((higher - lower)[above], SAME), 1).sum())


def _raised_for(alarm: np.ndarray, event: float) -> float:
    """The first morning of the alarm that stood on the last morning before an event, or else of the next alarm."""
    if np.isnan(event):
        return np.nan
    return next((first for first, stop in runs(alarm) if stop >= event), np.nan)


def _water_kept(flood: FloodStory | PastFlood, course: Course) -> float:
    """Across a gap in the flows, the first and the last level still tell."""
    kept = HM3_A_DAY * (flood.inflow - course.outflow).sum()
    if np.isnan(kept) and flood.physics.balanced:
        pool = flood.physics.balanced_pool()
        kept = pool.storage(course.level[-1]) - pool.storage(flood.start_level)
    return float(kept)


def _days_to_reach(level: np.ndarray, limit: float | None) -> float:
    if limit is None or np.isnan(reached := _first(level >= limit)):
        return np.nan
    after, before = level[int(reached)], level[int(reached) - 1] if reached else np.nan
    return reached - float(np.nan_to_num((after - limit) / (after - before)))


def _first(holds: np.ndarray) -> float:
    return float(holds.argmax()) if holds.any() else np.nan


def _peak(values: np.ndarray) -> tuple[float, float]:
    """The highest value, and the place where it is first reached."""
    highest = float(np.fmax.reduce(values, initial=np.nan))
    return highest, _first(values >= highest - SAME)


def _flow_peak(flow: np.ndarray) -> tuple[float, float]:
    highest, place = _peak(flow)
    return highest, place + 1 if highest > SAME else np.nan


def _volume(flow: np.ndarray) -> float:
    return float(HM3_A_DAY * np.nansum(flow)) if np.isfinite(flow).any() else np.nan
