"""`paper`: the model of Mohsin et al. Level, lagged rain and ΔWL, scaled to their range; the five nearest vote."""

import numpy as np

from damcbr.dam.arrays import otherwise
from damcbr.dam.precedents.columns import Columns
from damcbr.dam.precedents.models.base import FittedModel, Model


class PaperModel(Model):
    by_majority = True

    @property
    def readings(self) -> dict[str, str]:
        lags = range(1, self.settings.rain_lags + 1)
        rains = {f"rain_{lag}": f"rain_lag_{lag}" for lag in lags}
        return {**rains, "change": "rise"}

    def fit(self, cases: Columns) -> FittedModel:
        return _RangeFit({"level": "level", **self.readings}, cases, self.by_flow)


class _RangeFit(FittedModel):
    k = 5

    def __init__(self, labels: dict[str, str], cases: Columns, by_flow: bool) -> None:
        self.attributes, self._columns, self._by_flow = tuple(labels.values()), list(labels), by_flow
        values = self._values(cases)
        self._lows = np.fmin.reduce(values)
        spans = np.fmax.reduce(values) - self._lows
        self._spans = np.where(spans > 0, spans, 1)

    def vectors(self, days: Columns) -> np.ndarray:
        return (self._values(days) - self._lows) / self._spans

    def votes(self, targets: Columns, cases: Columns, ids: np.ndarray) -> np.ndarray:
        released = cases["release"][ids]
        if not self._by_flow:
            return released
        return np.maximum(otherwise(targets["held"][:, None] + (released - cases["held"][ids]), released), 0)

    def _values(self, days: Columns) -> np.ndarray:
        return np.column_stack([days[name] for name in self._columns])
