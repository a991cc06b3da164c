"""What an adaptive case holds, what it votes for, and how much its vote weighs."""

import numpy as np
import pandas as pd

from damcbr.dam.precedents.columns import Columns, alike_rows, columns_of, rows_of, table_of
from damcbr.dam.precedents.models.adaptive.chances import chances_of_at_least, learn
from damcbr.dam.precedents.models.adaptive.gate_moves import GateMoves
from damcbr.dam.precedents.models.adaptive.moves import Coefficients, Moves
from damcbr.dam.precedents.models.adaptive.outflow_moves import OutflowMoves
from damcbr.dam.precedents.models.base import Fit, Model
from damcbr.dam.settings import DamSettings

_READINGS = ("rise", "rain", "inflow", "rule_curve")
_NEAR = 0.3  # within this distance, being nearer adds little weight
# Shares are whole parts of this, so a remote chance needs no precedent. It is odd, so no vote is ever tied.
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
        return table_of(days | self.moves.history(days), windows.index)

    def fit(self, cases: Columns) -> Fit:
        latest = rows_of(cases, slice(-self.moves.most_cases, None))
        return _ChanceFit(self.moves(latest), latest, self.prior)


class _ChanceFit(Fit):
    """A kind of case is a rung of the ladder of moves, counted from the lowest."""

    k = 20

    def __init__(self, moves: Moves, cases: Columns, prior: Coefficients) -> None:
        self.attributes = (moves.held_name, "level", *_READINGS)
        self._moves, self._coefficients = moves, learn(moves, cases, prior)
        self._unmoved = len(moves.sizes)
        self._rungs = np.arange(-self._unmoved, self._unmoved + 1)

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

    def kinds(self, cases: Columns) -> np.ndarray:
        return self._moves.made(cases) + self._unmoved

    def shares_by_kind(self, targets: Columns, present: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """A move that was never made gives its chance to the nearest that was, in its own direction if any was.

        That keeps the order of the moves, so the shares still shift upwards with the water.
        """
        chances = self._chances(targets)
        places = self._rungs + np.sign(self._rungs) * len(self._rungs)  # the two directions lie far from "no move"
        gaps = np.abs(places[:, None] - places[kinds])
        shares = np.zeros(present.shape)
        for rows, can in alike_rows(present):
            heirs = np.where(can, gaps, np.inf).argmin(axis=1)
            shares[rows] = chances[rows] @ np.eye(len(kinds))[heirs] * can
        return shares / _PARTS

    def closeness(self, distances: np.ndarray) -> np.ndarray:
        return 1 / (distances + _NEAR) ** 2

    def votes(self, targets: Columns, cases: Columns, ids: np.ndarray) -> np.ndarray:
        return self._moves.after(targets, self._moves.made(cases)[ids])

    def forecast(self, targets: Columns) -> tuple[np.ndarray, np.ndarray]:
        return self._moves.after(targets, self._rungs), self._chances(targets) / _PARTS

    def _chances(self, days: Columns) -> np.ndarray:
        """Of each rung, in whole parts."""
        at_least = np.rint(_PARTS * chances_of_at_least(self._moves, days, self._coefficients))
        return at_least - np.column_stack([at_least[:, 1:], np.zeros(len(at_least))])
