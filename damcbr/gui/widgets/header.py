"""The dam's name and the day, above every page."""

from datetime import date, timedelta

from PySide6.QtCore import QDate, QLocale, QSignalBlocker
from PySide6.QtWidgets import QDateEdit, QWidget

from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, button, label, row


def _to_qt(day: date) -> QDate:
    return QDate(day.year, day.month, day.day)


class Header(QWidget):
    def __init__(self, session: Session, *actions: QWidget) -> None:
        super().__init__()
        self._session = session
        self.name = label(role="title", wrap=False)
        self.name.setMaximumWidth(520)
        self.name.setMinimumWidth(60)
        self.date = QDateEdit(calendarPopup=True, keyboardTracking=False, accessibleName="The day shown")
        self.date.setLocale(QLocale(QLocale.Language.English, QLocale.Country.UnitedKingdom))
        self.date.setDisplayFormat("yyyy-MM-dd")  # typed in this order, the day always fits the month before it
        self.date.setMinimumWidth(130)
        self.date.dateChanged.connect(lambda day: session.set_day(date(day.year(), day.month(), day.day())))
        self.earlier = button(" ‹ ", lambda: self.step(-1), "step", "The day before (Alt+Left)")
        self.later = button(" › ", lambda: self.step(1), "step", "The day after (Alt+Right)")
        self.latest = button("Last day", lambda: session.set_day(date.max), "quiet", "The last day (Alt+End)")
        days = row(self.earlier, self.date, self.later, self.latest, spacing=3)
        self.setLayout(row(self.name, STRETCH, days, STRETCH, *actions))
        session.view_changed.connect(self._refresh)

    def step(self, days: int) -> None:
        if self._session.has_readings:
            self._session.set_day(self._session.day + timedelta(days))

    def _refresh(self) -> None:
        session, record = self._session, self._session.dam.record
        self.name.setText(session.dam.name)
        self.date.setEnabled(session.has_readings)
        self.earlier.setEnabled(session.has_readings and session.day > record.first_day)
        for forwards in (self.later, self.latest):
            forwards.setEnabled(session.has_readings and session.day < record.last_day)
        if session.has_readings:
            with QSignalBlocker(self.date):
                self.date.setDateRange(_to_qt(record.first_day), _to_qt(record.last_day))
                self.date.setDate(_to_qt(session.day))
