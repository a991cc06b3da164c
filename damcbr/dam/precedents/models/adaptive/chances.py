"""The chance of each move, from a chain of small logistic regressions.

The first asks whether the release goes up: `open` from shut gates, else `more`. If it does not, `fewer` asks whether
it goes down. Then `further_up` or `further_down` asks at each rung whether the move goes on. Water may only argue
upwards in each, so the chance of at least any release never falls as the water rises.

A ring of near cases then shifts the log-odds of going up and of going down, by how far the regressions missed on them.
"""

from collections.abc import Iterable

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.precedents.columns import Columns, rows_of
from damcbr.dam.precedents.models.adaptive.logistic import logistic, logistic_fit
from damcbr.dam.precedents.models.adaptive.moves import Coefficients, Moves

DIRECTIONS = {"open": 1, "more": 1, "fewer": -1, "further_up": 1, "further_down": -1}
_PRIOR_PRECISION = 5.0  # a dam's own record outweighs the prior after a few dozen moves
_RING_PRECISION = 2.0  # a ring of easy days, on which the regressions had no doubt, shifts little
_SUREST_INCREASE = 0.95  # operators have reasons that no reading shows


def learn(moves: Moves, cases: Columns, prior: Coefficients) -> Coefficients:
    """The prior, moved as far as these cases justify."""
    learned = {}
    for name, (rows, outcomes) in examples(moves, cases, prior).items():
        start, signs = np.array([*prior[name].values()]), allowed_signs(moves, name, prior[name])
        fitted = logistic_fit(rows, outcomes, start, _PRIOR_PRECISION, signs)
        learned[name] = dict(zip(prior[name], fitted.tolist(), strict=True))
    return learned


def chances_of_at_least(moves: Moves, days: Columns, coefficients: Coefficients, shifts: np.ndarray) -> np.ndarray:
    """(days, rungs from the lowest to the highest): the chance of that move or a higher one."""
    features, held = _features(moves, days), days["held"]

    def reached(name: str, first: np.ndarray) -> np.ndarray:
        values, can_go_on = _at_rungs(moves, days, features, DIRECTIONS[name])
        return np.column_stack([first, logistic(_log_odds(coefficients[name], values)) * can_go_on]).cumprod(axis=1)

    up, down = logistic(_up_and_down(features, held, coefficients) + shifts)
    up = _SUREST_INCREASE * up
    down = (1 - up) * down * (held > 0)
    return np.column_stack([np.ones(len(held)), 1 - reached("further_down", down)[:, ::-1], reached("further_up", up)])


def residuals_of(moves: Moves, cases: Columns, coefficients: Coefficients) -> np.ndarray:
    """(cases, 4): what was done less its chance, for up and for down; then the variance of each.

    They are 0 where the question did not arise.
    """
    made, held = moves.made(cases), cases["held"]
    chances = logistic(_up_and_down(_features(moves, cases), held, coefficients))
    arose, done = np.array([held >= 0, _could_go_down(held, made)]), np.array([made > 0, made < 0])
    return np.column_stack([*arose * (done - chances), *arose * chances * (1 - chances)])


def shifts_by(residuals: np.ndarray, ring: np.ndarray) -> np.ndarray:
    """(up and down, days): the change of log-odds that best fits each day's ring, by one step of Newton's method.

    A case's weight falls evenly with its rank, from 1 for the nearest.
    """
    weights = np.linspace(1, 0, ring.shape[1], endpoint=False)
    padded = np.vstack([residuals, np.zeros(residuals.shape[1])])  # for the id -1
    sums = (weights @ padded.take(ring, axis=0)).T
    return sums[:2] / (sums[2:] + _RING_PRECISION)


def examples(moves: Moves, cases: Columns, prior: Coefficients) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each regression: the features of the occasions on which its question arose, and the answers."""
    features, made, held = _features(moves, cases), moves.made(cases), cases["held"]
    arose = {"open": held == 0, "more": held > 0 if "open" in prior else held >= 0, "fewer": _could_go_down(held, made)}
    found = {}
    for name, terms in prior.items():
        rung = made * DIRECTIONS[name]
        if name in arose:
            values, asked, answers = features, arose[name], rung > 0
        else:
            moved = np.flatnonzero((rung > 0) & (cases["held_age"] == 0))  # across a gap, it may be several days' moves
            values, can_go_on = _at_rungs(moves, rows_of(cases, moved), rows_of(features, moved), DIRECTIONS[name])
            beyond = rung[moved, None] - np.arange(1, len(moves.sizes))
            asked, answers = can_go_on & (beyond >= 0), beyond > 0
        rows = np.empty((len(terms), *asked.shape))
        for row, feature in zip(rows, terms, strict=True):
            row[:] = values[feature]
        found[name] = rows[:, asked].T, answers[asked]
    return found


def allowed_signs(moves: Moves, name: str, features: Iterable[str]) -> np.ndarray:
    """More water never argues for less release, even where a record suggests so because releases lower the level."""
    return np.array([DIRECTIONS[name] if feature in moves.water_features else 0 for feature in features])


def _could_go_down(held: np.ndarray, made: np.ndarray) -> np.ndarray:
    return (held > 0) & (made <= 0)


def _log_odds(coefficients: dict[str, float], features: Columns) -> np.ndarray:
    return sum((value * features[name] for name, value in coefficients.items()), np.zeros(1))


def _up_and_down(features: Columns, held: np.ndarray, coefficients: Coefficients) -> np.ndarray:
    """(2, days): the log-odds that the release goes up, and that it goes down if it does not."""
    up = _log_odds(coefficients["more"], features)
    if "open" in coefficients:
        up = np.where(held == 0, _log_odds(coefficients["open"], features), up)
    return np.array([up, _log_odds(coefficients["fewer"], features)])


def _features(moves: Moves, days: Columns) -> Columns:
    """An unknown feature is 0, which leaves it out of the sums."""
    known = {name: otherwise(values, 0.0) for name, values in moves.features(days).items()}
    return {"constant": np.ones(len(days["held"])), **known}


def _at_rungs(moves: Moves, days: Columns, features: Columns, direction: int) -> tuple[Columns, np.ndarray]:
    """For each day and each rung but the last: the features, and whether there is any release left to change."""
    rungs = direction * np.arange(1, len(moves.sizes))
    by_day = {name: values[:, None] for name, values in features.items()}
    by_rung = {name: otherwise(values, 0.0) for name, values in moves.rung_features(days, rungs).items()}
    return by_day | by_rung, moves.after(days, rungs) > 0
