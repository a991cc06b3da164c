"""Bring files into a project: preview, import, undo."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, fields, replace
from itertools import chain, count
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from platformdirs import user_documents_path

from damcbr.app.dam import Dam
from damcbr.app.intake.import_effects import ImportEffect, effect_of
from damcbr.app.project.projects import is_sample, sample_settings
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError, option
from damcbr.notices import Code, Notice
from damcbr.present.intake import imports as wording
from damcbr.present.project.log import clashes_summary, undoing_summary
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of
from damcbr.quantities import LEVEL, RAIN
from damcbr.series.difference import MOST_LISTED
from damcbr.series.merging import combine
from damcbr.store import clocks, documents, log, refused, sources
from damcbr.store.documents import Layout
from damcbr.store.files import SUFFIX
from damcbr.store.log import Entry, EntryKind
from damcbr.store.project import Project, is_project
from damcbr.telemetry.dates.zones import UNKNOWN_OFFSET, ClockSpan, at_odds, offset_name
from damcbr.telemetry.export import Column, Export
from damcbr.telemetry.options import DETECT_ALL, Ambiguity, ReadOptions
from damcbr.telemetry.reader import headers_of, read_file, roles_of
from damcbr.telemetry.words import is_word


@dataclass(frozen=True, eq=False)
class Preview:
    """What an import would do. Nothing has been written."""

    project: Project
    files: tuple[Path, ...]
    export: Export
    layouts: tuple[Layout, ...]
    effect: ImportEffect
    units: Units

    @property
    def summary(self) -> str:
        return wording.summary_line(self.effect.difference)

    @property
    def details(self) -> list[str]:
        """What would change, then what to be careful of. Long lists are cut short."""
        effect = self.effect
        lines = wording.details(
            self.export.dam, effect.days, effect.difference, effect.notices, effect.findings, self.units
        )
        return [*lines[:1], *wording.assumptions(self.export.columns), *lines[1:]]

    @property
    def doubts(self) -> list[str]:
        """Why the files may not belong here. They need confirmation."""
        return texts_of(self.effect.doubts, self.units)

    @property
    def clashes(self) -> list[str]:
        """The typed values that the files would replace, each beside the file's. They need an answer."""
        return wording.shortened(self.effect.clashes, self.units)


@dataclass(frozen=True)
class Attempt:
    """A preview, or why there is none; and the file's columns either way, so that they can be reassigned."""

    preview: Preview | None
    error: InputError | None
    headers: tuple[str, ...]
    columns: tuple[Column, ...]
    options: ReadOptions  # with those that were remembered
    has_all_roles: bool = True  # else a column that has none may yet get one


def free_project_path(file: Path) -> Path:
    """A name for a new project that is not taken."""
    folder, stem = user_documents_path(), file.name.partition(".")[0] or "dam"
    folder = folder if folder.is_dir() else Path.home()
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    paths = (folder / f"{name}{SUFFIX}" for name in names)
    return next(path for path in paths if not path.exists() and not Project(path).exists())


def attempt(
    project_path: Path, files: Sequence[Path], options: ReadOptions, is_new: bool, remember: bool, progress: Progress
) -> Attempt:
    try:
        if is_new and Project(project_path).exists():
            raise InputError(
                _("{project_path} exists already. Choose another name, or open it and import there.").format(
                    project_path=project_path
                )
            )
        planned = preview(project_path, files, options, progress, remember=remember)
    except InputError as error:
        headers: tuple[str, ...] = ()
        columns, has_all_roles = tuple(Column(*pair) for pair in options.columns), False
        with suppress(InputError):
            headers = headers_of(files[0], options)
            columns, has_all_roles = roles_of(files[0], options), True
        return Attempt(None, error, headers, columns, options, has_all_roles)
    used = {replace(of_file, station=options.station, year=options.year) for _, of_file in planned.layouts}
    export = planned.export
    remembered = used.pop().with_columns(options.columns) if len(used) == 1 else options
    return Attempt(planned, None, export.headers, export.columns, remembered)


def preview(
    project_path: Path,
    files: Sequence[Path],
    options: ReadOptions = DETECT_ALL,
    progress: Progress | None = None,
    *,
    remember: bool = True,
    unattended: bool = False,
) -> Preview:
    """Options that are not given come from the last import of a file with the same headers."""
    if not is_project(project_path):
        raise InputError(
            _("{project_path}: a project's name ends in {suffix}. Give the project first, then the files.").format(
                project_path=project_path, suffix=SUFFIX
            )
        )
    project, remembered, simulated, settings = Project(project_path), [], set(map(is_sample, files)), DamSettings()
    held_clocks: list[ClockSpan] = []
    if project.exists():
        with project.reading() as db:
            held_clocks = clocks.in_force(db)
            remembered, settings = documents.layouts(db) if remember else [], documents.settings(db)
            simulated.add(documents.is_simulated(db))
    if len(simulated) > 1:
        raise InputError(
            _("{path}: the simulated sample never mixes with real data. Use a new project.").format(path=project.path)
        )
    exports: list[Export] = []
    layouts = []
    for done, file in enumerate(files):
        if progress:
            progress(done / len(files))
        if is_project(file):
            raise InputError(
                _("{file}: that is a project. Open it, or export its readings and import those.").format(file=file)
            )
        used = _with_remembered(file, options, remembered)
        earlier = [*held_clocks, *(span for each in exports for span in each.clocks_of_readings)]
        exports.append(export := _read_on_one_clock(file, replace(used, time_zone=settings.time_zone), earlier))
        gauges = (column for column in export.columns if column.role == "rainfall" and column.unit == "mm")
        if (
            settings.rain_unit != "mm"
            and not used.rain_unit
            and any("mm" not in gauge.header.lower() for gauge in gauges)
        ):
            raise Ambiguity(
                "rain_unit", ("mm", "in"), _("This dam shows rain in inches. Which is the file in?"), str(file)
            )
        # The next file with these headers may well be another station's, or another year's.
        kept = replace(used, date_order=export.date_order or used.date_order, station=None, year=None)
        # A column called "value" may hold anything next time, and only levels that do not fit would be noticed.
        columns = tuple((role, name) for role, name in kept.columns if role == LEVEL.role or not is_word(name, "value"))
        layouts.append((export.headers, replace(kept, columns=columns).with_columns(_stations_told_apart(export))))
    export = combine(exports)
    with project.reading() if project.exists() else nullcontext() as held:
        effect = effect_of(held, export, files[0], unattended=unattended)
    return Preview(project, tuple(files), export, tuple(layouts), effect, Units.of(settings))


def carry_out(planned: Preview, operator: str, *, confirmed: bool = False, keep_typed: bool | None = None) -> Preview:
    """Import in one transaction. Where typed values clash with the files', `keep_typed` must say which stand."""
    project, export, simulated = planned.project, planned.export, is_sample(planned.files[0])
    settings = sample_settings(planned.files[0]) or DamSettings(name=export.dam or "")
    with project.changing(settings, simulated=simulated) as db:
        done = planned
        if keep_typed or sources.revision(db) != planned.effect.revision:
            done = replace(planned, effect=effect_of(db, export, planned.files[0], keep_typed=bool(keep_typed)))
        _refuse_unanswered(done, confirmed, keep_typed)
        source = store(db, ", ".join(file.name for file in planned.files), export, done.effect)
        for layout in planned.layouts:
            documents.save_layout(db, layout, source)
        if clashes := done.effect.clashes[:MOST_LISTED]:
            summary = clashes_summary(clashes, done.units, typed_stand=bool(keep_typed))
            log.append(db, Entry(EntryKind.CLASH_SETTLED, operator, summary))
    return done


def store(db: Connection, name: str, export: Export, effect: ImportEffect) -> int | None:
    """The id of the new source; None if there was nothing to keep."""
    change, findings = effect.change, refused.unreported(db, export.findings)
    if not (change.given or change.declined or findings):
        return None
    source = sources.add(db, name, change.given, digest=effect.digest, declined=change.declined, findings=findings)
    clocks.add(db, source, export.clocks_of_readings)
    return source


def undo_last_import(dam: Dam, operator: str, reason: str = "") -> str:
    with dam.stored().changing() as db:
        if (source := sources.last_import(db)) is None:
            raise InputError(_("{path}: there is no import to undo.").format(path=dam.path))
        sources.undo(db, source)
        log.append(db, Entry(EntryKind.UNDONE, operator, undoing_summary(source), reason=reason))
    return source.name


def _stations_told_apart(export: Export) -> tuple[tuple[str, str], ...]:
    """The columns of rain, if a wet file showed that others are no stations. The next may be too short to show it."""
    is_wet = any(key.quantity == RAIN.name and series.values.any() for key, series in export.observations.items())
    if not is_wet or not any(notice.code is Code.NOT_A_STATION for notice in export.notices):
        return ()
    return tuple((column.role, column.header) for column in export.columns if column.role == RAIN.role)


def _read_on_one_clock(file: Path, options: ReadOptions, earlier: list[ClockSpan]) -> Export:
    """Until the dam has a time zone, a file on another clock than the earlier ones is turned into theirs."""
    export = read_file(file, options, need_level=False)
    if options.time_zone:
        return export
    if other := at_odds(export.clocks, earlier):
        if other.offset == UNKNOWN_OFFSET:
            refusal = _("{file}: its times are on another clock than the earlier readings. Set the dam's time zone.")
            raise InputError(refusal.format(file=file.name))
        export = read_file(file, replace(options, time_zone=offset_name(other.offset)), need_level=False)
    if other or (export.clocks and not any(span.offset for span in export.clocks)):
        notice = Notice(Code.NO_TIME_ZONE, zone=offset_name(other.offset if other else 0))
        return replace(export, notices=(*export.notices, notice))
    return export


def _refuse_unanswered(planned: Preview, confirmed: bool, keep_typed: bool | None) -> None:
    questions = []
    if planned.doubts and not confirmed:
        questions.append(f"{' '.join(planned.doubts)} If that is right, confirm with {option('yes')}.")
    if planned.clashes and keep_typed is None:
        cure = _("Give {option} to keep what was typed, or {other} to take the file's.").format(
            option=option("keep_typed"), other=option("yes")
        )
        questions.append("\n".join([*planned.clashes, cure]))
    if questions:
        raise InputError(f"{planned.project.path}: nothing was imported. " + "\n".join(questions))


def _with_remembered(file: Path, given: ReadOptions, remembered: list[Layout]) -> ReadOptions:
    chosen: dict[str, Any] = {field.name: value for field in fields(given) if (value := getattr(given, field.name))}
    found: dict[tuple[str | None, ...], tuple[str, ...]] = {}  # a long file is read whole for its headers
    for headers, earlier in remembered:
        options = replace(replace(earlier, **chosen), columns=earlier.columns).with_columns(given.columns)
        # A column that now has another role loses its old one, and with it the unit that was chosen for that.
        taken = {header for _, header in given.columns if header}
        if any(pair[1] in taken and pair not in given.columns for pair in options.columns):
            options = replace(given, date_order=options.date_order, decimal=options.decimal, encoding=options.encoding)
        with suppress(InputError):  # such as a remembered sheet that this file does not have
            if (part := (options.sheet, options.dam, options.encoding)) not in found:
                found[part] = headers_of(file, options)
            if found[part] == headers:
                return options
    return given
