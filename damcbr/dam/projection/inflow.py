"""For each lead, a regression of the inflow, and its errors on earlier days in units of their expected size."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from damcbr.dam.arrays import earlier, otherwise
from damcbr.dam.projection.forecasts import MAX_DAYS
from damcbr.dam.projection.regression import fit_robust, solve_signed
from damcbr.dam.projection.series import following, from_today
from damcbr.dam.projection.state import Balance, State, mistyped
from damcbr.dam.projection.terms import ages, flow_terms, release_terms, runoff_terms


class Tuning(NamedTuple):
    """Penalties are in days' worth of evidence."""

    sign_penalty: float
    flow_penalty: float
    rain_penalty: float
    rough_days: float  # a day weighs as this power of its roughness


INFLOW = Tuning(60, 2, 3, 0.0)
LEVEL = Tuning(80, 2, 60, -0.5)  # releases of unknown size make the rough days misleading
_RELEASE_PENALTY = 30
_HALF_LIFE = 1500  # days
_RECESSION = 0.85  # with no record to learn from, the inflow falls to this share of itself each day
_FEW_ROWS = 12
_UNSEEN = 1.08  # errors on days to come, over those on the days fitted
_LARGEST_ERROR = 30.0  # expected sizes; beyond that it is a typing error


@dataclass(frozen=True, eq=False)
class Lead:
    """Weights for each kind of term, and for the expected size of the error."""

    signs: np.ndarray
    gains: np.ndarray
    losses: np.ndarray
    runoff: np.ndarray  # (term, day)
    releases: np.ndarray  # (term, day)
    unrest: np.ndarray
    gain_share: float
    runoff_share: float
    surge_share: float
    errors: np.ndarray  # for each row learned from; NaN where the outcome is unknown


class Terms(NamedTuple):
    gains: np.ndarray
    losses: np.ndarray
    runoff: np.ndarray
    releases: np.ndarray
    surge: np.ndarray  # the inflow's growth since yesterday: a flood that is still building may go much further


class InflowModel:
    """Learned from the first `count` rows of a balance, one lead at a time as they are asked for.

    Without a balance, it gives the level at each lead over yesterday's, and the gates that follow are among its terms.
    That says what the level does under the gates that were really used, and nothing about another plan.
    """

    def __init__(self, balance: Balance, count: int) -> None:
        self._balance, self._count, self._state = balance, count, balance.state[:count]
        self._cumulative = not balance.physics.balanced
        self._tuning = LEVEL if self._cumulative else INFLOW
        doubted = mistyped(balance.came[:count])
        spoiled = doubted | (earlier(doubted) == 1)
        if self._cumulative:
            level = np.where(doubted, np.nan, self._state.level)
            outcomes = following(level, MAX_DAYS) - _last_level(self._state)[:, None]
        else:
            outcomes = following(np.where(spoiled, np.nan, balance.came[:count]), MAX_DAYS)
        self._outcomes = np.where((spoiled | (earlier(spoiled) == 1))[:, None], np.nan, outcomes)
        self._leads: list[Lead] = []

    def leads(self, count: int) -> list[Lead]:
        leads = self._leads  # never changed in place, as several threads may ask at once
        if count > len(leads):
            decided = self._balance.releases.decided[: self._count]
            releases = np.array([from_today(values, count).T for values in (decided.gates, decided.outflow)])
            terms = self._terms(self._state, following(self._state.rain, count).T[..., None], releases)
            self._leads = leads = leads + [self._fit(lead, terms) for lead in range(len(leads), count)]
        return leads[:count]

    def members(self, state: State, rain: np.ndarray, errors: np.ndarray, releases: np.ndarray) -> np.ndarray:
        """The gain of each day. `rain`, `errors` and the result are (lead, row, member).

        `releases` are the gates and the outflow from today's on, as (2, day, row).
        """
        terms, members = self._terms(state, rain, releases), np.empty(errors.shape)
        for number, (lead, error) in enumerate(zip(self.leads(len(errors)), errors, strict=True)):
            days = number + 2
            from_releases = np.einsum("td,tdr->r", lead.releases, terms.releases[:, :days])
            from_rain = np.einsum("td,tdrm->rm", lead.runoff, terms.runoff[:, :days])
            # An error scales each part by a factor that is never negative, so no member falls as a part grows.
            members[number] = (
                (state.signs @ lead.signs + lead.losses @ terms.losses + from_releases)[:, None]
                + (state.unrest @ lead.unrest)[:, None] * error
                + (lead.gains @ terms.gains)[:, None] * np.maximum(1 + lead.gain_share * error, 0)
                + from_rain * np.maximum(1 + lead.runoff_share * error, 0)
                + terms.surge[:, None] * lead.surge_share * np.maximum(error, 0)
            )
        if self._cumulative:
            risen = np.broadcast_to((state.level - _last_level(state))[:, None], (1, *members.shape[1:]))
            return np.diff(members, axis=0, prepend=risen)
        return members

    def _terms(self, state: State, rain: np.ndarray, releases: np.ndarray) -> Terms:
        recorded, by_balance = self._balance.inflows(state)
        gates, outflow = otherwise(releases, 0.0)
        runoff = runoff_terms(state, recorded, rain, gates if self._cumulative else None)
        by_release = release_terms(state, gates, outflow) if self._cumulative else np.empty((0, *gates.shape))
        return Terms(*flow_terms(state, recorded, by_balance), runoff, by_release, self._balance.surge(state))

    def _fit(self, lead: int, all_terms: Terms) -> Lead:
        state, days, groups = self._state, lead + 2, ages(lead, self._cumulative)
        by_age = (groups @ by_day[:, :days] for by_day in (all_terms.runoff[..., 0], all_terms.releases))
        parts = [state.signs.T, all_terms.gains, all_terms.losses]
        parts += [part.reshape(len(part) * len(groups), self._count) for part in by_age]
        sizes = [len(part) for part in parts]
        of_signs, of_gains, of_losses, of_runoff, of_releases = map(slice, np.cumsum([0, *sizes]), np.cumsum(sizes))
        terms, outcome = np.concatenate(parts), self._outcomes[:, lead]
        usable = np.isfinite(outcome + terms.sum(axis=0))
        terms, outcome, count = terms.compress(usable, axis=1), outcome[usable], int(usable.sum())

        weights, going_on = np.zeros(len(terms)), _RECESSION ** np.arange(days)
        weights[of_gains.start] = weights[of_losses.start] = going_on.sum() if self._cumulative else going_on[-1]
        if count:
            learned = min(count / (4 * _FEW_ROWS), 1)
            fitted = self._regress(terms, outcome, sizes, state.usual_inflow[usable], state.roughness[usable])
            weights = learned * fitted + (1 - learned) * weights

        # A short record flatters the fit, the more so at long leads, whose trials overlap.
        misses = (outcome - weights @ terms) * (_UNSEEN + (20 + 3 * lead) / (count + _FEW_ROWS))
        parts = [state.unrest[usable].T, weights[of_gains] @ terms[of_gains], weights[of_runoff] @ terms[of_runoff]]
        causes = np.vstack([*parts, all_terms.surge[usable]])
        shares = _error_shares(np.abs(misses), causes, lead + 1 if self._cumulative else 1)
        errors = np.full(len(usable), np.nan)
        errors[usable] = np.clip(misses / (shares @ causes), -_LARGEST_ERROR, _LARGEST_ERROR)

        runoff, releases = (weights[kind].reshape(-1, len(groups)) @ groups for kind in (of_runoff, of_releases))
        # Whatever the record shows, the rain that falls on the pool itself raises it.
        wetted = slice(1 if self._cumulative else -1, None)
        runoff[0, wetted] = np.maximum(runoff[0, wetted], self._balance.water_in_a_metre / 1000)
        flows = weights[of_signs], weights[of_gains], weights[of_losses]
        return Lead(*flows, runoff, releases, shares[:-3], shares[-3], shares[-2], shares[-1], errors)

    def _regress(
        self, terms: np.ndarray, outcome: np.ndarray, sizes: list[int], usual: np.ndarray, roughness: np.ndarray
    ) -> np.ndarray:
        """`sizes` counts the signs, gains, losses, runoff terms and release terms."""
        signs, flow, rain, rough_days = self._tuning
        noise, age = roughness + usual / 5, np.arange(len(outcome))[::-1]
        emphasis = (noise / noise.mean()) ** rough_days * 0.5 ** (age / _HALF_LIFE)
        size = np.abs(outcome).mean() + usual.mean() / 100
        # A term that has hardly varied is penalised by its unit, or its first real move would throw the inflow off.
        units = np.repeat([usual.mean()] * 3 + [5.0, 1.0], sizes)
        squares = np.einsum("tr,tr->t", terms, terms) / len(outcome)
        penalty = np.repeat([signs, flow, flow, rain, _RELEASE_PENALTY], sizes) * (squares + units**2 / 4) / size
        signed = np.repeat([False, True, True, True, False], sizes)
        return fit_robust(terms, outcome, np.abs(outcome) + size / 3, penalty, signed, emphasis)


def _last_level(state: State) -> np.ndarray:
    return otherwise(state.steady_store, state.level - state.last_inflow)


def _error_shares(misses: np.ndarray, causes: np.ndarray, days: int) -> np.ndarray:
    """The expected size of an error, as shares of its causes (cause, row). The first cause is never 0."""
    if len(misses) < _FEW_ROWS:
        return np.array([*[0.5 * days] * (len(causes) - 3), 0.5, 1.0, 0.0])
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
