"""Type or paste a forecast, and list the one in force."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from damcbr.app.dam import Dam
from damcbr.app.intake.readings import history_of, in_force, moment_to_add, store_typed, typed_entry, typing
from damcbr.app.intake.typing_over import Typed
from damcbr.errors import InputError
from damcbr.notices import Code
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of
from damcbr.quantities import FORECASTS, QUANTITIES, UPSTREAM_OUTFLOW
from damcbr.series.forecasts import newest_forecasts
from damcbr.telemetry.forecasts.packing import MINUTE
from damcbr.telemetry.forecasts.typed import listed, pasted
from damcbr.telemetry.observations import Observations

# What a file may lose with a warning is put right at once in a pasted table.
_LOSSES = (Code.NOT_A_DATE, Code.NO_DATE, Code.FORECAST_UNREADABLE, Code.SEVERAL_COLUMNS, Code.RATE_WITHOUT_TIMES)


def moment_of_issue(dam: Dam) -> datetime:
    """The issue of a forecast that is typed now; on a sample, the time of its last reading or its last morning."""
    if not dam.simulated:
        return moment_to_add(dam)
    read = dam.latest_level.moment if dam.latest_level else None
    return read if isinstance(read, datetime) else moment_to_add(dam) - timedelta(days=1)


def type_forecast(
    dam: Dam,
    issued: datetime,
    values: Mapping[str, Sequence[float] | str],
    operator: str,
    step: timedelta | None = None,
    first_end: datetime | None = None,
    *,
    replace: bool = False,
) -> None:
    """Keep, by forecast quantity, a list of values in mm or m³/s, or the text of a table in the dam's own units.

    A list is for the dates after the issue, or for intervals of `step`. It replaces all of that issue and quantity.
    """
    given: Observations = {}
    for name, runs in values.items():
        if len(runs):
            given |= _read(dam, name, issued, runs, step, first_end)
    if not given:
        raise InputError(_("The forecast has no values. Give its rain or its inflow."))
    typed: Typed = {
        (key, time): value
        for key, series in given.items()
        for time, value in zip(series.times.tolist(), series.values.tolist(), strict=True)
    }
    issues = {(key.quantity, time // MINUTE) for key, time in typed}
    if len(minutes := {minute for _, minute in issues}) > 1:
        raise InputError(_("The forecast has several times of issue. Give one, or import it as a file."))
    day = pd.Timestamp(minutes.pop(), unit="m").date()
    held = in_force(history_of(dam, day))
    old = {(each.key, each.time): each.value for each in held if (each.key.quantity, each.time // MINUTE) in issues}
    typed = dict.fromkeys(old, math.nan) | typed
    entry = typed_entry(dam, day, [(*at, old.get(at, math.nan), value) for at, value in typed.items()], operator)
    with typing(dam, day, typed, replace) as db:
        store_typed(db, dam, day, typed, entry, False)


def forecast_in_force(dam: Dam) -> pd.DataFrame:
    """issued,time,member,rainfall,inflow of each quantity's newest issue, unless it ended before the last day.

    `time` is the end of a value's interval, or the date alone for a value of a whole date.
    """
    readings = dam.record.readings
    rows = newest_forecasts(readings.forecasts, None if dam.is_empty else readings.days.index[-1])
    wide = rows.pivot(index=["issued", "member", "end", "by_day"], columns="quantity", values="value")
    shown = [each for each in FORECASTS if each.name in wide or each is not UPSTREAM_OUTFLOW]
    values = {each.role: wide[each.name].to_numpy().round(4) if each.name in wide else np.nan for each in shown}
    index = wide.index.to_frame(index=False)
    dates = (index.end - pd.Timedelta(days=1)).dt.strftime("%Y-%m-%d")
    times = index.end.dt.strftime("%Y-%m-%d %H:%M").mask(index.by_day, dates)
    labels = {"issued": index.issued.dt.strftime("%Y-%m-%d %H:%M"), "time": times, "member": index.member.astype("str")}
    return pd.DataFrame(labels | values)


def _read(
    dam: Dam, name: str, issued: datetime, runs: Sequence[float] | str, step: timedelta | None, first: datetime | None
) -> Observations:
    quantity = QUANTITIES[name].forecast_of or QUANTITIES[name]
    if not isinstance(runs, str):
        return listed(quantity, issued, runs, step, first)
    export = pasted(quantity, issued, runs, dam.units.unit(quantity))
    if faults := [notice for notice in export.notices if notice.code in _LOSSES]:
        raise InputError(" ".join([*texts_of(faults, dam.units), _("Nothing was saved. Correct the table.")]))
    return export.observations
