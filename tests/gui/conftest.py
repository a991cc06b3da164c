import pytest
from PySide6.QtCore import Qt

from benchmarks import driving
from benchmarks.driving import dialog, settle
from damcbr.app.intake import imports
from damcbr.errors import InputError
from damcbr.gui.preferences import Preferences

KEYS = {"\t": Qt.Key.Key_Tab, "\b": Qt.Key.Key_Backtab, "\n": Qt.Key.Key_Return}


@pytest.fixture
def keys(qtbot):
    """Types into the dialog in front: \\t is Tab, \\b Shift+Tab and \\n Enter."""

    def typed(window, text):
        dialog(window).activateWindow()  # as a desktop does when the dialog over it has closed
        settle(window)
        for key in text:
            qtbot.keyClick(dialog(window).focusWidget(), KEYS.get(key, key))
            if key in KEYS:
                settle(window)
        settle(window)

    return typed


@pytest.fixture
def start(qtbot):
    """Starts the real window, by default on the daily sample. No window may meet an unexpected error."""
    windows, faults = [], []

    def started(source=None, hourly=False):
        Preferences().set("hourly_sample", hourly)
        windows.append(window := driving.started(source))
        qtbot.addWidget(window)
        window.jobs.failed.connect(faults.append)
        return window

    started.faults = faults
    yield started
    assert [fault for fault in faults if not isinstance(fault, InputError)] == []


@pytest.fixture
def project(tmp_path, dam_file):
    imports.carry_out(imports.preview(path := tmp_path / "river.damcbr", [dam_file]), "day shift")
    return path
