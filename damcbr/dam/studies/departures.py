"""Where a flood's readings depart from the dam's rules, whether or not a move was recorded."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from damcbr.dam.advice.flow_rules import flow_rules
from damcbr.dam.arrays import otherwise
from damcbr.dam.history.history import DAY, MOMENT
from damcbr.dam.operations.moves import flow_rules_broken, rules_broken
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.rules import Bound
from damcbr.dam.settings import DamSettings
from damcbr.dam.studies.story import FloodStory
from damcbr.notices import Code, Notice

_PROCEDURE = (Code.RULE_PROCEDURE_LEAST, Code.RULE_PROCEDURE_MOST)


@dataclass(frozen=True)
class Departure:
    """Readings in a row that break one rule. The release and the fault are those of the first."""

    first: date
    last: date
    release: StatedRelease
    fault: Notice


def has_rules(settings: DamSettings) -> bool:
    """Whether anything is entered that a release could depart from."""
    gate_rules = settings.at_least or settings.at_most or settings.largest_step or settings.settings_in_use
    return bool(settings.has_flow_rules or settings.safe_flow or gate_rules)


def departures_of(story: FloodStory) -> list[Departure]:
    """The flood's departures, in the order of time.

    A release that was set before its reading departs only if the rule already held at the reading before, as nobody
    could have known of it sooner.
    """
    if not has_rules(story.record.settings):
        return []
    settings = replace(story.record.settings, out_of_service=0, failed_gates=())  # those are today's, not the flood's
    rows, outflow = story.rows, story.read_outflow
    procedure, paces = list(_procedure(story)), list(_paces(story))
    day_before = rows.row_at(rows.hours - DAY + MOMENT).clip(min=0)

    def faults(row: int, release: StatedRelease, as_at: int) -> Iterator[Notice]:
        lately = rows.gates[day_before[row] : row]
        fewest, most = (each.reduce(lately, initial=np.nan) for each in (np.fmin, np.fmax))
        yield from rules_broken(settings, release.gates, release.outflow, story.levels[as_at], fewest, most)
        yield from flow_rules_broken([*_at(procedure, as_at), *_at(paces, row)], outflow[row])

    found: list[Departure] = []
    going_on: dict[tuple[object, ...], int] = {}  # the place of each one that the last reading was part of
    is_set_before = story.is_timed or story.physics.timing.delay == 0
    for row, gates in enumerate(rows.gates):
        release = StatedRelease.of(gates, outflow=outflow[row])
        known = {fault.code for fault in faults(row, release, max(row - is_set_before, 0))}
        earlier, going_on, moment = going_on, {}, story.moment(row)
        for fault in (each for each in faults(row, release, row) if each.code in known):
            rule = fault.code, fault.values.get("row"), fault.values.get("level")
            going_on[rule] = place = earlier.get(rule, len(found))
            if rule in earlier:
                found[place] = replace(found[place], last=moment)
            else:
                found.append(Departure(moment, moment, release, fault))
    return found


def _at(bounds: list[Bound], row: int) -> list[Bound]:
    return [replace(bound, release=bound.release[row : row + 1]) for bound in bounds]


def _procedure(story: FloodStory) -> Iterator[Bound]:
    """What its rows asked for at each reading, as the advice had them."""
    if not story.record.settings.procedure:
        return
    for survey in story.adviser.surveys(np.arange(story.first, story.last + 1), story.question):
        for bound in flow_rules(survey, story.record.settings):
            if bound.rule.code in _PROCEDURE:
                release = np.full(len(story.rows), np.nan)
                release[survey.places] = bound.release
                yield replace(bound, release=release)


def _paces(story: FloodStory) -> Iterator[Bound]:
    """The outflow that the ramps and the largest drawdown allowed, by what was read an hour or a day before."""
    settings, hours, outflow = story.record.settings, story.rows.hours, story.read_outflow

    def before(values: np.ndarray, span: float) -> tuple[np.ndarray, np.ndarray]:
        rows = story.rows.row_at(hours - span + MOMENT).clip(min=0)
        return values[rows], np.maximum(hours - hours[rows], span)

    flow, since = before(outflow, 1)
    if rate := settings.largest_fall:
        yield Bound(True, flow - rate * since, Notice(Code.RULE_FALL, rate=rate), in_gates=False)
    if rate := settings.largest_rise:
        yield Bound(False, flow + rate * since, Notice(Code.RULE_RISE, rate=rate), in_gates=False)
    if (rate := settings.largest_drawdown) and story.physics.balanced:
        level, since = before(story.levels, DAY)
        excess = story.physics.balanced_pool().room(story.levels, level - rate * since / DAY) / since
        most = np.where(otherwise(excess, 0.0) > 0, (outflow - excess).clip(min=0), np.nan)
        yield Bound(False, most, Notice(Code.RULE_DRAWDOWN, rate=rate), in_gates=False)
