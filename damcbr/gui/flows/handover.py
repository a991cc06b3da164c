"""Hand the shift over: preview the report, print or save it, and log the hand-over."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QImage
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QWidget

from damcbr.app.shift.advice import DayAdvice
from damcbr.app.shift.handovers import HandOver
from damcbr.errors import InputError
from damcbr.gui.dialogs.handover import HandOverDialog
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import say
from damcbr.gui.widgets.files import PDF, ask_to_save
from damcbr.gui.widgets.paper import ask_for_printer, pages_for_screen, print_on
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of

_PREVIEW = "hand-over preview"


def hand_over(parent: QWidget, session: Session) -> None:
    if session.advice:
        _HandingOver(parent, session, session.advice)
    elif session.advice_error:
        session.told.emit(str(session.advice_error))
    elif session.has_readings:  # the advice is on its way
        again = partial(hand_over, parent, session)
        session.advice_changed.connect(again, Qt.ConnectionType.SingleShotConnection)


class _HandingOver(QObject):
    """Lives as long as its dialog."""

    def __init__(self, parent: QWidget, session: Session, advice: DayAdvice) -> None:
        self._dialog = dialog = HandOverDialog(parent, advice, self._save, self._print)
        super().__init__(dialog)
        self._session = session
        dialog.edited.connect(self._preview)
        dialog.finished.connect(self._stop)
        session.advice_changed.connect(self._follow_readings)
        dialog.ask(self._log if dialog.can_log else dialog.accept)
        self._preview()

    def _follow_readings(self) -> None:
        """A reading or a move that comes while the note is being typed belongs in the report."""
        if (advice := self._session.advice) and self._dialog.follow(advice):
            self._preview()

    def _stop(self) -> None:
        self._session.jobs.drop(_PREVIEW)

    def _preview(self) -> None:
        dialog, scale = self._dialog, self._dialog.devicePixelRatio()
        if not dialog.isVisible() or not (report := self._report()):
            return

        def show(laid_out: tuple[list[QImage], list[str]]) -> None:
            pages, warnings = laid_out
            dialog.preview.show_pages(pages)
            say(dialog.fonts, " ".join(warnings), "caution")

        self._session.jobs.run(
            _PREVIEW, lambda _: (pages_for_screen(report.document, scale), texts_of(report.notices)), show
        )

    def _report(self) -> HandOver | None:
        try:
            report = self._dialog.values()
        except InputError as error:
            self._dialog.fail(error)
            return None
        say(self._dialog.problem, "")
        return report

    def _log(self) -> None:
        report, dialog = self._dialog.values(), self._dialog
        self._session.change(lambda _: report.record(), _("The hand-over is logged."), dialog.accept, dialog.fail)

    def _save(self) -> None:
        def save(path: Path) -> None:
            self._put_out(lambda report: report.save(path), _("Saved {file}.").format(file=path))

        if report := self._report():
            name = f"hand-over {report.advice.date}"
            ask_to_save(self._dialog, _("Save the hand-over report"), name, [PDF], save)

    def _print(self) -> None:
        def print_it(printer: QPrinter) -> None:
            self._put_out(lambda report: print_on(printer, report.document), _("The report went to the printer."))

        if report := self._report():
            ask_for_printer(self._dialog, report.document.title, print_it)

    def _put_out(self, work: Callable[[HandOver], None], message: str) -> None:
        """The hand-over is logged only once its report has been made."""
        if not (report := self._report()):
            return
        dialog = self._dialog

        def done(_result: object) -> None:
            if dialog.can_log and report.shift.outgoing and report.shift.incoming:
                both = " ".join([message, _("The hand-over is logged.")])
                self._session.change(lambda _: report.record(), both, partial(dialog.tell, both), dialog.fail)
            else:
                dialog.tell(message)

        dialog.wait()
        self._session.jobs.write(partial(work, report), done, dialog.fail)
