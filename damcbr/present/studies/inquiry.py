"""The inquiry's figures in words and tables."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd

from damcbr.dam.arrays import where_known
from damcbr.dam.history.history import DAY
from damcbr.dam.history.physics import Physics
from damcbr.dam.settings import Stage
from damcbr.dam.studies.inquiry import AlarmLead, FloodFigures
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.story import FloodStory
from damcbr.present.studies.scenarios import above_name, flow_names
from damcbr.present.text.formats import Units, day_of_year_text
from damcbr.present.text.language import N_, _, ngettext, own_digits
from damcbr.present.text.tables import Table, exported_in_english
from damcbr.quantities import INFLOW, LEVEL, OUTFLOW

SHORT_NAMES = {
    Plan.HAPPENED: N_("Done"),
    Plan.FOLLOW: N_("Advice"),
    Plan.HINDSIGHT: N_("Hindsight"),
    Plan.OWN: N_("Yours"),
    Plan.PROCEDURE: N_("Procedure"),
}
PART_NAME = N_("Done, part")
CAUGHT_NAME = N_("Had to open at danger")
_UNADVISED = (SHORT_NAMES[Plan.HINDSIGHT], SHORT_NAMES[Plan.OWN], SHORT_NAMES[Plan.PROCEDURE])  # they have no alarm
_NONE = "–"
_MOMENTS = {f"{name}_on": f"{name}_at" for name in ("peak_level", "peak_inflow", "peak_outflow")} | {
    name: f"{name}_at" for name in ("first_alarm", "alarm_before_peak_since", "alarm_before_danger_since")
}
_MOST_HOURS_SAID = 72  # a longer time is given in days
_SAME_LEVEL, _SAME_FLOW = 0.005, 1.02  # a reading no higher than this is not worth naming


def names_of_flows(physics: Physics) -> tuple[str, str]:
    """An inflow is net only where it comes from the balance."""
    inflow, outflow = flow_names(physics.has_outflow)
    return inflow if physics.balanced else "Inflow", outflow


def names_of_peaks(physics: Physics) -> tuple[str, str]:
    """The names of the inflow's peak and the outflow's, in the chosen language."""
    inflow = _("Peak net inflow") if physics.balanced and not physics.has_outflow else _("Peak inflow")
    return inflow, _("Peak outflow") if physics.has_outflow else _("Peak spill")


def figures_row(figures: FloodFigures) -> dict[str, Any]:
    """The figures as a row for JSON and DataFrames. A stage that is not set has no time above it."""
    row = asdict(figures)
    above = row.pop("days_above")
    for name in ("alarm_before_peak", "alarm_before_danger"):
        row |= {name: row[name]["days"], f"{name}_since": row[name]["since"]}
    for name, timed_name in _MOMENTS.items():
        is_timed = isinstance(moment := row[name], datetime)
        row |= {name: moment.date() if is_timed else moment, timed_name: moment if is_timed else None}
    return row | {f"days_above_{stage.lower()}": above.get(stage, math.nan) for stage in Stage}


def side_by_side(
    by_plan: Mapping[Plan, FloodFigures], part: FloodFigures | None, names: Mapping[Plan, str], name_of_part: str
) -> dict[str, FloodFigures]:
    """What happened, then the part of it that was replayed, and then the other releases."""
    done, *others = ((names[plan], figures) for plan, figures in by_plan.items())
    return dict([done, *([(name_of_part, part)] if part else []), *others])


def dates_text(figures: FloodFigures) -> str:
    first, last = figures.start, figures.end
    return f"{first.day if (first.year, first.month) == (last.year, last.month) else _day(first)}–{_day(last)}"


@exported_in_english
def figures_table(
    by_plan: Mapping[Plan, FloodFigures],
    part: FloodFigures | None,
    story: FloodStory,
    units: Units,
    labels: dict[str, str],
) -> Table:
    """A column for each plan. A figure that no plan has is left out."""
    cells = {
        _(name): ({_("Dates"): dates_text(figures)} if part else {}) | _cells(name, figures, story, units)
        for name, figures in side_by_side(by_plan, part, SHORT_NAMES, PART_NAME).items()
    }
    texts = pd.DataFrame(cells).fillna(_NONE)
    texts = texts[(texts != _NONE).any(axis="columns")]
    return Table.of({_("Figure"): list(texts.index)} | {name: (texts[name], "{}") for name in texts}, labels=labels)


def highest_readings_line(story: FloodStory, done: FloodFigures, units: Units) -> str:
    """The figures are of mean flows, which a single reading may pass."""
    rows, outflow = story.rows, names_of_flows(story.physics)[1]
    released = rows.outflow if story.physics.has_outflow else rows.spill
    level, inflow = story.levels, rows.inflow
    if not story.is_timed:
        days = story.record.days.iloc[(rows.hours // DAY - story.record.history.hours[0] // DAY).astype(int)]
        level = where_known(days.peak_level.to_numpy(), level)
        inflow = np.fmax(inflow, days.peak_inflow.to_numpy())
    readings = (
        (_("Level").lower(), level, done.peak_level + _SAME_LEVEL, units.level),
        (_("Inflow").lower(), np.append(np.nan, inflow[1:]), done.peak_inflow * _SAME_FLOW, units.flow),
        (_(outflow).lower(), np.append(np.nan, released[1:]), done.peak_outflow * _SAME_FLOW, units.flow),
    )
    higher = [
        _("{name} {value} on {day}").format(
            name=name, value=text(np.nanmax(read)), day=_day(story.moment(int(np.nanargmax(read))))
        )
        for name, read, figure, text in readings
        if (read > figure).any()
    ]
    means = (
        _("Real peaks are as read, where the flow was read.") if story.is_timed else _("Flows are means over 24 hours.")
    )
    return " ".join([means, _("Highest readings: {list}.").format(list=", ".join(higher))]) if higher else means


def volume_format(volumes: Any) -> str:
    """Three figures of the largest, so that a small dam's volumes do not all read 0."""
    largest = np.fmax.reduce(np.abs(np.asarray(volumes, float)), axis=None, initial=0)
    return f"{{:z,.{0 if largest >= 100 else 1 if largest >= 10 else 2}f}}"


def peak_lead_name(figures: FloodFigures) -> str:
    return _("Alarm before peak inflow") if figures.peak_inflow_on else _("Alarm before peak level")


def caught_text(figures: FloodFigures) -> str:
    count = figures.days_caught
    return ngettext("on {count} day", "on {count} days", count).format(count=count) if count else _NONE


def lead_text(lead: AlarmLead) -> str:
    """An alarm that stood at the first reading may have come earlier still."""
    if lead.since is None:
        return _NONE
    in_hours = isinstance(lead.since, datetime)
    if lead.may_be_longer:
        return f"≥ {_time(lead.days, in_hours)}" if lead.days else _("not known")
    if lead.days == 0:
        return _("same time") if in_hours else _("same day")
    return _time(lead.days, in_hours) if lead.days > 0 else _("{time} late").format(time=_time(-lead.days, in_hours))


def _cells(column: str, figures: FloodFigures, story: FloodStory, units: Units) -> dict[str, str]:
    inflow, outflow = names_of_peaks(story.physics)
    flow = "{:z,.0f}" if np.fmax(figures.peak_inflow, 0) >= 20 else "{:z,.1f}"
    volume = volume_format([figures.volume_in if figures.volume_in > 0 else figures.volume_out])
    return {
        units.title(LEVEL, _("Peak level")): _number(units.shown_level(figures.peak_level), "{:z.2f}"),
        units.title(INFLOW, inflow): _number(figures.peak_inflow, flow),
        units.title(OUTFLOW, outflow): _number(figures.peak_outflow, flow),
        _("Peak out was"): _reduction_text(figures.peak_reduction),
        _("Peak out came"): _delay_text(figures.peak_delay, story.is_timed),
        _("Volume in (hm³)"): _number(figures.volume_in, volume),
        _("Volume out (hm³)"): _number(figures.volume_out, volume),
        _("Water kept (hm³)"): _number(figures.water_kept, volume),
        **{above_name(stage): _time(days, story.is_timed) for stage, days in figures.days_above.items()},
        _(CAUGHT_NAME): caught_text(figures),
        _("Highest level on"): _day(figures.peak_level_on),
        _("First alarm"): _("none")
        if column not in _UNADVISED and not figures.first_alarm
        else _day(figures.first_alarm),
        peak_lead_name(figures): lead_text(figures.alarm_before_peak),
        _("Alarm before danger"): lead_text(figures.alarm_before_danger),
    }


def _reduction_text(share: float) -> str:
    """The peak outflow beside the peak inflow, in words."""
    if math.isnan(share):
        return _NONE
    if round(share, 2) == 0:
        return _("as high")
    return (_("{share} lower") if share > 0 else _("{share} higher")).format(share=f"{abs(share):.0%}")


def _delay_text(days: float, in_hours: bool) -> str:
    if math.isnan(days):
        return _NONE
    if days == 0:
        return _("same time") if in_hours else _("same day")
    return (_("{time} later") if days > 0 else _("{time} earlier")).format(time=_time(abs(days), in_hours))


def _number(value: float, form: str) -> str:
    return _NONE if math.isnan(value) else own_digits(form.format(value))


def _time(days: float, in_hours: bool) -> str:
    if math.isnan(days):
        return _NONE
    if in_hours and days * DAY <= _MOST_HOURS_SAID:
        return _("{hours} h").format(hours="<1" if 0 < days * DAY < 0.5 else f"{days * DAY:z.0f}")
    count = "<0.1" if 0 < days < 0.05 else f"{round(days, 1):zg}"
    return ngettext("{count} day", "{count} days", 1 if count == "1" else 2).format(count=own_digits(count))


def _day(day: date | None) -> str:
    if day is None:
        return _NONE
    return day_of_year_text(day.month, day.day) + (f" {day:%H:%M}" if isinstance(day, datetime) else "")
