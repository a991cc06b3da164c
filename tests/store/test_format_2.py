"""Projects of format 2 open whole, and their values of 00:00 get a time only on evidence."""

import shutil
from datetime import date, time

import numpy as np
import pytest

from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.app.project.backups import restore
from damcbr.store import backups
from damcbr.store.log import EntryKind
from damcbr.store.project import Project
from damcbr.telemetry.observations import DAY, SeriesKey, date_of
from tests.desk import Desk
from tests.store.files_of_format_2 import DAILY, HOURLY
from tests.store.test_migration import old, version


def days_with(dam, quantity, clock):
    times = dam.sourced()[SeriesKey(quantity)].series.times
    return [date_of(time // DAY).day for time in times if time % DAY == clock]


def upgrade_notes(dam):
    return [entry.summary for entry in dam.log if entry.kind is EntryKind.UPGRADED]


@pytest.mark.parametrize(("name", "last_day"), [("version_2", 22), ("version_2_hours", 11)])
def test_it_opens_whole_and_a_copy_of_the_old_file_is_kept(tmp_path, name, last_day):
    content = (path := old(name, tmp_path)).read_bytes()
    for dam in (open_dam(path), open_dam(path)):
        assert (dam.name, dam.settings.danger_level) == ("Format 2 (simulated readings)", 29.6)
        assert [(move.day.day, move.time, move.gates) for move in dam.moves] == [(last_day, time(3), 2)]
        assert [contact.name for contact in dam.warnings_given[0].told] == ["District office"]
        assert dam.scenarios["Wet week"].rain == (40, 60)
        assert dam.observations().query("quantity == 'rainfall_forecast'").value.tolist() == [40, 60]
    assert version(path) == 3 and (tmp_path / "dam.format-2.damcbr").read_bytes() == content


def test_a_daily_project_has_no_times_though_a_file_stamped_its_dates(tmp_path):
    dam, days = open_dam(old("version_2", tmp_path)), np.arange(1, 23)
    assert days_with(dam, "level", 0) == days_with(dam, "inflow", 0) == days.tolist()
    right = [np.where(days == 5, 29.11, 29 + days / 100), days % 4, 10 + days]
    np.testing.assert_allclose(dam.readings[["water_level", "rainfall", "inflow"]].T, right)
    assert not upgrade_notes(dam)


def test_midnights_are_timed_on_evidence_and_the_log_says_once_where_there_is_none(tmp_path):
    open_dam(path := old("version_2_hours", tmp_path))
    dam = open_dam(path)
    assert days_with(dam, "level", 1) == [4, 5, 6, 7, 11]
    assert days_with(dam, "level", 0) == [1, 2, 3, 9]
    assert dam.readings.water_level.tolist() == [29.01, 29.02, 29.03, 29.23, 29.46, 29.71, 29.72, 29.8, 29.85, 29.9]
    levels = dam.observations().query("quantity == 'water_level'").set_index("time").value
    assert levels["2020-03-05 00:00"] == 29.26
    (note,) = upgrade_notes(dam)
    assert "1 of the days from 2020-03-09 to 2020-03-09" in note


def test_undoing_the_logger_brings_back_the_days_value_with_no_time(tmp_path):
    path = old("version_2_hours", tmp_path)
    for _ in range(2):
        imports.undo_last_import(open_dam(path), "day shift")
    assert days_with(open_dam(path), "level", 0)[:4] == [1, 2, 3, 4]
    assert open_dam(path).record.days.level[str(date(2020, 3, 4))] == 29.04


@pytest.mark.parametrize(("name", "files"), [("version_2", DAILY), ("version_2_hours", HOURLY)])
def test_the_same_files_again_or_cut_otherwise_change_nothing(tmp_path, name, files):
    old(name, tmp_path)
    desk = Desk(tmp_path)
    before = desk.dam.observations()
    for text in files.values():
        assert not desk.bring(text).effect.change.given
    for text in list(files.values())[1:]:
        head, *rows = text.splitlines(keepends=True)
        assert not desk.bring("".join([head, *rows[-60:]][: len(rows) + (len(rows) == 1)])).effect.change.given
    assert desk.dam.observations().equals(before)


def test_a_backup_of_format_2_is_read_untouched_and_restored(tmp_path):
    path = tmp_path / "dam.damcbr"
    backups.folder_of(path).mkdir()
    backup = backups.folder_of(path) / "000001_2020-03-11T080000Z_00000000.damcbr"
    shutil.move(old("version_2_hours", tmp_path), backup)
    assert len(open_dam(backup).moves) == 1 and version(backup) == 2
    restore(Project(path), "day shift")
    assert len(open_dam(path).moves) == 1 and version(path) == 3
