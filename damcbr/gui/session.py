"""What all pages share: the open dam, the day, the method, and the advice for them."""

from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from damcbr.app import clock
from damcbr.app.dam import Dam
from damcbr.app.project import projects
from damcbr.app.shift.advice import DayAdvice, hours_read
from damcbr.cbr import DEFAULT_INDEX
from damcbr.dam.history.history import moment_at
from damcbr.dam.precedents.models import DEFAULT_MODEL
from damcbr.errors import InputError
from damcbr.gui.appearance import Appearance
from damcbr.gui.jobs import Failed, Jobs
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of

_TICK_MS = 2000


class Session(QObject):
    switched = Signal()  # to another dam
    dam_changed = Signal()  # another dam, or the same one after a change
    view_changed = Signal()  # the dam, the day or the method
    advice_changed = Signal()
    day_wanted = Signal()  # a page has asked for the day to be shown on Today
    ticked = Signal()  # every few seconds: time to look at files
    minute_passed = Signal()
    told = Signal(str)
    warned = Signal(str)  # stays until it is dismissed

    dam: Dam
    day: date
    hour: time | None = None  # of a past day, if the advice is as at that time and not for its morning

    def __init__(self, parent: QObject, jobs: Jobs, appearance: Appearance) -> None:
        super().__init__(parent)
        self.jobs, self.appearance = jobs, appearance
        self.is_open = False
        self.project_path: Path | None = None  # in full; None for the sample, and for a file that is only viewed
        self.is_catching_up = False  # while it signals a change that the operator did not make here
        self.model, self.index = DEFAULT_MODEL, DEFAULT_INDEX
        self.advice: DayAdvice | None = None
        self.advice_error: BaseException | None = None
        self._scratch = TemporaryDirectory(prefix="damcbr-", ignore_cleanup_errors=True)
        self._last_tick, self._reload_problem = clock.now(), ""
        self.timer = QTimer(self, interval=_TICK_MS)
        self.timer.timeout.connect(self.tick)
        self.timer.start()

    @property
    def has_readings(self) -> bool:
        return self.is_open and not self.dam.is_empty

    @property
    def is_sample(self) -> bool:
        return self.is_open and self.dam.path.parent == Path(self._scratch.name)

    def open(
        self,
        path: Path,
        settings: Mapping[str, str] | None = None,
        failed: Failed | None = None,
        opened: Callable[[], None] | None = None,
    ) -> None:
        """If it fails, everything stays as it was."""

        def work(_: object) -> Dam:
            return projects.made_ready(projects.open_source(path).with_settings(**settings or {}))

        def done(dam: Dam) -> None:
            self.show(dam)
            if opened:
                opened()

        self.jobs.run("open", work, done, failed, _("Reading {file}").format(file=path.name))

    def open_sample(self, settings: Mapping[str, str] | None = None, *, hourly: bool = True) -> None:
        def work(_: object) -> Dam:
            return projects.open_sample(Path(self._scratch.name), hourly=hourly).with_settings(**settings or {})

        self.jobs.run("open", work, self.show)

    def show(self, dam: Dam, day: date | None = None) -> None:
        self.jobs.drop("reload")
        same = self.is_open and dam.path == self.dam.path
        day = day or (self.advised_day if same and self.has_readings else None) or date.max
        day_before = self.day if same else None
        self.dam, self.is_open, self._reload_problem = dam, True, ""
        self.day, self.hour = (day, None) if dam.is_empty else self._within(day)
        if not same:
            self.project_path = dam.path.resolve() if dam.project and not self.is_sample else None
            self.switched.emit()
        self.dam_changed.emit()
        if dam.project and dam.project.notices:
            self.warned.emit(" ".join(texts_of(dam.project.notices)))
        if self.is_catching_up and self.day == day_before:  # greying the page would take the focus from its buttons
            self.view_changed.emit()
            self._seek_advice()
        else:
            self._advise()

    def set_day(self, day: date) -> None:
        """Show a day's morning, or a time. The last day, and any time from the last reading on, are now."""
        if self.has_readings and self._within(day) != (self.day, self.hour):
            self.day, self.hour = self._within(day)
            self._advise()

    def go_to_day(self, day: date) -> None:
        self.set_day(day)
        self.day_wanted.emit()

    def set_method(self, model: str | None = None, index: str | None = None) -> None:
        self.model, self.index = model or self.model, index or self.index
        if self.is_open:
            self._advise()

    def change(
        self,
        work: Callable[[Dam], Any],
        message: str,
        done: Callable[[], None] | None = None,
        failed: Failed | None = None,
        day: date | None = None,
    ) -> None:
        """Write to the project, and show it as it then is."""
        dam = self.dam

        def write() -> Dam:
            work(dam)
            return projects.reopened(dam)

        def written(changed: Dam) -> None:
            if changed.path == self.dam.path:
                self.show(changed, day)
            self.told.emit(message)
            if done:
                done()

        self.jobs.write(write, written, failed)

    def save(self, work: Callable[[], None], path: Path) -> None:
        """Write a result to a file."""
        saved = _("Saved {file}").format(file=path)
        self.jobs.write(work, lambda _: self.told.emit(saved))

    def tick(self) -> None:
        """Keep up with the clock and the project. The advice is renewed each hour, and when a warning has run."""
        before, self._last_tick = self._last_tick, (now := clock.now())
        rise = self.advice.facts.announcement if self.advice else None
        if self.is_open and (not clock.same_hour(before, now) or (rise and before < rise.time <= now)):
            self._seek_advice()
        if not clock.same_hour(before, now) or before.minute != now.minute:
            self.minute_passed.emit()
        self.reload_if_changed()
        self.ticked.emit()

    def reload_if_changed(self, *, anew: bool = False) -> None:
        """A command, a watched folder or another window may have written to the project.

        With `anew`, a reload that is under way may have begun too early, and is replaced.
        """
        is_under_way = self.jobs.is_running("reload") and not anew
        if self.is_open and self.dam.project and not self.jobs.is_writing and not is_under_way:
            dam = self.dam
            self.jobs.run("reload", lambda _: projects.reopened_if_changed(dam), self._catch_up, self._cannot_reload)

    def take_over(self, old: "Session") -> None:
        """Go on where another session is, which ends. The sample's folder changes hands."""
        self._scratch, old._scratch = old._scratch, self._scratch
        old.close()
        if old.is_open:
            self.show(old.dam, old.advised_day)

    def close(self) -> None:
        self.timer.stop()
        self._scratch.cleanup()

    @property
    def advised_day(self) -> date | None:
        """The past day or time that is shown; None where the advice is for now."""
        if self.hour is not None:
            return datetime.combine(self.day, self.hour)
        return None if self.has_readings and self.day == self.dam.present.record.last_day else self.day

    @property
    def last_reading(self) -> datetime | None:
        """The time of the latest reading; None if it has none."""
        history = self.dam.present.record.history
        return moment_at(history.hours[-1]) if self.has_readings and history.is_timed[-1] else None

    def _catch_up(self, dam: Dam | None) -> None:
        if dam:
            self.is_catching_up = True
            try:
                self.show(dam)
            finally:
                self.is_catching_up = False

    def _cannot_reload(self, error: BaseException) -> None:
        """Said once, though it is met at every tick."""
        if isinstance(error, InputError) and str(error) != self._reload_problem:
            self._reload_problem = str(error)
            self.jobs.failed.emit(error)

    def _within(self, day: date) -> tuple[date, time | None]:
        record = self.dam.present.record
        if not isinstance(day, datetime):
            day = min(max(day, record.first_day), record.last_day)
            read = hours_read(self.dam, day) if day < record.last_day else []
            return day, read[0].time() if read else None
        moment = max(day, moment_at(record.history.hours[0]))
        return (
            (moment.date(), moment.time()) if moment < moment_at(record.history.hours[-1]) else (record.last_day, None)
        )

    def _advise(self) -> None:
        self._advised(None)
        self.view_changed.emit()
        self._seek_advice()

    def _seek_advice(self) -> None:
        dam, day, model, index = self.dam, self.advised_day, self.model, self.index
        self.jobs.run(
            "advice",
            lambda _: dam.advise(day, model=model, index=index),
            self._advised,
            lambda error: self._advised(None, error),
            _("Finding similar days (the first time, this prepares the search, which takes some seconds)"),
        )

    def _advised(self, advice: DayAdvice | None, error: BaseException | None = None) -> None:
        self.advice, self.advice_error = advice, error
        self.advice_changed.emit()
