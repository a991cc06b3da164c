"""Each concern about a day's advice, with the values that show it."""

import numpy as np

from damcbr.dam.advice.adviser import Adviser, Judgement
from damcbr.dam.advice.extremes import DAYS_OF_A_FLOOD
from damcbr.dam.advice.revise import ADVISED_ON
from damcbr.notices import Code, Notice


def describe(concern: Code, adviser: Adviser, judgement: Judgement, at: int, missing: list[str]) -> list[Notice]:
    """The notices for a concern that holds for the judgement's first day."""
    record, extremes, target = adviser.record, adviser.reviser.extremes, judgement.targets.iloc[0]
    match concern:
        case Code.ABOVE_DANGER if np.isnan(target.level):
            return [Notice(Code.LAST_ABOVE_DANGER, level=extremes.last_level[at], danger=record.settings.danger_level)]
        case Code.ABOVE_DANGER:
            return [Notice(concern, level=target.level, danger=record.settings.danger_level)]
        case Code.RECORD_HIGH:
            return [Notice(concern, level=target.level, highest=extremes.highest[at])]
        case Code.STILL_HIGH:
            highest = extremes.highest_before_lately[at]
            return [Notice(concern, level=target.level, days=DAYS_OF_A_FLOOD, highest=highest)]
        case Code.RECORD_LOW:
            return [Notice(concern, level=target.level, lowest=extremes.lowest[at])]
        case Code.RECORD_RISE:
            return [Notice(concern, rise=target.rise, most=max(extremes.fastest[at], 0))]
        case Code.RECORD_RAIN:
            return [Notice(concern, rain=target.rain, most=extremes.wettest[at])]
        case Code.FAR_OFF:
            return [Notice(concern, similarity=judgement.neighbours.similarities[0, 0])]
        case Code.RULES_CONFLICT | Code.OVERRULED:
            return [_about_rules(concern, judgement)]
        case Code.FLAGGED:
            findings = record.findings_on(record.day_at(at))
            return [Notice(concern, finding=found.notice) for found in findings if found.field in ADVISED_ON]
        case Code.MISSING:
            return [Notice(concern, attributes=tuple(missing))]
        case Code.PART_DAY:
            is_part = record.part_days.iloc[at]
            return [Notice(concern, quantities=tuple(is_part.index[is_part]))]
        case Code.SPLIT:
            voted = judgement.voted[0]
            return [Notice(concern, voted=voted, share=judgement.shares[0, voted])]
        case Code.SHORT:
            return [Notice(concern, cases=int(adviser.cases_before(np.array(at))))]
    return [Notice(concern)]


def _about_rules(concern: Code, judgement: Judgement) -> Notice:
    revision = judgement.revision
    gates, voted = revision.gates[0], judgement.voted[0]
    bounds = sorted((bound for bound in revision.bounds if not np.isnan(bound.gates[0])), key=lambda b: b.gates[0])
    floor = [bound.notice(0) for bound in bounds if bound.is_floor][-1:]
    ceiling = [bound.notice(0) for bound in bounds if not bound.is_floor][:1]
    if concern is Code.RULES_CONFLICT:
        return Notice(concern, rules=(*floor, *ceiling))
    if revision.concerns[Code.NO_OPENING][0] or revision.concerns[Code.NO_CASES][0]:
        return Notice(Code.SET_BY_RULE, rule=floor[0])
    decisive = floor if gates > voted else ceiling
    return Notice(concern, voted=voted, rule=decisive[0] if decisive else Notice(Code.RULE_IN_USE))
