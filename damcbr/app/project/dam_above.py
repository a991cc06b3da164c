"""Take the release of the dam above, and its planned release, from that dam's own project."""

import os
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.app.project.opening import AnyDam, read_project
from damcbr.app.shift.advice import advise
from damcbr.dam.arrays import otherwise
from damcbr.dam.history.history import DAY, History, hours_of
from damcbr.dam.inflow.integral import Integral
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.quantities import UPSTREAM_OUTFLOW
from damcbr.store import documents
from damcbr.store.project import Project
from damcbr.telemetry.observations import SeriesKey, TimeSeries, times_of


def fed_from_above(dam: AnyDam) -> AnyDam:
    """The dam with what its `dam_above` releases and plans. If that cannot be had, it has a notice instead."""
    chain = _projects_above(dam)
    # The stamps come first, so that a change during the reading is noticed.
    dam = replace(dam, stamps_above=tuple((path, Project(path).stamp()) for path in chain))
    if not chain or dam.is_empty:
        return replace(dam, record=replace(dam.record, planned_above=None)) if dam.record.planned_above else dam
    if chain[-1] == dam.path.resolve():
        circle = " → ".join(path.name for path in (dam.path, *chain))
        return _with(dam, Notice(Code.DAMS_IN_A_CIRCLE, projects=circle))
    try:
        above = read_project(Project(chain[0]), DamState)
    except (InputError, OSError) as error:
        return _with(dam, Notice(Code.DAM_ABOVE_UNREADABLE, problem=str(error)))
    if not len(released := _released(above.record.history, dam.record.history)):
        return _with(dam, Notice(Code.DAM_ABOVE_SILENT, project=chain[0].name))
    record = replace(dam.record, planned_above=cache(partial(_planned, above)))
    record = record.with_observations({SeriesKey(UPSTREAM_OUTFLOW.name): released})
    if np.isnan(record.history.upstream_outflow[record.history.hours >= record.history.hours[-1] - DAY]).all():
        dam = _with(dam, Notice(Code.DAM_ABOVE_SILENT, project=chain[0].name))
    return replace(dam, record=record)


def as_setting(project: Path, above: Path) -> str:
    """The `dam_above` that names this project. It is relative where it can be, so that the two can move together."""
    project, above = project.resolve(), above.resolve()
    return Path(os.path.relpath(above, project.parent)).as_posix() if above.anchor == project.anchor else str(above)


def have_changed(stamps: tuple[tuple[Path, tuple[int, int] | None], ...]) -> bool:
    return any(Project(path).stamp() != stamp for path, stamp in stamps)


def _projects_above(dam: DamState) -> list[Path]:
    """The projects up the river, as far as they can be read. The last is the dam's own if they lead round to it."""
    chain: list[Path] = []
    path, name = dam.path.resolve(), dam.settings.dam_above
    while name and (path := (path.parent / name).resolve()) not in chain:
        chain.append(path)
        if path == dam.path.resolve():
            break
        try:
            with Project(path).reading() as db:
                name = documents.settings(db).dam_above
        except (InputError, OSError):
            break
    return chain


def _released(above: History, own: History) -> TimeSeries:
    """The mean release above, in m³/s, up to each of the dam's own readings for which it is known."""
    if not len(above):
        return TimeSeries(np.empty(0, np.int64), np.empty(0))
    flows = np.where(above.span <= DAY, otherwise(above.outflow, above.spill), np.nan)
    means = Integral(_bounds(above), flows).means(_bounds(own))
    times = times_of((own.hours // DAY).astype(np.int64), (own.hours % DAY * 3600).round(), own.is_timed)
    return TimeSeries(times, means)[np.isfinite(means)]


def _bounds(history: History) -> np.ndarray:
    """The bounds of the rows' intervals, in hours since 1970. A row with no time has the flow of its whole day."""
    ends = np.maximum.accumulate(np.where(history.is_timed, history.hours, history.hours + DAY))
    return np.append(ends[0] - (1 if history.is_timed[0] else DAY), ends)


def _planned(above: DamState) -> pd.DataFrame:
    """The outflow in that dam's schedule, as the rows of a forecast that is issued at its last reading."""
    above = fed_from_above(above)
    read = above.present.record.history.hours[-1]
    try:
        schedule = advise(above).facts.schedule
    except InputError:  # the dam above has no advice, which must not stop this one's
        schedule = ()
    ends = np.array([hours_of(step.time) for step in schedule])
    rows = {"start": np.append(read, ends)[:-1], "end": ends, "value": [step.outflow for step in schedule]}
    return pd.DataFrame(rows).assign(issued=read, member="", quantity="upstream")


def _with(dam: AnyDam, notice: Notice) -> AnyDam:
    return replace(dam, notices=(*dam.notices, notice))
