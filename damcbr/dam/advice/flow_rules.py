"""The dam's rules in m³/s: its procedure, its ramps and its largest drawdown."""

from collections.abc import Iterator

import numpy as np

from damcbr.dam.advice.limits import OutletWorks
from damcbr.dam.advice.survey import Survey
from damcbr.dam.arrays import otherwise
from damcbr.dam.control.procedure import demands_of, row_named
from damcbr.dam.control.room import volume_by
from damcbr.dam.history.history import DAY, MOMENT
from damcbr.dam.history.state import Seen
from damcbr.dam.inflow.futures import LOW
from damcbr.dam.rules import Bound, ramps
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code, Notice

FLOW_RULES = (Code.RULE_PROCEDURE_LEAST, Code.RULE_PROCEDURE_MOST, Code.RULE_RISE, Code.RULE_FALL, Code.RULE_DRAWDOWN)
_TREND_HOURS = 3.0  # over which the inflow's trend is judged
_STEADY = 0.05  # an inflow that changes by a smaller share shows no trend


def flow_rules(survey: Survey, settings: DamSettings) -> list[Bound]:
    """The rules in m³/s that bound each moment's release."""
    if not settings.has_flow_rules:
        return []
    return [*_procedure(survey, settings), *_ramps(survey, settings), *_drawdown(survey, settings)]


def is_flood_rising(survey: Survey) -> np.ndarray:
    """Whether the inflow rises at each moment. Where it is steady or unknown, the level tells."""
    state, balance = survey.state, survey.period.balance
    before = balance.history.row_at(state.hours - _TREND_HOURS + MOMENT)
    earlier = (balance.track.inflow if balance.physics.balanced else balance.reported)[before]
    growth = np.where(before >= 0, state.inflow - earlier, np.nan)
    return np.where(np.abs(growth) > _STEADY * np.abs(earlier), growth > 0, state.may_be_rising)


def lacks_flows(survey: Survey, works: OutletWorks, gates: np.ndarray) -> dict[str, np.ndarray]:
    """For each setting, the moments at which too little is known of the water to keep to it."""
    state, settings, outlets = survey.state, works.settings, works.physics.outlets
    if not (settings.has_flow_rules or settings.opening_step):
        return {}
    is_unknown = outlets.has_gates & np.isnan(works.through(gates)) & (gates > 0) & (survey.futures is None)
    is_unknown |= outlets.has_gates & (not outlets.can_plan_gates) & (not works.physics.has_outflow)
    goes_by_inflow = any(
        row.inflow_from or isinstance(row.at_least, str) or isinstance(row.at_most, str) for row in settings.procedure
    )
    lacks = {
        "procedure": is_unknown | (goes_by_inflow & np.isnan(state.inflow)),
        "largest_rise": is_unknown | np.isnan(state.now.outflow),
        "largest_fall": is_unknown | np.isnan(state.now.outflow),
        "largest_drawdown": is_unknown | (survey.futures is None) | np.isnan(state.reckoned_level),
        "opening_step": (gates > 0) & (outlets.by_opening is None),
    }
    return {name: holds for name, holds in lacks.items() if getattr(settings, name)}


def _procedure(survey: Survey, settings: DamSettings) -> Iterator[Bound]:
    if not settings.procedure:
        return
    state = survey.state
    level = otherwise(state.level, otherwise(state.reckoned_level, state.last_level))  # a rule goes by the gauge
    inflow = state.inflow.clip(min=0)
    asked = demands_of(settings.procedure, state.hours, level, inflow, is_flood_rising(survey))
    for is_floor, release, rows in ((True, asked.least, asked.least_row), (False, asked.most, asked.most_row)):
        for row in np.unique(rows[rows >= 0]).tolist():
            code = Code.RULE_PROCEDURE_LEAST if is_floor else Code.RULE_PROCEDURE_MOST
            rule = Notice(code, row=row_named(settings.procedure, row))
            yield Bound(is_floor, np.where(rows == row, release, np.nan), rule, in_gates=False)


def _ramps(survey: Survey, settings: DamSettings) -> Iterator[Bound]:
    """The ramps' bounds. They count from every release of the last hour, so frequent readings are no faster."""
    state, balance = survey.state, survey.period.balance
    now, hours = state.now.outflow, np.fmin(state.step, balance.history.span[state.row].clip(min=1))
    lowest, highest = np.fmin(now, state.at_reading.outflow), np.fmax(now, state.at_reading.outflow)
    if state.is_timed[0] and survey.question.seen is not Seen.MORNING:
        first = np.searchsorted(balance.releases.hours, state.hours - 1 + MOMENT)
        low, high = balance.releases.range_of("outflow", first, state.hours)
        lowest, highest = np.fmin(lowest, low), np.fmax(highest, high)
    yield from ramps(settings, now, lowest, highest, hours)


def _drawdown(survey: Survey, settings: DamSettings) -> Iterator[Bound]:
    """The bound that the largest drawdown sets: its pace at the present inflow, and the day's fall at a low one.

    A pace that counted on a low inflow would make the pool rise, as an hour's share is small beside the band.
    """
    state, futures, rate = survey.state, survey.futures, settings.largest_drawdown
    if not rate or futures is None:
        return
    pool, level = survey.period.physics.balanced_pool(), state.reckoned_level
    low = np.quantile(volume_by(futures.inflow, futures.edges, state.step), LOW, axis=1) / state.step
    top = np.where(state.is_timed, np.fmax(state.top, level), level)
    in_the_day = low.clip(min=0) + pool.room(np.minimum(top - rate, level), level) / state.step
    at_its_pace = state.inflow.clip(min=0) + pool.room(level - rate * state.step / DAY, level) / state.step
    most = np.where(state.is_timed, np.fmin(in_the_day, at_its_pace), in_the_day)
    yield Bound(False, most, Notice(Code.RULE_DRAWDOWN, rate=rate), in_gates=False)
