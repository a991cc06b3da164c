"""The figures that an inquiry asks of a flood. Between two readings, the level is taken to move evenly."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from damcbr.dam.projection import HM3_A_DAY
from damcbr.dam.scenarios.replay import Course, PastFlood
from damcbr.dam.scenarios.story import FloodStory
from damcbr.dam.settings import DamSettings, Stage
from damcbr.quantities import SAME


@dataclass(frozen=True)
class Figures:
    """NaN or None where one is unknown. A flow is the mean of the 24 hours up to its date."""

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
    alarm_from_start: bool  # then it may have come earlier still
    alarm_before_peak: float  # days before the peak level; negative if it came later
    alarm_before_danger: float  # days before the level reached the danger level


def figures_of(flood: FloodStory | PastFlood, course: Course, settings: DamSettings) -> Figures:
    level = np.append(flood.start_level, course.level)
    peak_level, level_at = _peak(level)
    peak_inflow, inflow_at = _flow_peak(flood.inflow)
    peak_outflow, outflow_at = _flow_peak(course.outflow)
    alarm_at = np.nan if course.alarm is None else _first(course.alarm)

    def day(place: float) -> date | None:
        return None if np.isnan(place) else flood.start + timedelta(place)

    return Figures(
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
        water_kept=float(HM3_A_DAY * (flood.inflow - course.outflow).sum()),
        days_above={stage: days_above(level, limit) for stage, limit in settings.stages},
        first_alarm=day(alarm_at),
        alarm_from_start=bool(alarm_at == 0),
        alarm_before_peak=level_at - alarm_at,
        alarm_before_danger=_days_to_reach(level, settings.danger_level) - alarm_at,
    )


def days_above(level: np.ndarray, limit: float) -> float:
    """Days with a reading missing at either end do not count."""
    lower, higher = np.minimum(level[:-1], level[1:]), np.maximum(level[:-1], level[1:])
    above = higher > limit + SAME
    return float(np.minimum((higher - limit)[above] / np.maximum((higher - lower)[above], SAME), 1).sum())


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
