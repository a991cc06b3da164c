"""Open a dam: a project, a telemetry file, or the sample."""

import filecmp
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from damcbr.bundled import SAMPLE_DATA
from damcbr.dam import simulation
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.record import Record
from damcbr.dam.settings import DamSettings
from damcbr.dam.units import Units
from damcbr.errors import InputError
from damcbr.series.quality import check
from damcbr.store import documents, log, readings
from damcbr.store.log import Entry
from damcbr.store.project import SUFFIX, Project
from damcbr.telemetry import Finding, Readings, ReadOptions, read_file

SAMPLE_FILE = SAMPLE_DATA / "simulated_dam.csv"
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


@dataclass(frozen=True, eq=False)
class Dam:
    """A dam as it was when it was opened. After a change, open it again."""

    path: Path
    record: Record
    simulated: bool = False
    project: Project | None = None
    notes: tuple[str, ...] = ()  # what the reader skipped
    options: ReadOptions = field(default_factory=ReadOptions)
    log: tuple[Entry, ...] = ()
    overruled: frozenset[tuple[date, str]] = frozenset()
    scenarios: dict[str, dict[str, Any]] = field(default_factory=dict)
    last_import: str | None = None
    stamp: tuple[int, int] | None = None
    _advisers: dict[tuple[str, str], Adviser] = field(default_factory=dict, init=False)

    @property
    def settings(self) -> DamSettings:
        return self.record.settings

    @property
    def units(self) -> Units:
        return Units.of(self.settings)

    @property
    def name(self) -> str:
        return (self.settings.name or self.path.stem) + (" (simulated)" if self.simulated else "")

    @property
    def is_empty(self) -> bool:
        return self.record.readings.days.empty

    @cached_property
    def decisions(self) -> dict[date, Entry]:
        return log.decisions(self.log)

    def adviser(self, model: str, index: str) -> Adviser:
        if (model, index) not in self._advisers:
            self._advisers[model, index] = Adviser(self.record, model, index)
        return self._advisers[model, index]

    def with_settings(self, settings: DamSettings) -> "Dam":
        return replace(self, record=replace(self.record, settings=settings))

    def stored(self) -> Project:
        if self.project is None:
            raise InputError(
                f"{self.path} is a telemetry file, which damcbr never changes. "
                f"Import it into a project first: damcbr import NAME{SUFFIX} {self.path.name}"
            )
        return self.project


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def is_sample(path: Path) -> bool:
    """By content, so that a copy is called simulated too."""
    return path.is_file() and filecmp.cmp(path, SAMPLE_FILE, shallow=False)


def open_dam(path: Path, options: ReadOptions | None = None) -> Dam:
    options = options or ReadOptions()
    if is_project(path):
        if options != ReadOptions():
            raise InputError(f"{path}: a project has been read already. Leave out the options for reading a file.")
        return open_project(Project(path))
    export = read_file(path, options)
    simulated = is_sample(path)
    settings = SAMPLE_SETTINGS if simulated else DamSettings(name=export.dam or "")
    record = Record(_with_findings(check(export.days), [*export.findings]), settings)
    return Dam(path, record, simulated, notes=export.notes, options=options)


def open_project(project: Project) -> Dam:
    with project.reading() as db:
        days, findings, entries = readings.current(db), readings.findings(db), log.entries(db)
        settings, simulated, scenarios = documents.settings(db), documents.is_simulated(db), documents.scenarios(db)
        last_import, stamp = readings.last_import(db), project.stamp()
        overruled = log.vouched_for(db, days)
    checked = check(days, overruled)
    checked = _with_decisions(_with_findings(checked, findings), log.decisions(entries))
    record, imported = (
        Record(checked, settings, log.left_out(entries)),
        not simulated and last_import and last_import.name,
    )
    return Dam(
        project.path,
        record,
        simulated,
        project,
        log=entries,
        overruled=overruled,
        scenarios=scenarios,
        last_import=imported or None,
        stamp=stamp,
    )


def reopened_if_changed(dam: Dam) -> Dam | None:
    return open_project(dam.project) if dam.project and dam.project.stamp() != dam.stamp else None


def open_sample(folder: Path) -> Dam:
    """The sample as a project in a scratch folder, so that everything can be tried on it."""
    project = Project(folder / f"sample{SUFFIX}")
    if not project.exists():
        export = read_file(SAMPLE_FILE)
        with project.changing(SAMPLE_SETTINGS, simulated=True) as db:
            readings.add(db, SAMPLE_FILE.name, export.days, export.findings, readings.digest_of(export.days))
    return open_project(project)


def _with_findings(checked: Readings, more: list[Finding]) -> Readings:
    return Readings(checked.days, tuple(sorted([*more, *checked.findings], key=lambda finding: finding.day)))


def _with_decisions(checked: Readings, decisions: dict[date, Entry]) -> Readings:
    """A recorded decision is what was done, whatever a file says. Where a file differs, that is shown."""
    if not decisions:
        return checked
    decided = pd.Series([entry.gates for entry in decisions.values()], pd.DatetimeIndex(decisions), float)
    days = checked.days.reindex(checked.days.index.union(decided.index).rename("date"))
    filed = days.gates.reindex(decided.index)
    overridden = [
        Finding(day.date(), "gates", f"{gates:.0f}", f"the recorded decision, {decided[day]:.0f}, stands", "set aside")
        for day, gates in filed[filed.notna() & (filed != decided)].items()
    ]
    days.loc[decided.index, "gates"] = decided
    return _with_findings(Readings(days, checked.findings), overridden)
