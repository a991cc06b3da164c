"""The list of pages, the header, and the page in front."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from damcbr.gui.appearance import Appearance
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.flows.files import FileFlows
from damcbr.gui.jobs import Jobs
from damcbr.gui.pages.cases import CasesPage
from damcbr.gui.pages.compare import ComparePage
from damcbr.gui.pages.log import LogPage
from damcbr.gui.pages.physics import PhysicsPage
from damcbr.gui.pages.readings import ReadingsPage
from damcbr.gui.pages.today import TodayPage
from damcbr.gui.pages.whatif import WhatIfPage
from damcbr.gui.preferences import Preferences
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, column, label, notice, panel, row, say
from damcbr.gui.widgets.header import Header
from damcbr.gui.widgets.tab_order import follow_layout

PAGES: dict[str, Callable[[Session, EditFlows], QWidget]] = {
    "Today": TodayPage,
    "Readings": ReadingsPage,
    "Cases": CasesPage,
    "Compare": lambda session, _: ComparePage(session),
    "What-if": WhatIfPage,
    "Physics": PhysicsPage,
    "Log": lambda session, _: LogPage(session),
}


class Workspace(QWidget):
    def __init__(self, jobs: Jobs, appearance: Appearance, preferences: Preferences) -> None:
        super().__init__()
        self.preferences, self.session = preferences, Session(self, jobs, appearance)
        self.file_flows = FileFlows(self, self.session)
        self.edit_flows = EditFlows(self, self.session, self.file_flows)
        self._pages: dict[str, QWidget] = {}
        self._list, self._stack = QListWidget(objectName="pages", accessibleName="Pages"), QStackedWidget()
        self._list.addItems(list(PAGES))
        self._list.setFixedWidth(112)
        self._list.currentTextChanged.connect(self.page)
        self.import_button = button("Import…", self.file_flows.ask_to_import)
        self.add_button = button("Add reading…", self.edit_flows.type_reading)
        self.header = Header(self.session, self.import_button, self.add_button)
        self.message, self.where = notice(), label(role="muted", wrap=False)
        self.where.setMinimumWidth(1)
        self._banner = panel(row((self.message, 1), button("Dismiss", lambda: self.tell(""), "quiet")))
        self.setLayout(row(self._list, (panel(column(self.header, self._banner, (self._stack, 1)), 10), 1), spacing=0))
        self.session.switched.connect(self._on_switch)
        self.session.dam_changed.connect(lambda: self.window().setWindowTitle(f"{self.session.dam.name} – damcbr"))
        self.session.warned.connect(lambda text: self.tell(text, "caution"))
        self.session.day_wanted.connect(lambda: self.page("Today"))
        self.tell("")
        self.page("Today")

    def page(self, name: str) -> Any:
        """Bring a page to the front. It is built when first asked for."""
        if name not in self._pages:
            self._pages[name] = PAGES[name](self.session, self.edit_flows)
            self._stack.addWidget(self._pages[name])
            follow_layout(self)
        self._stack.setCurrentWidget(self._pages[name])
        self._list.setCurrentRow(list(PAGES).index(name))
        return self._pages[name]

    def tell(self, message: str, tone: str = "") -> None:
        say(self.message, message and f"⚠ {message}", tone)
        self._banner.setVisible(bool(message))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self.session.reload_if_changed()
        return super().event(event)

    def _on_switch(self) -> None:
        dam = self.session.dam
        if self.session.is_sample:
            self.where.setText(
                "This is a sample: try anything, as nothing is kept. Drop your dam's file here to start a project."
            )
            return
        self.tell("")
        self.where.setText(f"Project: {dam.path}" if dam.project else f"Viewing {dam.path}, which is never changed.")
        self.preferences.remember(dam.path, is_project=dam.project is not None)
