"""Several dams at a glance."""

import math
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from damcbr.app import clock
from damcbr.app.dam import Dam
from damcbr.app.project import projects
from damcbr.app.project.dam_above import as_setting, have_changed
from damcbr.app.project.settings import change_settings, doubts_about
from damcbr.app.shift.decisions import operator_on_shift
from damcbr.dam.advice.situation import Situation
from damcbr.dam.operations.freshness import Freshness
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.present.text.sentences import texts_of
from damcbr.quantities import LEVEL
from damcbr.store.project import Project
from damcbr.telemetry.observations import DAY, NOTHING, SeriesKey, clock_times, day_number

_RETRY_AFTER = timedelta(minutes=1)


def situation_of(path: Path, earlier: Situation | None = None, opened: Dam | None = None) -> Situation:
    """Bad input becomes its `problem`. `earlier` is given back if it still holds; `opened` saves reading the file."""
    now, stamp = clock.now(), Project(path).stamp()
    if earlier and earlier.stamp == stamp and not have_changed(earlier.stamps_above) and _still_holds(earlier, now):
        return earlier
    name = earlier.name if earlier else path.stem
    try:
        dam = (projects.reopened_if_changed(opened) or opened) if opened else projects.open_source(path)
        events, operator = dam.alarm_events, operator_on_shift(dam)
        situation = Situation(path, dam.name, now, stamp, dam.settings, alarm_events=events, operator=operator)
        situation = replace(situation, stamps_above=dam.stamps_above)
        if dam.is_empty:
            return situation
        level = dam.latest_level.level if dam.latest_level else math.nan
        return replace(situation, advice=dam.advise().facts, level=level, freshness=freshness_of(dam))
    except InputError as error:
        return refused(path, name, str(error))
    except OSError as error:
        return refused(path, name, f"{path}: {error.strerror}. Check the path and the disk.")


def set_dam_above(path: Path, above: Path | None, operator: str) -> None:
    """Raises InputError if the project above cannot be read, or if the projects would form a circle."""
    dam, change = projects.open_source(path), {"dam_above": above and as_setting(path, above)}
    if faults := [each for each in doubts_about(dam, change) if each.code is not Code.DAM_ABOVE_SILENT]:
        raise InputError(" ".join(texts_of(faults)))
    change_settings(dam, change, operator)


def refused(path: Path, name: str, problem: str) -> Situation:
    return Situation(path, name, clock.now(), Project(path).stamp(), problem=problem)


def freshness_of(dam: Dam) -> Freshness | None:
    """How recent the last level is; None if none is known, and for the sample, whose time stands still."""
    if dam.simulated or (latest := dam.latest_level) is None:
        return None
    levels, last = dam.timed.observations.get(SeriesKey(LEVEL.name), NOTHING), day_number(latest.day)
    is_timed_and_recent = (levels.times % DAY > 0) & (levels.days >= last - 1) & (levels.days <= last)
    return Freshness.of(latest.day, clock_times(levels.times[is_timed_and_recent]).tolist())


def _still_holds(earlier: Situation, now: datetime) -> bool:
    """With no change to the file, a fault may pass, a row may become due, and the advice ages."""
    has_rows_ahead = earlier.advice and Notice(Code.FUTURE_READINGS) in earlier.advice.notices
    if earlier.problem or has_rows_ahead:
        return abs(now - earlier.as_of) < _RETRY_AFTER
    rise = earlier.advice.announcement if earlier.advice else None
    return clock.same_hour(earlier.as_of, now) and not (rise and earlier.as_of < rise.time <= now)
