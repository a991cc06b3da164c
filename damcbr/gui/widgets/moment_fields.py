"""A day and a time of day, to type."""

from datetime import date, datetime, time, timedelta

from PySide6.QtCore import QDate, QObject, Signal
from PySide6.QtWidgets import QWidget

from damcbr.errors import InputError
from damcbr.gui.widgets.basics import field, label, row
from damcbr.present.text.language import _
from damcbr.telemetry.typed import as_date, as_time

_EARLY, _LATE = time(3), time(21)


def qt_date(day: date) -> QDate:
    return QDate(day.year, day.month, day.day)


class MomentFields(QObject):
    """With `looks_back`, a late hour that is typed just after midnight is taken for yesterday's, and shown so."""

    changed = Signal()

    def __init__(self, parent: QWidget, moment: date, hint: str, *, looks_back: bool = True) -> None:
        super().__init__(parent)
        self.date, self.time = field(_("Day"), _("year-month-day")), field(_("Time"), hint)
        self.row = row(self.date, label(_("at"), wrap=False), self.time)
        self.set(moment)
        if looks_back:
            self.time.textEdited.connect(self._look_back)
        for edit in (self.date, self.time):
            edit.textChanged.connect(self.changed)

    def set(self, moment: date) -> None:
        self._first = moment
        self.date.setText(as_date(moment).isoformat())
        self.time.setText(f"{moment:%H:%M}" if isinstance(moment, datetime) else "")

    def day(self) -> date:
        return as_date(self.date.text())

    def clock(self) -> time | None:
        return as_time(self.time.text())

    def moment(self) -> datetime:
        if (clock := self.clock()) is None:
            raise InputError(_("Give the time of day, such as 14:30."))
        return datetime.combine(self.day(), clock)

    def _look_back(self) -> None:
        if self.date.isModified() or not isinstance(self._first, datetime) or self._first.time() >= _EARLY:
            return
        try:
            is_late = (self.clock() or time.min) >= _LATE
        except InputError:  # still being typed
            return
        self.date.setText((self._first.date() - timedelta(days=is_late)).isoformat())
