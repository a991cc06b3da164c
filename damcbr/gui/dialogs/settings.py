"""The dam's settings and rules. All are optional."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QTabWidget, QWidget

from damcbr.app import deciding
from damcbr.app.opening import Dam
from damcbr.app.terms import SHOWN_LEVEL_UNITS, SHOWN_RAIN_UNITS, DamSettings
from damcbr.errors import InputError
from damcbr.gui.dialogs.form import FormDialog, operator_field, operator_in
from damcbr.gui.widgets.basics import Part, choice, column, field, label, panel, row
from damcbr.gui.widgets.numbers import number, number_in, number_text, numbers_text, whole, whole_in, words_in
from damcbr.gui.widgets.pairs import Pairs


class SettingsDialog(FormDialog):
    """Only what was edited is read back, so no other value is rounded on its way through the fields."""

    def __init__(self, parent: QWidget, dam: Dam) -> None:
        super().__init__(parent, "Dam settings", "Save")
        self._old, self._units = old, units = dam.settings, dam.units
        self.fields: dict[str, QLineEdit | Pairs] = {}
        self._readers: dict[str, Callable[[Any], Any]] = {}
        self.level_unit, self.rain_unit = choice("Level unit", SHOWN_LEVEL_UNITS), choice("Rain unit", SHOWN_RAIN_UNITS)
        self.level_unit.setCurrentText(old.level_unit)
        self.rain_unit.setCurrentText(old.rain_unit)
        unit, dam_form, rules_form, method_form = units.level_unit, QFormLayout(), QFormLayout(), QFormLayout()
        self._line(dam_form, "name", "Name", old.name, lambda edit: edit.text().strip())
        dam_form.addRow("Show levels and rain in", row(self.level_unit, self.rain_unit))
        self._line(dam_form, "gate_count", "Number of gates", number_text(old.gate_count), whole_in)
        self._line(
            dam_form,
            "settings_in_use",
            "Settings in use",
            numbers_text(old.settings_in_use),
            _counts,
            "such as 0, 2, 4, 6",
        )
        for stage in ("alert", "warning", "danger"):
            level = getattr(old, f"{stage}_level")
            self._line(
                dam_form,
                f"{stage}_level",
                f"{stage.capitalize()} level ({unit})",
                self._level_text(level),
                lambda edit: self._metres(edit.text(), edit.accessibleName()),
            )
        self._line(
            dam_form, "gate_discharge", "One gate's discharge (m³/s)", number_text(old.gate_discharge), number_in
        )
        self._line(dam_form, "pool_area", "Pool area (km²)", number_text(old.pool_area), number_in)
        self._line(rules_form, "largest_step", "Largest step in a day (gates)", number_text(old.largest_step), whole_in)
        self._line(
            rules_form,
            "out_of_service",
            "Gates out of service",
            number_text(old.out_of_service or None),
            lambda edit: whole_in(edit) or 0,
        )
        self._line(
            method_form,
            "rain_lags",
            "Days of earlier rain (paper model)",
            str(old.rain_lags),
            lambda edit: whole_in(edit) or 0,
        )
        self._line(method_form, "intervals", "D-HS intervals", str(old.intervals), lambda edit: whole_in(edit) or 0)
        floors = self._rules("at_least", (f"From level ({unit})", "At least (gates)"))
        ceilings = self._rules("at_most", (f"Up to level ({unit})", "At most (gates)"))
        points = [
            (f"{datetime(2000, month, day):%d %b}", self._level_text(level)) for month, day, level in old.rule_curve
        ]
        curve = self._pairs("rule_curve", ("Day, such as 15 Mar", f"Level ({unit})"), points, self._curve_point)
        self.tabs = QTabWidget(accessibleName="Groups of settings")
        groups: dict[str, tuple[Part, ...]] = {
            "Dam": (dam_form,),
            "Rules": (
                label("Rules overrule the vote. “At most” protects the river below."),
                (row(floors, ceilings, spacing=24), 1),
                rules_form,
            ),
            "Rule curve": (
                label("The target level through the year: straight lines between these points."),
                (curve, 1),
            ),
            "Method": (method_form,),
        }
        for title, parts in groups.items():
            self.tabs.addTab(panel(column(*parts), 12), title)
        self.operator = operator_field(deciding.usual_operator(dam))
        self.arrange(
            label("Leave blank whatever you do not know.", "muted"),
            (self.tabs, 1),
            row(label("Your name, for the log", wrap=False), self.operator),
        )
        self._first = {name: widget.text() for name, widget in self.fields.items()}
        self.fields["name"].setFocus()
        self.resize(620, 500)

    def values(self) -> tuple[DamSettings, str]:
        edited = {
            name: self._readers[name](widget)
            for name, widget in self.fields.items()
            if widget.text() != self._first[name]
        }
        new = replace(
            self._old, level_unit=self.level_unit.currentText(), rain_unit=self.rain_unit.currentText(), **edited
        )
        return new, operator_in(self.operator)

    def _line(
        self, form: QFormLayout, name: str, title: str, text: str, read: Callable[[QLineEdit], Any], hint: str = ""
    ) -> None:
        self.fields[name], self._readers[name] = field(title, hint, text), read
        form.addRow(title, self.fields[name])

    def _pairs(
        self, name: str, titles: tuple[str, str], rows: list[tuple[str, str]], read: Callable[[str, str], Any]
    ) -> Pairs:
        self.fields[name] = pairs = Pairs(titles, rows)
        self._readers[name] = lambda table: tuple(sorted(read(*texts) for texts in table.rows()))
        return pairs

    def _rules(self, name: str, titles: tuple[str, str]) -> Pairs:
        rows = [(self._level_text(level), str(gates)) for level, gates in getattr(self._old, name)]
        return self._pairs(
            name, titles, rows, lambda level, gates: (self._metres(level, titles[0]), whole(gates, titles[1]))
        )

    def _level_text(self, metres: float | None) -> str:
        return number_text(None if metres is None else self._units.shown_level(metres))

    def _metres(self, text: str, name: str) -> float | None:
        return None if (shown := number(text, name)) is None else self._units.metres(shown)

    def _curve_point(self, day: str, level: str) -> tuple[int, int, float | None]:
        try:
            parsed = datetime.strptime(f"{day[:2].strip()} {day[2:].strip()[:3]} 2000", "%d %b %Y")
        except ValueError:
            raise InputError(f'Rule curve: "{day}" is not a day. Write it as 15 Mar.') from None
        return parsed.month, parsed.day, self._metres(level, "Rule curve")


def _counts(edit: QLineEdit) -> tuple[int, ...]:
    return tuple(sorted({whole(word, edit.accessibleName()) or 0 for word in words_in(edit)}))
