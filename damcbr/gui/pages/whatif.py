"""What-if: a storm to come, another day's readings, and the floods that were, to review or to practise on."""

from PySide6.QtWidgets import QTabWidget

from damcbr.dam.studies.floods import Flood
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.pages.all_floods import AllFloodsPage
from damcbr.gui.pages.change_day import ChangeDayPage
from damcbr.gui.pages.practice import PracticePage
from damcbr.gui.pages.replay import ReplayPage
from damcbr.gui.pages.storm import StormPage
from damcbr.gui.session import Session
from damcbr.present.text.language import _


class WhatIfPage(QTabWidget):
    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(accessibleName=_("What-if"), documentMode=True)
        self.storm, self.change_day, self.replay = (
            StormPage(session, flows),
            ChangeDayPage(session),
            ReplayPage(session, flows),
        )
        self.all_floods, self.practice = AllFloodsPage(session), PracticePage(session)
        self.all_floods.flood_chosen.connect(self._review)
        for page, title in (
            (self.storm, _("Try a storm")),
            (self.change_day, _("Change a day")),
            (self.replay, _("Review a flood")),
            (self.all_floods, _("All floods")),
            (self.practice, _("Practice")),
        ):
            page.setContentsMargins(0, 8, 0, 0)
            self.addTab(page, title)

    def _review(self, flood: Flood) -> None:
        self.replay.choice.choose(flood)
        self.setCurrentWidget(self.replay)
