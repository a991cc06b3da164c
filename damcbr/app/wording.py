"""The advice in words and tables, the same in the terminal, the window and the report."""

import math
from calendar import month_abbr
from datetime import date

import pandas as pd

from damcbr.app.opening import Dam
from damcbr.dam.advice.advice import Advice, Precedent
from damcbr.dam.advice.revise import CAUTION, NO_PRECEDENT, OK
from damcbr.dam.record import water_column
from damcbr.dam.settings import DamSettings
from damcbr.dam.units import Units, day_text, gates_text
from damcbr.present.tables import Table

STATUS_WORDS = {OK: "✓ Well supported", CAUTION: "△ Caution", NO_PRECEDENT: "⚠ No precedent"}
_PRECEDENTS_PRINTED = 10


def level_line(advice: Advice, units: Units) -> str:
    parts = [f"Level {units.level(advice.level)}", units.rise(advice.rise), advice.stage and f"{advice.stage} stage"]
    return "   ".join(filter(None, parts))


def water_line(advice: Advice, units: Units) -> str:
    rain = f"Rain {units.rain(advice.rain)}; the day before, {units.rain(advice.rain_before)}"
    if math.isnan(advice.inflow):
        return rain
    inflow = f"Inflow {advice.inflow:,.0f} m³/s"
    return inflow if math.isnan(advice.rain) and math.isnan(advice.rain_before) else f"{rain}   {inflow}"


def peak_line(dam: Dam, day: date) -> str | None:
    """For a day made of hourly readings, its highest level and gates."""
    values = dam.record.days.iloc[dam.record.position(day)]
    level = None if math.isnan(values.peak_level) else dam.units.level(values.peak_level)
    gates = None if math.isnan(values.peak_gates) else gates_text(values.peak_gates)
    return f"Peak of the day: {', '.join(filter(None, [level, gates]))}" if level or gates else None


def decision_line(dam: Dam, day: date) -> str:
    if entry := dam.decisions.get(day):
        when = entry.time[:16].replace("T", " at ")
        by = f"Decision: {gates_text(entry.gates or 0)}, recorded by {entry.operator} on {when}."
        return f"{by} Reason: {entry.reason}" if entry.reason else by
    gates = dam.record.days.gates.iloc[dam.record.position(day)]
    return "No decision recorded." + ("" if math.isnan(gates) else f" The readings show {gates_text(gates)} open.")


def precedent_table(advice: Advice, units: Units) -> Table:
    found = pd.DataFrame([vars(precedent) for precedent in advice.precedents], columns=list(Precedent.__annotations__))
    level, rise, following = (f"{name} ({units.level_unit})" for name in ("Level", "Change", "Next day"))
    if water_column(found) == "inflow":
        water = {"Inflow (m³/s)": (found.inflow, "{:,.0f}")}
    else:
        water = {f"Rain ({units.rain_unit})": (units.shown_rain(found.rain), f"{{:.{units.rain_decimals}f}}")}
    done = [
        f"{p.gates}" if math.isnan(p.gates_before) else f"{p.gates_before:.0f} → {p.gates}" for p in advice.precedents
    ]
    why = [
        "; ".join(filter(None, [", ".join(p.alike_in), p.differs_in and f"not {p.differs_in}"]))
        for p in advice.precedents
    ]
    return Table.of(
        {
            "Date": pd.to_datetime(found.date),
            "Alike": (found.similarity, "{:.0%}"),
            level: (units.shown_level(found.level), "{:.2f}"),
            rise: (units.shown_level(found.rise), "{:+z.2f}"),
            **water,
            "Gates": done,
            "Means today": (found.vote, "{:.0f}"),
            "Weight": (found.weight, "{:.1%}"),
            following: (units.shown_level(found.next_rise), "{:+z.2f}"),
            "Next gates": (found.next_gates, "{:.0f}"),
            "Alike in": why,
        }
    )


def shares_line(advice: Advice) -> str:
    return ", ".join(f"{gates_text(gates)} {share:.0%}" for gates, share in advice.shares.items() if share >= 0.005)


def rest_line(advice: Advice, shown: int) -> str | None:
    """What the precedents after the first `shown` add up to."""
    rest = advice.precedents[shown:]
    return f"{len(rest)} more similar days carry {sum(p.weight for p in rest):.0%} of the vote." if rest else None


def advice_lines(advice: Advice, units: Units) -> list[str]:
    lines = [
        f"{advice.headline}. {advice.subline}",
        advice.reminder,
        f"Status: {advice.status} (model {advice.model}, index {advice.index})",
        level_line(advice, units),
        water_line(advice, units),
        advice.watch.text if advice.watch else None,
        f"Vote: {shares_line(advice)}" if advice.shares else None,
    ]
    return [line for line in lines if line]


def advice_text(dam: Dam, advice: Advice) -> str:
    lines = [f"{dam.name}, {day_text(advice.date)}", *advice_lines(advice, dam.units), peak_line(dam, advice.date)]
    if advice.precedents:
        table = precedent_table(advice, dam.units).as_text(_PRECEDENTS_PRINTED)
        rest = rest_line(advice, _PRECEDENTS_PRINTED)
        lines += [f"\nSimilar days\n{table}", rest and f"{rest} --json lists them all."]
    return "\n".join(line for line in lines if line)


def setting_text(settings: DamSettings, name: str) -> str:
    value, units = getattr(settings, name), Units.of(settings)
    if value in (None, (), ""):
        return "none"
    if name.endswith("_level"):
        return units.level(value)
    if name in ("at_least", "at_most"):
        word = "from" if name == "at_least" else "up to"
        return ", ".join(f"{gates_text(gates)} {word} {units.level(level)}" for level, gates in value)
    if name == "rule_curve":
        return ", ".join(f"{day} {month_abbr[month]} {units.level(level)}" for month, day, level in value)
    unit = {"gate_discharge": " m³/s", "pool_area": " km²"}.get(name, "")
    return (", ".join(map(str, value)) if isinstance(value, tuple) else str(value)) + unit
