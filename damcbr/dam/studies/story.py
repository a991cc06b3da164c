"""A past flood as it was, with whatever gaps its readings have. It needs no physics."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np

from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.record import Record
from damcbr.dam.studies.doubts import slips, trusting
from damcbr.dam.studies.flows import Flows, runs
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.replay import Course
from damcbr.notices import Code, Notice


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

    def __init__(self, record: Record, start: date, end: date, *, as_read: bool = False) -> None:
        """A level that is a slip counts as unknown, unless the levels are taken `as_read`."""
        self.record, self.start, self.end = record, start, end
        first, last = record.position(start), record.position(end)
        days, is_slip = record.days.copy(), slips(record) & (not as_read)
        days.loc[is_slip, ["level", "peak_level"]] = np.nan
        self.days, self._rows = days.iloc[first : last + 1], np.arange(first, last + 1)
        self.slips = tuple(
            Notice(Code.LEVEL_IS_A_SLIP, level=float(record.days.level.iloc[row]), day=record.day_at(row))
            for row in self._rows[is_slip[self._rows]]
        )
        trusted, self.doubts = trusting(record, start, end)
        self.physics, level = trusted.water.physics(), days.level.to_numpy()[: last + 1]
        flows = Flows.of(trusted.water, level)[first + 1 :]
        self.start_level, self.inflow = float(level[first]), flows.inflow
        self.happened = Course(Plan.HAPPENED, level[first + 1 :], flows.outflow, flows.gates, flows.opening)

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
        return [(self.day(first), self.day(last)) for first, last in runs(is_whole)]

    def day(self, place: int) -> date:
        return self.start + timedelta(place)
