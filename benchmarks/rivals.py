"""What the adaptive model must beat at a dam with gates. Each rival sees earlier days only."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from damcbr.cbr.votes import shares_of
from damcbr.dam.precedents.cases import windows_of
from damcbr.dam.precedents.reuse import weighted_median
from damcbr.dam.record import Record
from damcbr.evaluation.dam_problem import DamProblem
from damcbr.evaluation.peers import class_shares
from damcbr.evaluation.problem import Predictions

DAYS_BETWEEN_FITS = 90
SEED = 0


def rivals(record: Record, dates: pd.DatetimeIndex) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each rival's name, its gates on these dates, and its share for each number of gates.

    More inputs need not make a forest better, so there is one with few and one with all.
    """
    problem = DamProblem("dam", record)
    rows = problem.dates.get_indexer(dates)
    tests = between_fits(rows)
    inputs = ten_inputs(record).loc[problem.dates].to_numpy()
    parts = {
        "Random forest on ten inputs": [small_forest(problem, inputs, test) for test in tests],
        "Random forest on all inputs": [problem.ask_peer("forest", np.arange(test[0]), test, SEED) for test in tests],
        "Same as yesterday": [problem.baseline(rows)],
    }
    for name, made in parts.items():
        whole = Predictions.joined(made)
        yield name, whole.predicted, whole.shares


def between_fits(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(DAYS_BETWEEN_FITS, len(rows), DAYS_BETWEEN_FITS))


def ten_inputs(record: Record) -> pd.DataFrame:
    """Inflow stands in for rain at a dam with no gauge."""
    days = windows_of(record)
    water = days.rain if days.rain.notna().any() else days.inflow
    season = 2 * np.pi * days.index.day_of_year / 365.25
    return days[["level", "change", "gates_before"]].assign(
        last_rise=days.rise.shift(),
        last_move=days.gates_before.diff(),
        water=water,
        water_1=water.shift(1),
        water_2=water.shift(2),
        sin=np.sin(season),
        cos=np.cos(season),
    )


def small_forest(problem: DamProblem, inputs: np.ndarray, test: np.ndarray) -> Predictions:
    """It learns the change of gates from the earlier days that have all ten inputs, and answers with the median."""
    train = np.flatnonzero(~np.isnan(inputs[: test[0]]).any(axis=1))
    moves, settings = problem.actual - problem.yesterday, len(problem.labels)
    known, chances = class_shares("forest", inputs[train], moves[train], inputs[test], SEED, few_events=True)
    votes = np.clip(problem.yesterday[test, None] + known, 0, settings - 1)
    return Predictions(
        test, weighted_median(votes, chances), shares_of(votes, chances, settings), reused=np.zeros(len(test), bool)
    )
