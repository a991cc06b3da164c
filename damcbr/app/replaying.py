"""Go through a past flood, morning by morning."""

import math
from dataclasses import dataclass
from datetime import date

from damcbr.app import advising, deciding, wording
from damcbr.app.opening import Dam
from damcbr.dam.advice.advice import WATCH_RAISED, Advice
from damcbr.dam.scenarios.floods import Flood, find_floods
from damcbr.dam.units import day_text, gates_text
from damcbr.present.tables import Table

__all__ = ["Flood"]


@dataclass(frozen=True)
class Morning:
    advice: Advice
    known: str
    advised: str
    done: str
    followed: str


def floods_of(dam: Dam) -> list[Flood]:
    return find_floods(dam.record)


def floods_with_rain(dam: Dam) -> list[Flood]:
    return [flood for flood in floods_of(dam) if sum(flood_rain(dam, flood)) > 0]


def flood_table(dam: Dam, floods: list[Flood]) -> Table:
    units = dam.units
    return Table.of(
        {
            "Flood": [flood.peak for flood in floods],
            f"Top ({units.level_unit})": ([units.shown_level(flood.highest_level) for flood in floods], "{:.2f}"),
            f"Rain ({units.rain_unit})": ([units.shown_rain(flood.rain) for flood in floods], "{:.0f}"),
            "Gates": ([flood.most_gates for flood in floods], "{:.0f}"),
        }
    )


def flood_name(dam: Dam, flood: Flood) -> str:
    return f"{day_text(flood.peak)} ({dam.units.rain(round(flood.rain))})"


def flood_rain(dam: Dam, flood: Flood) -> list[float]:
    """The flood's rain, as far as it is known without a gap around the peak: missing rain is not dry weather."""
    rain = dam.record.days.rain.iloc[dam.record.position(flood.start) : dam.record.position(flood.end) + 1]
    run = rain.isna().cumsum()
    return rain[run == run.iloc[(flood.peak - flood.start).days]].dropna().tolist()


def morning(dam: Dam, day: date) -> Morning:
    logged = deciding.logged_advice(dam, day)
    advice, units = logged or advising.advise(dam, day), dam.units
    source = "From the log" if logged else "Recomputed from earlier days only"
    later = dam.record.days.iloc[dam.record.position(day) + 1 :][:3]
    followed = "The record ends here."
    if len(later):
        gates = later.gates.iloc[0]
        followed = (
            f"Next day: level {units.level(later.level.iloc[0])} ({units.rise(later.level.iloc[0] - advice.level)}), "
            f"{'gates unknown' if math.isnan(gates) else gates_text(gates)}. "
            f"Highest within three days: {units.level(later.level.max())}."
        )
    notes = [*advice.warnings, *([WATCH_RAISED] if advice.watch and advice.watch.raised else [])]
    status = " ".join([f"{wording.STATUS_WORDS[advice.status]}.", *notes])
    return Morning(
        advice,
        f"{wording.level_line(advice, units)}.   {wording.water_line(advice, units)}.",
        f"{advice.headline}. {advice.subline}. ({source}.)\n{status}",
        wording.decision_line(dam, day),
        followed,
    )
