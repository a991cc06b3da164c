"""Opening, importing, backing up and exporting."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from damcbr.app.dam import Dam
from damcbr.app.intake import imports
from damcbr.app.output import exports
from damcbr.app.project import backups, projects
from damcbr.app.shift import decisions, logbook
from damcbr.errors import InputError
from damcbr.gui.dialogs.form import ConfirmDialog, operator_in
from damcbr.gui.dialogs.importing import ImportDialog
from damcbr.gui.session import Session
from damcbr.gui.widgets.files import ANY, CSV, PROJECTS, PROJECTS_AND_READINGS, READINGS, ask_to_open, ask_to_save
from damcbr.notices import Code
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of
from damcbr.store.backups import Backup
from damcbr.store.damage import Damaged
from damcbr.store.project import Project, is_project
from damcbr.telemetry.options import Ambiguity, ReadOptions


class FileFlows:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent, self._session = parent, session
        self._offered: Backup | None = None
        self._offered_later: Path | None = None
        session.jobs.failed.connect(self._offer_backup)
        session.dam_changed.connect(self._offer_later_log)

    def close(self) -> None:
        self._session.jobs.failed.disconnect(self._offer_backup)
        self._session.dam_changed.disconnect(self._offer_later_log)

    def start(self, source: Path | None, settings: Mapping[str, str], *, hourly_sample: bool = True) -> None:
        if source:
            self.open(source, settings)
        else:
            self._session.open_sample(settings, hourly=hourly_sample)

    def ask_to_open(self) -> None:
        ask_to_open(self._parent, _("Open"), [PROJECTS_AND_READINGS, PROJECTS, ANY], lambda paths: self.open(paths[0]))

    def open(
        self, path: Path, settings: Mapping[str, str] | None = None, opened: Callable[[], None] | None = None
    ) -> None:
        """A telemetry file is only viewed. If it needs a choice, the import preview asks for it."""

        def failed(error: BaseException) -> None:
            if not self._session.is_open:
                self._session.open_sample()
            if isinstance(error, Ambiguity):
                self._preview([path], None, ReadOptions())
            elif isinstance(error, InputError):
                self._session.jobs.failed.emit(error)

        self._offered = self._offered_later = None
        self._session.open(path, settings, failed, opened)

    def ask_to_import(self, *, new: bool = False) -> None:
        chosen = (lambda paths: self._preview(paths, None, ReadOptions())) if new else self.take
        ask_to_open(self._parent, _("Import readings"), [READINGS, ANY], chosen, many=True)

    def take(self, paths: Sequence[Path]) -> None:
        """Files that were dropped or chosen. They join the open project, but never the sample."""
        if len(paths) == 1 and is_project(paths[0]):
            self.open(paths[0])
            return
        dam = self._session.dam if self._session.is_open else None
        self._preview(paths, dam.path if dam and dam.project and not dam.simulated else None, ReadOptions())

    def import_into(self, project: Path, file: Path, done: Callable[[], None]) -> None:
        """The dam in view stays in view, whichever project this is."""
        dialog = ImportDialog(self._parent, self._session, [file], project, ReadOptions())
        dialog.as_new.hide()

        def imported(summary: str) -> None:
            self._session.told.emit(_("Imported. {summary}.").format(summary=summary))
            self._session.reload_if_changed()
            done()

        self._import(dialog, lambda preview: preview.summary, imported)

    def with_project(self, then: Callable[[], None]) -> None:
        """Changes need a project, so a file that is only being viewed becomes one first."""
        if not self._session.is_open:
            return
        if (dam := self._session.dam).project:
            then()
        else:
            self._session.told.emit(_("A telemetry file is never changed. Keep it as a project first."))
            self._preview([dam.path], None, dam.options, then)

    def back_up(self) -> None:
        def ask() -> None:
            dam = self._session.dam
            self._save_as(
                _("Back up the project"),
                f"{dam.path.stem} backup {date.today()}",
                PROJECTS,
                partial(backups.back_up, dam),
            )

        self.with_project(ask)

    def export_readings(self) -> None:
        self._export(_("Export the readings"), "readings", partial(exports.readings_table, everything=True))

    def export_observations(self) -> None:
        self._export(_("Export the observations"), "observations", Dam.observations)

    def export_log(self) -> None:
        self._export(_("Export the log"), "log", logbook.log_table)

    def _offer_backup(self, error: BaseException) -> None:
        """Once for each try to open it, as the damage is met again whenever the project is looked at."""
        if not isinstance(error, Damaged) or error.backup in (None, self._offered):
            return
        self._offered = error.backup
        self._ask_to_restore(Project(error.path), error.diagnosis)

    def _offer_later_log(self) -> None:
        dam = self._session.dam
        older = [notice for notice in dam.notices if notice.code is Code.OLDER_COPY]
        if older and dam.path != self._offered_later:
            self._offered_later = dam.path
            self._ask_to_restore(Project(dam.path), " ".join(texts_of(older)))

    def _ask_to_restore(self, project: Project, diagnosis: str) -> None:
        session = self._session
        text = " ".join(
            [diagnosis, _("Restore it? No file is deleted, and you will be told what must be entered again.")]
        )
        dialog = ConfirmDialog(
            self._parent, _("Restore the backup"), text, _("Restore"), {"Your name": decisions.login_name()}
        )

        def submit() -> None:
            operator = operator_in(dialog.fields["Your name"])
            session.jobs.write(
                lambda: (backups.restore(project, operator), projects.open_project(project)), restored, dialog.fail
            )

        def restored(result: tuple[str, Dam]) -> None:
            dialog.accept()
            session.jobs.drop("open")  # the sample, which stands in for a project that does not open
            session.show(result[1])
            session.warned.emit(" ".join([result[0], *texts_of(project.notices)]))

        dialog.ask(submit)

    def _export(self, title: str, what: str, table_of: Callable[[Dam], Any]) -> None:
        def save(path: Path) -> None:
            exports.save_table(table_of(dam), path, dam.path)

        if self._session.is_open:
            dam = self._session.dam
            self._save_as(title, f"{dam.name} {what}", CSV, save)

    def _save_as(self, title: str, name: str, kind: str, save: Callable[[Path], None]) -> None:
        ask_to_save(self._parent, title, name, [kind], lambda path: self._session.save(partial(save, path), path))

    def _preview(
        self, paths: Sequence[Path], project: Path | None, options: ReadOptions, then: Callable[[], None] | None = None
    ) -> None:
        session, day = self._session, self._session.day if then else None
        dialog = ImportDialog(self._parent, session, paths, project, options)

        def imported(result: tuple[str, Dam]) -> None:
            session.show(result[1], day or date.max)
            session.told.emit(_("Imported. {summary}.").format(summary=result[0]))
            if then:
                then()

        def opened(preview: imports.Preview) -> tuple[str, Dam]:
            return preview.summary, projects.made_ready(projects.open_project(preview.project))

        self._import(dialog, opened, imported)

    def _import(
        self, dialog: ImportDialog, result_of: Callable[[imports.Preview], Any], imported: Callable[[Any], None]
    ) -> None:
        session = self._session

        def submit() -> None:
            preview, confirmed, keep_typed = dialog.values()
            operator = decisions.usual_operator(session.dam) if session.is_open else decisions.login_name()

            def write() -> Any:
                return result_of(imports.carry_out(preview, operator, confirmed=confirmed, keep_typed=keep_typed))

            session.jobs.write(write, written, dialog.fail)

        def written(result: Any) -> None:
            dialog.accept()
            imported(result)

        dialog.ask(submit)
