"""Open a dam: a project, a telemetry file, a DataFrame, or the sample."""

import filecmp
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from damcbr.app.dam import Dam
from damcbr.app.intake.observations import sourced_in_export
from damcbr.app.project.dam_above import fed_from_above, have_changed
from damcbr.app.project.opening import read_project
from damcbr.bundled import SAMPLE_DATA
from damcbr.dam import simulation
from damcbr.dam.hourly_simulation import HOURLY_SAMPLE_SETTINGS
from damcbr.dam.record import Record
from damcbr.dam.setting_values import changed
from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError
from damcbr.series.daily import days_of, measured_in, notices_of
from damcbr.series.quality import checked
from damcbr.series.totals import doubts_about_totals, running_totals, steps_of
from damcbr.store import sources
from damcbr.store.files import SUFFIX
from damcbr.store.project import Project, is_project
from damcbr.telemetry.export import Export
from damcbr.telemetry.frames import read_frame
from damcbr.telemetry.options import DETECT_ALL, ReadOptions
from damcbr.telemetry.reader import read_file

SAMPLE_FILE = SAMPLE_DATA / "simulated_dam.csv"
SAMPLE_FORECASTS = SAMPLE_DATA / "simulated_forecasts.csv"
HOURLY_SAMPLE_FILE = SAMPLE_DATA / "simulated_hours.csv"
HOURLY_SAMPLE_FORECASTS = SAMPLE_DATA / "simulated_hourly_forecasts.csv"
SAMPLE_SETTINGS = DamSettings(
    name="Sample dam",
    gate_count=6,
    settings_in_use=(0, 2, 4, 6),
    alert_level=29.1,
    warning_level=29.4,
    danger_level=29.6,
    gate_discharge=simulation.GATE_DISCHARGE,
    pool_area=simulation.POOL_AREA,
)
_SAMPLE_FILES = {
    SAMPLE_SETTINGS: (SAMPLE_FORECASTS, SAMPLE_FILE),
    HOURLY_SAMPLE_SETTINGS: (HOURLY_SAMPLE_FORECASTS, HOURLY_SAMPLE_FILE),
}
# The keywords that say how to read a file. The bare names of the units are settings, and say what is shown.
_READ_KEYWORDS = {
    name: name for name in ("dam", "columns", "date_order", "decimal", "sheet", "year", "encoding", "marked_rows")
} | {
    "flow_unit": "flow_unit",
    "storage_unit": "storage_unit",
    "file_level_unit": "level_unit",
    "file_rain_unit": "rain_unit",
}


def open_dam(source: "str | os.PathLike[str] | pd.DataFrame", /, **settings: Any) -> Dam:
    """The dam in a telemetry file, a project (*.damcbr) or a DataFrame. Keywords are settings, which are not saved.

    `dam`, `columns` ({role: header or headers}), `date_order`, `decimal`, `sheet`, `year`, `encoding`, `marked_rows`,
    `flow_unit`, `storage_unit`, `file_level_unit` and `file_rain_unit` are not settings: they say how to read a file.
    """
    reading = {name: settings.pop(keyword) for keyword, name in _READ_KEYWORDS.items() if keyword in settings}
    reading["columns"] = tuple(
        (role, header)
        for role, headers in dict(reading.get("columns") or {}).items()
        for header in ([headers or ""] if isinstance(headers, str | None) else headers)
    )
    return open_with(source, ReadOptions(**reading), settings)


def open_with(source: Any, options: ReadOptions, settings: Mapping[str, Any], *, need_level: bool = True) -> Dam:
    """The dam under these settings for this run. Of them, the time zone bears on how a file is read."""
    zone = {name: value for name, value in settings.items() if re.fullmatch(r"time[-_ ]zone", name.strip().lower())}
    options = replace(options, time_zone=changed(DamSettings(), zone).time_zone)
    return open_source(source, options, need_level=need_level).with_settings(**settings)


def open_source(source: Any, options: ReadOptions = DETECT_ALL, *, need_level: bool = True) -> Dam:
    if isinstance(source, pd.DataFrame):
        return _dam_in(read_frame(source, options, need_level=need_level), Path("DataFrame"), options)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A dam is opened from a path or a DataFrame, not from a {type(source).__name__}.")
    if not is_project(path := Path(source)):
        return _dam_in(read_file(path, options, need_level=need_level), path, options, sample_settings(path))
    if replace(options, time_zone=None) != DETECT_ALL:
        raise InputError(f"{path}: a project has been read already. Leave out the options for reading a file.")
    return open_project(Project(path))


def open_project(project: Project) -> Dam:
    return fed_from_above(read_project(project, Dam))


def reopened(dam: Dam) -> Dam:
    """The dam as its project now is, under the same settings for this run, unless those have been saved anew."""
    fresh = open_project(dam.stored())
    untouched = [name for name, saved in dam.overrides.items() if getattr(fresh.settings, name) == saved]
    fresh = fresh.with_settings(**{name: getattr(dam.settings, name) for name in untouched})
    fresh.record.following(dam.record)
    return made_ready(fresh)


def made_ready(dam: Dam) -> Dam:
    """The dam with its history built, which on a long record would otherwise hold up whoever first shows it."""
    dam.record.history  # noqa: B018
    return dam


def reopened_if_changed(dam: Dam) -> Dam | None:
    """The dam afresh if it or a dam above has changed, or a row that was dated ahead has come due; else None."""
    has_changed = dam.project and (dam.project.stamp() != dam.stamp or have_changed(dam.stamps_above))
    return reopened(dam) if has_changed or (dam.project and dam.is_behind_the_clock) else None


def sample_settings(path: Path) -> DamSettings | None:
    """The settings of the sample that this file belongs to, or None. A copy is known by its content."""
    for settings, files in _SAMPLE_FILES.items():
        if path.is_file() and any(filecmp.cmp(path, own, shallow=False) for own in files):
            return settings
    return None


def is_sample(path: Path) -> bool:
    return sample_settings(path) is not None


def open_sample(folder: Path, *, hourly: bool = False) -> Dam:
    """The daily or the hourly sample as a project in a scratch folder, so that everything can be tried on it."""
    name, settings = ("hourly-sample", HOURLY_SAMPLE_SETTINGS) if hourly else ("sample", SAMPLE_SETTINGS)
    project = Project(folder / f"{name}{SUFFIX}", keeps_backups=False)
    if not project.exists():
        with project.changing(settings, simulated=True) as db:
            for path in _SAMPLE_FILES[settings]:
                given = read_file(path, need_level=False).observations
                sources.add(db, path.name, given, digest=sources.digest_of(given))
    return open_project(project)


def _dam_in(export: Export, path: Path, options: ReadOptions, sample: DamSettings | None = None) -> Dam:
    totals = running_totals(steps := steps_of(export.observations))
    readings = checked(days_of(export.observations, totals), refused=export.findings)
    settings, simulated = sample or DamSettings(name=export.dam or ""), sample is not None
    notices = (*export.notices, *notices_of(readings.days, totals), *doubts_about_totals(steps))
    sourced = partial(sourced_in_export, export, path.name)
    record = Record(
        readings, settings, observations=measured_in(export.observations), refused=export.findings, steps=steps
    )
    return Dam(path, record, sourced, simulated, notices=notices, options=options)
