"""Your own plan for a storm: a release holds from its row until the next one that is filled."""

import math
from datetime import timedelta

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from damcbr.app.studies.storms import StormOffer
from damcbr.dam.history.history import DAY
from damcbr.dam.studies.plans import ReleaseKind, ReleaseSchedule
from damcbr.gui.widgets.basics import STRETCH, button, column, label, row
from damcbr.gui.widgets.kind_choice import KindChoice
from damcbr.gui.widgets.numbers import number, number_text
from damcbr.gui.widgets.plan_table import PlanTable
from damcbr.gui.widgets.step_choice import StepChoice
from damcbr.present.studies.scenarios import short_text
from damcbr.present.text.language import _


class PlanForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._offer: StormOffer | None = None
        self._moves: dict[float, str] = {}  # by the hours from the start; also beyond a storm that is being retyped
        self._hours = 0.0  # of the storm
        self.kind, self.step = KindChoice(), StepChoice(_("The time that each value of the plan covers"))
        self.table = PlanTable(_("Your own plan"), [_("From"), _("Release")])
        self.reset = button(_("Clear"), self._reset, "quiet", _("Clear your own plan"))
        self.kind.activated.connect(self.edited)
        self.step.activated.connect(self._restep)
        self.table.cellChanged.connect(self._read_table)
        hint = label(_("Type here, or drag the release on the chart. A blank row changes nothing."), "muted")
        self.setLayout(
            column(row(self.kind, self.step, STRETCH, self.reset, spacing=4), (self.table, 1), hint, spacing=5)
        )

    @property
    def kinds_to_drag(self) -> list[ReleaseKind]:
        """A plan that has been begun keeps its kind."""
        kinds = self._offer.kinds if self._offer else []
        return [kind for kind in kinds if kind is self.kind.kind or not self._moves]

    def values(self, hours: float) -> list[float]:
        """One for each step of a storm of so many hours; none if no row is filled."""
        starts, kind = self._starts(hours), self.kind.kind
        typed = [number(self._moves.get(start, ""), self._label(start)) for start in starts]
        given = [value for value in typed if value is not None]
        if not given or kind is None or self._offer is None:
            return []
        value, values = self._offer.release_now.get(kind, given[0]), []
        for each in typed:
            values.append(value := value if each is None else each)
        return values

    def show_offer(self, offer: StormOffer) -> None:
        self._offer = offer
        self._offer_kinds(self.kind.kind)
        self.step.offer(offer.steps, self.step.hours if self._moves else offer.plan_step)
        self.cover(self._hours)

    def show_plan(self, plan: ReleaseSchedule | None, step: float) -> None:
        """Each of its values covers `step` hours."""
        self._moves = {}
        if plan:
            changes = np.flatnonzero(np.diff(plan.values, prepend=np.nan))
            self._moves = {float(place * step): number_text(plan.values[place]) for place in changes}
            self.step.offer(self._offer.steps if self._offer else (), step)
        self._offer_kinds(plan.kind if plan else self._offer.kind if self._offer else None)
        self.cover(self._hours)

    def cover(self, hours: float) -> None:
        """Shows a row for each step of a storm of so many hours."""
        self._hours = hours
        self.table.show_rows([(self._label(start), self._moves.get(start, "")) for start in self._starts(hours)])

    def set_between(self, kind: ReleaseKind, since: float, until: float, value: float) -> None:
        """In each step that these hours from the start touch."""
        last_row = self.table.rowCount() - 1
        first, last = sorted(int(np.clip(hours // self.step.hours, 0, last_row)) for hours in (since, until))
        if kind is not self.kind.kind:
            self._offer_kinds(kind)
        self.table.write(first, [number_text(value)] * (last - first + 1))
        self._read_table()

    def _offer_kinds(self, meant: ReleaseKind | None) -> None:
        kinds = self._offer.kinds if self._offer else []
        # A plan that has been typed keeps its meaning, and is refused if it cannot be worked out on this day.
        keeps = self._moves and meant not in kinds and (kinds or self._offer is None)
        self.kind.offer([*kinds, meant] if keeps and meant else kinds, meant)

    def _starts(self, hours: float) -> list[float]:
        return [place * self.step.hours for place in range(math.ceil(round(hours / self.step.hours, 3)))]

    def _label(self, hours: float) -> str:
        """A day's release goes by the day on which its step ends, as in the results."""
        if self._offer is None:
            return ""
        start = self._offer.start + timedelta(hours=hours)
        return short_text(start if self._offer.is_timed else start.date() + timedelta(hours=DAY))

    def _read_table(self) -> None:
        moves = self._moves | dict(zip(self._starts(self._hours), self.table.texts(), strict=True))
        self._moves = {start: text for start, text in moves.items() if text}
        self.edited.emit()

    def _restep(self) -> None:
        """Each move goes to the start of its new step. Of several in one step, the last stays."""
        step = self.step.hours
        self._moves = {start // step * step: text for start, text in sorted(self._moves.items())}
        self.cover(self._hours)
        self.edited.emit()

    def _reset(self) -> None:
        self._moves = {}
        self.cover(self._hours)
        self.edited.emit()
