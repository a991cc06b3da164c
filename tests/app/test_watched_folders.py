"""A logger's files come in by themselves, but never half written, twice, or over a typed value."""

import gzip
import math
from datetime import date, datetime, time

import pytest

from damcbr.app.intake import imports, readings, watched_folders
from damcbr.app.intake.watched_folders import FolderScan
from damcbr.app.output import exports
from damcbr.telemetry.options import ReadOptions
from tests.desk import DAYS, HEAD, Desk, hours

FOURTH = date(2020, 3, 4)


class Watched(Desk):
    def __init__(self, folder):
        super().__init__(folder)
        self.bring(HEAD + DAYS)
        self.inbox, self.last = folder / "inbox", FolderScan()
        self.inbox.mkdir()

    def write(self, name, content):
        with (self.inbox / name).open("ab") as file:
            file.write(content.encode() if isinstance(content, str) else content)

    def look(self, times=2):
        """The files that were imported."""
        imported = []
        for _ in range(times):
            self.last = watched_folders.look(self.path, self.inbox, self.last)
            imported += self.last.imported
        return imported

    @property
    def level(self):
        return self.dam.record.days.level.iloc[-1]

    @property
    def questions(self):
        return {each.file.name: each.question for each in self.last.questions}


@pytest.fixture
def watched(tmp_path, set_clock):
    set_clock.time = datetime(2020, 3, 4, 12)
    return Watched(tmp_path)


def test_a_file_is_imported_once_it_stands_still_and_again_as_it_grows(watched):
    watched.write("log.csv", hours(1, 3))
    watched.write("notes.docx", "no readings")
    assert watched.look(1) == [] and watched.look(1) == ["log.csv"] and watched.level == 29.03
    stamp = watched.dam.stamp
    assert watched.look() == [] and watched.dam.stamp == stamp and watched.last.waiting == ()
    watched.write("log.csv", hours(4, 5).removeprefix(HEAD))
    assert watched.look() == ["log.csv"] and watched.on(FOURTH)[:2] == [29.05, 5]


def test_a_file_that_never_stands_still_is_imported_all_the_same(watched, set_clock):
    watched.write("log.csv", HEAD)
    for hour in (1, 2, 3):
        watched.write("log.csv", hours(hour, hour).removeprefix(HEAD))
        watched.look(1)
        set_clock.wait(seconds=30)
    assert watched.level == 29.03


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_number_that_is_cut_short_is_never_imported(watched, set_clock, encoding):
    watched.bring("date,rain,level\n2020-03-03,0,29.05\n")
    whole = "date,rain,level\n2020-03-04 01:00,0,29.11\n2020-03-04 02:00,0,29.75\n"
    start = whole.removesuffix(".75\n").encode(encoding)
    watched.write("log.csv", start)
    assert watched.look() == ["log.csv"] and watched.level == 29.11 and watched.questions == {}
    set_clock.wait(minutes=2)
    assert watched.look() == [] and "half written" in watched.questions["log.csv"]
    watched.write("log.csv", whole.encode(encoding).removeprefix(start))
    assert watched.look() == ["log.csv"] and watched.level == 29.75 and watched.last.waiting == ()


def test_a_half_written_file_is_read_in_the_remembered_encoding(watched, tmp_path):
    head = "date,level,Yağış\n"
    (first := tmp_path / "first.csv").write_text(f"{head}2020-03-03,29.05,0\n", "cp1254")
    imports.carry_out(imports.preview(watched.path, [first], ReadOptions(encoding="cp1254")), "day shift")
    watched.write("log.csv", f"{head}2020-03-04,29.11,12\n2020-03-05,29.".encode("cp1254"))
    assert watched.look() == ["log.csv"] and watched.on("2020-03-04")[:2] == [29.11, 12]


@pytest.mark.parametrize("last_hour", [1, 3])
def test_a_logger_that_never_ends_its_last_line_is_only_a_minute_late(watched, set_clock, last_hour):
    watched.write("log.csv", hours(1, last_hour).rstrip())
    watched.look()
    assert watched.level != 29 + last_hour / 100 and watched.questions == {}
    set_clock.wait(minutes=1)
    assert watched.look() == ["log.csv"] and watched.level == 29 + last_hour / 100 and watched.last.waiting == ()


def test_half_of_a_packed_file_waits_and_is_shown_if_the_rest_does_not_come(watched, set_clock):
    packed = gzip.compress(hours(1, 9).encode())
    watched.write("log.csv.gz", packed[:60])
    assert watched.look() == [] and watched.questions == {}
    set_clock.wait(minutes=2)
    watched.look()
    assert watched.questions["log.csv.gz"].startswith("The gzip file is damaged")
    watched.write("log.csv.gz", packed[60:])
    assert watched.look() == ["log.csv.gz"]


def test_an_undone_import_stays_undone_after_a_restart(watched):
    watched.write("log.csv", hours(1, 3))
    watched.look()
    imports.undo_last_import(watched.dam, "night shift")
    watched.last = FolderScan()
    assert watched.look() == [] and watched.level == 29.05


def test_a_file_whose_import_was_undone_waits_when_it_grows(watched):
    watched.write("log.csv", hours(1, 3))
    watched.look()
    imports.undo_last_import(watched.dam, "night shift")
    watched.write("log.csv", hours(4, 4).removeprefix(HEAD))
    assert watched.look() == [] and watched.level == 29.05
    assert "was undone" in watched.questions["log.csv"]


def test_a_copy_under_another_name_brings_nothing(watched):
    for name in ("a.csv", "b.csv"):
        watched.write(name, hours(1, 3))
    assert watched.look() == ["a.csv"] and watched.on(FOURTH)[1] == 3 and watched.last.waiting == ()


def test_a_typed_value_stands_while_its_row_waits_and_is_asked_about_only_once(watched):
    readings.type_reading(watched.dam, FOURTH, time(3), {"level": 29.2}, "night shift")
    watched.write("log.csv", hours(1, 3))
    assert watched.look(4) == ["log.csv"] and watched.level == 29.2 and "29.20" in watched.questions["log.csv"]
    imports.carry_out(imports.preview(watched.path, [watched.inbox / "log.csv"]), "night shift", keep_typed=True)
    watched.write("log.csv", hours(4, 4).removeprefix(HEAD))
    assert watched.look() == ["log.csv"] and watched.last.waiting == ()
    assert watched.dam.observations().query("quantity == 'water_level'").value.tolist()[-2:] == [29.2, 29.04]


def test_files_that_raise_questions_wait_without_holding_up_the_others(watched):
    for number in range(12):
        watched.write(f"other dam {number}.csv", hours(1, 3, level=190 + number))
    watched.look(3)
    watched.write("log.csv", hours(1, 2))
    assert watched.look() == ["log.csv"] and watched.level == 29.02 and len(watched.questions) == 12
    watched_folders.set_aside(watched.path, watched.last.questions[0])
    watched.last = FolderScan()
    assert watched.look(3) == [] and len(watched.questions) == 11


def test_a_new_kind_of_file_waits_until_one_like_it_has_been_imported(watched):
    exports.save_table(watched.dam.backtest_levels().reset_index(), watched.inbox / "result.csv", watched.path)
    for day in (4, 5):
        watched.write(f"{day}.csv", f"Date,Water level\n2020-03-0{day},29.{day}\n")
    assert watched.look() == [] and "these columns" in watched.questions["4.csv"]
    imports.carry_out(imports.preview(watched.path, [watched.inbox / "4.csv"]), "night shift")
    assert watched.look() == ["5.csv"] and [each.file.name for each in watched.last.waiting] == ["result.csv"]


def test_a_lost_folder_or_project_is_reported_until_it_is_back(watched):
    watched.write("log.csv", hours(1, 3))
    for path, said in ((watched.inbox, "No readings are coming in"), (watched.path, "moved or deleted")):
        away = path.rename(path.with_name("away"))
        assert watched.look() == [] and said in watched.last.problem and not path.exists()
        away.rename(path)
    assert watched.look() == ["log.csv"] and watched.last.problem is None


def grow(watched, rows):
    watched.write("log.csv", rows.removeprefix(HEAD))
    watched.look()


def test_rows_after_a_clash_come_in_and_the_answer_takes_the_row_that_waited(watched):
    readings.type_reading(watched.dam, FOURTH, time(3), {"level": 29.2}, "night shift")
    watched.write("log.csv", HEAD)
    for rows in (hours(1, 5), hours(6, 7)):
        grow(watched, rows)
        assert "typed as 29.20 m" in watched.questions["log.csv"]
    assert watched.on(FOURTH)[:2] == [29.07, 7]
    imports.carry_out(imports.preview(watched.path, [watched.inbox / "log.csv"]), "night shift", keep_typed=False)
    assert watched.look() == [] and watched.last.waiting == () and watched.dam.record.days.peak_level.max() == 29.07


@pytest.mark.parametrize(("clock", "typed"), [(time(2), 29.51), (None, 29.3)])
def test_a_rounded_or_untimed_typed_level_stays_and_holds_nothing_up(watched, clock, typed):
    readings.type_reading(watched.dam, FOURTH, clock, {"level": typed}, "night shift", despite_doubts=True)
    watched.write("log.csv", HEAD + "2020-03-04 02:00,29.512,0,0\n2020-03-04 03:00,29.7,0,0\n")
    assert watched.look() == ["log.csv"] and watched.level == 29.7 and watched.last.waiting == ()
    assert typed in watched.dam.observations().value.tolist()


@pytest.mark.parametrize("totals", [(251, 252), (167, 168, 168), (502, 502, 503), (42, 42, 42, 43)])
def test_a_short_running_total_is_never_summed(watched, totals):
    rows = "".join(f"2020-03-04 0{hour}:00,29.{hour},{total},0\n" for hour, total in enumerate(totals, 1))
    watched.write("log.csv", HEAD + rows)  # under the header of a gauge that gave amounts
    assert watched.look() == ["log.csv"] and watched.level == 29 + len(totals) / 10
    assert math.isnan(watched.on(FOURTH)[1]) and "running total" in watched.questions["log.csv"]
    watched.bring(HEAD.replace("rain", "rain north") + rows)
    assert watched.on(FOURTH)[1] == 1


@pytest.mark.parametrize("reset", ["2000-01-01 00:05", "1970-01-01 00:05", "2020-03-01 00:05", "0000-00-00 00:05"])
def test_rows_after_a_clock_is_reset_are_named_and_land_on_no_day(watched, reset):
    watched.write("log.csv", hours(1, 12))
    watched.look()
    before = len(watched.dam.observations())
    grow(watched, f"{reset},29.9,30,0\n")
    assert "line 14" in watched.questions["log.csv"] and len(watched.dam.observations()) == before


def test_a_new_file_from_a_reset_clock_waits(watched):
    watched.write("next.csv", hours(1, 3).replace("2020-03-04", "2000-01-01"))
    assert watched.look() == [] and "clock may have been reset" in watched.questions["next.csv"]


def test_a_file_that_is_rewritten_right_wrong_and_right_ends_right(watched):
    for level in ("29.1", "29.25", "29.1"):
        (watched.inbox / "now.csv").write_text(f"{HEAD}2020-03-04 08:00,{level},0,0\n")
        assert watched.look() == ["now.csv"] and watched.level == float(level)
    watched.write("old copy.csv", f"{HEAD}2020-03-04 08:00,29.25,0,0\n")
    assert watched.look() == [] and watched.level == 29.1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("torn", ["2020-03-04 04:00,29.2020-03-04 04:30,29.04,1,0\n", "2020-03-04 04:00,29.04,1,0,7\n"])
def test_a_line_that_a_power_cut_tore_waits_alone(watched, torn, encoding):
    watched.write("log.csv", (hours(1, 3) + torn + hours(5, 7).removeprefix(HEAD)).encode(encoding))
    assert watched.look() == ["log.csv"] and watched.on(FOURTH)[:2] == [29.07, 6]
    assert "line 5" in watched.questions["log.csv"]


def test_the_zeros_that_a_power_cut_left_hold_nothing_up(watched):
    watched.write("log.csv", hours(1, 3) + "\0" * 51 + hours(4, 5).removeprefix(HEAD))
    assert watched.look() == ["log.csv"] and watched.level == 29.05 and not watched.questions


@pytest.mark.parametrize("dead", ["0", "ERR"])
def test_a_level_sensor_that_comes_back_is_read(watched, dead):
    rows = "".join(f"2020-03-04 0{hour}:00,{dead},0,0\n" for hour in range(1, 6))
    watched.write("log.csv", HEAD + rows + hours(6, 7).removeprefix(HEAD))
    assert watched.look() == ["log.csv"] and watched.level == 29.07


@pytest.mark.parametrize(("values", "rain"), [([251], 2), ([21, 21, 21.2, 22], 2), ([60], 62), ([21, 35, 12], 70)])
def test_the_first_rows_of_a_total_wait_and_those_of_a_cloudburst_do_not(watched, values, rain):
    watched.bring(hours(1, 2))
    rows = "".join(f"2020-03-04 0{hour}:00,29.1,{value},0\n" for hour, value in enumerate(values, 3))
    watched.write("log.csv", HEAD + rows)
    assert watched.look() == ["log.csv"] and watched.on(FOURTH)[:2] == [29.1, rain]


def test_a_total_is_not_summed_across_its_reset_or_from_a_file_for_each_row(watched):
    rows = [f"2020-03-04 0{hour}:00,29.1,{total},0\n" for hour, total in enumerate([502, 503, 0, 1, 62, 63], 1)]
    watched.write("log.csv", HEAD + "".join(rows[:4]))
    assert watched.look() == ["log.csv"] and math.isnan(watched.on(FOURTH)[1])
    for name, row in zip(("a.csv", "b.csv"), rows[4:], strict=True):
        watched.write(name, HEAD + row)
        watched.look()
    assert watched.on(FOURTH)[1] == 62 and "running total" in watched.questions["b.csv"]


def two_gauges(first_day, one, other):
    rows = enumerate(zip(one, other, strict=True), first_day)
    return "date,level,rain A,rain B\n" + "".join(f"2020-03-{day:02},29.2,{a},{b}\n" for day, (a, b) in rows)


def test_a_question_about_the_rain_does_not_hold_up_the_level(watched):
    watched.bring(two_gauges(4, [0], [0]))
    watched.write("log.csv", two_gauges(5, [40, 0, 9, 0, 0, 31.5, 0], [0, 25, 0, 44, 7, 0, 3]))
    assert watched.look() == ["log.csv"] and watched.on(date(2020, 3, 11))[0] == 29.2
    assert "same storms" in watched.questions["log.csv"]


def test_a_column_that_was_no_station_stays_none_in_a_short_file(watched):
    watched.bring(two_gauges(4, [0, 3, 40, 11, 0, 6], [0, 3, 43, 54, 51, 17]))
    watched.write("log.csv", two_gauges(10, [2], [8]))
    assert watched.look() == ["log.csv"] and watched.on(date(2020, 3, 10))[1] == 2
