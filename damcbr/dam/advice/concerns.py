"""Each concern about a day's advice, in an operator's words."""

import numpy as np

from damcbr.dam.advice.adviser import Adviser, Judgement
from damcbr.dam.advice.extremes import DAYS_OF_A_FLOOD
from damcbr.dam.advice.revise import Concern
from damcbr.dam.units import Units, gates_text

_PLAIN = {
    Concern.NO_OPENING: "No gate opening is on record before this day, so the record cannot say when to open.",
    Concern.NO_CASES: "No earlier day has the readings needed for a comparison.",
    Concern.LEVEL_UNKNOWN: "The day's level is unknown. Stages and rules are checked against the last known level.",
    Concern.ODD_GATES: "Yesterday's gates are far more than ever before. Check that reading.",
    Concern.PART_DAY: "The readings cover only part of the day.",
    Concern.FILLING: "The level is the highest on record, but below the alert level: the pool is filling.",
    Concern.WIDEST: "The level is rising, and no wider opening is on record, so the vote cannot ask for more.",
    Concern.WIDENED: "The day's own bucket held too few cases, so the search widened to its neighbours.",
}


def describe(concern: Concern, adviser: Adviser, judgement: Judgement, at: int, missing: list[str]) -> list[str]:
    """The sentences for a concern that holds for the judgement's first day."""
    record, extremes, target = adviser.record, adviser.reviser.extremes, judgement.targets.iloc[0]
    units = Units.of(record.settings)
    level = f"The level, {units.level(target.level)},"
    if np.isnan(target.level):
        level = f"The last known level, {units.level(extremes.last_level[at])},"
    match concern:
        case Concern.ABOVE_DANGER:
            return [f"{level} is at or above the danger level of {units.level(record.settings.stages[-1][1])}."]
        case Concern.RECORD_HIGH:
            return [f"{level} is above the highest on record, {units.level(extremes.highest[at])}."]
        case Concern.STILL_HIGH:
            before = units.level(extremes.highest_before_lately[at])
            return [f"{level} is above the highest before the last {DAYS_OF_A_FLOOD} days, {before}."]
        case Concern.RECORD_LOW:
            return [f"{level} is below the lowest on record, {units.level(extremes.lowest[at])}."]
        case Concern.RECORD_RISE:
            most = units.level(max(extremes.fastest[at], 0))
            return [f"The rise of {units.level(target.rise)} is more than the most on record, {most}."]
        case Concern.RECORD_RAIN:
            most = units.rain(extremes.wettest[at])
            return [f"The rain, {units.rain(target.rain)}, is more than the most on record, {most}."]
        case Concern.FAR_OFF:
            best = judgement.neighbours.similarities[0, 0]
            return [f"No earlier day is much like this one: the best is {best:.0%} alike."]
        case Concern.RULES_CONFLICT | Concern.OVERRULED:
            return [_rules_text(concern, judgement)]
        case Concern.FLAGGED:
            findings = [found for found in record.findings_on(record.day_at(at)) if found.field != "gates"]
            return [
                f'The {found.field} reading "{found.value}" is {found.verdict}: {found.reason}.' for found in findings
            ]
        case Concern.MISSING:
            more = f" and {len(missing) - 3} more" if len(missing) > 3 else ""
            return [f"Readings are missing, so the comparison leaves out: {', '.join(missing[:3])}{more}."]
        case Concern.SPLIT:
            voted = judgement.voted[0]
            return [f"The similar days disagree: {gates_text(voted)} got {judgement.shares[0, voted]:.0%} of the vote."]
        case Concern.SHORT:
            return [f"The record is short: {adviser.cases_before(np.array(at))} earlier days, less than a year's."]
    return [_PLAIN[concern]]


def _rules_text(concern: Concern, judgement: Judgement) -> str:
    revision = judgement.revision
    gates, voted = revision.gates[0], judgement.voted[0]
    bounds = [bound for bound in revision.bounds if not np.isnan(bound.gates[0])]
    floor = max((b for b in bounds if b.is_floor), key=lambda bound: bound.gates[0], default=None)
    ceiling = min((b for b in bounds if not b.is_floor), key=lambda bound: bound.gates[0], default=None)
    if concern is Concern.RULES_CONFLICT:
        rules = "; but ".join(bound.text(0) for bound in (floor, ceiling) if bound)
        return f"The rules conflict, and no setting in use keeps them all: {rules}."
    if revision.concerns[Concern.NO_OPENING][0] or revision.concerns[Concern.NO_CASES][0]:
        return f"A rule sets the advice: {floor.text(0) if floor else 'none'}."
    decisive = floor if gates > voted else ceiling
    return f"A rule overrules the vote for {gates_text(voted)}: {decisive.text(0) if decisive else 'none'}."
