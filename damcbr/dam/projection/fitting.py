"""Learning the model from the days so far: one regression and one band for each lead."""

import numpy as np
import pandas as pd

from damcbr.dam.projection.band import fit_band
from damcbr.dam.projection.history import History
from damcbr.dam.projection.hydraulics import Hydraulics
from damcbr.dam.projection.model import RAIN_ON_POOL, Regressions
from damcbr.dam.projection.plan import gate_terms, heavy_rain, rain_terms, released, storm_size
from damcbr.dam.projection.regression import fit_robust
from damcbr.dam.projection.state import State

_WINDOW = 2200  # days with a level, about six years
_MEMORY = 3700  # days; earlier ones weigh less than 1e-8 in a day's state
_HALF_LIFE = 1000  # days with a level
_STATE_PENALTY = 40.0
_PLAN_PENALTY = 20.0
_INTERCEPT_PENALTY = 10.0


def refit_days(days: int) -> list[int]:
    """The rows on which the model is refitted: fortnightly at first, and less often as one more day matters less."""
    rows = [0]
    while (following := rows[-1] + min(14 + (rows[-1] // 300) ** 2, 730)) < days:
        rows.append(following)
    return rows


def fit_latest(days: pd.DataFrame, hydraulics: Hydraulics | None, leads: int) -> tuple[Regressions, State]:
    """The model in force on the last day, and that day's state."""
    refit = refit_days(len(days))[-1]
    remembered = np.flatnonzero(days["level"].iloc[:refit].notna())[-(_WINDOW + _MEMORY) :]
    first = remembered[0] if len(remembered) == _WINDOW + _MEMORY else 0
    history = History(days.iloc[first:], hydraulics, leads)
    return fit_model(history, refit - first), history.state[np.array([-1])]


def fit_model(history: History, today: int) -> Regressions:
    """Learn from the outcomes that were known on row `today`."""
    rows = history.measured[: np.searchsorted(history.measured, today)][-_WINDOW:]
    state, rain, gates = history.state[rows], history.rain_after[rows], history.gates_after[rows]
    known_lift, known_drain = RAIN_ON_POOL * rain.cumsum(axis=1), history.drop_per_gate * released(state, gates)
    # A gap in the rain or gates up to a lead, or in its level, makes the change NaN.
    change = history.level_after[rows] - state.level[:, None] - known_lift + known_drain
    usable = np.isfinite(change) & (rows[:, None] + np.arange(1, rain.shape[1] + 1) <= today)

    signs, heavy = state.signs.T, heavy_rain(rain)
    by_rain = rain_terms(state, rain)
    by_gates = gate_terms(state, np.zeros_like(gates) if history.drop_per_gate else gates)
    units = _units(state, history.state.usual_step[today], len(by_rain), len(by_gates))
    signed = np.arange(len(units)) >= len(signs)
    of_signs, of_rain, of_gates = slice(len(signs)), slice(len(signs), -len(by_gates)), slice(-len(by_gates), None)
    recency = 0.5 ** (np.arange(len(rows))[::-1] / _HALF_LIFE)
    weights = recency / np.sqrt(state.noise)  # calm days say more about the coefficients than wild ones

    fits = []
    for column, kept in enumerate(usable.T):
        terms = np.vstack([signs, by_rain[:, :, column], -by_gates[:, :, column]]).compress(kept, axis=1)
        intercept, coefficients, errors = _fit_lead(terms, change[kept, column], weights[kept], units, signed)
        lift = known_lift[kept, column] + coefficients[of_rain] @ terms[of_rain]
        drain = known_drain[kept, column] - coefficients[of_gates] @ terms[of_gates]
        # Long leads overlap, so a short record holds few independent trials of them and flatters the fit.
        errors = errors * (1 + (column + 1) ** 2 / (len(errors) + 100))
        band = fit_band(errors, state.unrest[kept], lift, drain, heavy[kept, column], recency[kept])
        fits.append((intercept, coefficients[of_signs], coefficients[of_rain], coefficients[of_gates], *band))
    return Regressions(
        history.drop_per_gate,
        float(storm_size(state.rain[None]).max(initial=0)),
        signs.min(axis=1, initial=0),
        signs.max(axis=1, initial=0),
        *(np.array(by_lead).T for by_lead in zip(*fits, strict=True)),
    )


def _units(state: State, usual_step: float, rain_count: int, gate_count: int) -> np.ndarray:
    """What an ordinary value of each term is at this dam."""
    usual_rain = 1 + np.sqrt(np.mean(state.rain**2)) if len(state.rain) else 1.0
    counts = [signs.shape[1] for signs in (state.signs_in_metres, state.signs_in_millimetres, state.unitless_signs)]
    return np.repeat([2 * usual_step / 3, usual_rain, 1.0, usual_rain, 1.0], [*counts, rain_count, gate_count])


def _fit_lead(
    terms: np.ndarray, change: np.ndarray, weights: np.ndarray, units: np.ndarray, signed: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The intercept, the coefficients and the held-out errors, all in metres."""
    if not len(change):
        return 0.0, np.zeros(len(terms)), change
    weights = weights / weights.mean()
    centre = terms @ weights / len(change)
    centred = np.ones((len(terms) + 1, len(change)))
    np.subtract(terms, centre[:, None], out=centred[:-1])
    # A term that has hardly varied is penalised by its unit, or its first real move would throw the level far off.
    variance = centred[:-1] ** 2 @ weights / len(change) + (units / 2) ** 2
    penalty = np.append(np.where(signed, _PLAN_PENALTY, _STATE_PENALTY) * variance, _INTERCEPT_PENALTY)
    size = np.abs(change).mean() + 1e-6
    coefficients, errors = fit_robust(centred, change / size, weights, penalty, np.append(signed, False))
    coefficients = coefficients * size
    return coefficients[-1] - coefficients[:-1] @ centre, coefficients[:-1], errors * size
