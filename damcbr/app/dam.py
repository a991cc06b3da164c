"""The one object that the library, the commands and the window start from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.app.intake import later_readings
from damcbr.app.intake.observations import observations_frame, readings_frame
from damcbr.app.project.dam_above import fed_from_above
from damcbr.app.shift import advice, release_flows
from damcbr.app.shift.advice import DayAdvice
from damcbr.cbr import DEFAULT_INDEX
from damcbr.dam.control.procedure import faults_of
from damcbr.dam.operations.downstream import WarningGiven
from damcbr.dam.precedents.models import DEFAULT_MODEL
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.setting_values import changed, far_levels
from damcbr.dam.settings import HOLDS
from damcbr.dam.studies.plans import ReleaseKind
from damcbr.present.intake.readings import dam_line
from damcbr.series.lifts import lifts_beyond

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from damcbr.app.shift.decisions import Recorded
    from damcbr.app.shift.handovers import HandOver
    from damcbr.app.studies.replays import FloodReplay
    from damcbr.app.studies.reviews import FloodReview
    from damcbr.app.studies.track_records import TrackRecord
    from damcbr.app.studies.whatifs import WhatIf


@dataclass(frozen=True, eq=False, repr=False)
class Dam(DamState):
    """A dam as it was when it was opened. After a change to its project, open it again."""

    @property
    def readings(self) -> pd.DataFrame:
        """One row a day, after the checks: each quantity that the dam has, and each station and gate."""
        return readings_frame(self.record.readings, self.sourced())

    def observations(self) -> pd.DataFrame:
        """Each value in force as given, before the checks: time, quantity, series, value, source, issued, form."""
        return observations_frame(self.sourced())

    def advise(
        self,
        date: Any = None,
        *,
        forecast: Any = None,
        inflow_forecast: Any = None,
        upstream_forecast: Any = None,
        model: str = DEFAULT_MODEL,
        index: str = DEFAULT_INDEX,
        changes: Mapping[str, float] | None = None,
    ) -> DayAdvice:
        """The advice as at a time, on the morning of a date, or for now. `changes` asks about other readings.

        A date alone sets that day's readings against the release of the day before, so give hourly readings a time.
        `forecast` is the rain (mm) and `inflow_forecast` the inflow (m³/s): a list by day, a Series by time, or a
        DataFrame by time with a column for each member. With neither, the forecasts that were kept count.
        `upstream_forecast` is the release (m³/s) that a dam above plans, in the same forms.
        """
        given = advice.typed_forecast(forecast, inflow_forecast, upstream_forecast)
        advice.check_upstream(self, given)
        return advice.advise(self, date, model, index, changes, given)

    def with_readings(self, frame: pd.DataFrame) -> "Dam":
        """The same dam with later rows, which are read as `open_dam` reads a DataFrame. Nothing is saved."""
        return later_readings.with_readings(self, frame)

    def discharge(self, level: float, openings: Any) -> float:
        """What the gates pass at this level, in m³/s, with each gate's lift in m."""
        return release_flows.discharge(self, level, openings)

    def backtest(self, *, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX, k: int | None = None) -> pd.DataFrame:
        """What `advise` gives for each day with readings; or would give with `k` precedents."""
        return advice.backtest(self, model, index, k)

    def backtest_levels(self, progress: Progress | None = None) -> pd.DataFrame:
        """The level projected on each day for the next three, given the rain and the release that followed."""
        from damcbr.app.studies.scenarios import level_backtest  # the studies load only when asked for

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
        gate_fails_after: float | None = None,
        policy: str | None = None,
    ) -> "WhatIf":
        """The level after a date or a time under a plan, the least release that keeps it under a level, or the advice.

        `rain` and `inflow` are taken as given. `forecast` is rain that is uncertain; by default it is the kept one.
        A storm or a plan is a list by day, or a Series by time. One gate may stick shut after so many hours.
        `policy="procedure"` follows the dam's rules alone.
        """
        from damcbr.app.studies.scenarios import what_if

        water = {"rain": rain, "inflow": inflow, "forecast": forecast}
        plans = dict(zip(ReleaseKind, (gates, opening, outflow), strict=True))
        return what_if(self, date, water, plans, keep_under, gate_fails_after, policy)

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
        progress: Progress | None = None,
    ) -> "FloodReplay":
        """Past days under a release for each day after the first, or under a policy.

        That is "advice", "procedure" or "hindsight". Hindsight stays under `keep_under`, by default the real peak.
        """
        from damcbr.app.studies.replays import replay

        plans = dict(zip(ReleaseKind, (gates, opening, outflow), strict=True))
        return replay(self, start, end, plans, policy, keep_under, progress)

    def review(
        self,
        start: Any = None,
        end: Any = None,
        *,
        policies: Any = ("advice", "hindsight"),
        gates: Any = None,
        opening: Any = None,
        outflow: Any = None,
        keep_under: float | None = None,
        progress: Progress | None = None,
    ) -> "FloodReview":
        """A flood as it was, beside the policies and any plan of your own. It can `save(path)` as a PDF.

        One date gives the flood around that day, and none the newest. `policies=()` leaves only what was done.
        """
        from damcbr.app.studies.reviews import review

        plans = dict(zip(ReleaseKind, (gates, opening, outflow), strict=True))
        return review(self, start, end, policies, plans, keep_under, progress)

    def floods(self, progress: Progress | None = None) -> "TrackRecord":
        """Every flood on record under what was done, the advice and hindsight. `progress` may raise, to cancel it."""
        from damcbr.app.studies.track_records import track_record

        return track_record(self, progress)

    def record_move(
        self,
        date: Any,
        time: Any = None,
        *,
        gates: Any = None,
        opening: Any = None,
        outflow: Any = None,
        openings: Any = None,
        reason: str = "",
        operator: str = "",
        ordered_by: str = "",
        despite_doubts: bool = False,
    ) -> "Recorded":
        """Log a move in the project. The same time again, or none twice, corrects the parts that are given."""
        from damcbr.app.shift import typed_moves

        release = typed_moves.as_amounts(self, gates, opening, outflow, openings)
        return typed_moves.record_move(self, date, time, release, reason, operator, despite_doubts, ordered_by)

    def downstream_warning(
        self,
        date: Any = None,
        time: Any = None,
        *,
        gates: Any = None,
        opening: Any = None,
        outflow: Any = None,
        openings: Any = None,
        told: str | Iterable[str] = (),
        told_at: Any = None,
    ) -> WarningGiven:
        """The warning of a release that starts then, with its `message`. By default it is about the advice."""
        from damcbr.app.shift import typed_moves

        release = typed_moves.as_amounts(self, gates, opening, outflow, openings)
        return typed_moves.warning(self, date, time, release, [told] if isinstance(told, str) else told, told_at)

    def record_warning(self, warning: WarningGiven, operator: str = "") -> "Recorded":
        """Log that those whom it names were told. damcbr itself sends nothing."""
        from damcbr.app.shift import decisions, downstream

        return downstream.record_warning(self, warning, operator or decisions.login_name())

    def hand_over(
        self, date: Any = None, *, since: Any = None, outgoing: str = "", incoming: str = "", note: str = ""
    ) -> "HandOver":
        """The report of the shift up to now, or of a past day. It can `save(path)` as a PDF, and `record()` in the log.

        By default the shift ran `since` the last hand-over.
        """
        from damcbr.app.shift.handovers import advice_to_report, hand_over

        return hand_over(advice_to_report(self, date), since, outgoing, incoming, note)

    def plot(self) -> "Figure":
        """The whole record."""
        from damcbr.app.output.charts import record_chart  # loads matplotlib
        from damcbr.present.plots.drawing import figure_of

        return figure_of(record_chart(self))

    def with_settings(self, /, **settings: Any) -> "Dam":
        """The same dam under other settings, which are not saved."""
        if not settings:
            return self
        new = changed(self.settings, settings)
        doubts = far_levels(new, self.settings, self.record.history.level)
        if new.gate_height and new.gate_height != self.settings.gate_height:
            doubts += lifts_beyond({key: each.series for key, each in self.sourced().items()}, new.gate_height)
        if new.procedure != self.settings.procedure:
            doubts += faults_of(new.procedure)
        saved = {name: getattr(self.settings, name) for name in HOLDS}
        overrides = {name: value for name, value in saved.items() if getattr(new, name) != value} | dict(self.overrides)
        record = self.record.with_settings(new)
        dam = replace(self, record=record, notices=(*self.notices, *doubts), overrides=overrides)
        return dam if new.dam_above == self.settings.dam_above else fed_from_above(dam)

    def __repr__(self) -> str:
        return dam_line(self.name, self.record.readings.days)

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(repr(self))}</b></p>{self.readings.tail().to_html()}"
