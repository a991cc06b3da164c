"""Each concern about one moment's advice, with the values that show it."""

from typing import Any

import numpy as np

from damcbr.dam.advice.adviser import Adviser, Judgement
from damcbr.dam.advice.extremes import DAYS_OF_A_FLOOD
from damcbr.dam.advice.flow_rules import lacks_flows
from damcbr.dam.advice.status import PART_DAYS
from damcbr.dam.control.optimiser import Goal
from damcbr.dam.history.state import TOLERANCE
from damcbr.dam.rules import Bound
from damcbr.notices import Code, Notice


def notices_of(adviser: Adviser, judgement: Judgement) -> list[Notice]:
    """The notices for the judgement's one moment, the gravest first."""
    concerns = _Concerns(adviser, judgement)
    return [notice for code, holds in judgement.concerns.items() if holds[0] for notice in concerns.describe(code)]


class _Concerns:
    def __init__(self, adviser: Adviser, judgement: Judgement) -> None:
        self._adviser, self._settings = adviser, adviser.record.settings
        self._survey, self._voted, self._ruling = judgement.survey, judgement.voted, judgement.ruling
        self._state, self._alarm, self._vote = self._survey.state.one(0), self._survey.alarm, self._voted.ballot.vote
        self._is_steered = self._ruling.goal[0] is not None
        self._goal = self._ruling.goal[0] or self._ruling.limit[0]  # None where the release was chosen in gates

    def describe(self, concern: Code) -> list[Notice]:
        voter, alarm, day = self._adviser.voter, self._alarm, int(self._survey.day[0])
        match concern:
            case Code.RULES_CONFLICT | Code.SHORT_OF_NEED | Code.SET_BY_RULE:
                return [self._about_rules(concern)]
            case Code.RULES_NEED_FLOWS:
                lacks = lacks_flows(self._survey, self._ruling.works, self._ruling.gates)
                return [Notice(concern, settings=tuple(name for name, holds in lacks.items() if holds[0]))]
            case Code.GATES_NOT_READ:
                return [Notice(concern, settings=self._settings.about_gates)]
            case Code.FAILED_GATES:
                return [Notice(concern, numbers=", ".join(map(str, self._settings.failed_gates)))]
            case Code.FLAGGED:
                findings = (
                    found for found in self._adviser.checker.findings() if found.day == voter.record.day_at(day)
                )
                return [Notice(concern, finding=found.notice) for found in findings]
            case Code.MISSING:
                missing = self._adviser.checker.missing(self._survey, self._voted)
                return [Notice(concern, attributes=tuple(name for name, holds in missing.items() if holds[0]))]
            case Code.PART_DAY:
                row = voter.record.days.iloc[day]
                return [Notice(concern, quantities=tuple(name for name, part in PART_DAYS.items() if row[part] > 0))]
            case Code.UNSETTLED if alarm.raised[0] or self._ruling.gates[0] > self._voted.held[0]:
                return []  # an increase is anything but unlikely
        return [Notice(concern, **self._values(concern))]

    def _values(self, concern: Code) -> dict[str, Any]:
        state, limit, outflow = self._state, self._alarm.level[0], self._ruling.outflow[0]
        match concern:
            case Code.ABOVE_DANGER:
                return {"level": np.fmax(self._alarm.top[0], state.last_level), "danger": limit}
            case Code.ONE_STEP_FOR_WATER:
                return {"danger": limit}
            case Code.LAST_RISING:
                return {"level": state.last_level, "rise": state.pace, "limit": limit}
            case Code.RISE_TO_DANGER | Code.RISE_TO_RECORD:
                return {"limit": limit}
            case Code.DANGER_LIKELY | Code.RECORD_LIKELY:
                return {"chance": self._survey.chance[0], "limit": limit}
            case Code.RECORD_HIGH:
                return {"level": np.fmax(self._alarm.top[0], state.top)}
            case Code.STILL_HIGH:
                return {"level": self._alarm.top[0], "days": DAYS_OF_A_FLOOD}
            case Code.RECORD_LOW:
                return {"level": state.level, "lowest": self._survey.highs.lowest[0]}
            case Code.RECORD_RISE:
                return {"rise": state.rise}
            case Code.RECORD_INFLOW:
                return {"inflow": state.reported_inflow}
            case Code.RECORD_RAIN:
                return {"rain": state.rain}
            case Code.DOUBTED_RISE:
                return {"level": state.doubted_level}
            case Code.LEVEL_IN_DOUBT:
                return {"level": state.doubted_level, "last": state.last_level}
            case Code.OUTFLOW_IN_DOUBT:
                return {"outflow": state.doubted_outflow}
            case Code.RAISED_BY_WATER:
                return {"needed": Notice(Code.SO_MUCH_FLOW, amount=float(outflow)), "danger": limit}
            case Code.GATE_COUNT_NEEDED:
                return {"outflow": outflow, "gates": self._ruling.gates[0]}
            case Code.RELEASE_ASSUMED:
                return {"release": self._amount(self._voted.held[0])}
            case Code.SPLIT:
                return {"voted": self._amount(self._vote.release[0]), "share": self._vote.support[0]}
            case Code.DAYS_DISAGREE:
                advised = outflow if self._adviser.voter.by_flow else self._ruling.gates[0]
                return {"favourite": self._amount(self._vote.counted[0]), "advised": self._amount(advised)}
            case Code.SHORT:
                return {"cases": int(self._voted.ballot.cases[0])}
        return {}

    def _about_rules(self, concern: Code) -> Notice:
        ruling, voted = self._ruling, self._voted.release[0]
        bounds = [bound for bound in ruling.bounds if 0 <= bound.release[0] < np.inf]
        if not (self._goal or self._adviser.voter.by_flow):
            bounds = [bound for bound in bounds if bound.in_gates]
        bounds.sort(key=self._size)
        floor = [self._rule(bound) for bound in bounds if bound.is_floor][-1:]
        ceiling = [self._rule(bound) for bound in bounds if not bound.is_floor][:1]
        overruled = [each for each in bounds if not each.is_floor and self._exceeds(each)]
        if concern is Code.RULES_CONFLICT:
            return Notice(concern, rules=tuple(dict.fromkeys((*floor, *ceiling, *map(self._rule, overruled)))))
        advised = ruling.outflow[0] if self._adviser.voter.by_flow else ruling.gates[0]
        is_held_back = self._goal is Goal.MOST if self._goal else advised < voted
        is_held_back = is_held_back or concern is Code.SHORT_OF_NEED
        at_most = Notice(Code.RULE_OUTLETS, release=Notice(Code.SO_MUCH_FLOW, amount=float(ruling.outflow[0])))
        rule = next(iter(ceiling if is_held_back else floor), at_most if self._goal else Notice(Code.RULE_IN_USE))
        if is_held_back and any(each.in_gates for each in overruled):
            rule = Notice(Code.RULE_FLOOR_WINS, release=self._amount(advised))
        elif is_held_back and overruled and floor:
            flow = Notice(Code.SO_MUCH_FLOW, amount=float(ruling.outflow[0]))
            rule = floor[0] if concern is Code.SET_BY_RULE else Notice(Code.RULE_FLOOR_WINS, release=flow)
        if concern is Code.SHORT_OF_NEED:
            code = Code.SO_MUCH_FLOW if self._is_steered else Code.SO_MANY_GATES
            return Notice(concern, needed=Notice(code, amount=float(ruling.needed[0])), rule=rule)
        return Notice(concern, rule=rule)

    def _exceeds(self, bound: Bound) -> bool:
        advised = self._ruling.gates if bound.in_gates else self._ruling.outflow
        return bool(advised[0] > bound.release[0] * (1 + TOLERANCE))

    def _size(self, bound: Bound) -> float:
        """A bound's release, in m³/s where the advice was chosen in that, so that all bounds can be compared."""
        if not (self._goal and bound.in_gates):
            return bound.release[0]
        works = self._ruling.works
        return float(np.nan_to_num((works.least_of(bound) if bound.is_floor else works.widest(bound.release))[0]))

    def _rule(self, bound: Bound) -> Notice:
        release = Notice(Code.SO_MANY_GATES if bound.in_gates else Code.SO_MUCH_FLOW, amount=float(bound.release[0]))
        return Notice(bound.rule.code, release=release, **bound.rule.values)

    def _amount(self, release: float) -> Notice:
        return Notice(Code.SO_MUCH_FLOW if self._adviser.voter.by_flow else Code.SO_MANY_GATES, amount=float(release))
