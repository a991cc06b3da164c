"""Each column of a file, with a choice of what it holds."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QHeaderView, QTableWidget, QTableWidgetItem

from damcbr.gui.widgets.basics import choice
from damcbr.present.text.formats import name_text
from damcbr.present.text.language import N_, _
from damcbr.telemetry.export import Column
from damcbr.telemetry.options import ONE_COLUMN_ONLY, ROLES

_OWN_NAMES = {
    "": N_("not used"),
    "date": N_("Date or time"),
    "rainfall": N_("Rain"),
    "gates": N_("Gates open"),
    "issued": N_("Issued"),
    "lead": N_("Lead time"),
    "member": N_("Member"),
    "dam": N_("Dam's name"),
}
_OFFERED = ("", *ROLES)
_MOST_LISTED = 200


def _role_text(role: str) -> str:
    return _(_OWN_NAMES[role]) if role in _OWN_NAMES else name_text(role).capitalize()


class ColumnRoles(QTableWidget):
    def __init__(self, assign: Callable[[tuple[tuple[str, str], ...]], None]) -> None:
        """`assign` gets all the (role, header) pairs of the roles that a choice has touched."""
        super().__init__(0, 3)
        self._assign = assign
        self._roles: dict[str, str] = {}
        self.boxes: dict[str, QComboBox] = {}
        self.setAccessibleName(_("What each column holds"))
        self.setHorizontalHeaderLabels([_("Column in the file"), _("Holds"), _("Unit")])
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, 150)
        self.setColumnWidth(2, 55)

    def show_columns(self, headers: Sequence[str], columns: Sequence[Column], has_all_roles: bool) -> None:
        used = {column.header: column for column in reversed(columns)}
        listed = list(dict.fromkeys(headers[:_MOST_LISTED]))
        if listed != list(self.boxes):
            self.setRowCount(len(listed))
            self.boxes = {header: self._add(place, header) for place, header in enumerate(listed)}
        self._roles = {header: used[header].role if header in used else "" for header in listed}
        for place, (header, box) in enumerate(self.boxes.items()):
            box.setCurrentIndex(_OFFERED.index(self._roles[header]) if has_all_roles or header in used else -1)
            self.setItem(place, 2, QTableWidgetItem(used[header].unit if header in used else ""))

    def _add(self, place: int, header: str) -> QComboBox:
        box = choice(
            _("What {column} holds").format(column=header), map(_role_text, _OFFERED), lambda: self._chosen(header)
        )
        box.setPlaceholderText(_("not known yet"))
        self.setItem(place, 0, QTableWidgetItem(header))
        self.setCellWidget(place, 1, box)
        return box

    def _chosen(self, header: str) -> None:
        old, new = self._roles[header], _OFFERED[self.boxes[header].currentIndex()]
        if new in ONE_COLUMN_ONLY:
            self._roles = {other: "" if role == new else role for other, role in self._roles.items()}
        self._roles[header] = new
        touched = {role: [other for other, held in self._roles.items() if held == role] for role in (old, new) if role}
        self._assign(tuple((role, other) for role, others in touched.items() for other in others or [""]))
