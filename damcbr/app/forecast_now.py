"""The forecast that the advice for now goes by."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from damcbr.dam.advice.least_release import OUTLOOK_DAYS
from damcbr.dam.projection import Forecast
from damcbr.dam.projection.forecasts import DROPPED_FORECAST
from damcbr.quantities import RAIN

if TYPE_CHECKING:
    from damcbr.app.dam_state import DamState


def newest_forecast(dam: "DamState") -> Forecast:
    """Also one that was issued after the latest reading. What is left of today's counts towards the first day."""
    record, latest = dam.record, dam.latest_level
    last, issued = record.days.index[-1], record.readings.forecasts.issued
    in_time = issued[issued < last + pd.Timedelta(days=DROPPED_FORECAST + 1)]
    asked = max([last, *in_time.nlargest(1)]).to_datetime64()
    forecast = record.water.kept_forecast([-1], OUTLOOK_DAYS, asked)
    if latest is None or latest.time is None or latest.day != record.last_day or len(record.days) < 2:
        return forecast

    # Without this, the storm that is blowing would drop out of the outlook at midnight.
    gone = (datetime.combine(latest.day, latest.time) - datetime.combine(latest.day, time.min)) / timedelta(days=1)
    for_today, today = record.water.kept_forecast([-2], 1, asked), record.days.iloc[-1]
    rain, inflow = (forecast.amounts(quantity, 1, OUTLOOK_DAYS) for quantity in ("rain", "inflow"))
    todays_rain, todays_inflow = (for_today.amounts(quantity, 1, 1).item() for quantity in ("rain", "inflow"))
    is_reported = not np.isnan(today.rain) and not today[RAIN.part]
    if not is_reported and (unfallen := todays_rain - np.nan_to_num(today.rain)) > 0:
        rain[0, 0] = np.nan_to_num(rain[0, 0]) + (1 - gone) * unfallen
    if todays_inflow > inflow[0, 0]:
        inflow[0, 0] += (1 - gone) * (todays_inflow - inflow[0, 0])
    return replace(forecast, rain=rain, inflow=inflow)
