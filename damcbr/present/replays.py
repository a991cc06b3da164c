"""A replayed flood in words and tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from damcbr.dam.scenarios.replay import Course, PastFlood
from damcbr.present.formats import Units, day_text
from damcbr.present.language import in_english
from damcbr.present.messages import PLAN_NAMES
from damcbr.present.scenarios import flow_names
from damcbr.present.tables import Table, rows_of
from damcbr.quantities import INFLOW, LEVEL, OUTFLOW


def replay_title(flood: PastFlood) -> str:
    return f"{day_text(flood.start)} to {day_text(flood.end)}"


def course_days(flood: PastFlood, course: Course) -> list[dict[str, Any]]:
    real = flood.happened
    levels = {"level": course.level, "observed_level": real.level}
    since_last = {
        "outflow": course.outflow,
        "observed_outflow": real.outflow,
        "gates": course.gates,
        "observed_gates": real.gates,
        "gate_opening": course.opening,
        "inflow": flood.inflow,
    }
    return rows_of(
        {"date": pd.date_range(flood.start, flood.end).date}
        | {name: np.append(flood.start_level, values) for name, values in levels.items()}
        | {name: np.append(np.nan, values) for name, values in since_last.items()}
    )


@in_english()
def day_table(flood: PastFlood, course: Course, units: Units) -> Table:
    days, (inflow, outflow) = pd.DataFrame(course_days(flood, course)), flow_names(flood.physics.has_outflow)
    columns = {
        "Date": days.date,
        units.title(LEVEL): units.column(LEVEL, days.level),
        units.title(LEVEL, "Real level"): units.column(LEVEL, days.observed_level),
        units.title(INFLOW, inflow): units.column(INFLOW, days.inflow),
        units.title(OUTFLOW, outflow): units.column(OUTFLOW, days.outflow),
        units.title(OUTFLOW, f"Real {outflow.lower()}"): units.column(OUTFLOW, days.observed_outflow),
        "Gates": (days.gates, "{:g}"),
        "Real gates": (days.observed_gates, "{:g}"),
    }
    return Table.of(columns).without_blank_columns()


@in_english()
def course_table(flood: PastFlood, courses: Sequence[Course], units: Units, labels: dict[str, str]) -> Table:
    """One row a plan, after what happened."""
    courses = [flood.happened, *courses]
    peaks = np.array([max(flood.start_level, course.level.max()) for course in courses])
    columns = {
        "Plan": [PLAN_NAMES[course.plan] for course in courses],
        units.title(LEVEL, "Peak level"): units.column(LEVEL, peaks),
        units.title(OUTFLOW, "Peak outflow"): units.column(OUTFLOW, np.array([c.outflow.max() for c in courses])),
        units.title(LEVEL, "Last level"): units.column(LEVEL, np.array([course.level[-1] for course in courses])),
    }
    return Table.of(columns, labels=labels)
