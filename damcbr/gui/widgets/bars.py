"""What waits for the operator, above every page. None of it blocks the window or takes the keyboard."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from damcbr.app.intake.watched_folders import Waiting
from damcbr.app.project import settings
from damcbr.app.shift import decisions
from damcbr.errors import InputError
from damcbr.gui.dam_list import DamList
from damcbr.gui.flows.files import FileFlows
from damcbr.gui.folder_watch import FolderWatch
from damcbr.gui.preferences import Preferences
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, field, label, notice, row, say
from damcbr.gui.widgets.numbers import number_in
from damcbr.present.text.language import _, ngettext
from damcbr.present.text.sentences import texts_of
from damcbr.quantities import LEVEL


class Bar(QWidget):
    def __init__(self, *controls: QWidget) -> None:
        super().__init__()
        self.text = notice()
        self.setLayout(row((self.text, 1), *controls))
        self.hide()

    def say(self, text: str, tone: str = "") -> None:
        """With no text, the bar goes."""
        say(self.text, text, tone)
        self.setVisible(bool(text))


class WatchBar(Bar):
    """The first thing that holds up a watched folder: the open dam's, if it has any."""

    def __init__(self, session: Session, dam_list: DamList, watch: FolderWatch, files: FileFlows) -> None:
        self.answer = button(_("Check and import…"), self._answer)
        self.skip = button(_("Skip this file"), self._skip, "quiet")
        self.stop = button(_("Stop watching"), lambda: watch.set_folder(self._project, None), "quiet")
        super().__init__(self.answer, self.skip, self.stop)
        self._session, self._dam_list, self._watch, self._files = session, dam_list, watch, files
        self._project = Path()
        self._waiting: Waiting | None = None
        watch.changed.connect(self._refresh)
        dam_list.changed.connect(self._refresh)

    def _refresh(self) -> None:
        held_up = {project: look for project, look in self._watch.looks.items() if look.problem or look.questions}
        if not held_up:
            self.say("")
            return
        self._project = min(held_up, key=lambda project: project != self._session.project_path)
        look = held_up[self._project]
        self._waiting = waiting = None if look.problem else look.questions[0]
        self.answer.setVisible(waiting is not None)
        self.skip.setVisible(waiting is not None)
        self.stop.setVisible(waiting is None)
        if waiting is None:
            self.say(f"△ {look.problem}", "caution")
            return
        waits = _("△ {file} waits to be imported for {dam}.")
        sentences = [
            waits.format(file=waiting.file.name, dam=self._dam_list.name_of(self._project)),
            waiting.question or "",
        ]
        if others := sum(len(each.questions) for each in held_up.values()) - 1:
            more = ngettext("{count} more file waits.", "{count} more files wait.", others)
            sentences.append(more.format(count=others))
        self.say(" ".join(sentences), "caution")

    def _answer(self) -> None:
        if waiting := self._waiting:
            project = self._project
            self._files.import_into(project, waiting.file, lambda: self._watch.set_aside(project, waiting))

    def _skip(self) -> None:
        if self._waiting:
            self._watch.set_aside(self._project, self._waiting)


class DangerLevelBar(Bar):
    """Asks for the danger level of a project that has none, until it is given or declined."""

    def __init__(self, session: Session, preferences: Preferences) -> None:
        self.level, self._unit = field(_("Danger level")), label(wrap=False)
        self.level.setFixedWidth(90)
        self.level.returnPressed.connect(self._save)
        self.save, self.not_now = button(_("Save"), self._save), button(_("Not now"), self._decline, "quiet")
        super().__init__(self.level, self._unit, self.save, self.not_now)
        self._session, self._preferences = session, preferences
        self._doubted: float | None = None
        session.switched.connect(self.level.clear)
        session.dam_changed.connect(self._refresh)

    def _refresh(self) -> None:
        dam, path = self._session.dam, self._session.project_path
        self._doubted = None
        if path is None or dam.settings.danger_level is not None or path in self._preferences.asked_for_danger_level:
            self.say("")
            return
        self._unit.setText(dam.units.unit(LEVEL))
        self.say(_("What is this dam's danger level? Until you give it, the advice does not try to stay under it."))

    def _save(self) -> None:
        dam = self._session.dam
        try:
            if (typed := number_in(self.level)) is None:
                raise InputError(_("Type the danger level, or press Not now."))
            change = {"danger_level": typed * dam.units.size(LEVEL)}
            doubts = texts_of(settings.doubts_about(dam, change), dam.units)
        except InputError as error:
            self._fail(error)
            return
        if doubts and typed != self._doubted:
            self._doubted = typed
            self.say(" ".join(["△", *doubts, _("If it is right, press Save again.")]), "caution")
            return
        self._session.change(
            lambda dam: settings.change_settings(dam, change, decisions.usual_operator(dam)),
            _("The danger level is saved."),
            failed=self._fail,
        )

    def _fail(self, error: BaseException) -> None:
        self.say(f"⚠ {error}", "alarm")

    def _decline(self) -> None:
        if path := self._session.project_path:
            self._preferences.asked_for_danger_level = [*self._preferences.asked_for_danger_level, path]
        self._session.told.emit(_("The danger level can be given at any time under Dam settings."))
        self._refresh()
