"""The real readings of a flood with the advice beside them: morning by morning, and hour by hour."""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from damcbr.dam.advice.adviser import Verdicts
from damcbr.dam.advice.status import CAUTION, NO_PRECEDENT, OK
from damcbr.dam.arrays import runs
from damcbr.dam.studies.story import FloodStory
from damcbr.present.shift.moves import when_text
from damcbr.present.studies.inquiry import names_of_flows
from damcbr.present.text.formats import Units, moment_text
from damcbr.present.text.language import N_, _, own_digits
from damcbr.present.text.tables import Table, rows_of
from damcbr.quantities import INFLOW, LEVEL, OUTFLOW, RAIN

_MOST_READINGS_PRINTED = 750  # of more, only the last in each hour
_STATUSES = {OK: N_("ok"), CAUTION: N_("caution"), NO_PRECEDENT: N_("no precedent")}


def morning_rows(story: FloodStory) -> list[dict[str, Any]]:
    """Flows are those since the day before. The gates and the advice are of the morning itself."""
    days = story.days
    return rows_of(
        {
            "date": story.dates,
            "level": story.last_by_day(story.levels),
            "rainfall": days.rain,
            "inflow": story.mean_by_day(story.inflow),
            "outflow": story.mean_by_day(story.happened.outflow),
            "gates": days.gates,
        }
        | _advice_columns(story.morning_advice)
    )


def reading_columns(story: FloodStory) -> dict[str, Any]:
    """Each reading as it was given. A flow that was not is the mean since the reading before, by the balance."""
    read = story.rows
    columns = {
        "time": story.times,
        "level": story.levels,
        "rainfall": read.rain,
        "inflow": np.where(np.isnan(read.inflow), np.append(np.nan, story.inflow), read.inflow),
        "outflow": story.read_outflow,
        "spill": read.spill,
        "gates": read.gates,
        "gate_opening": read.gate_opening,
    }
    columns |= {f"lift_{gate}": lifts for gate, lifts in enumerate(read.lifts.T, 1)}
    if story.downstream is not None:
        columns["downstream"] = story.downstream
    return columns | _advice_columns(story.advice)


def morning_table(story: FloodStory, units: Units) -> Table:
    days = pd.DataFrame(morning_rows(story))
    columns = {
        _("Date"): days.date,
        **_water_columns(days, story, units),
        _("Advised"): (days.advised_gates, "{:g}"),
        units.title(OUTFLOW, _("Advised")): _flows(days.advised_outflow),
        _("Status"): days.status.map(lambda status: _(_STATUSES[status])),
        _("Alarm"): _alarm_words(days),
    }
    return Table.of(columns).without_blank_columns()


def hourly_table(story: FloodStory, units: Units) -> Table:
    rows = pd.DataFrame(reading_columns(story))
    if len(rows) > _MOST_READINGS_PRINTED:
        by_hour = rows.groupby(rows.time.dt.ceil("h"))
        rows = by_hour.tail(1).assign(rainfall=by_hour.rainfall.sum(min_count=1).to_numpy())
    lifts = rows.filter(like="lift_").to_numpy()
    columns = {
        _("Time"): list(map(moment_text, rows.time)),
        **_water_columns(rows, story, units),
        _("Opening (m)"): (rows.gate_opening.where(~np.isfinite(lifts).any(axis=1)), "{:.1f}"),
        _("Lifts (m)"): [
            " / ".join(own_digits(f"{round(lift, 2):g}") for lift in each) or None for each in map(_if_known, lifts)
        ],
        units.title(OUTFLOW, _("Advised")): _flows(rows.advised_outflow),
        _("Alarm"): _alarm_words(rows),
    }
    return Table.of(columns).without_blank_columns()


def readout(story: FloodStory, units: Units) -> dict[datetime, str]:
    """What happened at each reading, in a line for a chart."""
    inflow, outflow = (_(name).lower() for name in names_of_flows(story.physics))
    rows = zip(story.times, story.levels, np.append(np.nan, story.read_inflow), story.read_outflow, strict=True)
    return {
        time: f"{when_text(story.moment(row))}: {units.level(level)}; {inflow} {units.flow(came)}; "
        f"{outflow} {units.flow(went)}"
        for row, (time, level, came, went) in enumerate(rows)
    }


def alarm_table(story: FloodStory, units: Units) -> Table:
    """A row for each run of readings at which the alarm stands."""
    spans = list(runs(story.advice.alarm))
    highest = np.array([np.fmax.reduce(story.levels[first:stop]) for first, stop in spans])
    columns = {
        _("From"): [when_text(story.moment(first)) if first else _("the first reading") for first, _stop in spans],
        _("Until"): [
            when_text(story.moment(stop)) if stop < len(story.rows) else _("the last reading") for _first, stop in spans
        ],
        units.title(LEVEL, _("Level at first")): units.column(LEVEL, story.levels[[first for first, _stop in spans]]),
        units.title(LEVEL, _("Highest level")): units.column(LEVEL, highest),
    }
    return Table.of(columns)


def _advice_columns(advice: Verdicts) -> dict[str, Any]:
    return {
        "advised_gates": advice.gates,
        "advised_outflow": advice.outflow,
        "status": advice.status.tolist(),
        "alarm": advice.alarm.tolist(),
        "watch": advice.watch.tolist(),
    }


def _water_columns(rows: pd.DataFrame, story: FloodStory, units: Units) -> dict[str, Any]:
    inflow, outflow = map(_, names_of_flows(story.physics))
    return {
        units.title(RAIN): units.column(RAIN, rows.rainfall),
        units.title(LEVEL): units.column(LEVEL, rows.level),
        units.title(INFLOW, inflow): _flows(rows.inflow),
        units.title(OUTFLOW, outflow): _flows(rows.outflow),
        _("Gates"): (rows.gates, "{:g}"),
    }


def _flows(values: pd.Series) -> tuple[pd.Series, str]:
    """A decimal matters in a small river only."""
    return values, "{:z,.0f}" if values.max() >= 100 else "{:z.1f}"


def _alarm_words(rows: pd.DataFrame) -> np.ndarray:
    return np.select([rows.alarm, rows.watch], [_("ALARM"), _("watch")], "")


def _if_known(lifts: np.ndarray) -> np.ndarray:
    return lifts if np.isfinite(lifts).all() else lifts[:0]
