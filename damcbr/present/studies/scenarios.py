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
from damcbr.dam.studies.plan_outlook import Passing, PlanOutlook
from damcbr.dam.studies.plans import Plan, ReleaseKind
from damcbr.dam.studies.scenario import Scenario
from damcbr.notices import Code, Notice
from damcbr.present.shift.moves import when_text
from damcbr.present.studies.labels import PLAN_NAMES
from damcbr.present.text.formats import (
    UNKNOWN,
    Units,
    chance_between,
    clock_text,
    count_text,
    day_of_year_text,
    day_text,
    gates_text,
    moment_text,
    stage_text,
)
from damcbr.present.text.language import N_, _, in_english, ngettext, own_digits
from damcbr.present.text.tables import Table, exported_in_english, rows_of
from damcbr.quantities import GATE_OPENING, INFLOW, LEVEL, OUTFLOW, RAIN, SAME

_FAILURES = (Code.NO_PLAN, Code.CAUGHT_AT_DANGER)
_NAMING_THEIR_PLAN = (
    Code.PLAN_BREAKS_RULE,
    Code.PLAN_ENDS_WET,
    Code.UNGUIDED_DAYS,
    Code.NO_ADVICE_DAYS,
    Code.CAUGHT_AT_DANGER,
    Code.FOLLOWED_WITHOUT_DANGER_LEVEL,
    Code.FOLLOWED_WITHOUT_FORECAST,
)


def storm_title(scenario: Scenario, units: Units) -> str:
    water = _("{amount} of rain").format(amount=units.rain(sum(scenario.rain)))
    if scenario.inflow:
        water = _("up to {amount} of inflow").format(amount=units.flow(max(scenario.inflow)))
    title = _("a forecast of {water} after {when}") if scenario.is_forecast else _("{water} after {when}")
    parts = [title.format(water=water, when=when_text(scenario.when))]
    if scenario.gate_fails_after is not None:
        hours = own_digits(f"{scenario.gate_fails_after:g}")
        parts.append(_("with a gate failing after {count} hours").format(count=hours))
    if source := scenario.source:
        flood = _("as in the flood of {day}") if source.scale == 1 else _("{share} of the flood of {day}")
        parts.append(flood.format(share=f"{source.scale:.0%}", day=day_text(source.peak)))
    return ", ".join(parts)


def plan_name(name: str) -> str:
    """A plan's in the chosen language. A saved scenario's is the user's own."""
    return _(name) if name in PLAN_NAMES.values() else name


def heading(name: str, title: str) -> str:
    return f"{name}: {title}; low to high is the 80% band"


def notices_of_plans(by_name: Mapping[str, Sequence[Notice]]) -> list[Notice]:
    """Each notice once, a plan's failure first. One that does not hold for all the plans names its own."""
    listed = []
    for notice in dict.fromkeys(notice for notices in by_name.values() for notice in notices):
        names = tuple(plan_name(name) for name, notices in by_name.items() if notice in notices)
        is_plain = len(names) == len(by_name) or notice.code in _NAMING_THEIR_PLAN
        listed.append(notice if is_plain else Notice(Code.OF_PLANS, plans=names, notice=notice))
    return sorted(listed, key=lambda notice: notice.values.get("notice", notice).code not in _FAILURES)


def flow_names(has_outflow: bool) -> tuple[str, str]:
    """The names of the flows in and out. A dam that records no outflow has its turbines in the net inflow."""
    return (N_("Inflow"), N_("Outflow")) if has_outflow else (N_("Net inflow"), N_("Spill"))


def kept_name(scenario: Scenario) -> str:
    """The name of a forecast that the dam has kept."""
    if any(scenario.gaps()):
        name = _("Old inflow forecast of {when}") if scenario.inflow else _("Old rain forecast of {when}")
    else:
        name = _("Inflow forecast of {when}") if scenario.inflow else _("Rain forecast of {when}")
    return name.format(when=short_text(scenario.issued))


def above_name(stage: Stage) -> str:
    return _("Above {stage}").format(stage=stage_text(stage).lower())


def outcome_steps(outcome: PlanOutlook, settings: DamSettings) -> list[dict[str, Any]]:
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


def outcome_days(outcome: PlanOutlook, settings: DamSettings) -> list[dict[str, Any]]:
    """The steps, summed up for each 24 hours. A chance also counts a peak within them."""
    steps, days = outcome_steps(outcome, settings), outcome_steps(outcome.by_day(), settings)
    return [
        {"date": outcome.start.date() + timedelta(ahead)}
        | {name: (steps[end] if name.startswith("chance") else day)[name] for name in day if name != "time"}
        for ahead, (day, end) in enumerate(zip(days, outcome.day_ends, strict=True), 1)
    ]


def outcome_stages(outcome: PlanOutlook, settings: DamSettings) -> list[dict[str, Any]]:
    return [
        {"stage": name.lower(), "level": level, **asdict(outcome.passing(level))} for name, level in settings.stages
    ]


def skill_text(skill: LevelSkill) -> str:
    if skill.error_ratio is None or skill.coverage is None:
        return _("The projection is untested on this dam: that takes over a year of changing levels.")
    return _(
        'On {count} past days here, the three-day error was {ratio} of "the level stays", '
        "and the 80% band held {share} of outcomes."
    ).format(count=count_text(skill.days), ratio=own_digits(f"{skill.error_ratio:.2f}"), share=f"{skill.coverage:.0%}")


@exported_in_english
def plan_table(named: dict[str, PlanOutlook], settings: DamSettings, labels: dict[str, str]) -> Table:
    """One row a plan: its peak, the chance of passing each stage and when, and its release."""
    units, outcomes = Units.of(settings), list(named.values())
    columns = {
        _("Plan"): list(map(plan_name, named)),
        units.title(LEVEL, _("Peak")): units.column(LEVEL, np.array([o.outlook.level.max() for o in outcomes])),
        units.title(LEVEL, _("Band's top")): units.column(LEVEL, np.array([o.outlook.high.max() for o in outcomes])),
        _("Peak on"): list(map(_peak_text, outcomes)),
    }
    for name, level in settings.stages:
        columns[above_name(name)] = [
            _risk_text(outcome, level) if name is Stage.DANGER else _passing_text(outcome.passing(level))
            for outcome in outcomes
        ]
    return Table.of(columns | {_("Release"): [_release_text(outcome) for outcome in outcomes]}, labels=labels)


@in_english()
def step_table(
    outcomes: dict[str, PlanOutlook], settings: DamSettings, labels: dict[str, str], *, by_day: bool
) -> Table:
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


def storm_table(scenarios: dict[str, Scenario], outcomes: dict[str, PlanOutlook], units: Units) -> Table:
    """The water as it was given. Plans under one storm share its rows."""
    storms: dict[Scenario, str] = {}
    for name, scenario in scenarios.items():
        storms.setdefault(scenario, name)
    days = pd.DataFrame(
        {"name": name, **row} for storm, name in storms.items() for row in _storm_rows(storm, outcomes[name])
    )
    columns = {
        **({_("Scenario"): days.name} if len(storms) > 1 else {}),
        _("Date"): days.date,
        units.title(RAIN): units.column(RAIN, days.rain),
        units.title(INFLOW): units.column(INFLOW, days.inflow),
        _("Taken from"): days.source,
    }
    return Table.of(columns).without_blank_columns()


def flood_name(storm: Scenario, units: Units) -> str:
    assert storm.source
    water = units.rain(round(sum(storm.rain)))
    if storm.inflow:
        water = _("up to {amount}").format(amount=units.flow(max(storm.inflow)))
    name = _("Flood of {day} ({water}, cut short)") if storm.source.is_cut else _("Flood of {day} ({water})")
    return name.format(day=day_text(storm.source.peak), water=water)


def followed_line(later: pd.DataFrame, level: float, units: Units) -> str:
    """What the three days after a morning at this level brought."""
    if later.empty:
        return _("The record ends here.")
    following = later.iloc[0]
    return _("Next day: level {level} ({rise}), {gates}. Highest within three days: {highest}.").format(
        level=units.level(following.level),
        rise=units.rise(following.level - level),
        gates=_("gates unknown") if math.isnan(following.gates) else gates_text(following.gates),
        highest=units.level(later.level.max()),
    )


def _storm_rows(storm: Scenario, outcome: PlanOutlook) -> Iterator[dict[str, Any]]:
    for number, amount in enumerate(storm.amounts):
        taken, end = "", moment_text(outcome.when((number + 1) * storm.step))
        if source := storm.source:
            then = source.moment(number * storm.step)
            taken = day_text(then) if storm.step == DAY else moment_text(then)
            taken = _("{when} (estimated)").format(when=taken) if then.date() in source.estimated else taken
        yield {"date": end, "rain": math.nan, "inflow": math.nan, storm.quantity.name: amount, "source": taken}


def _risk_text(outcome: PlanOutlook, level: float) -> str:
    """The advice's releases are those of the middle future. In a wetter one it would have chosen others."""
    passing, outlook = outcome.passing(level), outcome.outlook
    is_unrevised = outcome.plan in (Plan.FOLLOW, Plan.PROCEDURE) and (outlook.inflow_high > outlook.inflow).any()
    form = _("{chance}, if never revised") if is_unrevised and passing.chance else "{chance}"
    return form.format(chance=_passing_text(passing))


def _passing_text(passing: Passing) -> str:
    chance = chance_between(passing.chance, "<2%", ">98%")
    if passing.likely:
        return f"{chance}, {short_text(passing.likely)}"
    if passing.possible:
        return _("{chance}, from {when}").format(chance=chance, when=short_text(passing.possible))
    return chance


def _peak_text(outcome: PlanOutlook) -> str:
    """No level is shown above the top of the dam, and none above the danger level where the gates stop it there."""
    outlook = outcome.outlook
    when = short_text(outcome.when(outlook.edges[np.argmax(outlook.level >= outlook.level.max() - SAME)]))
    tops = (notice.values["level"] for notice in outcome.notices if notice.code is Code.OVERTOPS)
    if outlook.level.max() >= next(tops, np.inf):
        return _("higher still, from {when}").format(when=when)
    is_caught = any(notice.code is Code.CAUGHT_AT_DANGER for notice in outcome.notices)
    return _("{when}, had to open at danger").format(when=when) if is_caught else when


def _release_text(outcome: PlanOutlook) -> str:
    """Gates that stand at any lift say little, so by the hour their flow is given too."""
    kind, is_daily = outcome.schedule.kind, outcome.outlook.edges[0] == DAY
    form = ngettext("{count} gate", "{count} gates", 2) if kind is ReleaseKind.GATES else "{count} m"
    parts = [] if kind is ReleaseKind.OUTFLOW else [(outcome.schedule.values, form)]
    if kind is ReleaseKind.OUTFLOW or not is_daily:
        parts.append((outcome.outlook.outflow, "{count} m³/s"))
    texts = [form.format(count=_amounts_text(each, is_daily)) for each, form in parts if not np.isnan(each).all()]
    return "; ".join(texts) or _(UNKNOWN)


def _amounts_text(amounts: np.ndarray, is_daily: bool) -> str:
    """Each day's; or their range, where there are too many steps to list."""
    shown = amounts if is_daily else (amounts.min(), amounts.max())
    texts = [own_digits(f"{value:.0f}" if value >= 20 else f"{round(value, 1):g}") for value in shown]
    if is_daily:
        return " ".join(texts)
    return texts[0] if texts[0] == texts[1] else _("{first} to {last}").format(first=texts[0], last=texts[1])


def short_text(when: date | None) -> str:
    if when is None:
        return UNKNOWN
    day = day_of_year_text(when.month, when.day)
    return f"{day} {clock_text(when.time())}" if isinstance(when, datetime) else day
