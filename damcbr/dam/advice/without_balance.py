"""What the water asks of the gates where the balance is unknown: one step more, or one fewer."""

import numpy as np

from damcbr.dam.advice.floors import one_step_more
from damcbr.dam.advice.survey import Survey
from damcbr.dam.arrays import otherwise
from damcbr.dam.control.goals import ORDINARY_DAYS
from damcbr.dam.precedents.voter import Voter
from damcbr.dam.rules import rounded_up, usable_counts

_LATER_RISK = 1.75  # times the accepted risk, for three days; a later advice can correct this one


def gates_needed(survey: Survey, voter: Voter, held: np.ndarray) -> np.ndarray:
    """The gates that the danger level asks for, or NaN. The outlook can only tell whether the open ones will do."""
    state, settings = survey.state, voter.record.settings
    if survey.futures is not None or settings.danger_level is None:
        return np.full(len(held), np.nan)
    # An outlook that cannot see what gates do would else ask for one more at every reading.
    rain = survey.forecasts.expected("rain", state.hours, survey.asked, survey.held.edges)
    is_drawing_down = (state.at_reading.gates > 0) & (state.present_rise < 0) & ~(rain > 0).any(axis=(1, 2))
    one_more = rounded_up(otherwise(one_step_more(voter, survey.day, held), 1.0), settings)
    gates = np.where(is_drawing_down, held, one_more)
    return np.where(survey.chance > _LATER_RISK * settings.accepted_risk, gates, np.nan)


def most_useful_gates(survey: Survey, voter: Voter, held: np.ndarray) -> np.ndarray:
    """The most gates that the vote may keep open. It can miss a release's end, as on each day a hold is likelier.

    With no balance to tell what room the next flood needs, a release ends only once it takes water that was there
    before the flood: the pool is under its rule curve, and lower than it has lately been.
    """
    state, settings = survey.state, voter.record.settings
    if survey.futures is not None or not settings.has_goal:
        return np.full(len(held), np.inf)
    lately = np.maximum(survey.day[:, None] - np.arange(1, ORDINARY_DAYS + 1), 0)
    ordinary = np.quantile(otherwise(voter.days["gates"][lately], 0.0), 0.5, axis=1, method="lower")
    is_low = state.level < np.minimum(survey.curve, np.fmin.reduce(voter.days["level"][lately], axis=1))
    is_draining = is_low & ~state.may_be_rising & (held > ordinary) & ~survey.alarm.raised
    usable = usable_counts(settings)
    return np.where(is_draining, usable[np.searchsorted(usable, held).clip(min=1) - 1], np.inf)
