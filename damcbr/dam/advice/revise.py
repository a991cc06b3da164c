"""Revise: precedent is not safety. Checks each day's vote against the record and the rules, many days at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.dam.advice.extremes import Extremes, day_before
from damcbr.dam.advice.retrieve import Neighbours
from damcbr.dam.record import Record
from damcbr.dam.rules import Bound, dam_rules, overruled, usable_counts
from damcbr.notices import Code, Notice

OK, CAUTION, NO_PRECEDENT = "ok", "caution", "no-precedent"
FAR_OFF = 1 / 3  # similarity: twice as far as two days picked at random
SPLIT_VOTE = 0.6  # the chosen setting's share
SHORT_RECORD = 365  # cases: less than one round of the seasons
ADVISED_ON = ("level", "peak_level", "rain", "inflow", "rule_curve")  # a day's own release is not among them
_HAIR = 1e-9  # differences of levels carry rounding noise


UNPRECEDENTED = (
    Code.RECORD_HIGH,
    Code.RECORD_RISE,
    Code.RECORD_RAIN,
    Code.RECORD_LOW,
    Code.NO_OPENING,
    Code.NO_CASES,
    Code.FAR_OFF,
)


@dataclass(frozen=True, eq=False)
class Revision:
    gates: np.ndarray  # NaN where there is no advice
    status: np.ndarray
    concerns: dict[Code, np.ndarray]  # the days on which each holds, the gravest first
    bounds: list[Bound]

    @property
    def own_procedure(self) -> np.ndarray:
        """Where the dam's own procedure comes first, and the vote second."""
        grave = (
            Code.ABOVE_DANGER,
            Code.STILL_HIGH,
            Code.RULES_CONFLICT,
            Code.LEVEL_UNKNOWN,
            Code.ODD_GATES,
        )
        return np.any([self.concerns[concern] for concern in UNPRECEDENTED + grave], axis=0)


class Reviser:
    def __init__(self, record: Record, windows: pd.DataFrame) -> None:
        self._settings = record.settings
        self.extremes = Extremes(record)
        trusted = self.extremes.trusted
        self._open_days = np.flatnonzero((windows.gates > 0) & trusted.notna())
        self._open_levels = trusted.to_numpy()[self._open_days]
        self._open_gates = windows.gates.to_numpy()[self._open_days]
        self._has_opened = day_before(np.cumsum(windows.gates.to_numpy() > 0)) > 0
        self._flagged = record.marks(
            [finding.day for finding in record.readings.findings if finding.field in ADVISED_ON]
        )
        self._most_usable = usable_counts(record.settings)[-1]
        self._part_day = record.part_days.any(axis=1).to_numpy()

    def revise(
        self,
        targets: pd.DataFrame,
        at: np.ndarray,
        neighbours: Neighbours,
        voted: np.ndarray,
        shares: np.ndarray,
        cases: np.ndarray,
        widest: np.ndarray,
    ) -> Revision:
        """For each target: its row (`at`), how many `cases` it could draw on, and its `widest` known setting."""
        level, rise = targets.level.to_numpy(), targets.rise.to_numpy()
        open_now = np.where(targets.gates_before.isna(), self.extremes.last_gates[at], targets.gates_before)
        new_high, filling, above_danger = self._heights(level, at)
        bounds = self.bounds(level, rise, open_now, at)
        no_cases = neighbours.cases[:, 0] < 0
        trusted_vote = np.where(no_cases | ~self._has_opened[at], np.nan, voted)
        gates, conflict = overruled(trusted_vote, bounds, self._settings)
        concerns = {
            Code.ABOVE_DANGER: above_danger,
            Code.RECORD_HIGH: new_high & ~filling,
            Code.STILL_HIGH: ~new_high
            & (level > self.extremes.highest_before_lately[at] + _HAIR)
            & ~(level < _or_nan(self._settings.alert_level)),
            Code.RECORD_RISE: rise > np.maximum(self.extremes.fastest[at], 0) + _HAIR,
            Code.RECORD_RAIN: targets.rain.to_numpy() > self.extremes.wettest[at] + _HAIR,
            Code.RECORD_LOW: level < self.extremes.lowest[at] - _HAIR,
            Code.NO_OPENING: ~self._has_opened[at],
            Code.NO_CASES: no_cases & self._has_opened[at],
            Code.FAR_OFF: ~no_cases & (neighbours.similarities[:, 0] < FAR_OFF),
            Code.RULES_CONFLICT: conflict,
            Code.OVERRULED: ~np.isnan(gates) & (gates != trusted_vote),
            Code.LEVEL_UNKNOWN: np.isnan(level),
            Code.ODD_GATES: far_more_gates(targets.gates_before.to_numpy(), self.extremes.most_gates[at]),
            Code.FLAGGED: self._flagged[at],
            Code.MISSING: neighbours.incomplete,
            Code.PART_DAY: self._part_day[at],
            Code.FILLING: filling,
            Code.WIDEST: (gates == widest) & (widest > 0) & (widest < self._most_usable) & (rise > _HAIR),
            Code.SPLIT: ~no_cases & (shares[np.arange(len(at)), voted] <= SPLIT_VOTE + _HAIR),
            Code.SHORT: ~no_cases & (cases < SHORT_RECORD),
            Code.WIDENED: neighbours.widened,
        }
        unprecedented = np.any([concerns[concern] for concern in UNPRECEDENTED], axis=0)
        status = np.select([unprecedented, np.any(list(concerns.values()), axis=0)], [NO_PRECEDENT, CAUTION], OK)
        return Revision(gates, status, concerns, bounds)

    def bounds(self, level: np.ndarray, rise: np.ndarray, open_now: np.ndarray, at: np.ndarray) -> list[Bound]:
        """Everything that limits the gates on such days."""
        new_high, filling, above_danger = self._heights(level, at)
        # After a gap the rise is unknown: the pool counts as rising unless it is known not to be.
        rising = np.where(np.isnan(rise), ~(level <= self.extremes.last_level[at]), rise > _HAIR)
        floor = self._floor(rising & (above_danger | (new_high & ~filling)), at, open_now)
        return [floor, *dam_rules(self._settings, level, self.extremes.last_level[at], open_now)]

    def _heights(self, level: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where the level is above the record, where that is only filling, and where it is above the danger level."""
        new_high, settings = level > self.extremes.highest[at] + _HAIR, self._settings
        # A gauge that fails in a flood does not end the flood.
        above_danger = np.where(np.isnan(level), self.extremes.last_level[at], level) >= _or_nan(settings.danger_level)
        return new_high, new_high & (level < _or_nan(settings.alert_level)), above_danger

    def _floor(self, applies: np.ndarray, at: np.ndarray, open_now: np.ndarray) -> Bound:
        """Never fewer gates than are open, nor than the median on the highest tenth of the days with a gate open."""
        counts, which = np.unique(np.searchsorted(self._open_days, at[applies]), return_inverse=True)
        gates = np.full(len(at), np.nan)
        gates[applies] = np.fmax(open_now[applies], np.array([self._usual_at_the_top(n) for n in counts])[which])
        return Bound(True, gates, Notice(Code.RULE_RISING))

    def _usual_at_the_top(self, open_days: int) -> float:
        if not open_days:
            return np.nan
        levels, first_of_top = self._open_levels[:open_days], open_days * 9 // 10
        top = self._open_gates[:open_days][levels >= np.partition(levels, first_of_top)[first_of_top]]
        return np.partition(top, len(top) // 2)[len(top) // 2]  # of two middle settings, the higher


def far_more_gates(gates: np.ndarray, most_so_far: np.ndarray) -> np.ndarray:
    """Where a number of gates looks like a slip of the hand."""
    return (most_so_far > 0) & (gates > 2 * most_so_far + 4)


def _or_nan(level: float | None) -> float:
    return np.nan if level is None else level
