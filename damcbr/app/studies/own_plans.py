"""A reviewer's own release, given by day or by time, laid on the steps of a past flood."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from damcbr.dam.history.forecasts import intervals_of, is_by_time
from damcbr.dam.history.history import DAY, MOMENT
from damcbr.dam.studies.plans import ReleaseKind, whole_gates
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import PlanCourse
from damcbr.errors import InputError
from damcbr.telemetry.typed import as_numbers


def own_course(flood: PastFlood, plans: Mapping[ReleaseKind, Any]) -> PlanCourse:
    """The course under the one plan that is given. Where it says nothing, the real release stands."""
    given = {kind: plan for kind, plan in plans.items() if plan is not None}
    if len(given) > 1:
        raise InputError(f"The plan gives both {' and '.join(given)}. Give one of them.")
    ((kind, plan),) = given.items()
    if isinstance(plan, pd.DataFrame):
        raise InputError(f"Give the plan's {kind} as a list by day or a Series by time, not as a DataFrame.")
    values = np.array(as_numbers(plan, f"The {kind}", commas_part=kind is ReleaseKind.GATES))
    real, name = getattr(flood.happened, kind), kind.quantity.name.replace("_", " ")
    if is_by_time(plan) and (flood.is_timed or len(values) != len(real)):
        _check(values[~np.isnan(values)], plan.index[~np.isnan(values)], kind, real)
        steps = _by_time(flood, values, *intervals_of(plan, flood.rows.hours[0], f"the plan's {name}"), real)
    else:
        _check(values, [f"day {day + 1}" for day in range(len(values))], kind, np.append(real, flood.mean_by_day(real)))
        steps = _by_day(flood, values, real)
    if np.isnan(steps).any():
        raise InputError(
            f"The plan gives no {name} up to {flood.moment(int(np.isnan(steps).argmax()) + 1)}, and the record has "
            "none. Give the plan from the replay's first reading to its last."
        )
    return flood.own(kind, steps)


def _check(values: np.ndarray, places: Any, kind: ReleaseKind, real: np.ndarray) -> None:
    most = kind.quantity.limits[1]
    if (is_wrong := ~((values >= 0) & (values <= most))).any():
        value, place = values[is_wrong.argmax()], places[is_wrong.argmax()]
        cure = f"Give from 0 to {most:g}." if value > most else "Give 0 or more."
        raise InputError(f"The {kind} on {place} of the plan is {value:g}. {cure}")
    if kind is ReleaseKind.GATES:
        whole_gates(values[~np.isin(values, real)])  # a real move between two readings gives a half


def _by_day(flood: PastFlood, values: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Each step's value. From a time, one holds for 24 hours; from a date, there is one for each later date."""
    days = np.ceil((flood.elapsed[1:] - MOMENT) / DAY).astype(int) if flood.starts_at_a_time else flood.step_days
    if len(values) != days[-1]:
        raise InputError(
            f"The plan has {len(values)} values, but the replay has {days[-1]} days after its first. Give one for each."
        )
    return np.where(days > 0, np.append(np.nan, values)[days], real)


def _by_time(
    flood: PastFlood, values: np.ndarray, starts: np.ndarray, ends: np.ndarray, real: np.ndarray
) -> np.ndarray:
    """Each step's mean of the values whose intervals it meets."""
    edges, steps = flood.rows.hours, real.copy()
    if ends[0] <= edges[1] + MOMENT:  # however uneven the readings, a value for the first step covers it
        starts = np.append(min(starts[0], edges[0]), starts[1:])
    if starts[0] >= edges[-1] - MOMENT:
        raise InputError(
            f"The plan starts after the replay's last reading, of {flood.moment(-1)}. Give an earlier one."
        )
    for step in range(len(steps)):
        hours = np.minimum(ends, edges[step + 1]) - np.maximum(starts, edges[step])
        meets = (hours > MOMENT) & ~np.isnan(values)
        amounts, hours = values[meets], hours[meets]
        if (rest := edges[step + 1] - edges[step] - hours.sum()) > 2 * MOMENT:
            amounts, hours = np.append(amounts, real[step]), np.append(hours, rest)
        if len(amounts):
            steps[step] = amounts[0] + np.average(amounts - amounts[0], weights=hours)
    return steps
