"""A storm or a forecast to try, and what a plan would bring."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from damcbr.dam.forecast import MAX_DAYS, Forecast
from damcbr.dam.outlook import Outlook
from damcbr.dam.studies.plans import Plan, ReleaseKind, Schedule
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.quantities import INFLOW, RAIN, Quantity

SOME_CHANCE = 0.1  # of passing a level: about that of the band's top


@dataclass(frozen=True)
class FromFlood:
    """The past flood whose water a storm brings."""

    peak: date
    first: date  # the day whose water comes first
    estimated: tuple[date, ...] = ()  # the days of its short gaps
    is_cut: bool = False  # a longer gap leaves out some of its days
    scale: float = 1


@dataclass(frozen=True)
class Scenario:
    """Projects store it, so a new field needs a default. Each list has a value for each following day."""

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

    def __post_init__(self) -> None:
        name, unit = self.quantity.name, self.quantity.unit
        if self.rain and self.inflow:
            raise InputError("The storm gives both rain and inflow. Give one of them.")
        if not 1 <= len(self.amounts) <= MAX_DAYS:
            raise InputError(f"The storm has {len(self.amounts)} days of {name}. Give from 1 to {MAX_DAYS}.")
        most = self.quantity.limits[1]
        for number, amount in enumerate(self.amounts, 1):
            if not self.quantity.limits[0] <= amount <= most:
                cause = "negative" if amount < 0 else "impossible"
                raise InputError(
                    f"The {name} on day {number}, {amount:g} {unit}, is {cause}. Give from 0 to {most:g} {unit}."
                )
        if (own := self.own_plan) and len(own.values) != len(self.amounts):
            raise InputError(
                f"The lists differ in length: {len(self.amounts)} days of {name}, but {len(own.values)} of "
                f"{own.kind}. Give one of each for every day."
            )
        if self.keep_under is not None and not math.isfinite(self.keep_under):
            raise InputError("The level to keep under must be a number.")

    @property
    def quantity(self) -> Quantity:
        return INFLOW if self.inflow else RAIN

    @property
    def amounts(self) -> tuple[float, ...]:
        return self.inflow or self.rain

    @property
    def own_plan(self) -> Schedule | None:
        return Schedule.given({kind: getattr(self, kind) or None for kind in ReleaseKind})

    @property
    def dates(self) -> list[date]:
        return [self.day + timedelta(ahead) for ahead in range(1, len(self.amounts) + 1)]

    def gaps(self) -> Iterator[Notice]:
        """In the readings of the flood that it was taken from."""
        if (source := self.source) is None:
            return
        if source.estimated:
            code = Code.STORM_INFLOW_BRIDGED if self.inflow else Code.STORM_RAIN_BRIDGED
            yield Notice(code, flood=source.peak, days=source.estimated)
        if source.is_cut:
            last = source.first + timedelta(len(self.amounts) - 1)
            yield Notice(Code.STORM_CUT_SHORT, flood=source.peak, first=source.first, last=last)

    def forecast(self, days_gone: int = 0) -> Forecast:
        """The water that is still to come."""
        issued = np.array([self.issued], "datetime64[s]")
        return Forecast(self.rain[days_gone:] or None, self.inflow[days_gone:] or None, not self.is_forecast, issued)


@dataclass(frozen=True)
class Passing:
    """Whether the level gets above a mark, and by when."""

    chance: float
    likely: date | None  # the chance reaches a half
    possible: date | None  # it reaches SOME_CHANCE


@dataclass(frozen=True, eq=False)
class Outcome:
    """One plan under one storm."""

    plan: Plan
    scenario: Scenario
    schedule: Schedule
    outlook: Outlook
    notices: tuple[Notice, ...]
    trusted: bool  # the record or the settings can show what this storm and this release do
    has_outflow: bool  # if not, the inflow is net of turbines and irrigation, and the outflow is the spill

    @property
    def shortfall(self) -> float | None:
        """How far the top of the band gets above the level to keep under, in m."""
        limit = self.scenario.keep_under
        return None if limit is None else max(float(self.outlook.high.max()) - limit, 0.0)

    def passing(self, level: float) -> Passing:
        def day_of(chance: float) -> date | None:
            days = self.outlook.days_until(level, chance)
            return None if np.isnan(days) else self.scenario.day + timedelta(int(days))

        return Passing(float(self.outlook.chance_of_passing(level)[-1]), day_of(0.5), day_of(SOME_CHANCE))
