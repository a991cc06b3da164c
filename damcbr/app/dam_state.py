"""What a dam holds, and what follows from that alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from damcbr.app.intake.observations import Sourced
from damcbr.app.now import now_of, timeline_of
from damcbr.cbr import DEFAULT_INDEX
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.inputs import Now
from damcbr.dam.operations.downstream import WarningGiven
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.open_now import OpenNow
from damcbr.dam.precedents.cases import releases_by_flow
from damcbr.dam.precedents.models import DEFAULT_MODEL
from damcbr.dam.record import Record
from damcbr.dam.settings import DamSettings
from damcbr.dam.studies.scenario import Scenario
from damcbr.dam.timed import LatestLevel, TimedReadings
from damcbr.errors import InputError
from damcbr.notices import Notice
from damcbr.present.text.formats import Units
from damcbr.series.quality import Readings
from damcbr.store.files import SUFFIX
from damcbr.store.log import Entry
from damcbr.store.project import Project
from damcbr.telemetry.options import DETECT_ALL, ReadOptions


@dataclass(frozen=True, eq=False, repr=False)
class DamState:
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
    undecided: Readings | None = None  # a project's readings before its moves were laid over them
    timed: TimedReadings = field(default_factory=TimedReadings)
    moves: tuple[Move, ...] = ()  # those in force, in the order in which they were made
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
        return (self.settings.name or self.path.stem) + (" (simulated)" if self.simulated else "")

    @property
    def is_empty(self) -> bool:
        return self.record.readings.days.empty

    @cached_property
    def decisions(self) -> dict[date, Entry]:
        """The entry of each day's last move."""
        by_id = {entry.id: entry for entry in self.log}
        return {move.day: by_id[move.entry] for move in self.moves}

    @cached_property
    def by_flow(self) -> bool:
        """Whether it has flows and no gates, and so is advised in m³/s."""
        return releases_by_flow(self.record)

    @cached_property
    def latest_level(self) -> LatestLevel | None:
        return None if self.is_empty else self.timed.latest_level(self.record.days.level)

    @cached_property
    def open_now(self) -> OpenNow:
        return OpenNow() if self.is_empty else timeline_of(self, self.moves, self.record.last_day).now

    @cached_property
    def now(self) -> Now:
        """What the advice for now starts from."""
        return now_of(self)

    def adviser(self, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX) -> Adviser:
        if (model, index) not in self._advisers:
            self._advisers[model, index] = Adviser(self.record, model, index)
        return self._advisers[model, index]

    def stored(self) -> Project:
        if self.project is None:
            raise InputError(
                f"{self.path} is a telemetry file, which damcbr never changes. "
                f"Import it into a project first: damcbr import NAME{SUFFIX} {self.path.name}"
            )
        return self.project
