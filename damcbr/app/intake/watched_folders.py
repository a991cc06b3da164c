"""Import a logger's files from a folder as they come. Whatever needs an answer waits for one."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from tempfile import TemporaryDirectory

from damcbr.app import clock
from damcbr.app.intake import imports
from damcbr.app.intake.doubtful_rows import undoubted
from damcbr.app.intake.logger_files import blank_torn_lines, copy_whole_lines
from damcbr.errors import InputError
from damcbr.present.intake import watched_folders as wording
from damcbr.present.text.sentences import text_of
from damcbr.quantities import RAIN
from damcbr.store import documents, sources, taken_files
from damcbr.store.project import Project
from damcbr.store.taken_files import Stamp
from damcbr.telemetry.options import Ambiguity, ReadOptions

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".gz", ".xlsx", ".xlsm", ".xls", ".ods", ".xml")
_REST = timedelta(minutes=1)  # a file that stays unfinished for this long is no longer being written
_MOST_IN_A_LOOK = 10


@dataclass(frozen=True)
class Waiting:
    """A file that has not been imported, or not all of it."""

    file: Path
    stamp: Stamp
    first_seen: datetime
    last_changed: datetime
    question: str | None = None  # None while the logger may still be writing
    tried: tuple[object, ...] | None = None  # what the last try depended on

    def has_rested(self, now: datetime) -> bool:
        return abs(now - self.last_changed) >= _REST


@dataclass(frozen=True)
class FolderScan:
    """What one look at the folder found."""

    waiting: tuple[Waiting, ...] = ()
    imported: tuple[str, ...] = ()  # the files that brought anything new
    problem: str | None = None  # with the folder or the project
    taken: Mapping[str, Stamp] = field(default_factory=dict)  # as the project had them at `project_stamp`
    project_stamp: Stamp | None = None

    @property
    def questions(self) -> list[Waiting]:
        return [each for each in self.waiting if each.question]


def look(project_path: Path, folder: Path, earlier: FolderScan) -> FolderScan:
    """Import the oldest files that have not changed since the `earlier` look."""
    try:
        return _look(Project(project_path), folder, earlier)
    except InputError as error:
        return FolderScan(earlier.waiting, problem=str(error))
    except OSError as error:
        return FolderScan(earlier.waiting, problem=wording.lost_folder(folder, error.strerror))


def set_aside(project_path: Path, waiting: Waiting) -> None:
    """The file was answered for, or skipped. It is read again only if it changes."""
    with Project(project_path).changing() as db:
        taken_files.add(db, {waiting.file.name: waiting.stamp})


def _look(project: Project, folder: Path, earlier: FolderScan) -> FolderScan:
    now, project_stamp, taken = clock.now(), project.stamp(), earlier.taken
    if project_stamp is None or project_stamp != earlier.project_stamp:
        with project.reading() as db:
            taken = taken_files.stamps(db)
    before = {each.file: each for each in earlier.waiting}
    waiting, due = {}, []
    for file, stamp in _stamps_in(folder):
        if taken.get(file.name) != stamp:
            known = before.get(file) or Waiting(file, stamp, now, now)
            stands_still = file in before and known.stamp == stamp
            waiting[file] = known if known.stamp == stamp else replace(known, stamp=stamp, last_changed=now)
            never_stands_still = now - known.first_seen >= _REST
            if (stands_still or never_stands_still) and known.tried != _grounds(waiting[file], project_stamp, now):
                due.append(waiting[file])
    imported, done = [], {}
    due.sort(key=lambda each: each.question is not None)  # old questions never hold up a new file
    for each in due[:_MOST_IN_A_LOOK]:
        has_news, is_done, question = _take(project, each.file, has_rested=each.has_rested(now))
        if has_news:
            imported.append(each.file.name)
        if is_done:
            done[each.file.name] = waiting.pop(each.file).stamp
        else:
            waiting[each.file] = replace(each, question=question, tried=_grounds(each, project_stamp, now))
    if done:
        with project.changing() as db:
            taken_files.add(db, done)
    return FolderScan(tuple(waiting.values()), tuple(imported), None, {**taken, **done}, project_stamp)


def _grounds(waiting: Waiting, project_stamp: Stamp | None, now: datetime) -> tuple[object, ...]:
    """While these stay the same, another try would end as the last did. An answer for one file may serve others."""
    return waiting.stamp, project_stamp, waiting.has_rested(now)


def _stamps_in(folder: Path) -> list[tuple[Path, Stamp]]:
    """The oldest first, so that a later file's values stand. Hidden files and Excel's lock files are no readings."""
    found = []
    for file in folder.iterdir():
        if file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~")) and file.is_file():
            with suppress(FileNotFoundError):  # the logger has just moved it
                found.append((file, ((status := file.stat()).st_mtime_ns, status.st_size)))
    return sorted(found, key=lambda pair: (pair[1][0], pair[0]))


def _take(project: Project, file: Path, *, has_rested: bool) -> tuple[bool, bool, str | None]:
    """Whether it brought anything new, whether all of it is dealt with, and the question that it raises."""
    with TemporaryDirectory(prefix="damcbr-") as scratch:
        copy = Path(scratch, file.name)
        try:
            is_whole = copy_whole_lines(file, copy, has_rested=has_rested)
            planned, waits = _previewed(project, copy)
            last_line = len(copy.read_bytes().rstrip().splitlines())
        except Ambiguity as asked:
            return False, False, asked.prompt
        except (InputError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error).removeprefix(f"{copy}: ")
            return False, False, cause if has_rested else None
    with project.reading() as db:
        if question := _question_about(db, planned, file.name):
            return False, False, question
        effect, reasons = undoubted(db, planned, file, last_line)
    if not effect.doubts and (effect.change.given or effect.change.declined or planned.export.findings):
        with project.changing() as db:
            if sources.revision(db) != effect.revision:
                effect, reasons = undoubted(db, planned, file, last_line)
            if not effect.doubts:
                imports.store(db, file.name, planned.export, effect)
    has_news = bool(effect.change.given) and not effect.doubts
    if waits and not effect.doubts:
        return has_news, False, waits
    if reasons and (effect.change.given or not effect.doubts):
        return has_news, False, text_of(reasons[0], planned.units)
    return has_news, is_whole, wording.unended_line() if has_rested and not is_whole else None


def _previewed(project: Project, copy: Path) -> tuple[imports.Preview, str | None]:
    """What can be read of the file, and why its rain or some torn lines cannot. Neither holds up the rest."""
    preview = partial(imports.preview, project.path, [copy], unattended=True)
    try:
        return preview(), None
    except InputError as error:
        with suppress(InputError):
            if isinstance(error, Ambiguity) and error.option == RAIN.role:
                return preview(ReadOptions(columns=((RAIN.role, ""),))), error.prompt
            if blank_torn_lines(copy):
                return preview(), str(error).removeprefix(f"{copy}: ")
        raise


def _question_about(db: Connection, planned: imports.Preview, name: str) -> str | None:
    """Nobody sees a preview here, so only a kind of file that has been previewed before goes in unasked."""
    known = [headers for headers, _ in documents.layouts(db)]
    earlier = [source for _, source in sorted(sources.sources(db).items()) if source.name == name]
    if planned.export.headers not in known:
        return wording.new_kind()
    if earlier and earlier[-1].undone and planned.effect.change.given:
        return wording.undone_before()
    return None
