"""The moment at which a what-if starts."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time

import numpy as np

from damcbr.dam.advice.limits import OutletWorks
from damcbr.dam.history.history import DAY, SECOND, History, hours_of, moment_at
from damcbr.dam.history.physics import Physics
from damcbr.dam.history.state import Seen, State, estimate
from damcbr.dam.record import Record
from damcbr.dam.water import Period
from damcbr.errors import InputError

_STEPS = np.array([1, 2, 3, 4, 6, 24])  # hours; each divides a day


@dataclass(frozen=True, eq=False)
class Start:
    """The last reading up to a moment, and the release that was in force at that moment."""

    record: Record
    until: datetime
    period: Period
    state: State  # of one row

    @classmethod
    def at(cls, record: Record, when: date) -> "Start":
        """A date stands for the end of that day."""
        until = when if isinstance(when, datetime) else datetime.combine(when, time(23, 59, 59))
        record.position(until.date())  # refuses a day outside the record
        moment = hours_of(until) + SECOND / 2
        if (row := int(record.history.row_at(moment))) < 0:
            first = moment_at(record.history.hours[0])
            raise InputError(f"There are no readings for {until:%Y-%m-%d %H:%M}. The first is at {first:%H:%M}.")
        period = record.water.period(row)
        state = estimate(period.balance, np.array([row - period.first]), Seen.READING)
        return cls(record, until, period, replace(state, now=period.balance.releases.at(np.array([moment]))))

    @property
    def physics(self) -> Physics:
        return self.period.physics

    @property
    def hours(self) -> float:
        """The time of the reading that counts, in hours since 1970."""
        return float(self.period.balance.history.hours[self.state.basis[0]])

    @property
    def is_timed(self) -> bool:
        return bool(self.state.is_timed[0])

    @property
    def step(self) -> float:
        """The hours between the readings, as they have lately come."""
        return float(_STEPS[self.state.step[0] >= _STEPS].max())

    @property
    def level(self) -> float:
        return float(self.state.level[0])

    @property
    def past(self) -> History:
        return self.record.history[: self.period.first + self.state.row[0] + 1]

    @property
    def asked(self) -> np.ndarray:
        """The hours since 1970 by which a kept forecast must have been issued. On the last day, the newest count."""
        if self.until < datetime.combine(self.record.last_day, time(23, 59, 59)):
            return np.array([hours_of(self.until)]) if self.is_timed else self.state.hours
        kept = self.record.water.kept(self.is_timed)
        return np.maximum(self.state.hours, kept.newest_issue(self.state.hours[0]))

    def edges(self, hours: float) -> np.ndarray:
        """The end of each step that so many hours touch, in hours from the reading."""
        return self.step * np.arange(1, np.ceil(round(hours / self.step, 3)) + 1)

    def works(self, levels: np.ndarray | None = None) -> OutletWorks:
        """The outlets as they are set, with a row for each of these levels, or else for the present one."""
        levels = self.state.level if levels is None else levels
        most_ever = np.full(len(levels), np.fmax.reduce(self.past.gates))
        return OutletWorks(
            self.physics, self.record.settings, self.state.now[np.zeros(len(levels), int)], levels, most_ever
        )

    @property
    def steps_a_day(self) -> int:
        return round(DAY / self.step)
