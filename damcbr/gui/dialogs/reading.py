"""Type readings, or correct one value."""

import math
from datetime import date, datetime, time

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from damcbr.app.dam import Dam
from damcbr.app.intake import readings
from damcbr.app.intake.doubts import Doubt
from damcbr.app.shift import decisions
from damcbr.app.shift.move_checks import takes_lifts
from damcbr.errors import InputError
from damcbr.gui.dialogs.form import FormDialog, operator_field, operator_in
from damcbr.gui.widgets.basics import Part, button, field, label, row
from damcbr.gui.widgets.moment_fields import MomentFields
from damcbr.gui.widgets.numbers import lifts_in, number_in, number_text
from damcbr.present.intake.readings import last_level_line, series_text
from damcbr.present.shift.moves import latest_level_line
from damcbr.present.text.language import _
from damcbr.quantities import GATE_OPENING, GATES, LEVEL, MEASURED, QUANTITIES, RAIN, Quantity
from damcbr.store.history import Given
from damcbr.telemetry.typed import as_date, parse_time

_ALWAYS_SHOWN = (LEVEL, RAIN, GATES)


class TypingDialog(FormDialog):
    """A value that a check doubts, or that replaces another, is kept only if the operator insists."""

    def __init__(self, parent: QWidget, title: str, dam: Dam) -> None:
        super().__init__(parent, title, _("Save"))
        self._dam, self._form = dam, QFormLayout()
        self.operator, self.sure = (
            operator_field(decisions.usual_operator(dam)),
            QCheckBox(_("The value is right: keep it")),
        )
        self.replace = QCheckBox(_("Replace it: the old value stays in the history"))

    def fail(self, error: BaseException) -> None:
        self.replace.setVisible(isinstance(error, readings.Replacement))
        self.sure.setVisible(isinstance(error, Doubt))
        super().fail(error)

    def _add_moment(self, title: str, day: date, clock: time | None, hint: str) -> None:
        self.when = MomentFields(self, day if clock is None else datetime.combine(day, clock), hint)
        self.date, self.time = self.when.date, self.when.time
        self.when.changed.connect(self._doubt_again)
        self._form.addRow(title, self.when.row)

    def _add_value(self, title: str, hint: str) -> QLineEdit:
        edit = field(title, hint)
        edit.textEdited.connect(self._doubt_again)
        self._form.addRow(label(title, wrap=False), edit)
        return edit

    def _finish(self, *notes: Part) -> None:
        self._form.addRow(_("Your name"), self.operator)
        self.arrange(self._form, *notes, self.sure, self.replace)
        self._doubt_again()

    def _value_in(self, edit: QLineEdit, quantity: Quantity) -> float:
        return math.nan if (shown := number_in(edit)) is None else shown * self._dam.units.size(quantity)

    def _doubt_again(self) -> None:
        for answer in (self.sure, self.replace):
            answer.setChecked(False)
            answer.hide()


class ReadingDialog(TypingDialog):
    def __init__(self, parent: QWidget, dam: Dam, day: date, clock: time | None) -> None:
        super().__init__(parent, _("Add or correct a reading"), dam)
        self._add_moment(_("Day"), day, clock, _("blank: the day as a whole"))
        names = {RAIN: _("Rain so far that day"), GATES: _("Gates open")}
        self.fields = {
            each.name: self._add_value(dam.units.title(each, names.get(each, "")), _("unknown")) for each in MEASURED
        }
        self.fields[GATES.name].setPlaceholderText(_("only if they were read; record a change as a move"))
        self.lifts = self._add_value(dam.units.title(GATE_OPENING, _("Lifts")), _("gate 1 first, such as 2 2 0 1.5"))
        self._form.setRowVisible(self.lifts, takes_lifts(dam) or bool(dam.settings.gate_count))
        self.before, self.more = label(role="muted"), button(_("Other quantities"), self._show_all, "quiet")
        self._finish(row((self.before, 1), self.more))
        unrecorded = [each for each in MEASURED if dam.record.readings.days[each.name].isna().all()]
        for quantity in set(unrecorded) - set(_ALWAYS_SHOWN):
            self._form.setRowVisible(self.fields[quantity.name], False)
        self._held = dict.fromkeys(self.fields, "")
        self.when.changed.connect(self._load)
        self._load()
        self.fields[LEVEL.name].setFocus()

    def values(self) -> tuple[date, time | None, dict[str, float], str]:
        """The day and time, the values that were changed (m, mm, m³/s; NaN if cleared), and the operator."""
        day, clock = as_date(self.date.text()), parse_time(self.time.text())
        edited = {name: edit for name, edit in self.fields.items() if edit.text().strip() != self._held[name]}
        if not edited and not self.lifts_typed():
            raise InputError(_("Nothing has changed. Type a level, rain or gates, or press Cancel."))
        changed = {name: self._value_in(edit, QUANTITIES[name]) for name, edit in edited.items()}
        return day, clock, changed, operator_in(self.operator)

    def lifts_typed(self) -> list[float]:
        """Each gate's lift in m, gate 1 first. Empty if none was typed."""
        return [lift * self._dam.units.size(GATE_OPENING) for lift in lifts_in(self.lifts)]

    def _show_all(self) -> None:
        for edit in (*self.fields.values(), self.lifts):
            self._form.setRowVisible(edit, True)
        self.more.hide()

    def _load(self) -> None:
        try:
            day = as_date(self.date.text())
            held = readings.held_values(self._dam, day, parse_time(self.time.text()))
        except InputError:  # still being typed
            return
        for name, edit in self.fields.items():
            text = number_text(held[name] / self._dam.units.size(QUANTITIES[name]))
            if edit.text().strip() == self._held[name]:  # what was typed stays when the day is put right
                edit.setText(text)
            self._held[name] = text
        latest, units = self._dam.latest_level, self._dam.units
        if latest and latest.day <= day and self.time.text().strip():
            self.before.setText(latest_level_line(latest, units))
        else:
            self.before.setText(last_level_line(self._dam.record.readings.days.level, day, units))
        self._doubt_again()


class CorrectionDialog(TypingDialog):
    def __init__(self, parent: QWidget, dam: Dam, given: Given) -> None:
        super().__init__(parent, _("Correct one value"), dam)
        self._quantity = QUANTITIES[given.key.quantity]
        title = dam.units.title(self._quantity, series_text(given.key, given.time).capitalize())
        self.value = self._add_value(title, _("blank: unknown"))
        self.value.setText(number_text(given.value / dam.units.size(self._quantity)))
        self._finish()
        self.value.setFocus()
        self.value.selectAll()

    def values(self) -> tuple[float, str]:
        return self._value_in(self.value, self._quantity), operator_in(self.operator)
