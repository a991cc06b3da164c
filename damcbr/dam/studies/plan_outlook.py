"""What a plan would bring under a storm."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

import numpy as np

from damcbr.dam.advice.outlook import Outlook
from damcbr.dam.history.history import DAY
from damcbr.dam.studies.plans import Plan, ReleaseSchedule
from damcbr.notices import Notice

SOME_CHANCE = 0.1  # of passing a level: about that of the band's top


@dataclass(frozen=True)
class Passing:
    """Whether the level gets above a mark, and by when."""

    chance: float
    likely: date | None  # the chance reaches a half
    possible: date | None  # it reaches SOME_CHANCE


@dataclass(frozen=True, eq=False)
class PlanOutlook:
    """The arrays have a value for each step."""

    plan: Plan
    start: datetime
    is_timed: bool
    first_level: float
    rain: np.ndarray  # mm, as given or forecast
    schedule: ReleaseSchedule
    gates: np.ndarray  # that pass it; NaN where unknown
    outlook: Outlook
    has_outflow: bool  # if not, the inflow is net of turbines and irrigation, and the outflow is the spill
    notices: tuple[Notice, ...] = ()
    trusted: bool = True  # the record or the settings can show what this storm and this release do
    keep_under: float | None = None  # m
    shortfall: float | None = None  # m by which the top of the band gets above that
    downstream: np.ndarray | None = None  # the gauge below at each step's end, in m or m³/s

    @property
    def times(self) -> list[datetime]:
        """The end of each step."""
        return [self.start + timedelta(hours=hours) for hours in self.outlook.edges.tolist()]

    @property
    def levels(self) -> np.ndarray:
        """The middle level at the start, and at the end of each step."""
        return np.append(self.first_level, self.outlook.level)

    @property
    def day_ends(self) -> np.ndarray:
        """The last step of each 24 hours, and of the hours that are left over."""
        return np.flatnonzero(np.diff(np.ceil(self.outlook.edges / DAY), append=np.inf))

    def by_day(self) -> "PlanOutlook":
        """The outcome by 24 hours: the last level, the rain, the mean flows, the widest setting and the top river."""
        ends, outlook = self.day_ends, self.outlook
        firsts = np.append(0, ends[:-1] + 1)
        inflows, outflows = (
            np.add.reduceat(flows, firsts, axis=-1) / (ends + 1 - firsts)
            for flows in (outlook.inflows, outlook.outflows)
        )
        rain = np.add.reduceat(np.nan_to_num(self.rain), firsts)
        return replace(
            self,
            rain=np.where(np.isnan(np.fmax.reduceat(self.rain, firsts)), np.nan, rain),
            schedule=replace(self.schedule, values=np.fmax.reduceat(self.schedule.values, firsts)),
            gates=np.fmax.reduceat(self.gates, firsts),
            downstream=None if self.downstream is None else np.fmax.reduceat(self.downstream, firsts),
            outlook=Outlook(outlook.edges[ends], outlook.levels[:, ends], inflows, outflows),
        )

    def when(self, hours: float) -> date:
        """The moment so many hours after the start; only the date at a dam whose readings have no time."""
        moment = self.start + timedelta(hours=float(hours))
        return moment if self.is_timed else moment.date()

    def passing(self, level: float) -> Passing:
        hours = (float(self.outlook.hours_until(level, chance)) for chance in (0.5, SOME_CHANCE))
        likely, possible = (None if np.isnan(each) else self.when(each) for each in hours)
        return Passing(float(self.outlook.chance_of_passing(level)[-1]), likely, possible)
