"""A storm or a forecast to try, with a plan."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from damcbr.dam.history.forecasts import MAX_DAYS, OLD_FORECAST_DAYS, Forecast
from damcbr.dam.history.history import DAY, start_of
from damcbr.dam.studies.plans import ReleaseKind, ReleaseSchedule
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.quantities import INFLOW, RAIN, Quantity


@dataclass(frozen=True)
class FromFlood:
    """The past flood whose water a storm brings."""

    peak: date
    first: date  # the day whose water comes first
    estimated: tuple[date, ...] = ()  # the days of its short gaps
    is_cut: bool = False  # a longer gap leaves out some of its days
    scale: float = 1
    hour: float = 0  # of the first day, at which the first value ends

    def moment(self, hours: float) -> datetime:
        """The end of the value that comes so many hours after the first."""
        return start_of(self.first) + timedelta(hours=self.hour + hours)


@dataclass(frozen=True)
class Scenario:
    """Projects store it, so a new field needs a default. The lists run on from the last reading up to its start."""

    day: date
    rain: tuple[float, ...] = ()  # mm
    gates: tuple[int, ...] = ()  # the user's own plan is in gates, opening or outflow
    keep_under: float | None = None  # m
    inflow: tuple[float, ...] = ()  # m³/s, in place of the rain
    opening: tuple[float, ...] = ()  # m, summed over the gates
    outflow: tuple[float, ...] = ()  # m³/s
    is_forecast: bool = False  # the rain or inflow is uncertain; else it is taken as given
    issued: date | None = None  # of a forecast that the dam has kept
    source: FromFlood | None = None
    time: datetime | None = None  # the start; else it is the day's end
    step: float = DAY  # the hours that each value of the storm covers
    plan_step: float = DAY  # and each value of the plan
    members: tuple[tuple[float, ...], ...] = ()  # of a forecast, whose mean the rain or inflow then is
    gate_fails_after: float | None = None  # hours, from which one gate is stuck shut

    def __post_init__(self) -> None:
        name, unit, (least, most) = self.quantity.name, self.quantity.unit, self.quantity.limits
        if self.rain and self.inflow:
            raise InputError("The storm gives both rain and inflow. Give one of them.")
        if not 0 < self.hours <= MAX_DAYS * DAY:
            raise InputError(f"The storm has {self.hours / DAY:.3g} days of {name}. Give from 1 to {MAX_DAYS}.")
        for number, amount in enumerate(self.amounts, 1):
            if not least <= amount <= most:
                when = f"on day {number}" if self.step == DAY else f"in hour {number * self.step:g}"
                cause = "negative" if amount < 0 else "impossible"
                raise InputError(f"The {name} {when}, {amount:g} {unit}, is {cause}. Give from 0 to {most:g} {unit}.")
        if (own := self.own_plan) and self.step == self.plan_step == DAY and len(own.values) != len(self.amounts):
            raise InputError(
                f"The lists differ in length: {len(self.amounts)} days of {name}, but {len(own.values)} of "
                f"{own.kind}. Give one of each for every day."
            )
        if self.keep_under is not None and not math.isfinite(self.keep_under):
            raise InputError("The level to keep under must be a number.")

    @classmethod
    def of(cls, day: date, quantity: str, amounts: ArrayLike, step: float = DAY, **others: Any) -> "Scenario":
        """The storm with this "rain" or "inflow" for each step, or for each member and step."""
        members = np.atleast_2d(np.asarray(amounts, float))
        others[quantity] = tuple(members.mean(axis=0).tolist())
        return cls(day, step=step, members=tuple(map(tuple, members.tolist())) if len(members) > 1 else (), **others)

    @property
    def when(self) -> date:
        return self.time or self.day

    @property
    def quantity(self) -> Quantity:
        return INFLOW if self.inflow else RAIN

    @property
    def amounts(self) -> tuple[float, ...]:
        return self.inflow or self.rain

    @property
    def hours(self) -> float:
        return self.step * len(self.amounts)

    @property
    def own_plan(self) -> ReleaseSchedule | None:
        return ReleaseSchedule.given({kind: getattr(self, kind) or None for kind in ReleaseKind})

    def scaled(self, factor: float) -> "Scenario":
        """The same storm with so many times the water."""
        rain, inflow, *members = (
            tuple(factor * amount for amount in amounts) for amounts in (self.rain, self.inflow, *self.members)
        )
        source = self.source and replace(self.source, scale=self.source.scale * factor)
        return replace(self, rain=rain, inflow=inflow, members=tuple(members), source=source)

    def gaps(self) -> Iterator[Notice]:
        """What the storm lacks: readings of the flood that it was taken from, or a newer forecast."""
        if self.issued and (self.day - self.issued).days >= OLD_FORECAST_DAYS:
            yield Notice(Code.OLD_FORECAST, issued=self.issued)
        if (source := self.source) is None:
            return
        if source.estimated:
            code = Code.STORM_INFLOW_BRIDGED if self.inflow else Code.STORM_RAIN_BRIDGED
            yield Notice(code, flood=source.peak, days=source.estimated)
        if source.is_cut:
            last = source.moment(self.hours - self.step).date()
            yield Notice(Code.STORM_CUT_SHORT, flood=source.peak, first=source.first, last=last)

    def forecast(self, start: datetime) -> Forecast:
        """The water by time, after a reading at this moment."""
        times = pd.date_range(start, periods=len(self.amounts) + 1, freq=pd.Timedelta(hours=self.step))[1:]
        water = pd.DataFrame(np.transpose(self.members or [self.amounts]), times)
        return Forecast(**{self.quantity.name: water}, certain=not self.is_forecast)
