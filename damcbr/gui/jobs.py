"""Work off the GUI thread."""

import sys
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from damcbr.errors import InputError, as_field, option_style
from damcbr.present.text.language import _

Work = Callable[[Callable[[float], None]], Any]  # gets a function to report its progress to, which may cancel it
Failed = Callable[[BaseException], None]


class Cancelled(Exception):
    pass


@dataclass(eq=False)
class Job:
    work: Work
    done: Callable[[Any], None]
    failed: Failed | None
    label: str
    key: Hashable
    is_write: bool = False
    is_behind: bool = False
    cancelled: bool = False
    progress: float | None = None

    def report(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.progress = share


class Jobs(QObject):
    """A new job replaces the one with the same key, whose result is dropped. Writes run in order, and always finish."""

    failed = Signal(object)
    changed = Signal()
    _finished = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._readers = ThreadPoolExecutor(6, "damcbr-job", option_style.set, (as_field,))
        self._writer = ThreadPoolExecutor(1, "damcbr-write", option_style.set, (as_field,))
        self._behind = ThreadPoolExecutor(2, "damcbr-behind", option_style.set, (as_field,))
        self._running: dict[Hashable, Job] = {}
        self._waiting: dict[Hashable, Job] = {}
        self._closed = False
        # Workers give the interpreter back this often, so the window stays lively while they compute.
        sys.setswitchinterval(0.0005)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._running

    @property
    def is_writing(self) -> bool:
        return any(job.is_write for job in self._running.values())

    def is_running(self, key: Hashable) -> bool:
        return key in self._running

    @property
    def labelled(self) -> list[Job]:
        return [job for job in (*self._running.values(), *self._waiting.values()) if job.label and not job.cancelled]

    def run(
        self, key: Hashable, work: Work, done: Callable[[Any], None], failed: Failed | None = None, label: str = ""
    ) -> None:
        """A job with a label shows in the status bar, and can be cancelled there; `failed` then gets Cancelled."""
        self.drop(key)
        job = Job(work, done, failed, label, key)
        if key in self._running:
            self._waiting[key] = job
        else:
            self._start(job)

    def run_behind(self, key: Hashable, work: Callable[[], Any], done: Callable[[Any], None], failed: Failed) -> None:
        """Work that comes round again, so it is left out while its last round runs. It never holds up other jobs."""
        if key not in self._running:
            self._start(Job(lambda _: work(), done, failed, "", key, is_behind=True))

    def write(self, work: Callable[[], Any], done: Callable[[Any], None], failed: Failed | None = None) -> None:
        self._start(Job(lambda _: work(), done, failed, _("Saving"), object(), is_write=True))

    def drop(self, key: Hashable) -> None:
        self._waiting.pop(key, None)
        if job := self._running.get(key):
            job.cancelled = True

    def drop_all(self) -> None:
        for job in self._running.values():
            if not job.is_write:
                self.drop(job.key)

    def cancel(self, job: Job) -> None:
        self.drop(job.key)
        if job.failed:
            job.failed(Cancelled())
        self.changed.emit()

    def close(self) -> None:
        self._closed = True
        for job in self._running.values():
            job.cancelled = not job.is_write
        self._writer.shutdown()
        self._readers.shutdown(cancel_futures=True)
        self._behind.shutdown(cancel_futures=True)

    def _start(self, job: Job) -> None:
        if not self._closed:
            self._running[job.key] = job
            threads = self._writer if job.is_write else self._behind if job.is_behind else self._readers
            threads.submit(self._carry_out, job)
            self.changed.emit()

    def _carry_out(self, job: Job) -> None:
        try:
            self._finished.emit(job, None if job.cancelled else job.work(job.report), None)
        except Exception as error:
            self._finished.emit(job, None, error)

    def _deliver(self, job: Job, result: Any, error: Exception | None) -> None:
        del self._running[job.key]
        if following := self._waiting.pop(job.key, None):
            self._start(following)
        self.changed.emit()
        if job.cancelled or self._closed:
            return
        if error is None:
            job.done(result)
            return
        if job.failed:
            job.failed(error)
        if not job.failed or not isinstance(error, InputError):  # a fault is never left to a page's own message
            self.failed.emit(error)
