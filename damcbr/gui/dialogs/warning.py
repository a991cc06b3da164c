"""Warn the valley: copy the message, tick who has been told, and record it."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

from PySide6.QtWidgets import QApplication, QCheckBox, QFormLayout, QPlainTextEdit, QWidget

from damcbr.app import clock
from damcbr.app.dam import Dam
from damcbr.app.shift import decisions, downstream
from damcbr.dam.operations.downstream import Contact, WarningGiven
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.errors import InputError
from damcbr.gui.dialogs.form import FormDialog, operator_field, operator_in
from damcbr.gui.session import Session
from damcbr.gui.widgets.amount_fields import AmountFields
from damcbr.gui.widgets.basics import STRETCH, button, column, field, label, notice, row, say, scrolling
from damcbr.gui.widgets.moment_fields import MomentFields
from damcbr.gui.widgets.tab_order import follow_layout
from damcbr.present.shift.downstream import deadline_line
from damcbr.present.text.language import _, is_english, translation_note
from damcbr.present.text.sentences import texts_of

_ROW_HEIGHT, _ROWS_IN_VIEW = 26, 5


class WarningDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        release: StatedRelease,
        starts: datetime,
        edit_list: Callable[[QWidget], None],
    ) -> None:
        super().__init__(parent, _("Warn downstream"), _("Record the warning"))
        self._session, dam, announced, told = session, session.dam, QFormLayout(), QFormLayout()
        self.starts = MomentFields(self, starts, _("such as 14:30"), looks_back=False)
        announced.addRow(_("The release starts"), self.starts.row)
        self.release = AmountFields(self, announced, dam)
        self.release.set(release)
        self.message = QPlainTextEdit(tabChangesFocus=True, accessibleName=_("The message"))
        self.message.setFixedHeight(88)
        self._written = ""
        self.copy = button(_("&Copy the message"), self._copy)
        self.boxes: dict[Contact, QCheckBox] = {}
        self._list, self._no_list = column(spacing=4), label(_("The dam has no warning list yet."), "muted")
        self._scroller = scrolling(column(self._list, STRETCH), _("Who has been told"))
        self.edit_list = button(_("&Edit the list…"), lambda: edit_list(self), "quiet")
        self.other = field(_("Also told"), _("someone who is not on the list"))
        self.given = MomentFields(self, downstream.present_moment(dam), _("such as 14:30"))
        self.operator, self.faults = operator_field(decisions.name_to_sign_with(dam)), notice()
        told.addRow(self.other.accessibleName(), self.other)
        told.addRow(_("They were told on"), self.given.row)
        told.addRow(self.operator.accessibleName(), self.operator)
        self.arrange(
            announced,
            self.message,
            *([] if is_english() else [label(translation_note(), "muted")]),
            row((label(_("damcbr sends nothing. Pass the message on yourself."), "muted"), 1), self.copy),
            row((label(_("Tick who has been told"), "heading"), 1), self.edit_list),
            self._no_list,
            self._scroller,
            told,
            self.faults,
        )
        self.setMinimumWidth(620)
        for signal in (self.starts.changed, self.release.changed, self.given.changed, self.other.textChanged):
            signal.connect(self._review)
        session.dam_changed.connect(self._list_contacts)
        self._list_contacts()
        self.release.first.setFocus()
        self.release.first.selectAll()

    def work(self) -> Callable[[Dam], Any]:
        """What saves the values as they now are."""
        values, operator, words = self._values(), operator_in(self.operator), self.message.toPlainText().strip()
        own_words = {"message": words} if self.message.document().isModified() else {}
        return lambda dam: downstream.record_warning(
            dam, replace(downstream.warning_of(dam, *values), **own_words), operator
        )

    def done(self, result: int) -> None:
        self._session.jobs.drop(self)
        self._session.dam_changed.disconnect(self._list_contacts)
        super().done(result)

    def _values(self) -> tuple[list[str], StatedRelease, datetime, datetime]:
        names = [contact.name for contact, box in self.boxes.items() if box.isChecked()]
        return [*names, self.other.text()], self.release.amounts(), self.starts.moment(), self.given.moment()

    def _list_contacts(self) -> None:
        contacts = downstream.contacts_of(self._session.dam)
        if contacts != tuple(self.boxes):
            ticked = {contact.name for contact, box in self.boxes.items() if box.isChecked()}
            for box in self.boxes.values():
                self._list.removeWidget(box)
                box.deleteLater()
            self.boxes = {contact: QCheckBox(checked=contact.name in ticked) for contact in contacts}
            for box in self.boxes.values():
                self._list.addWidget(box)
                box.toggled.connect(self._review)
            follow_layout(self)
        self._no_list.setVisible(not contacts)
        self._scroller.setVisible(bool(contacts))
        self._scroller.setFixedHeight(_ROW_HEIGHT * min(len(contacts), _ROWS_IN_VIEW))
        self._review()

    def _review(self) -> None:
        dam = self._session.dam
        self.problem.hide()
        self.copy.setText(_("&Copy the message"))
        try:
            values = self._values()
        except InputError as error:
            self._session.jobs.drop(self)
            self._show_fault(error)
        else:
            self._session.jobs.run(
                self, lambda _report: downstream.warning_of(dam, *values), self._show, self._show_fault
            )

    def _show_fault(self, error: BaseException) -> None:
        """A message for other values than those on show must not be copied."""
        self.copy.setEnabled(False)
        self.message.setEnabled(False)
        say(self.faults, str(error), "caution")

    def _show(self, warning: WarningGiven) -> None:
        if warning.message != self._written:  # the operator's own words stay until the facts change
            self._written = warning.message
            self.message.setPlainText(warning.message)
        self.copy.setEnabled(True)
        self.message.setEnabled(True)
        for contact, box in self.boxes.items():
            box.setText(deadline_line(contact, warning.starts, clock.now()).replace("&", "&&"))
        say(self.faults, "\n".join(texts_of(warning.faults)), "caution")
        self.fit()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.message.toPlainText())
        self.copy.setText(_("&Copied"))
