"""What waits for the operator, above every page. None of it blocks the window or takes the keyboard."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from damcbr.app.intake.watched_folders import Waiting
from damcbr.gui.dam_list import DamList
from damcbr.gui.flows.files import FileFlows
from damcbr.gui.folder_watch import FolderWatch
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, notice, row, say
from damcbr.present.text.language import _, ngettext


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
