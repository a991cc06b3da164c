"""What is known of the reservoir on each day. No value here depends on a later day."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from damcbr.dam.projection.hydraulics import Hydraulics, gate_days, gate_delay

SOIL_SPAN = 30  # days
_SMALLEST_STEP = 0.002  # m; about what a gauge can tell


@dataclass(frozen=True, eq=False)
class State:
    """Arrays with a row for each day."""

    level: np.ndarray
    rain: np.ndarray
    soil: np.ndarray  # the rain that the ground still holds, mm
    gates: np.ndarray
    gate_delay: np.ndarray
    usual_step: np.ndarray  # the mean daily change of level over the long run, m
    noise: np.ndarray  # how unevenly the level has moved of late, m
    signs_in_metres: np.ndarray  # these three foretell the level, with weights of either sign
    signs_in_millimetres: np.ndarray
    unitless_signs: np.ndarray
    rain_factors: np.ndarray  # from 0 to 1; what may make rain count for more
    gate_factors: np.ndarray  # from 0 to 1; what may make a gate count for more
    unrest: np.ndarray  # above 0; what may make the next days harder to foretell, m

    def __getitem__(self, rows: np.ndarray) -> "State":
        return State(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def signs(self) -> np.ndarray:
        return np.hstack([self.signs_in_metres, self.signs_in_millimetres, self.unitless_signs])


def daily_state(days: pd.DataFrame, hydraulics: Hydraulics | None) -> State:
    level = days["level"].ffill().fillna(0).to_numpy()
    rain = _filled(days["rain"].to_numpy(), 20)
    gates = days["gates"].ffill().fillna(0).to_numpy()
    measured_rise = days["level"].diff().to_numpy()
    delay = np.zeros(len(days))
    telling_gates = gates
    if hydraulics:
        # With the release added back, the rise is the net inflow, which goes on whatever the gates do.
        delay = gate_delay(days["level"].diff(), days["gates"], hydraulics.drop_per_gate)
        measured_rise = measured_rise + hydraulics.drop_per_gate * gate_days(gates, _yesterday(gates), delay)
        telling_gates = _yesterday(gates)  # today's gates act through the hydraulics alone

    rise = _filled(measured_rise, 3)
    usual_step = _recent(np.abs(measured_rise), 365) + _SMALLEST_STEP
    trend = _recent(measured_rise, 5)
    recent_step = _recent(np.abs(measured_rise), 10)
    jerk = np.abs(measured_rise - _yesterday(measured_rise))
    recent_jerk = _recent(jerk, 10)
    choppy = np.minimum(recent_jerk / (recent_step + 1e-4), 2)  # a choppy level's last rise does not go on
    recent_gain = _recent(np.maximum(measured_rise, 0), 7)
    rising = recent_gain / (recent_gain + usual_step / 2)

    # The median keeps a mistyped level from setting the marks.
    steady_level = _median(days["level"].ffill().to_numpy(), 5)
    two_years = pd.Series(steady_level).rolling(730, min_periods=1)
    headroom = np.nan_to_num(two_years.max().to_numpy() - level)
    depth = np.nan_to_num(level - two_years.min().to_numpy())
    full = np.exp(-np.maximum(headroom, 0) / (6 * usual_step))
    empty = np.exp(-np.maximum(depth, 0) / (6 * usual_step))
    jump = np.nan_to_num(level - steady_level)
    spike = jump - np.clip(jump, -6 * usual_step, 6 * usual_step)

    month_rain = _recent(rain, 20)
    wet = month_rain / (month_rain + _recent(rain, 365) + 0.1)
    dry = np.exp(-(rain + _yesterday(rain)) / 5)
    spilling = (telling_gates > 0).astype(float)
    season = days.index.day_of_year.to_numpy() * 2 * np.pi / 365.25
    sine, cosine = np.sin(season), np.cos(season)
    measured_level = days["level"].to_numpy()

    return State(
        level=measured_level,
        rain=rain,
        soil=_recent(rain, SOIL_SPAN) * (SOIL_SPAN + 1) / 2,
        gates=gates,
        gate_delay=delay,
        usual_step=usual_step,
        noise=recent_jerk + usual_step / 5,
        signs_in_metres=_columns(
            rise,
            _yesterday(rise),
            trend,
            _median(rise, 7),
            np.maximum(rise, 0),
            rise * choppy,
            rise * full,
            rise * spilling,
            rise * dry,
            trend * choppy,
            spike,
            headroom,
            level - _recent(measured_level, 60),
            (level - _recent(measured_level, 15)) * (1 - spilling),
        ),
        signs_in_millimetres=_columns(rain, _yesterday(rain), _recent(rain, 7), rain * wet, rain * spilling),
        unitless_signs=_columns(
            full, empty, wet, telling_gates, _yesterday(telling_gates), _recent(spilling, 10), sine, cosine
        ),
        rain_factors=_columns(wet, 1 - full, rising * (1 - full), 1 - spilling, (1 + sine) / 2, (1 - sine) / 2),
        gate_factors=_columns(full, rising),
        unrest=_columns(usual_step, recent_jerk, _recent(jerk, 40), _recent(jerk, 3), np.abs(rise)),
    )


def _recent(values: np.ndarray, span: int) -> np.ndarray:
    """The mean of the known values, with weights that fade over `span` days; 0 until there is one."""
    return np.nan_to_num(pd.Series(values).ewm(span=span).mean().to_numpy())


def _filled(values: np.ndarray, span: int) -> np.ndarray:
    return np.where(np.isnan(values), _recent(values, span), values)


def _yesterday(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values[:1], values[:-1]])


def _median(values: np.ndarray, width: int) -> np.ndarray:
    """Of the last `width` days, an odd number. Several times faster than pandas' rolling median."""
    windows = sliding_window_view(np.pad(values, (width - 1, 0), mode="edge"), width)
    return np.sort(windows, axis=1)[:, width // 2]


def _columns(*columns: np.ndarray) -> np.ndarray:
    return np.array(columns).T
