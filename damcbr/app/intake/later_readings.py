"""Give an open dam later readings, without saving them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.app.intake.observations import Sourced, WithSources
from damcbr.dam.history.history import moment_at
from damcbr.errors import InputError
from damcbr.series.daily import measured_in
from damcbr.series.merging import latest
from damcbr.telemetry.frames import read_frame
from damcbr.telemetry.observations import HOUR, LISTED, Observations
from damcbr.telemetry.options import ReadOptions

_SOURCE = "DataFrame"
_Dam = TypeVar("_Dam", bound=DamState)


def with_readings(dam: _Dam, frame: pd.DataFrame) -> _Dam:
    """The dam with these rows, which must all come after its own."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Later readings are given as a DataFrame, not as a {type(frame).__name__}.")
    if not len(frame):
        return dam
    history, options = dam.record.history, dam.options if not dam.path.is_file() else ReadOptions()
    options = replace(options, time_zone=dam.settings.time_zone)
    export = read_frame(frame, options, need_level=False, timed=bool(history.is_timed[-1:].any()))
    later = measured_in(export.observations)
    if len(later) < len(export.observations):
        raise InputError("The DataFrame holds a forecast. Give that to `advise`, or import it into a project.")
    first = min((series.times[0] / HOUR for key, series in later.items() if key != LISTED), default=np.inf)
    if len(history) and first <= history.hours[-1]:
        raise InputError(
            f"The DataFrame has a row for {moment_at(first):%Y-%m-%d %H:%M}, but the dam's readings already run to "
            f"{moment_at(history.hours[-1]):%Y-%m-%d %H:%M}. Give only later rows, or open the dam afresh."
        )
    record = dam.record.with_observations(later, export.findings)
    notices = (*dam.notices, *(each for each in export.notices if each not in dam.notices))
    return dam.with_record(record, sourced=_sourced_with(dam.sourced, later), notices=notices)


def _sourced_with(earlier: Callable[[], Sourced], later: Observations) -> Callable[[], Sourced]:
    """A dam may be given thousands of rows one by one, so the frames are kept in a list, and not one within another."""
    if isinstance(earlier, partial) and earlier.func is _joined:
        return partial(_joined, earlier.args[0], (*earlier.args[1], later))
    return partial(_joined, earlier, (later,))


def _joined(opened: Callable[[], Sourced], frames: tuple[Observations, ...]) -> Sourced:
    sourced = dict(opened())
    for key in {key for frame in frames for key in frame}:
        added = latest([frame[key] for frame in frames if key in frame])[0]
        series, places, names = sourced.get(key, WithSources(added[:0], np.empty(0, int), []))
        places = np.append(places, np.full(len(added), len(names)))
        sourced[key] = WithSources(latest([series, added])[0], places, [*names, _SOURCE])
    return sourced
