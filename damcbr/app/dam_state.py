"""What a dam holds, and what follows from that alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from damcbr.app import clock
from damcbr.app.intake.observations import Sourced
from damcbr.cbr import DEFAULT_INDEX
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.history.history import hours_of, moment_at
from damcbr.dam.operations.alarms import AlarmEvent
from damcbr.dam.operations.downstream import WarningGiven
from damcbr.dam.operations.in_force import ReleaseInForce, Timeline, timeline
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.timed import LatestLevel, TimedReadings
from damcbr.dam.precedents.models import DEFAULT_MODEL
from damcbr.dam.record import Record
from damcbr.dam.reservoir.hydraulics import FlowTiming
from damcbr.dam.settings import DamSettings
from damcbr.dam.studies.scenario import Scenario
from damcbr.errors import InputError
from damcbr.notices import Notice
from damcbr.present.text.formats import Units
from damcbr.store.alarms import alarms_in
from damcbr.store.files import SUFFIX
from damcbr.store.log import Entry
from damcbr.store.project import Project
from damcbr.telemetry.options import DETECT_ALL, ReadOptions

_CLOCKS_DIFFER = timedelta(hours=1)  # a logger's and the computer's


@dataclass(frozen=True, eq=False, repr=False)
class DamState:
    """All that the groups of `app` need of a dam. `Dam` adds the calls that lead into them."""

    path: Path
    record: Record
    sourced: Callable[[], Sourced] = dict  # its observations, which a project reads only when asked
    simulated: bool = False
    project: Project | None = None
    notices: tuple[Notice, ...] = ()  # of how it was read and set up
    options: ReadOptions = DETECT_ALL
    overrides: Mapping[str, Any] = field(default_factory=dict)  # the settings set for this run, with their saved values
    log: tuple[Entry, ...] = ()
    scenarios: dict[str, Scenario] = field(default_factory=dict)
    last_import: str | None = None
    stamp: tuple[int, int] | None = None
    stamps_above: tuple[tuple[Path, tuple[int, int] | None], ...] = ()  # of the projects up the river
    warnings_given: tuple[WarningGiven, ...] = ()
    _advisers: dict[tuple[str, str], Adviser] = field(default_factory=dict, init=False)

    @property
    def settings(self) -> DamSettings:
        return self.record.settings

    @property
    def units(self) -> Units:
        return Units.of(self.settings)

    @property
    def name(self) -> str:
        stem = Path(self.path.name.removesuffix(".gz")).stem
        return (self.settings.name or stem) + (" (simulated)" if self.simulated else "")

    @property
    def is_empty(self) -> bool:
        return not len(self.record.history)

    @cached_property
    def decisions(self) -> dict[date, Entry]:
        """The entry of each day's last move."""
        by_id = {entry.id: entry for entry in self.log}
        return {move.day: by_id[move.entry] for move in self.moves}

    @cached_property
    def alarm_events(self) -> tuple[AlarmEvent, ...]:
        """When each alarm in the window rose, got worse, was seen and ended."""
        return alarms_in(self.log)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves in force, in the order in which they were made."""
        return self.record.moves

    @property
    def timed(self) -> TimedReadings:
        return self.record.timed

    @property
    def by_flow(self) -> bool:
        """Whether it has flows and no gates, and so is advised in m³/s."""
        return self.record.by_flow

    @property
    def present(self) -> Self:
        """The dam without any rows that are dated after now, unless it has no others."""
        return self._without_later_rows or self

    @cached_property
    def _without_later_rows(self) -> Self | None:
        """None if there are none. A dam that kept itself would stay in memory until the next full collection."""
        hours, now = self.record.history.hours, clock.now() + _CLOCKS_DIFFER
        if self.simulated or self.is_empty or not hours[0] <= hours_of(now) < hours[-1]:
            return None
        return self.with_record(self.record.until(now, keeps_moves=True))

    @property
    def is_behind_the_clock(self) -> bool:
        """Whether a row that `present` left out is no longer ahead."""
        ahead = self.record.history.hours[len(self.present.record.history) :]
        return bool(len(ahead)) and ahead[0] <= hours_of(clock.now() + _CLOCKS_DIFFER)

    @cached_property
    def latest_level(self) -> LatestLevel | None:
        """The last level that is believed."""
        record = self.present.record
        if not len(rows := np.flatnonzero(np.isfinite(record.history.level))):
            return None
        period = record.water.period(rows[-1])
        believed = np.flatnonzero(np.isfinite(period.balance.level))
        row = record.history.one(period.first + believed[-1] if len(believed) else rows[-1])
        read = moment_at(row.hours)
        return LatestLevel(float(row.level), read.date(), read.time() if row.is_timed else None)

    @cached_property
    def open_now(self) -> ReleaseInForce:
        return ReleaseInForce() if self.is_empty else self.timeline(self.moves, self.present.record.last_day).now

    @cached_property
    def turbines(self) -> float:
        """The most that has been read to pass with all gates shut, in m³/s."""
        history = self.record.history
        return float(np.fmax.reduce(history.outflow[history.gates == 0], initial=0))

    def timeline(self, moves: Sequence[Move], day: date, until: time = time.max) -> Timeline:
        """What was read and recorded on a day. On a past one, as in its advice, the row's gates are its decision."""
        record = self.record
        are_means = self.by_flow and record.water.physics().timing.flows == FlowTiming.MEAN
        is_result, days = day < self.present.record.last_day and not are_means, (record.days, record.as_read.days)
        return timeline(
            *days,
            record.timed,
            moves,
            day,
            until,
            turbines=self.turbines,
            flows_are_means=are_means,
            holds_result=is_result,
        )

    def adviser(self, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX) -> Adviser:
        if (model, index) not in self._advisers:
            self._advisers[model, index] = Adviser(self.record, model, index)
        return self._advisers[model, index]

    def with_record(self, record: Record, **others: Any) -> Self:
        """The same dam with more or fewer readings. What was learned from the earlier ones is not learned again."""
        dam = replace(self, record=record, **others)
        dam._advisers.update({method: adviser.on(record) for method, adviser in list(self._advisers.items())})
        return dam

    def stored(self) -> Project:
        if self.project is None:
            raise InputError(
                f"{self.path} is a telemetry file, which damcbr never changes. "
                f"Import it into a project first: damcbr import NAME{SUFFIX} {self.path.name}"
            )
        return self.project
