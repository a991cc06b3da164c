"""What an adaptive case holds, what it votes for, and how the nearest cases bear on the chances."""

import numpy as np
import pandas as pd

from damcbr.dam.arrays import earlier, latest, otherwise
from damcbr.dam.precedents.cases import hash_keys, relative_change
from damcbr.dam.precedents.columns import Columns, columns_of, rows_of, table_of
from damcbr.dam.precedents.models.adaptive.chances import chances_of_at_least, learn, residuals_of, shifts_by
from damcbr.dam.precedents.models.adaptive.gate_moves import GateMoves
from damcbr.dam.precedents.models.adaptive.moves import Coefficients, Moves
from damcbr.dam.precedents.models.adaptive.outflow_moves import OutflowMoves
from damcbr.dam.precedents.models.base import AdaptingFit, FittedModel, Model
from damcbr.dam.settings import DamSettings

_READINGS = ("rise", "rain", "inflow", "rule_curve")
_EVE_WEIGHTS = np.array([1, 1, 0.5, 0.6, 0.6, 0])  # yesterday's weather says less of today than its level does
# Chances are whole parts of this, so a remote one is none. It is odd, so no vote is ever tied.
_PARTS = 999


class AdaptiveModel(Model):
    def __init__(self, settings: DamSettings, by_flow: bool = False) -> None:
        super().__init__(settings, by_flow)
        self.moves: type[Moves] = OutflowMoves if by_flow else GateMoves
        self.prior = self.moves.prior

    @property
    def readings(self) -> dict[str, str]:
        return {name: name for name in _READINGS}

    def with_history(self, windows: pd.DataFrame) -> pd.DataFrame:
        days = columns_of(windows)
        eve = {f"last_{name}": earlier(days[name]) for name in ("rise", "rain", "inflow")}
        eve["last_level"] = earlier(latest(days["level"]))
        return table_of(days | eve | self.moves.history(days), windows.index)

    def fit(self, cases: Columns) -> FittedModel:
        latest = rows_of(cases, slice(-self.moves.most_cases, None))
        return _ChanceFit(self.moves(latest), latest, self.prior)


class _ChanceFit(AdaptingFit):
    k = 10
    ring_size = 5

    def __init__(self, moves: Moves, cases: Columns, prior: Coefficients) -> None:
        self.attributes = (moves.held_name, "level", *_READINGS)
        self._moves, self._coefficients = moves, learn(moves, cases, prior)
        self._rungs = np.arange(-len(moves.sizes), len(moves.sizes) + 1)

    def vectors(self, days: Columns) -> np.ndarray:
        scales = self._moves.scales
        attributes = [
            self._moves.held_attribute(days),
            0.7 * scales.fullness(days["level"]),
            0.8 * scales.in_steps(days["rise"]),
            0.5 * scales.wetness("rain", days["rain"]),
            0.5 * scales.wetness("inflow", days["inflow"]),
            0.4 * scales.in_steps(days["level"] - days["rule_curve"], 5),
        ]
        return np.column_stack(attributes)

    def votes(self, targets: Columns, cases: Columns, ids: np.ndarray) -> np.ndarray:
        return self._moves.repeated(targets, cases, ids)

    def ring(self, days: Columns) -> tuple[np.ndarray, np.ndarray]:
        eve = days | {name: days[f"last_{name}"] for name in ("level", "rise", "rain", "inflow")}
        eve["change"] = relative_change(eve["level"], eve["rise"])
        vectors = np.column_stack([_EVE_WEIGHTS * self.vectors(eve), *self._moves.habits(days)])
        return otherwise(vectors, 0.0), hash_keys(eve)

    def residuals(self, cases: Columns) -> np.ndarray:
        return residuals_of(self._moves, cases, self._coefficients)

    def chances(self, targets: Columns, residuals: np.ndarray, ring: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        at_least = chances_of_at_least(self._moves, targets, self._coefficients, shifts_by(residuals, ring))
        parts = np.rint(_PARTS * at_least).astype(int)
        return self._moves.after(targets, self._rungs), -np.diff(parts, axis=1, append=0) / _PARTS
