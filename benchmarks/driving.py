"""Drives the real window as a user would. The benchmarks, the tests and the screenshots share it."""

import time

from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit

from damcbr.gui.window import MainWindow


def spin(milliseconds, until=None):
    """Let the window run for so long, or until a signal."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop, loop.quit)
    if until:
        until.connect(loop.quit)
    loop.exec()


def settle(window, seconds=180):
    """Wait until nothing is running or about to run."""
    deadline, calm = time.monotonic() + seconds, 0
    while calm < 2:
        if time.monotonic() > deadline:
            raise TimeoutError("the window is still working")
        # Each look takes the interpreter from the jobs, so there is none until one of them ends.
        was_idle = window.jobs.idle
        spin(4 if was_idle else 500, until=window.jobs.changed)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        waiting = any(timer.isActive() for timer in window.findChildren(QTimer, "pause"))
        calm = calm + 1 if was_idle and window.workspace and window.jobs.idle and not waiting else 0


def started(source=None):
    window = MainWindow(source)
    window.resize(1366, 768)
    window.show()
    settle(window)
    return window


def tick(window, times=1):
    """What the window's timer does every few seconds, without the wait."""
    for _ in range(times):
        settle(window)
        window.workspace.session.tick()
        settle(window)


def choose(window, text):
    """Pick the menu item with this text."""
    action = next(action for action in window.findChildren(QAction) if action.text().replace("&", "") == text)
    action.trigger()
    settle(window)


def press(window, button):
    assert button.isEnabled() and button.isVisible(), button.text()
    button.click()
    settle(window)


def pick(window, box, text):
    box.setCurrentIndex([box.itemText(place) for place in range(box.count())].index(text))
    box.activated.emit(box.currentIndex())
    settle(window)


def fill(window, edit, text):
    edit.setText(text)
    edit.setModified(True)
    edit.textEdited.emit(text)
    edit.editingFinished.emit()
    settle(window)


def fill_plan(window, table, *amounts):
    """Type into a plan's table, from its first row down."""
    for place, amount in enumerate(amounts):
        table.item(place, table.columnCount() - 1).setText(str(amount))
    settle(window)


def drop(window, *paths):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = Qt.DropAction.CopyAction, files, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(300, 300), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(300, 300), *how))
    settle(window)


def dialog(window):
    """The dialog in front, or None."""
    return next((found for found in reversed(window.findChildren(QDialog)) if found.isVisible()), None)


def give_file(window, path):
    """Answer the file dialog that is open."""
    asking = dialog(window)
    assert isinstance(asking, QFileDialog)
    asking.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    asking.accept()
    settle(window)
