"""Each concern about a day's advice, with the values that show it."""

from typing import Any

import numpy as np

from damcbr.dam.advice.adviser import Adviser, Judgement
from damcbr.dam.advice.alarm import HAIR
from damcbr.dam.advice.extremes import DAYS_OF_A_FLOOD
from damcbr.dam.precedents.columns import columns_of
from damcbr.dam.rules import Bound
from damcbr.notices import Code, Notice

# What a cause of the alarm is called when it is the day's peak that shows it.
_AT_THE_PEAK = {
    Code.ABOVE_DANGER: Code.PEAK_ABOVE_DANGER,
    Code.RECORD_HIGH: Code.PEAK_RECORD_HIGH,
    Code.STILL_HIGH: Code.PEAK_STILL_HIGH,
    Code.RECORD_INFLOW: Code.PEAK_RECORD_INFLOW,
}


def cause_of(notice: Notice) -> Code:
    """The same for the level and for its peak, so that a level that falls back raises no new alarm."""
    return next((cause for cause, code in _AT_THE_PEAK.items() if code is notice.code), notice.code)


def notices_of(adviser: Adviser, judgement: Judgement, at: int) -> list[Notice]:
    """For the judgement's first day, the gravest first."""
    concerns = _Concerns(adviser, judgement, at)
    held = (concern for concern, days in judgement.revision.concerns.items() if days[0])
    return [notice for concern in held for notice in concerns.describe(concern)]


class _Concerns:
    def __init__(self, adviser: Adviser, judgement: Judgement, at: int) -> None:
        self._adviser, self._vote, self._revision, self._at = adviser, judgement.vote, judgement.revision, at
        self._days = columns_of(judgement.targets)
        self._day = {name: float(values[0]) for name, values in self._days.items()}

    def describe(self, concern: Code) -> list[Notice]:
        record, reviser, at = self._adviser.record, self._adviser.reviser, self._at
        match concern:
            case Code.ABOVE_DANGER if not self._revision.alarm.top[0] >= self._revision.alarm.level[0]:
                level = reviser.extremes.last_level[at]
                return [Notice(Code.LAST_ABOVE_DANGER, level=level, danger=record.settings.danger_level)]
            case Code.ABOVE_DANGER | Code.RECORD_HIGH | Code.STILL_HIGH:
                return [self._about_level(concern)]
            case Code.RECORD_INFLOW if not self._day["inflow"] >= self._revision.alarm.inflow[0] - HAIR:
                return [Notice(_AT_THE_PEAK[concern], **self._values(concern))]
            case Code.RECORD_LIKELY if self._day["level"] > self._revision.alarm.level[0] + HAIR:
                return [Notice(Code.STAYS_ABOVE_RECORD, **self._values(concern))]
            case Code.SPLIT if (shares := self._vote.shares[0]).max(initial=0) > self._vote.support[0] + HAIR:
                favourite, voted = self._amount(shares.argmax()), self._amount(self._vote.release[0])
                return [Notice(Code.SPLIT_WIDELY, share=shares.max(), favourite=favourite, voted=voted)]
            case Code.RISE_TO_DANGER | Code.RISE_TO_RECORD if self._has_slowed():
                alarm = self._revision.alarm
                return [Notice(Code.RISE_MAY_RESUME, rise=alarm.pace[0], limit=alarm.level[0])]
            case Code.RULES_CONFLICT | Code.SHORT_OF_NEED | Code.OVERRULED:
                return [self._about_rules(concern)]
            case Code.FLAGGED:
                day = record.day_at(at)
                return [Notice(concern, finding=found.notice) for found in reviser.findings if found.day == day]
            case Code.MISSING:
                missing = reviser.missing(np.array([at]), self._days)
                return [Notice(concern, attributes=tuple(name for name, days in missing.items() if days[0]))]
            case Code.PART_DAY:
                is_part = record.part_days.iloc[at]
                return [Notice(concern, quantities=tuple(is_part.index[is_part]))]
            case Code.SHORT:
                return [Notice(concern, cases=int(self._adviser.cases_before(np.array(at))))]
            case Code.WATCH if self._adviser.by_flow:
                return [Notice(Code.WATCH_OUTFLOW)]
            case Code.FLOOD_RELEASE_ENDS if not self._revision.release[0] < self._revision.open_now[0]:
                return [Notice(Code.VOTE_NOT_NEEDED, voted=self._amount(self._vote.release[0]))]
            case Code.UNSETTLED if self._revision.alarm.raised[0] or self._revision.release[0] > self._day["held"]:
                return []  # an increase is anything but unlikely
            case Code.OLD_READINGS:  # whoever knows today's date says how old
                return []
        return [Notice(concern, **self._values(concern))]

    def _about_level(self, concern: Code) -> Notice:
        """Of the level itself if it is that high, and else of the day's peak."""
        values, level = self._values(concern), self._day["level"]
        is_that_high = level >= values["danger"] if concern is Code.ABOVE_DANGER else level > values["highest"] + HAIR
        if is_that_high:
            return Notice(concern, level=level, **values)
        return Notice(_AT_THE_PEAK[concern], level=self._revision.alarm.top[0], **values)

    def _has_slowed(self) -> bool:
        alarm = self._revision.alarm
        return alarm.present_rise[0] < min(alarm.pace[0], alarm.level[0] - self._day["level"])

    def _values(self, concern: Code) -> dict[str, Any]:
        extremes, alarm, day, at = self._adviser.reviser.extremes, self._revision.alarm, self._day, self._at
        match concern:
            case Code.ABOVE_DANGER:
                return {"danger": alarm.level[0]}
            case Code.LAST_RISING:
                return {"level": extremes.last_level[at], "rise": extremes.last_pace[at], "limit": alarm.level[0]}
            case Code.RISE_TO_DANGER | Code.RISE_TO_RECORD:
                limit = alarm.level[0]
                return {"rise": alarm.present_rise[0], "room": max(limit - day["level"], 0), "limit": limit}
            case Code.DANGER_LIKELY | Code.RECORD_LIKELY:
                return {"chance": np.ravel(self._revision.water.chance_of_danger)[0], "limit": alarm.level[0]}
            case Code.RECORD_HIGH:
                return {"highest": extremes.highest[at]}
            case Code.STILL_HIGH:
                return {"days": DAYS_OF_A_FLOOD, "highest": extremes.highest_before_lately[at]}
            case Code.RECORD_LOW | Code.LOW_AND_SHUT:
                return {"level": day["level"], "lowest": extremes.lowest[at]}
            case Code.RECORD_RISE:
                return {"rise": day["rise"], "most": max(extremes.fastest[at], 0)}
            case Code.RECORD_INFLOW:
                return {"inflow": alarm.inflow[0], "most": extremes.most_inflow[at]}
            case Code.RECORD_RAIN:
                return {"rain": day["rain"], "most": extremes.wettest[at]}
            case Code.FAR_OFF:
                return {"similarity": self._vote.neighbours.similarities[0, 0]}
            case Code.RAISED_BY_WATER:
                return {"needed": self._amount(self._revision.needed[0]), "danger": alarm.level[0]}
            case Code.ONE_STEP_FOR_WATER:
                return {"danger": alarm.level[0]}
            case Code.STOPS_AT_SAFE_FLOW:
                return {"safe": self._adviser.record.settings.safe_flow}
            case Code.RELEASE_ASSUMED:
                return {"release": self._amount(day["held"])}
            case Code.SPLIT:
                return {"voted": self._amount(self._vote.release[0]), "share": self._vote.support[0]}
        return {}

    def _about_rules(self, concern: Code) -> Notice:
        revision, voted = self._revision, self._vote.release[0]
        bounds = sorted((bound for bound in revision.bounds if bound.release[0] >= 0), key=lambda b: b.release[0])
        floor = [self._rule(bound) for bound in bounds if bound.is_floor][-1:]
        ceiling = [self._rule(bound) for bound in bounds if not bound.is_floor][:1]
        if concern is Code.RULES_CONFLICT:
            return Notice(concern, rules=(*floor, *ceiling))
        is_held_back = concern is Code.SHORT_OF_NEED or revision.release[0] < np.fmax(voted, revision.needed[0])
        rule = next(iter(ceiling if is_held_back else floor), Notice(Code.RULE_IN_USE))
        if is_held_back and any(revision.release[0] > bound.release[0] for bound in bounds if not bound.is_floor):
            rule = Notice(Code.RULE_FLOOR_WINS, release=self._amount(revision.release[0]))
        if concern is Code.SHORT_OF_NEED:
            return Notice(concern, needed=self._amount(revision.needed[0]), rule=rule)
        if revision.concerns[Code.NO_OPENING][0] or revision.concerns[Code.NO_CASES][0]:
            return Notice(Code.SET_BY_RULE, rule=rule)
        return Notice(concern, voted=self._amount(voted), rule=rule)

    def _rule(self, bound: Bound) -> Notice:
        return Notice(bound.rule.code, release=self._amount(bound.release[0]), **bound.rule.values)

    def _amount(self, release: float) -> Notice:
        return Notice(Code.SO_MUCH_FLOW if self._adviser.by_flow else Code.SO_MANY_GATES, amount=float(release))
