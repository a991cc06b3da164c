"""Log: every decision and change, and what was on screen when it was made."""

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit

from damcbr.app.shift import logbook
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import column
from damcbr.gui.widgets.table_view import TableView
from damcbr.present.text.language import _


class LogPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.dam_changed)
        self.entries = TableView(
            session, _("Log"), empty_text=_("Nothing is logged yet. On Today, press Record a move.")
        )
        self.entries.selection_changed.connect(self._show_details)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True, accessibleName=_("The selected entry"))
        self.details.setPlaceholderText(_("Select an entry to see it as it was recorded."))
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.details.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setLayout(column((self.entries, 3), (self.details, 2)))

    def clear(self) -> None:
        self.session.jobs.drop(self)
        self.entries.show_table(None)

    def refresh(self) -> None:
        dam = self.session.dam
        self.session.jobs.run(self, lambda _: logbook.log_view(dam), self.entries.show_table)

    def _show_details(self) -> None:
        self.session.jobs.drop(self.details)
        self.details.clear()
        if (selected := self.entries.selected()) is not None:
            dam = self.session.dam
            self.session.jobs.run(
                self.details, lambda _: logbook.entry_text(dam, dam.log[selected.name]), self.details.setPlainText
            )
