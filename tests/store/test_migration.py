"""Projects that the first release wrote open whole."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date
from pathlib import Path

import numpy as np
import pytest

from damcbr import InputError, open_dam
from damcbr.app.intake import imports, readings
from damcbr.app.shift import decisions, logbook
from damcbr.app.studies import scenarios
from damcbr.store.history import Standing
from tests.desk import Desk

KILLED_MIDWAY = """
import sys
import damcbr
from damcbr.store import days

def wait(db):
    db.execute("PRAGMA cache_size = 1")  # so that the change reaches the file before it is committed
    db.execute("INSERT INTO scenarios VALUES ('a', 'b', zeroblob(200000))")
    print("midway", flush=True)
    input()

days.work_out_all = wait
damcbr.open_dam(sys.argv[1])
"""


def old(name, folder):
    return Path(shutil.copy(Path(__file__).with_name(f"{name}.damcbr"), folder / "dam.damcbr"))


def version(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def assert_whole(dam):
    days = dam.record.days
    assert dam.name == "Format 1 (simulated readings)"
    assert (dam.settings.danger_level, dam.settings.at_least) == (29.6, ((29.5, 4),))
    assert (len(days), days.level["2019-12-31"], days.gates["2019-12-31"]) == (92, 29.3, 4)
    assert days.rain.isna()["2019-12-01"]
    assert dam.record.left_out == {date(2019, 11, 5)}
    assert dam.record.readings.overruled == {(date(2019, 11, 20), "level")}
    assert dam.decisions[date(2019, 12, 31)].reason == "more rain is forecast"
    assert len(decisions.logged_advice(dam, date(2019, 12, 31)).precedents)
    assert all(entry.summary in " ".join(logbook.entry_text(dam, entry).split()) for entry in dam.log)
    assert "Settings and rules" in logbook.entry_text(dam, dam.decisions[date(2019, 12, 31)])
    assert dam.scenarios["Wet week"].rain == (40, 60)
    assert scenarios.compare_saved(dam.with_settings(gate_discharge=10, pool_area=13.3), ["Wet week"]).outcomes
    assert dam.last_import == "simulated.csv"


def test_it_opens_whole_and_a_copy_of_the_old_file_is_kept(tmp_path):
    path = old("version_1", tmp_path)
    content = path.read_bytes()
    assert_whole(open_dam(path))
    assert version(path) == 3 and (tmp_path / "dam.format-1.damcbr").read_bytes() == content
    assert_whole(open_dam(path))


def test_an_old_log_entry_reads_as_it_was_shown(tmp_path):
    path = old("version_1", tmp_path)
    with closing(sqlite3.connect(path)) as db:
        shown = (
            "SELECT shown ->> '$.advice.headline', shown ->> '$.advice.warnings[0]' FROM log WHERE kind = 'decision'"
        )
        headline, warning = db.execute(shown).fetchone()
    logged = decisions.logged_advice(open_dam(path), date(2019, 12, 31))
    assert (logged.headline, logged.warnings[0]) == (headline, warning)


def test_another_projects_copy_is_never_replaced(tmp_path):
    (other := tmp_path / "dam.format-1.damcbr").write_text("kept")
    open_dam(old("version_1", tmp_path))
    assert other.read_text() == "kept" and version(tmp_path / "dam.format-1-2.damcbr") == 1


def test_history_peaks_part_days_findings_and_undo_carry_over(tmp_path):
    path, desk = old("version_1_hours", tmp_path), Desk(tmp_path)
    table = desk.dam.record.days[["level", "rain", "peak_level", "part_rain"]].to_numpy().T
    nan = np.nan
    right = [[29.01, 29.12, 29.3, 29.04, 29.1, 29.1], [2, 4, nan, nan, 24, 12], [nan] * 4 + [29.5, 29.1], [0] * 5 + [1]]
    np.testing.assert_equal(table, right)
    assert {(finding.day.day, finding.value) for finding in desk.dam.record.readings.findings} == {(4, "oops")}
    levels = [
        (each.value, each.source.name, each.standing) for each in readings.history_of(desk.dam, date(2020, 3, 1))
    ][:2]
    assert levels == [(29.01, "days.csv", Standing.IN_FORCE), (29.2, "wrong.csv", Standing.UNDONE)]
    for name in ("logger.csv", "mended.csv"):
        assert imports.undo_last_import(open_dam(path), "day shift") == name
    assert desk.dam.record.days.level.tolist() == [29.01, 29.02, 29.3]


def test_new_files_join_the_old_days(tmp_path):
    old("version_1_hours", tmp_path)
    desk = Desk(tmp_path)
    desk.bring("when,level,B\n" + "".join(f"06/03/2020 {hour}:00,29.2,1\n" for hour in range(10, 24)))
    assert desk.dam.record.days.loc["2020-03-06", ["level", "rain", "part_rain"]].tolist() == [29.2, 24, 0]
    desk.bring("date,level,rain_a,rain_b\n2020-03-02,29.12,2,10\n2020-03-03,29.03,3,9\n")
    np.testing.assert_equal([desk.on("2020-03-02")[:2], desk.on("2020-03-03")[:2]], [[29.12, 6], [29.3, np.nan]])
    with pytest.raises(InputError, match=r"typed as 29\.30 m, but the file says 29\.05 m"):
        desk.bring("date,level\n2020-03-03,29.05\n")


def test_a_kill_midway_leaves_the_old_file(tmp_path):
    path = old("version_1", tmp_path)
    content = path.read_bytes()
    command = [sys.executable, "-c", KILLED_MIDWAY, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        assert program.stdout.readline().strip() == b"midway"
        assert path.read_bytes() != content
        program.kill()
    assert version(path) == 1 and path.read_bytes() == content
    assert_whole(open_dam(path))
    assert [copy.name for copy in tmp_path.glob("*format*")] == ["dam.format-1.damcbr"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("locked", ["file", "folder"])
def test_a_read_only_one_opens_untouched_and_refuses_changes(tmp_path, locked):
    (folder := tmp_path / "shelf").mkdir()
    path = old("version_1", folder)
    content, target = path.read_bytes(), path if locked == "file" else folder
    # Root writes anywhere unless it gives up that right.
    unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    target.chmod(0o555)
    try:
        shown, refused = (
            subprocess.run([*unprivileged, sys.executable, "-m", "damcbr", *words], capture_output=True, text=True)
            for words in (["readings", path, "--all"], ["settings", path, "gate_count=8"])
        )
    finally:
        target.chmod(0o755)
    assert shown.stdout.splitlines()[-1].startswith("2019-12-31,29.3,")
    assert refused.returncode == 2 and "folder that you can write to" in refused.stderr
    assert path.read_bytes() == content and list(folder.iterdir()) == [path]
