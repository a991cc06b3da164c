"""A replayed flood in words and tables."""

from typing import Any

import numpy as np
import pandas as pd

from damcbr.dam.studies.floods import Flood
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import FloodStory, PlanCourse
from damcbr.present.studies.scenarios import flow_names
from damcbr.present.text.formats import Units, day_text, gates_text
from damcbr.present.text.language import _, in_english
from damcbr.present.text.tables import Table, rows_of
from damcbr.quantities import INFLOW, LEVEL, OUTFLOW


def replay_title(flood: FloodStory) -> str:
    return _("{first} to {last}").format(first=day_text(flood.start), last=day_text(flood.end))


def course_days(flood: PastFlood, course: PlanCourse) -> list[dict[str, Any]]:
    """Each day's last level, and its mean flows and gates."""
    return rows_of(
        {"date": flood.dates}
        | {name: flood.last_by_day(values) for name, values in _levels(flood, course).items()}
        | {name: flood.mean_by_day(values) for name, values in _since_last(flood, course).items()}
    )


def course_steps(flood: PastFlood, course: PlanCourse) -> list[dict[str, Any]]:
    since_last = {name: np.append(np.nan, values) for name, values in _since_last(flood, course).items()}
    return rows_of({"time": flood.times} | _levels(flood, course) | since_last | _below(flood, course))


def _levels(flood: PastFlood, course: PlanCourse) -> dict[str, np.ndarray]:
    return {"level": np.append(flood.start_level, course.level), "observed_level": flood.levels}


def _since_last(flood: PastFlood, course: PlanCourse) -> dict[str, np.ndarray]:
    return {
        "outflow": course.outflow,
        "observed_outflow": flood.happened.outflow,
        "gates": course.gates,
        "observed_gates": flood.happened.gates,
        "gate_opening": course.opening,
        "inflow": flood.inflow,
    }


def _below(flood: PastFlood, course: PlanCourse) -> dict[str, np.ndarray]:
    gauges = {"downstream": flood.downstream_under(course), "observed_downstream": flood.downstream}
    return {name: gauge for name, gauge in gauges.items() if gauge is not None}


@in_english()
def day_table(flood: PastFlood, course: PlanCourse, units: Units) -> Table:
    days, (inflow, outflow) = pd.DataFrame(course_days(flood, course)), flow_names(flood.physics.has_outflow)
    columns = {
        "Date": days.date,
        units.title(LEVEL): units.column(LEVEL, days.level),
        units.title(LEVEL, "Real level"): units.column(LEVEL, days.observed_level),
        units.title(INFLOW, inflow): units.column(INFLOW, days.inflow),
        units.title(OUTFLOW, outflow): units.column(OUTFLOW, days.outflow),
        units.title(OUTFLOW, f"Real {outflow.lower()}"): units.column(OUTFLOW, days.observed_outflow),
        "Gates": (days.gates.round(1), "{:g}"),
        "Real gates": (days.observed_gates.round(1), "{:g}"),
    }
    return Table.of(columns).without_blank_columns()


def flood_line(flood: Flood, units: Units) -> str:
    """A flood in one line, to choose it by."""
    parts = [units.level(flood.highest_level)]
    parts += [gates_text(flood.most_gates)] if np.isfinite(flood.most_gates) else []
    parts += [units.rain(round(flood.rain))] if np.isfinite(flood.rain) else []
    return f"{day_text(flood.peak)}: {', '.join(parts)}"
