"""The similar days' vote at a moment. It is a day's decision, however often it is asked for."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.advice.survey import Survey
from damcbr.dam.arrays import otherwise
from damcbr.dam.history.state import Seen
from damcbr.dam.precedents.cases import relative_change
from damcbr.dam.precedents.columns import rows_of
from damcbr.dam.precedents.voter import Ballot, Voter

_A_DAYS_DECISION = 20.0  # hours; what was moved within them counts as the move that the vote asks for


@dataclass(frozen=True, eq=False)
class Voted:
    """Releases are in gates, or in m³/s at a dam with none."""

    ballot: Ballot
    held: np.ndarray  # at the reading
    release: np.ndarray  # NaN where there is no precedent
    has_no_opening: np.ndarray  # no gate has been open so far


def vote_on(voter: Voter, survey: Survey, k: int | None = None) -> Voted:
    """The vote on the last 24 hours of each moment."""
    state, days, by_flow = survey.state, rows_of(voter.days, survey.day), voter.by_flow
    held = state.at_reading.outflow if by_flow else state.at_reading.gates
    is_by_hour = state.is_timed & (survey.question.seen is not Seen.MORNING)
    if survey.question.seen is Seen.MORNING and "gates_before" not in survey.question.changes:
        held = days["held"]
    a_day_ago = days["held"] if by_flow else survey.period.balance.releases.at(state.hours - _A_DAYS_DECISION).gates
    counted_from = otherwise(np.where(is_by_hour, a_day_ago, held), otherwise(held, days["held"]))
    days |= {
        "level": state.level,
        "rise": state.rise,
        "change": relative_change(state.level, state.rise),
        "rain": state.rain,
        "inflow": np.where(state.is_timed & np.isfinite(state.reported_inflow), state.inflow, state.reported_inflow),
        "held": counted_from,
        "gates_before": otherwise(
            np.where("gates_before" in survey.question.changes, held, np.nan), days["gates_before"]
        ),
    }
    ballot = voter.ballot(survey.day, days, k)
    release, held = ballot.vote.release, otherwise(held, counted_from)
    asked, made = release - counted_from, held - counted_from
    is_still_to_make = (asked * made >= 0) & (np.abs(asked) > np.abs(made) + days["margin"])
    release = np.where(is_by_hour & np.isfinite(asked) & ~is_still_to_make, held, release)

    first_opening = np.append(np.flatnonzero(voter.days["gates"] > 0), np.inf)[0]
    has_no_opening = (survey.day <= first_opening) & ~(held > 0) & (not by_flow)
    if by_flow:
        return Voted(ballot, held, otherwise(release, held), has_no_opening)
    is_calm_and_shut = has_no_opening & (held == 0) & ~survey.alarm.raised
    release = np.select([is_calm_and_shut, has_no_opening], [0.0, np.nan], release)
    return Voted(ballot, held, release, has_no_opening)
