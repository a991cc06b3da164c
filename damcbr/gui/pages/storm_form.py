"""The storm and the plan to try."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from damcbr.app import replays, scenarios
from damcbr.dam.scenarios.floods import Flood
from damcbr.dam.scenarios.scenario import Scenario
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import choice, column, field, label, narrow, row
from damcbr.gui.widgets.numbers import number_in, number_text, numbers_text
from damcbr.present.scenarios import flood_name
from damcbr.quantities import LEVEL, RAIN

_EXAMPLE_MM = (40, 80, 30, 10, 0)


class StormForm(QWidget):
    edited = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._floods: list[Flood] = []
        self._rain_title, self._limit_title = label(role="heading"), label(role="heading")
        self.rain, self.gates = (
            field("Rain on each day", "80, 120, 30"),
            field("Your own gates on each day", "such as 2, 4, 4"),
        )
        self.keep_under = field("Level to keep under")
        self.from_flood = narrow(choice("Take the rain of a past flood", changed=self._take_flood))
        self.scale = QSpinBox(
            minimum=10, maximum=500, value=100, singleStep=10, suffix="%", accessibleName="Scale the rain"
        )
        for edit in (self.rain, self.gates, self.keep_under):
            edit.textEdited.connect(self.edited)
        self.scale.valueChanged.connect(self.edited)
        self.setLayout(
            column(
                self._rain_title,
                self.rain,
                self.from_flood,
                row(label("Scale the rain to"), self.scale),
                label("Your own plan: gates each day", "heading"),
                self.gates,
                self._limit_title,
                self.keep_under,
                spacing=5,
            )
        )

    def reset(self) -> None:
        units = self._session.dam.units
        self._fill([round(units.shown_rain(rain), 1) for rain in _EXAMPLE_MM], (), None)

    def follow_dam(self) -> None:
        dam = self._session.dam
        self._rain_title.setText(f"Rain on each next day ({dam.units.rain_unit})")
        self._limit_title.setText(f"Least opening to stay under ({dam.units.level_unit})")
        self.keep_under.setEnabled(possible := scenarios.can_find_least_opening(dam))
        self.keep_under.setPlaceholderText("a level" if possible else "needs gate discharge and pool area")
        self._session.jobs.run(self, lambda _: replays.floods_with_rain(dam), self._list_floods)

    def scenario(self) -> Scenario:
        units = self._session.dam.units
        limit = number_in(self.keep_under) if self.keep_under.isEnabled() else None
        size = units.size(RAIN) * self.scale.value() / 100
        metres = None if limit is None else limit * units.size(LEVEL)
        return scenarios.scenario_of(self._session.day, self.rain.text(), self.gates.text(), metres, size)

    def show_scenario(self, scenario: Scenario) -> None:
        units, limit = self._session.dam.units, scenario.keep_under
        self._fill(
            [units.shown_rain(rain) for rain in scenario.rain], scenario.gates, limit and units.shown_level(limit)
        )

    def _fill(self, rain: list[float], gates: tuple[int, ...], limit: float | None) -> None:
        self.rain.setText(numbers_text(rain))
        self.rain.setCursorPosition(0)
        self.gates.setText(numbers_text(gates))
        self.keep_under.setText(number_text(limit))
        self.scale.setValue(100)
        self.edited.emit()

    def _list_floods(self, floods: list[Flood]) -> None:
        self._floods = floods
        self.from_flood.clear()
        self.from_flood.addItems(
            ["Take a past flood's rain…", *(flood_name(f, self._session.dam.units) for f in floods)]
        )
        self.from_flood.setEnabled(bool(floods))

    def _take_flood(self) -> None:
        if place := self.from_flood.currentIndex():
            dam = self._session.dam
            rain = [
                round(dam.units.shown_rain(mm), dam.units.decimals(RAIN))
                for mm in replays.flood_rain(dam, self._floods[place - 1])
            ]
            self._fill(rain, (), number_in(self.keep_under))
