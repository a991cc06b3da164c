"""A one-page A4 PDF: paragraphs, a chart and a table, from the top down."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure, FigureBase
from matplotlib.textpath import text_to_path

from damcbr.present.plots.drawing import Chart, styled
from damcbr.present.plots.theme import LIGHT

_WIDTH, _HEIGHT, _MARGIN = 595, 842, 36  # points
_LEADING = 1.4
_MEAN_LETTER_WIDTH = 0.56  # of the font size
_TABLE_SIZE = 7.0
_SMALLEST_CHART = 150


@dataclass(frozen=True)
class Paragraph:
    text: str
    size: float = 9
    bold: bool = False
    tone: str = "ink"  # a colour of the theme
    most_lines: int = 4

    @property
    def lines(self) -> list[str]:
        letters = int((_WIDTH - 2 * _MARGIN) / (self.size * _MEAN_LETTER_WIDTH * (1.13 if self.bold else 1)))
        return textwrap.wrap(self.text, letters, max_lines=self.most_lines, placeholder=" …") or [""]

    @property
    def height(self) -> float:
        return (len(self.lines) * _LEADING + 0.25) * self.size


def save_page(
    path: Path,
    above: Sequence[Paragraph],
    chart: Chart,
    heading: str,
    rows: Sequence[Sequence[str]],
    below: Sequence[Paragraph],
    creator: str,
) -> None:
    """The chart takes the room that the rest leaves. `rows` start with the table's header."""
    title = [Paragraph("", 5), Paragraph(heading, 10, bold=True)]
    table = len(rows) * _TABLE_SIZE * 1.7 + (above_rows := sum(part.height for part in title)) + 8
    top, bottom = (sum(paragraph.height for paragraph in part) for part in (above, below))
    heights = [top + 6, max(_SMALLEST_CHART, _HEIGHT - 2 * _MARGIN - top - table - bottom - 12), table, bottom + 6]
    with styled(LIGHT):
        figure = Figure((_WIDTH / 72, _HEIGHT / 72), layout="constrained")
        widths = [_MARGIN, _WIDTH - 2 * _MARGIN, _MARGIN]
        parts = figure.subfigures(  # type: ignore[index]
            6, 3, height_ratios=[_MARGIN, *heights, _MARGIN], width_ratios=widths, hspace=0, wspace=0
        )[1:5, 1]
        _write(parts[0], heights[0], above)
        chart.draw(parts[1], LIGHT)
        _write(parts[2], heights[2], title)
        _tabulate(parts[2], heights[2], above_rows, rows)
        _write(parts[3], heights[3], below)
        for part in parts:
            part.set_facecolor("none")
        figure.savefig(path, format="pdf", metadata={"Title": chart.title, "Creator": creator})


def _write(part: FigureBase, height: float, paragraphs: Sequence[Paragraph]) -> None:
    used = 0.0
    for paragraph in paragraphs:
        style = {
            "size": paragraph.size,
            "weight": "bold" if paragraph.bold else "normal",
            "color": getattr(LIGHT, paragraph.tone),
        }
        for number, line in enumerate(paragraph.lines):
            y = 1 - (used + (1 + number * _LEADING) * paragraph.size) / height
            text = part.text(0, y, line, in_layout=False, **style)
            # Lines are wrapped by their number of letters, so one of wide letters may have to shrink.
            width = text_to_path.get_text_width_height_descent(line, text.get_fontproperties(), ismath=False)[0]
            text.set_fontsize(paragraph.size * min(1, (_WIDTH - 2 * _MARGIN) / max(width, 1)))
        used += paragraph.height


def _tabulate(part: FigureBase, height: float, used: float, rows: Sequence[Sequence[str]]) -> None:
    letters = [max(map(len, column)) + 2.5 for column in zip(*rows, strict=True)]
    size = min(_TABLE_SIZE + 1, (_WIDTH - 2 * _MARGIN) / (sum(letters) * _MEAN_LETTER_WIDTH))
    for number, row in enumerate(rows):
        y = 1 - (used + (1 + number * 1.7) * _TABLE_SIZE) / height
        for column, cell in enumerate(row):
            colour = LIGHT.ink if number else LIGHT.muted
            part.text(sum(letters[:column]) / sum(letters), y, cell, size=size, color=colour, in_layout=False)
