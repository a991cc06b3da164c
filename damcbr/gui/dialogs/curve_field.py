"""A table of the dam's physics to type, paste or import."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from damcbr.dam.settings import TABLE_COLUMNS
from damcbr.errors import InputError, setting
from damcbr.gui.widgets.basics import STRETCH, button, column, label, notice, row, say
from damcbr.gui.widgets.entry_table import EntryTable
from damcbr.gui.widgets.files import ANY, TABLES, ask_to_open
from damcbr.gui.widgets.numbers import number, number_text
from damcbr.present.text.formats import Units, name_text
from damcbr.present.text.language import _
from damcbr.telemetry.curves import Rows, parse_curve, read_curve


class CurveField(QWidget):
    def __init__(self, name: str, about: str, rows: Rows, units: Units) -> None:
        super().__init__()
        self._name, self._layouts, self._units = name, TABLE_COLUMNS[name], units
        self._shown = {quantity: units.unit(quantity) for quantity in self._layouts[0]}
        self.table = EntryTable([units.title(quantity) for quantity in self._shown], [], self._paste)
        self.problem = notice()
        title = name_text(name)
        self.import_button = button(_("Import…"), self._ask, name=_("Import the {table}").format(table=title))
        tools = row(
            button(
                _("Paste"),
                lambda: self._paste(QApplication.clipboard().text()),
                name=_("Paste the {table}").format(table=title),
            ),
            self.import_button,
            button(_("Clear"), lambda: self._fill(()), name=_("Clear the {table}").format(table=title)),
            STRETCH,
        )
        self.setLayout(column(label(about), (self.table, 1), self.problem, tools))
        self._fill(rows)

    def text(self) -> str:
        return self.table.text()

    def rows(self) -> Rows:
        return tuple(
            tuple(
                (number(text, f"Row {place} of the {setting(self._name)}") or 0) * self._units.size(quantity)
                for text, quantity in zip(texts, self._shown, strict=True)
            )
            for place, texts in enumerate(self.table.rows(), 1)
        )

    def load(self, path: Path) -> None:
        self._take(lambda: read_curve(path, self._layouts, self._shown))

    def _ask(self) -> None:
        ask_to_open(self, _("Import a table"), [TABLES, ANY], lambda paths: self.load(paths[0]))

    def _paste(self, text: str) -> None:
        self._take(lambda: parse_curve(text, self._layouts, self._shown))

    def _take(self, read: Callable[[], Rows]) -> None:
        try:
            self._fill(read())
        except InputError as error:
            say(self.problem, f"⚠ {error}", "alarm")

    def _fill(self, rows: Rows) -> None:
        say(self.problem, "")
        # A spillway table with no column for the gates is that of one gate.
        full = [values if len(values) == len(self._shown) else (values[0], 1, values[1]) for values in rows]
        sizes = [self._units.size(quantity) for quantity in self._shown]
        self.table.fill([[number_text(v / size) for v, size in zip(values, sizes, strict=True)] for values in full])
