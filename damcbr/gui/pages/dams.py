"""Dams: all of the user's projects, worst first."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from damcbr.app import clock
from damcbr.app.project.dams import set_dam_above
from damcbr.app.shift.decisions import login_name
from damcbr.dam.advice.situation import Situation, Urgency, worst_first
from damcbr.gui.dam_list import DamList
from damcbr.gui.dialogs.dam_above import DamAboveDialog
from damcbr.gui.dialogs.form import operator_in
from damcbr.gui.folder_watch import FolderWatch
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, button, column, label, row
from damcbr.gui.widgets.files import PROJECTS, ask_to_open
from damcbr.present.project import dams as wording
from damcbr.present.text.language import _

_SHARES_OF_WIDTH = (0.12, 0.135, 0.39, 0.23, 0.1)
_STATE, _LEVEL, _AGE = 1, 2, 4  # columns
_LINES_OF_DETAIL = 4


class DamsPage(QWidget):
    def __init__(
        self, session: Session, dam_list: DamList, watch: FolderWatch, show_dam: Callable[[Path], None]
    ) -> None:
        super().__init__()
        self._session, self._dam_list, self._watch, self._show_dam = session, dam_list, watch, show_dam
        self.paths: list[Path] = []  # as listed
        self.grid = grid = QTableWidget(0, len(wording.COLUMNS), objectName="dams", accessibleName=_("Dams"))
        grid.setHorizontalHeaderLabels([_(title) for title in wording.COLUMNS])
        grid.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        grid.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        grid.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        grid.setShowGrid(False)
        grid.setWordWrap(False)
        grid.setTabKeyNavigation(False)
        grid.verticalHeader().hide()
        grid.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        grid.verticalHeader().setDefaultSectionSize(2 * grid.fontMetrics().height() + 12)
        grid.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        grid.horizontalHeader().setHighlightSections(False)
        grid.horizontalHeader().setStretchLastSection(True)
        grid.activated.connect(self._open)
        grid.itemSelectionChanged.connect(self._describe)
        self.add = button(_("Add projects…"), self._ask_to_add)
        self.remove = button(_("Remove from the list"), self._remove)
        self.above = button(_("The dam above…"), self._ask_for_above)
        self.open = button(_("Show this dam"), self._open, "primary")
        self.details = label()
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setMinimumSize(1, _LINES_OF_DETAIL * self.fontMetrics().lineSpacing())
        tools = self.add, self.remove, self.above, self.open
        top = row(label(_("Dams, worst first"), "title", wrap=False), STRETCH, *tools)
        self.hourly_sample = button(_("Hourly sample"), lambda: self._show_sample(hourly=True), "quiet")
        self.daily_sample = button(_("Daily sample"), lambda: self._show_sample(hourly=False), "quiet")
        self.setLayout(column(top, (grid, 1), row((self.details, 1), self.hourly_sample, self.daily_sample)))
        for signal in (dam_list.changed, watch.changed, session.minute_passed, session.appearance.changed):
            signal.connect(self._refresh)

    @property
    def selected(self) -> Path | None:
        rows = self.grid.selectionModel().selectedRows()
        return self.paths[rows[0].row()] if rows and rows[0].row() < len(self.paths) else None

    def showEvent(self, event: QShowEvent) -> None:
        self._dam_list.check()
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for section, share in enumerate(_SHARES_OF_WIDTH):
            self.grid.setColumnWidth(section, round(self.width() * share))

    def _refresh(self) -> None:
        """The selection stays with its dam as the rows change places."""
        if not self.isVisible():
            return
        listed, known, selected = self._dam_list.paths, self._dam_list.situations, self.selected
        ready = worst_first((known[path] for path in listed if path in known), clock.now())
        self.paths = [each.path for each in ready] + [path for path in listed if path not in known]
        self.grid.setRowCount(len(self.paths))
        for place, path in enumerate(self.paths):
            self._fill(place, path, known.get(path))
        self.grid.clearSelection()
        if selected in self.paths:
            self.grid.setAutoScroll(False)
            self.grid.selectRow(self.paths.index(selected))
            self.grid.setAutoScroll(True)
        self._describe()

    def _fill(self, place: int, path: Path, situation: Situation | None) -> None:
        now, theme = clock.now(), self._session.appearance.theme
        cells = wording.cells(situation, now) if situation else [(path.stem, ""), (_("Reading…"), "")]
        urgency = situation.urgency(now) if situation else Urgency.CALM
        is_alarm = urgency in (Urgency.DANGER, Urgency.ALARM)
        if situation and situation.problem:
            cells[_LEVEL] = situation.problem.removeprefix(f"{path}: "), ""
        for section in range(self.grid.columnCount()):
            item = QTableWidgetItem("\n".join(filter(None, cells[section])) if section < len(cells) else "")
            item.setToolTip(f"<p style='white-space: pre'>{escape(item.text())}</p>" if item.text() else "")
            if is_alarm:
                item.setBackground(QColor(theme.alarm_surface))
            if section == _STATE and urgency is not Urgency.CALM:
                item.setForeground(QColor(theme.alarm if is_alarm else theme.caution))
            if section == _AGE and situation and situation.freshness and situation.freshness.is_doubtful(now):
                item.setForeground(QColor(theme.caution))
            self.grid.setItem(place, section, item)

    def _describe(self) -> None:
        path = self.selected
        for tool in (self.open, self.remove):
            tool.setEnabled(path is not None)
        self.above.setEnabled(path in self._dam_list.situations and not self._dam_list.situations[path].problem)
        if path is None:
            empty = _("Each project that you open is listed here. Press Add projects… to list others.")
            self.details.setText(
                _("Select a dam to see the cause of its alarm, and its files.") if self.paths else empty
            )
            return
        situation, folder = self._dam_list.situations.get(path), self._watch.folders.get(path)
        lines = [" ".join(wording.reasons(situation)) if situation else "", _("Project: {path}").format(path=path)]
        if situation:
            lines.append(wording.dam_above_line(situation))
        if folder:
            lines.append(_("Watched folder: {folder}").format(folder=folder))
        self.details.setText("\n".join(filter(None, lines)))

    def _show_sample(self, *, hourly: bool) -> None:
        self._session.open_sample(hourly=hourly)
        self._session.day_wanted.emit()

    def _ask_to_add(self) -> None:
        def add(paths: list[Path]) -> None:
            self._dam_list.add(*paths)
            self._dam_list.check()

        ask_to_open(self, _("Add projects"), [PROJECTS], add, many=True)

    def _ask_for_above(self) -> None:
        if (path := self.selected) is None:
            return
        situation = self._dam_list.situations[path]
        others = {each: self._dam_list.name_of(each) for each in self._dam_list.paths if each != path}
        now = next((above for above, _stamp in situation.stamps_above), None)
        dialog = DamAboveDialog(self, situation.name, others, now, situation.operator or login_name())

        def saved(_: object) -> None:
            dialog.accept()
            self._session.reload_if_changed(anew=True)
            self._dam_list.check()

        def submit() -> None:
            save = partial(set_dam_above, path, dialog.chosen, operator_in(dialog.operator))
            self._session.jobs.write(save, saved, dialog.fail)

        dialog.ask(submit)

    def _remove(self) -> None:
        if path := self.selected:
            self._watch.set_folder(path, None)
            self._dam_list.remove(path)
            told = _("{project} is off the list, and no folder is watched for it. Its file is kept.")
            self._session.told.emit(told.format(project=path.name))

    def _open(self) -> None:
        if path := self.selected:
            self._show_dam(path)
