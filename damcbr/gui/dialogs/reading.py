"""Type a day's readings, or correct them."""

import math
from datetime import date

from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from damcbr.app import correcting, deciding
from damcbr.app.choices import iso_date
from damcbr.app.opening import Dam
from damcbr.errors import InputError
from damcbr.gui.dialogs.form import FormDialog, operator_field, operator_in
from damcbr.gui.widgets.basics import field, label
from damcbr.gui.widgets.numbers import number_in, number_text


class ReadingDialog(FormDialog):
    def __init__(self, parent: QWidget, dam: Dam, day: date) -> None:
        super().__init__(parent, "Add or correct a reading", "Save")
        self._dam, units = dam, dam.units
        self._sizes = {"level": units.metres(1), "rain": units.millimetres(1), "inflow": 1.0, "gates": 1.0}
        names = {
            "level": f"Level ({units.level_unit})",
            "rain": f"Rain ({units.rain_unit})",
            "inflow": "Inflow (m³/s)",
            "gates": "Gates open",
        }
        if dam.record.readings.days.inflow.isna().all():
            del names["inflow"]
        self.fields = {name: field(title, "unknown") for name, title in names.items()}
        self.fields["gates"].setPlaceholderText("leave blank until they are set")
        self.date, self.before, form = (
            field("Day", "year-month-day", day.isoformat()),
            label(role="muted"),
            QFormLayout(),
        )
        self.date.textChanged.connect(self._load)
        self.operator, self.sure = (
            operator_field(deciding.usual_operator(dam)),
            QCheckBox("The value is right: keep it"),
        )
        form.addRow("Day", self.date)
        for name, edit in self.fields.items():
            form.addRow(names[name], edit)
            edit.textEdited.connect(self._doubt_again)
        form.addRow("Your name", self.operator)
        self.arrange(form, self.before, self.sure)
        self._held = dict.fromkeys(self.fields, "")
        self._load()
        self.fields["level"].setFocus()

    def values(self) -> tuple[date, dict[str, float], str]:
        """The day, the values that were changed (metres, millimetres; NaN if cleared), and the operator."""
        day = iso_date(self.date.text())
        typed = {name: number_in(edit) for name, edit in self.fields.items() if edit.text().strip() != self._held[name]}
        if not typed:
            raise InputError("Nothing has changed. Type a level, rain or gates, or press Cancel.")
        changed = {name: math.nan if value is None else value * self._sizes[name] for name, value in typed.items()}
        return day, changed, operator_in(self.operator)

    def fail(self, error: BaseException) -> None:
        self.sure.setVisible(isinstance(error, correcting.Doubt))
        super().fail(error)

    def _doubt_again(self) -> None:
        self.sure.setChecked(False)
        self.sure.hide()

    def _load(self) -> None:
        try:
            day = iso_date(self.date.text())
        except InputError:  # still being typed
            return
        held = correcting.held_values(self._dam, day)
        for name, edit in self.fields.items():
            text = number_text(held[name] / self._sizes[name])
            if edit.text().strip() == self._held[name]:  # what was typed stays when the day is put right
                edit.setText(text)
            self._held[name] = text
        self.before.setText(correcting.last_level_text(self._dam, day))
        self._doubt_again()
