"""Each concern about the advice, for many moments at once, and the status that they come to."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.advice.extremes import Extremes
from damcbr.dam.advice.flow_rules import lacks_flows
from damcbr.dam.advice.ruling import DecidedBy, Ruling
from damcbr.dam.advice.survey import Survey
from damcbr.dam.advice.voting import Voted
from damcbr.dam.control.optimiser import Goal
from damcbr.dam.history.state import TOLERANCE, Seen
from damcbr.dam.precedents.voter import Voter
from damcbr.dam.rules import usable_counts
from damcbr.notices import Code, Severity
from damcbr.quantities import INFLOW, LEVEL, RAIN
from damcbr.series.gauges import far_more_gates
from damcbr.telemetry.findings import Finding

OK, CAUTION, NO_PRECEDENT = "ok", "caution", "no-precedent"
FAR_OFF = 1 / 3  # similarity: twice as far as two days picked at random
SPLIT_VOTE = 0.6  # the chosen release's share
UNSETTLED = 0.04  # the share for more, beyond which `ok` would promise too much
SHORT_RECORD = 365  # cases: less than one round of the seasons
_SUPPLIED = 3  # a value is missed if at least so many of the latest readings had it
PART_DAYS = {quantity.name: quantity.part for quantity in (LEVEL, RAIN, INFLOW)}
_DECIDED = {"gates", "gate_opening", "spill", "outflow"}  # a day's own release is no reading for its advice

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

Concerns = dict[Code, np.ndarray]  # the moments at which each holds, the gravest first


@dataclass(frozen=True, eq=False)
class Checker:
    voter: Voter
    extremes: Extremes

    def concerns(self, survey: Survey, voted: Voted, ruling: Ruling) -> Concerns:
        state, alarm, vote, by_flow = survey.state, survey.alarm, voted.ballot.vote, self.voter.by_flow
        settings, no_cases = self.voter.record.settings, np.isnan(vote.release)
        no_opening = voted.has_no_opening & np.isnan(voted.release)
        is_low, is_shut = state.level < survey.highs.lowest - TOLERANCE, (voted.held == 0) | by_flow
        watch = (vote.for_more > voted.ballot.watch_from) & ~voted.has_no_opening
        by_water, is_steered = ruling.decided_by == DecidedBy.WATER, ruling.goal.astype(bool)
        is_overruled = (ruling.decided_by == DecidedBy.FLOOR) | (ruling.decided_by == DecidedBy.RULE)
        is_overruled &= np.isnan(ruling.needed)
        advised = ruling.outflow if by_flow else ruling.gates
        is_overruled &= (is_steered | (advised != voted.release)) & np.isfinite(advised)
        is_ending = np.where(is_steered, ruling.goal == Goal.AFTER_FLOOD, advised < voted.release)
        unkept = lacks_flows(survey, ruling.works, ruling.gates).values()
        too_few = is_steered & (ruling.outflow > ruling.works.widest(ruling.gates) * (1 + TOLERANCE))
        return {
            Code.ALARM: alarm.raised,
            **alarm.causes,
            Code.ALARM_LINGERS: alarm.lingers,
            Code.STILL_HIGH: alarm.still_high,
            Code.LEVEL_IN_DOUBT: np.isfinite(state.doubted_level),
            Code.RECORD_LOW: is_low & ~is_shut,
            Code.NO_OPENING: no_opening,
            Code.NO_CASES: no_cases & ~voted.has_no_opening,
            Code.FAR_OFF: ~no_cases & (vote.neighbours.similarities[:, 0] < FAR_OFF),
            Code.RULES_CONFLICT: ruling.conflict,
            Code.SHORT_OF_NEED: ruling.needed > np.where(is_steered, ruling.outflow, ruling.gates),
            Code.GATE_COUNT_NEEDED: too_few & (settings.gate_count is None),
            Code.RAISED_BY_WATER: by_water & (ruling.goal == Goal.DANGER),
            Code.ONE_STEP_FOR_WATER: by_water & ~is_steered & ~is_ending,
            Code.FLOOD_RELEASE_ENDS: by_water & is_ending,
            Code.SET_BY_RULE: is_overruled | ruling.limit.astype(bool),
            Code.RULES_NEED_FLOWS: np.any([np.zeros(len(advised), bool), *unkept], axis=0),
            Code.GATES_NOT_READ: np.full(len(advised), by_flow and bool(settings.about_gates)),
            Code.FAILED_GATES: bool(settings.failed_gates and not by_flow) & (alarm.raised | (ruling.gates > 0)),
            **self._about_readings(survey, voted),
            Code.FILLING: alarm.filling & ~alarm.has_cause,
            Code.WIDEST: ~is_steered & self._is_widest(survey.day, ruling.gates) & (state.rise > TOLERANCE),
            Code.DAYS_DISAGREE: ~no_cases & _days_disagree(voted, advised),
            Code.SPLIT: ~no_cases & (vote.support <= SPLIT_VOTE + TOLERANCE),
            Code.SHORT: ~no_cases & (voted.ballot.cases < SHORT_RECORD),
            Code.WIDENED: vote.neighbours.widened,
            Code.WATCH: watch,
            Code.UNSETTLED: (vote.for_more > UNSETTLED) & ~watch & (not by_flow),  # outflow is never quite settled
            Code.NO_DANGER_LEVEL: np.full(len(advised), settings.danger_level is None),
        }

    def missing(self, survey: Survey, voted: Voted) -> dict[str, np.ndarray]:
        """Where each attribute is missing. What an operator does not usually supply is not missing."""
        return {
            attribute: np.isnan(voted.ballot.days[column]) & (self.voter.supplied[column][survey.day] >= _SUPPLIED)
            for column, attribute in self.voter.model.readings.items()
        }

    def findings(self) -> list[Finding]:
        """What the checks of the days found in the readings that the advice goes by."""
        findings = self.voter.record.readings.findings
        return [found for found in findings if found.field.removeprefix("peak_") not in _DECIDED]

    def _about_readings(self, survey: Survey, voted: Voted) -> Concerns:
        state, record, day = survey.state, self.voter.record, survey.day
        is_stated = np.zeros(len(day), bool)
        if survey.question.seen is not Seen.MORNING or "gates_before" in survey.question.changes:
            history = survey.period.balance.history
            own = (history.outflow if self.voter.by_flow else history.gates)[state.row]
            is_stated = np.isfinite(own) | (survey.question.seen is Seen.MORNING) | state.is_timed
        is_flagged = is_part = np.zeros(len(day), bool)
        if not state.is_timed[0]:  # timed readings are judged one by one
            is_flagged = record.marks([found.day for found in self.findings()])[day]
            is_part = (record.days[list(PART_DAYS.values())].to_numpy()[day] > 0).any(axis=1)
        return {
            Code.LEVEL_UNKNOWN: np.isnan(state.level),
            Code.OUTFLOW_IN_DOUBT: np.isfinite(state.doubted_outflow),
            Code.ODD_GATES: far_more_gates(voted.held, self.extremes.most_gates[day]),
            Code.FLAGGED: is_flagged,
            Code.MISSING: np.any([*self.missing(survey, voted).values()], axis=0),
            Code.RELEASE_ASSUMED: (voted.ballot.days["held_age"] > 0) & ~np.isnan(voted.held) & ~is_stated,
            Code.PART_DAY: is_part,
        }

    def _is_widest(self, day: np.ndarray, gates: np.ndarray) -> np.ndarray:
        """Where the advice is the widest known setting or beyond, and the dam may have more gates."""
        known = self.voter.tally.known(day)
        widest = (known * np.arange(known.shape[1])).max(axis=1)
        return (gates >= widest) & (widest > 0) & (gates < usable_counts(self.voter.record.settings)[-1])


def _days_disagree(voted: Voted, advised: np.ndarray) -> np.ndarray:
    """Where more of the listed days point to another number of gates, or their middle is another outflow."""
    vote = voted.ballot.vote
    if not vote.counts.shape[1]:
        return np.abs(vote.counted - advised) > voted.ballot.days["margin"]
    for_advice = (vote.counts * (np.arange(vote.counts.shape[1]) == advised[:, None])).sum(axis=1)
    return np.isfinite(advised) & (for_advice < vote.counts.max(axis=1))


def status_of(concerns: Concerns) -> np.ndarray:
    unprecedented = np.any([concerns[code] for code in UNPRECEDENTED], axis=0)
    in_doubt = np.any([holds for code, holds in concerns.items() if code.severity > Severity.NOTE], axis=0)
    return np.where(unprecedented, NO_PRECEDENT, np.where(in_doubt, CAUTION, OK))


def own_procedure_first(concerns: Concerns) -> np.ndarray:
    """Where the dam's own procedure comes first, and the advice second."""
    return np.any([concerns[code] for code in (Code.ALARM, *UNPRECEDENTED, *_GRAVE)], axis=0)
