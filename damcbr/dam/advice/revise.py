"""Revise: precedent is not safety. The water, the floors and the rules overrule the vote, many days at once."""

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from damcbr.dam.advice.alarm import HAIR, Alarm
from damcbr.dam.advice.extremes import Extremes
from damcbr.dam.advice.floors import Floors
from damcbr.dam.advice.inputs import Limit, Now, WaterNeeds
from damcbr.dam.arrays import otherwise
from damcbr.dam.precedents.columns import Columns
from damcbr.dam.precedents.models.base import Model
from damcbr.dam.precedents.reuse import Tally, Vote
from damcbr.dam.record import Record
from damcbr.dam.rules import Bound, allowed_range, dam_rules, overruled, rounded_up, usable_counts
from damcbr.notices import Code, Notice, Severity
from damcbr.series.gauges import far_more_gates

OK, CAUTION, NO_PRECEDENT = "ok", "caution", "no-precedent"
FAR_OFF = 1 / 3  # similarity: twice as far as two days picked at random
SPLIT_VOTE = 0.6  # the chosen release's share
UNSETTLED = 0.04  # the share for more, beyond which `ok` would promise too much
SHORT_RECORD = 365  # cases: less than one round of the seasons
_LATEST_READINGS, _SUPPLIED = 14, 3  # a value is missed if at least so many of the latest readings had it

UNPRECEDENTED = (
    Code.RECORD_HIGH,
    Code.RECORD_RISE,
    Code.RECORD_INFLOW,
    Code.RECORD_RAIN,
    Code.RECORD_LOW,
    Code.NO_OPENING,
    Code.NO_CASES,
    Code.FAR_OFF,
)
_GRAVE = (Code.STILL_HIGH, Code.RULES_CONFLICT, Code.SHORT_OF_NEED, Code.LEVEL_UNKNOWN, Code.ODD_GATES)


class Step(StrEnum):
    """The steps that make the advice. Each overrules those before it."""

    VOTE = auto()
    WATER = auto()
    FLOOR = auto()
    RULE = auto()


@dataclass(frozen=True, eq=False)
class Revision:
    """One row a day. Releases are in gates, or in m³/s at a dam with none."""

    release: np.ndarray  # NaN where there is no advice
    decided_by: np.ndarray  # the last step that changed it
    status: np.ndarray
    concerns: dict[Code, np.ndarray]  # the days on which each holds, the gravest first
    alarm: Alarm
    open_now: np.ndarray
    needed: np.ndarray  # by the water; NaN where it asks for nothing
    bounds: list[Bound]
    water: WaterNeeds
    by_flow: bool

    @property
    def gates(self) -> np.ndarray:
        return np.where(self.by_flow, np.nan, self.release)

    @property
    def outflow(self) -> np.ndarray:
        return np.where(self.by_flow, self.release, np.nan)

    @property
    def watch(self) -> np.ndarray:
        return self.concerns[Code.WATCH]

    @property
    def own_procedure(self) -> np.ndarray:
        """Where the dam's own procedure comes first, and the advice second."""
        return np.any([self.concerns[code] for code in (Code.ALARM, *UNPRECEDENTED, *_GRAVE)], axis=0)


class Reviser:
    def __init__(self, record: Record, days: Columns, model: Model, tally: Tally) -> None:
        self._settings, self._model, self._tally, self._days = record.settings, model, tally, days
        self.extremes = Extremes(record, days)
        self._floors = Floors(days, self.extremes, model, tally)
        self._first_opening = np.append(np.flatnonzero(days["gates"] > 0), np.inf)[0]
        self._read_rows = np.flatnonzero(~np.isnan(days["level"]))
        decided = {"gates", "gate_opening", "spill", "outflow"}  # a day's own release is no reading for its advice
        self.findings = [
            found for found in record.readings.findings if found.field.removeprefix("peak_") not in decided
        ]
        self._flagged = record.marks([found.day for found in self.findings])
        self._part_day = record.part_days.to_numpy().any(axis=1)

    def revise(
        self,
        at: np.ndarray,
        days: Columns,
        vote: Vote,
        cases: np.ndarray,
        watch_from: np.ndarray,
        now: Now,
        water: WaterNeeds,
    ) -> Revision:
        """For each target: its row (`at`), how many `cases` it could draw on, and the share that raises the watch."""
        settings, by_flow, held = self._settings, self._model.by_flow, days["held"]
        open_now = otherwise(np.broadcast_to(now.release, len(at)), held)
        alarm = Alarm(settings, self.extremes, at, days, water, now.rise, now.rise_doubt)
        no_opening, no_cases = (at <= self._first_opening) & ~(held > 0) & (not by_flow), np.isnan(vote.release)
        floors, rules = self._floors.on(at, days, alarm, open_now, water), self._rules(at, days, open_now, water)
        least = np.broadcast_to(np.nan if settings.danger_level is None else water.least, len(at))

        voted = otherwise(vote.release, held) if by_flow else np.where(no_opening, np.nan, vote.release)
        needed = self._as_a_need(least)
        wanted = np.fmax(np.where((water.enough < voted) & ~alarm.raised, water.enough, voted), needed)
        safe = np.fmax(wanted, self._as_a_need(allowed_range(floors, len(at))[0]))
        if by_flow:
            release, conflict = np.minimum(safe, allowed_range(rules, len(at))[1]), np.zeros(len(at), bool)
        else:
            release, conflict = overruled(wanted, floors + rules, settings)
        decided_by = np.select(
            [_differ(release, safe), _differ(safe, wanted), _differ(wanted, voted)],
            [Step.RULE, Step.FLOOR, Step.WATER],
            Step.VOTE,
        )

        is_low, watch = days["level"] < self.extremes.lowest[at] - HAIR, vote.for_more > watch_from
        raised = (decided_by == Step.WATER) & ~(release < voted)
        is_raised_short = (voted < release) & (release < needed)  # it was the water that overruled the vote
        meets_limit = (release <= least) & ~(release < needed)
        is_shut = (held == 0) | by_flow
        concerns = {
            Code.ALARM: alarm.raised,
            **alarm.causes,
            Code.STILL_HIGH: alarm.still_high,
            Code.RECORD_LOW: is_low & ~is_shut,
            Code.NO_OPENING: no_opening,
            Code.NO_CASES: no_cases & ~no_opening,
            Code.FAR_OFF: ~no_cases & (vote.neighbours.similarities[:, 0] < FAR_OFF),
            Code.RULES_CONFLICT: conflict,
            Code.SHORT_OF_NEED: release < needed,
            Code.RAISED_BY_WATER: raised & ((water.limit != Limit.EFFECT_UNKNOWN) | (release <= held)),
            Code.ONE_STEP_FOR_WATER: raised & (water.limit == Limit.EFFECT_UNKNOWN) & ~(release <= held),
            Code.FLOOD_RELEASE_ENDS: (decided_by == Step.WATER) & ~raised,
            Code.STOPS_AT_SAFE_FLOW: meets_limit & (water.limit == Limit.SAFE_FLOW),
            Code.STOPS_AT_FLOOD: meets_limit & (water.limit == Limit.FLOOD_PEAK),
            Code.OVERRULED: np.isin(decided_by, [Step.FLOOR, Step.RULE]) & _differ(release, voted) & ~is_raised_short,
            **self._doubts_about_readings(at, days, now),
            Code.FILLING: alarm.filling,
            Code.WIDEST: self._is_widest(at, release) & (days["rise"] > HAIR),
            Code.SPLIT: ~no_cases & (vote.support <= SPLIT_VOTE + HAIR),
            Code.SHORT: ~no_cases & (cases < SHORT_RECORD),
            Code.WIDENED: vote.neighbours.widened,
            Code.WATCH: watch,
            Code.UNSETTLED: (vote.for_more > UNSETTLED) & ~watch & (not by_flow),  # outflow is never quite settled
            Code.LOW_AND_SHUT: is_low & is_shut,
            Code.NO_DANGER_LEVEL: np.full(len(at), settings.danger_level is None),
        }
        status = _status(concerns)
        return Revision(release, decided_by, status, concerns, alarm, open_now, needed, floors + rules, water, by_flow)

    def bounds(self, at: np.ndarray, days: Columns, water: WaterNeeds) -> list[Bound]:
        """Everything that limits the release on such days."""
        alarm, held = Alarm(self._settings, self.extremes, at, days, water), days["held"]
        return self._floors.on(at, days, alarm, held, water) + self._rules(at, days, held, water)

    def missing(self, at: np.ndarray, days: Columns) -> dict[str, np.ndarray]:
        """By attribute. What an operator does not usually supply is not missing."""
        readings, missing = np.searchsorted(self._read_rows, at), {}
        for column, attribute in self._model.readings.items():
            supplied = np.append(0, np.cumsum(~np.isnan(self._days[column][self._read_rows])))
            lately = supplied[readings] - supplied[np.maximum(readings - _LATEST_READINGS, 0)]
            missing[attribute] = np.isnan(days[column]) & (lately >= _SUPPLIED)
        return missing

    def _rules(self, at: np.ndarray, days: Columns, open_now: np.ndarray, water: WaterNeeds) -> list[Bound]:
        """The dam's rules count gates, so only the outlets bind a dam with none."""
        outlets = Bound(False, np.broadcast_to(water.capacity, len(at)), Notice(Code.RULE_OUTLETS))
        if self._model.by_flow:
            return [outlets]
        return [
            *dam_rules(self._settings, days["level"], self.extremes.last_level[at], days["held"], open_now),
            outlets,
        ]

    def _as_a_need(self, release: np.ndarray) -> np.ndarray:
        """A release that can be set. A need for none is no advice."""
        release = np.where(release > 0, release, np.nan)
        return release if self._model.by_flow else rounded_up(release, self._settings)

    def _doubts_about_readings(self, at: np.ndarray, days: Columns, now: Now) -> dict[Code, np.ndarray]:
        return {
            Code.OLD_READINGS: np.broadcast_to(now.old_readings, len(at)),
            Code.LEVEL_UNKNOWN: np.isnan(days["level"]),
            Code.ODD_GATES: far_more_gates(days["held"], self.extremes.most_gates[at]),
            Code.FLAGGED: self._flagged[at],
            Code.MISSING: np.any([*self.missing(at, days).values()], axis=0),
            Code.RELEASE_ASSUMED: (days["held_age"] > 0) & ~np.isnan(days["held"]),
            Code.PART_DAY: self._part_day[at],
        }

    def _is_widest(self, at: np.ndarray, release: np.ndarray) -> np.ndarray:
        """Where the advice is the widest known setting or beyond, and the dam may have more gates."""
        known = self._tally.known(at)
        widest = (known * np.arange(known.shape[1])).max(axis=1)
        return (release >= widest) & (widest > 0) & (release < usable_counts(self._settings)[-1])


def _differ(after: np.ndarray, before: np.ndarray) -> np.ndarray:
    return ~np.isnan(after) & (after != before)


def _status(concerns: dict[Code, np.ndarray]) -> np.ndarray:
    unprecedented = np.any([concerns[code] for code in UNPRECEDENTED], axis=0)
    in_doubt = np.any([days for code, days in concerns.items() if code.severity > Severity.NOTE], axis=0)
    return np.select([unprecedented, in_doubt], [NO_PRECEDENT, CAUTION], OK)
