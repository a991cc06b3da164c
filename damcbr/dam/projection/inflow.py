"""For each lead, a regression of the inflow, and its errors on earlier days in units of their expected size."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.projection.forecasts import MAX_DAYS
from damcbr.dam.projection.hydraulics import HM3_A_DAY
from damcbr.dam.projection.regression import fit_robust, solve_signed
from damcbr.dam.projection.series import following, from_today, known, otherwise, zero_where_not_kept
from damcbr.dam.projection.state import Balance, State
from damcbr.dam.projection.terms import ages, flow_terms, runoff_terms

P = {"sign": 20.0, "flow": 2.0, "rain": 2.0, "power": 0.5, "half": 3000.0, "short": 30.0}
_RECESSION = 0.85  # with no record to learn from, the inflow falls to this share of itself each day
_FEW_ROWS = 12
_LARGEST_ERROR = 30.0  # expected sizes; beyond that it is a typing error


@dataclass(frozen=True, eq=False)
class Lead:
    """Weights for each kind of term, and for the expected size of the error."""

    signs: np.ndarray
    gains: np.ndarray
    losses: np.ndarray
    runoff: np.ndarray  # (term, day)
    gates: np.ndarray  # (day)
    unrest: np.ndarray
    gain_share: float
    runoff_share: float
    errors: np.ndarray  # for each row learned from; NaN where the outcome is unknown


class InflowModel:
    """Learned from the first `count` rows of a balance, one lead at a time as they are asked for.

    Without a balance, it gives the level at each lead over yesterday's, and the gates that follow are among its terms.
    That says what the level does under the gates that are usual, and nothing about another plan.
    """

    def __init__(self, balance: Balance, count: int) -> None:
        self._balance, self._cumulative = balance, not balance.physics.balanced
        self._state = state = balance.state[:count]
        series = balance.series[:count]
        self._rain = following(zero_where_not_kept(series.rain), MAX_DAYS)
        self._gates = from_today(zero_where_not_kept(series.gates), MAX_DAYS)
        if self._cumulative:
            self._outcomes = following(series.level, MAX_DAYS) - self._last_level(state)[:, None]
        else:
            self._outcomes = following(balance.came[:count], MAX_DAYS)
        levels = known(series.level)
        area = balance.physics.balanced_pool().area(levels.mean() if len(levels) else 0) if not self._cumulative else 0
        self._rain_on_pool = 0.001 * (1 if self._cumulative else area / HM3_A_DAY)
        self._leads: list[Lead] = []

    def leads(self, count: int) -> list[Lead]:
        if count > len(self._leads):
            recorded, by_balance = self._balance.inflows(self._state)
            gains, losses = flow_terms(self._state, recorded, by_balance)
            runoff = runoff_terms(self._state, recorded, self._rain[:, :count].T[..., None])[..., 0]
            self._leads += [self._fit(lead, gains, losses, runoff) for lead in range(len(self._leads), count)]
        return self._leads[:count]

    def members(self, state: State, rain: np.ndarray, errors: np.ndarray, gates: np.ndarray) -> np.ndarray:
        """The gain of each day. `rain`, `errors` and the result are (lead, row, member); `gates` is (row, day)."""
        recorded, by_balance = self._balance.inflows(state)
        gains, losses = flow_terms(state, recorded, by_balance)
        runoff = runoff_terms(state, recorded, rain)
        members = np.empty(errors.shape)
        for number, (lead, error) in enumerate(zip(self.leads(len(errors)), errors, strict=True)):
            days = number + 2
            fixed = (
                state.signs @ lead.signs + lead.losses @ losses - state.usual_inflow * (gates[:, :days] @ lead.gates)
            )
            from_rain = np.einsum("td,tdrm->rm", lead.runoff, runoff[:, :days])
            # An error scales each part by a factor that is never negative, so no member falls as a part grows.
            members[number] = (
                fixed[:, None]
                + (state.unrest @ lead.unrest)[:, None] * error
                + (lead.gains @ gains)[:, None] * np.maximum(1 + lead.gain_share * error, 0)
                + from_rain * np.maximum(1 + lead.runoff_share * error, 0)
            )
        if self._cumulative:
            risen = np.broadcast_to((state.level - self._last_level(state))[:, None], (1, *members.shape[1:]))
            return np.diff(members, axis=0, prepend=risen)
        return members

    def _last_level(self, state: State) -> np.ndarray:
        return otherwise(state.steady_store, state.level - state.last_inflow)

    def _fit(self, lead: int, gains: np.ndarray, losses: np.ndarray, runoff: np.ndarray) -> Lead:
        state, days = self._state, lead + 2
        groups = ages(lead, self._cumulative)
        by_age = (groups @ runoff[:, :days]).reshape(len(runoff) * len(groups), -1)
        gate_groups = groups if self._cumulative else groups[:0]
        by_gates = -state.usual_inflow * (gate_groups @ self._gates[:, :days].T)
        parts = [state.signs.T, gains, losses, by_age, by_gates]
        ends = np.cumsum([len(part) for part in parts])
        of_signs, of_gains, of_losses, of_runoff, of_gates = map(slice, [0, *ends], ends)
        terms, outcome = np.vstack(parts), self._outcomes[:, lead]
        usable = np.isfinite(outcome + terms.sum(axis=0))
        terms, outcome, count = terms.compress(usable, axis=1), outcome[usable], int(usable.sum())
        unrest = state.unrest[usable].T

        prior = np.zeros(len(terms))
        going_on = _RECESSION ** np.arange(days)
        prior[of_gains.start] = prior[of_losses.start] = going_on.sum() if self._cumulative else going_on[-1]
        weights = prior
        if count:
            usual = unrest[0]
            noise = unrest[1] + usual / 5
            emphasis = (noise / noise.mean()) ** -P["power"] * 0.5 ** (np.arange(count)[::-1] / P["half"])
            size = np.abs(outcome).mean() + usual.mean() / 100
            # A term that has hardly varied is penalised by its unit, or its first real move would throw the inflow off.
            units = np.full(len(terms), usual.mean())
            units[of_runoff] = 5.0
            strength = np.repeat([P["sign"], P["flow"], P["flow"], P["rain"], P["rain"]], np.diff(ends, prepend=0))
            penalty = strength * ((terms**2).mean(axis=1) + units**2 / 4) / size
            expected = (np.abs(outcome) + size / 3) / 3
            signed = np.arange(len(terms)) >= of_gains.start
            weights = fit_robust(terms * emphasis, outcome * emphasis, expected * emphasis, penalty, signed)
            learned = count / (count + _FEW_ROWS) if count < 5 * _FEW_ROWS else 1
            weights = learned * weights + (1 - learned) * prior

        misses = (outcome - weights @ terms) * (1 + P["short"] / (count + _FEW_ROWS))
        causes = np.vstack([unrest, weights[of_gains] @ terms[of_gains], weights[of_runoff] @ terms[of_runoff]])
        shares = _error_shares(np.abs(misses), causes, days - 1 if self._cumulative else 1)
        errors = np.full(len(usable), np.nan)
        errors[usable] = np.clip(misses / (shares @ causes), -_LARGEST_ERROR, _LARGEST_ERROR)

        by_day = weights[of_runoff].reshape(len(runoff), -1) @ groups
        # Whatever the record shows, the rain that falls on the pool itself raises it.
        wetted = slice(1 if self._cumulative else -1, None)
        if not by_day[:, wetted].any():
            by_day[0, wetted] = self._rain_on_pool
        return Lead(
            weights[of_signs],
            weights[of_gains],
            weights[of_losses],
            by_day,
            weights[of_gates] @ gate_groups,
            shares[:-2],
            shares[-2],
            shares[-1],
            errors,
        )


def _error_shares(misses: np.ndarray, causes: np.ndarray, days: int) -> np.ndarray:
    """The expected size of an error, as shares of its causes (cause, row). The first cause is never 0."""
    if len(misses) < _FEW_ROWS:
        return np.array([*[0.5 * days] * (len(causes) - 2), 0.5, 1.0])
    everything = np.ones(len(causes), dtype=bool)
    expected = causes.sum(axis=0)
    for _ in range(2):
        # Errors are weighed against their expected size, and capped, or one flood would set the band of calm days.
        relative, ratio = causes / expected, misses / expected
        gram = relative @ relative.T + 1e-2 * np.eye(len(causes))
        shares = solve_signed(gram, relative @ np.minimum(ratio, 6 * ratio.mean()), everything, everything)
        shares[0] += 0.005 * shares.sum() + 1e-3
        expected = shares @ causes
    return shares
