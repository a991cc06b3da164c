import os
import subprocess
import sys
import sysconfig
import tempfile
import warnings
from dataclasses import astuple
from datetime import datetime, timedelta
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from damcbr.app import clock
from damcbr.dam.inflow.model import InflowModel
from damcbr.dam.simulation import simulate
from damcbr.gui.launch import missing_libraries
from damcbr.present.text import language

SAMPLE = Path(__file__).parents[1] / "sample_data" / "simulated_dam.csv"

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# For the workers and the commands: they already fill the cores, and each command would compile the package again.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# Hypothesis also draws the constants of whatever modules are loaded, so its examples would depend on the tests before.
providers._get_local_constants = Constants

try:
    import PySide6.QtWidgets  # noqa: F401
except ImportError as error:  # a server without Qt's system libraries can still run all the other tests
    collect_ignore = ["gui"]
    warnings.warn(f"The window's tests are left out. {missing_libraries(str(error))}", stacklevel=1)
else:
    pytest_plugins = ["pytestqt.plugin"]


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    """While the workers collect, one advice compiles the kernels. In a fresh clone, each worker would do so at once."""
    if session.config.pluginmanager.has_plugin("dsession"):
        subprocess.run([sys.executable, "-m", "damcbr", "advise", SAMPLE], capture_output=True)


@pytest.fixture(scope="session")
def reference_data():
    """The folder that holds dams/, uci/ and exports/: other people's data, so not part of the project."""
    folder = os.environ.get("DAMCBR_REFERENCE_DATA")
    if not folder:
        pytest.skip("DAMCBR_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the real user's preferences, logs or documents."""
    home = Path(tempfile.mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp()))
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("MPLCONFIGDIR", str(tmp_path_factory.getbasetemp() / "matplotlib"))  # one font cache for all
    return home


@pytest.fixture(autouse=True)
def english(monkeypatch):
    """Whatever the computer's language, or the one that an earlier test chose."""
    monkeypatch.setenv("LANGUAGE", "en")
    language.choose("en")


@pytest.fixture(scope="session", autouse=True)
def brief_timing():
    """No test judges a real time, so none need wait for a steady one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("damcbr.evaluation.timing.RUN_SECONDS", 0)
        yield


@pytest.fixture(scope="session", autouse=True)
def shared_inflow_cases():
    """Many tests open the same record. What is learned of its inflow is kept by every byte that it is learned from."""
    learned = lru_cache(maxsize=128)(lambda *source: {})

    def model_of(past, kept, upstream_hours):
        model = InflowModel(past, kept, upstream_hours)
        model._learned = learned(upstream_hours, sha256(np.array(astuple(past))).digest())
        return model

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("damcbr.dam.water.InflowModel", model_of)
        yield


@pytest.fixture
def damcbr(tmp_path):
    """Runs the installed command, in the test's folder."""

    def run(*words, status=0, **options):
        command = [Path(sysconfig.get_path("scripts"), "damcbr"), *map(str, words)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path, timeout=300, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


class SetClock:
    time = datetime(2020, 12, 31, 9)  # on the last day of `dam_file`

    def wait(self, **span):
        self.time += timedelta(**span)


@pytest.fixture
def set_clock(monkeypatch):
    """The time stands still until the test moves it."""
    made = SetClock()
    monkeypatch.setattr(clock, "now", lambda: made.time)
    monkeypatch.setattr("damcbr.store.sources.datetime", clock)  # which stamps the log
    return made


@pytest.fixture
def dam_file(tmp_path):
    """Two simulated years that end on 31 December 2020, as a telemetry file."""
    path = tmp_path / "river.csv"
    simulate(731, seed=4, start="2019-01-01").to_csv(path, index=False)
    return path
