"""A page works only while it is on screen."""

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from damcbr.gui.session import Session


class Page(QWidget):
    # False where a refresh would wipe what is typed. A change from outside then waits until the page is next shown.
    follows_live = True

    def __init__(self, session: Session, *outdated_by: SignalInstance) -> None:
        super().__init__()
        self.session, self._stale = session, True
        session.switched.connect(self.clear)
        for signal in outdated_by:
            signal.connect(self._outdated)

    def refresh(self) -> None:
        """Show the session as it now is."""

    def clear(self) -> None:
        """Show nothing more of the dam that was open."""

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._outdated()

    def _outdated(self) -> None:
        must_wait = self.session.is_catching_up and not self.follows_live
        self._stale = must_wait or not (self.isVisible() and self.session.is_open)
        if not self._stale:
            self.refresh()
