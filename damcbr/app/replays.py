"""Go through a past flood, morning by morning."""

from dataclasses import dataclass
from datetime import date

from damcbr.app import decisions
from damcbr.app.advice import DayAdvice
from damcbr.app.dam import Dam
from damcbr.dam.scenarios.floods import Flood, find_floods
from damcbr.present.advice import STATUS_WORDS, level_line, water_line
from damcbr.present.scenarios import followed_line


@dataclass(frozen=True)
class Morning:
    advice: DayAdvice
    known: str
    advised: str
    done: str
    followed: str


def floods_of(dam: Dam) -> list[Flood]:
    return find_floods(dam.record)


def floods_with_rain(dam: Dam) -> list[Flood]:
    return [flood for flood in floods_of(dam) if sum(flood_rain(dam, flood)) > 0]


def flood_rain(dam: Dam, flood: Flood) -> list[float]:
    """The flood's rain, as far as it is known without a gap around the peak: missing rain is not dry weather."""
    rain = dam.record.days.rain.iloc[dam.record.position(flood.start) : dam.record.position(flood.end) + 1]
    run = rain.isna().cumsum()
    return rain[run == run.iloc[(flood.peak - flood.start).days]].dropna().tolist()


def morning(dam: Dam, day: date) -> Morning:
    logged = decisions.logged_advice(dam, day)
    advice, units = logged or dam.advise(day), dam.units
    source = "From the log" if logged else "Recomputed from earlier days only"
    status = " ".join([f"{STATUS_WORDS[advice.status]}.", *advice.warnings])
    return Morning(
        advice,
        f"{level_line(advice.facts, units)}.   {water_line(advice.facts, units)}.",
        f"{advice.headline}. {advice.subline}. ({source}.)\n{status}",
        decisions.decision_line(dam, day),
        followed_line(dam.record.days.iloc[dam.record.position(day) + 1 :][:3], advice.level, units),
    )
