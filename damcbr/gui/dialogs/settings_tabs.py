"""The fields of the dam's settings, in its display unit."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QTabWidget

from damcbr.dam.operations.contacts import minutes_in
from damcbr.dam.setting_values import changed
from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError
from damcbr.gui.dialogs.curve_field import CurveField
from damcbr.gui.dialogs.procedure_field import Procedure, ProcedureField
from damcbr.gui.widgets.basics import Part, column, field, label, panel, row
from damcbr.gui.widgets.entry_table import EntryTable
from damcbr.gui.widgets.numbers import number, number_in, number_text, numbers_text, whole, whole_in
from damcbr.present.text.formats import Units, day_of_year_text, month_text
from damcbr.present.text.language import N_, _
from damcbr.quantities import LEVEL
from damcbr.telemetry.words import keys_mentioned

Line = tuple[str, str, Callable[[QLineEdit], Any]]  # a title, the first text, and how to read it back
_TIMINGS = {
    None: N_("Judge from the record"),
    "mean": N_("Means since the reading before"),
    "spot": N_("Values at the reading"),
}
_CURVES = {
    "storage_table": (N_("Storage"), N_("The water in the pool at each level. It overrules the pool's area.")),
    "spillway_table": (N_("Spillway"), N_("The spill at each level and number of gates. One gate's rows are enough.")),
    "opening_table": (N_("Openings"), N_("The spill at each level and opening, summed over the gates.")),
}


class _TimingChoice(QComboBox):
    def text(self) -> str:
        return list(_TIMINGS)[self.currentIndex()] or ""


class SettingsTabs(QTabWidget):
    """Only what was edited is read back, so no other value is rounded on its way through the fields."""

    def __init__(self, old: DamSettings, show_chart: Callable[[Procedure], None]) -> None:
        super().__init__(accessibleName=_("Groups of settings"))
        self._old, self.units = old, Units.of(old)
        self.fields: dict[str, QLineEdit | EntryTable | CurveField | ProcedureField | _TimingChoice] = {}
        self._readers: dict[str, Callable[[Any], Any]] = {}
        dam = self._form(
            name=(_("Name"), old.name, QLineEdit.text),
            time_zone=(_("Time zone, such as Asia/Manila"), old.time_zone or "", QLineEdit.text),
            gate_count=(_("Number of gates"), number_text(old.gate_count), whole_in),
            alert_level=self._length(_("Alert level"), old.alert_level),
            warning_level=self._length(_("Warning level"), old.warning_level),
            danger_level=self._length(_("Danger level"), old.danger_level),
            lowest_level=self._length(_("Lowest level before a flood"), old.lowest_level),
        )
        self._add(_("Dam"), dam)
        floors = self._rules("at_least", (self.units.title(LEVEL, _("From level")), _("At least (gates)")))
        ceilings = self._rules("at_most", (self.units.title(LEVEL, _("Up to level")), _("At most (gates)")))
        limits = self._form(
            largest_step=(_("Largest step in a day (gates)"), number_text(old.largest_step), whole_in),
            largest_rise=(_("Largest rise of the outflow (m³/s an hour)"), number_text(old.largest_rise), number_in),
            largest_fall=(_("Largest fall of the outflow (m³/s an hour)"), number_text(old.largest_fall), number_in),
            largest_drawdown=self._length(_("Largest drawdown in a day"), old.largest_drawdown),
            safe_flow=(_("The river's safe flow (m³/s)"), number_text(old.safe_flow), number_in),
            accepted_risk=(_("Accepted risk of danger by tomorrow (%)"), number_text(100 * old.accepted_risk), _chance),
        )
        about = label(_("Rules overrule the vote. “At most” protects the river below."))
        self._add(_("Rules"), about, (row(floors, ceilings, spacing=24), 1), limits)
        self.fields["procedure"] = procedure = ProcedureField(old.procedure, self.units, show_chart)
        self._readers["procedure"] = ProcedureField.rows
        self._add(_("Procedure"), (procedure, 1))
        self._add_gates()
        self._add_warning_list()
        self._add_river()
        points = [(day_of_year_text(month, day), self._text(level)) for month, day, level in old.rule_curve]
        titles = _("Day, such as {day}").format(day=day_of_year_text(3, 15)), self.units.title(LEVEL)
        curve = self._pairs("rule_curve", titles, points, self._curve_point)
        self._add(
            _("Rule curve"), label(_("The target level through the year, straight between these points.")), (curve, 1)
        )
        self._add_physics()
        method = self._form(
            rain_lags=(_("Days of earlier rain (paper model)"), str(old.rain_lags), _count),
            intervals=(_("D-HS intervals"), str(old.intervals), _count),
        )
        self._add(_("Method"), method)
        self._first = {name: widget.text() for name, widget in self.fields.items()}

    def settings(self) -> DamSettings:
        edited = (name for name, widget in self.fields.items() if widget.text() != self._first[name])
        return changed(self._old, {name: self._readers[name](self.fields[name]) for name in edited})

    def show_setting(self, name: str) -> None:
        pages = (self.widget(place) for place in range(self.count()))
        self.setCurrentWidget(next(page for page in pages if page and page.isAncestorOf(self.fields[name])))
        self.fields[name].setFocus()

    def _add_gates(self) -> None:
        old = self._old
        form = self._form(
            settings_in_use=(_("Settings in use, such as 0, 2, 4"), numbers_text(old.settings_in_use), QLineEdit.text),
            gate_order=(_("Order of raising, such as 3, 2, 4, 1"), numbers_text(old.gate_order), QLineEdit.text),
            opening_step=self._length(_("Step of a lift"), old.opening_step),
            failed_gates=(
                _("Numbers of the gates that are stuck shut"),
                numbers_text(old.failed_gates),
                QLineEdit.text,
            ),
            out_of_service=(_("Gates out of service"), number_text(old.out_of_service or None), _count),
        )
        self._add(_("Gates"), label(_("With these, the advice gives lifts that can be set as they stand.")), form)

    def _add_warning_list(self) -> None:
        titles = _("Whom"), _("How to reach them"), _("How long before")
        rows = [
            (name, reach or "-", _("{minutes} min").format(minutes=lead))
            for name, reach, lead in self._old.warning_list
        ]
        self.fields["warning_list"], self._readers["warning_list"] = (table := EntryTable(titles, rows)), _contacts
        about = _("Whom to warn downstream before more water is released. Write a time such as 30 min or 2 h.")
        self._add(_("Warnings"), label(about), (table, 1))

    def _add_river(self) -> None:
        old = self._old
        form = self._form(
            downstream_limit=(_("Limit at the gauge below (m or m³/s)"), number_text(old.downstream_limit), number_in),
            travel_hours=(_("Hours to the gauge below"), number_text(old.travel_hours), number_in),
            upstream_hours=(_("Hours from the dam above"), number_text(old.upstream_hours), number_in),
            dam_above=(_("Project of the dam above"), old.dam_above or "", QLineEdit.text),
        )
        about = _(
            "With a limit, the advice holds back while a side stream peaks. Give it in metres if the gauge's level is "
            "recorded, and else in m³/s. A blank time is learned from the record."
        )
        self._add(_("River"), label(about), form)

    def _add_physics(self) -> None:
        old = self._old
        form = self._form(
            pool_area=(_("Pool area (km²)"), number_text(old.pool_area), number_in),
            gate_discharge=(_("One gate's discharge (m³/s)"), number_text(old.gate_discharge), number_in),
            crest_level=self._length(_("Spillway crest level"), old.crest_level),
            gate_width=self._length(_("One gate's width"), old.gate_width),
            gate_height=self._length(_("A gate's largest lift"), old.gate_height),
            gate_coefficient=(_("Gate coefficient (metric, about 2)"), number_text(old.gate_coefficient), number_in),
            outlet_capacity=(_("All outlets' capacity (m³/s)"), number_text(old.outlet_capacity), number_in),
        )
        timing = _TimingChoice(accessibleName=_("The recorded flows are"))
        timing.addItems([_(title) for title in _TIMINGS.values()])
        timing.setCurrentText(_(_TIMINGS[old.flow_timing]))
        self.fields["flow_timing"], self._readers["flow_timing"] = timing, _TimingChoice.text
        form.addRow(timing.accessibleName(), timing)
        self._add(_("Physics"), label(_("What you leave blank is learned from the record, where it shows.")), form)
        for name, (title, about) in _CURVES.items():
            self.fields[name] = curve = CurveField(name, _(about), getattr(old, name), self.units)
            self._readers[name] = CurveField.rows
            self._add(_(title), (curve, 1))

    def _add(self, title: str, *parts: Part) -> None:
        self.addTab(panel(column(*parts), 12), title)

    def _form(self, **lines: Line) -> QFormLayout:
        form = QFormLayout()
        for name, (title, text, read) in lines.items():
            self.fields[name], self._readers[name] = field(title, text=text), read
            form.addRow(title, self.fields[name])
        return form

    def _length(self, name: str, metres: float | None) -> Line:
        title = self.units.title(LEVEL, name)
        return title, self._text(metres), lambda edit: self._metres(edit.text(), title)

    def _pairs(
        self, name: str, titles: tuple[str, str], rows: list[tuple[str, str]], read: Callable[[str, str], Any]
    ) -> EntryTable:
        self.fields[name] = pairs = EntryTable(titles, rows)
        self._readers[name] = lambda table: tuple(sorted(read(*texts) for texts in table.rows()))
        return pairs

    def _rules(self, name: str, titles: tuple[str, str]) -> EntryTable:
        rows = [(self._text(level), str(gates)) for level, gates in getattr(self._old, name)]
        return self._pairs(name, titles, rows, lambda at, gates: (self._metres(at, titles[0]), whole(gates, titles[1])))

    def _text(self, metres: float | None) -> str:
        return number_text(None if metres is None else self.units.shown_level(metres))

    def _metres(self, text: str, name: str) -> float | None:
        return None if (shown := number(text, name)) is None else shown * self.units.size(LEVEL)

    def _curve_point(self, day: str, level: str) -> tuple[int, int, float | None]:
        try:
            parsed = _day_of_year(day)
        except ValueError:
            raise InputError(f'Rule curve: "{day}" is not a day. Write it as 15 Mar.') from None
        return parsed.month, parsed.day, self._metres(level, _("Rule curve"))


def _day_of_year(text: str) -> date:
    """As it is shown, such as 15 thg 3, or with the month's name in any language that files are read in."""
    shown = {month_text(month).casefold(): month for month in range(1, 13)}
    first, _space, rest = text.partition(" ")
    if month := shown.get(rest.strip().casefold()):
        return date(2000, month, int(first))
    (named,), (of_month,) = keys_mentioned(re.sub(r"\d", " ", text), "month_names"), re.findall(r"\d+", text)
    return date(2000, int(named), int(of_month))


def _contacts(table: EntryTable) -> list[tuple[str, str, int]]:
    contacts = []
    for name, reach, lead in table.rows():
        try:
            contacts.append((name, "" if reach == "-" else reach, minutes_in(lead)))
        except ValueError:
            fault = _('{name}: "{text}" is not a length of time. Write it like 30 min or 2 h.')
            raise InputError(fault.format(name=name, text=lead)) from None
    return contacts


def _chance(edit: QLineEdit) -> float | None:
    return None if (percent := number_in(edit)) is None else percent / 100


def _count(edit: QLineEdit) -> int:
    return whole_in(edit) or 0
