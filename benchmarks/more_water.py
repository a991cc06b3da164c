"""How often more water lowers the release: python -m benchmarks.more_water DATA

In every hour of the dams' floods with over a quarter of the peak inflow, the advice is asked with the real reading and
with wetter ones. Each hour counts twice: with a simulated forecast, and with none.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.hourly_drill import dam_floods
from benchmarks.measuring import line, table

CLEARLY_LESS = 0.95


def wetter(reading, rise):
    """The readings with more water, by name. `rise` is the m that 1 m³/s adds in an hour."""
    found = {"Level +0.1 m": reading.assign(water_level=reading.water_level + 0.1)}
    for share in (0.05, 0.1, 0.2, 0.5):
        more = share * reading.inflow
        found[f"Inflow +{share:.0%}"] = reading.assign(
            inflow=reading.inflow + more, water_level=reading.water_level + more * rise
        )
    if "rainfall" in reading:
        found["Rain +10 mm"] = reading.assign(rainfall=reading.rainfall + 10)
    return found


def ratios_in(flood, has_forecast):
    """For each hour with a release, the release with more water over that without."""
    dam, ratios = flood.dam_of(flood.before), []
    for hour in range(len(flood.water)):
        reading, forecast = flood.hours[hour : hour + 1], flood.forecast(hour) if has_forecast else None
        before, dam = dam, dam.with_readings(reading)
        if reading.inflow.item() < flood.hours.inflow.max() / 4:
            continue
        usual = dam.advise(inflow_forecast=forecast).outflow
        releases = {
            name: before.with_readings(each).advise(inflow_forecast=forecast).outflow
            for name, each in wetter(reading, flood.rise).items()
        }
        if has_forecast:
            releases["Forecast +10%"] = dam.advise(inflow_forecast=1.1 * forecast).outflow
        if usual:
            ratios.append(pd.Series(releases, name=(flood.record, reading.index[0], has_forecast)) / usual)
    return pd.DataFrame(ratios)


if __name__ == "__main__":
    floods = dam_floods(Path(sys.argv[1]) / "hourly")
    ratios = pd.concat(Parallel(-1)(delayed(ratios_in)(flood, told) for flood in floods for told in (True, False)))
    table("The release with more water", "Change", "Trials", "Lower by over a twentieth", "Largest fall")
    for name, column in ratios.items():
        line(name, column.count(), (column < CLEARLY_LESS).sum(), f"{np.maximum(1 - column.min(), 0):.0%}")
    print(f"\n{ratios[(ratios < CLEARLY_LESS).any(axis=1)].round(2).to_string()}")
