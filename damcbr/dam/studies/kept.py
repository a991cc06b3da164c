"""The dam's kept forecasts, as scenarios."""

from datetime import date
from itertools import takewhile

import numpy as np
import pandas as pd

from damcbr.dam.forecast import MAX_DAYS
from damcbr.dam.record import Record
from damcbr.dam.studies.scenario import Scenario
from damcbr.quantities import INFLOW, RAIN
from damcbr.series.forecasts import daily_forecasts


def kept_scenarios(record: Record, day: date) -> list[Scenario]:
    """Those known on this day and not yet dropped, the inflow's first. On the last day, the newest count."""
    row, forecasts, found = record.position(day), daily_forecasts(record.readings.forecasts), []
    for quantity in (INFLOW, RAIN):
        kept = forecasts[forecasts.quantity == quantity.name]
        if kept.empty or (quantity is INFLOW and not record.water.physics(row).balanced):
            continue
        asked = max(kept.issued.max(), pd.Timestamp(day)).to_datetime64() if day == record.last_day else None
        # By itself, so that a new forecast of the other quantity does not hide its age.
        forecast = Water(record.days, forecasts=kept).kept_forecast([row], MAX_DAYS, asked)
        amounts = tuple(takewhile(np.isfinite, forecast.amounts(quantity.name, 1, MAX_DAYS)[0].tolist()))
        if amounts and forecast.issued is not None:
            rain, inflow = (amounts, ()) if quantity is RAIN else ((), amounts)
            issued = pd.Timestamp(forecast.issued[0]).date()
            found.append(Scenario(day, rain, inflow=inflow, is_forecast=True, issued=issued))
    return found
