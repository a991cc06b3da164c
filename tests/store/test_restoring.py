"""No decision is lost to damage, a kill, a new name, an older copy or a later release."""

import json
import os
import shutil
import subprocess
import sys
from datetime import date, time
from pathlib import Path
from zlib import crc32

import pytest

from damcbr.app.intake import imports, readings
from damcbr.app.project import backups, projects, settings
from damcbr.app.project.projects import open_dam
from damcbr.app.shift import logbook
from damcbr.app.studies import scenarios
from damcbr.dam.simulation import simulate
from damcbr.dam.studies.scenario import Scenario
from damcbr.errors import InputError
from damcbr.notices import Code
from damcbr.store import backups as rotation
from damcbr.store import files, taken_files
from damcbr.store.damage import Damaged
from damcbr.store.project import Project

RECORD = simulate(70, seed=4, start="2019-01-01")
DAY = date(2019, 2, 20)
# Imports, and kills itself at the first call of a function.
KILLED_IMPORT = """
import os, sys
from pathlib import Path
from damcbr.app.intake import imports
from damcbr.store import documents

def spill_and_die(db, *_):
    db.execute("PRAGMA cache_size = 1")
    db.execute("CREATE TABLE filler AS SELECT zeroblob(100000)")
    os.kill(os.getpid(), 9)

if sys.argv[3] == "in the change":
    documents.save_layout = spill_and_die
else:
    os.fsync = lambda _: os.kill(os.getpid(), 9)
imports.carry_out(imports.preview(Path(sys.argv[1]), [Path(sys.argv[2])]), "day shift")
"""


def take(path, rows, name):
    RECORD.iloc[rows].to_csv(file := path.with_name(name), index=False)
    imports.carry_out(imports.preview(path, [file]), "day shift", confirmed=True)


def set_danger(path, level):
    settings.change_settings(open_dam(path), {"danger_level": level}, "day shift")


def wreck(path):
    path.write_bytes(bytes(4096) + path.read_bytes()[4096:])


def restored(path):
    return backups.restore(Project(path), "day shift"), open_dam(path)


@pytest.fixture
def path(tmp_path):
    take(path := tmp_path / "river.damcbr", slice(60), "first.csv")
    return path


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(rotation, "_BYTES_AN_HOUR", 10_000)


def test_a_large_project_keeps_its_log_and_settings_and_names_the_readings_lost(path, large):
    take(path, slice(60, 65), "later.csv")
    set_danger(path, 31)
    open_dam(path).record_move(DAY, "08:00", gates=2, despite_doubts=True)
    open_dam(path).record_move(DAY, "08:00", gates=4, despite_doubts=True)
    scenarios.save_scenario(open_dam(path), "typhoon", Scenario(DAY, (80,)))
    readings.type_reading(open_dam(path), date(2019, 3, 7), time(6), {"level": 29}, "Lan", despite_doubts=True)
    before = open_dam(path)
    assert len(rotation.listed(path)) == 1
    wreck(path)
    said, dam = restored(path)
    assert (dam.log[:-1], dam.moves, dam.scenarios) == (before.log, before.moves, before.scenarios)
    assert dam.settings.danger_level == 31 and dam.record.last_day == date(2019, 3, 1)
    assert "level, 5 values from 2019-03-02 to 2019-03-06 (later.csv)" in said
    assert "level, 1 value of 2019-03-07 06:00 (typed by Lan)" in said and "first.csv" not in said
    assert dam.notices == () and not list(rotation.folder_of(path).glob("*later*"))


def test_an_import_that_was_undone_after_the_backup_stays_undone(path, monkeypatch):
    take(path, slice(60, 65), "wrong.csv")
    monkeypatch.setattr(rotation, "_BYTES_AN_HOUR", 10_000)
    imports.undo_last_import(open_dam(path), "day shift")
    wreck(path)
    said, dam = restored(path)
    assert "no reading was lost" in said and dam.record.last_day == date(2019, 3, 1)


def test_only_new_readings_make_a_large_project_due_for_a_backup(path, large):
    (backup,) = rotation.listed(path)
    backup.path.rename(backup.path.with_name(f"1_2001-01-01T000000Z_{backup.identity}.damcbr"))
    set_danger(path, 31)
    assert len(rotation.listed(path)) == 1
    take(path, slice(60, 65), "later.csv")
    assert len(rotation.listed(path)) == 2


def test_damage_never_reaches_the_ledger(path, large):
    set_danger(path, 31.5)
    dam = open_dam(path)
    path.write_bytes(path.read_bytes().replace(b'"danger_level":31.5', b'"danger_level":39.5'))
    with pytest.raises(Damaged):
        settings.change_settings(dam, {"name": "Sông"}, "day shift")
    assert restored(path)[1].settings.danger_level == 31.5


def test_a_damaged_ledger_is_written_anew_and_never_trusted(path, large):
    (ledger,) = rotation.folder_of(path).glob("ledger*")
    wreck(ledger)
    set_danger(path, 31.5)
    set_danger(path, 32.5)
    ledger.write_bytes(ledger.read_bytes().replace(b"32.5", b"39.5"))
    wreck(path)
    said, dam = restored(path)
    assert dam.settings.danger_level == 31.5 and "Enter any later change again" in said


@pytest.mark.parametrize("is_changed_first", [False, True])
def test_a_renamed_project_finds_its_own_backups(path, large, is_changed_first):
    take(other := path.with_name("other.damcbr"), slice(5, 50), "other.csv")
    other.unlink()
    set_danger(path, 31)
    path.rename(renamed := path.with_name("Sông.damcbr"))
    if is_changed_first:
        scenarios.save_scenario(open_dam(renamed), "typhoon", Scenario(DAY, (80,)))
    wreck(renamed)
    assert restored(renamed)[1].settings.danger_level == 31
    assert not rotation.folder_of(path).exists() and rotation.listed(other)


def test_a_backup_of_the_last_release_is_found_and_takes_the_later_log(tmp_path, large):
    path, old = tmp_path / "river.damcbr", Path(__file__).with_name("version_2_hours.damcbr")
    rotation.folder_of(path).mkdir()
    shutil.copy(old, path)
    with files.connected(path) as db:
        first = db.execute("SELECT time, digest FROM sources ORDER BY id LIMIT 1").fetchone()
    shutil.copy(old, rotation.folder_of(path) / f"000001_2020-01-01T000000Z_{crc32(ascii(first).encode()):08x}.damcbr")
    set_danger(path, 31)
    before = open_dam(path)
    assert not list(rotation.folder_of(path).glob("*later*"))
    for file in (path, rotation.listed(path)[0].path):
        wreck(file)
    said, dam = restored(path)
    assert "no reading was lost" in said and dam.settings == before.settings and dam.settings.danger_level == 31
    assert dam.log[: len(before.log)] == before.log and dam.readings.equals(before.readings)


def test_a_copy_leaves_the_backups_of_its_original_alone(path):
    before = rotation.listed(path)
    set_danger(copy := Path(shutil.copy(path, path.with_name("trial.damcbr"))), 31)
    assert rotation.listed(path) == before and len(rotation.listed(copy)) == 1


def test_an_import_onto_a_deleted_project_is_refused_and_it_can_be_restored(path, large):
    set_danger(path, 31)
    path.unlink()
    with pytest.raises(InputError, match="damcbr restore"):
        take(path, slice(60, 65), "later.csv")
    assert not path.exists() and restored(path)[1].settings.danger_level == 31


def test_an_older_copy_is_noticed_and_a_restore_brings_the_later_log_back(path, large):
    older = path.read_bytes()
    set_danger(path, 31)
    path.write_bytes(older)
    assert [notice.code for notice in open_dam(path).notices] == [Code.OLDER_COPY]
    assert restored(path)[1].settings.danger_level == 31
    assert path.with_name("river.older.damcbr").read_bytes() == older


@pytest.mark.parametrize("bytes_an_hour", [10_000, 2_000_000])
def test_changing_an_older_copy_never_rotates_the_later_decisions_out(path, monkeypatch, bytes_an_hour):
    monkeypatch.setattr(rotation, "_BYTES_AN_HOUR", bytes_an_hour)
    older = path.read_bytes()
    set_danger(path, 31)
    path.write_bytes(older)
    settings.change_settings(dam := open_dam(path), {"danger_level": 32}, "day shift")
    assert [notice.code for notice in dam.stored().notices] == [Code.LATER_KEPT]
    for level in (32.1, 32.2, 32.3, 32.4):
        set_danger(path, level)
    (later,) = rotation.folder_of(path).glob("*later*")
    assert open_dam(later).settings.danger_level == 31
    wreck(path)
    assert restored(path)[1].settings.danger_level == 32.4


@pytest.mark.parametrize("when", ["in the change", "in the backup"])
def test_a_killed_first_import_can_be_tried_again_and_leaves_nothing_behind(tmp_path, when):
    path, file = tmp_path / "river.damcbr", tmp_path / "first.csv"
    RECORD.to_csv(file, index=False)
    assert subprocess.run([sys.executable, "-c", KILLED_IMPORT, path, file, when]).returncode
    assert files.has_content(path) and [*tmp_path.rglob("*-journal"), *tmp_path.rglob(".*")]
    take(path, slice(None), "first.csv")
    assert len(open_dam(path).readings) == len(RECORD) and rotation.listed(path)
    assert not [*tmp_path.rglob("*-journal"), *tmp_path.rglob(".*")]


def test_a_change_is_seen_though_the_files_time_and_size_stay_the_same(path):
    dam, before = open_dam(path), path.stat()
    assert projects.reopened_if_changed(dam) is None
    set_danger(path, 31)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert projects.reopened_if_changed(dam).settings.danger_level == 31


def test_what_a_later_release_wrote_is_kept_or_clearly_refused(path):
    set_danger(path, 31)
    with Project(path).changing() as db:
        db.execute("UPDATE dam SET settings = json_set(settings, '$.siren', 'north')")
        columns = "operator, reason, summary, version, shown"
        db.execute(f"INSERT INTO log (time, kind, {columns}) SELECT time, 'siren tested', {columns} FROM log")
    set_danger(path, 32)
    dam = open_dam(path)
    assert logbook.log_table(dam).kind[1] == "siren tested"
    assert "siren tested" in logbook.entry_text(dam, dam.log[1])
    with Project(path).changing() as db:
        assert json.loads(db.execute("SELECT settings FROM dam").fetchone()[0])["siren"] == "north"
        db.execute("UPDATE dam SET settings = json_set(settings, '$.danger_level', json('[31, 32]'))")
    with pytest.raises(InputError, match="Update damcbr"):
        open_dam(path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_not_valid_text_is_kept_or_clearly_refused(path, damcbr):
    name = os.fsdecode(b"S\xf4ng")
    RECORD.iloc[60:].to_csv(file := path.with_name(f"{name}.csv"), index=False)
    damcbr("import", path, file, "--yes")
    settings.change_settings(open_dam(path), {"danger_level": 31}, name)
    dam = open_dam(path)
    assert (dam.last_import, dam.log[-1].operator) == (r"S\udcf4ng.csv", r"S\udcf4ng")
    with dam.stored().changing() as db:
        taken_files.add(db, {name: (1, 2)})
        assert taken_files.stamps(db) == {name: (1, 2)}
    with pytest.raises(InputError, match="not valid text"):
        scenarios.save_scenario(dam, name, Scenario(DAY, (80,)))
    with pytest.raises(InputError, match="not valid text"):
        settings.change_settings(dam, {"name": name}, "day shift")


def test_a_renamed_project_with_nothing_left_in_it_is_told_its_old_name(path):
    renamed = path.rename(path.with_name("renamed.damcbr"))
    renamed.write_bytes(bytes(renamed.stat().st_size))
    with pytest.raises(InputError, match=f"If it was called {path.name} before"):
        projects.open_dam(renamed)
