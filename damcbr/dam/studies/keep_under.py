"""The least release that keeps the top of the band under a level, or else comes nearest to that."""

from dataclasses import dataclass, replace

import numpy as np

from damcbr.dam.arrays import Rows
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.projection import HM3_A_DAY, Ensemble, Outlook
from damcbr.dam.settings import DamSettings
from damcbr.dam.studies.least_peak import least_peak
from damcbr.dam.studies.plans import nearest_allowed

_MARGIN = 0.001  # m; the band's top lies between two members, so it does not follow the storage exactly
_MOST_TRIED = 6000  # plans on one day


def least_outflow(ensemble: Ensemble, limit: float) -> np.ndarray:
    """The lowest peak in m³/s, and with it the least volume."""
    pool, shut = ensemble.physics.balanced_pool(), ensemble.route(outflow=0.0)
    too_much = (pool.storage(shut.high[0]) - pool.storage(limit - _MARGIN)) / HM3_A_DAY
    most = ensemble.physics.water_held(ensemble.level[0], shut.high[0])
    return least_peak(too_much, most, ensemble.physics.capacity)


@dataclass(frozen=True, eq=False)
class _Plans(Rows):
    gates: np.ndarray  # (plan, day): those open now, and then the days so far
    levels: np.ndarray  # (plan, member, 1): where they have led
    excess: np.ndarray  # (plan, day): how far the band's top was above the limit

    @property
    def outlook(self) -> Outlook:
        return Outlook(self.levels, self.levels * np.nan, self.levels * np.nan)

    @property
    def gate_days(self) -> np.ndarray:
        return self.gates[:, 1:].sum(axis=1)

    @property
    def widest(self) -> np.ndarray:
        return self.gates[:, 1:].max(axis=1)

    @property
    def moves(self) -> np.ndarray:
        return np.abs(np.diff(self.gates)).sum(axis=1)

    def ranked(self, *measures: np.ndarray) -> np.ndarray:
        """The least excess first; among equals, the least of each measure in turn."""
        keys = self.excess.max(axis=1), self.excess.sum(axis=1), *measures
        return np.lexsort(np.round(keys, 6)[::-1])


def fewest_gates(
    ensemble: Ensemble, limit: float, settings: DamSettings, counts: np.ndarray, progress: Progress | None = None
) -> np.ndarray:
    """The fewest gate-days within the dam's rules, choosing among these `counts`.

    Dynamic programming: plans with the same gate-days so far and the same last setting have released about the same
    water, so two stand for all of them: the one with the lowest level, and the one that opens least widely.
    """
    members, days = ensemble.gain.shape[1:]
    plans = _Plans(ensemble.release.gates[:, None], np.full((1, members, 1), ensemble.level), np.empty((1, 0)))
    for day in range(days):
        if progress:
            progress(day / days)
        parents, wanted = np.arange(len(plans.gates)).repeat(len(counts)), np.tile(counts, len(plans.gates))
        allowed = nearest_allowed(settings, wanted, plans.outlook.level[parents, 0], plans.gates[parents, -1])
        parents, gates = np.unique([parents, allowed], axis=1)
        plans = _one_day_on(ensemble, day, plans[parents.astype(int)], gates, limit)
        if day < days - 1:
            plans = _thinned(plans, _MOST_TRIED // len(counts))
    best = plans.ranked(plans.gate_days, plans.widest, plans.moves, plans.outlook.level[:, 0])[0]
    return plans.gates[best, 1:]


def _one_day_on(ensemble: Ensemble, day: int, plans: _Plans, gates: np.ndarray, limit: float) -> _Plans:
    """Each member of each plan starts from its own level, so each is routed as a row of its own."""
    count, members, _ = plans.levels.shape
    rows = replace(
        ensemble,
        level=plans.levels.ravel(),
        gain=np.tile(ensemble.gain[0, :, day], count)[:, None, None],
        release=ensemble.release[np.zeros(count * members, int)],
    )
    levels = rows.route(gates=gates.repeat(members)[:, None]).levels.reshape(plans.levels.shape)
    later = replace(plans, gates=np.column_stack([plans.gates, gates]), levels=levels)
    return replace(later, excess=np.hstack([plans.excess, (later.outlook.high - limit).clip(min=0)]))


def _thinned(plans: _Plans, most: int) -> _Plans:
    level, alike = plans.outlook.high[:, 0], np.column_stack([plans.gate_days, plans.gates[:, -1]])
    orders = plans.ranked(level, plans.widest, plans.moves), plans.ranked(plans.widest, plans.moves, level)
    kept = np.unique([order[np.unique(alike[order], axis=0, return_index=True)[1]] for order in orders])
    # With very many gates, an even spread over the levels, from the lowest on, has to do.
    spread = kept[level[kept].argsort()][:: len(kept) // most + 1]
    return plans[np.union1d(spread, orders[0][:1])]
