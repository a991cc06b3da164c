"""Level-pool routing: storage changes by inflow less outflow, over steps of any length."""

import numpy as np

from damcbr.dam.kernels import inlined, kernel
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR

_LONGEST_PART = 0.5  # hours; a step in which the outflow changes is cut into parts


def route(
    storages: np.ndarray, outflows: np.ndarray, start: np.ndarray, inflow: np.ndarray, hours: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The storage after each step in hm³, and the step's mean outflow in m³/s, both as (row, member, step).

    `outflows` is (row, step, point): what leaves at each of the rising `storages`, and it must not fall as they rise.
    `start` is each row's storage, `inflow` is (row, member, step), and `hours` is each step's length.
    """
    inflow, after = np.ascontiguousarray(inflow, float), np.empty(inflow.shape)
    shape = len(inflow), len(hours), len(storages)
    curves = np.ascontiguousarray(np.broadcast_to(outflows, (shape[0], outflows.shape[1], shape[2])), float)
    _route(storages / HM3_AN_HOUR, curves, np.asarray(start, float) / HM3_AN_HOUR, inflow, hours.astype(float), after)
    gained = np.diff(after - (start / HM3_AN_HOUR)[:, None, None], axis=-1, prepend=0)
    return after * HM3_AN_HOUR, np.maximum(inflow - gained / hours, 0)


@inlined
def _settled(volumes: np.ndarray, curve: np.ndarray, unreleased: float, hours: float, at: int) -> tuple:
    """The volume left when the outflow is that of the step's end, which is stable however small the pool is.

    It also returns that outflow, and the point of the curve below it, from which the next search starts.
    """
    while at > 0 and volumes[at] + hours * curve[at] > unreleased:
        at -= 1
    while at < len(volumes) - 2 and volumes[at + 1] + hours * curve[at + 1] <= unreleased:
        at += 1
    low, high = volumes[at] + hours * curve[at], volumes[at + 1] + hours * curve[at + 1]
    outflow = curve[at] + (unreleased - low) / (high - low) * (curve[at + 1] - curve[at])
    return unreleased - hours * outflow, outflow, at


@kernel
def _route(
    volumes: np.ndarray, curves: np.ndarray, start: np.ndarray, inflow: np.ndarray, hours: np.ndarray, after: np.ndarray
) -> None:
    at = 0
    for row in range(inflow.shape[0]):
        for member in range(inflow.shape[1]):
            volume = start[row]
            for step in range(len(hours)):
                curve, coming = curves[row, min(step, curves.shape[1] - 1)], inflow[row, member, step]
                _, first_outflow, at = _settled(volumes, curve, volume, 0.0, at)
                left, last_outflow, at = _settled(volumes, curve, volume + coming * hours[step], hours[step], at)
                if last_outflow != first_outflow and not np.isnan(left):
                    parts = int(np.ceil(hours[step] / _LONGEST_PART))
                    part, left = hours[step] / parts, volume
                    for _part in range(parts):
                        left, _, at = _settled(volumes, curve, left + coming * part, part, at)
                after[row, member, step] = volume = left
