"""Progress and Cancel, in the status bar, for work that takes longer than a blink."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from damcbr.gui.jobs import Job, Jobs
from damcbr.gui.widgets.basics import button, label, row
from damcbr.present.text.language import _

_BLINK_MS = 200


class Activity(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._seen: list[Job] = []
        self.text = label(wrap=False)
        self._bar = QProgressBar(textVisible=False, maximumWidth=160, maximumHeight=10, accessibleName="Progress")
        self.cancel = button("Cancel", self._cancel, "quiet")
        self.setLayout(row(self.text, self._bar, self.cancel))
        self.setFixedHeight(self.sizeHint().height())
        self._timer = QTimer(self, interval=_BLINK_MS)
        self._timer.timeout.connect(self._refresh)
        jobs.changed.connect(self._on_change)
        self._refresh()

    def _on_change(self) -> None:
        if not self._jobs.labelled:
            self._refresh()
        elif not self._timer.isActive():
            self._seen = self._jobs.labelled
            self._timer.start()

    def _refresh(self) -> None:
        active = self._jobs.labelled
        lasting, self._seen = [job for job in active if job in self._seen], active
        for part in (self.text, self._bar, self.cancel):
            part.setVisible(bool(lasting))
        if not active:
            self._timer.stop()
        for job in lasting[:1]:
            self.text.setText(f"{job.label}…")
            self._bar.setMaximum(0 if job.progress is None else 100)
            self._bar.setValue(round(100 * (job.progress or 0)))
            self.cancel.setText(_("Cancel"))  # it outlives a change of language
            self.cancel.setEnabled(not job.is_write)

    def _cancel(self) -> None:
        for job in self._jobs.labelled[:1]:
            if not job.is_write:
                self._jobs.cancel(job)
