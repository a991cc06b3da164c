"""A chart of what the procedure asks for, on any day of the year."""

from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDateEdit, QDialog, QWidget

from damcbr.app.studies.physics import procedure_chart
from damcbr.dam.control.procedure_table import Article
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, button, column, label, row
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.moment_fields import qt_date
from damcbr.present.text.language import _


class ProcedureChartDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, procedure: tuple[Article, ...]) -> None:
        super().__init__(parent, windowTitle=_("Procedure"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._dam, self._procedure = session.dam, procedure
        self.day = QDateEdit(qt_date(date.today() if self._dam.is_empty else self._dam.record.last_day))
        self.day.setAccessibleName(_("Day"))
        self.day.setDisplayFormat("MM-dd")
        self.day.dateChanged.connect(self._draw)
        self.chart = FigureView(session)
        tools = row(label(_("Day"), wrap=False), self.day, STRETCH, button(_("Close"), self.accept))
        self.setLayout(column((self.chart, 1), tools))
        self.setContentsMargins(12, 12, 12, 12)
        self.resize(820, 560)
        self._draw()

    def _draw(self) -> None:
        self.chart.show_chart(procedure_chart(self._dam, self._procedure, date(*self.day.date().getDate())))
