"""The moves of a dam with flows and no gates: changes in the logarithm of its outflow."""

import numpy as np

from damcbr.dam.arrays import earlier, otherwise
from damcbr.dam.precedents.cases import small_outflow
from damcbr.dam.precedents.columns import Columns
from damcbr.dam.precedents.models.adaptive.moves import Moves, recent_mean
from damcbr.dam.precedents.models.adaptive.priors import OUTFLOW_PRIOR

_WEEK = 7
_RECENT_HALF_LIFE = 7  # days
_HABIT_HALF_LIFE = 10  # weeks
_LARGEST_HABIT = 0.3  # so that one flood makes no habit
_LEAST_MOVE = 0.02
_USUAL_MOVE = 0.1


class OutflowMoves(Moves):
    sizes = np.array([_LEAST_MOVE, 0.04, 0.08, 0.16, 0.28, 0.44, 0.66, 1.0, 1.5, 2.3])
    prior = OUTFLOW_PRIOR
    water_features = frozenset({"surplus", "rise", "fullness"})
    held_name = "outflow"
    most_cases = 1825

    @staticmethod
    def history(windows: Columns) -> Columns:
        held, is_fresh = windows["held"], windows["held_age"] == 0
        small = small_outflow(np.where(is_fresh, held, np.nan))
        last_move = np.where(is_fresh, np.log((held + small) / (earlier(held) + small)), np.nan)
        sizes = np.abs(last_move)
        volatility, activity = recent_mean(np.column_stack([sizes, np.sign(sizes // _LEAST_MOVE)]), _RECENT_HALF_LIFE).T
        weeks = np.append(last_move, np.full(-len(held) % _WEEK, np.nan)).reshape(-1, _WEEK)
        habit = recent_mean(weeks.clip(-_LARGEST_HABIT, _LARGEST_HABIT), _HABIT_HALF_LIFE).ravel()[: len(held)]
        return {
            "small_outflow": small,
            "largest_outflow": np.fmax.accumulate(held),
            "last_move": last_move,
            "earlier_move": earlier(last_move),
            "recent_outflow": recent_mean(held, _RECENT_HALF_LIFE),
            "volatility": volatility,
            "activity": activity,
            "weekday_habit": earlier(habit, _WEEK - 1),  # a move shows as `last_move` on the day after it
        }

    def features(self, days: Columns) -> Columns:
        scales, small = self.scales, days["small_outflow"]
        return {
            "surplus": np.arcsinh(np.log((np.maximum(days["inflow"], 0) + small) / (days["held"] + small))),
            "rise": scales.in_steps(days["rise"]),
            "fullness": scales.fullness(otherwise(days["level"], days["last_level"])),
            "outflow": self.held_attribute(days) / 2 - 2,
            "above_recent": np.arcsinh(np.log((days["held"] + small) / (days["recent_outflow"] + small)) / _USUAL_MOVE),
            "last_move": np.arcsinh(days["last_move"] / _USUAL_MOVE),
            "earlier_move": np.arcsinh(days["earlier_move"] / _USUAL_MOVE),
            "weekday_habit": np.arcsinh(2 * days["weekday_habit"] / _USUAL_MOVE),
            "volatility": np.log(days["volatility"] / _USUAL_MOVE + 0.1),
            "activity": 4 * days["activity"] - 2,
        }

    def rung_features(self, days: Columns, rungs: np.ndarray) -> Columns:
        return {"rung": np.abs(rungs) - 2.0}

    def size(self, days: Columns) -> np.ndarray:
        return np.log((days["release"] + days["small_outflow"]) / (days["held"] + days["small_outflow"]))

    def after(self, days: Columns, rungs: np.ndarray) -> np.ndarray:
        return _moved(days, self.size_of(rungs))

    def repeated(self, days: Columns, cases: Columns, ids: np.ndarray) -> np.ndarray:
        return _moved(days, otherwise(self.size(cases)[ids], 0.0))

    def habits(self, days: Columns) -> list[np.ndarray]:
        features = self.features(days)
        return [features[name] for name in ("last_move", "weekday_habit", "activity")]

    def held_attribute(self, days: Columns) -> np.ndarray:
        return 2 * np.log1p(days["held"] / days["small_outflow"])


def _moved(days: Columns, sizes: np.ndarray) -> np.ndarray:
    """The outflow after moves of these sizes, in m³/s.

    A ratio that suited a small outflow would make a flood of a large one, so no vote passes all precedent.
    """
    held, small = days["held"][:, None], days["small_outflow"][:, None]
    most = np.fmax.reduce([days["held"], days["largest_outflow"], days["inflow"]])[:, None]
    return (held + (held + small) * np.expm1(sizes)).clip(0, most)
