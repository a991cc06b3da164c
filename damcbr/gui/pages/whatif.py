"""What-if: three ways to ask."""

from PySide6.QtWidgets import QTabWidget

from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.pages.change_day import ChangeDayPage
from damcbr.gui.pages.replay import ReplayPage
from damcbr.gui.pages.storm import StormPage
from damcbr.gui.session import Session


class WhatIfPage(QTabWidget):
    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(accessibleName="What-if", documentMode=True)
        self.storm, self.change_day, self.replay = (
            StormPage(session, flows),
            ChangeDayPage(session),
            ReplayPage(session, flows),
        )
        for page, title in (
            (self.storm, "Try a storm"),
            (self.change_day, "Change a day"),
            (self.replay, "Replay a flood"),
        ):
            page.setContentsMargins(0, 8, 0, 0)
            self.addTab(page, title)
