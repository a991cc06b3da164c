"""The least release that safety allows, whatever the vote and the futures say."""

import numpy as np

from damcbr.dam.advice.extremes import Extremes
from damcbr.dam.advice.survey import Survey
from damcbr.dam.precedents.voter import Voter
from damcbr.dam.rules import Bound
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code, Notice


def flow_floors(survey: Survey, settings: DamSettings) -> list[Bound]:
    """The floors in m³/s. None counts up from the release now, so following the advice never raises it."""
    state, alarm = survey.state, survey.alarm
    if survey.futures is None:  # what stops the rise stands in for what the balance would ask
        must_pass, inflow = alarm.danger_in_a_day, state.reported_inflow
    else:
        must_pass, inflow = state.last_level >= (settings.danger_level or np.inf), state.inflow
    return [
        Bound(True, np.where(must_pass, inflow, np.nan), Notice(Code.RULE_PASS_INFLOW), in_gates=False),
        *_no_fall(survey, "outflow"),
    ]


def gate_floors(
    survey: Survey, voter: Voter, extremes: Extremes, held: np.ndarray, is_steered: np.ndarray
) -> list[Bound]:
    """The floors in gates, for the moments at which the balance does not choose the release to hold a danger level."""
    alarm, usual = survey.alarm, np.full(len(held), np.nan)
    is_unguarded = ~is_steered | (voter.record.settings.danger_level is None)
    is_over = alarm.is_over & survey.state.may_be_rising & is_unguarded
    days, which = np.unique(survey.day[is_over], return_inverse=True)
    usual[is_over] = np.array([_usual_at_the_top(voter, extremes, day) for day in days])[which]
    one_more = np.where(alarm.danger_in_a_day & is_unguarded, one_step_more(voter, survey.day, held), np.nan)
    no_fall = (Bound(True, np.where(is_steered, np.nan, each.release), each.rule) for each in _no_fall(survey, "gates"))
    return [Bound(True, usual, Notice(Code.RULE_RISING)), Bound(True, one_more, Notice(Code.RULE_ONE_MORE)), *no_fall]


def one_step_more(voter: Voter, day: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The gates after the least step between the known settings, as far as gates are in service."""
    known, step = voter.tally.known(day), np.ones(len(day))
    for gap in range(known.shape[1] - 1, 0, -1):
        step[(known[:, gap:] & known[:, :-gap]).any(axis=1)] = gap
    # One earlier opening, to many gates, shows no step.
    more = held + np.where(known.sum(axis=1) > 2, step, np.minimum(step, 2))
    return np.minimum(more, voter.record.settings.gates_in_service)


def _no_fall(survey: Survey, amount: str) -> list[Bound]:
    state, alarm = survey.state, survey.alarm
    now, at_reading = getattr(state.now, amount), getattr(state.at_reading, amount)
    is_in_doubt = np.isfinite(state.doubted_level)
    before_doubt = np.fmax(now, getattr(survey.period.balance.releases.after(state.basis), amount))
    floors = {
        Code.RULE_RECORDED: np.where(now != at_reading, now, np.nan),
        Code.RULE_NO_CLOSING: np.where(state.may_be_rising & alarm.raised, now, np.nan),
        Code.RULE_LAST_RISING: np.where(alarm.last_rising, now, np.nan),
        Code.RULE_IN_DOUBT: np.where(is_in_doubt & (alarm.raised | state.may_be_rising), before_doubt, np.nan),
    }
    return [Bound(True, release, Notice(code), in_gates=amount == "gates") for code, release in floors.items()]


def _usual_at_the_top(voter: Voter, extremes: Extremes, day: int) -> float:
    """The median release on the highest tenth, by level, of the earlier days with any."""
    rows = extremes.believed(day)
    rows = rows[voter.days["release"][rows] > 0]
    if not len(rows):
        return np.nan
    levels, first_of_top = voter.days["level"][rows], len(rows) * 9 // 10
    top = voter.days["release"][rows][levels >= np.partition(levels, first_of_top)[first_of_top]]
    return np.partition(top, len(top) // 2)[len(top) // 2]  # of two middle settings, the higher
