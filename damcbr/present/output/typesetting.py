"""Lays a document out on A4 pages with Typst, which needs no display and no system library."""

import atexit
import io
import json
import re
import shutil
import tempfile
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
import typst
from pypdf import PdfWriter

from damcbr.bundled import RESOURCES
from damcbr.present.output.document import Block, Document, Plot
from damcbr.present.plots.drawing import svg_of
from damcbr.present.plots.theme import LIGHT
from damcbr.present.text.language import _

_TEXT_WIDTH = 515  # points
# Control characters, and the halves of a pair that stand for the bytes of a file name in another encoding.
_UNPRINTABLE = re.compile("[\0-\b\x0b-\x1f\x7f\ud800-\udfff]")


class Pages:
    """A document that has been laid out."""

    def __init__(self, document: Document) -> None:
        parts = vars(document) | {
            "blocks": [_described(block) for block in document.blocks],
            "page_number": _("Page {page} of {pages}"),
            "colours": asdict(LIGHT),
            "width": _TEXT_WIDTH,
        }
        # The template gets the texts as data, so nothing in them is ever read as markup.
        self._inputs = {"document": json.dumps(_printable(parts), ensure_ascii=False)}

    def save_pdf(self, path: Path, creator: str) -> None:
        pdf = PdfWriter(io.BytesIO(self._compiled(format="pdf", pdf_tags=False)), incremental=True)
        pdf.add_metadata({"/Creator": str(creator)})
        pdf.write(path)

    def images(self, dots_an_inch: float) -> list[bytes]:
        """A PNG for each page, for the screen or a printer."""
        pages = self._compiled(format="png", ppi=dots_an_inch)
        return pages if isinstance(pages, list) else [pages]

    def _compiled(self, **output: Any) -> Any:
        template = (RESOURCES / "document.typ").read_bytes()
        return typst.compile(template, font_paths=_fonts(), sys_inputs=self._inputs, **output)


def letters_without_font(document: Document) -> str:
    """The letters that no font on this computer has. They print as boxes."""
    texts = [
        document.title,
        document.subtitle,
        *(asdict(each) for each in document.blocks if not isinstance(each, Plot)),
    ]
    letters = dict.fromkeys(json.dumps(_printable(texts), ensure_ascii=False))
    return "".join(letter for letter in letters if letter.isalpha() and not letter.isascii() and not _has_font(letter))


@cache
def _has_font(letter: str) -> bool:
    """Typst tells of a missing glyph only where the archival standard forbids one."""
    try:
        typst.compile(b"#sys.inputs.letter", font_paths=_fonts(), sys_inputs={"letter": letter}, pdf_standards="a-2b")
    except typst.TypstError:
        return False
    return True


@cache
def _fonts() -> typst.Fonts:
    """The charts' own font, and the computer's for the scripts that it lacks."""
    # Typst takes whole folders, and matplotlib's also holds a font of placeholders that would win over real letters.
    folder = tempfile.mkdtemp(prefix="damcbr-fonts-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
        shutil.copyfile(Path(mpl.get_data_path(), "fonts", "ttf", name), Path(folder, name))
    return typst.Fonts(font_paths=[folder])


def _described(block: Block) -> dict[str, Any]:
    if isinstance(block, Plot):
        return {"kind": "Plot", "svg": svg_of(block.chart, _TEXT_WIDTH, block.height)}
    return {"kind": type(block).__name__, **asdict(block)}


def _printable(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _printable(value) for key, value in part.items()}
    if isinstance(part, list | tuple):
        return [_printable(value) for value in part]
    return _UNPRINTABLE.sub(" ", part) if isinstance(part, str) else part
