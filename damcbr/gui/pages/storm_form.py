"""The storm and the plan to try."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from damcbr.app.studies import scenarios, storms
from damcbr.app.studies.storms import StormOffer
from damcbr.dam.history.history import DAY
from damcbr.dam.studies.plans import ReleaseKind
from damcbr.dam.studies.scenario import Scenario
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.pages.plan_form import PlanForm
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, choice, column, field, label, narrow, panel, row
from damcbr.gui.widgets.numbers import list_text, number_in, number_text, numbers_text
from damcbr.gui.widgets.step_choice import StepChoice
from damcbr.present.text.language import _
from damcbr.quantities import INFLOW, LEVEL, RAIN
from damcbr.telemetry.typed import as_numbers

_WATERS = ((RAIN, False), (INFLOW, False), (RAIN, True), (INFLOW, True))  # each with whether it is a forecast
_DIGITS = 7  # a saved storm comes back as it was


class StormForm(QWidget):
    edited = Signal()
    scaled = Signal()
    ready = Signal()  # it offers what the dam and the day allow

    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__()
        self._session = session
        self._offer: StormOffer | None = None
        self._taken: Scenario | None = None
        self.water = narrow(choice(_("What the water is given as"), [""] * len(_WATERS), self.edited.emit))
        self.amounts = field(_("Rain or inflow"), "80, 120, 30")
        self.step = StepChoice(_("The time that each value of the storm covers"))
        self.take = narrow(choice(_("Take a kept forecast or a past flood"), changed=self._take))
        self.scale = QSlider(Qt.Orientation.Horizontal, minimum=10, maximum=500, value=100, singleStep=5, pageStep=25)
        self.scale.setAccessibleName(_("Scale the storm, in percent"))
        self._percent, self._limit_title = label("100%", wrap=False), label(role="heading")
        self._percent.setMinimumWidth(self.fontMetrics().horizontalAdvance("500%"))
        self.plan = PlanForm()  # the page lays it out
        self.keep_under = field(_("Level to keep under"), _("a level"))
        self.gate_fails = field(_("Hours after which one gate sticks shut"), _("hours"))
        self._failing = panel(row(label(_("A gate fails after"), "heading", wrap=False), (self.gate_fails, 1)))
        self.enter_physics = button(_("Enter the physics…"), lambda: flows.edit_settings("pool_area"))
        for edit in (self.amounts, self.keep_under, self.gate_fails):
            edit.textEdited.connect(self.edited)
        self.step.activated.connect(self.edited)
        self.scale.valueChanged.connect(self._on_scale)
        self._plans = panel(column(self._limit_title, self.keep_under, self._failing, spacing=5))
        self.why_no_plans, self._storm_title = label(), label(role="heading")
        self._no_plans = panel(column(self.why_no_plans, self.enter_physics, spacing=5))
        self._no_plans.hide()
        self.setLayout(
            column(
                row((self._storm_title, 1), self.step),
                self.water,
                self.amounts,
                self.take,
                row(label(_("Scale"), wrap=False), (self.scale, 1), self._percent),
                self._plans,
                self._no_plans,
                spacing=5,
            )
        )

    def reset(self) -> None:
        """The next dam to be followed starts from its own example."""
        self._session.jobs.drop(self)
        self._offer = None
        self.plan.show_plan(None, DAY)

    def follow_dam(self) -> None:
        dam, when = self._session.dam, self._when
        self._limit_title.setText(dam.units.title(LEVEL, _("Least release to stay under")))
        for place, (quantity, is_forecast) in enumerate(_WATERS):
            name = _("{water}, forecast") if is_forecast else _("{water}, as given")
            self.water.setItemText(place, name.format(water=dam.units.title(quantity)))
        self._session.jobs.run(
            self, lambda _progress: storms.offer(dam, when), self._show_offer, label=_("Learning the physics")
        )

    def scenario(self) -> Scenario:
        units, (quantity, is_forecast) = self._session.dam.units, _WATERS[self.water.currentIndex()]
        day, step = self._session.day, self.step.hours
        amounts = [units.size(quantity) * each for each in as_numbers(list_text(self.amounts), units.title(quantity))]
        storm = Scenario.of(day, quantity.name, amounts, step)
        taken = self._taken
        if taken and (quantity, step, self.amounts.text()) == (taken.quantity, taken.step, self._amounts_text(taken)):
            # A forecast keeps its members and its age, and a past flood its name.
            storm = replace(taken, gates=(), opening=(), outflow=(), keep_under=None, gate_fails_after=None)
            storm = storm if is_forecast else replace(storm, members=(), issued=None)
        storm = replace(storm.scaled(self.scale.value() / 100), is_forecast=is_forecast, plan_step=self.plan.step.hours)
        storm = scenarios.starting(storm, self._when)
        if not self._plans.isVisibleTo(self) or (kind := self.plan.kind.kind) is None:
            return storm
        limit, storm = number_in(self.keep_under), replace(storm, gate_fails_after=number_in(self.gate_fails))
        return scenarios.with_plans(
            storm, {kind: self.plan.values(storm.hours)}, None if limit is None else limit * units.size(LEVEL)
        )

    def show_scenario(self, scenario: Scenario) -> None:
        limit = scenario.keep_under
        self.plan.show_plan(scenario.own_plan, scenario.plan_step)
        self.keep_under.setText(number_text(None if limit is None else self._session.dam.units.shown_level(limit)))
        self.gate_fails.setText(number_text(scenario.gate_fails_after))
        self._show_fields()
        self._show_storm(scenario)

    @property
    def _when(self) -> date:
        return self._session.advised_day or self._session.day

    @property
    def _steps(self) -> Sequence[float]:
        return self._offer.steps if self._offer else ()

    def _show_storm(self, storm: Scenario) -> None:
        self._taken = storm
        self.step.offer(self._steps, storm.step)
        self.water.setCurrentIndex(_WATERS.index((storm.quantity, storm.is_forecast)))
        self.amounts.setText(self._amounts_text(storm))
        self.amounts.setCursorPosition(0)
        self.scale.setValue(100)
        self.edited.emit()

    def _amounts_text(self, storm: Scenario) -> str:
        size = self._session.dam.units.size(storm.quantity)
        return numbers_text((round(amount / size, 2) for amount in storm.amounts), _DIGITS)

    def _show_offer(self, offer: StormOffer) -> None:
        is_first, self._offer = self._offer is None, offer
        self.take.clear()
        self.take.addItems([_("Take a forecast or a past flood…"), *offer.storms])
        self.take.setEnabled(bool(offer.storms))
        self.plan.show_offer(offer)
        self._show_fields()
        self.why_no_plans.setText(offer.why_no_plans)
        self._storm_title.setText(_("The storm") if offer.is_timed else _("On each next day"))
        self.step.offer(offer.steps, self.step.hours)
        if is_first:
            self.show_scenario(offer.example)
        self.ready.emit()

    def _show_fields(self) -> None:
        kinds = self._offer.kinds if self._offer else ()
        self._plans.setVisible(bool(kinds))
        self.plan.setEnabled(bool(kinds))
        self._failing.setVisible(ReleaseKind.GATES in kinds or bool(self.gate_fails.text()))
        self._no_plans.setVisible(not kinds)

    def _on_scale(self, percent: int) -> None:
        self._percent.setText(f"{percent}%")
        self.scaled.emit()

    def _take(self) -> None:
        if self._offer and (storm := self._offer.storms.get(self.take.currentText())):
            self.plan.show_plan(None, DAY)
            self._show_storm(storm)
