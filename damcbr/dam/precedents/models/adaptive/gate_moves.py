"""The moves of a dam with gates, in gate steps."""

import numpy as np

from damcbr.dam.arrays import earlier, latest, otherwise
from damcbr.dam.precedents.columns import Columns, days_since
from damcbr.dam.precedents.models.adaptive.moves import Moves, recent_mean
from damcbr.dam.precedents.models.adaptive.priors import GATE_PRIOR
from damcbr.dam.precedents.models.adaptive.scales import quantile

_RECENT_RISE_HALF_LIFE = 3  # days
_WETNESS_HALF_LIFE = 10  # days; about how long a catchment stays wet
_LATE_INFLOW_HALF_LIFE = 1  # days
_LONG_SHUT = 300  # days
_MANY_STEPS = 4  # few records show more, and a trend carried beyond them closes too readily


class GateMoves(Moves):
    sizes = np.array([1.0, 2, 3, 4, 5, 6, 8, 12, 20])
    prior = GATE_PRIOR
    water_features = frozenset(
        {"fullness", "above_spilling_level", "above_opening_level", "above_move_level"}
        | {"rise", "filling", "water", "surge"}
        | {"last_rise", "last_filling", "recent_rise", "last_water", "recent_water"}
    )
    held_name = "gates_before"
    most_cases = 7300

    def __init__(self, cases: Columns) -> None:
        super().__init__(cases)
        spilling, moves = cases["level"][cases["release"] > 0], np.abs(cases["release"] - cases["held"])
        moves = moves[moves > 0]
        self._spilling_level = quantile(spilling, 0.5) if len(spilling) else self.scales.high_water
        self._gate_step = quantile(moves, 0.25) if len(moves) else 1.0  # over 1 where gates are worked in pairs

    @staticmethod
    def history(windows: Columns) -> Columns:
        # What is said of the gates stops at the day before yesterday, so it stays true when yesterday's are edited.
        gates = earlier(windows["held"])
        since_open = np.where(np.maximum.accumulate(gates > 0), days_since(gates > 0), _LONG_SHUT)
        opened = (windows["held"] == 0) & (windows["release"] > 0)
        moved = np.abs(windows["release"] - windows["held"]) > 0
        rain, inflow = recent_mean(np.column_stack([windows["rain"], windows["inflow"]]), _WETNESS_HALF_LIFE).T
        return {
            "opening_level": earlier(latest(np.where(opened, windows["level"], np.nan))),
            "move_level": earlier(latest(np.where(moved, windows["level"], np.nan))),
            "inflow_lately": earlier(recent_mean(windows["inflow"], _LATE_INFLOW_HALF_LIFE)),
            "recent_rise": earlier(recent_mean(windows["rise"], _RECENT_RISE_HALF_LIFE)),
            "recent_rain": earlier(rain),
            "recent_inflow": earlier(inflow),
            "earlier_gates": gates,
            "most_gates": np.fmax.accumulate(gates),
            "days_since_open": np.minimum(since_open + 2, _LONG_SHUT),
            "days_since_shut": days_since(gates == 0) + 2,
            "days_since_move": days_since(np.abs(gates - earlier(gates)) > 0) + 2,
        }

    def features(self, days: Columns) -> Columns:
        scales, level, held = self.scales, otherwise(days["level"], days["last_level"]), days["held"] / self._gate_step
        rise, last_rise = scales.in_steps(days["rise"]), scales.in_steps(days["last_rise"])
        water, last_water, recent_water = np.zeros((3, len(level)))
        for name in scales.water:
            recent = days[f"recent_{name}"]
            water += otherwise(scales.wetness(name, otherwise(days[name], recent)), 0) / len(scales.water)
            last_water += otherwise(scales.wetness(name, days[f"last_{name}"]), 0) / len(scales.water)
            recent_water += otherwise(scales.wetness(name, recent), 0) / len(scales.water)
        return {
            "fullness": scales.fullness(level),
            "above_spilling_level": scales.in_steps(level - self._spilling_level, 3),
            "above_opening_level": scales.in_steps(level - days["opening_level"], 2),
            "above_move_level": scales.in_steps(level - days["move_level"], 2),
            "rise": rise,
            "last_rise": last_rise,
            "filling": np.maximum(rise, 0),
            "last_filling": np.maximum(last_rise, 0),
            "recent_rise": scales.in_steps(days["recent_rise"]),
            "water": water,
            "surge": scales.surge(days["inflow"], days["inflow_lately"]),
            "last_water": last_water,
            "recent_water": recent_water,
            **self._position(held, days["most_gates"]),
            "many_gates": np.log(np.maximum(held, 1)),
            **self._last_move(days),
            "time_shut": np.log(days["days_since_open"]) - 3,
            "time_open": np.log(days["days_since_shut"]) - 1.5,
        }

    def rung_features(self, days: Columns, rungs: np.ndarray) -> Columns:
        most = np.fmax(days["most_gates"], days["held"])
        return self._position(self.after(days, rungs) / self._gate_step, most[:, None])

    def size(self, days: Columns) -> np.ndarray:
        steps = (days["release"] - days["held"]) / self._gate_step
        return np.sign(steps) * np.ceil(np.abs(steps))

    def after(self, days: Columns, rungs: np.ndarray) -> np.ndarray:
        return np.maximum(days["held"][:, None] + self.size_of(rungs) * self._gate_step, 0)

    def repeated(self, days: Columns, cases: Columns, ids: np.ndarray) -> np.ndarray:
        moves = otherwise(cases["release"][ids] - cases["held"][ids], 0.0)
        return np.maximum(days["held"][:, None] + moves, 0)

    def habits(self, days: Columns) -> list[np.ndarray]:
        return [0.5 * values for values in self._last_move(days).values()]

    def held_attribute(self, days: Columns) -> np.ndarray:
        return 4 * np.log1p(days["held"] / self._gate_step)

    def _last_move(self, days: Columns) -> Columns:
        """Yesterday's move, and for how long there has been none."""
        move = (days["held"] - days["earlier_gates"]) / self._gate_step
        unmoved = np.where(move == 0, days["days_since_move"], 1)
        return {"last_move": np.arcsinh(move), "time_unmoved": np.log(unmoved) - 1}

    def _position(self, steps: np.ndarray, most_gates: np.ndarray) -> Columns:
        """Where so many gate steps lie between shut and the widest opening on record."""
        return {
            "gates": np.log(steps.clip(1, _MANY_STEPS)),
            "one_step": steps <= 1,
            "all_gates": steps >= np.maximum(most_gates / self._gate_step, 2),
        }
