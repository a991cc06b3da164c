"""One-page PDFs: the shift report, and a scenario."""

from datetime import date, datetime
from pathlib import Path

from damcbr import __version__
from damcbr.app import advising, charting, deciding, reviewing, wording
from damcbr.app.choices import DEFAULT_INDEX, DEFAULT_MODEL
from damcbr.app.exporting import result_file
from damcbr.app.opening import Dam
from damcbr.dam.advice.advice import reminder_for
from damcbr.dam.advice.revise import OK
from damcbr.dam.scenarios.scenario import SCENARIO_LABEL
from damcbr.dam.units import day_text
from damcbr.present.plots.page import Paragraph, save_page

_PRECEDENTS_LISTED = 10


def save_shift_report(
    dam: Dam, day: date | None, path: Path, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX
) -> None:
    advice, units = advising.advise(dam, day, model, index), dam.units
    logged = deciding.logged_advice(dam, advice.date)
    if logged and (logged.headline, logged.gates) == (advice.headline, advice.gates):
        logged = None
    tone = "alarm" if advice.own_procedure else "ink" if advice.status == OK else "caution"
    decided = dam.decisions.get(advice.date)
    reminder = advice.reminder or reminder_for(decided.gates if decided else None, advice.gates_last_known)
    warnings = [*advising.notices(dam, advice), *advice.warnings, reminder]
    above = [
        Paragraph(f"Shift report: {dam.name}", 13, bold=True, most_lines=2),
        Paragraph(day_text(advice.date), 11, tone="muted"),
        Paragraph(advice.headline, 21, bold=True, tone="alarm" if advice.own_procedure else "ink"),
        Paragraph(advice.subline, 11),
        Paragraph(wording.STATUS_WORDS[advice.status], 10, bold=True, tone=tone),
        *(Paragraph(f"• {text}", tone=tone) for text in warnings if text),
        *_paragraphs(advice.shares and f"Vote: {wording.shares_line(advice)}", advice.watch and advice.watch.text),
        Paragraph("", 2),
        Paragraph("Readings", 10, bold=True),
        *_paragraphs(
            wording.level_line(advice, units), wording.water_line(advice, units), wording.peak_line(dam, advice.date)
        ),
        Paragraph("", 2),
        Paragraph(wording.decision_line(dam, advice.date), bold=True, most_lines=12),
        *_paragraphs(logged and f"The advice shown at that time: {logged.headline}. {logged.subline}"),
    ]
    rows = [row[:-1] for row in wording.precedent_table(advice, units).rows(_PRECEDENTS_LISTED)]
    below = [*_paragraphs(wording.rest_line(advice, _PRECEDENTS_LISTED)), _footer(f"model {model}, index {index}")]
    with result_file(path, dam.path) as draft:
        save_page(draft, above, charting.recent_chart(dam, advice), "Similar days", rows, below)


def save_scenario_report(dam: Dam, review: reviewing.Review, skill: str, path: Path) -> None:
    above = [
        Paragraph(f"{dam.name}: {review.title}", 13, bold=True, most_lines=2),
        Paragraph(SCENARIO_LABEL, 11, bold=True, tone="caution"),
        *(Paragraph(f"• {text}", tone="caution") for text in review.warnings),
    ]
    rows = reviewing.plan_table(dam, review).rows()
    with result_file(path, dam.path) as draft:
        save_page(
            draft, above, charting.storm_chart(dam, review), "Plans", rows, [Paragraph(skill), _footer("a scenario")]
        )


def _paragraphs(*texts: object) -> list[Paragraph]:
    return [Paragraph(str(text)) for text in texts if text]


def _footer(method: str) -> Paragraph:
    printed = f"Printed {datetime.now():%Y-%m-%d %H:%M} by damcbr {__version__}; {method}."
    return Paragraph(f"{printed} The dam's own procedure comes first.", 7, tone="muted")
