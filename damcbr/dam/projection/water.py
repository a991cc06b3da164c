"""The water model walked forward through a record. It is refitted on a fixed schedule, from earlier rows only."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from damcbr.dam.arrays import otherwise
from damcbr.dam.projection.ensemble import Ensemble
from damcbr.dam.projection.forecasts import MAX_DAYS, Forecast, KeptForecasts, seconds_since
from damcbr.dam.projection.hydraulics import Hydraulics
from damcbr.dam.projection.period import Period
from damcbr.dam.projection.physics import Physics
from damcbr.dam.projection.present import Present
from damcbr.dam.projection.series import Series
from damcbr.errors import InputError

_SHORTEST_PERIOD, _LONGEST_PERIOD = 14, 365  # days
_PERIODS_KEPT = 4


class Water:
    """`days` has a row for every calendar day. Rows are positions in it. A row's result is the same in any batch.

    `by_gates` is for a backtest that is given the real gates. They tell more than spot values of the flows do.
    What the water `like` it has learned from the same earlier rows is not learned again.
    """

    def __init__(
        self,
        days: pd.DataFrame,
        hydraulics: Hydraulics | None = None,
        forecasts: pd.DataFrame | None = None,
        *,
        by_gates: bool = False,
        like: "Water | None" = None,
    ) -> None:
        if not len(days):
            raise InputError("There are no readings to project the level from. Import some first.")
        self.dates, self.series, self.hydraulics = days.index, Series.of(days), hydraulics or Hydraulics()
        self._kept = {quantity: KeptForecasts(forecasts, quantity, days.index[0]) for quantity in ("rain", "inflow")}
        self.refits = _refit_rows(self.series)
        # Not a method: that would be a cycle, and a replay makes hundreds of these before cycles are collected.
        fit = partial(_fit, self.series, self.hydraulics, self._kept, self.refits, by_gates, like)
        self._period = lru_cache(_PERIODS_KEPT)(fit)

    def period(self, row: int) -> Period:
        return self._period(int(np.searchsorted(self.refits, row % len(self.series), side="right")) - 1)

    def periods(self, rows: np.ndarray) -> Iterator[tuple[Period, np.ndarray]]:
        """Each period that holds some of these rows, and their places among them."""
        numbers = np.searchsorted(self.refits, rows, side="right") - 1
        for number in np.unique(numbers):
            yield self._period(int(number)), np.flatnonzero(numbers == number)

    def physics(self, row: int = -1) -> Physics:
        """The physics in force on this row."""
        return self.period(row).physics

    def kept_forecast(self, rows: ArrayLike, leads: int, asked: ArrayLike | None = None) -> Forecast:
        """The newest forecasts issued by the time `asked`, which by default is the start of each row's day."""
        rows = self._positions(rows)
        seconds = None if asked is None else np.broadcast_to(seconds_since(self.dates[0], asked), rows.shape)
        (rain, rain_issued), (inflow, inflow_issued) = (
            kept.known(rows, leads, seconds) for kept in self._kept.values()
        )
        newest = np.fmax.reduce(np.fmax(rain_issued, inflow_issued), axis=1)
        return Forecast(rain, inflow, issued=self.dates[0].to_datetime64() + newest.astype("timedelta64[s]"))

    def ensembles(
        self,
        rows: ArrayLike,
        leads: int = 5,
        forecast: Forecast | None = None,
        *,
        level: ArrayLike | None = None,
        rain: ArrayLike | None = None,
        inflow: ArrayLike | None = None,
        decided: bool = False,
        present: Present | None = None,
    ) -> Iterator[Ensemble]:
        """One ensemble for each period that holds some of these rows, which may repeat.

        With no `forecast`, the kept ones are used. `level`, `rain` and `inflow` replace each row's own reading. A row's
        own decision is never seen, unless it is `decided`: then holding goes on with it.
        """
        rows = self._positions(rows)
        forecast = forecast or self.kept_forecast(rows, leads)
        rain_to_come, inflow_to_come = (forecast.amounts(quantity, len(rows), leads) for quantity in self._kept)
        readings = {"level": level, "rain": rain, "inflow": inflow}
        replaced = {
            name: np.broadcast_to(np.asarray(values, float), rows.shape)
            for name, values in readings.items()
            if values is not None
        }
        for period, places in self.periods(rows):
            own = {
                name: values[places] for name, values in replaced.items() if name != "inflow" or period.physics.balanced
            }
            state = replace(period.balance.state[rows[places] - period.first], **own)
            to_come = Forecast(rain_to_come[places], inflow_to_come[places], forecast.certain)
            if present is None:
                yield period.ensemble(places, rows[places], state, to_come, leads, decided)
            else:
                yield period.ensemble_now(places, rows[places], state, to_come, leads, present)

    def inflow_before(self, rows: np.ndarray, days: int) -> np.ndarray:
        """On so many days before each row, as (row, day): the record's, else the balance's."""
        inflows = np.full((len(rows), days), np.nan)
        for period, places in self.periods(rows):
            before = rows[places, None] - np.arange(1, days + 1)
            by_balance = (
                period.balance.came[np.maximum(before - period.first, 0)] if period.physics.balanced else np.nan
            )
            inflows[places] = np.where(before < 0, np.nan, otherwise(self.series.inflow[before.clip(0)], by_balance))
        return inflows

    def _positions(self, rows: ArrayLike) -> np.ndarray:
        return np.arange(len(self.series))[np.atleast_1d(np.asarray(rows, int))]


def _fit(
    series: Series,
    hydraulics: Hydraulics,
    kept: dict[str, KeptForecasts],
    refits: list[int],
    by_gates: bool,
    like: Water | None,
    number: int,
) -> Period:
    start, stop = [*refits, len(series)][number : number + 2]
    similar = like.period(start) if like and like.hydraulics == hydraulics and start in like.refits else None
    # A backtest needs the releases that followed the period's last row.
    return Period(series, hydraulics, kept, start, stop + MAX_DAYS, by_gates, similar)


def _refit_rows(series: Series) -> list[int]:
    """Often at first, and less often as one more day matters less. It starts again when a new quantity is recorded."""
    recorded = np.isfinite([series.level, series.rain, series.gates, series.inflow, series.outflow, series.spill])
    restarts = sorted({0, *((recorded.argmax(axis=1) // _SHORTEST_PERIOD + 1) * _SHORTEST_PERIOD).tolist()})
    rows = []
    for restart, end in zip(restarts, [*restarts[1:], len(series)], strict=True):
        row = restart
        while row < min(end, len(series)):
            rows.append(row)
            row += min(max((row - restart) // 8, _SHORTEST_PERIOD), _LONGEST_PERIOD)
    return rows
