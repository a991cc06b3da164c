"""Reports as PDF files."""

from datetime import date, datetime
from pathlib import Path

from damcbr import __version__
from damcbr.app import decisions
from damcbr.app.dam import Dam
from damcbr.app.exports import picture_file
from damcbr.app.output_kinds import Picture
from damcbr.app.scenarios import Review
from damcbr.cbr import DEFAULT_INDEX
from damcbr.dam.advice.models import DEFAULT_MODEL
from damcbr.present.document import Banner, Block, Bullets, Document, Grid, Heading, Paragraph, Plot
from damcbr.present.formats import day_text, moment_text
from damcbr.present.language import _
from damcbr.present.messages import SCENARIO_LABEL
from damcbr.present.typesetting import Pages


def save_report(document: Document, path: Path, kind: Picture, source: Path | None = None) -> None:
    """It replaces only an earlier report of its kind, and never the `source` of its data."""
    with picture_file(path, kind, source) as draft:
        Pages(document).save_pdf(draft, kind)


def footer() -> str:
    printed = _("Printed {time} by damcbr {version}. The dam's own procedure comes first.")
    return printed.format(time=moment_text(datetime.now()), version=__version__)


def save_shift_report(
    dam: Dam, day: date | None, path: Path, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX
) -> None:
    advice = dam.advise(day, model=model, index=index)
    blocks: list[Block] = [
        Banner(advice.headline, [advice.subline]),
        Paragraph(decisions.decision_line(dam, advice.date)),
        Bullets(advice.warnings),
        Plot(advice.chart()),
    ]
    document = Document(f"Shift report: {dam.name}", day_text(advice.date), blocks, footer())
    save_report(document, path, Picture.SHIFT_REPORT, dam.path)


def save_scenario_report(review: Review, skill: str, path: Path) -> None:
    blocks: list[Block] = [
        Bullets(review.warnings),
        Plot(review.chart(), 380),
        Heading("Plans"),
        Grid.of(review.plan_table()),
        Paragraph(skill),
    ]
    document = Document(review.dam.name, review.title, blocks, footer(), stamp=SCENARIO_LABEL)
    save_report(document, path, Picture.SCENARIO_REPORT, review.dam.path)
