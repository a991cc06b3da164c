"""Leads a new dam through the few settings that matter, one at a time. It never blocks the window."""

from collections.abc import Callable

from damcbr.app.project import settings
from damcbr.app.shift import decisions
from damcbr.dam.settings import HOLDS, Holds
from damcbr.errors import InputError
from damcbr.gui.preferences import Preferences
from damcbr.gui.session import Session
from damcbr.gui.widgets.bars import Bar
from damcbr.gui.widgets.basics import button, field, label
from damcbr.gui.widgets.numbers import number_in
from damcbr.present.project.settings import SET_UP_QUESTIONS
from damcbr.present.text.formats import name_text
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of
from damcbr.quantities import LEVEL

_UNITS = {Holds.LEVEL: "", Holds.COUNT: "", Holds.AREA: "km²", Holds.FLOW: "m³/s"}  # of what is typed in the bar


class SetUpBar(Bar):
    """It starts by itself at a project with no danger level, until it has been gone through or declined."""

    def __init__(self, session: Session, preferences: Preferences, edit_setting: Callable[[str], None]) -> None:
        self.value, self._unit = field(""), label(wrap=False)
        self.value.setFixedWidth(90)
        self.value.returnPressed.connect(self._save)
        self.save, self.enter = button(_("Save"), self._save), button(_("Enter it…"), lambda: edit_setting(self.asked))
        self.skip, self.not_now = button(_("Skip"), self._skip, "quiet"), button(_("Not now"), self._end, "quiet")
        super().__init__(self.value, self._unit, self.save, self.enter, self.skip, self.not_now)
        self._session, self._preferences = session, preferences
        self.asked = ""
        self._steps: list[str] = []  # empty until it is under way
        self._skipped: set[str] = set()
        self._doubted: float | None = None
        session.switched.connect(self._forget)
        session.dam_changed.connect(self._refresh)

    def start(self) -> None:
        self._steps, self._skipped = settings.still_to_set(self._session.dam), set()
        if self._steps:
            self._refresh()
        else:
            self._end()

    def _forget(self) -> None:
        self._steps, self._skipped, self.asked = [], set(), ""

    def _refresh(self) -> None:
        dam, path = self._session.dam, self._session.project_path
        is_new = path and dam.settings.danger_level is None and path not in self._preferences.asked_for_danger_level
        steps = self._steps or (settings.still_to_set(dam) if is_new else [])
        left = [name for name in settings.still_to_set(dam) if name in steps and name not in self._skipped]
        if not left and self._steps:
            self._end()
        elif not left:
            self.say("")
        elif left[0] != self.asked or self.isHidden():
            self._ask(left[0], steps)

    def _ask(self, name: str, steps: list[str]) -> None:
        self.asked, self._doubted, holds = name, None, HOLDS[name]
        self.value.clear()
        self.value.setAccessibleName(name_text(name).capitalize())
        self._unit.setText(self._session.dam.units.unit(LEVEL) if holds is Holds.LEVEL else _UNITS.get(holds, ""))
        for part in (self.value, self._unit, self.save):
            part.setVisible(holds in _UNITS)
        self.enter.setVisible(holds not in _UNITS)
        step = _("Step {number} of {count}.").format(number=steps.index(name) + 1, count=len(steps))
        self.say(f"{step} {_(SET_UP_QUESTIONS[name])}")

    def _save(self) -> None:
        dam = self._session.dam
        try:
            if (typed := number_in(self.value)) is None:
                raise InputError(_("Type a number, or press Skip."))
            change = {self.asked: typed * dam.units.size(LEVEL) if HOLDS[self.asked] is Holds.LEVEL else typed}
            doubts = texts_of(settings.doubts_about(dam, change), dam.units)
        except InputError as error:
            self._fail(error)
            return
        if doubts and typed != self._doubted:
            self._doubted = typed
            self.say(" ".join(["△", *doubts, _("If it is right, press Save again.")]), "caution")
            return
        self._steps = self._steps or settings.still_to_set(dam)
        self._session.change(
            lambda dam: settings.change_settings(dam, change, decisions.usual_operator(dam)),
            _("The settings are saved."),
            failed=self._fail,
        )

    def _fail(self, error: BaseException) -> None:
        self.say(f"{_(SET_UP_QUESTIONS[self.asked])} ⚠ {error}", "alarm")

    def _skip(self) -> None:
        self._steps = self._steps or settings.still_to_set(self._session.dam)
        self._skipped.add(self.asked)
        self._refresh()

    def _end(self) -> None:
        if (path := self._session.project_path) and path not in self._preferences.asked_for_danger_level:
            self._preferences.asked_for_danger_level = [*self._preferences.asked_for_danger_level, path]
        self._forget()
        self.say("")
        self._session.told.emit(_("Every setting can be given at any time under Dam settings."))
