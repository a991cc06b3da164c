"""The state at a moment: the level, what is coming in, and what the outlets pass."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from damcbr.dam.arrays import Rows, change, latest, otherwise, where_known
from damcbr.dam.history.balance import PRESENT, Balance, day_peak
from damcbr.dam.history.history import DAY
from damcbr.dam.history.tracking import LONGEST_RECKONING
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR
from damcbr.dam.reservoir.outlets import Release

TOLERANCE = 1e-9  # differences of levels carry rounding noise
WAVE = 0.05  # m, by which two readings of a still pool may differ
RIPPLE = WAVE * DAY / PRESENT  # m a day, that this makes of the present rise
_LEVEL_LASTS = 3.0  # hours; at a dam that is read by the hour, an older level is unknown
_SHORTEST_STEP, _LONGEST_TIMED_STEP = 1.0, 6.0  # hours for which an advice is taken to stand


class Seen(Enum):
    """How much of the release is known at a reading."""

    MORNING = auto()  # nothing that was decided on its day
    READING = auto()  # what was read with it
    NOW = auto()  # and every move since


@dataclass(frozen=True, eq=False)
class State(Rows):
    """The state at some rows of a balance. Levels are in m, rises in m a day, and flows in m³/s. NaN is unknown."""

    row: np.ndarray
    basis: np.ndarray  # the row that counts: the last before it, if its own level is in doubt
    hours: np.ndarray
    is_timed: np.ndarray
    step: np.ndarray  # hours until the next reading, as they have lately come
    level: np.ndarray
    last_level: np.ndarray  # the last that was believed, however old
    reckoned_level: np.ndarray  # without the gauge's noise or, for some days after it fails, where it should be
    doubted_level: np.ndarray  # the one that is set aside
    doubted_outflow: np.ndarray
    top: np.ndarray  # the highest level of the last 24 hours
    rise: np.ndarray  # in the last 24 hours
    pace: np.ndarray  # the same; across a gap, the mean since the level before
    present_rise: np.ndarray  # in the last hours
    still_rise: np.ndarray  # the same, without the gauge's noise
    rain: np.ndarray  # mm in the last 24 hours
    inflow: np.ndarray  # now
    reported_inflow: np.ndarray  # the highest of the last 24 hours
    at_reading: Release
    now: Release  # after any move since the reading

    @property
    def sure_pace(self) -> np.ndarray:
        """The faster of the day's rise and the present one, in m a day, less what a ripple on the gauge could give."""
        return np.fmax(self.pace, self.present_rise - RIPPLE)

    @property
    def may_be_higher(self) -> np.ndarray:
        """Whether a higher level has been read, and is in doubt."""
        return self.doubted_level > self.last_level

    @property
    def may_be_rising(self) -> np.ndarray:
        """Whether the level rises, or is not known to stand or fall. A slow rise shows only over the day."""
        is_slow = (self.present_rise > 0) & (self.pace > np.where(self.is_timed, WAVE, TOLERANCE))
        return np.isnan(self.present_rise) | (self.present_rise > RIPPLE) | is_slow


def estimate(balance: Balance, rows: np.ndarray, seen: Seen) -> State:
    """The state at each of these rows, from that row and the earlier ones."""
    history, releases = balance.history, balance.releases
    inflow, is_doubtful = balance.track.inflow[rows], balance.is_doubtful[rows]
    if seen is Seen.MORNING:
        inflow, is_doubtful = balance.before_decision(rows)
    is_doubtful = is_doubtful | np.isfinite(history.lost_level[rows] + balance.level[rows - 1])
    trusted = np.where(balance.is_doubtful, np.nan, np.arange(len(history)))
    basis = np.where(is_doubtful, otherwise(latest(trusted)[rows - 1], 0), rows).astype(int)
    inflow = np.where(is_doubtful, balance.track.inflow[basis], inflow)

    own_level = np.where(is_doubtful, balance.level[basis], history.level[rows])
    last_level = otherwise(own_level, latest(balance.level)[basis])
    age = history.hours[basis] - latest(where_known(history.hours, balance.level))[basis]
    is_timed = history.is_timed[rows]
    level = otherwise(own_level, np.where(is_timed & (age <= _LEVEL_LASTS), last_level, np.nan))
    reckoned = balance.track.stored[basis]
    if balance.physics.balanced:
        reckoned = balance.physics.balanced_pool().level(reckoned * HM3_AN_HOUR)
    else:
        inflow = balance.reported[basis]

    pace = balance.rise(basis, DAY)
    at_reading = releases.before_decision(rows) if seen is Seen.MORNING else releases.after(rows)
    return State(
        row=rows,
        basis=basis,
        hours=history.hours[rows],
        is_timed=is_timed,
        step=_step(history.span, rows, is_timed),
        level=level,
        last_level=last_level,
        reckoned_level=otherwise(
            own_level - balance.ripple[basis], np.where(age <= LONGEST_RECKONING, reckoned, np.nan)
        ),
        doubted_level=otherwise(history.lost_level[rows], np.where(is_doubtful, history.level[rows], np.nan)),
        doubted_outflow=np.where(np.isnan(history.outflow[rows]), balance.outflow_as_read[rows], np.nan),
        top=day_peak(history, balance.level, basis),
        rise=np.where(is_timed, where_known(pace, level), change(balance.level)[basis]),
        pace=pace,
        present_rise=balance.rise(basis),
        still_rise=balance.rise(basis, with_ripple=False),
        rain=np.fmax(balance.rain[rows], balance.rain[basis]),
        inflow=inflow,
        reported_inflow=day_peak(history, np.where(balance.is_doubtful, np.nan, history.inflow), basis),
        at_reading=at_reading,
        now=releases.at(np.full(len(rows), np.inf)) if seen is Seen.NOW else at_reading,
    )


def changed(state: State, balance: Balance, changes: Mapping[str, np.ndarray]) -> State:
    """The state had the `level`, `rise`, `rain`, `inflow` or `gates_before` been another, wherever that is given.

    It is the rise that shows the inflow, and not the level.
    """
    blank = np.full(len(state.row), np.nan)
    level, rise, rain, inflow, gates = (
        changes.get(name, blank) + np.zeros(len(blank)) for name in ("level", "rise", "rain", "inflow", "gates_before")
    )
    level, faster = otherwise(level, state.level), otherwise(rise - otherwise(state.rise, 0.0), 0.0)
    coming = otherwise(inflow, state.inflow)
    if balance.physics.balanced:
        coming = coming + balance.physics.balanced_pool().area(state.last_level) * faster / DAY / HM3_AN_HOUR
    release = _with_gates(state.at_reading, balance, level, gates)
    return replace(
        state,
        level=level,
        last_level=otherwise(level, state.last_level),
        reckoned_level=otherwise(level, state.reckoned_level),
        top=otherwise(state.top + level - state.level, level),
        rise=otherwise(rise, state.rise),
        pace=otherwise(rise, state.pace),
        present_rise=np.where(faster == 0, state.present_rise, rise),
        still_rise=np.where(faster == 0, state.still_rise, rise),
        rain=otherwise(rain, state.rain),
        inflow=coming,
        reported_inflow=otherwise(inflow, state.reported_inflow),
        at_reading=release,
        now=release if "gates_before" in changes else state.now,
    )


def _with_gates(release: Release, balance: Balance, level: np.ndarray, gates: np.ndarray) -> Release:
    is_kept = np.isnan(gates) | (gates == release.gates)
    outflow = balance.physics.outlets.through(release, level[:, None], gates[:, None])[:, 0]
    return replace(
        release,
        gates=otherwise(gates, release.gates),
        opening=np.where(is_kept, release.opening, np.nan),
        lifts=np.where(is_kept[:, None], release.lifts, np.nan),
        outflow=np.where(is_kept, release.outflow, outflow),
        spill=np.where(is_kept, release.spill, outflow - release.other),
    )


def _step(span: np.ndarray, rows: np.ndarray, is_timed: np.ndarray) -> np.ndarray:
    lately = np.sort(span[np.maximum(rows[:, None] - np.arange(3), 0)], axis=1)[:, 1]
    return np.where(is_timed, lately.round().clip(_SHORTEST_STEP, _LONGEST_TIMED_STEP), DAY)
