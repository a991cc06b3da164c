"""How far the record reaches, and where a plan goes beyond it."""

from collections.abc import Callable, Iterator

import numpy as np

from damcbr.dam.arrays import earlier, known, otherwise
from damcbr.dam.projection.physics import Physics
from damcbr.dam.projection.series import Series
from damcbr.dam.projection.state import SOIL_SPAN, without_mistyped
from damcbr.dam.projection.water import Water
from damcbr.notices import Code, Notice

_SHORT_RECORD = 365  # days
_NEAR = 0.05  # of the range of levels; a release seen this much higher up still counts
_STORM_DAYS = 4
_STORMY = 0.9  # a storm has more rain than this share of the record's runs of as many days
_FEW_STORMS = 2
_MUCH_MORE = 1.25
_ROUNDING, _CLEARLY_MORE = 1.001, 1.05


def short_record(inflow: np.ndarray) -> Iterator[Notice]:
    if (days := len(known(inflow))) < _SHORT_RECORD:
        yield Notice(Code.SHORT_WATER_RECORD, days=days, needed=_SHORT_RECORD)


def storm_beyond(past: Series, rain: np.ndarray) -> Iterator[Notice]:
    if not len(known(past.rain[-_SHORT_RECORD:])):
        if (rain > 0).any():
            yield Notice(Code.NO_RAIN_RECORD)
        return
    storm, wettest = (_wettest(otherwise(values, 0.0), len(rain)) for values in (rain, past.rain))
    if (beyond := storm > wettest + 1e-6).any():
        days = int(beyond.argmax())
        yield Notice(Code.STORM_BEYOND_RECORD, rain=float(storm[days]), days=days + 1, most=float(wettest[days]))


def storm_understated(water: Water, row: int, rain: np.ndarray, inflow_high: np.ndarray) -> Iterator[Notice]:
    """Where the record up to this row gives cause to think that a storm will bring more than its outlook shows.

    `rain` and `inflow_high`, the top of the band, are for each day after the row.
    """
    rains = np.append(water.series.rain[: row + 1], otherwise(rain, 0.0))
    fallen = np.convolve(rains, np.ones(_STORM_DAYS))
    totals, own = fallen[: row + 1], np.fmax.reduce(fallen[row + 1 : len(rains)])
    if not (rain > 0).any() or not len(known(totals)) or not own > np.nanquantile(totals, _STORMY):
        return
    as_wet = np.flatnonzero(totals[:-_STORM_DAYS] >= own)  # not the storm that is under way
    count = int((np.diff(as_wet, prepend=-np.inf) > _STORM_DAYS).sum())
    if 0 < count <= _FEW_STORMS:
        last = water.dates[as_wet[-1]].date()
        yield Notice(Code.FEW_SUCH_STORMS, rain=float(own), days=_STORM_DAYS, count=count, last=last)
    period = water.period(row)
    if not period.physics.balanced:
        return
    came, totals = period.balance.came[: row + 1 - period.first], totals[period.first :]
    came, top = without_mistyped(came), float(inflow_high.max())
    # What was flowing already, as in a thaw or after an earlier storm, was not brought by that rain.
    rise = came - earlier(came, _STORM_DAYS).clip(min=0)
    counts = (totals <= own) & (rise > max(top, 0)) & (came > _MUCH_MORE * top)
    month = np.convolve(otherwise(rains, 0.0), np.ones(SOIL_SPAN))  # wetter ground sheds more, as the outlook knows
    counts &= month[period.first : row + 1] <= _MUCH_MORE * month[row + 1 : len(rains)].max()
    if counts.any():
        worst = int(np.where(counts, came, -np.inf).argmax())
        day, brought = water.dates[period.first + worst].date(), float(came[worst])
        yield Notice(
            Code.STORM_BROUGHT_MORE, day=day, rain=float(totals[worst]), days=_STORM_DAYS, inflow=brought, top=top
        )


def levels_beyond(past: Series, level: np.ndarray) -> Iterator[Notice]:
    levels = known(past.level)
    if level.max() > levels.max():
        yield Notice(Code.OUTLOOK_ABOVE_RECORD, highest=float(levels.max()))
    if level.min() < levels.min():
        yield Notice(Code.OUTLOOK_BELOW_RECORD, lowest=float(levels.min()))


def gates_beyond(past: Series, gates: np.ndarray) -> Iterator[Notice]:
    seen = known(past.gates)
    if not len(seen):
        if gates.any() and not len(known(past.spill)):
            yield Notice(Code.NO_RELEASE_RECORD)
    elif gates.max() > seen.max():
        yield Notice(Code.GATES_BEYOND_RECORD, gates=float(gates.max()), most=float(seen.max()))


def gate_flow(
    physics: Physics, gates: np.ndarray, level: np.ndarray, spill_at: Callable[[float], np.ndarray]
) -> Iterator[Notice]:
    """At a dam whose gates may be raised a little or a lot. For a plan's gates, and the higher level of each day.

    `spill_at` a level is what each day's gates would pass there, before the outlets or the water left limit it.
    """
    usual, is_open = physics.spillway.flows_of_a_gate if physics.spillway else None, gates > 0
    if not usual or not is_open.any():
        return
    highest = float(level[is_open].max())
    if (flow := float((spill_at(highest)[is_open].sum() / gates[is_open].sum()).round())) > 0:
        yield Notice(Code.GATE_FLOW_TAKEN, flow=flow, level=highest)
        code = Code.GATE_FLOW_VARIES if physics.opening_spillway is None else Code.GATE_OPENING_VARIES
        yield Notice(code, least=usual[0], most=usual[1])


def gates_held(past: Series, physics: Physics) -> Iterator[Notice]:
    """Without a balance, holding is learned from the days on which the operators chose to hold: the milder ones."""
    if not physics.balanced and len(np.unique(known(past.gates))) > 1:
        yield Notice(Code.HELD_ON_MILD_DAYS)


def largest_release(past: Series, level: np.ndarray) -> np.ndarray:
    """The largest outflow on record at each of these levels or below; NaN where the dam records none."""
    outflow = otherwise(past.outflow, past.spill)
    both = np.isfinite(past.level + outflow)
    if not both.any():
        return np.full(np.shape(level), np.nan)
    order = np.argsort(past.level[both])
    levels, largest = past.level[both][order], np.maximum.accumulate(outflow[both][order])
    reach = _NEAR * np.ptp(np.quantile(levels, [0.01, 0.99]))
    return largest[np.maximum(np.searchsorted(levels, level + reach, side="right") - 1, 0)]


def release_beyond(past: Series, level: np.ndarray, outflow: np.ndarray, capacity: float) -> Iterator[Notice]:
    """For each day's outflow, and the higher of its two levels."""
    if np.isfinite(capacity):
        if (outflow * _ROUNDING >= capacity).any():
            yield Notice(Code.RELEASE_AT_CAPACITY, capacity=capacity)
        return
    largest = largest_release(past, level)
    if (beyond := outflow > _CLEARLY_MORE * largest + 0.1).any():
        day = beyond.argmax()
        yield Notice(
            Code.RELEASE_BEYOND_RECORD, release=float(outflow[day]), level=float(level[day]), most=float(largest[day])
        )


def _wettest(rain: np.ndarray, longest: int) -> np.ndarray:
    """The most rain in 1, 2, … days running."""
    fallen = np.concatenate([np.zeros(longest), rain.cumsum()])
    return np.array([(fallen[length:] - fallen[:-length]).max() for length in range(1, longest + 1)])
