"""The record as it looked at chosen moments, and what followed them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from damcbr.dam.arrays import Rows, known, latest, otherwise
from damcbr.dam.inflow.catchment import Catchment
from damcbr.dam.inflow.integral import Integral, each_row, filled
from damcbr.dam.inflow.windows import Windows

COMMON_RAIN = 0.15  # mm an hour, or 1,300 a year: taken for a catchment until its record says otherwise
_SETTLING = 240  # hours of record that weigh as much as the first guess of a mean
_NOISE, _NOISE_STEPS = 6, 48  # times the median zigzag of so many steps
_YEAR = 8760  # hours
_WETTEST = 4  # times the common rain
_TRICKLE = 1e-9  # m³/s; keeps a dry record from dividing by zero


class Climate(NamedTuple):
    """The means of a record."""

    inflow: float  # m³/s
    hours: float  # for which the inflow is known
    rain: float  # mm an hour


@dataclass(frozen=True, eq=False)
class Moments(Rows):
    """What was known at each moment. The series are (row, past window), in m³/s and mm an hour."""

    inflow: np.ndarray
    rain: np.ndarray
    upstream: np.ndarray  # NaN throughout where none is known
    gauged: np.ndarray  # whether any of the last two days' rain is known
    usual_inflow: np.ndarray
    usual_rain: np.ndarray
    noise: np.ndarray  # m³/s; a change of the inflow within this may be the gauge's

    def without_rain(self) -> Self:
        return replace(self, rain=np.zeros(self.rain.shape))


class Sequels(NamedTuple):
    """What followed each moment, as (row, lead)."""

    inflow: np.ndarray  # m³/s; NaN is unknown
    rain: np.ndarray  # mm an hour
    upstream: np.ndarray  # m³/s: the change of the release above


class Flows:
    """A catchment's series, which can be read over any windows."""

    def __init__(self, catchment: Catchment) -> None:
        self.hours, self._latest = catchment.hours, latest(catchment.inflow)
        self.steps = np.diff(self.hours, prepend=self.hours[:1])
        self.inflow = Integral(self.hours, catchment.inflow[1:])
        self.rain = Integral(self.hours, catchment.rain[1:] / self.steps[1:])
        self.upstream = Integral(self.hours, catchment.upstream[1:])

    @cached_property
    def climate(self) -> Climate:
        if not len(self.hours):
            return Climate(0.0, 0.0, COMMON_RAIN)
        whole = self.hours[[0, -1]]
        (volume, hours), (rain, rain_hours) = (np.ravel(series.sums(whole)) for series in (self.inflow, self.rain))
        mean = abs(volume) / max(hours, 1)
        if not rain_hours:
            return Climate(mean, hours, COMMON_RAIN * self._wetness(mean, hours))
        return Climate(mean, hours, (rain + COMMON_RAIN * _SETTLING) / (rain_hours + _SETTLING))

    def _wetness(self, mean: float, hours: float) -> float:
        """How many times wetter than a whole year the record was, by its low days. Some weeks may be mostly flood."""
        if not 24 < hours < _YEAR or not mean:
            return 1.0
        days = known(self.inflow.means(np.arange(self.hours[0], self.hours[-1], 24)))
        low = np.clip(np.quantile(days, 0.25) if len(days) else mean, mean / _WETTEST, mean)
        return float((mean / low) ** (1 - hours / _YEAR))

    def moments(
        self,
        rows: np.ndarray,
        windows: Windows,
        climate: Climate,
        inflow: np.ndarray | float = np.nan,
        rain: np.ndarray | float = np.nan,
    ) -> Moments:
        """The moments of these rows. Where finite, `inflow` is the row's own, and `rain` its last 24 hours'."""
        bounds = self.hours[rows, None] + windows.before
        flows, rains = self.inflow.means(bounds), self.rain.means(bounds)
        flows[:, -1] = otherwise(flows[:, -1], self._latest[rows])
        own = -windows.before[1:] < np.maximum(self.steps[rows, None], windows.step) - windows.step / 2
        typed = np.reshape(inflow, (-1, 1))
        flows = otherwise(filled(np.where(own & np.isfinite(typed), typed, flows)), 0.0)
        rains = _with_last_day(rains, np.reshape(rain, (-1, 1)), windows)

        lately = np.abs(each_row(flows, windows.last(np.inf)))
        usual = (climate.inflow * climate.hours + lately * _SETTLING) / (climate.hours + _SETTLING)
        return Moments(
            inflow=flows,
            rain=np.maximum(otherwise(rains, climate.rain), 0),
            upstream=filled(self.upstream.means(bounds)),
            gauged=np.isfinite(rains[:, windows.last(48) > 0]).any(axis=1),
            usual_inflow=usual + _TRICKLE,
            usual_rain=np.full(len(rows), climate.rain),
            noise=self._noise(rows, windows.step),
        )

    def _noise(self, rows: np.ndarray, step: float) -> np.ndarray:
        """The noise before these rows, from the moves that were at once reversed. A flood makes few of those."""
        moves = np.diff(self.inflow.means(self.hours[rows, None] - step * np.arange(_NOISE_STEPS, 0, -1)))
        first, second = moves[:, :-1], moves[:, 1:]
        zigzags = np.where(first * second < 0, np.minimum(np.abs(first), np.abs(second)), 0)
        return _NOISE * np.median(zigzags, axis=1)


def _with_last_day(rain: np.ndarray, total: np.ndarray, windows: Windows) -> np.ndarray:
    """The rain with its last 24 hours brought to a total in mm: what is added falls evenly, and less falls in scale."""
    if np.isnan(total).all():
        return rain
    weights, fallen = windows.last(24), otherwise(rain, 0.0)
    mean, wanted = each_row(fallen, weights)[:, None], total / 24
    changed = np.where(wanted >= mean, fallen + wanted - mean, fallen * wanted / np.where(mean > 0, mean, 1))
    return np.where((weights > 0) & np.isfinite(total), changed, rain)
