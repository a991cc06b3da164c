"""The list of pages, the header, and the page in front."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QListWidget, QStackedWidget, QWidget

from damcbr.gui.alarms import Alarms
from damcbr.gui.appearance import Appearance
from damcbr.gui.dam_list import DamList
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.flows.files import FileFlows
from damcbr.gui.folder_watch import FolderWatch
from damcbr.gui.jobs import Jobs
from damcbr.gui.pages.cases import CasesPage
from damcbr.gui.pages.compare import ComparePage
from damcbr.gui.pages.dams import DamsPage
from damcbr.gui.pages.log import LogPage
from damcbr.gui.pages.physics import PhysicsPage
from damcbr.gui.pages.readings import ReadingsPage
from damcbr.gui.pages.today import TodayPage
from damcbr.gui.pages.whatif import WhatIfPage
from damcbr.gui.preferences import Preferences
from damcbr.gui.session import Session
from damcbr.gui.widgets.alarm_bar import AlarmBar
from damcbr.gui.widgets.bars import WatchBar
from damcbr.gui.widgets.basics import button, column, label, notice, panel, row, say
from damcbr.gui.widgets.files import ask_for_folder
from damcbr.gui.widgets.header import Header
from damcbr.gui.widgets.set_up_bar import SetUpBar
from damcbr.gui.widgets.tab_order import follow_layout
from damcbr.present.text.formats import some_of
from damcbr.present.text.language import N_, _, is_english

DAMS = N_("Dams")
# The pages of the open dam.
PAGES: dict[str, Callable[[Session, EditFlows], QWidget]] = {
    N_("Today"): TodayPage,
    N_("Readings"): ReadingsPage,
    N_("Cases"): CasesPage,
    N_("Compare"): lambda session, _: ComparePage(session),
    N_("What-if"): WhatIfPage,
    N_("Physics"): PhysicsPage,
    N_("Log"): lambda session, _: LogPage(session),
}
_NAMES = [DAMS, *PAGES]


class Workspace(QWidget):
    def __init__(self, jobs: Jobs, appearance: Appearance, preferences: Preferences) -> None:
        super().__init__()
        self.preferences, self.session = preferences, Session(self, jobs, appearance)
        self.file_flows = FileFlows(self, self.session)
        self.edit_flows = EditFlows(self, self.session, self.file_flows)
        self.dam_list, self.folder_watch = DamList(self.session, preferences), FolderWatch(self.session, preferences)
        self._pages: dict[str, QWidget] = {}
        self._list, self._stack = QListWidget(objectName="pages", accessibleName=_("Pages")), QStackedWidget()
        self._list.addItems([_(name) for name in _NAMES])
        self._list.setFixedWidth(112 if is_english() else 128)
        self._list.currentRowChanged.connect(lambda place: self.page(_NAMES[place]))
        self.import_button = button(_("Import…"), self.file_flows.ask_to_import)
        self.forecast_button = button(_("Forecast…"), self.edit_flows.type_forecast)
        self.add_button = button(_("Add reading…"), self.edit_flows.type_reading)
        self.header = Header(self.session, self.forecast_button, self.import_button, self.add_button)
        self.message, self.where = notice(), label(role="muted", wrap=False)
        self.where.setMinimumWidth(1)
        self._banner = panel(row((self.message, 1), button(_("Dismiss"), lambda: self.tell(""), "quiet")))
        self.alarms = Alarms(self.session, self.dam_list)
        self.alarm_bar = AlarmBar(self.dam_list, self.alarms, self.show_dam)
        self.watch_bar = WatchBar(self.session, self.dam_list, self.folder_watch, self.file_flows)
        self.set_up_bar = SetUpBar(self.session, preferences, self.edit_flows.edit_settings)
        self._of_open_dam = panel(column(self.header, self.set_up_bar))
        parts = self._of_open_dam, self.alarm_bar, self.watch_bar, self._banner, (self._stack, 1)
        self.setLayout(row(self._list, (panel(column(*parts), 10), 1), spacing=0))
        self.alarms.raised.connect(self.call_attention)
        self.alarms.changed.connect(self._name_window)
        self.folder_watch.question_raised.connect(self.call_attention)
        self.folder_watch.changed.connect(self._say_where)
        self.session.switched.connect(self._on_switch)
        self.session.dam_changed.connect(self._name_window)
        self.session.warned.connect(lambda text: self.tell(text, "caution"))
        self.session.day_wanted.connect(lambda: self.page("Today"))
        self.session.view_changed.connect(self._tell_alarm_bar)
        appearance.changing.connect(self._take_out_hidden_pages)
        self.tell("")
        self.page("Today")

    @property
    def may_hold_unsaved_work(self) -> bool:
        return "What-if" in self._pages or "Compare" in self._pages

    def page(self, name: str) -> Any:
        """Bring a page to the front. It is built when first asked for."""
        if name not in self._pages:
            self._pages[name] = self._built(name)
            self.destroyed.connect(self._pages[name].deleteLater)  # also while it is out of the stack
        if self._stack.indexOf(self._pages[name]) < 0:
            self._stack.addWidget(self._pages[name])
            follow_layout(self)
        self._stack.setCurrentWidget(self._pages[name])
        self._list.setCurrentRow(_NAMES.index(name))
        self._of_open_dam.setVisible(name != DAMS)
        self._tell_alarm_bar()
        return self._pages[name]

    def take_over(self, old: "Workspace") -> None:
        """The dam, the day, the page, the message and the alarms are as they were in the old one."""
        old.file_flows.close()
        self.dam_list.situations = old.dam_list.situations
        self.alarms.take_over(old.alarms)
        self.page(_NAMES[old._list.currentRow()])
        self.session.take_over(old.session)
        self.dam_list.changed.emit()
        self.tell(old.message.text().removeprefix("⚠ "), old.message.property("tone") or "")

    def show_dam(self, path: Path) -> None:
        """On Today, as it is now. If it does not open, the page in front stays."""
        if path == self.session.project_path:
            self.session.go_to_day(date.max)
        else:
            self.file_flows.open(path, opened=self.session.day_wanted.emit)

    def lead_set_up(self) -> None:
        def start() -> None:
            self.page("Today")
            self.set_up_bar.start()

        self.file_flows.with_project(start)

    def ask_to_watch(self) -> None:
        def ask() -> None:
            if project := self.session.project_path:
                title = _("Choose the folder in which the logger puts its files")
                ask_for_folder(self, title, lambda folder: self.folder_watch.set_folder(project, folder))
            else:
                self.tell(_("The sample takes no files. Open your dam's project, and then choose the folder."))

        self.file_flows.with_project(ask)

    def stop_watching(self) -> None:
        if project := self.session.project_path:
            self.folder_watch.set_folder(project, None)

    def call_attention(self) -> None:
        """The window's entry in the task bar flashes until the window is brought to the front."""
        QApplication.alert(self.window())

    def tell(self, message: str, tone: str = "") -> None:
        say(self.message, message and f"⚠ {message}", tone)
        self._banner.setVisible(bool(message))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self.session.reload_if_changed()
        return super().event(event)

    def _take_out_hidden_pages(self) -> None:
        """To restyle them all at once would hold up the window. Each is restyled when it is next asked for."""
        for page in self._pages.values():
            if page is not self._stack.currentWidget():
                page.setParent(None)

    def _built(self, name: str) -> QWidget:
        if name == DAMS:
            return DamsPage(self.session, self.dam_list, self.folder_watch, self.show_dam)
        return PAGES[name](self.session, self.edit_flows)

    def _tell_alarm_bar(self) -> None:
        session, is_today = self.session, self._stack.currentWidget() is self._pages.get("Today")
        is_now = is_today and session.has_readings and session.advised_day is None
        self.alarm_bar.set_on_today(session.project_path if is_now else None)

    def _name_window(self) -> None:
        if self.session.is_open:
            title = _("⚠ New alarm – {dam} – damcbr") if self.alarms.unseen else "{dam} – damcbr"
            self.window().setWindowTitle(title.format(dam=self.session.dam.name))

    def _on_switch(self) -> None:
        self._say_where()
        if self.session.is_sample:
            self.preferences.set("hourly_sample", self.session.last_reading is not None)
        else:
            self.tell("")
            self.preferences.remember(self.session.dam.path, is_project=self.session.dam.project is not None)

    def _say_where(self) -> None:
        if not self.session.is_open:
            return
        dam, project = self.session.dam, self.session.project_path
        if self.session.is_sample:
            text = _(
                "This is a sample: try anything, as nothing is kept. Drop your dam's file here to start a project."
            )
        elif project is None:
            text = _("Viewing {path}, which is never changed.").format(path=dam.path)
        elif folder := self.folder_watch.folders.get(project):
            text = _("Project: {path}. Watching {folder}.").format(path=dam.path, folder=folder)
            if names := self.folder_watch.unfinished(project):
                text = _("Waiting for the logger to finish {files}.").format(files=some_of(names, 3))
        else:
            text = _("Project: {path}").format(path=dam.path)
        self.where.setText(text)
