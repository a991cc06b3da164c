import pytest

from benchmarks import driving
from damcbr.app import imports
from damcbr.errors import InputError


@pytest.fixture
def start(qtbot):
    """Starts the real window. At the end, no window may have met an unexpected error."""
    windows, faults = [], []

    def started(source=None):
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
