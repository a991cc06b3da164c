"""Bring files into a project: preview, import, undo."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, fields, replace
from itertools import count
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import pandas as pd
from platformdirs import user_documents_path

from damcbr.app.import_doubts import date_doubts, level_doubts, name_doubts, rain_doubts
from damcbr.app.opening import SAMPLE_SETTINGS, Dam, is_project, is_sample
from damcbr.dam.advice.adviser import Progress
from damcbr.dam.settings import DamSettings
from damcbr.dam.units import Units
from damcbr.errors import InputError
from damcbr.series.quality import check
from damcbr.store import documents, log, readings
from damcbr.store.log import Entry, EntryKind
from damcbr.store.project import SUFFIX, Project
from damcbr.store.readings import Difference
from damcbr.telemetry import Column, Export, Finding, Question, ReadOptions, combine, headers_of, read_file
from damcbr.telemetry.limits import MAX_YEARS

_MOST_LISTED = 50


@dataclass(frozen=True, eq=False)
class Preview:
    """What an import would do. Nothing has been written."""

    project: Project
    files: tuple[Path, ...]
    export: Export
    layouts: tuple[tuple[tuple[str, ...], ReadOptions], ...]
    difference: Difference
    findings: tuple[Finding, ...]
    doubts: tuple[str, ...]  # why the files may not belong here; they need confirmation
    kept_decisions: tuple[str, ...]

    @property
    def summary(self) -> str:
        difference = self.difference
        counts = {
            "new": difference.new_days,
            "the same": difference.same_days,
            "changed": difference.changes.date.nunique(),
        }
        rarer = {"added to": difference.added_to_days, "outdated": difference.outdated_days}
        counts |= {what: days for what, days in rarer.items() if days}
        return "Days: " + ", ".join(f"{days:,} {what}" for what, days in counts.items())

    @property
    def details(self) -> list[str]:
        """What would change, then what to be careful of. Long lists are cut short."""
        days, changes = self.export.days.index, self.difference.changes
        changed = [
            f"{c.date:%Y-%m-%d}: {c.field} {c.old:g} → {c.new:g}" for c in changes.head(_MOST_LISTED + 1).itertuples()
        ]
        whose = f"{self.export.dam}, " if self.export.dam else ""
        lines = [f"{whose}{days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}", *self.export.notes]
        if self.difference.outdated_days:
            lines.append("Outdated days were imported before and have since been changed. The newer values stay.")
        for listed, total in (
            (changed, len(changes)),
            (self.kept_decisions, len(self.kept_decisions)),
            (self.findings, len(self.findings)),
        ):
            lines += [
                *map(str, listed[:_MOST_LISTED]),
                *[f"… and {total - _MOST_LISTED:,} more"] * (total > _MOST_LISTED),
            ]
        return lines


@dataclass(frozen=True)
class Attempt:
    """A preview, or why there is none; and the file's columns either way, so that they can be reassigned."""

    preview: Preview | None
    error: InputError | None
    headers: tuple[str, ...]
    columns: tuple[Column, ...]
    options: ReadOptions  # with those that were remembered


def free_project_path(file: Path) -> Path:
    """A name for a new project that is not taken."""
    folder, stem = user_documents_path(), file.name.partition(".")[0] or "dam"
    folder = folder if folder.is_dir() else Path.home()
    return next(path for n in count(1) if not (path := folder / f"{stem}{f'-{n}' * (n > 1)}{SUFFIX}").exists())


def attempt(
    project_path: Path, files: Sequence[Path], options: ReadOptions, is_new: bool, remember: bool, progress: Progress
) -> Attempt:
    try:
        if is_new and Project(project_path).exists():
            raise InputError(f"{project_path} exists already. Choose another name, or open it and import there.")
        planned = preview(project_path, files, options, progress, remember=remember)
    except InputError as error:
        headers: tuple[str, ...] = ()
        with suppress(InputError):
            headers = headers_of(files[0], options)
        return Attempt(None, error, headers, tuple(Column(*pair) for pair in options.columns), options)
    used = {options for _, options in planned.layouts}
    return Attempt(
        planned, None, planned.export.headers, planned.export.columns, used.pop() if len(used) == 1 else options
    )


def preview(
    project_path: Path,
    files: Sequence[Path],
    options: ReadOptions | None = None,
    progress: Progress | None = None,
    *,
    remember: bool = True,
) -> Preview:
    """Options that are not given come from the last import of a file with the same headers."""
    project = _project_at(project_path)
    remembered, simulated, rain_unit = [], set(map(is_sample, files)), "mm"
    if project.exists():
        with project.reading() as db:
            remembered, rain_unit = documents.layouts(db) if remember else [], documents.settings(db).rain_unit
            simulated.add(documents.is_simulated(db))
    if len(simulated) > 1:
        raise InputError(f"{project.path}: the simulated sample never mixes with real data. Use a new project.")
    exports, layouts = [], []
    for done, file in enumerate(files):
        if progress:
            progress(done / len(files))
        if is_project(file):
            raise InputError(f"{file}: that is a project. Open it, or export its readings and import those.")
        used = _with_remembered(file, options or ReadOptions(), remembered)
        exports.append(export := read_file(file, used, need_level=False))
        gauges = (column for column in export.columns if column.role == "rainfall" and column.unit == "mm")
        if rain_unit != "mm" and not used.rain_unit and any("mm" not in gauge.header.lower() for gauge in gauges):
            raise Question("rain_unit", ("mm", "in"), "This dam shows rain in inches. Which is the file in?", str(file))
        layouts.append((export.headers, replace(used, date_order=export.date_order or used.date_order)))
    export = combine(exports)
    with project.reading() if project.exists() else nullcontext() as held:
        return _assess(project, held, tuple(files), export, tuple(layouts))


def carry_out(planned: Preview, *, confirmed: bool = False) -> Preview:
    """Import in one transaction. The project may have changed since the preview, so it is assessed again."""
    project, export = planned.project, planned.export
    simulated = is_sample(planned.files[0])
    settings = SAMPLE_SETTINGS if simulated else DamSettings(name=export.dam or "")
    with project.changing(settings, simulated=simulated) as db:
        done = _assess(project, db, planned.files, export, planned.layouts)
        if done.doubts and not confirmed:
            raise InputError(f"{project.path}: {' '.join(done.doubts)} If that is right, confirm with --yes.")
        source = None
        if len(done.difference.values):
            name = ", ".join(file.name for file in planned.files)
            source = readings.add(db, name, done.difference.values, export.findings, readings.digest_of(export.days))
        for headers, options in planned.layouts:
            documents.save_layout(db, headers, options, source)
    return done


def undo_last_import(dam: Dam, operator: str, reason: str = "") -> str:
    with dam.stored().changing() as db:
        if (source := readings.last_import(db)) is None:
            raise InputError(f"{dam.path}: there is no import to undo.")
        readings.undo(db, source)
        log.append(db, Entry(EntryKind.UNDONE, operator, f"{source.name}, imported {source.time}", reason=reason))
    return source.name


def _project_at(path: Path) -> Project:
    if not is_project(path):
        raise InputError(f"{path}: a project's name ends in {SUFFIX}. Give the project first, then the files.")
    return Project(path)


def _with_remembered(
    file: Path, given: ReadOptions, remembered: list[tuple[tuple[str, ...], ReadOptions]]
) -> ReadOptions:
    chosen: dict[str, Any] = {field.name: value for field in fields(given) if (value := getattr(given, field.name))}
    for headers, earlier in remembered:
        roles = {role for role, _ in given.columns}
        columns = (*(pair for pair in earlier.columns if pair[0] not in roles), *given.columns)
        options = replace(replace(earlier, **chosen), columns=columns)
        try:
            if headers_of(file, options) == headers:
                return options
        except InputError:  # such as a remembered sheet that this file does not have
            continue
    return given


def _assess(
    project: Project,
    db: Connection | None,
    files: tuple[Path, ...],
    export: Export,
    layouts: tuple[tuple[tuple[str, ...], ReadOptions], ...],
) -> Preview:
    held = readings.current(db) if db else export.days.iloc[:0]
    difference = readings.difference(db, held, export.days)
    merged = difference.values.combine_first(held)[held.columns]
    if not merged.level.notna().any():
        raise InputError(f"{files[0]}: it has no water level column, and nor has the project. Import levels first.")
    if merged.index[-1].year - merged.index[0].year > MAX_YEARS:
        raise InputError(f"{files[0]}: the project would span over {MAX_YEARS} years. Check the file's dates.")
    incoming = set(export.days.index.date)
    flagged = [
        finding
        for finding in check(merged, log.vouched_for(db, merged) if db else frozenset()).findings
        if finding.day in incoming
    ]
    settings = documents.settings(db) if db else DamSettings()
    names = [settings.name, *(options.dam for _, options in (documents.layouts(db) if db else ()))]
    decisions = log.decisions(log.entries(db)) if db else {}
    filed = export.days.gates.dropna()
    kept = [
        f"{day}: the file says {filed[stamp]:.0f} gates, but the recorded decision, {entry.gates}, stands."
        for day, entry in decisions.items()
        if (stamp := pd.Timestamp(day)) in filed.index and filed[stamp] != entry.gates
    ]
    doubts = (
        *name_doubts(export.dam, [name for name in names if name]),
        *level_doubts(export.days.level, check(held).days.level, Units.of(settings)),
        *rain_doubts(difference.values, held),
        *date_doubts(export.days.index, merged.index),
    )
    return Preview(project, files, export, layouts, difference, (*export.findings, *flagged), doubts, tuple(kept))
