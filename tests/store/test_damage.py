"""A damaged project opens whole or says so, and a backup takes its place."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from damcbr.app.intake import imports, readings
from damcbr.app.project import backups, projects, settings
from damcbr.app.studies import scenarios
from damcbr.dam.simulation import simulate
from damcbr.dam.studies.scenario import Scenario
from damcbr.errors import InputError
from damcbr.store import backups as rotation
from damcbr.store import taken_files
from damcbr.store.damage import Damaged
from damcbr.store.project import Project

FORMAT_1 = Path(__file__).with_name("version_1.damcbr")
DAY = date(2019, 4, 1)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A project with a row in every table."""
    folder = tmp_path_factory.mktemp("original")
    path, table = folder / "river.damcbr", simulate(200, seed=4, start="2019-01-01").astype(object)
    table.iloc[[20, 21], 1] = "broken"
    table.to_csv(folder / "river.csv", index=False)
    imports.carry_out(imports.preview(path, [folder / "river.csv"]), "day shift")
    (folder / "logger.csv").write_text("time,inflow\n2019-07-18T06:00+07:00,3\n2019-07-18T07:00+07:00,4\n")
    imports.carry_out(imports.preview(path, [folder / "logger.csv"]), "day shift")
    dam = projects.open_dam(path)
    settings.change_settings(dam, {"danger_level": 31}, "day shift")
    readings.type_reading(dam, date(2019, 1, 21), None, {"level": 29}, "day shift", despite_doubts=True)
    dam.record_move(DAY, gates=2, operator="night shift", reason="Sông")
    scenarios.save_scenario(dam, "typhoon", Scenario(DAY, (80, 120)))
    with dam.stored().changing() as db:
        taken_files.add(db, {"river.csv": (1, 2)})
    return path


@pytest.fixture
def path(original, tmp_path):
    return Path(shutil.copy(original, tmp_path))


def rows(path):
    with closing(sqlite3.connect(path)) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in tables}


def change(path, name):
    scenarios.save_scenario(projects.open_dam(path), name, Scenario(DAY, (1,)))


def spoil(path):
    path.write_bytes(path.read_bytes().replace(b"typhoon", b"typhoom"))


def is_found(path, content, whole):
    path.write_bytes(content)
    try:
        projects.open_dam(path)
    except Damaged:
        assert path.read_bytes() == content
        return True
    assert rows(path) == whole
    return False


@pytest.mark.parametrize("size", [512, 4096])
def test_with_any_sector_zeroed_it_opens_whole_or_says_that_it_is_damaged(path, size):
    content, whole = path.read_bytes(), rows(path)
    starts = [at for at in range(0, len(content), size) if any(content[at : at + size])]
    assert sum(is_found(path, content[:at] + bytes(size) + content[at + size :], whole) for at in starts) > 20


def test_a_flipped_bit_or_a_cut_end_never_passes_silently(path):
    content, whole = path.read_bytes(), rows(path)
    for at in [at for at in range(100, len(content)) if content[at]][::97]:
        is_found(path, content[:at] + bytes([content[at] ^ 1 << at % 8]) + content[at + 1 :], whole)
    assert all(is_found(path, content[:length], whole) for length in (0, 50, 5000, len(content) - 4096))


def test_any_changed_value_or_missing_row_is_found(path, original):
    with closing(sqlite3.connect(original)) as db:
        columns = db.execute("SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c").fetchall()
    edits = [f"UPDATE OR IGNORE {table} SET {column} = coalesce({column} + 7, 7)" for table, column in columns]
    edits += [f"DELETE FROM {table}" for table in rows(original)]
    whole = rows(original)
    assert all(whole.values())
    for edit in edits:
        shutil.copy(original, path)
        with closing(sqlite3.connect(path)) as db:
            guards = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
            statements = [*(f"DROP TRIGGER {name}" for name, _ in guards), edit, *(sql for _, sql in guards)]
            db.executescript(";".join(["PRAGMA synchronous = OFF", *statements]))
        assert rows(path) == whole or is_found(path, path.read_bytes(), whole), edit


def test_vacuuming_is_no_damage(path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript("VACUUM; ANALYZE")
    assert list(projects.open_dam(path).scenarios) == ["typhoon"]


def test_an_unchecked_change_does_not_hide_damage(path):
    spoil(path)
    with Project(path, keeps_backups=False).changing() as db:
        db.execute("UPDATE scenarios SET time = 'now'")
    with pytest.raises(Damaged):
        projects.open_dam(path)


def test_a_damaged_file_of_format_1_is_not_migrated(tmp_path):
    path, content = tmp_path / "old.damcbr", FORMAT_1.read_bytes()
    for at in range(0, len(content), 4096):
        assert is_found(path, content[:at] + bytes(4096) + content[at + 4096 :], None)
    assert list(tmp_path.iterdir()) == [path]
    path.write_bytes(content)
    assert projects.open_dam(path).log == projects.open_dam(rotation.listed(path)[0].path).log != ()


def test_the_backups_of_an_earlier_project_of_that_name_are_not_offered(path, dam_file):
    change(path, "first")
    (earlier,) = rotation.listed(path)
    imports.carry_out(imports.preview(other := path.with_name("other.damcbr"), [dam_file]), "day shift")
    other.replace(path)
    change(path, "second")
    for file in (path, *(each.path for each in rotation.listed(path) if each.identity != earlier.identity)):
        file.write_bytes(file.read_bytes()[:-4096])
    with pytest.raises(Damaged, match="no whole backup"):
        projects.open_dam(path)


def test_the_command_offers_the_newest_whole_backup_and_restores_it(path, damcbr, dam_file):
    for name in ("first", "second"):
        change(path, name)
    newest, older = rotation.listed(path)
    for file in (path, newest.path):
        spoil(file)
    damaged = path.read_bytes()
    said = damcbr("import", path, dam_file, "--yes", status=2).stderr
    assert "is damaged" in said and older.path.name in said and "0 minutes ago" in said and "damcbr restore" in said
    assert rotation.listed(path) == [newest, older]
    assert "river.damaged.damcbr" in damcbr("restore", path).stdout
    assert path.with_name("river.damaged.damcbr").read_bytes() == damaged
    dam = projects.open_dam(path)
    assert list(dam.scenarios) == ["first", "second", "typhoon"] and dam.log[-1].kind == "backup restored"
    with pytest.raises(InputError, match="it is whole"):
        backups.restore(Project(path), "day shift")


def test_an_emptied_project_is_not_started_anew_but_a_one_byte_file_is(path, dam_file):
    path.with_name("new.damcbr").write_bytes(b"S")
    imports.carry_out(imports.preview(path.with_name("new.damcbr"), [dam_file]), "day shift")
    change(path, "first")
    path.write_bytes(b"")
    with pytest.raises(Damaged, match="newest whole backup"):
        imports.preview(path, [dam_file])


def test_backups_rotate_and_reach_back_months(path):
    change(path, "first")
    (first,), folder = rotation.listed(path), rotation.folder_of(path)
    first.path.unlink()
    others = [folder / "mine.damcbr", folder / "000001_2001-01-01T000000Z_00000000.damcbr"]
    days = [datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(70)]
    for file in [
        *others,
        *(folder / f"{n}_{day:%Y-%m-%dT%H%M%SZ}_{first.identity}.damcbr" for n, day in enumerate(days)),
    ]:
        file.touch()
    for name in "abcd":
        change(path, name)
    own = [backup for backup in rotation.listed(path) if backup.identity == first.identity]
    assert [f"{backup.made:%m-%d}" for backup in own[-5:]] == ["03-10", "03-09", "03-08", "03-07", "02-29"]
    assert len(own) == 8 and rows(own[0].path) == rows(path) and all(file.exists() for file in others)
    with pytest.raises(InputError, match="backup is never changed"):
        change(own[0].path, "e")


def test_a_large_project_waits_between_backups_and_the_sample_has_none(path, monkeypatch, tmp_path):
    monkeypatch.setattr(rotation, "_BYTES_AN_HOUR", 50_000)
    for name in "ab":
        change(path, name)
    assert len(rotation.listed(path)) == 1
    assert not rotation.folder_of(projects.open_sample(tmp_path).path).exists()


def test_a_backup_that_fails_names_its_place_and_blocks_nothing(path, damcbr, tmp_path):
    rotation.folder_of(path).touch()
    said = damcbr("record", path, "--date", "2019-05-01", "--gates", 2).stderr
    assert f"no backup could be written to {rotation.folder_of(path)}" in said
    dam = projects.open_dam(path)
    assert date(2019, 5, 1) in dam.decisions
    with pytest.raises(InputError) as refusal:
        backups.back_up(dam, place := tmp_path / "unplugged" / "copy.damcbr")
    assert str(place) in str(refusal.value) and path.name not in str(refusal.value)


def test_a_backup_replaces_only_an_earlier_copy(path, tmp_path, dam_file):
    backups.back_up(projects.open_dam(path), copy := tmp_path / "copy.damcbr")
    change(path, "first")
    backups.back_up(dam := projects.open_dam(path), copy)
    assert rows(copy) == rows(path)
    change(copy, "only in the copy")
    imports.carry_out(imports.preview(other := tmp_path / "other.damcbr", [dam_file]), "day shift")
    for file in (copy, other, dam_file):
        before = file.read_bytes()
        with pytest.raises(InputError, match="left as it is"):
            backups.back_up(dam, file)
        assert file.read_bytes() == before
