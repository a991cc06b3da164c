"""Offsets from UTC, eras, and the time of a download beside that of the reading."""

import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.app.intake import imports
from damcbr.app.project import settings
from damcbr.notices import Code
from tests.desk import Desk

START = pd.Timestamp("2023-01-17 18:00", tz="UTC")


def export(first, last, zone):
    stamps = [(START + pd.Timedelta(hours=hour)).tz_convert(zone) for hour in range(first, last + 1)]
    return "time,level,rain\n" + "".join(f"{stamp.isoformat().replace('+00:00', 'Z')},29,1\n" for stamp in stamps)


def times_in(dam):
    return dam.observations().query("quantity == 'water_level'").time.astype(str).tolist()


@pytest.mark.parametrize("zone", ["America/Santiago", "Europe/Rome", "Asia/Kolkata"])
def test_exports_on_two_clocks_count_each_hour_once(tmp_path, zone):
    desk = Desk(tmp_path)
    desk.bring(export(0, 9, zone))
    done = desk.bring(export(5, 14, "UTC"))
    assert Code.NO_TIME_ZONE in [notice.code for notice in done.effect.notices]
    (tmp_path / "whole.csv").write_text(export(0, 14, zone))
    pd.testing.assert_frame_equal(desk.dam.readings, open_dam(tmp_path / "whole.csv").readings)


def test_two_clocks_in_files_given_together_or_in_one(tmp_path):
    texts = export(0, 9, "Asia/Manila"), export(5, 14, "UTC")
    files = [tmp_path / name for name in ("a.csv", "b.csv", "both.csv")]
    for file, text in zip(files, [*texts, "".join(texts)], strict=True):
        file.write_text(text)
    imports.carry_out(imports.preview(tmp_path / "dam.damcbr", files[:2]), "day shift")
    assert Desk(tmp_path).dam.readings.rainfall.tolist() == open_dam(files[2]).readings.rainfall.tolist() == [15]


def test_a_forecast_in_utc_never_sets_the_clock_of_the_readings(tmp_path):
    desk = Desk(tmp_path)
    desk.bring("issued,time,rainfall\n2023-01-17T12:00Z,2023-01-17T18:00Z,5\n2023-01-17T12:00Z,2023-01-18T00:00Z,9\n")
    desk.bring(export(0, 0, "Asia/Manila"))
    assert times_in(desk.dam) == ["2023-01-18 02:00:00"]


def test_summer_time_in_the_next_file_stays_as_written(tmp_path):
    desk = Desk(tmp_path)
    for stamp in ("2023-03-26T01:00+01:00", "2023-03-26T03:00+02:00"):
        desk.bring(f"time,level\n{stamp},29\n")
    assert times_in(desk.dam) == ["2023-03-26 01:00:00", "2023-03-26 03:00:00"]


@pytest.mark.parametrize("zone", ["Asia/Ho_Chi_Minh", "+07:00", "UTC+7"])
@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("time", "2023-01-17T18:30:00Z"),
        ("time", "2023-01-17 15:30-03:00"),
        ("time", "2023-01-17 18:30 UTC"),
        ("time", "1673980200"),
        ("time", "2023-01-17 13:30 EST"),
        ("time", "1/17/2023 11:30 AM PDT"),
        ("time", "Wed Jan 18 03:30:00 KST 2023"),
        ("time", "2023年1月18日 03:30 JST"),
        ("time", "2023-01-18 01:30 ICT"),
        ("Time (MYT)", "2023-01-18 02:30"),
        ("Time zone: CET\ntime", "2023-01-17 19:30"),
        ("time,tz_cd", "2023-01-17 14:30,EDT"),
        ("Time (UTC+8)", "2023-01-18 02:30 CST"),
        ("Time (UTC)", "2023-01-17 18:30"),
        ("Time GMT+08:00", "2023-01-18 02:30"),
        ("time", "2023-01-18 01:30"),
    ],
)
def test_times_with_an_offset_are_turned_into_the_dams_zone(write, zone, header, cell):
    assert times_in(open_dam(write(f"{header},level\n{cell},29\n"), time_zone=zone)) == ["2023-01-18 01:30:00"]


def named(first, last, zone):
    stamps = [(START + pd.Timedelta(hours=hour)).tz_convert(zone) for hour in range(first, last + 1)]
    return "time,level,rain\n" + "".join(f"{stamp:%Y-%m-%d %H:%M %Z},29,1\n" for stamp in stamps)


def test_exports_under_two_names_count_each_hour_once(tmp_path):
    desk = Desk(tmp_path)
    desk.bring(named(0, 9, "Asia/Seoul"))
    desk.bring(named(5, 14, "America/New_York"))
    assert desk.dam.readings.rainfall.tolist() == [15]


def test_a_name_of_several_zones_waits_for_the_dams_zone_only_where_it_matters(tmp_path):
    desk = Desk(tmp_path)
    desk.bring(named(0, 5, "Asia/Manila"))
    desk.bring(named(3, 9, "Asia/Manila"))
    with pytest.raises(InputError, match="Set the dam's time zone"):
        desk.bring(named(5, 14, "UTC"))
    settings.change_settings(desk.dam, {"time_zone": "Asia/Manila"}, "day shift")
    desk.bring(named(5, 14, "UTC"))
    desk.bring(named(12, 16, "Asia/Manila"))
    assert desk.dam.readings.rainfall.tolist() == [17]
    with pytest.raises(InputError, match='"IST" stands for several'):
        desk.bring(named(17, 18, "Asia/Kolkata"))


@pytest.mark.parametrize("zone", [{}, {"time_zone": "America/Los_Angeles"}])
def test_a_column_of_names_may_turn_to_summer_time(write, zone):
    file = write("time,tz_cd,level\n2023-03-12 01:00,PST,29\n2023-03-12 03:00,PDT,29\n")
    assert times_in(open_dam(file, **zone)) == ["2023-03-12 01:00:00", "2023-03-12 03:00:00"]


def test_a_frame_is_turned_too_but_dates_and_the_repeated_hour_lose_nothing(write):
    frame = pd.DataFrame({"level": [29.0]}, pd.DatetimeIndex([START]))
    assert times_in(open_dam(frame, time_zone="Asia/Manila")) == ["2023-01-18 02:00:00"]
    days = write("date,level\n2023-01-17T00:00:00Z,29\n2023-01-18T00:00:00Z,29\n")
    assert open_dam(days, time_zone="America/Lima").readings.index.day.tolist() == [17, 18]
    night = write("time,level,rain\n" + "".join(f"2023-10-29T0{hour}:00Z,29,1\n" for hour in range(4)))
    assert open_dam(night, time_zone="Europe/Rome").readings.rainfall.tolist() == [4]


def test_a_zone_that_is_set_later_never_doubles_what_was_imported(tmp_path):
    desk = Desk(tmp_path)
    desk.bring(export(0, 3, "UTC"))
    with pytest.raises(InputError, match="such as Asia/Manila"):
        settings.change_settings(desk.dam, {"time_zone": "Manila"}, "day shift")
    settings.change_settings(desk.dam, {"time_zone": "Asia/Manila"}, "day shift")
    with pytest.raises(InputError, match="would count twice"):
        desk.bring(export(0, 4, "UTC"))
    imports.undo_last_import(desk.dam, "day shift")
    desk.bring(export(0, 4, "UTC"))
    assert times_in(desk.dam)[0] == "2023-01-18 02:00:00"


@pytest.mark.parametrize(
    ("header", "cell", "day"),
    [
        ("日期(民國)", "98/08/14", "2009-08-14"),
        ("Date (ROC)", "0980814", "2009-08-14"),
        ("日期", "112.08.14", "2023-08-14"),
        ("年(民國),月,日", "98,8,14", "2009-08-14"),
        ("日付", "R5.8.14", "2023-08-14"),
        ("日付", "令和元年10月12日", "2019-10-12"),
        ("日付(令和)", "5/8/14", "2023-08-14"),
    ],
)
def test_years_of_an_era(read, rows, header, cell, day):
    assert rows(read(f"{header},水位\n{cell},29\n"))[0][0] == day


def test_a_yearbook_in_an_era(read, rows):
    assert rows(read("令和4年 貯水位 (m)\n日,4月,5月,6月\n1,29,30,31\n"))[0][0] == "2022-04-01"


@pytest.mark.parametrize(
    ("headers", "row"),
    [
        ("fetched_at,time", "2023-01-1{0} 09:05,2023-01-1{0} 07:00"),
        ("Timestamp,Observed", "2023-01-1{0} 09:05,2023-01-1{0} 07:00"),
        ("timestamp,date,time", "2023-01-1{0} 09:05,2023-01-1{0},07:00"),
        ("date,time,observation time", "2023-01-1{0},09:05,07:00"),
        ("timestamp,date", "2023-01-20 09:05,2023-01-1{0} 07:00"),
    ],
)
def test_the_time_of_the_reading_wins_over_that_of_the_download(write, headers, row):
    file = write(f"{headers},level\n" + "".join(f"{row.format(day)},29\n" for day in (7, 8)))
    assert times_in(open_dam(file)) == ["2023-01-17 07:00:00", "2023-01-18 07:00:00"]
