"""Record a move, correct one, and warn the valley."""

from collections.abc import Callable
from datetime import date, datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from damcbr.app.shift import downstream
from damcbr.app.shift.advice import DayAdvice
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.gui.dialogs.move import MoveCorrectionDialog, MoveDialog
from damcbr.gui.dialogs.warning import WarningDialog
from damcbr.gui.flows.saving import SavingFlows
from damcbr.present.text.language import _


class MoveFlows(SavingFlows):
    def record_move(self) -> None:
        def ask(advice: DayAdvice) -> None:
            dialog = MoveDialog(self._parent, self._session, advice, self._warn)
            dialog.ask(lambda: self._save(dialog, dialog.work(), _("The move is recorded.")))

        self._with_advice(ask)

    def correct_move(self, move: Move | None = None) -> None:
        """By default the last move of the day on show, or else the last of all."""
        session = self._session
        if not session.is_open or not (moves := session.dam.moves):
            session.told.emit(_("No move is recorded, so there is none to correct."))
            return
        of_day = [each for each in moves if session.advised_day and each.day == session.day]
        dialog = MoveCorrectionDialog(self._parent, session, move or (of_day or moves)[-1])
        dialog.ask(lambda: self._save(dialog, dialog.work(), _("The correction is recorded.")))

    def warn_downstream(self) -> None:
        """A warning is for now, whichever day is on show."""

        def ask(advice: DayAdvice) -> None:
            dam = self._session.dam
            self._warn(self._parent, *downstream.to_announce(dam, advice, downstream.present_moment(dam)))

        self._session.set_day(date.max)
        self._with_advice(ask)

    def _warn(self, parent: QWidget, release: StatedRelease, starts: datetime) -> None:
        dialog = WarningDialog(
            parent, self._session, release, starts, lambda over: self.edit_settings("warning_list", over)
        )
        dialog.ask(lambda: self._save(dialog, dialog.work(), _("The warning is recorded.")))

    def _with_advice(self, then: Callable[[DayAdvice], None]) -> None:
        def ask() -> None:
            if self._session.advice:
                then(self._session.advice)
            elif self._session.advice_error is None:  # it is on its way
                self._session.advice_changed.connect(ask, Qt.ConnectionType.SingleShotConnection)

        self._with_project(ask)
