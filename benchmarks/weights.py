"""Chooses the schedule's weights, also with each record left out: python -m benchmarks.weights DATA

The optimiser alone steers the hourly drill's floods under each set of weights, in pools of two sizes. Each hour's
futures are worked out once, as they owe little to the release, and the vote is taken to be "hold". Then damcbr itself
steers each record's floods under the set that the other records chose. It takes about twenty minutes on two cores.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import gmean, qmc

from benchmarks.hourly_drill import FIGURES, Flood, floods_in, on_advice, print_means
from benchmarks.measuring import line, table
from damcbr.dam.advice.survey import Question
from damcbr.dam.control import goals as weights
from damcbr.dam.control.goals import ORDINARY_DAYS, goals_at
from damcbr.dam.control.optimiser import optimise
from damcbr.dam.control.problem import Course, Limits
from damcbr.dam.history.forecasts import Forecast
from damcbr.dam.history.history import hours_of
from damcbr.dam.history.state import Seen
from damcbr.dam.inflow.leads import lead_edges
from damcbr.dam.reservoir.hydraulics import HM3_AN_HOUR
from damcbr.dam.water import course_of

RANGES = {
    "DANGER": (1.2, 2.0),  # with more, a short record of floods releases far too much from a steady river
    "OVERFLOW": (2, 8),
    "WORSE": (40, 120),
    "HARM": (10, 30),
    "LARGE_SHARE": (0.2, 0.34),
    "CORRECTION_HOURS": (8, 18),
    "RESERVE_HOURS": (0.5, 2),
}
SETS, BEST_SETS, ROOMS = 128, 8, (0.5, 1.0)
LEAST_HELD, MOST_WORSE = 0.92, 0.01  # of the floods, in the smallest pools and in all
EDGES = lead_edges(1)


@dataclass(frozen=True, eq=False)
class Foreseen:
    """What the advice knows in a flood, whatever is released."""

    futures: np.ndarray  # (hour, member, lead)
    harmless: np.ndarray  # (hour)
    past: Course  # up to the start


def foreseen_in(flood, has_forecast):
    adviser = flood.dam_of(pd.concat([flood.before, flood.hours])).adviser()
    first = int(adviser.record.history.row_at(hours_of(flood.hours.index[0]) + 1e-2))
    surveys = []
    for hour in range(len(flood.water)):
        told = {"inflow" if flood.kind == "Dams" else "rain": flood.forecast(hour)}
        question = Question(Seen.READING, Forecast(**told) if has_forecast else None)
        surveys += adviser.surveys(np.array([first + hour]), question)
    past = course_of(surveys[0].period.balance)[: surveys[0].state.row[0] + 1]
    return Foreseen(
        np.array([survey.futures.inflow[0] for survey in surveys], np.float32),
        np.array([survey.period.fit.harmless for survey in surveys]),
        past[past.hours > past.hours[-1] - 24 * ORDINARY_DAYS],
    )


def steered(floods, foreseen):
    """Each flood's releases. All lie in one pool of 1 km² with its danger level at 0, one long after the other."""
    area, danger, lowest = (
        np.array([flood.settings[name] for flood in floods]) for name in ("pool_area", "danger_level", "lowest_level")
    )
    parts = [_course(*each, place) for place, each in enumerate(zip(floods, foreseen, strict=True))]
    course = Course(*(np.concatenate([getattr(part, name) for part in parts]) for name in Course.__dataclass_fields__))
    lengths = np.array([len(flood.water) for flood in floods])
    starts = np.cumsum([len(part.hours) for part in parts]) - lengths - 1
    curve, lowest, levels = np.array([flood.curve for flood in floods]) - danger, lowest - danger, np.array([-1e3, 1e3])
    for hour in range(lengths.max()):
        going = np.flatnonzero(hour < lengths)
        rows, none = starts[going] + hour, np.zeros(len(going))
        futures = np.array([foreseen[each].futures[hour] / area[each] for each in going], float)
        level, held = course.level[rows], course.outflow[rows]
        least = _floors(level, held, course.inflow[rows], futures)
        limits = Limits(levels, levels, np.zeros((1, 2)), np.full((1, 2), np.inf), lowest[going], least, none + np.inf)
        harmless = np.array([foreseen[each].harmless[hour] for each in going]) / area[going]
        goals = goals_at(
            course, rows, limits, level=level, held=held, voted=held, curve=curve[going], harmless=harmless,
            danger=0.0, safe_flow=np.nan, accepted_risk=0.1,
        )  # fmt: skip
        coming = np.array([floods[each].water[hour] for each in going]) / area[going]
        to_lowest = np.maximum(coming + (level - lowest[going]) / HM3_AN_HOUR, 0)
        course.outflow[rows + 1] = np.minimum(optimise(limits, goals, futures, EDGES, none + 1).outflow, to_lowest)
        course.level[rows + 1] = level + (coming - course.outflow[rows + 1]) * HM3_AN_HOUR
    return [
        course.outflow[start + 1 :][:count] * size for start, count, size in zip(starts, lengths, area, strict=True)
    ]


def _course(flood, foreseen, place):
    past, area, blank = foreseen.past, flood.settings["pool_area"], np.full(len(flood.water), np.nan)
    return Course(
        np.append(past.hours - past.hours[-1], np.arange(len(blank)) + 1) + place * 1e4,
        np.concatenate([past.level[:-1], flood.hours.water_level[:1], blank]) - flood.settings["danger_level"],
        np.append(past.inflow, flood.hours.inflow[1:]) / area,
        np.concatenate([past.outflow[:-1], flood.hours.outflow[:1], blank]) / area,
    )


def _floors(level, held, inflow, futures):
    """No fall while the level rises under an alarm, and the inflow at the danger level."""
    gained = np.cumsum((futures - held[:, None, None]) * np.diff(EDGES, prepend=0), axis=2)[..., EDGES <= 72]
    chance = (level[:, None] + gained.max(axis=2) * HM3_AN_HOUR > 0).mean(axis=1)
    is_alarm = (chance >= 0.2) | (level + 24 * (inflow - held) * HM3_AN_HOUR > 0)
    return np.fmax(np.where(is_alarm & (inflow > held), held, 0), np.where(level >= 0, inflow, 0))


def sets_to_try():
    low, high = np.log([*RANGES.values()]).T
    values = np.exp(qmc.scale(qmc.Sobol(len(RANGES), seed=0).random(SETS), low, high))
    return [rounded(row) for row in values]


def rounded(values):
    return {name: float(f"{value:.2g}") for name, value in zip(RANGES, values, strict=True)}


def under(numbers, work, *arguments):
    with patch.multiple(weights, **numbers):
        return work(*arguments)


def figures_of(trials, foreseen):
    """A row for each trial in each size of pool."""
    floods = [flood.with_room(room) for room in ROOMS for flood, _ in trials]
    figures = map(Flood.figures, floods, steered(floods, foreseen * len(ROOMS)))
    names = [(flood.record, flood.kind, told, room) for room in ROOMS for flood, told in trials]
    index = pd.MultiIndex.from_tuples(names, names=["record", "kind", "forecast", "room"])
    return pd.DataFrame(figures, index, FIGURES, float).reset_index()


def choice(sets, figures):
    """The geometric mean of the best safe sets, as any one of them owes much to luck.

    A set is judged by the row of the table in which its peak falls furthest behind the least.
    A safe set holds every flood in a pool of the real size, nearly all in a small one, and seldom makes one worse.
    """
    held = figures.pivot_table("Held", "set", "room")
    is_safe = (held[1.0] == 1) & (held[min(ROOMS)] >= LEAST_HELD) & (figures.groupby("set").Worse.mean() <= MOST_WORSE)
    peaks = figures[figures.room == 1].pivot_table("Peak", "set", ["kind", "forecast"])[is_safe]
    best = (peaks - peaks.min()).max(axis=1).nsmallest(BEST_SETS).index
    return rounded(gmean(pd.DataFrame(sets).loc[best]))


def main(data):
    trials = [(flood, told) for flood in floods_in(data) for told in (True, False)]
    sets, share_out = sets_to_try(), Parallel(-1)
    foreseen = share_out(delayed(foreseen_in)(*trial) for trial in trials)
    bare = [(replace(flood, before=None), told) for flood, told in trials]
    tried = share_out(delayed(under)(numbers, figures_of, bare, foreseen) for numbers in sets)
    figures = pd.concat(each.assign(set=number) for number, each in enumerate(tried))
    chosen = {record: choice(sets, figures[figures.record != record]) for record in figures.record.unique()}
    table("The sets that were chosen", "Left out", *RANGES)
    for record, numbers in {"none": choice(sets, figures), **chosen}.items():
        line(record, *numbers.values())
    outflows = share_out(delayed(under)(chosen[flood.record], on_advice, flood, told) for flood, told in trials)
    floods, forecasts = zip(*trials, strict=True)
    print_means("Each record under the others' set", floods, forecasts, list(map(Flood.figures, floods, outflows)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
