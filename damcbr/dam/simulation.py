"""A simulated dam in the image of Timah Tasoh, whose records are not public. It makes the sample and benchmark inputs.

`python -m damcbr.dam.simulation` rewrites the sample.
"""

import numpy as np
import pandas as pd

from damcbr.bundled import SAMPLE_DATA

GATE_DISCHARGE = 10.0  # m³/s through one open gate
POOL_AREA = 13.3  # km²
GATE_OPENING = 0.5  # m; a gate is shut or open this far
STATIONS = ("padang_besar", "tasoh", "lubuk_sireh", "kaki_bukit", "wang_kelian", "guat_jentik")
RAIN_COLUMNS = [f"rain_{station}" for station in STATIONS]
SAMPLE_DAYS = 3240
SAMPLE_SEED = 309  # ends on 14 November 2005, with the pool rising past the warning stage

_CATCHMENT_AREA = 191.0  # km²
_SOIL_CAPACITY = 120.0  # mm
_DROP_PER_GATE = GATE_DISCHARGE * 86_400 / (POOL_AREA * 1e6)  # m a day
_SUPPLY_FLOOR = 27.0  # m; the draw for irrigation and towns shrinks to nothing here
_FLOW_OF_A_METRE = POOL_AREA * 1e6 / 86_400  # m³/s that raise the pool by 1 m in a day
_FORECAST_DAYS, _FORECAST_LEADS = 730, 5
_FORECAST_SHARE = 0.7  # of the rain; real forecasts understate storms too
_OPENING_LEVELS = (29.2, 29.45, 29.68)  # m; where the operator opens the first, second and third pair of gates


def simulate(days: int, seed: int, start: str = "1997-01-01", *, flows: bool = False) -> pd.DataFrame:
    """Daily telemetry as a file holds it: date, water_level, a rain column a station, gates. A few cells are blank.

    With `flows` it also has gate_opening, and inflow, outflow and spill as the means since the row before.
    """
    weather, operator, instruments = np.random.default_rng(seed).spawn(3)
    dates = pd.date_range(start, periods=days)
    station_rain = _monsoon_rain(dates.day_of_year.to_numpy(), weather)
    level, gates, inflow, supply = _run_reservoir(station_rain.mean(axis=1), operator)

    level = (level + instruments.normal(0, 0.003, days)).round(3)
    station_rain[instruments.random(station_rain.shape) < 0.01] = np.nan
    outage = np.convolve(instruments.random(days) < 0.0015, np.ones(3))[:days] > 0
    outage[-30:] = False  # the last day is the one that gets advice
    level[outage] = np.nan
    station_rain[outage] = np.nan
    rain = dict(zip(RAIN_COLUMNS, station_rain.T, strict=True))
    record = pd.DataFrame({"date": dates, "water_level": level, **rain, "gates": gates})
    if not flows:
        return record
    spill = GATE_DISCHARGE * np.append(0, gates[:-1])
    return record.assign(
        gate_opening=GATE_OPENING * gates, inflow=inflow.round(2), outflow=(spill + supply).round(2), spill=spill
    )


def simulate_forecasts(record: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Rain forecasts as a file holds them: issued, date, rainfall. One a day for the record's last two years."""
    random = np.random.default_rng(seed)
    to_come = pd.date_range(record["date"].iloc[-1], periods=_FORECAST_LEADS + 1)[1:]
    fallen = record[RAIN_COLUMNS].mean(axis=1).fillna(0).to_numpy()
    rain = np.append(fallen, _monsoon_rain(to_come.day_of_year.to_numpy(), random).mean(axis=1))
    rows = np.arange(len(record))[-_FORECAST_DAYS:].repeat(_FORECAST_LEADS)
    leads = np.resize(np.arange(1, _FORECAST_LEADS + 1), len(rows))
    spread = 0.4 + 0.1 * leads
    forecast = _FORECAST_SHARE * rain[rows + leads] * random.lognormal(-(spread**2) / 2, spread)
    false_alarms = random.gamma(0.3, leads)
    issued = record["date"].to_numpy()[rows]
    return pd.DataFrame(
        {
            "issued": issued,
            "date": issued + leads.astype("timedelta64[D]"),
            "rainfall": (forecast + false_alarms).round(1),
        }
    )


def hourly(daily: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The same record by the hour: each day's last level, summed rain and last gates are those of `daily`."""
    hours = daily.loc[daily.index.repeat(24)].reset_index(drop=True)
    hour = np.tile(np.arange(24), len(daily))
    hours["date"] += pd.to_timedelta(hour, unit="h")
    rise = np.repeat(daily["water_level"].diff().fillna(0).to_numpy(), 24)
    hours["water_level"] = (hours["water_level"] - rise * (23 - hour) / 24).round(3)
    share_fallen = np.random.default_rng(seed).dirichlet(np.full(24, 0.15), len(daily)).cumsum(axis=1)
    for column in RAIN_COLUMNS:
        # Rounding the running total, not the hours, keeps each day's sum.
        fallen = (daily[column].to_numpy()[:, None] * share_fallen).round(1)
        hours[column] = np.diff(fallen, prepend=0).round(1).ravel()
    return hours


def _monsoon_rain(day_of_year: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Millimetres by day and station: a dry start to the year, rain in May, and the main monsoon around October."""
    days = len(day_of_year)
    season = 0.8 * np.exp(-(((day_of_year - 135) / 45) ** 2)) + 1.4 * np.exp(-(((day_of_year - 285) / 55) ** 2))
    memory = 0.6 ** np.arange(12)  # wet days come in spells
    spell = np.convolve(random.normal(size=days), memory / np.linalg.norm(memory))[:days]
    regional = 11.0 * np.maximum(spell + season - 0.6, 0) ** 1.5 * random.gamma(3, 1 / 3, days)
    return (regional[:, None] * random.gamma(6, 1 / 6, (days, len(STATIONS)))).round(1)


def _run_reservoir(rain: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """The level at each morning's reading; the gates then set; the inflow and the supply since the morning before."""
    misjudgement = random.normal(0, 0.035, len(rain)).tolist()
    away = (random.random(len(rain)) < 0.08).tolist()
    level, soil, river, gates = 28.9, 60.0, 0.0, 0
    mornings = []
    for day, fallen in enumerate(rain.tolist()):
        runoff = fallen * (0.05 + 0.5 * min(soil / _SOIL_CAPACITY, 1) ** 2)
        soil = 0.95 * (soil + fallen - runoff)
        river += runoff
        inflow = 0.45 * river
        river -= inflow
        supply = 0.005 * max(level - _SUPPLY_FLOOR, 0)
        gain = (inflow * _CATCHMENT_AREA / POOL_AREA + fallen) / 1000
        rise = gain - supply - gates * _DROP_PER_GATE
        level += rise
        if not away[day]:
            # The operator looks ahead by the rise and the rain, and is slower to shut gates than to open them.
            feared = level + 0.3 * rise + 0.0015 * fallen + 0.03 * gates + misjudgement[day]
            gates = 2 * sum(feared > opening for opening in _OPENING_LEVELS)
        mornings.append((level, gates, gain * _FLOW_OF_A_METRE, supply * _FLOW_OF_A_METRE))
    return tuple(np.array(column) for column in zip(*mornings, strict=True))


if __name__ == "__main__":
    sample = simulate(SAMPLE_DAYS, SAMPLE_SEED, flows=True)
    sample.to_csv(SAMPLE_DATA / "simulated_dam.csv", index=False, lineterminator="\n")
    forecasts = simulate_forecasts(sample, SAMPLE_SEED)
    forecasts.to_csv(SAMPLE_DATA / "simulated_forecasts.csv", index=False, lineterminator="\n")
