"""Reports as PDF files."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from damcbr.app.output.exports import picture_file
from damcbr.app.output.output_kinds import Picture
from damcbr.notices import Code, Notice
from damcbr.present.output.document import Document
from damcbr.present.shift.moves import when_text
from damcbr.present.text.language import _, translation_note
from damcbr.version import __version__

if TYPE_CHECKING:
    from damcbr.present.output.typesetting import Pages


def laid_out(document: Document) -> "Pages":
    from damcbr.present.output.typesetting import Pages  # loads Typst and matplotlib

    return Pages(document)


def notices_about(document: Document) -> list[Notice]:
    from damcbr.present.output.typesetting import letters_without_font

    letters = letters_without_font(document)
    return [Notice(Code.NO_FONT, letters=letters)] if letters else []


def save_report(document: Document, path: Path, kind: Picture, source: Path | None = None) -> None:
    """Write the PDF. It replaces only an earlier report of its kind, and never the `source` of its data."""
    with picture_file(path, kind, source) as draft:
        laid_out(document).save_pdf(draft, kind)


def footer() -> str:
    printed = _("Printed {time} by damcbr {version}. The dam's own procedure comes first.")
    return f"{printed.format(time=when_text(datetime.now()), version=__version__)} {translation_note()}".strip()
