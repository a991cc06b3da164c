"""Retain: a recorded move is a case at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

import numpy as np
import pandas as pd

from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.timed import TimedReadings
from damcbr.notices import Code, Notice
from damcbr.quantities import GATE_OPENING, GATES, OUTFLOW, Quantity
from damcbr.series.quality import Readings
from damcbr.telemetry.findings import Finding, by_day


def with_moves(readings: Readings, moves: Sequence[Move], timed: TimedReadings) -> Readings:
    """A day's gates are those that it ended with: its last move's, unless they were read later still.

    Moves after the last day of readings wait for a reading, as a day with no level would raise the alarm.
    """
    days = readings.days
    if days.empty or not (moves := [move for move in moves if move.day <= days.index[-1].date()]):
        return readings
    has_gates = days.gates.notna().any()
    # One count of gates must not turn a dam that is advised in m³/s into one with no precedents.
    counted = [move for move in moves if move.gates is not None and (has_gates or not move.by_flow)]
    opened = {move.day: move for move in moves if move.opening is not None}
    openings = {day: move.opening for day, move in opened.items() if not _is_read_later(GATE_OPENING, move, timed)}
    gates = {day: move.gates for day, move in _last_of_days(counted).items() if not _is_read_later(GATES, move, timed)}
    findings = list(contradictions(days.gates, counted, timed))

    days = days.reindex(days.index.union(_by_date(gates | openings).index).rename("date"))
    days[GATES.name] = _by_date(gates).reindex(days.index).fillna(days.gates)
    days[GATE_OPENING.name] = _by_date(openings).reindex(days.index).fillna(days.gate_opening)
    days[GATES.peak] = np.fmax(days[GATES.peak], _peaks(counted).reindex(days.index))
    if has_gates or counted:
        return replace(readings, days=days, findings=by_day([*findings, *readings.findings]))
    # An outflow is in force until the next day's reading, so it is that row's, as a mean or as a spot value.
    outflows = {day + timedelta(1): move.outflow for day, move in _last_of_days(moves).items()}
    days[OUTFLOW.name] = days.outflow.fillna(_by_date(outflows))
    return replace(readings, days=days)


def _last_of_days(moves: Sequence[Move]) -> dict[date, Move]:
    return {move.day: move for move in moves}


def _by_date(values: Mapping[date, float | None]) -> pd.Series:
    return pd.Series(list(values.values()), pd.DatetimeIndex(list(values)).as_unit("us"), float)


def _is_read_later(quantity: Quantity, move: Move, timed: TimedReadings) -> bool:
    read = timed.last(quantity, move.day) if move.time or move.made_by else None
    return read is not None and move.precedes(move.day, read[0])


def _peaks(moves: Sequence[Move]) -> pd.Series:
    """The most gates of each day that has several moves."""
    counts = {day: [move.gates or 0 for move in of_day] for day, of_day in groupby(moves, lambda move: move.day)}
    return _by_date({day: max(gates) for day, gates in counts.items() if len(gates) > 1})


def contradictions(filed: pd.Series, moves: Sequence[Move], timed: TimedReadings) -> Iterator[Finding]:
    """Where the readings contradict a day's moves. Gates that were read before the last move do not."""
    known = dict(zip(filed.index.date, filed.tolist(), strict=True))
    for day, group in groupby(moves, lambda move: move.day):
        *earlier, last = group
        if np.isnan(gates := known.get(day, np.nan)) or gates == last.gates:
            continue
        if _is_read_later(GATES, last, timed):
            yield Finding(day, GATES.name, f"{gates:.0f}", Notice(Code.READ_AFTER_MOVE, gates=last.gates), True)
            continue
        passed_through = [move.gates for move in earlier] + [
            move.before.gates for move in (*earlier, last) if move.before
        ]
        if last.time is None or not (gates in passed_through or timed.last(GATES, day)):
            yield Finding(day, GATES.name, f"{gates:.0f}", Notice(Code.DECISION_STANDS, gates=last.gates))
