"""A document's pages, on the screen and on paper."""

from collections.abc import Callable

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageReader, QPagedPaintDevice, QPageSize, QPainter, QPixmap, QTransform
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QDialog, QLabel, QScrollArea, QWidget

from damcbr.app.output import reports
from damcbr.errors import InputError
from damcbr.gui.widgets.basics import column, panel
from damcbr.present.output.document import Document
from damcbr.present.text.language import _

_SCREEN_DOTS, _PRINTED_DOTS = 90, 300  # an inch
_STRIP = 320  # rows of dots
_VIEW_WIDTH = 785  # a page, with its margins and the scroll bar


class PaperView(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True, accessibleName=_("Preview"), minimumWidth=_VIEW_WIDTH)
        self.sheets: list[QLabel] = []
        self._pile = column(spacing=10)
        self.setWidget(panel(self._pile, 8))

    def show_pages(self, pages: list[QImage]) -> None:
        """It stays scrolled to where it was."""
        while len(self.sheets) < len(pages):
            self.sheets.append(QLabel(alignment=Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop))
            self._pile.addWidget(self.sheets[-1])
        while len(self.sheets) > len(pages):
            self.sheets.pop().deleteLater()
        for sheet, page in zip(self.sheets, pages, strict=True):
            sheet.setPixmap(QPixmap.fromImage(page))


def pages_for_screen(document: Document, scale: float) -> list[QImage]:
    """Takes a moment, so it belongs in a job."""
    pages = [_decoded(png) for png in reports.laid_out(document).images(_SCREEN_DOTS * scale)]
    for page in pages:
        page.setDevicePixelRatio(scale)
    return pages


def ask_for_printer(parent: QWidget, title: str, chosen: Callable[[QPrinter], None]) -> None:
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    printer.setDocName(title)
    dialog = QPrintDialog(printer, parent)
    dialog.setOptions(QPrintDialog.PrintDialogOption.PrintShowPageSize)  # all pages; a file comes from Save
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda *_: chosen(printer))
    QDialog.open(dialog)  # its own `open` wants a slot by name


def print_on(printer: QPagedPaintDevice, document: Document) -> None:
    """Each page is fitted to the paper. Takes a moment, so it belongs in a job."""
    pages, painter = reports.laid_out(document).images(_PRINTED_DOTS), QPainter()
    if not painter.begin(printer):
        raise InputError(_("The printer did not take the report. Check the printer, or save the report as a PDF."))
    try:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for number, png in enumerate(pages):
            if number:
                printer.newPage()
            _paint(painter, _decoded(png))
    finally:
        painter.end()


def _paint(painter: QPainter, page: QImage) -> None:
    """In strips, since the window stands still during each. They overlap, so that no seam shows."""
    paper = painter.viewport()
    scale = min(paper.width() / page.width(), paper.height() / page.height())
    painter.setTransform(QTransform.fromScale(scale, scale))
    for top in range(0, page.height(), _STRIP):
        painter.drawImage(0, top, page.copy(0, top, page.width(), min(_STRIP + 8, page.height() - top)))


def _decoded(png: bytes) -> QImage:
    """A reader lets the window go on meanwhile, which QImage.fromData does not."""
    source = QBuffer()
    source.setData(png)
    return QImageReader(source).read()
