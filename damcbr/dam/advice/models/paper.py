"""`paper`: the model of Mohsin et al. Level, lagged rain and ΔWL, scaled to their range; the five nearest vote."""

import numpy as np
import pandas as pd

from damcbr.cbr.votes import equal_weights, majority
from damcbr.dam.advice.models.base import Fit, Model


class PaperModel(Model):
    def fit(self, cases: pd.DataFrame) -> Fit:
        lags = range(1, self.settings.rain_lags + 1)
        rains = {f"rain_{lag}": f"rain_lag_{lag}" for lag in lags}
        return _RangeFit({"level": "level", **rains, "change": "rise"}, cases)

    def choose(self, targets: pd.DataFrame, votes: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return majority(votes, shares)


class _RangeFit(Fit):
    k = 5

    def __init__(self, labels: dict[str, str], cases: pd.DataFrame) -> None:
        self.attributes, self._columns = tuple(labels.values()), list(labels)
        values = cases[self._columns].to_numpy()
        self._lows = np.fmin.reduce(values)
        spans = np.fmax.reduce(values) - self._lows
        self._spans = np.where(spans > 0, spans, 1)

    def vectors(self, windows: pd.DataFrame) -> np.ndarray:
        return (windows[self._columns].to_numpy() - self._lows) / self._spans

    def ballots(
        self, targets: pd.DataFrame, cases: pd.DataFrame, ids: np.ndarray, distances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        return cases.gates.to_numpy()[ids], equal_weights(ids)
