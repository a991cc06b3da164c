"""Level-pool routing: storage changes by inflow less outflow."""

import numpy as np

from damcbr.dam.projection.hydraulics import HM3_A_DAY
from damcbr.dam.projection.pool import Pool
from damcbr.dam.projection.spillway import Spillway


def through_spillway(
    pool: Pool, spillway: Spillway, start: np.ndarray, inflow: np.ndarray, settings: np.ndarray, most: np.ndarray
) -> np.ndarray:
    """The storage after each day, as (…, member, lead), from `start` (…) under `settings` (…, lead).

    `inflow` is net of other outflow, and `most` (…) is the largest spill that the outlets allow. Half of a day's spill
    leaves at the first level and half at the last (the modified Puls method). More water never ends lower, and a wider
    setting never higher.
    """
    shape = np.broadcast_shapes(inflow.shape, settings[..., None, :].shape)
    storages = np.empty(shape)
    storage = np.broadcast_to(start[..., None], shape[:-1]).copy()
    levels = np.union1d(pool.levels, spillway.levels)
    table = pool.storage(levels)
    for lead in range(shape[-1]):
        setting = np.broadcast_to(settings[..., lead], shape[:-2])
        gain = np.broadcast_to(HM3_A_DAY * inflow[..., lead], shape[:-1])
        unspilled = storage + gain
        routed = unspilled.copy()
        for size in np.unique(setting[setting > 0]):
            chosen, half = setting == size, HM3_A_DAY / 2 * spillway.flow(levels, size)
            # The running maximum stops the first half from drawing a small pool below its crest.
            below = (np.searchsorted(table, storage[chosen], side="right") - 1).clip(min=0)
            floor = np.maximum.accumulate(table - half)[below]
            halfway = np.maximum(np.interp(storage[chosen], table, table - half), floor) + gain[chosen]
            routed[chosen] = np.interp(halfway, table + half, table)
        storages[..., lead] = storage = np.clip(routed, unspilled - HM3_A_DAY * most[..., None], unspilled)
    return storages
