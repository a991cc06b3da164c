"""What a release is for, and what each goal weighs. Levels are in m, and flows in m³/s."""

from dataclasses import dataclass, replace

import numpy as np

from damcbr.dam.arrays import Rows, earlier, latest, otherwise
from damcbr.dam.control.problem import Course, Limits
from damcbr.dam.control.room import volume_at

# What 1 m³/s costs, where 1 m³/s beyond the free flow costs 1. benchmarks/weights.py weighs such sets of seven numbers.
DANGER = 1.9  # over the accepted risk: short of holding the danger level, in the hours after the next reading
OVERFLOW = 3.7  # over the same: so much more, before the next reading
WORSE = 70.0  # beyond the flood's own peak inflow
HARM = 19.0  # beyond a large share of that; half as much beyond a lower safe flow
LARGE_SHARE = 0.29
CORRECTION_HOURS = 13.0  # for which a wrong release is taken to stand, as the future becomes known only slowly
RESERVE_HOURS = 1.0  # of the surplus of inflow over the release, for which there is still room at the next reading

# These rank the goals where no flood is in view.
MOVE = 0.37  # away from the release that is held
VOTE = 1.5 * MOVE  # away from the usual release; so far above MOVE that a flood release ends in good time
OFF_CURVE = 3 * MOVE  # short of the release that returns to the rule curve; above VOTE and MOVE together
LOST_WATER = 0.5  # that the flood will not return, for each hour of the release
ANY_MOVE = 0.05  # for moving at all, for each m³/s of the release held or of the harmless flow

GAUGE_MARGIN = 0.1  # m that lie between a rise and a cut at either end of the pool, so that noise moves no gate
SETTLING_HOURS = 6.0  # the pool is led to a level no sooner, and a shorter dip of the inflow moves no gate
REFILL_HOURS = 48.0  # in which the pool gets back what was let out for a flood
FLOOD_HOURS = 84.0  # how far back a peak belongs to this flood
ORDINARY_DAYS = 30  # the ordinary release is the median of so many
HARMLESS_SHARE = 0.94  # of the time, the dam releases no more than its harmless flow
OFTEN_HOURS = 240.0  # or a third of a short record: it has released more for so long, and not in one flood
TAPER = 2 / 3  # with no rule curve to go by, a flood release falls with the inflow, to this share of it


@dataclass(frozen=True, eq=False)
class Goals(Rows):
    """What each moment's release is weighed against."""

    level: np.ndarray
    held: np.ndarray  # the release now
    usual: np.ndarray  # the release with no flood in view: the vote's, or after a flood the ordinary one
    ordinary: np.ndarray  # the part of that which the dam has lately released on most days
    after_flood: np.ndarray  # whether the release held is a flood's, which the vote must not carry on
    harmless: np.ndarray
    released: np.ndarray  # the peak outflow of this flood so far
    brought: np.ndarray  # its peak inflow so far
    curve: np.ndarray  # NaN if there is none, as are the next two
    danger: np.ndarray
    safe_flow: np.ndarray
    accepted_risk: np.ndarray

    @property
    def free(self) -> np.ndarray:
        """The release up to which the valley is no worse off."""
        return np.maximum(self.usual, np.fmin(np.maximum(self.harmless, self.released), self.safe_flow))

    @property
    def returning(self) -> np.ndarray:
        """The most that is released to regain the rule curve. A release is kept for that, but not raised far."""
        return np.maximum(self.usual, np.fmin(np.maximum(self.harmless, self.held), self.safe_flow))

    def holding(self, outflow: float) -> "Goals":
        """The goals of one moment, once this outflow has been set."""
        return replace(self, held=np.array([outflow]), released=np.maximum(self.released, outflow))


def goals_at(
    course: Course,
    rows: np.ndarray,
    limits: Limits,
    *,
    level: np.ndarray,
    held: np.ndarray,
    voted: np.ndarray,
    curve: np.ndarray,
    harmless: float,
    danger: float,
    safe_flow: np.ndarray | float,
    accepted_risk: float,
) -> Goals:
    """The goals at these rows of the course, from what had happened by each."""
    held = otherwise(held, otherwise(voted, 0.0))
    voted = otherwise(voted, held)
    ordinary = otherwise(_median(_daily_outflows(course, rows)), held)
    after_flood = (held > ordinary) & _was_raised_for_room(course, rows, limits, ordinary, np.fmin(curve, danger))
    tapered = np.where(np.isnan(curve), TAPER * _peak(course.hours, course.inflow, rows, SETTLING_HOURS), 0.0)
    is_drained = (held > ordinary) & (level < limits.lowest)
    most_usual = np.select([is_drained, after_flood], [ordinary, np.fmax(ordinary, tapered)], np.inf)
    usual = np.minimum(voted, most_usual)
    return Goals(
        level=level,
        held=held,
        usual=usual,
        ordinary=np.minimum(usual, ordinary),
        after_flood=after_flood | is_drained,
        harmless=np.full(len(rows), harmless),
        released=np.fmax(held, _peak(course.hours, course.outflow, rows, FLOOD_HOURS)),
        brought=np.fmax(0.0, _peak(course.hours, course.inflow, rows, FLOOD_HOURS)),
        curve=curve,
        danger=np.full(len(rows), danger),
        safe_flow=np.full(len(rows), safe_flow),
        accepted_risk=np.full(len(rows), accepted_risk),
    )


def harmless_flow(past: Course) -> float:
    """A flow that this dam often releases, in m³/s, or 0 if none is on record.

    At a dam that has seldom released any, it is the median of those times.
    """
    hours, outflow = np.diff(past.hours).clip(max=24), past.outflow[1:]
    releasing = outflow > 0
    if not releasing.any():
        return 0.0
    known = hours[np.isfinite(outflow)].sum()
    above = max((1 - HARMLESS_SHARE) * known, min(OFTEN_HOURS, known / 3)) / hours[releasing].sum()
    return float(np.quantile(outflow[releasing], max(0.5, 1 - above), weights=hours[releasing], method="inverted_cdf"))


def _was_raised_for_room(
    course: Course, rows: np.ndarray, limits: Limits, ordinary: np.ndarray, full: np.ndarray
) -> np.ndarray:
    """Whether the want of room explains a release of the last days. The record does not say why one was raised.

    It does if the release would let out more than there was room for before the pool can refill. Each is judged by
    the level before it, so that more water now never ends a release.
    """
    unreleased = earlier(volume_at(limits, latest(course.level))) + REFILL_HOURS * course.outflow
    return _peak(course.hours, unreleased, rows, 12 * ORDINARY_DAYS) - REFILL_HOURS * ordinary > volume_at(limits, full)


def _peak(hours: np.ndarray, values: np.ndarray, rows: np.ndarray, span: float) -> np.ndarray:
    """The largest known value in so many hours up to each row, or NaN."""
    firsts = np.searchsorted(hours, hours[rows] - span, side="right")
    return np.fmax.reduceat(np.append(values, np.nan), np.column_stack([firsts, rows + 1]).ravel())[::2]


def _daily_outflows(course: Course, rows: np.ndarray) -> np.ndarray:
    """The mean outflow of each 24 hours before each row."""
    hours = np.where(np.isnan(course.outflow), 0.0, np.diff(course.hours, prepend=course.hours[:1]))
    bounds = course.hours[rows, None] + 24.0 * np.arange(-ORDINARY_DAYS, 1)
    volume, known_hours = (
        np.diff(np.interp(bounds, course.hours, np.cumsum(amounts)))
        for amounts in (hours * otherwise(course.outflow, 0.0), hours)
    )
    return volume / np.where(known_hours > 0, known_hours, np.nan)


def _median(values: np.ndarray) -> np.ndarray:
    """The lower median of each row's known values, or NaN."""
    middle = (np.isfinite(values).sum(axis=1) - 1) // 2
    return np.sort(values, axis=1)[np.arange(len(values)), middle]
