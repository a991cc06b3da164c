"""Scenarios and past floods in words and tables."""

import math
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from damcbr.dam.projection import LevelSkill
from damcbr.dam.scenarios.floods import Flood
from damcbr.dam.scenarios.scenario import Outcome, Scenario
from damcbr.dam.settings import DamSettings
from damcbr.present.formats import Units, day_of_year_text, day_text, gates_text
from damcbr.present.tables import Table
from damcbr.quantities import LEVEL, RAIN

SAVED_TITLE = "Saved scenarios"


def storm_title(scenario: Scenario, units: Units) -> str:
    return f"{units.rain(sum(scenario.rain))} of rain after {day_text(scenario.day)}"


def heading(name: str, title: str) -> str:
    return f"{name}: {title}; low to high is the 80% band"


def outcome_days(outcome: Outcome) -> list[dict[str, Any]]:
    names = ("date", "rain", "level", "level_low", "level_high", "gates")
    gates = [None if math.isnan(count) else int(count) for count in outcome.gates]
    columns = outcome.scenario.dates, outcome.scenario.rain, outcome.level, outcome.low, outcome.high, gates
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def skill_text(skill: LevelSkill) -> str:
    if skill.error_ratio is None or skill.coverage is None:
        return "The projection is untested on this dam: that takes over a year of changing levels."
    return (
        f'On {skill.days:,} past days here, the three-day error was {skill.error_ratio:.2f} of "the level stays", '
        f"and the 80% band held {skill.coverage:.0%} of outcomes."
    )


def plan_table(named: dict[str, Outcome], settings: DamSettings, labels: dict[str, str]) -> Table:
    """One row a plan: its gates, its peak, and the first day above each stage."""
    units, outcomes = Units.of(settings), list(named.values())
    columns = {
        "Plan": list(named),
        "Gates": [" ".join("?" if np.isnan(count) else f"{count:.0f}" for count in o.gates) for o in outcomes],
        units.title(LEVEL, "Peak"): units.column(LEVEL, np.array([o.level.max() for o in outcomes])),
        units.title(LEVEL, "Band's top"): units.column(LEVEL, np.array([o.high.max() for o in outcomes])),
        "Peak on": [_short(o.scenario.dates[o.level.argmax()]) for o in outcomes],
    }
    columns |= {f"Above {name.lower()}": [_passing(o, level) for o in outcomes] for name, level in settings.stages}
    return Table.of(columns, labels=labels)


def day_table(outcomes: dict[str, Outcome], units: Units, labels: dict[str, str]) -> Table:
    columns = {
        "Plan": [name for name, outcome in outcomes.items() for _ in outcome.gates],
        "Date": [day for outcome in outcomes.values() for day in outcome.scenario.dates],
        units.title(RAIN): units.column(RAIN, np.concatenate([o.scenario.rain for o in outcomes.values()])),
        "Gates": (np.concatenate([outcome.gates for outcome in outcomes.values()]), "{:.0f}"),
    }
    for name in ("level", "low", "high"):
        levels = np.concatenate([getattr(outcome, name) for outcome in outcomes.values()])
        columns[units.title(LEVEL, name.capitalize())] = units.column(LEVEL, levels)
    return Table.of(columns, labels=labels)


def flood_table(floods: list[Flood], units: Units) -> Table:
    return Table.of(
        {
            "Flood": [flood.peak for flood in floods],
            units.title(LEVEL, "Top"): units.column(LEVEL, np.array([flood.highest_level for flood in floods])),
            units.title(RAIN): ([units.shown_rain(flood.rain) for flood in floods], "{:.0f}"),
            "Gates": ([flood.most_gates for flood in floods], "{:.0f}"),
        }
    )


def flood_name(flood: Flood, units: Units) -> str:
    return f"{day_text(flood.peak)} ({units.rain(round(flood.rain))})"


def followed_line(later: pd.DataFrame, level: float, units: Units) -> str:
    """What the three days after a morning at this level brought."""
    if later.empty:
        return "The record ends here."
    following = later.iloc[0]
    gates = "gates unknown" if math.isnan(following.gates) else gates_text(following.gates)
    return (
        f"Next day: level {units.level(following.level)} ({units.rise(following.level - level)}), {gates}. "
        f"Highest within three days: {units.level(later.level.max())}."
    )


def _passing(outcome: Outcome, level: float) -> str:
    likely, possible = (outcome.first_day_above(level, values) for values in (outcome.level, outcome.high))
    return _short(likely) if likely else f"perhaps {_short(possible)}" if possible else "no"


def _short(day: date) -> str:
    return day_of_year_text(day.month, day.day)
