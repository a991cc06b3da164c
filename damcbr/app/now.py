"""What the advice for now starts from: the latest reading, and the moves before and since."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from damcbr.dam.advice.advice import Advice
from damcbr.dam.advice.inputs import Now
from damcbr.dam.arrays import otherwise
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.open_now import OpenNow, Timeline, timeline
from damcbr.dam.projection import FlowTiming, Water
from damcbr.dam.projection.present import Present
from damcbr.dam.rating import Rating
from damcbr.dam.timed import CLEAR_CHANGE, LatestLevel
from damcbr.quantities import GATE_OPENING, GATES, INFLOW, LEVEL, OUTFLOW, SPILL

if TYPE_CHECKING:
    from damcbr.app.dam_state import DamState

_PRESENT_HOURS = 18  # a rise that was measured over more is the day's, and tells nothing new
_INFLOW_LASTS = timedelta(hours=3)


def timeline_of(dam: "DamState", moves: Sequence[Move], day: date, until: time = time.max) -> Timeline:
    """On a past day, as in its advice, the gates of the row are that day's decision."""
    is_mean = bool(moves) and dam.by_flow and _flows_are_means(dam)
    is_result = day < dam.record.last_day and not (dam.by_flow and _flows_are_means(dam))
    days = dam.record.days, _as_read(dam)
    return timeline(*days, dam.timed, moves, day, until, flows_are_means=is_mean, holds_result=is_result)


def now_of(dam: "DamState") -> Now:
    """The vote and the water count from the latest reading. A move made since is only a floor."""
    record, latest, line = dam.record, dam.latest_level, timeline_of(dam, dam.moves, dam.record.last_day)
    if dam.by_flow:
        is_known = line.at_reading.move or not np.isnan(record.days.outflow.iloc[-1])
        at_reading, release = line.at_reading.outflow if is_known else None, line.now.outflow
    else:
        at_reading, release = line.at_reading.gates if line.is_fresh else None, line.now.gates
    then, since = np.array([at_reading, release], float).tolist()  # None becomes NaN
    water = _water_at_reading(dam, line)
    now = Now(then, since, water=water)
    if latest is None or latest.day != record.last_day:
        return now
    held, rating = None, _rating_as_read(dam, latest.level)
    if not dam.by_flow and _gives_flow(dam, line.at_reading):
        held = rating.release(line.at_reading)
    if not dam.by_flow and line.now != line.at_reading and _gives_flow(dam, line.now):
        now = replace(now, outflow=replace(rating, held=held or rating.held).outflow(line.now))
    if latest.time is None:
        return replace(now, present=Present(release=held))
    doubt = CLEAR_CHANGE * 24 / latest.hours
    present = Present(_present_inflow(dam, latest, doubt, rating), _share_of_day(dam, latest), held)
    return replace(now, rise=latest.rise, rise_doubt=doubt, day_rise=latest.day_rise, present=present)


def with_recorded(advice: Advice, open_now: OpenNow) -> Advice:
    """An opening or an outflow that was recorded with the gates stands before the estimate for them."""
    if advice.gates_now is None or open_now.move is None:
        return advice
    opening = advice.gate_opening_now if open_now.opening is None else open_now.opening
    outflow = advice.outflow_now if open_now.outflow is None else open_now.outflow
    advice = replace(advice, gate_opening_now=opening, outflow_now=outflow)
    is_kept = advice.gates == advice.gates_now and not advice.wider
    return replace(advice, gate_opening=opening, outflow=outflow) if is_kept else advice


def _gives_flow(dam: "DamState", state: OpenNow) -> bool:
    """Whether a move or a timed reading says what the gates pass. The water knows the rest from the day's row."""
    is_timed = any(dam.timed.last(quantity, dam.record.last_day) for quantity in (OUTFLOW, GATE_OPENING))
    return bool((state.opening or state.outflow) and (state.move or is_timed))


def _rating_as_read(dam: "DamState", level: float) -> Rating:
    """By what was last measured, so that a move means the same flow before the next reading and after it."""
    record = dam.record
    if dam.moves and not dam.by_flow:
        record = replace(record.with_days(_as_read(dam).reindex(record.days.index)), like=record)
    return Rating.of(record.water, len(record.days) - 1, level, decided=True)


def _share_of_day(dam: "DamState", latest: LatestLevel) -> float:
    yesterday = latest.day - timedelta(1)
    if latest.time is None or (read := dam.timed.last(LEVEL, yesterday)) is None:
        return 1.0
    return min((datetime.combine(latest.day, latest.time) - datetime.combine(yesterday, read[0])) / timedelta(1), 1.0)


def _present_inflow(dam: "DamState", latest: LatestLevel, doubt: float, rating: Rating) -> float:
    """By the rise of the last hours and what was released in them, or as it was last read if that is more."""
    until = datetime.combine(latest.day, latest.time or time.min)
    since = until - timedelta(hours=latest.hours)
    by_balance = np.nan
    if rating.physics.balanced and latest.hours <= _PRESENT_HOURS:
        rise = max(latest.rise - doubt, min(latest.rise, 0))  # waves and misreading must not pass for a flood
        stored = rating.physics.balanced_pool().room(latest.level - 0.5, latest.level + 0.5)  # in a metre
        by_balance = float(stored) * rise + _mean_outflow(dam, rating, since, until)
    read = dam.timed.last(INFLOW, latest.day)
    is_recent = read is not None and until - datetime.combine(latest.day, read[0]) <= _INFLOW_LASTS
    return float(np.fmax(by_balance, read[1] if read and is_recent else np.nan))


def _mean_outflow(dam: "DamState", rating: Rating, since: datetime, until: datetime) -> float:
    """Each release counts for as long as it stood, or a move just before the reading would pass for inflow."""
    moved = [datetime.combine(move.day, move.time) for move in dam.moves if move.time]
    starts = [since, *sorted(moment for moment in moved if since < moment < until)]
    flows = []
    for start in starts:
        earlier = [move for move in dam.moves if (move.day, move.time or time.min) <= (start.date(), start.time())]
        line = timeline(dam.record.days, _as_read(dam), dam.timed, earlier, start.date(), start.time())
        flows.append(rating.outflow(line.now))
    hours = np.diff([(moment - since).total_seconds() for moment in (*starts, until)])
    return float(np.average(otherwise(np.array(flows), rating.held.outflow), weights=hours))


def _water_at_reading(dam: "DamState", line: Timeline) -> Water:
    """Of a record that has the moves made before the latest reading, and none made since."""
    record, last = dam.record, dam.record.days.index[-1]
    recent = [move for move in dam.moves if 0 <= (last.date() - move.day).days <= 1]
    if not recent or dam.by_flow:
        return record.water
    days, at_reading = record.readings.days.copy(), line.at_reading
    days.loc[last, GATES.name] = at_reading.gates if line.is_fresh else None
    days.loc[last, GATE_OPENING.name] = _as_read(dam).gate_opening.get(last, np.nan)
    yesterdays = [move for move in recent if move.day < last.date()]
    made = recent[: recent.index(at_reading.move) + 1] if at_reading.move in recent else []
    for moves in (yesterdays, [move for move in made if move.day == last.date()]):
        if moves and pd.Timestamp(moves[0].day) in days.index:
            _follow_moves(dam, days, moves)
    return record.water if days.equals(record.readings.days) else replace(record.with_days(days), like=record).water


def _follow_moves(dam: "DamState", days: pd.DataFrame, moves: Sequence[Move]) -> None:
    """Of one day. Flows that were read beside the earlier gates would pass for those of the new ones."""
    if all(each.before and not each.differs_from(each.before) for each in moves):
        return
    state, move = reduce(OpenNow.after, moves, OpenNow()), moves[-1]
    given = {GATE_OPENING: state.opening} | ({} if _flows_are_means(dam) else {SPILL: None, OUTFLOW: state.outflow})
    for quantity, value in given.items():
        read = dam.timed.last(quantity, move.day)
        is_newer = read is not None and move.precedes(move.day, read[0])
        days.loc[pd.Timestamp(move.day), quantity.name] = read[1] if read and is_newer else value


def _as_read(dam: "DamState") -> pd.DataFrame:
    return (dam.undecided or dam.record.readings).days


def _flows_are_means(dam: "DamState") -> bool:
    return dam.record.water.physics().timing.flows == FlowTiming.MEAN
