"""Try storms and gate plans, and keep them as named scenarios. Nothing here changes readings, cases or the log."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from damcbr.app.opening import Dam
from damcbr.dam.advice.adviser import Progress
from damcbr.dam.projection import backtest_levels, score_levels
from damcbr.dam.scenarios.scenario import SCENARIO_LABEL, Outcome, Scenario
from damcbr.dam.scenarios.storm import Storm, hydraulics_of
from damcbr.dam.units import day_text
from damcbr.errors import InputError
from damcbr.present.tables import Table
from damcbr.store import documents

__all__ = ["SCENARIO_LABEL", "Outcome", "Scenario"]


@dataclass(frozen=True, eq=False)
class Review:
    """Outcomes side by side, by name."""

    title: str
    outcomes: dict[str, Outcome]
    warnings: tuple[str, ...]


def scenario_from_text(day: date, rain: str, gates: str, keep_under: float | None, millimetres: float = 1) -> Scenario:
    """From lists such as "80, 120". `millimetres` is the size of the unit that the rain is in."""
    counts = _numbers(gates, "gates")
    if broken := [count for count in counts if not count.is_integer()]:
        raise InputError(f"{broken[0]:g} is not a gate setting. Give whole numbers of gates.")
    return Scenario(
        day, tuple(value * millimetres for value in _numbers(rain, "rain")), tuple(map(int, counts)), keep_under
    )


def one_plan(dam: Dam, day: date | None, rain: str, gates: str | None, keep_under: float | None) -> Outcome:
    if gates is not None and (keep_under is not None or not gates.strip()):
        raise InputError("Give --gates one setting for each day of rain, or --keep-under, or neither.")
    storm = Storm(dam.record, scenario_from_text(day or dam.record.last_day, rain, gates or "", keep_under))
    if keep_under is None:
        return storm.own() if gates else storm.follow()
    if (least := storm.least()) is None:
        raise InputError(_no_plan(dam, keep_under))
    return least


def review(dam: Dam, scenario: Scenario, progress: Progress | None = None) -> Review:
    """Every plan that the scenario allows."""
    storm, warnings = Storm(dam.record, scenario), []
    own = [storm.own()] if scenario.gates else []
    outcomes = [storm.follow(progress), storm.hold(), *own]
    if scenario.keep_under is not None:
        if least := storm.least(progress):
            outcomes.append(least)
        else:
            warnings.append(_no_plan(dam, scenario.keep_under))
    warnings += [warning for outcome in outcomes for warning in outcome.warnings]
    title = f"{dam.units.rain(sum(scenario.rain))} of rain after {day_text(scenario.day)}"
    return Review(title, {outcome.plan: outcome for outcome in outcomes}, tuple(dict.fromkeys(warnings)))


def compare_saved(dam: Dam, names: Sequence[str], progress: Progress | None = None) -> Review:
    """Each scenario under its most particular plan: its own, else the least opening, else the advice."""
    outcomes, warnings = {}, list[str]()
    for name in names:
        scenario = saved_scenario(dam, name)
        storm = Storm(dam.record, scenario)
        least = storm.least(progress) if scenario.keep_under is not None and not scenario.gates else None
        outcome = storm.own() if scenario.gates else least or storm.follow(progress)
        outcomes[f"{name} ({outcome.plan.lower()})"] = outcome
        warnings += outcome.warnings
    return Review("Saved scenarios", outcomes, tuple(dict.fromkeys(warnings)))


def saved_scenario(dam: Dam, name: str) -> Scenario:
    return Scenario.from_json(dam.scenarios[name])


def save_scenario(dam: Dam, name: str, scenario: Scenario) -> None:
    if not name.strip():
        raise InputError("A scenario needs a name.")
    with dam.stored().changing() as db:
        if name.strip() in documents.scenarios(db):
            raise InputError(f'There is a scenario "{name.strip()}" already. Choose another name, or delete it first.')
        documents.save_scenario(db, name.strip(), scenario.as_json())


def delete_scenario(dam: Dam, name: str) -> None:
    with dam.stored().changing() as db:
        documents.delete_scenario(db, name)


def can_find_least_opening(dam: Dam) -> bool:
    return hydraulics_of(dam.settings) is not None


def level_backtest(dam: Dam, progress: Progress | None = None) -> pd.DataFrame:
    return backtest_levels(dam.record.days, hydraulics_of(dam.settings), progress).round(
        dict.fromkeys(["level", "level_low", "level_high"], 6)
    )


def skill_text(dam: Dam, backtest: pd.DataFrame) -> str:
    skill = score_levels(dam.record.days, backtest)
    if skill.error_ratio is None or skill.coverage is None:
        return "The projection is untested on this dam: that takes over a year of changing levels."
    return (
        f'On {skill.days:,} past days here, the three-day error was {skill.error_ratio:.2f} of "the level stays", '
        f"and the 80% band held {skill.coverage:.0%} of outcomes."
    )


def plan_table(dam: Dam, found: Review) -> Table:
    """One row a plan: its gates, its peak, and the first day above each stage."""
    units, outcomes = dam.units, list(found.outcomes.values())
    columns = {
        "Plan": list(found.outcomes),
        "Gates": [" ".join("?" if np.isnan(count) else f"{count:.0f}" for count in o.gates) for o in outcomes],
        f"Peak ({units.level_unit})": ([units.shown_level(o.level.max()) for o in outcomes], "{:.2f}"),
        f"Band's top ({units.level_unit})": ([units.shown_level(o.high.max()) for o in outcomes], "{:.2f}"),
        "Peak on": [_short(o.scenario.dates[o.level.argmax()]) for o in outcomes],
    }
    columns |= {f"Above {name.lower()}": [_passing(o, level) for o in outcomes] for name, level in dam.settings.stages}
    return Table.of(columns, labels=_labels(dam, found))


def day_table(dam: Dam, found: Review) -> Table:
    units, outcomes = dam.units, found.outcomes

    def levels(name: str) -> tuple[np.ndarray, str]:
        return units.shown_level(np.concatenate([getattr(o, name) for o in outcomes.values()])), "{:.2f}"

    rain = np.concatenate([o.scenario.rain for o in outcomes.values()])
    columns = {
        "Plan": [name for name, outcome in outcomes.items() for _ in outcome.gates],
        "Date": [day for outcome in outcomes.values() for day in outcome.scenario.dates],
        f"Rain ({units.rain_unit})": (units.shown_rain(rain), f"{{:.{units.rain_decimals}f}}"),
        "Gates": (np.concatenate([outcome.gates for outcome in outcomes.values()]), "{:.0f}"),
    }
    columns |= {f"{name.capitalize()} ({units.level_unit})": levels(name) for name in ("level", "low", "high")}
    return Table.of(columns, labels=_labels(dam, found))


def outcome_text(dam: Dam, outcome: Outcome) -> str:
    found = Review("", {outcome.plan: outcome}, ())
    heading = f"{SCENARIO_LABEL}\n{dam.name}, from {day_text(outcome.scenario.day)}; low to high is the 80% band"
    return "\n\n".join([heading, day_table(dam, found).as_text(), plan_table(dam, found).as_text()])


def _labels(dam: Dam, found: Review) -> dict[str, str]:
    return {"Dam": dam.name, "Label": SCENARIO_LABEL, "Warnings": " ".join(found.warnings)}


def _passing(outcome: Outcome, level: float) -> str:
    likely, possible = (outcome.first_day_above(level, values) for values in (outcome.level, outcome.high))
    return _short(likely) if likely else f"perhaps {_short(possible)}" if possible else "no"


def _short(day: date) -> str:
    return f"{day.day} {day:%b}"


def _no_plan(dam: Dam, level: float) -> str:
    return f"No plan within the dam's rules keeps the band under {dam.units.level(level)}."


def _numbers(text: str, what: str) -> list[float]:
    if re.search(r"\d,\d", text) and re.search(r"[\s;]\d", text.strip()):
        raise InputError(f'In "{text}" a comma may mark decimals or part the days. Write a list such as 12.5, 30.5.')
    numbers = []
    for place, word in enumerate(re.split(r"\s*[,;]\s*|\s+", text.strip().rstrip(",;")) if text.strip() else [], 1):
        try:
            numbers.append(float(word))
        except ValueError:
            raise InputError(
                f'The {what} on day {place}, "{word}", is not a number. Write a list such as 80,120.'
            ) from None
    return numbers
