"""The bar that stays, above every page, until someone has seen the alarm."""

from collections.abc import Callable
from pathlib import Path

from damcbr.app import clock
from damcbr.dam.advice.situation import worst_first
from damcbr.dam.operations.alarms import Grounds
from damcbr.gui.alarms import Alarms
from damcbr.gui.dam_list import DamList
from damcbr.gui.widgets.bars import Bar
from damcbr.gui.widgets.basics import button, field
from damcbr.present.shift.alarms import causes_text
from damcbr.present.text.language import _, ngettext


class AlarmBar(Bar):
    """The worst of the alarms that have not been seen."""

    def __init__(self, dam_list: DamList, alarms: Alarms, show_dam: Callable[[Path], None]) -> None:
        self.open = button(_("Go to the alarm"), lambda: show_dam(self._path), "quiet")
        self.operator, self.seen = field(_("Your name"), _("Your name")), button(_("Seen (F8)"), self.mark_seen)
        self.operator.setFixedWidth(150)
        self.operator.returnPressed.connect(self.mark_seen)
        super().__init__(self.open, self.operator, self.seen)
        self._dam_list, self._alarms, self._path = dam_list, alarms, Path()
        self._on_shift = ""
        self._on_today: Path | None = None
        dam_list.changed.connect(self._refresh)
        alarms.changed.connect(self._refresh)

    def set_on_today(self, path: Path | None) -> None:
        """The dam whose present state is on show below. The bar does not say that again."""
        if path != self._on_today:
            self._on_today = path
            self._refresh()

    def mark_seen(self) -> None:
        if self._path not in self._alarms.unseen:
            return
        if name := self.operator.text().strip():
            self._alarms.mark_seen(self._path, name)
        else:
            self.operator.setFocus()
            self._refresh(_("Give your name, for the log."))

    def _refresh(self, request: str = "") -> None:
        situations = (each for path, each in self._dam_list.situations.items() if path in self._alarms.unseen)
        if not (alarmed := worst_first(situations, clock.now())):
            self.say("")
            return
        worst, others = alarmed[0], len(alarmed) - 1
        if self.isHidden() or worst.operator != self._on_shift:
            self.operator.setText(worst.operator)
        self._on_shift = worst.operator
        self._path, last = worst.path, self._alarms.events(worst.path)[-1]
        is_still_silent = worst.freshness and last.grounds.silent_since == worst.freshness.moment
        is_on_today = worst.path == self._on_today
        self.open.setVisible(not is_on_today)
        cause = causes_text(last.grounds if is_still_silent else Grounds(), worst, with_water=not is_on_today)
        sentences = [_("⚠ Alarm at {dam}.").format(dam=worst.name), cause]
        if others:
            more = ngettext("{count} more dam has a new alarm.", "{count} more dams have a new alarm.", others)
            sentences.append(more.format(count=others))
        self.say(" ".join(filter(None, [*sentences, request])), "alarm")
