"""One morning of a past flood: what was known, advised and done, and what followed."""

from dataclasses import dataclass
from datetime import date

from damcbr.app.dam import Dam
from damcbr.app.shift import decisions
from damcbr.app.shift.advice import DayAdvice
from damcbr.present.shift.advice import STATUS_WORDS, level_line, water_line
from damcbr.present.studies.scenarios import followed_line
from damcbr.present.text.language import _


@dataclass(frozen=True)
class Morning:
    advice: DayAdvice
    known: str
    advised: str
    done: str
    followed: str
    cautions: str


def morning(dam: Dam, day: date) -> Morning:
    logged = decisions.logged_advice(dam, day)
    advice, units = logged or dam.advise(day), dam.units
    source = _("From the log") if logged else _("Recomputed from earlier days only")
    return Morning(
        advice,
        f"{level_line(advice.facts, units)}.   {water_line(advice.facts, units)}.",
        f"{advice.headline}. {advice.subline}. ({source}.) {_(STATUS_WORDS[advice.status])}.",
        decisions.decision_line(dam, day),
        followed_line(dam.record.days.iloc[dam.record.position(day) + 1 :][:3], advice.level, units),
        " ".join(advice.warnings) or _("None."),
    )
