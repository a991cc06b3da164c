"""One regression for each lead: change of level = drift from today's state + lift by rain − drain by gates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from damcbr.dam.projection.band import fit_band
from damcbr.dam.projection.hydraulics import Hydraulics
from damcbr.dam.projection.plan import gate_terms, rain_terms, released
from damcbr.dam.projection.regression import fit_robust
from damcbr.dam.projection.state import State, daily_state

_WINDOW = 2200  # days with a level, about six years
_HALF_LIFE = 1000  # days with a level
_STATE_PENALTY = 70.0
_PLAN_PENALTY = 150.0
_RAIN_ON_POOL = 0.001  # m a mm: rain raises a pool by its own depth at least
_UNSEEN_RAIN = 0.02  # m a mm: what rain beyond the record may add, as from a catchment twenty times the pool
_UNSEEN_STEP = 0.5  # m a day: what a pool of which nothing is known may do


class History:
    """The record, laid out for learning: each day's state, and the `leads` days that followed it."""

    def __init__(self, days: pd.DataFrame, hydraulics: Hydraulics | None, leads: int) -> None:
        self.hydraulics = hydraulics
        self.state = daily_state(days, hydraulics)
        self.measured = np.flatnonzero(days["level"].notna())
        self.level_after = _following(days["level"], leads)
        self.rain_after = _following(_zero_where_not_kept(days["rain"]), leads)
        self.gates_after = _following(_zero_where_not_kept(days["gates"]), leads)


@dataclass(frozen=True, eq=False)
class Model:
    """The last axis of each array is the lead. Rain and gate weights are never negative."""

    drop_per_gate: float  # 0 where the gates' effect is learned
    least_signs: np.ndarray
    greatest_signs: np.ndarray
    intercept: np.ndarray
    sign_weights: np.ndarray
    rain_weights: np.ndarray
    gate_weights: np.ndarray
    wettest: np.ndarray
    unrest_weights: np.ndarray
    lift_share: np.ndarray
    drain_share: np.ndarray
    ignorance: np.ndarray

    def drain(self, state: State, gates: np.ndarray) -> np.ndarray:
        if self.drop_per_gate:
            return self.drop_per_gate * released(state, gates)
        return (gate_terms(state, gates) * self.gate_weights[:, None]).sum(axis=0)

    def levels(self, state: State, rain: np.ndarray, gates: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The level and the band's low and high edges, each (day, lead) like `rain` and `gates`."""
        # A state unlike any that was fitted counts as the nearest that was.
        signs = np.clip(state.signs, self.least_signs, self.greatest_signs)
        drifted = state.level[:, None] + self.intercept + signs @ self.sign_weights
        fallen = rain.cumsum(axis=1)
        lift = (rain_terms(state, rain) * self.rain_weights[:, None]).sum(axis=0) + _RAIN_ON_POOL * fallen
        drain = self.drain(state, gates)
        leads = np.arange(1, rain.shape[1] + 1)
        margin = state.unrest @ self.unrest_weights + self.ignorance * _UNSEEN_STEP * leads**0.75
        unseen = _UNSEEN_RAIN * np.maximum(fallen - self.wettest, 0)
        return (
            drifted + lift - drain,
            drifted - margin + (1 - self.lift_share) * lift - (1 + self.drain_share) * drain,
            drifted + margin + (1 + self.lift_share) * lift - (1 - self.drain_share) * drain + unseen,
        )


def refit_days(days: int) -> list[int]:
    """The rows on which the model is refitted: fortnightly at first, and less often as one more day matters less."""
    rows = [0]
    while (following := rows[-1] + min(14 + (rows[-1] // 300) ** 2, 730)) < days:
        rows.append(following)
    return rows


def fit_model(history: History, today: int) -> Model:
    """Learn from the outcomes that were known on row `today`."""
    rows = history.measured[: np.searchsorted(history.measured, today)][-_WINDOW:]
    state, rain, gates = history.state[rows], history.rain_after[rows], history.gates_after[rows]
    leads = np.arange(1, rain.shape[1] + 1)
    drop_per_gate = history.hydraulics.drop_per_gate if history.hydraulics else 0.0
    fallen = rain.cumsum(axis=1)
    known_lift, known_drain = _RAIN_ON_POOL * fallen, drop_per_gate * released(state, gates)
    change = history.level_after[rows] - state.level[:, None] - known_lift + known_drain
    usable = np.isfinite(change) & (rows[:, None] + leads <= today)

    signs, by_rain, by_gates = state.signs.T, rain_terms(state, rain), gate_terms(state, gates)
    if drop_per_gate:
        by_gates = np.zeros_like(by_gates)
    recency = 0.5 ** (np.arange(len(rows))[::-1] / _HALF_LIFE)
    # Calm days say more about the weights than wild ones.
    weights = recency / np.sqrt(state.unrest[:, 1] + 0.2 * state.usual_step)
    usual_step = history.state.usual_step[today]
    usual_rain = 1 + float(np.sqrt(np.mean(state.rain**2))) if len(rows) else 1.0
    units = np.repeat(
        [2 * usual_step / 3, usual_rain, 1.0, usual_rain, 1.0],
        [
            state.signs_in_metres.shape[1],
            state.signs_in_millimetres.shape[1],
            state.unitless_signs.shape[1],
            len(by_rain),
            len(by_gates),
        ],
    )
    signed = np.arange(len(units)) >= len(signs)

    fits = []
    for lead, kept in enumerate(usable.T):
        terms = np.vstack([signs, by_rain[:, :, lead], -by_gates[:, :, lead]]).compress(kept, axis=1)
        intercept, coefficients, errors = _fit_lead(terms, change[kept, lead], weights[kept], units, signed)
        sign_weights, rain_weights, gate_weights = np.split(coefficients, [len(signs), len(signs) + len(by_rain)])
        lift = rain_weights @ terms[len(signs) : -len(by_gates)] + known_lift[kept, lead]
        drain = known_drain[kept, lead] - gate_weights @ terms[-len(by_gates) :]
        band = fit_band(errors, state.unrest[kept], lift, drain, recency[kept])
        wettest = fallen[kept, lead].max(initial=0)
        fits.append((intercept, sign_weights, rain_weights, gate_weights, wettest, *band))
    by_lead = (np.array(values).T for values in zip(*fits, strict=True))
    return Model(drop_per_gate, signs.min(axis=1, initial=0), signs.max(axis=1, initial=0), *by_lead)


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
    penalty = np.append(np.where(signed, _PLAN_PENALTY, _STATE_PENALTY) * variance, 10.0)
    size = np.abs(change).mean() + 1e-6
    coefficients, errors = fit_robust(centred, change / size, weights, penalty, np.append(signed, False))
    coefficients = coefficients * size
    return coefficients[-1] - coefficients[:-1] @ centre, coefficients[:-1], errors * size


def _following(values: pd.Series, leads: int) -> np.ndarray:
    return sliding_window_view(np.append(values.to_numpy()[1:], np.full(leads, np.nan)), leads)


def _zero_where_not_kept(values: pd.Series) -> pd.Series:
    """A gap stays unknown. But a dam that has not recorded a quantity for a year, or ever, is projected without it."""
    return values.mask(values.ffill(limit=365).isna(), 0.0)
