"""For each lead: change of level = drift from today's state + lift by rain − drain by gates."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.projection.plan import gate_terms, heavy_rain, rain_terms, released, storm_size
from damcbr.dam.projection.state import State

RAIN_ON_POOL = 0.001  # m a mm: rain raises a pool by its own depth at least
_UNSEEN_RAIN = 0.02  # m a mm: what rain beyond the record may add, as from a catchment twenty times the pool
_LARGE_STORM = 50.0  # mm in three days
_RARE_STORM_SHARE = 0.7
_UNSEEN_STEP = 0.5  # m a day: what a pool of which nothing is known may do


@dataclass(frozen=True, eq=False)
class Regressions:
    """From `intercept` on, the last axis is the lead. Rain and gate weights are never negative."""

    drop_per_gate: float  # 0 where the gates' effect is learned
    greatest_storm: float  # mm in three days, among the days fitted
    least_signs: np.ndarray
    greatest_signs: np.ndarray
    intercept: np.ndarray
    sign_weights: np.ndarray
    rain_weights: np.ndarray
    gate_weights: np.ndarray
    # The fields of Band, in its order.
    unrest_weights: np.ndarray
    lift_share: np.ndarray
    drain_share: np.ndarray
    storm_surplus: np.ndarray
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
        lift = (rain_terms(state, rain) * self.rain_weights[:, None]).sum(axis=0) + RAIN_ON_POOL * fallen
        drain = self.drain(state, gates)
        leads = np.arange(1, rain.shape[1] + 1)
        margin = state.unrest @ self.unrest_weights + self.ignorance * _UNSEEN_STEP * leads**0.75
        surplus = self.storm_surplus * heavy_rain(rain) + self._rare_storm_allowance(storm_size(rain), lift)
        return (
            drifted + lift - drain,
            drifted - margin + (1 - self.lift_share) * lift - (1 + self.drain_share) * drain,
            drifted + margin + (1 + self.lift_share) * lift - (1 - self.drain_share) * drain + surplus,
        )

    def _rare_storm_allowance(self, storm: np.ndarray, lift: np.ndarray) -> np.ndarray:
        """Runoff grows faster than rain, and the record holds too few great storms to show by how much."""
        rarity = np.minimum(storm / (self.greatest_storm + _LARGE_STORM), 1)
        unfamiliarity = _LARGE_STORM / (self.greatest_storm + _LARGE_STORM)
        return _RARE_STORM_SHARE * rarity**2 * lift + unfamiliarity * _UNSEEN_RAIN * np.maximum(
            storm - self.greatest_storm, 0
        )
