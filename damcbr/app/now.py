"""What the advice for now starts from: the latest reading, and the moves before and since."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, time
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from damcbr.dam.advice.advice import Advice
from damcbr.dam.advice.inputs import Now
from damcbr.dam.advice.prospect import known
from damcbr.dam.amounts import Amounts
from damcbr.dam.moves import Move
from damcbr.dam.open_now import OpenNow, Timeline, timeline
from damcbr.dam.projection import FlowTiming, Physics, Water
from damcbr.dam.projection.releases import Release
from damcbr.quantities import GATE_OPENING, GATES, MAX_GATES, OUTFLOW, SPILL

if TYPE_CHECKING:
    from damcbr.app.dam_state import DamState

_ROUNDING = 1.05  # of a flow that is announced


def timeline_of(dam: "DamState", moves: Sequence[Move], day: date, until: time = time.max) -> Timeline:
    """On a past day, as in its advice, the gates of the row are that day's decision."""
    is_mean = bool(moves) and dam.by_flow and _flows_are_means(dam)
    is_result = day < dam.record.last_day and not (dam.by_flow and _flows_are_means(dam))
    days = dam.record.days, _as_read(dam)
    return timeline(*days, dam.timed, moves, day, until, flows_are_means=is_mean, holds_result=is_result)


def now_of(dam: "DamState") -> Now:
    """The vote and the water count from the latest reading. A move made since is only a floor."""
    record, latest, line = dam.record, dam.latest_level, timeline_of(dam, dam.moves, dam.record.last_day)
    rise = latest.rise if latest and latest.time and latest.day == record.last_day else np.nan
    if dam.by_flow:
        is_known = line.at_reading.move or not np.isnan(record.days.outflow.iloc[-1])
        at_reading, release = line.at_reading.outflow if is_known else None, line.now.outflow
    else:
        at_reading, release = line.at_reading.gates if line.is_fresh else None, line.now.gates
    then, since = np.array([at_reading, release], float).tolist()  # None becomes NaN
    return Now(then, since, water=_water_at_reading(dam, line), rise=rise)


def with_recorded(advice: Advice, open_now: OpenNow) -> Advice:
    """An opening or an outflow that was recorded with the gates stands before the estimate for them."""
    if advice.gates_now is None or open_now.move is None:
        return advice
    opening = advice.gate_opening_now if open_now.opening is None else open_now.opening
    outflow = advice.outflow_now if open_now.move.outflow is None else open_now.outflow
    advice = replace(advice, gate_opening_now=opening, outflow_now=outflow)
    return replace(advice, gate_opening=opening, outflow=outflow) if advice.gates == advice.gates_now else advice


def expected_outflow(dam: "DamState", day: date, release: Amounts) -> float | None:
    """The outflow that was given, or else what the opening or the gates would pass on this day."""
    if release.outflow is not None or dam.latest_level is None:
        return release.outflow
    held, physics, level = _outlets_on(dam, day)
    outflow = np.array([np.nan])
    if release.opening is not None and physics.opening_spillway:
        opening = release.opening / _opening_scale(held, physics, level)
        outflow = physics.opening_spillway.flow(level, np.array([opening])) + held.other_outflow
    elif release.gates is not None and not dam.by_flow:
        outflow, _ = held.through(physics, level, np.array([float(release.gates)]))
    return float(outflow[0]) if np.isfinite(outflow[0]) else None


def equivalent_of(dam: "DamState", day: date, release: Amounts) -> Amounts:
    """Its outflow on this day, the opening that would pass as much, and the most gates that would pass no more."""
    outflow = expected_outflow(dam, day, release)
    if outflow is None or dam.latest_level is None or dam.by_flow:
        return Amounts(outflow=outflow)
    held, physics, level = _outlets_on(dam, day)
    flows, _ = held.through(physics, level, np.arange(1.0, MAX_GATES + 1)[:, None])
    too_many = (count for count, flow in enumerate(flows[:, 0], 1) if flow > outflow * _ROUNDING)
    gates = next((count - 1 for count in too_many), None)
    spill, by_opening = outflow - held.other_outflow[0], physics.opening_spillway
    opening = float(by_opening.setting(level[0], spill)) if by_opening else np.nan
    return Amounts(gates=gates, opening=known(opening * _opening_scale(held, physics, level)), outflow=outflow)


def _opening_scale(held: Release, physics: Physics, level: np.ndarray) -> float:
    """The opening that was read, over the one that the curve gives for those gates. The advice scales its own so."""
    if physics.opening_spillway is None:
        return 1.0
    _, spill = held.through(physics, level, held.gates)
    by_curve = physics.opening_spillway.setting(level[0], spill)[0]
    return float(held.opening[0] / by_curve) if held.opening[0] > 0 and 0 < by_curve < np.inf else 1.0


def _outlets_on(dam: "DamState", day: date) -> tuple[Release, Physics, np.ndarray]:
    """The release that was held, the physics and the level, of that one day."""
    record, is_now = dam.record, day >= dam.record.last_day
    rows = np.array([record.position(min(day, record.last_day))])
    period = ((dam.now.water if is_now else None) or record.water).period(rows[0])
    return period.release(rows, is_now), period.physics, record.days.level.ffill().to_numpy()[rows]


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
    todays = [at_reading.move] if at_reading.move and at_reading.move.day == last.date() else []
    for move in yesterdays[-1:] + todays:
        if pd.Timestamp(move.day) in days.index:
            _follow_move(dam, days, move)
    return record.water if days.equals(record.readings.days) else record.with_days(days).water


def _follow_move(dam: "DamState", days: pd.DataFrame, move: Move) -> None:
    """Flows that were read beside the earlier gates would pass for those of the new ones."""
    if move.before and not move.is_more_than(move.before) and not move.before.is_more_than(move):
        return
    given = {GATE_OPENING: move.opening} | ({} if _flows_are_means(dam) else {SPILL: None, OUTFLOW: move.outflow})
    for quantity, value in given.items():
        read = dam.timed.last(quantity, move.day)
        is_newer = read is not None and move.precedes(move.day, read[0])
        days.loc[pd.Timestamp(move.day), quantity.name] = read[1] if read and is_newer else value


def _as_read(dam: "DamState") -> pd.DataFrame:
    return (dam.undecided or dam.record.readings).days


def _flows_are_means(dam: "DamState") -> bool:
    return dam.record.water.physics().timing.flows == FlowTiming.MEAN
