"""A past flood as it was, with whatever gaps its readings have. It needs no physics."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np

from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.projection import HM3_A_DAY
from damcbr.dam.projection.releases import Releases
from damcbr.dam.projection.series import between_readings, otherwise
from damcbr.dam.record import Record
from damcbr.dam.scenarios.doubts import trusting
from damcbr.dam.scenarios.plans import Plan
from damcbr.dam.scenarios.replay import Course


@dataclass(frozen=True, eq=False)
class DailyAdvice:
    """On each morning, at the real level and from earlier days only. An amount is NaN where none was advised."""

    gates: np.ndarray
    outflow: np.ndarray  # m³/s, at a dam with no gates
    status: np.ndarray
    alarm: np.ndarray
    watch: np.ndarray


class FloodStory:
    """Flows are the means since the day before, so there is one for each day after the first. NaN is unknown."""

    def __init__(self, record: Record, start: date, end: date) -> None:
        self.record, self.start, self.end = record, start, end
        first, last = record.position(start), record.position(end)
        self.days, self._rows = record.days.iloc[first : last + 1], np.arange(first, last + 1)
        trusted, self.doubts = trusting(record, start, end)
        self.physics = physics = trusted.water.physics()
        series, level = trusted.water.series[: last + 1], self.days.level.to_numpy()
        released = Releases.of(series, physics).since_last[first + 1 :]
        self.start_level = float(level[0])
        self.inflow = physics.timing.mean_inflow(series.inflow)[first + 1 :]
        if physics.balanced:
            outflow = released.outflow
            by_balance = np.diff(physics.balanced_pool().storage(level)) / HM3_A_DAY + outflow
            self.inflow = otherwise(by_balance, self.inflow) if physics.has_outflow else by_balance
        else:
            recorded = series.outflow if physics.has_outflow else series.spill
            outflow = between_readings(recorded, physics.timing.delay)[first + 1 :]
        self.happened = Course(Plan.HAPPENED, level[1:], outflow, released.gates, released.opening)

    @cached_property
    def advice(self) -> DailyAdvice:
        revision = Adviser(self.record).judge(self._rows).revision
        return DailyAdvice(revision.gates, revision.outflow, revision.status, revision.alarm.raised, revision.watch)

    @property
    def first_gap(self) -> date | None:
        """The first day whose level is unknown, or else the first whose release is."""
        unknown = self.days.level.isna().to_numpy()
        if not unknown.any() and self.physics.balanced:
            unknown = np.append(False, np.isnan(self.happened.outflow))
        return self.day(int(unknown.argmax())) if unknown.any() else None

    def unbroken_spans(self) -> list[tuple[date, date]]:
        """Those with no gap in the level or the release, which a replay could not cross."""
        is_whole = np.isfinite(self.days.level.diff().to_numpy()[1:] + self.happened.outflow)
        edges = np.flatnonzero(np.diff(is_whole, prepend=False, append=False)).reshape(-1, 2)
        return [(self.day(first), self.day(last)) for first, last in edges.tolist()]

    def day(self, place: int) -> date:
        return self.start + timedelta(place)
