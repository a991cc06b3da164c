"""The project file stays whole, whatever happens."""

import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pytest

from damcbr.app.intake import imports
from damcbr.app.project import backups, projects
from damcbr.errors import InputError
from damcbr.store import files
from damcbr.store.project import Project

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")
LARGE_CHANGE = """
import sys
from pathlib import Path
import numpy as np
from damcbr.store import sources
from damcbr.telemetry.observations import DAY, SeriesKey, TimeSeries
from damcbr.store.project import Project
with Project(Path(sys.argv[1])).changing() as db:
    db.execute("PRAGMA cache_size = 5")  # so that the change reaches the file before it is committed
    levels = TimeSeries(np.arange(-7000, 23000) * DAY, np.ones(30000))
    sources.add(db, "large", {SeriesKey("level"): levels}, digest="x")
    print("written", flush=True)
    input()
"""


@pytest.fixture
def path(tmp_path, dam_file):
    path = tmp_path / "Sông #1 100%?.damcbr".replace("?", "" if os.name == "nt" else "?")
    imports.carry_out(imports.preview(path, [dam_file]), "day shift")
    return path


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return list(db.iterdump())


def test_a_kill_in_the_middle_of_a_change_loses_nothing(path):
    before, size = contents(path), path.stat().st_size
    with subprocess.Popen(
        [sys.executable, "-c", LARGE_CHANGE, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as writer:
        assert writer.stdout.readline().strip() == b"written"
        assert path.stat().st_size > size
        writer.kill()
    assert projects.open_dam(path).record.first_day == date(2019, 1, 1)
    assert contents(path) == before


def test_a_full_disk_loses_nothing(path):
    before = contents(path)
    with pytest.raises(InputError, match="disk is full"), Project(path).changing() as db:
        db.execute("DELETE FROM observations WHERE block < 560")
        db.execute("PRAGMA max_page_count = 1")  # SQLite now fails exactly as on a full disk
        db.execute("INSERT INTO scenarios VALUES ('a', 'b', zeroblob(1000000))")
    assert contents(path) == before


@posix
def test_a_write_that_the_system_refuses_loses_nothing(path, damcbr, tmp_path):
    import resource

    before, limit = contents(path), path.stat().st_size
    (tmp_path / "old.csv").write_text(
        "date,rain\n" + "".join(f"{date.fromordinal(730000 + n)},1\n" for n in range(5000))
    )
    done = damcbr(
        "import",
        path,
        "old.csv",
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert "nothing was changed" in done.stderr
    assert contents(path) == before


def test_several_copies_of_the_program_lose_no_decision(path, damcbr):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda day: damcbr("record", path, "--date", f"2020-12-0{day}", "--gates", 2), range(1, 4)))
    assert sorted(day.day for day in projects.open_dam(path).decisions) == [1, 2, 3]


def test_a_project_that_stays_locked_says_so(path, monkeypatch):
    monkeypatch.setattr(files, "_SECONDS_TO_WAIT_FOR_A_LOCK", 0.05)
    with Project(path).changing(), pytest.raises(InputError, match="another program"), Project(path).changing():
        pass


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        ("PRAGMA user_version = 4", "newer damcbr"),
        ("PRAGMA application_id = 0", "not a damcbr project"),
        (None, "not a damcbr project"),
    ],
)
def test_a_newer_or_foreign_file_is_refused_untouched(path, dam_file, damcbr, spoil, message):
    if spoil:
        with closing(sqlite3.connect(path)) as db:
            db.execute(spoil)
    else:
        path.write_text("someone else's file " * 100)
    before = path.read_bytes()
    assert message in damcbr("log", path, status=2).stderr
    assert message in damcbr("import", path, dam_file, status=2).stderr
    assert path.read_bytes() == before


def test_a_deleted_project_is_not_made_again(path):
    dam = projects.open_dam(path)
    path.unlink()
    with pytest.raises(InputError, match="moved or deleted"):
        dam.record_move(dam.record.last_day, gates=2)
    assert not path.exists()


@pytest.mark.parametrize("statement", ["DELETE FROM log", "UPDATE log SET gates = 0"])
def test_the_log_only_grows(path, statement):
    dam = projects.open_dam(path)
    dam.record_move(dam.record.last_day, gates=2)
    with pytest.raises(sqlite3.IntegrityError, match="only grows"), Project(path).changing() as db:
        db.execute(statement)


def test_a_backup_is_the_whole_project_and_never_replaces_it(path, tmp_path):
    dam = projects.open_dam(path)
    backups.back_up(dam, tmp_path / "copy.damcbr")
    assert contents(tmp_path / "copy.damcbr") == contents(path)
    assert not projects.open_dam(tmp_path / "copy.damcbr").is_empty
    with pytest.raises(InputError, match="being read"):
        backups.back_up(dam, path)
