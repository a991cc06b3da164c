"""Whether the record's flows are means or spot values, and when between two readings a row's release acts."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import change, earlier, known, otherwise
from damcbr.dam.history.history import History
from damcbr.dam.reservoir.hydraulics import FlowTiming

_DELAYS = (0.0, 0.5, 1.0)
_FEWEST_CHANGES = 5
_CLEAR_LEAD = 0.05  # in correlation
_CLEAR_LEAD_OF_SPILL = 0.15  # the spill follows the rise, which favours a late effect if no inflow is recorded


@dataclass(frozen=True)
class Timing:
    flows: FlowTiming
    delay: float  # the share of the time between two readings for which the earlier row's release holds
    entered: bool
    judged: FlowTiming | None  # what the record shows, if it shows anything
    agreement: tuple[float, ...]  # of the level with the flows, as correlations, for delays of 0, a half and 1

    @property
    def gate_delay(self) -> float:
        """Beside mean flows, a row's gates are those set after its reading."""
        return 1.0 if self.flows == FlowTiming.MEAN else self.delay

    def mean_inflow(self, inflow: np.ndarray) -> np.ndarray:
        return _mean_inflow(inflow, self.delay)


def judge_timing(past: History, entered: FlowTiming | None) -> Timing:
    flow = past.outflow if len(known(past.outflow)) else past.spill
    has_flows, has_gates = len(known(flow)) > 0, len(known(past.gates)) > 0
    release = flow if has_flows else past.gates
    inflow = past.inflow if has_flows and len(known(past.inflow)) else np.zeros(len(past))
    bend = change(change(past.level) / past.span)
    agreement = tuple(
        _agreement(bend, change(_mean_inflow(inflow, delay) - between_readings(release, delay))) for delay in _DELAYS
    )
    own_row, halfway, next_row = agreement

    # A flow that moves with its own row's gates is the decision itself, whenever it acts. By the hour, all do.
    moves = np.where(past.is_timed, np.nan, change(past.gates))
    spill_steps = change(otherwise(past.spill, past.outflow))
    with_gates = _agreement(spill_steps, moves) - _agreement(spill_steps, earlier(moves))
    judged = None
    if has_flows and abs(with_gates) > _CLEAR_LEAD:
        judged = FlowTiming.SPOT if with_gates > 0 else FlowTiming.MEAN
    elif has_flows and max(agreement) > _CLEAR_LEAD:
        judged = FlowTiming.MEAN if own_row > max(halfway, next_row) else FlowTiming.SPOT

    flows = entered or judged or (FlowTiming.SPOT if has_gates else FlowTiming.MEAN)
    if flows == FlowTiming.MEAN:
        delay = 0.0
    elif max(agreement) > halfway + (_CLEAR_LEAD_OF_SPILL if has_flows and not inflow.any() else _CLEAR_LEAD):
        delay = _DELAYS[int(np.argmax(agreement))]
    else:
        delay = 0.5
    return Timing(flows, delay, entered is not None, judged, agreement)


def between_readings(spot: np.ndarray, delay: float) -> np.ndarray:
    """The mean since the row before, in which that row's value has the share `delay`."""
    if delay in (0, 1):
        return earlier(spot) if delay else spot
    return delay * earlier(spot) + (1 - delay) * spot


def _mean_inflow(inflow: np.ndarray, delay: float) -> np.ndarray:
    """A release may be set for the day to come, but an inflow is never known ahead."""
    return between_readings(inflow, 0.5 if delay == 0.5 else 0.0)


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    """A correlation of capped roots, so that one flood or typing error cannot outvote the ordinary days."""
    both = np.isfinite(first + second)
    first, second = first[both].round(9), second[both].round(9)
    if min(np.count_nonzero(first), np.count_nonzero(second)) < _FEWEST_CHANGES:
        return 0.0
    first, second = _capped_roots(first), _capped_roots(second)
    return float(first @ second / np.sqrt((first @ first) * (second @ second)))


def _capped_roots(values: np.ndarray) -> np.ndarray:
    roots = np.sqrt(np.abs(values))
    return np.sign(values) * np.minimum(roots, 4 * roots.sum() / np.count_nonzero(roots))
