"""The one object that the library, the commands and the window start from."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from damcbr.app import advice
from damcbr.app.advice import DayAdvice
from damcbr.app.now import now_of, timeline_of
from damcbr.app.observations import Sourced, observations_frame, readings_frame
from damcbr.app.replays import FloodReplay, replay
from damcbr.app.scenarios import WhatIf, level_backtest, what_if
from damcbr.cbr import DEFAULT_INDEX
from damcbr.dam.advice.adviser import Adviser, Progress
from damcbr.dam.advice.cases import releases_by_flow
from damcbr.dam.advice.inputs import Now
from damcbr.dam.advice.models import DEFAULT_MODEL
from damcbr.dam.downstream import WarningGiven
from damcbr.dam.moves import Move
from damcbr.dam.open_now import OpenNow
from damcbr.dam.record import Record
from damcbr.dam.scenarios.plans import ReleaseKind
from damcbr.dam.scenarios.scenario import Scenario
from damcbr.dam.setting_values import changed, far_levels
from damcbr.dam.settings import HOLDS, DamSettings
from damcbr.dam.timed import LatestLevel, TimedReadings
from damcbr.errors import InputError
from damcbr.notices import Notice
from damcbr.present.formats import Units
from damcbr.present.readings import dam_line
from damcbr.series.quality import Readings
from damcbr.store.files import SUFFIX
from damcbr.store.log import Entry
from damcbr.store.project import Project
from damcbr.telemetry.options import DETECT_ALL, ReadOptions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from damcbr.app.decisions import Recorded
    from damcbr.app.handovers import HandOver


@dataclass(frozen=True, eq=False, repr=False)
class Dam:
    """A dam as it was when it was opened. After a change to its project, open it again."""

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
    def readings(self) -> pd.DataFrame:
        """One row a day, after the checks: each quantity that the dam has, and each station and gate."""
        return readings_frame(self)

    def observations(self) -> pd.DataFrame:
        """Each value in force as given, before the checks: time, quantity, series, value, source, issued, form."""
        return observations_frame(self.sourced())

    def advise(
        self,
        date: Any = None,
        *,
        forecast: Any = None,
        inflow_forecast: Any = None,
        model: str = DEFAULT_MODEL,
        index: str = DEFAULT_INDEX,
        changes: Mapping[str, float] | None = None,
    ) -> DayAdvice:
        """As on the morning of `date`, or for now. `changes` asks what the advice would be with other readings.

        `forecast` is the rain (mm) and `inflow_forecast` the inflow (m³/s) on each following day. With neither, the
        forecasts that were kept count.
        """
        return advice.advise(self, date, model, index, changes, advice.typed_forecast(forecast, inflow_forecast))

    def backtest(self, *, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX, k: int | None = None) -> pd.DataFrame:
        """What `advise` gives for each day with readings; or would give with `k` precedents."""
        return advice.backtest(self, model, index, k)

    def backtest_levels(self, progress: Progress | None = None) -> pd.DataFrame:
        """The level projected on each day for the next three, given the rain and the release that followed."""
        return level_backtest(self, progress)

    def whatif(
        self,
        date: Any = None,
        *,
        rain: Any = None,
        inflow: Any = None,
        forecast: Any = None,
        gates: Any = None,
        opening: Any = None,
        outflow: Any = None,
        keep_under: float | None = None,
    ) -> WhatIf:
        """The level after this date under a plan, under the least release that keeps it under a level, or the advice.

        `rain` and `inflow` are taken as given. `forecast` is rain that is uncertain; by default it is the kept one.
        """
        water = {"rain": rain, "inflow": inflow, "forecast": forecast}
        return what_if(self, date, water, dict(zip(ReleaseKind, (gates, opening, outflow), strict=True)), keep_under)

    def replay(
        self,
        start: Any,
        end: Any,
        *,
        gates: Any = None,
        opening: Any = None,
        outflow: Any = None,
        policy: str | None = None,
        keep_under: float | None = None,
    ) -> FloodReplay:
        """Past days under a release for each day after the first, or under the policy "advice" or "hindsight".

        Hindsight stays under `keep_under`, which by default is the real peak.
        """
        plans = dict(zip(ReleaseKind, (gates, opening, outflow), strict=True))
        return replay(self, start, end, plans, policy, keep_under)

    def record_move(
        self,
        date: Any,
        time: Any = None,
        *,
        gates: Any = None,
        opening: Any = None,
        outflow: Any = None,
        reason: str = "",
        operator: str = "",
        despite_doubts: bool = False,
    ) -> "Recorded":
        """Log a move in the project. The same time again, or none twice, corrects it."""
        from damcbr.app import typed_moves  # which needs this class

        release = typed_moves.as_amounts(self, gates, opening, outflow)
        return typed_moves.record_move(self, date, time, release, reason, operator, despite_doubts)

    def downstream_warning(
        self,
        date: Any = None,
        time: Any = None,
        *,
        gates: Any = None,
        opening: Any = None,
        outflow: Any = None,
        told: str | Iterable[str] = (),
        told_at: Any = None,
    ) -> WarningGiven:
        """The warning of a release that starts then, with its `message`. By default it is about the advice."""
        from damcbr.app import typed_moves

        release = typed_moves.as_amounts(self, gates, opening, outflow)
        return typed_moves.warning(self, date, time, release, [told] if isinstance(told, str) else told, told_at)

    def record_warning(self, warning: WarningGiven, operator: str = "") -> "Recorded":
        """Log that those whom it names were told. damcbr itself sends nothing."""
        from damcbr.app import decisions, downstream

        return downstream.record_warning(self, warning, operator or decisions.login_name())

    def hand_over(
        self, date: Any = None, *, since: Any = None, outgoing: str = "", incoming: str = "", note: str = ""
    ) -> "HandOver":
        """The report of the shift up to now, or of a past day. It can `save(path)` as a PDF, and `record()` in the log.

        By default the shift ran `since` the last hand-over.
        """
        from damcbr.app.handovers import advice_to_report, hand_over  # imports this module

        return hand_over(advice_to_report(self, date), since, outgoing, incoming, note)

    def plot(self) -> "Figure":
        """The whole record."""
        from damcbr.app.charts import record_chart  # loads matplotlib
        from damcbr.present.plots.drawing import figure_of

        return figure_of(record_chart(self))

    def with_settings(self, /, **settings: Any) -> "Dam":
        """The same dam under other settings, which are not saved."""
        if not settings:
            return self
        new = changed(self.settings, settings)
        doubts = far_levels(new, self.settings, self.record.readings.days.level.to_numpy())
        saved = {name: getattr(self.settings, name) for name in HOLDS}
        overrides = {name: value for name, value in saved.items() if getattr(new, name) != value} | dict(self.overrides)
        record = replace(self.record, settings=new, readings=self.record.readings.with_gate_count(new.gate_count))
        return replace(self, record=record, notices=(*self.notices, *doubts), overrides=overrides)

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

    def __repr__(self) -> str:
        return dam_line(self.name, self.record.readings.days)

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(repr(self))}</b></p>{self.readings.tail().to_html()}"
