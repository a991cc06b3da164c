"""The advice's tables: the choices, the outlook and the similar days."""

import math
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from damcbr.dam.advice.advice import Advice, Choice, OutlookDay, Precedent, ScheduleStep
from damcbr.dam.advice.alarm import ALARM_DAYS
from damcbr.dam.advice.ruling import DecidedBy
from damcbr.dam.advice.similar_hours import SimilarHour
from damcbr.dam.inflow.futures import MEMBERS
from damcbr.dam.record import water_column
from damcbr.present.shift.answer import is_in_flow
from damcbr.present.shift.moves import when_text
from damcbr.present.text.formats import Units, chance_text, gates_text, name_text, rounded_flow
from damcbr.present.text.language import _, own_digits
from damcbr.present.text.tables import Table, exported_in_english
from damcbr.quantities import INFLOW, LEVEL, OUTFLOW, QUANTITIES, RAIN, SAME

_PRECEDENTS_PRINTED = 10
_HOURS_LISTED = (1, 3, 6, 12, 24, 48, 72)
_CLEARLY_FASTER = 0.1  # m a day
_UNLIKELY = 0.1
_AT_THE_LEVEL = 0.01  # m; a schedule that just holds a level may show this much over it


def precedent_frame(advice: Advice) -> pd.DataFrame:
    rows = [vars(worded(precedent)) for precedent in advice.precedents]
    found = pd.DataFrame(rows, columns=list(Precedent.__annotations__))
    return found.assign(date=pd.to_datetime(found.date))


def outlook_frame(advice: Advice) -> pd.DataFrame:
    days = pd.DataFrame(map(vars, advice.outlook), columns=list(OutlookDay.__annotations__))
    return days.assign(date=pd.to_datetime(days.date))


def schedule_frame(advice: Advice) -> pd.DataFrame:
    steps = pd.DataFrame(
        {name: [getattr(step, name) for step in advice.schedule] for name in ScheduleStep.__annotations__}
    )
    return steps if steps.downstream.notna().any() else steps.drop(columns="downstream")


def similar_hours_frame(advice: Advice) -> pd.DataFrame:
    hours = pd.DataFrame(map(vars, advice.similar_hours), columns=list(SimilarHour.__annotations__))
    return hours.assign(time=pd.to_datetime(hours.time))


def choice_frame(advice: Advice) -> pd.DataFrame:
    choices = pd.DataFrame(map(vars, advice.choices), columns=list(Choice.__annotations__), dtype=float)
    return choices.astype({"gates": "Int64", "similar_days": "Int64"})


def choice_table(advice: Advice, units: Units) -> Table:
    choices = advice.choices
    danger = _("Chance of passing {level} if kept for 3 days")
    if (advice.room or 0) < -SAME:
        danger = _("Chance of rising, or of staying above {level}, if kept")
    danger = danger.format(level=units.level(advice.alarm_level or 0))
    columns: dict[str, Sequence[str | bool]] = {
        _("Gates"): [choice.gates is not None and str(choice.gates) for choice in choices],
        _("Outflow"): [choice.outflow is not None and units.flow(choice.outflow) for choice in choices],
        _("Similar days"): [_count_text(choice.similar_days, advice) for choice in choices],
        danger: [choice.chance_of_danger is not None and chance_text(choice.chance_of_danger) for choice in choices],
    }
    if is_in_flow(advice):
        del columns[_("Gates")]
    if not follows_vote(advice):
        del columns[_("Similar days")]
    is_past_danger = (advice.room or 0) < 0 and all(choice.chance_of_danger == 1 for choice in choices)
    if is_past_danger or (outlook_may_lag(advice) and belies_the_hours_left(advice)):
        del columns[danger]
    known = {title: ([text or "–" for text in texts], "{}") for title, texts in columns.items() if any(texts)}
    return Table.of(known | {"": [_mark(advice, choice) for choice in choices]})


def has_choices(advice: Advice, units: Units) -> bool:
    """Whether the table of choices says anything. Releases and their marks alone do not."""
    return bool(advice.choices) and len(choice_table(advice, units).rows()[0]) > 2


def choices_note(advice: Advice) -> str | None:
    """Why the advice's own row shows a risk that its band does not."""
    kept = next((choice.chance_of_danger for choice in advice.choices if is_advised(advice, choice)), None)
    highest = max((step.level_high for step in advice.schedule), default=math.inf)
    if kept is None or kept <= _UNLIKELY or highest > (advice.alarm_level or 0) + _AT_THE_LEVEL:
        return None
    return _("The advice is corrected at each reading, so following it is safer than its row shows.")


def is_advised(advice: Advice, choice: Choice) -> bool:
    return _is_release(choice, advice.gates, advice.outflow)


def is_open_now(advice: Advice, choice: Choice) -> bool:
    return _is_release(choice, advice.gates_now, advice.outflow_now)


def follows_vote(advice: Advice) -> bool:
    """Whether the similar days bear on the advice. They say nothing of a flow that the water or a rule has set."""
    if advice.goal is None or not is_in_flow(advice):
        return True
    return advice.decided_by is DecidedBy.VOTE and not (advice.time and advice.alarm)


def outlook_may_lag(advice: Advice) -> bool:
    """With no water balance, the outlook cannot be trusted on a rise that is faster than the day's."""
    is_faster = (advice.present_rise or 0) > advice.rise + _CLEARLY_FASTER
    return is_faster and all(math.isnan(day.inflow) for day in advice.outlook)


def belies_the_hours_left(advice: Advice) -> bool:
    """Whether the chance of danger is small, though the present rise gets there within its days. One must go unsaid."""
    if advice.chance_of_danger is None or advice.hours_left is None:
        return False
    return advice.chance_of_danger < _UNLIKELY and advice.hours_left <= 24 * ALARM_DAYS


def _count_text(count: int | None, advice: Advice) -> str:
    return "" if count is None else _("{count} of {total}").format(count=count, total=len(advice.precedents))


def _is_release(choice: Choice, gates: int | None, outflow: float | None) -> bool:
    if choice.outflow is None or outflow is None:
        return gates is not None and choice.gates == gates
    return choice.gates == gates and rounded_flow(choice.outflow) == rounded_flow(outflow)


def outlook_table(advice: Advice, units: Units) -> Table:
    days = outlook_frame(advice)
    columns = {
        units.title(RAIN, _("Forecast")): units.column(RAIN, days.rain),
        units.title(INFLOW): units.column(INFLOW, days.inflow),
        units.title(LEVEL): units.column(LEVEL, days.level),
        _("Low"): units.column(LEVEL, days.level_low),
        _("High"): units.column(LEVEL, days.level_high),
    }
    if (days.level != days.held_level).any():
        columns[_("If nothing changes")] = units.column(LEVEL, days.held_level)
    known = {title: column for title, column in columns.items() if pd.notna(column[0]).any()}
    return Table.of({_("Date"): days.date} | known)


def schedule_table(advice: Advice, units: Units) -> Table:
    """Some of the schedule's steps, the near ones closer together."""
    steps = schedule_frame(advice)
    ends = pd.Timestamp(str(advice.time)) + pd.to_timedelta(_HOURS_LISTED, unit="h")
    steps = steps.iloc[sorted(set(steps.time.searchsorted(ends).clip(max=len(steps) - 1)))].reset_index(drop=True)
    columns = {
        units.title(INFLOW): (steps.inflow, "{:z,.0f}"),
        units.title(OUTFLOW): (steps.outflow, "{:,.0f}"),
        units.title(LEVEL): units.column(LEVEL, steps.level),
        _("Low"): units.column(LEVEL, steps.level_low),
        _("High"): units.column(LEVEL, steps.level_high),
    }
    if (steps.level != steps.held_level).any():
        columns[_("If nothing changes")] = units.column(LEVEL, steps.held_level)
    known = {title: column for title, column in columns.items() if column[0].notna().any()}
    return Table.of({_("Time"): [when_text(time, advice.date) for time in steps.time]} | known)


@exported_in_english
def similar_hours_table(advice: Advice, units: Units) -> Table:
    """The flows at each, and the peaks of the 24 hours that followed."""
    found, time = similar_hours_frame(advice), _("Time")
    table = Table.of(
        {
            time: found.time.dt.strftime("%Y-%m-%d %H:%M"),
            units.title(INFLOW): (found.inflow, "{:z,.0f}"),
            _("Next peak"): (found.peak_inflow, "{:z,.0f}"),
            units.title(OUTFLOW): (found.outflow, "{:,.0f}"),
            _("Most released"): (found.peak_outflow, "{:,.0f}"),
            _("Ways"): (found.futures, "{:.0f}"),
        }
    )
    return replace(table, moments=[time])


def futures_line(advice: Advice) -> str:
    """How many of the futures follow the similar hours."""
    if not advice.similar_hours:
        return _("No earlier hour on record is like this one.")
    line = _("The outlook weighs {members} ways that the inflow may go, and takes {count} from these floods.")
    return line.format(count=sum(hour.futures for hour in advice.similar_hours), members=MEMBERS)


@exported_in_english
def similar_days_table(advice: Advice, units: Units) -> Table:
    """What was done on each, and what followed."""
    found = precedent_frame(advice)
    water = QUANTITIES[water_column(found)]
    return Table.of(
        {
            _("Date"): found.date,
            units.title(LEVEL): units.column(LEVEL, found.level),
            units.title(LEVEL, _("Rise")): (units.shown_level(found.rise), "{:+z.2f}"),
            units.title(water): units.column(water, found[water.name]),
            units.title(LEVEL, _("Next day")): (units.shown_level(found.next_rise), "{:+z.2f}"),
            _("What was done"): [_done(precedent, units) for precedent in advice.precedents],
        }
    )


@exported_in_english
def precedent_table(advice: Advice, units: Units) -> Table:
    """The similar days, with what each means today and in what it is alike."""
    found = precedent_frame(advice)
    water = QUANTITIES[water_column(found)]
    precedents = list(map(worded, advice.precedents))
    if advice.voted_outflow is None:
        done = [f"{p.gates}" if math.isnan(p.gates_before) else f"{p.gates_before:.0f} → {p.gates}" for p in precedents]
        release = {_("Gates"): done, _("Means today"): (found.vote, "{:.0f}")}
        next_release = {_("Next gates"): (found.next_gates, "{:.0f}")}
    else:
        done = [own_digits(f"{p.outflow_before:,.1f} → {p.outflow:,.1f}") for p in precedents]
        release = {units.title(OUTFLOW): done, _("Means today"): units.column(OUTFLOW, found.vote)}
        next_release = {}
    return Table.of(
        {
            _("Date"): found.date,
            _("Alike"): (found.similarity, "{:.0%}"),
            units.title(LEVEL): units.column(LEVEL, found.level),
            units.title(LEVEL, _("Change")): (units.shown_level(found.rise), "{:+z.2f}"),
            units.title(water): units.column(water, found[water.name]),
            **release,
            units.title(LEVEL, _("Next day")): (units.shown_level(found.next_rise), "{:+z.2f}"),
            **next_release,
            _("Alike in"): list(map(_alike_in, precedents)),
        }
    )


def advice_tables(advice: Advice, units: Units) -> dict[str, Table]:
    """The tables that have any rows, by title."""
    tables = {
        "Choices": (has_choices(advice, units), choice_table),
        "Outlook": (advice.outlook, outlook_table),
        "Similar hours": (advice.similar_hours, similar_hours_table),
        "Similar days": (advice.precedents, precedent_table),
    }
    return {title: table(advice, units) for title, (rows, table) in tables.items() if rows}


def table_lines(advice: Advice, units: Units) -> list[str]:
    lines = []
    for title, table in advice_tables(advice, units).items():
        is_cut = title.startswith("Similar") and len(table.values) > _PRECEDENTS_PRINTED
        lines.append(f"\n{title}\n{table.as_text(_PRECEDENTS_PRINTED if is_cut else None)}")
        if is_cut:
            lines.append(f"The JSON lists all {len(table.values)}.")
    return lines


def worded(precedent: Precedent) -> Precedent:
    differs_in = precedent.differs_in and name_text(precedent.differs_in)
    return replace(precedent, alike_in=tuple(map(name_text, precedent.alike_in)), differs_in=differs_in)


def _alike_in(precedent: Precedent) -> str:
    but = precedent.differs_in and _("not {reading}").format(reading=precedent.differs_in)
    return "; ".join(filter(None, [", ".join(precedent.alike_in), but]))


def _mark(advice: Advice, choice: Choice) -> str:
    if is_advised(advice, choice):
        return _("◀ advice")
    return _("now") if advice.for_now and is_open_now(advice, choice) else ""


def _done(precedent: Precedent, units: Units) -> str:
    if precedent.gates is None:
        return f"{units.flow(precedent.outflow_before)} → {units.flow(precedent.outflow)}"
    gates, before = precedent.gates, precedent.gates_before
    if gates == before:
        return _("kept {gates} open").format(gates=gates_text(gates)) if gates else _("kept all gates shut")
    if math.isnan(before):
        return gates_text(gates)
    move = _("opened from {before} to {gates}") if gates > before else _("closed from {before} to {gates}")
    return move.format(before=int(before), gates=gates_text(gates))
