"""The alarms of all the dams. One sounds until it is seen, even if its project cannot be written."""

from collections import defaultdict
from datetime import timedelta
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from damcbr.app import clock
from damcbr.app.shift import alarms
from damcbr.dam.advice.situation import Situation
from damcbr.dam.operations.alarms import AlarmEvent, AlarmTurn, is_unseen
from damcbr.errors import InputError
from damcbr.gui.dam_list import DamList
from damcbr.gui.session import Session

_SLEEP = timedelta(minutes=5)  # between two ticks, which come every few seconds


class Alarms(QObject):
    changed = Signal()
    raised = Signal()  # one has begun to sound

    def __init__(self, session: Session, dam_list: DamList) -> None:
        super().__init__(session)
        self._jobs, self._dam_list, self._last_tick = session.jobs, dam_list, clock.now()
        self._reload = session.reload_if_changed
        self.unseen: set[Path] = set()
        self._logged: dict[Path, tuple[AlarmEvent, ...]] = defaultdict(tuple)
        self._unlogged: dict[Path, list[tuple[AlarmEvent, Situation]]] = defaultdict(list)
        self._writing: set[Path] = set()
        self._slept_through: set[Path] = set()
        session.ticked.connect(self._tick)
        dam_list.checked.connect(self._follow)
        dam_list.changed.connect(self._refresh)

    def events(self, path: Path) -> tuple[AlarmEvent, ...]:
        return *self._logged[path], *(event for event, _situation in self._unlogged[path])

    def mark_seen(self, path: Path, operator: str) -> None:
        event = AlarmEvent(AlarmTurn.SEEN, clock.now().replace(microsecond=0), operator=operator)
        self._add(event, self._dam_list.situations[path])

    def take_over(self, old: "Alarms") -> None:
        self._logged, self._unlogged = old._logged, old._unlogged

    def _tick(self) -> None:
        before, self._last_tick = self._last_tick, clock.now()
        if self._last_tick - before > _SLEEP:
            self._slept_through = set(self._dam_list.situations)
        if self.unseen:
            QApplication.beep()

    def _follow(self, situation: Situation) -> None:
        path = situation.path
        if path in self._writing:
            return
        self._logged[path] = max(self._logged[path], situation.alarm_events, key=len)  # it may predate a write
        has_woken = path in self._slept_through
        self._slept_through.discard(path)
        if event := alarms.next_event(situation, self.events(path), clock.now(), has_woken=has_woken):
            self._add(event, situation)
        self._refresh()

    def _add(self, event: AlarmEvent, situation: Situation) -> None:
        self._unlogged[situation.path].append((event, situation))
        self._write(situation.path)
        self._refresh()
        self.changed.emit()

    def _write(self, path: Path) -> None:
        if (events := list(self._unlogged[path])) and path not in self._writing:
            self._writing.add(path)
            work = partial(alarms.record, path, events)
            self._jobs.write(work, partial(self._written, path, len(events)), partial(self._failed, path))

    def _written(self, path: Path, count: int, logged: tuple[AlarmEvent, ...]) -> None:
        self._writing.remove(path)
        self._logged[path], self._unlogged[path] = logged, self._unlogged[path][count:]
        self._write(path)
        self._refresh()
        self._reload()  # the next form offers the name that was just given

    def _failed(self, path: Path, error: BaseException) -> None:
        """The events wait, and are tried again with the next."""
        self._writing.remove(path)
        if isinstance(error, InputError):  # any other is reported anyway
            self._jobs.failed.emit(error)

    def _refresh(self) -> None:
        before, self.unseen = self.unseen, {path for path in self._dam_list.situations if is_unseen(self.events(path))}
        if self.unseen - before:
            QApplication.beep()
            self.raised.emit()
        if self.unseen != before:
            self.changed.emit()
