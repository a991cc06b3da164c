"""The outlook by itself, from a plain table of days. It is for users: nothing in the package imports it."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from damcbr.dam.advice.outlook import OUTLOOK_DAYS, Outlook
from damcbr.dam.history.forecasts import MAX_DAYS, Forecast
from damcbr.dam.history.history import DAY
from damcbr.dam.record import Record
from damcbr.dam.reservoir.hydraulics import FlowTiming, Hydraulics
from damcbr.dam.settings import DamSettings
from damcbr.dam.studies.checks import checked
from damcbr.dam.studies.plan_outlook import PlanOutlook
from damcbr.dam.studies.plans import ReleaseKind, ReleaseSchedule
from damcbr.dam.studies.start import Start
from damcbr.dam.studies.storm import Storm
from damcbr.errors import InputError
from damcbr.notices import Notice
from damcbr.present.text.sentences import texts_of
from damcbr.series.daily import COLUMNS
from damcbr.series.quality import Readings

__all__ = ["MAX_DAYS", "FlowTiming", "Forecast", "Hydraulics", "Outlook", "Projection", "fit_projection"]


@dataclass(frozen=True, eq=False)
class Projection:
    """The outlook from the last reading and the gates that it leaves open. A list has a value for each next day."""

    start: Start

    def project(self, rain: ArrayLike | None = None, gates: ArrayLike | None = None, **more: Any) -> Outlook:
        """The outlook under `rain` or `inflow`, which are taken as given, or under a `forecast`.

        The plan is `gates`, `opening` or `outflow`; with none, the release is held. `days` counts if no list is given.
        """
        return self._outcome(rain, gates, **more).outlook

    def notices(self, rain: ArrayLike | None = None, gates: ArrayLike | None = None, **more: Any) -> tuple[Notice, ...]:
        """What the record cannot vouch for in the outlook that `project` gives for the same arguments."""
        return self._outcome(rain, gates, **more).notices

    def warnings(self, rain: ArrayLike | None = None, gates: ArrayLike | None = None, **more: Any) -> tuple[str, ...]:
        """The notices in words."""
        return tuple(texts_of(self.notices(rain, gates, **more)))

    def _outcome(
        self,
        rain: ArrayLike | None,
        gates: ArrayLike | None,
        *,
        inflow: ArrayLike | None = None,
        opening: ArrayLike | None = None,
        outflow: ArrayLike | None = None,
        forecast: Forecast | None = None,
        days: int = OUTLOOK_DAYS,
    ) -> PlanOutlook:
        lists = checked(rain=rain, inflow=inflow, gates=gates, opening=opening, outflow=outflow)
        if not 1 <= (days := next(map(len, lists.values()), days)) <= MAX_DAYS:
            raise InputError(f"The plan has {days} days. Give 1 to {MAX_DAYS}.")
        if rain is not None or inflow is not None:
            forecast = Forecast(lists.get("rain"), lists.get("inflow"), certain=True)
        storm = Storm(self.start, days * DAY, forecast)
        plan = ReleaseSchedule.given({kind: lists.get(kind) for kind in ReleaseKind})
        return storm.own(plan) if plan else storm.hold()


def fit_projection(days: pd.DataFrame, hydraulics: Hydraulics | None = None) -> Projection:
    """The projection for the days after the last row of a table by date."""
    days = days.reindex(columns=list(COLUMNS)).astype(np.float64).rename_axis("date")
    record = Record(Readings(days), DamSettings(**asdict(hydraulics or Hydraulics())))
    start = Start.at(record, record.last_day)
    if np.isnan(start.level) or np.isnan(days.level.iloc[-1]):
        raise InputError(f"The level on {days.index[-1]:%Y-%m-%d} is unknown. End the table on a day with a level.")
    return Projection(start)
