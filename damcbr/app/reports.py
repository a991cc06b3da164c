"""One-page PDFs: the shift report, and a scenario."""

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
from damcbr.dam.advice.revise import OK
from damcbr.present import advice as wording
from damcbr.present import advice_tables
from damcbr.present.formats import day_text
from damcbr.present.messages import SCENARIO_LABEL
from damcbr.present.plots.page import Paragraph, save_page
from damcbr.present.sentences import texts_of

_PRECEDENTS_LISTED = 10


def save_shift_report(
    dam: Dam, day: date | None, path: Path, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX
) -> None:
    advice, units = dam.advise(day, model=model, index=index), dam.units
    facts, logged = advice.facts, decisions.logged_advice(dam, advice.date)
    if logged and (logged.headline, logged.gates) == (advice.headline, advice.gates):
        logged = None
    tone = "alarm" if advice.own_procedure else "ink" if advice.status == OK else "caution"
    decided = dam.decisions.get(advice.date)
    reminders = [advice.reminder, *texts_of(decisions.reminders(advice, decided.gates if decided else None))]
    above = [
        Paragraph(f"Shift report: {dam.name}", 13, bold=True, most_lines=2),
        Paragraph(day_text(advice.date), 11, tone="muted"),
        Paragraph(advice.headline, 21, bold=True, tone="alarm" if advice.own_procedure else "ink"),
        Paragraph(advice.subline, 11),
        Paragraph(wording.STATUS_WORDS[advice.status], 10, bold=True, tone=tone),
        *(Paragraph(f"• {text}", tone=tone) for text in dict.fromkeys([*advice.warnings, *reminders]) if text),
        *_paragraphs(
            facts.shares and f"Vote: {wording.shares_line(facts)}", facts.watch and wording.watch_line(facts.watch)
        ),
        Paragraph("", 2),
        Paragraph("Readings", 10, bold=True),
        *_paragraphs(wording.level_line(facts, units), wording.water_line(facts, units), advice.peak_line()),
        Paragraph("", 2),
        Paragraph(decisions.decision_line(dam, advice.date), bold=True, most_lines=12),
        *_paragraphs(logged and f"The advice shown at that time: {logged.headline}. {logged.subline}"),
    ]
    rows = [row[:-1] for row in advice_tables.precedent_table(facts, units).rows(_PRECEDENTS_LISTED)]
    below = [*_paragraphs(advice_tables.rest_line(facts, _PRECEDENTS_LISTED)), _footer(f"model {model}, index {index}")]
    with picture_file(path, Picture.SHIFT_REPORT, dam.path) as draft:
        save_page(draft, above, advice.chart(), "Similar days", rows, below, Picture.SHIFT_REPORT)


def save_scenario_report(review: Review, skill: str, path: Path) -> None:
    above = [
        Paragraph(f"{review.dam.name}: {review.title}", 13, bold=True, most_lines=2),
        Paragraph(SCENARIO_LABEL, 11, bold=True, tone="caution"),
        *(Paragraph(f"• {text}", tone="caution") for text in review.warnings),
    ]
    below = [Paragraph(skill), _footer("a scenario")]
    with picture_file(path, Picture.SCENARIO_REPORT, review.dam.path) as draft:
        save_page(draft, above, review.chart(), "Plans", review.plan_table().rows(), below, Picture.SCENARIO_REPORT)


def _paragraphs(*texts: object) -> list[Paragraph]:
    return [Paragraph(str(text)) for text in texts if text]


def _footer(method: str) -> Paragraph:
    printed = f"Printed {datetime.now():%Y-%m-%d %H:%M} by damcbr {__version__}; {method}."
    return Paragraph(f"{printed} The dam's own procedure comes first.", 7, tone="muted")
