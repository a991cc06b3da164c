"""Timed flows that the level contradicts, such as a logger's zero, a line cut short or a slipped decimal point."""

from dataclasses import replace

import numpy as np

from damcbr.dam.arrays import change, earlier, latest, otherwise
from damcbr.dam.history.history import History
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR
from damcbr.dam.reservoir.pool import Pool

_LEAP = 2.0  # times the flow before, up or down
_CLEAR_GAP = 0.05  # m, by which the flows must miss the level
_LONGEST_STEP = 6.0  # hours; after a longer one, the flow before says little
_RELEASE = ("outflow", "spill", "gates", "gate_opening", "lifts")


def without_false_flows(history: History, moves: History, pool: Pool, *, in_hindsight: bool) -> History:
    """The history without each flow that leaps while the level goes on as with the flow before.

    A leap that the next row repeats is no leap there, and so is believed from then on, and in hindsight.
    """
    inflow_before, outflow_before = earlier(latest(history.inflow)), earlier(latest(history.outflow))
    rows = np.flatnonzero(_leaps(history.inflow, inflow_before) | _leaps(history.outflow, outflow_before))
    rows = rows[history.is_timed[rows] & (history.span[rows] <= _LONGEST_STEP)]
    if not len(rows):
        return history
    gain = change(pool.storage(history.level)) / HM3_AN_HOUR / history.span
    has_level, gain, gain_before = np.isfinite(gain[rows]), otherwise(gain[rows], gain[rows - 1]), gain[rows - 1]
    outflow_before = outflow_before[rows]
    inflow_before = otherwise(history.inflow[rows - 1], gain_before + outflow_before)
    inflow, outflow = otherwise(history.inflow[rows], inflow_before), otherwise(history.outflow[rows], outflow_before)

    # With no level, a flood must not be doubted. And an outflow may have been set just now, as a move or a gate shows.
    inflow_leaps = _leaps(inflow, inflow_before) & (has_level | (inflow < inflow_before))
    # But a logger that drops out gives zero for the gates as for the inflow.
    is_moved = _is_recorded(history, moves, rows) | (
        _shows_other_gates(history, rows) & ~(inflow_leaps & (inflow == 0))
    )
    outflow_leaps = _leaps(outflow, outflow_before) & ~is_moved
    outflow_leaps &= (outflow < outflow_before) | (outflow > inflow)
    inflows = np.array([inflow, np.where(inflow_leaps, inflow_before, inflow)])
    outflows = np.array([outflow, np.where(outflow_leaps, outflow_before, outflow)])
    gaps = np.abs(inflows[:, None] - outflows - gain).reshape(4, -1)
    least_gap = _CLEAR_GAP * pool.area(latest(history.level)[rows]) / HM3_AN_HOUR / history.span[rows]
    is_contradicted = (gaps[0] > least_gap) & (gaps.min(axis=0) < gaps[0] / 2)
    false_inflow, false_outflow = np.divmod(np.where(is_contradicted, gaps.argmin(axis=0), 0), 2)
    if in_hindsight:
        false_inflow *= _is_taken_back(history.inflow, rows, inflow_before)
        false_outflow *= _is_taken_back(history.outflow, rows, outflow_before)

    columns = {name: getattr(history, name).copy() for name in ("inflow", *_RELEASE)}
    for name, values in columns.items():
        values[rows[(false_outflow if name in _RELEASE else false_inflow) > 0]] = np.nan
    return replace(history, **columns)


def _leaps(flow: np.ndarray, before: np.ndarray) -> np.ndarray:
    return (flow > _LEAP * before) | (_LEAP * flow < before)


def _is_taken_back(flow: np.ndarray, rows: np.ndarray, before: np.ndarray) -> np.ndarray:
    after = np.append(flow, np.nan)[rows + 1]
    return ~(np.abs(after - flow[rows]) < np.abs(after - before))


def _is_recorded(history: History, moves: History, rows: np.ndarray) -> np.ndarray:
    """Whether a move was recorded since the row before each of these."""
    return moves.row_at(history.hours[rows]) > moves.row_at(history.hours[rows - 1])


def _shows_other_gates(history: History, rows: np.ndarray) -> np.ndarray:
    settings = np.column_stack([history.gates, history.gate_opening, history.lifts])
    return (np.abs(settings[rows] - settings[rows - 1]) > 0).any(axis=1)
