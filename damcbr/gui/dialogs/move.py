"""Record a move, or correct one. What is to be said of it shows while it is typed."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from damcbr.app import clock as wall_clock
from damcbr.app.dam import Dam
from damcbr.app.intake.doubts import Doubt
from damcbr.app.shift import decisions, move_checks
from damcbr.app.shift.advice import DayAdvice
from damcbr.app.shift.handovers import release_in_force
from damcbr.app.shift.move_checks import Draft
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.errors import InputError
from damcbr.gui.dialogs.form import FormDialog, operator_field, operator_in, required
from damcbr.gui.session import Session
from damcbr.gui.widgets.amount_fields import AmountFields
from damcbr.gui.widgets.basics import Part, button, choice, field, label, narrow, notice, row, say
from damcbr.gui.widgets.moment_fields import MomentFields
from damcbr.present.shift.answer import is_for_reference
from damcbr.present.shift.moves import amounts_text, move_line, when_text
from damcbr.present.text.formats import day_text
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of
from damcbr.telemetry.typed import as_date

Warn = Callable[[QWidget, StatedRelease, datetime], None]
_MOVES_OFFERED = 50


class _MoveForm(FormDialog):
    def __init__(self, parent: QWidget, session: Session, title: str, verb: str, moment: date) -> None:
        super().__init__(parent, title, verb)
        self._session, self._form = session, QFormLayout()
        self.corrected: Move | None = None
        self.when = MomentFields(self, moment, _("such as 14:30"))
        self._form.addRow(_("Made on"), self.when.row)
        self.release = AmountFields(self, self._form, session.dam)
        self.reason, self.operator = field(_("Reason")), operator_field(decisions.name_to_sign_with(session.dam))
        self.ordered_by = field(_("Ordered by"))
        for edit in (self.reason, self.operator, self.ordered_by):
            self._form.addRow(edit.accessibleName(), edit)
        self.questions, self.remarks = notice(), notice()
        self.sure = QCheckBox(_("This is what &happened: record it"))
        self.setMinimumWidth(560)

    def work(self) -> Callable[[Dam], Any]:
        """What saves the values as they now are."""
        raise NotImplementedError

    def fail(self, error: BaseException) -> None:
        if isinstance(error, Doubt):
            error = Doubt(_("If this is what happened, tick the box and press Enter."))
            self.sure.show()
            self.sure.setFocus()
        super().fail(error)

    def done(self, result: int) -> None:
        self._session.jobs.drop(self)
        self._session.dam_changed.disconnect(self._review)
        super().done(result)

    def _finish(self, *parts: Part) -> None:
        self.arrange(*parts)
        self.when.changed.connect(self._edited)
        self.release.changed.connect(self._edited)
        self._session.dam_changed.connect(self._review)
        self._edited()
        self.release.first.setFocus()
        self.release.first.selectAll()

    def _values(self) -> tuple[date, time | None, StatedRelease]:
        return self.when.day(), self.when.clock(), self.release.amounts()

    def _edited(self) -> None:
        self.sure.setChecked(False)  # what was confirmed was another move
        self.problem.hide()
        self._review()

    def _review(self) -> None:
        dam, corrected = self._session.dam, self.corrected
        try:
            values = self._values()
        except InputError:  # still being typed
            self._session.jobs.drop(self)
            self._show_draft(None)
            return
        self._session.jobs.run(
            self,
            lambda _report: move_checks.draft_of(dam, *values, corrected),
            self._show_draft,
            lambda _error: self._show_draft(None),
        )

    def _show_draft(self, draft: Draft | None) -> None:
        units = self._session.dam.units
        asked = texts_of([*draft.doubts, *draft.questions], units) if draft else []
        say(self.questions, "\n".join(f"⚠ {text}" for text in asked), "alarm")
        say(self.remarks, "\n".join(texts_of(draft.remarks if draft else (), units)), "caution")
        self.sure.setVisible(bool(asked))
        self.release.show_expected(draft.outflow if draft else None)
        self.fit()


class MoveDialog(_MoveForm):
    """Always a new move: one at a time that is taken is refused."""

    def __init__(self, parent: QWidget, session: Session, advice: DayAdvice, warn: Warn) -> None:
        dam = session.dam
        moment = move_checks.moment_of_move(dam) if advice.for_now else advice.date
        super().__init__(parent, session, _("Record a move"), _("Record"), moment)
        self._advice, self._warn = advice, warn
        # Where the advice is only for reference, no number is offered.
        self.release.set(StatedRelease() if is_for_reference(advice.facts) else advice.amounts)
        self.warn = button(_("&Warn downstream…"), self._ask_to_warn)
        self.state = label(role="muted")
        if not advice.for_now:
            say(self.state, _("This is for a past day, {day}.").format(day=day_text(advice.date)), "caution")
        elif move := dam.open_now.move:
            say(self.state, _("The last move: {move}").format(move=move_line(move, dam.units, wall_clock.now().date())))
        else:
            release = amounts_text(release_in_force(advice), dam.units)
            say(self.state, _("Open now: {release}").format(release=release))
        heading = label(_("Advice: {advice}").format(advice=advice.headline), "title"), label(advice.subline)
        self.old = notice()
        say(self.old, " ".join(texts_of(decisions.about_old_advice(advice, as_date(moment)), dam.units)), "caution")
        self._finish(
            *heading, self.old, self.state, self._form, self.questions, self.sure, row((self.remarks, 1), self.warn)
        )

    def work(self) -> Callable[[Dam], Any]:
        day, clock, release = self._values()
        is_advised_day = self._is_advised(day)
        if is_advised_day and decisions.needs_reason(self._advice, release):
            required(self.reason, _("Give a reason, as this differs from the advice."))
        operator, reason, sure = operator_in(self.operator), self.reason.text(), self.sure.isChecked()
        advice, ordered_by = self._advice if is_advised_day else None, self.ordered_by.text()
        return lambda dam: decisions.record_move(
            dam,
            day,
            clock,
            release,
            operator,
            reason,
            ordered_by=ordered_by,
            advice=advice,
            despite_doubts=sure,
            despite_questions=sure,
        )

    def _show_draft(self, draft: Draft | None) -> None:
        hint = _("needed if the move differs from the advice")
        if draft and self._is_advised(draft.move.day) and decisions.needs_reason(self._advice, draft.move):
            hint = _("needed: this differs from the advice")
        self.reason.setPlaceholderText(hint)
        self.warn.setVisible(draft is not None and bool(draft.move.warning_faults))
        super()._show_draft(draft)

    def _is_advised(self, day: date) -> bool:
        return day >= self._advice.date if self._advice.for_now else day == self._advice.date

    def _ask_to_warn(self) -> None:
        try:
            self._warn(self, self.release.amounts(), self.when.moment())
        except InputError as error:
            self.fail(error)


class MoveCorrectionDialog(_MoveForm):
    def __init__(self, parent: QWidget, session: Session, chosen: Move) -> None:
        super().__init__(parent, session, _("Correct a move"), _("Correct"), chosen.moment)
        dam = session.dam
        self._moves: Sequence[Move] = list(dict.fromkeys([*dam.moves[::-1][:_MOVES_OFFERED], chosen]))
        titles = (f"{when_text(move.moment)}: {amounts_text(move, dam.units)}" for move in self._moves)
        self.which = narrow(choice(_("The move to correct"), titles, self._load))
        self.which.setCurrentIndex(self._moves.index(chosen))
        self._form.insertRow(0, _("Move"), self.which)
        self.withdraw = QCheckBox(_("It was &never made: withdraw it"))
        self.withdraw.toggled.connect(self._follow_withdrawal)
        self._load()
        about = label(_("For a mistake in what was recorded. Both entries stay in the log."), "muted")
        self._finish(about, self._form, self.withdraw, self.questions, self.sure, self.remarks)

    def work(self) -> Callable[[Dam], Any]:
        move, reason = self._moves[self.which.currentIndex()], self.reason.text()
        operator, sure = operator_in(self.operator), self.sure.isChecked()
        if self.withdraw.isChecked():
            return lambda dam: decisions.withdraw_move(dam, move, operator, "" if reason == move.reason else reason)
        values, ordered_by = self._values(), self.ordered_by.text().strip()
        if (*values, reason.strip(), ordered_by) == (move.day, move.time, move.amounts, move.reason, move.ordered_by):
            raise InputError(_("Nothing has changed. Put the mistake right, or press Cancel."))
        return lambda dam: decisions.record_move(
            dam,
            *values,
            operator,
            reason,
            ordered_by=ordered_by,
            corrects=move,
            despite_doubts=sure,
            despite_questions=sure,
        )

    def _load(self) -> None:
        self.corrected = move = self._moves[self.which.currentIndex()]
        self.when.set(move.moment)
        self.release.set(move)
        self.reason.setText(move.reason)
        self.ordered_by.setText(move.ordered_by)

    def _follow_withdrawal(self, withdraws: bool) -> None:
        for edit in (self.when.date, self.when.time, *self.release.edits):
            edit.setEnabled(not withdraws)
        self.confirm.setText(_("Withdraw") if withdraws else _("Correct"))
        self._review()

    def _show_draft(self, draft: Draft | None) -> None:
        super()._show_draft(None if self.withdraw.isChecked() else draft)
