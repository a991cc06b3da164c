"""Type or paste a forecast."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, time, timedelta

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from damcbr.app.dam import Dam
from damcbr.errors import InputError
from damcbr.gui.dialogs.form import operator_in
from damcbr.gui.dialogs.reading import TypingDialog
from damcbr.gui.widgets.basics import choice, label
from damcbr.gui.widgets.moment_fields import MomentFields
from damcbr.gui.widgets.numbers import numbers
from damcbr.present.text.language import _
from damcbr.quantities import FORECASTS, QUANTITIES, UPSTREAM_FORECAST
from damcbr.telemetry.forecasts.typed import first_end, is_table

_HOURS = (1, 3, 6, 12, 24)
_LINES_SHOWN = 4

Runs = dict[str, Sequence[float] | str]


class _ValuesBox(QPlainTextEdit):
    """Enter saves a list that was typed on one line, as in any field. In a column, it starts the next line."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_list = self.blockCount() == 1 and len(re.split(r"[,; ]+", self.toPlainText().strip())) > 1
        if is_list and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()
        else:
            super().keyPressEvent(event)


class ForecastDialog(TypingDialog):
    def __init__(self, parent: QWidget, dam: Dam, issued: datetime) -> None:
        super().__init__(parent, _("Add a forecast"), dam)
        self._add_moment(_("Issued"), issued.date(), issued.time(), "08:00")
        steps = [_("a day, from the day after the issue"), *(_("{hours} h").format(hours=each) for each in _HOURS)]
        self.step = choice(_("Each value is for"), steps, self._offer_first)
        self._form.addRow(_("Each value is for"), self.step)
        self.first = MomentFields(self, issued, "09:00", looks_back=False)
        self.first.changed.connect(self._doubt_again)
        self._form.addRow(_("The first ends"), self.first.row)
        titles = {each.name: dam.units.title(quantity) for quantity, each in FORECASTS.items()}
        titles[UPSTREAM_FORECAST.name] = dam.units.title(UPSTREAM_FORECAST, _("Planned release above"))
        if np.isnan(dam.record.history.upstream_outflow).all():  # a plan counts by how it differs from the release now
            del titles[UPSTREAM_FORECAST.name]
        self.fields = {name: self._add_box(title) for name, title in titles.items()}
        hint = _("Type or paste a list. Or paste a table that has its own times, and a column for each member.")
        self._finish(label(hint, "muted"))
        self.when.changed.connect(self._offer_first)
        self._offer_first()
        next(iter(self.fields.values())).setFocus()

    def values(self) -> tuple[datetime, Runs, str, timedelta | None, datetime | None]:
        """The arguments of `type_forecast`."""
        runs = {name: self._runs_in(name) for name in self.fields}
        if not any(runs.values()):
            raise InputError(_("Type the rain or the inflow that is forecast, or press Cancel."))
        step = self._step()
        return self._issued(), runs, operator_in(self.operator), step, self.first.moment() if step else None

    def _add_box(self, title: str) -> QPlainTextEdit:
        box = _ValuesBox(accessibleName=title, placeholderText=_("such as 70, 20, 0"), tabChangesFocus=True)
        box.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        box.setFixedHeight((_LINES_SHOWN + 1) * box.fontMetrics().lineSpacing())
        box.setTabStopDistance(box.fontMetrics().horizontalAdvance("0" * 6))
        box.textChanged.connect(self._doubt_again)
        self._form.addRow(label(title, wrap=False), box)
        return box

    def _runs_in(self, name: str) -> Sequence[float] | str:
        text, size = self.fields[name].toPlainText(), self._dam.units.size(QUANTITIES[name])
        if is_table(text):
            return text
        return [value * size for value in numbers(text, self.fields[name].accessibleName())]

    def _issued(self) -> datetime:
        return datetime.combine(self.when.day(), self.when.clock() or time())

    def _step(self) -> timedelta | None:
        place = self.step.currentIndex()
        return timedelta(hours=_HOURS[place - 1]) if place else None

    def _offer_first(self) -> None:
        step = self._step()
        self._form.setRowVisible(self.first.row, step is not None)
        if self.isVisible():
            self.fit()
        self._doubt_again()
        if step and not (self.first.date.isModified() or self.first.time.isModified()):
            with suppress(InputError):  # the issue is still being typed
                self.first.set(first_end(self._issued(), step))
