"""The import preview: which column became what, and what would change."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QPlainTextEdit, QWidget

from damcbr.app.intake import imports
from damcbr.app.intake.imports import Preview
from damcbr.errors import InputError
from damcbr.gui.dialogs.column_roles import ColumnRoles
from damcbr.gui.dialogs.form import FormDialog
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, choice, column, field, label, narrow, notice, panel, row, say
from damcbr.gui.widgets.files import PROJECTS, ask_to_save
from damcbr.present.text.formats import some_of
from damcbr.present.text.language import N_, _
from damcbr.quantities import FLOW_UNITS
from damcbr.telemetry.options import CODE_PAGES, Ambiguity, ReadOptions

_AS_IN_THE_FILE = N_("as the file says")
_WHOSE_VALUES = {N_("Choose which stand…"): None, N_("Keep what was typed"): True, N_("Take the file's"): False}
_CLASHES_IN_VIEW = 4
_CHOICES = {
    "level_unit": (N_("Level unit"), ("m", "ft", "cm")),
    "rain_unit": (N_("Rain unit"), ("mm", "in", "cm")),
    "flow_unit": (N_("Flow unit"), tuple(FLOW_UNITS)),
    "date_order": (N_("Dates"), (N_("day-first"), N_("month-first"))),
    "decimal": (N_("Decimal mark"), (N_("point"), N_("comma"))),
    "encoding": (N_("Encoding"), ("utf-8", "utf-16", *CODE_PAGES)),
}


class ImportDialog(FormDialog):
    def __init__(
        self, parent: QWidget, session: Session, files: Sequence[Path], project: Path | None, options: ReadOptions
    ) -> None:
        """With no `project`, the files start a new one."""
        super().__init__(parent, _("Import readings") if project else _("Start a new project"), _("Import"))
        self._jobs, self._files, self._options, self._is_new = session.jobs, files, options, project is None
        self.preview: Preview | None = None
        self._question: Ambiguity | None = None
        self._remember = True  # until the remembered choices are on show, and can be changed
        self.project = field(_("Project file"), text=str(project or imports.free_project_path(files[0])))
        self.project.setReadOnly(not self._is_new)
        self.project.editingFinished.connect(self._read_if_moved)
        choose = button(_("Choose…"), self._choose_project, name=_("Choose where the project is kept"))
        self.as_new = button(_("New project instead"), self._start_new)
        self.roles = ColumnRoles(self._assign)
        self.choices, forms = {}, [QFormLayout() for _place in range(3)]  # side by side, to leave room for the columns
        for place, (name, (title, values)) in enumerate(_CHOICES.items()):
            self.choices[name] = choice(_(title), map(_, [_AS_IN_THE_FILE, *values]), self._setter(name))
            forms[place // 3].addRow(_(title), self.choices[name])
        self.station = field(_("Rain station"), _("for a file of rain alone"))
        self.station.editingFinished.connect(self._name_station)
        forms[-1].addRow(_("Rain station"), self.station)
        self.forget = button(
            _("Forget these choices"), self._forget, "quiet", _("Work out the columns, dam and units anew")
        )
        forms[-1].addRow("", self.forget)
        self.prompt, self.answer = notice(), narrow(choice(_("Your answer"), changed=self._answered))
        self.summary, self.doubts, self.same_dam = (
            label(role="title"),
            notice(),
            QCheckBox(_("It is right: import it anyway")),
        )
        self.same_dam.toggled.connect(self._offer)
        self.clashes, self.whose = notice(), choice(_("Which values stand"), map(_, _WHOSE_VALUES), self._offer)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True, accessibleName=_("What would change"))
        questions = self.prompt, self.answer, self.doubts, self.same_dam, self.clashes, self.whose
        right = column(self.summary, *questions, (self.details, 1))
        names = some_of([file.name for file in files], 4)
        self.arrange(
            label(names, "heading"),
            row(label(_("Project"), wrap=False), (self.project, 1), choose, self.as_new),
            (row(panel(column((self.roles, 1)), width=430), (right, 1), spacing=12), 1),
            row(*((form, 1) for form in forms), spacing=16),
        )
        choose.setVisible(self._is_new)
        self.as_new.setVisible(not self._is_new)
        self._choose = choose
        self.finished.connect(lambda: self._jobs.drop(self))
        self.resize(960, 640)
        self._read()

    def values(self) -> tuple[Preview, bool, bool | None]:
        """The preview, whether its doubts are dismissed, and whether typed values stand."""
        if self.preview is None or self._moved():
            raise InputError(_("The preview is not ready. Check it, and press Import again."))
        return self.preview, self.same_dam.isChecked(), list(_WHOSE_VALUES.values())[self.whose.currentIndex()]

    def _read(self) -> None:
        files, options, project, is_new = self._files, self._options, Path(self.project.text()), self._is_new
        remember = self._remember
        self._show(None)
        self.summary.setText(_("Reading…"))
        self._jobs.run(
            self,
            lambda progress: imports.attempt(project, files, options, is_new, remember, progress),
            self._show,
            self.fail,
            _("Reading the files"),
        )

    def _show(self, attempt: imports.Attempt | None) -> None:
        self.preview, error = (attempt.preview, attempt.error) if attempt else (None, None)
        self._question = error if isinstance(error, Ambiguity) else None
        if attempt:
            self.roles.show_columns(attempt.headers, attempt.columns, attempt.has_all_roles)
            if attempt.options != self._options:
                self._options, self._remember = attempt.options, False
        for name, box in self.choices.items():
            box.setCurrentText(_(getattr(self._options, name) or _AS_IN_THE_FILE))
        self.summary.setText(
            self.preview.summary if self.preview else _("One question") if self._question else _("Cannot import yet")
        )
        clashes = self.preview.clashes if self.preview else []
        self.details.setPlainText(
            "\n".join([*clashes[_CLASHES_IN_VIEW:], *self.preview.details]) if self.preview else ""
        )
        say(self.clashes, "\n".join(clashes[:_CLASHES_IN_VIEW]), "caution")
        self.whose.setCurrentIndex(0)
        self.whose.setVisible(bool(clashes))
        say(self.prompt, self._question.prompt if self._question else "", "caution")
        say(self.problem, f"⚠ {error}" if error and not self._question else "", "alarm")
        say(self.doubts, " ".join(self.preview.doubts) if self.preview else "", "caution")
        self.answer.clear()
        self.answer.addItems([_("Choose…"), *(self._question.choices if self._question else ())])
        self.answer.setVisible(self._question is not None)
        self.same_dam.setChecked(False)
        self.same_dam.setVisible(bool(self.preview and self.preview.doubts))
        self._offer()

    def _offer(self) -> None:
        is_confirmed = self.same_dam.isHidden() or self.same_dam.isChecked()
        is_answered = self.whose.isHidden() or self.whose.currentIndex() > 0
        self.confirm.setEnabled(self.preview is not None and is_confirmed and is_answered)
        if self.confirm.isEnabled() and self.focusWidget() in (None, self.project):
            self.confirm.setFocus()

    def _answered(self) -> None:
        if self._question and self.answer.currentIndex():
            self._use(self._options.answer(self._question, self.answer.currentText()))

    def _assign(self, columns: tuple[tuple[str, str], ...]) -> None:
        self._use(self._options.with_columns(columns))

    def _name_station(self) -> None:
        if (station := self.station.text().strip() or None) != self._options.station:
            self._use(replace(self._options, station=station))

    def _setter(self, name: str) -> Callable[[], None]:
        def choose() -> None:
            chosen = (None, *_CHOICES[name][1])[self.choices[name].currentIndex()]
            self._use(replace(self._options, **{name: chosen}))  # type: ignore[arg-type]

        return choose

    def _use(self, options: ReadOptions) -> None:
        self._options = options
        self._read()

    def _forget(self) -> None:
        self._remember = False
        self.station.clear()
        self._use(ReadOptions())

    def _moved(self) -> bool:
        return self.preview is None or self.preview.project.path != Path(self.project.text())

    def _read_if_moved(self) -> None:
        if self.project.isModified():
            self.project.setModified(False)
            self._read()

    def _choose_project(self) -> None:
        ask_to_save(self, _("Keep the project in"), self._files[0].stem, [PROJECTS], self._keep_in)

    def _start_new(self) -> None:
        self._is_new = True
        self.project.setReadOnly(False)
        self._choose.show()
        self.as_new.hide()
        self._keep_in(imports.free_project_path(self._files[0]))

    def _keep_in(self, path: Path) -> None:
        self.project.setText(str(path))
        self._read()
