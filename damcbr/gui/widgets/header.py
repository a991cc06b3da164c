"""The dam's name, the day and time, and the age of its readings, above every page."""

from datetime import date, datetime, time, timedelta

from PySide6.QtCore import QLocale, QSignalBlocker, QTime
from PySide6.QtWidgets import QDateEdit, QTimeEdit, QWidget

from damcbr.app import clock
from damcbr.app.project import dams
from damcbr.app.shift.advice import is_read_by_the_hour
from damcbr.dam.operations.freshness import Freshness
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, button, label, row, say
from damcbr.gui.widgets.moment_fields import qt_date
from damcbr.present.project.dams import age_line
from damcbr.present.text.language import _, current, is_english


class Header(QWidget):
    def __init__(self, session: Session, *actions: QWidget) -> None:
        super().__init__()
        self._session = session
        self.name = label(role="title", wrap=False)
        self.name.setMaximumWidth(520)
        self.name.setMinimumWidth(60)
        self.date = QDateEdit(calendarPopup=True, keyboardTracking=False, accessibleName=_("The day shown"))
        self.date.setLocale(QLocale("en_GB" if is_english() else current().code))
        self.date.setDisplayFormat("yyyy-MM-dd")  # typed in this order, the day always fits the month before it
        self.date.setMinimumWidth(130)
        self.date.dateChanged.connect(lambda day: self._show_day(date(day.year(), day.month(), day.day())))
        self.time = QTimeEdit(keyboardTracking=False, displayFormat="HH:mm", accessibleName=_("The time shown"))
        self.time.setToolTip(_("An hour earlier or later: Alt+Shift+Left or Right"))
        self.time.timeChanged.connect(self._show_time)
        self.time.hide()
        self.earlier = button(" ‹ ", lambda: self.step(-1), "step", _("The day before (Alt+Left)"))
        self.later = button(" › ", lambda: self.step(1), "step", _("The day after (Alt+Right)"))
        self.latest = button(_("Latest"), lambda: session.set_day(date.max), "quiet", _("The last day (Alt+End)"))
        days = row(self.earlier, self.date, self.time, self.later, self.latest, spacing=3)
        self.age = label(role="muted", wrap=False)
        self._freshness: Freshness | None = None
        self.setLayout(row(self.name, STRETCH, days, self.age, STRETCH, *actions))
        session.switched.connect(lambda: self._keep(None))
        session.dam_changed.connect(self._ask_for_age)
        session.minute_passed.connect(self._show_age)
        session.view_changed.connect(self._refresh)

    def step(self, days: int) -> None:
        if self._session.has_readings:
            self._show_day(self._session.day + timedelta(days))

    def step_hours(self, hours: int) -> None:
        if self._session.has_readings and self._clock is not None:
            self._session.set_day(datetime.combine(self._session.day, self._clock) + timedelta(hours=hours))

    @property
    def _clock(self) -> time | None:
        """The time of day on show, at a dam that is read by the hour."""
        session = self._session
        if session.hour is not None:
            return session.hour
        history, last = session.dam.present.record.history, session.last_reading
        if not last or not is_read_by_the_hour(history, last):
            return None
        return last.time() if session.advised_day is None else time.min

    def _show_day(self, day: date) -> None:
        """At the same time of day."""
        self._session.set_day(day if self._clock is None else datetime.combine(day, self._clock))

    def _show_time(self, clock: QTime) -> None:
        self._session.set_day(datetime.combine(self._session.day, time(clock.hour(), clock.minute())))
        self._refresh()  # a time after the last reading is put back

    def _ask_for_age(self) -> None:
        dam = self._session.dam
        self._session.jobs.run(self.age, lambda _: dams.freshness_of(dam), self._keep, lambda _: self._keep(None))

    def _keep(self, freshness: Freshness | None) -> None:
        self._freshness = freshness
        self._show_age()

    def _show_age(self) -> None:
        freshness, now = self._freshness, clock.now()
        tone = "caution" if freshness and freshness.is_doubtful(now) else ""
        say(self.age, age_line(freshness, now) if freshness else None, tone)

    def _refresh(self) -> None:
        session, record = self._session, self._session.dam.present.record
        self.name.setText(session.dam.name)
        self.date.setEnabled(session.has_readings)
        self.earlier.setEnabled(session.has_readings and session.day > record.first_day)
        for forwards in (self.later, self.latest):
            forwards.setEnabled(session.has_readings and session.advised_day is not None)
        clock = self._clock if session.has_readings else None
        self.time.setVisible(clock is not None)
        if clock is not None and not (session.is_catching_up and self.time.hasFocus()):
            with QSignalBlocker(self.time):
                self.time.setTime(QTime(clock.hour, clock.minute))
        is_being_typed = session.is_catching_up and self.date.text() != self.date.date().toString("yyyy-MM-dd")
        if session.has_readings and not is_being_typed:
            with QSignalBlocker(self.date):
                self.date.setDateRange(qt_date(record.first_day), qt_date(record.last_day))
                self.date.setDate(qt_date(session.day))
