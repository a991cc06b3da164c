"""What a release is for, and what each goal weighs. Levels are in m, and flows in m³/s."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import Rows, otherwise
from damcbr.dam.control.problem import Course, Limits
from damcbr.dam.control.room import volume_at

# What 1 m³/s costs, where 1 m³/s more of the flood's peak outflow costs 1.
HARM = 2.0  # above the safe flow, or above the flood's own peak inflow
LOST_WATER = 0.3  # that the flood will not return
OFF_CURVE = 0.2  # short of the release that returns to the rule curve
VOTE = 0.05  # away from the usual release
MOVE = 0.04  # away from the release that is held
ANY_MOVE = 0.01  # for moving at all, for each m³/s of the release held or of the harmless flow

DELAY_HOURS = 8.0  # how slowly the future becomes known
RETURN_HOURS = 12.0  # over which the pool is led back to the rule curve
FLOOD_HOURS = 48.0  # how far back a peak belongs to this flood
HARMLESS_SHARE = 0.99  # of the time, the dam releases no more than its harmless flow
ORDINARY_DAYS = 30


@dataclass(frozen=True, eq=False)
class Goals(Rows):
    """What each moment's release is weighed against."""

    level: np.ndarray
    held: np.ndarray  # the release now
    usual: np.ndarray  # the release with no flood in view: the vote's, or after a flood the ordinary one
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
    safe_flow: float,
    accepted_risk: float,
) -> Goals:
    """The goals at these rows of the course, from what had happened by each."""
    held = otherwise(held, otherwise(voted, 0.0))
    voted = otherwise(voted, held)
    days = _daily_outflows(course, rows)
    ordinary = otherwise(_median(days), held)
    let_out = 24 * np.cumsum(otherwise(days - ordinary[:, None], 0.0), axis=1).max(axis=1).clip(min=0)
    full = volume_at(limits, np.fmin(curve, danger))
    after_flood = (held > ordinary) & (volume_at(limits, level) + let_out > full)
    return Goals(
        level=level,
        held=held,
        usual=np.where(after_flood, np.minimum(voted, ordinary), voted),
        after_flood=after_flood,
        harmless=np.full(len(rows), harmless),
        released=np.fmax(held, _recent_peak(course.hours, course.outflow, rows)),
        brought=np.fmax(0.0, _recent_peak(course.hours, course.inflow, rows)),
        curve=curve,
        danger=np.full(len(rows), danger),
        safe_flow=np.full(len(rows), safe_flow),
        accepted_risk=np.full(len(rows), accepted_risk),
    )


def harmless_flow(past: Course) -> float:
    """A flow that this dam often releases, in m³/s, or 0 if none is on record."""
    hours = np.diff(past.hours).clip(max=24)
    outflow = past.outflow[1:]
    counts = np.isfinite(outflow) & (hours > 0)
    if not counts.any():
        return 0.0
    return max(0.0, float(np.quantile(outflow[counts], HARMLESS_SHARE, weights=hours[counts], method="inverted_cdf")))


def _recent_peak(hours: np.ndarray, flows: np.ndarray, rows: np.ndarray) -> np.ndarray:
    firsts = np.searchsorted(hours, hours[rows] - FLOOD_HOURS, side="right")
    return np.fmax.reduceat(np.append(flows, np.nan), np.column_stack([firsts, rows + 1]).ravel())[::2]


def _daily_outflows(course: Course, rows: np.ndarray) -> np.ndarray:
    """The mean outflow of each 24 hours before each row, the latest first."""
    hours = np.where(np.isnan(course.outflow), 0.0, np.diff(course.hours, prepend=course.hours[:1]))
    bounds = course.hours[rows, None] - 24.0 * np.arange(ORDINARY_DAYS + 1)
    volume, known_hours = (
        -np.diff(np.interp(bounds, course.hours, np.cumsum(amounts)))
        for amounts in (hours * otherwise(course.outflow, 0.0), hours)
    )
    return volume / np.where(known_hours > 0, known_hours, np.nan)


def _median(values: np.ndarray) -> np.ndarray:
    """The lower median of each row's known values, or NaN."""
    middle = (np.isfinite(values).sum(axis=1) - 1) // 2
    return np.sort(values, axis=1)[np.arange(len(values)), middle]
