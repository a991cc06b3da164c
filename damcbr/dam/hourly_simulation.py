"""A simulated dam with crest gates, read every hour or more often. It makes the hourly sample and benchmark inputs.

`python -m damcbr.dam.hourly_simulation` rewrites the sample.
"""

import numpy as np
import pandas as pd

from damcbr.bundled import SAMPLE_DATA
from damcbr.dam.control.procedure_table import Article
from damcbr.dam.settings import DamSettings

GATE_COUNT, GATE_WIDTH, GATE_HEIGHT, GATE_COEFFICIENT = 5, 10.0, 8.0, 2.0
CREST_LEVEL, LOWEST_LEVEL, WARNING_LEVEL, DANGER_LEVEL = 140.0, 144.0, 151.0, 152.0
POOL_AREA = 18.0  # km²
SAFE_FLOW = 1500.0  # m³/s
TRAVEL_HOURS = 4  # from the dam to the gauge below
HOURLY_SAMPLE_SETTINGS = DamSettings(
    name="Hourly sample dam",
    gate_count=GATE_COUNT,
    alert_level=150.0,
    warning_level=WARNING_LEVEL,
    danger_level=DANGER_LEVEL,
    lowest_level=LOWEST_LEVEL,
    safe_flow=SAFE_FLOW,
    rule_curve=((1, 15, 149.5), (4, 1, 148.5), (7, 15, 147.0), (11, 15, 147.0)),
    pool_area=POOL_AREA,
    flow_timing="mean",
    crest_level=CREST_LEVEL,
    gate_width=GATE_WIDTH,
    gate_height=GATE_HEIGHT,
    gate_coefficient=GATE_COEFFICIENT,
    procedure=(
        Article(level_from=151.5, trend="rising", at_least="80%", note="Article 9"),
        Article(level_to=LOWEST_LEVEL, at_most="100%", note="Article 4"),
    ),
    # Short leads, because the time of a sample stands still and a longer one would never run.
    warning_list=(("Ferry", "radio 2", 25), ("Police", "radio 4", 20), ("Sirens", "control desk", 15)),
)
LIFT_COLUMNS = [f"gate_{gate}_lift" for gate in range(1, GATE_COUNT + 1)]
SAMPLE_SEED, SAMPLE_HOURS = 27, 10_371  # ends on the rising limb of the record's largest flood
FORECAST_HOURS, FORECAST_MEMBERS = 48, 4

_CATCHMENT_AREA, _SIDE_AREA = 1100.0, 200.0  # km², above the dam and between it and the gauge
_SOIL_CAPACITY = 160.0  # mm
_TURBINE_FLOW = 110.0  # m³/s at most
_LIFT_STEP = 0.5  # m
_GATE_ORDER = (2, 1, 3, 0, 4)  # from the middle outwards
_ISSUE_EVERY = 6  # hours
_STORM_RAIN = 130.0  # mm in 48 hours, from which the forecasts are kept
_LAST_HOURS = 72


def simulate_hours(hours: int, seed: int, start: str = "2022-09-01", minutes: int = 60) -> pd.DataFrame:
    """Telemetry as a file holds it, with a row every so many minutes. A seed has the same weather at any step.

    The level and the lifts, in m, are read at the row's time, and the gates move just after a reading. Rain, in mm, and
    the flows, in m³/s, are those of the interval that ends at the row.
    """
    if minutes < 1 or 60 % minutes:
        raise ValueError(f"An hour cannot be cut into steps of {minutes} minutes.")
    rows_an_hour = 60 // minutes
    weather, instruments = np.random.default_rng(seed).spawn(2)
    clock = pd.date_range(start, periods=hours, freq="h")
    rain = _rain(clock, weather)
    quick, slow = _runoff(rain)
    inflow = _in_steps(_river(quick, slow, _CATCHMENT_AREA, lag=9), rows_an_hour)
    level, spill, turbines, lifts = _run_reservoir(clock, inflow)
    side_stream = _in_steps(_river(quick, slow, _SIDE_AREA, lag=4), rows_an_hour).ravel()
    downstream = _routed(spill + turbines, rows_an_hour) + side_stream

    record = {
        "time": pd.date_range(start, periods=len(level) + 1, freq=f"{minutes}min")[1:],
        "water_level": (level + instruments.normal(0, 0.002, len(level))).round(2),
        "rainfall": np.diff(np.repeat(rain / rows_an_hour, rows_an_hour).cumsum().round(1), prepend=0).round(1),
        "inflow": inflow.ravel().round(1),
        "outflow": (spill + turbines).round(1),
        "spill": spill.round(1),
        **dict(zip(LIFT_COLUMNS, np.repeat(lifts, rows_an_hour, axis=0).T, strict=True)),
        "downstream_flow": (downstream * instruments.normal(1, 0.01, len(level))).round(),
    }
    return pd.DataFrame(record)


def simulate_hourly_forecasts(record: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Rain forecasts as a file holds them: issued, time, member, and rainfall in mm in the hour that ends then.

    They blur the record's own rain, so the last is issued 48 hours or more before its end. There is one every six
    hours before each storm, and in the three days up to that last one.
    """
    random = np.random.default_rng(seed)
    fallen = record.groupby(record["time"].dt.ceil("h"))["rainfall"].sum()
    rain, leads = fallen.to_numpy(), np.arange(1, FORECAST_HOURS + 1)
    last = len(rain) - 1 - FORECAST_HOURS
    blurred = np.convolve(rain, np.ones(5) / 5, "same")
    forecasts = []
    for at in np.flatnonzero(fallen.index.hour[: last + 1] % _ISSUE_EVERY == 0):
        if rain[at + leads].sum() < _STORM_RAIN and at <= last - _LAST_HOURS:
            continue
        # The members of one issue share a part of their error, and all errors grow with the lead.
        errors = random.normal(size=2) + random.normal(size=(FORECAST_MEMBERS, 2))
        for member, (size, timing) in enumerate(errors, 1):
            shifted = np.interp(at + leads * (1 + 0.08 * timing) + timing, np.arange(len(rain)), blurred)
            rainfall = 0.9 * shifted * np.exp(size * (0.12 + 0.004 * leads))
            columns = {"issued": fallen.index[at], "time": fallen.index[at + leads], "member": member}
            forecasts.append(pd.DataFrame({**columns, "rainfall": rainfall.round(1)}))
    return pd.concat(forecasts, ignore_index=True)


def hourly_sample() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sample's record and its forecasts."""
    longer = simulate_hours(SAMPLE_HOURS + FORECAST_HOURS, SAMPLE_SEED)
    return longer[:SAMPLE_HOURS], simulate_hourly_forecasts(longer, SAMPLE_SEED)


def _rain(clock: pd.DatetimeIndex, random: np.random.Generator) -> np.ndarray:
    """Millimetres in each hour: showers all year, and long storms that come mostly from September to November."""
    season = np.exp(-(((clock.day_of_year.to_numpy() - 285) / 45) ** 2))
    rain = np.zeros(len(clock))
    kinds = ((0.010 + 0.012 * season, 9, 4), (0.0002 + 0.0035 * season, 130, 40))  # an hour's chance, mm, hours
    for chance, usual_depth, usual_hours in kinds:
        # With draws of their own, the first hours are the same however many follow.
        starts, shapes = random.spawn(2)
        for start in np.flatnonzero(starts.random(len(clock)) < chance):
            length = 1 + int(shapes.gamma(8, usual_hours / 8))
            bursts = np.hanning(length + 2)[1:-1] * shapes.gamma(2, size=length)
            storm = shapes.gamma(3, usual_depth / 3) * bursts / bursts.sum()
            rain[start : start + length] += storm[: len(rain) - start]
    return rain


def _runoff(rain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Millimetres in each hour that run off at once, and that seep out of the soil. Wet soil sheds more."""
    soil, quick, slow = 0.6 * _SOIL_CAPACITY, [], []
    for fallen in rain.tolist():
        wetness = min(soil / _SOIL_CAPACITY, 1)
        quick.append(fallen * 0.8 * wetness**2)
        slow.append(0.01 + 0.25 * wetness**3)
        soil += fallen - quick[-1] - slow[-1] - 0.15 * wetness
    return np.array(quick), np.array(slow)


def _river(quick: np.ndarray, slow: np.ndarray, area: float, lag: float) -> np.ndarray:
    """The flow in m³/s from a catchment of this area, whose quick runoff takes `lag` hours on average."""
    hours = np.arange(6 * lag) + 0.5
    response = hours**2 * np.exp(-3 * hours / lag)
    return (np.convolve(quick, response / response.sum())[: len(quick)] + slow) * area / 3.6


def _in_steps(flow: np.ndarray, rows_an_hour: int) -> np.ndarray:
    """Hourly means as a row of shorter ones for each hour, which follow the flow's slope and keep its volume."""
    slope = np.diff(flow, prepend=flow[0])
    offsets = (np.arange(rows_an_hour) + 0.5) / rows_an_hour - 0.5
    return flow[:, None] + slope[:, None] * offsets


def _routed(outflow: np.ndarray, rows_an_hour: int) -> np.ndarray:
    """The release in m³/s as it reaches the gauge below: later, and spread over a few hours."""
    hours = np.arange(2 * TRAVEL_HOURS * rows_an_hour + 1) / rows_an_hour
    response = np.maximum(2 - np.abs(hours - TRAVEL_HOURS), 0)
    return np.convolve(np.pad(outflow, (len(hours) - 1, 0), "edge"), response / response.sum(), "valid")


def _spill(level: float, lifts: list[float]) -> float:
    head = max(level - CREST_LEVEL, 0)
    return GATE_COEFFICIENT * GATE_WIDTH * sum(head**1.5 - max(head - lift, 0) ** 1.5 for lift in lifts if lift)


def _lifts(steps: int) -> list[float]:
    """Each gate's lift in m, with so many steps shared out among them."""
    each, more = divmod(steps, GATE_COUNT)
    return [_LIFT_STEP * (each + (gate in _GATE_ORDER[:more])) for gate in range(GATE_COUNT)]


def _wanted_spill(level: float, target: float, net_inflow: float) -> float:
    """The operator's rule, in m³/s: pass more of a flood as the pool fills, and then draw it back to the curve."""
    fullness = min((level - target - 0.3) / (WARNING_LEVEL - target), 1)
    if fullness <= 0:
        return 0.0
    wanted = fullness * max(net_inflow, 0) + 120 * (level - target)
    return min(wanted, SAFE_FLOW if level < WARNING_LEVEL else max(SAFE_FLOW, net_inflow))


def _moved(steps: int, level: float, wanted: float) -> int:
    """The steps of lift after a move towards this spill. No gate moves by more than two steps at once."""
    most = round(GATE_COUNT * GATE_HEIGHT / _LIFT_STEP)
    within_reach = range(max(steps - 2 * GATE_COUNT, 0), min(steps + 2 * GATE_COUNT, most) + 1)
    return min(within_reach, key=lambda each: abs(_spill(level, _lifts(each)) - wanted))


def _run_reservoir(clock: pd.DatetimeIndex, inflow: np.ndarray) -> tuple[np.ndarray, ...]:
    """The level, the spill and the turbines' flow of each step, and the lifts of each hour."""
    targets = HOURLY_SAMPLE_SETTINGS.curve_on(clock).tolist()
    metres_a_flow = 3600 / inflow.shape[1] / (POOL_AREA * 1e6)
    level, steps, lifts, seen = targets[0], 0, _lifts(0), 0.0
    rows, lifted = [], []
    for hour, target, flows in zip(clock.hour.tolist(), targets, inflow.tolist(), strict=True):
        demand = 1.0 if 7 <= hour < 22 else 0.6
        turbines = _TURBINE_FLOW * min(max(demand * (level - target + 1.2), 0.05), 1)
        # The operator looks every three hours, and every hour near the top.
        if hour % 3 == 0 or level > WARNING_LEVEL:
            wanted = _wanted_spill(level, target, seen - turbines)
            if steps or wanted:
                steps = _moved(steps, level, wanted)
                lifts = _lifts(steps)
        for flow in flows:
            spill = _spill(level, lifts) if steps else 0.0
            level += (flow - spill - turbines) * metres_a_flow
            rows.append((level, spill, turbines))
        lifted.append(lifts)
        seen = sum(flows) / len(flows)
    return *np.array(rows).T, np.array(lifted)


if __name__ == "__main__":
    for name, table in zip(("simulated_hours.csv", "simulated_hourly_forecasts.csv"), hourly_sample(), strict=True):
        table.to_csv(
            SAMPLE_DATA / name, index=False, lineterminator="\n", float_format="%g", date_format="%Y-%m-%d %H:%M"
        )
