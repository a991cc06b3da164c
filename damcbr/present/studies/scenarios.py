"""Scenarios and past floods in words and tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from damcbr.dam.history.history import DAY
from damcbr.dam.settings import DamSettings, Stage
from damcbr.dam.studies.level_skill import LevelSkill
from damcbr.dam.studies.outcome import Outcome, Passing
from damcbr.dam.studies.plans import ReleaseKind
from damcbr.dam.studies.scenario import Scenario
from damcbr.notices import Code, Notice
from damcbr.present.text.formats import UNKNOWN, Units, clock_text, day_of_year_text, day_text, gates_text, moment_text
from damcbr.present.text.language import N_, in_english
from damcbr.present.text.tables import Table, rows_of
from damcbr.quantities import GATE_OPENING, INFLOW, LEVEL, OUTFLOW, RAIN

SAVED_TITLE = "Saved scenarios"
_NAMING_THEIR_PLAN = (
    Code.PLAN_BREAKS_RULE,
    Code.PLAN_ENDS_WET,
    Code.UNGUIDED_DAYS,
    Code.NO_ADVICE_DAYS,
    Code.FOLLOWED_WITHOUT_DANGER_LEVEL,
    Code.FOLLOWED_WITHOUT_FORECAST,
)


def storm_title(scenario: Scenario, units: Units) -> str:
    water = f"{units.rain(sum(scenario.rain))} of rain"
    if scenario.inflow:
        water = f"up to {units.flow(max(scenario.inflow))} of inflow"
    title = f"{'a forecast of ' if scenario.is_forecast else ''}{water} after {day_text(scenario.day)}"
    if scenario.time:
        title += f", {clock_text(scenario.time.time())}"
    if scenario.gate_fails_after is not None:
        title += f", with a gate failing after {scenario.gate_fails_after:g} hours"
    if (source := scenario.source) is None:
        return title
    return f"{title}, {'as in' if source.scale == 1 else f'{source.scale:.0%} of'} the flood of {day_text(source.peak)}"


def heading(name: str, title: str) -> str:
    return f"{name}: {title}; low to high is the 80% band"


def notices_of_plans(by_name: Mapping[str, Sequence[Notice]]) -> list[Notice]:
    """Each once, a plan's failure first. One that does not hold for all the plans names its own."""
    listed = []
    for notice in dict.fromkeys(notice for notices in by_name.values() for notice in notices):
        names = tuple(name for name, notices in by_name.items() if notice in notices)
        is_plain = len(names) == len(by_name) or notice.code in _NAMING_THEIR_PLAN
        listed.append(notice if is_plain else Notice(Code.OF_PLANS, plans=names, notice=notice))
    return sorted(listed, key=lambda notice: notice.values.get("notice", notice).code is not Code.NO_PLAN)


def flow_names(has_outflow: bool) -> tuple[str, str]:
    """Of what comes in and what goes out. A dam that records no outflow has its turbines in the net inflow."""
    return (N_("Inflow"), N_("Outflow")) if has_outflow else (N_("Net inflow"), N_("Spill"))


def kept_name(scenario: Scenario) -> str:
    """Of a forecast that the dam has kept."""
    age = "Old " if any(scenario.gaps()) else ""
    return f"{age}{scenario.quantity.name} forecast".capitalize() + f" of {short_text(scenario.issued)}"


def outcome_steps(outcome: Outcome, settings: DamSettings) -> list[dict[str, Any]]:
    """Rain, flows, gates and opening are those of the step that ends at each time."""
    outlook, unknown = outcome.outlook, np.full(len(outcome.rain), np.nan)
    chances = {stage: outlook.chance_of_passing(level) for stage, level in settings.stages}
    columns = {
        "time": outcome.times,
        "rain": outcome.rain,
        "level": outlook.level,
        "level_low": outlook.low,
        "level_high": outlook.high,
        "gates": [None if math.isnan(n) else int(n) for n in outcome.gates],
        "gate_opening": outcome.schedule.in_terms_of(ReleaseKind.OPENING),
        "inflow": outlook.inflow,
        "inflow_low": outlook.inflow_low,
        "inflow_high": outlook.inflow_high,
        "outflow": outlook.outflow,
    }
    if outcome.downstream is not None:
        columns["downstream"] = outcome.downstream
    return rows_of(columns | {f"chance_of_{stage.lower()}": chances.get(stage, unknown) for stage in Stage})


def outcome_days(outcome: Outcome, settings: DamSettings) -> list[dict[str, Any]]:
    """The steps, summed up for each 24 hours. A chance also counts a peak within them."""
    steps, days = outcome_steps(outcome, settings), outcome_steps(outcome.by_day(), settings)
    return [
        {"date": outcome.start.date() + timedelta(ahead)}
        | {name: (steps[end] if name.startswith("chance") else day)[name] for name in day if name != "time"}
        for ahead, (day, end) in enumerate(zip(days, outcome.day_ends, strict=True), 1)
    ]


def outcome_stages(outcome: Outcome, settings: DamSettings) -> list[dict[str, Any]]:
    return [
        {"stage": name.lower(), "level": level, **asdict(outcome.passing(level))} for name, level in settings.stages
    ]


def skill_text(skill: LevelSkill) -> str:
    if skill.error_ratio is None or skill.coverage is None:
        return "The projection is untested on this dam: that takes over a year of changing levels."
    return (
        f'On {skill.days:,} past days here, the three-day error was {skill.error_ratio:.2f} of "the level stays", '
        f"and the 80% band held {skill.coverage:.0%} of outcomes."
    )


@in_english()
def plan_table(named: dict[str, Outcome], settings: DamSettings, labels: dict[str, str]) -> Table:
    """One row a plan: its peak, the chance of passing each stage and when, and its release."""
    units, outcomes = Units.of(settings), list(named.values())
    columns = {
        "Plan": list(named),
        units.title(LEVEL, "Peak"): units.column(LEVEL, np.array([o.outlook.level.max() for o in outcomes])),
        units.title(LEVEL, "Band's top"): units.column(LEVEL, np.array([o.outlook.high.max() for o in outcomes])),
        "Peak on": [short_text(o.when(o.outlook.edges[o.outlook.level.argmax()])) for o in outcomes],
    }
    for name, level in settings.stages:
        columns[f"Above {name.lower()}"] = [_passing_text(outcome.passing(level)) for outcome in outcomes]
    return Table.of(columns | {"Release": [_release_text(outcome) for outcome in outcomes]}, labels=labels)


@in_english()
def step_table(outcomes: dict[str, Outcome], settings: DamSettings, labels: dict[str, str], *, by_day: bool) -> Table:
    units, (inflow, outflow) = Units.of(settings), flow_names(all(o.has_outflow for o in outcomes.values()))
    by_day = by_day or not any(outcome.is_timed for outcome in outcomes.values())
    rows = outcome_days if by_day else outcome_steps
    days = pd.DataFrame({"plan": name, **day} for name, o in outcomes.items() for day in rows(o, settings))
    columns = {
        "Plan": days.plan,
        **({"Date": days.date} if by_day else {"Time": days.time.map(moment_text)}),
        units.title(RAIN): units.column(RAIN, days.rain),
        "Gates": (days.gates.astype(float), "{:.0f}"),
        units.title(GATE_OPENING, "Opening"): units.column(GATE_OPENING, days.gate_opening),
        units.title(LEVEL): units.column(LEVEL, days.level),
        units.title(LEVEL, "Low"): units.column(LEVEL, days.level_low),
        units.title(LEVEL, "High"): units.column(LEVEL, days.level_high),
        units.title(INFLOW, inflow): units.column(INFLOW, days.inflow),
        units.title(OUTFLOW, outflow): units.column(OUTFLOW, days.outflow),
    }
    columns |= {f"Above {stage.lower()}": (days[f"chance_of_{stage.lower()}"], "{:.0%}") for stage in Stage}
    return Table.of(columns, labels=labels).without_blank_columns()


def storm_table(scenarios: dict[str, Scenario], outcomes: dict[str, Outcome], units: Units) -> Table:
    """The water as it was given. Plans under one storm share its rows."""
    storms: dict[Scenario, str] = {}
    for name, scenario in scenarios.items():
        storms.setdefault(scenario, name)
    days = pd.DataFrame(
        {"name": name, **row} for storm, name in storms.items() for row in _storm_rows(storm, outcomes[name])
    )
    columns = {
        **({"Scenario": days.name} if len(storms) > 1 else {}),
        "Date": days.date,
        units.title(RAIN): units.column(RAIN, days.rain),
        units.title(INFLOW): units.column(INFLOW, days.inflow),
        "Taken from": days.source,
    }
    return Table.of(columns).without_blank_columns()


def flood_name(storm: Scenario, units: Units) -> str:
    assert storm.source
    water = f"up to {units.flow(max(storm.inflow))}" if storm.inflow else units.rain(round(sum(storm.rain)))
    return f"Flood of {day_text(storm.source.peak)} ({water}{', cut short' if storm.source.is_cut else ''})"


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


def _storm_rows(storm: Scenario, outcome: Outcome) -> Iterator[dict[str, Any]]:
    for number, amount in enumerate(storm.amounts):
        taken, end = "", moment_text(outcome.when((number + 1) * storm.step))
        if source := storm.source:
            then = source.moment(number * storm.step)
            taken = day_text(then) if storm.step == DAY else moment_text(then)
            taken += " (estimated)" if then.date() in source.estimated else ""
        yield {"date": end, "rain": math.nan, "inflow": math.nan, storm.quantity.name: amount, "source": taken}


def _passing_text(passing: Passing) -> str:
    """The members are few, so the ends of the scale are no certainty."""
    chance = "<2%" if passing.chance == 0 else ">98%" if passing.chance == 1 else f"{passing.chance:.0%}"
    if passing.likely:
        return f"{chance}, {short_text(passing.likely)}"
    return f"{chance}, from {short_text(passing.possible)}" if passing.possible else chance


def _release_text(outcome: Outcome) -> str:
    """Each day's release; or its range, where there are too many steps to list."""
    schedule = outcome.schedule
    amounts = outcome.outlook.outflow if schedule.kind is ReleaseKind.OUTFLOW else schedule.values
    if np.isnan(amounts).all():
        return UNKNOWN
    unit, is_daily = schedule.kind.quantity.unit or "gates", outcome.outlook.edges[0] == DAY
    shown = amounts if is_daily else (amounts.min(), amounts.max())
    values = [f"{value:.0f}" if value >= 20 else f"{round(value, 1):g}" for value in shown]
    return f"{' '.join(values) if is_daily else ' to '.join(dict.fromkeys(values))} {unit}"


def short_text(when: date | None) -> str:
    if when is None:
        return UNKNOWN
    day = day_of_year_text(when.month, when.day)
    return f"{day} {clock_text(when.time())}" if isinstance(when, datetime) else day
