"""Readings within a day: midnight, means over time, and slips among the levels."""

from datetime import date, time

import numpy as np
import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.app.intake import readings
from damcbr.app.intake.doubts import Doubt
from damcbr.app.intake.observations import observations_frame
from damcbr.quantities import MEASURED
from damcbr.telemetry.frames import read_frame
from damcbr.telemetry.observations import DAY, SeriesKey
from damcbr.telemetry.reader import read_file
from tests.desk import DAYS, HEAD, Desk, hours


def clocks(export):
    return {tuple((series.times % DAY).tolist()) for series in export.observations.values()}


def logger(levels, every="h", **others):
    index = pd.date_range("2020-03-01", periods=len(levels), freq=every, name="date")
    return pd.DataFrame({"level": np.round(levels, 2), "rain": 0.0, **others}, index)


@pytest.mark.parametrize(
    ("stamps", "right"),
    [
        (["2020-03-01 22:00", "2020-03-02 00:00"], (22 * DAY // 24, 1)),
        (["2020-03-02 00:00"], (1,)),
        (["2020-03-01 00:00", "2020-03-02 00:00"], (0, 0)),
        (["2020-03-02"], (0,)),
        (["2020-03-01", "2020-03-02", "2020-03-03 12:00", "2020-03-04 00:00"], (0, 0, DAY // 2, 1)),
    ],
)
def test_midnight_is_a_time_for_every_quantity_unless_the_file_is_daily(tmp_path, stamps, right):
    (file := tmp_path / "in.csv").write_text("date,level,rain,gates,inflow\n" + ",29,1,0,5\n".join([*stamps, ""]))
    assert clocks(read_file(file)) == {right}


def test_a_frame_of_one_midnight_is_timed_for_a_dam_whose_readings_are():
    assert clocks(read_frame(logger([29]))) == {(0,)}
    assert clocks(read_frame(logger([29]), timed=True)) == {(1,)}


def test_typed_and_filed_midnights_and_whole_days_read_back_from_an_export(tmp_path):
    desk = Desk(tmp_path)
    desk.bring(HEAD + DAYS)
    desk.bring(hours(0, 22))
    readings.type_reading(desk.dam, date(2020, 3, 5), time(), {each.name: 29.0 for each in MEASURED[:2]}, "night")
    observations_frame(desk.dam.sourced(), exact=True).to_csv(tmp_path / "out.csv", index=False)
    again = read_file(tmp_path / "out.csv").observations
    assert again[SeriesKey("level")].times[-1] % DAY == 1
    for key, own in desk.dam.sourced().items():
        np.testing.assert_equal(again[key].times, own.series.times)


def test_a_days_flow_is_its_mean_over_time_up_to_midnight():
    times = ["01 21:00", "02 00:00", "02 12:00", "02 12:30", "02 13:00", "03 00:00", "03 06:00"]
    index = pd.DatetimeIndex([f"2020-03-{each}" for each in times])
    dam = open_dam(pd.DataFrame({"level": 29.0, "inflow": [10, 40, 20, 500, 500, 44, 7]}, index))
    assert dam.readings.inflow.tolist() == pytest.approx([25, (12 * 20 + 500 + 11 * 44) / 24, 7])


def test_the_hour_that_ends_at_midnight_is_the_day_befores_and_counts_once(tmp_path):
    desk, rows = Desk(tmp_path), "2020-03-01 23:00,29,9\n2020-03-02 00:00,29,31\n2020-03-02 01:00,29,5\n"
    for header in ("Hour ending", "time"):
        desk.bring(f"{header},level,rain\n{rows}")
        assert desk.dam.readings.rainfall.tolist() == [40, 5]


@pytest.mark.parametrize("slip", [28.5, 29.0, 34.0, 19.6])
@pytest.mark.parametrize("every", ["10min", "h"])
def test_a_day_that_ends_in_a_slip_takes_its_last_believable_level(slip, every):
    dam = open_dam(logger([*np.linspace(29.2, 29.6, 41), slip], every))
    assert dam.record.days[["level", "peak_level"]].iloc[-1].tolist() == [29.6, 29.6]
    assert [(float(found.value), found.is_kept) for found in dam.record.readings.findings] == [(slip, False)]


def test_a_sudden_rise_is_believed_when_it_goes_on():
    dam = open_dam(logger([*[29.0] * 30, 31, 33]))
    assert dam.record.days.level.iloc[-1] == 33


@pytest.mark.parametrize("rising", [3, 12, 24, 40])
def test_a_steady_steep_rise_in_dry_weather_is_a_flood(rising):
    calm = 29 + np.arange(20 * 24) / 2000
    dam = open_dam(logger([*calm, *(calm[-1] + 0.3 * np.arange(1, rising + 1))]))
    assert dam.record.days.level.iloc[-1] == pytest.approx(29.24 + 0.3 * rising)
    assert not dam.record.readings.findings


def test_a_real_flood_is_neither_set_aside_nor_doubted(reference_data):
    record = pd.read_csv(reference_data / "hourly" / "ban_ve.csv", index_col="time", parse_dates=True)
    for until in ("2025-07-22 18:00", "2025-07-22 23:00", "2025-07-23 09:00", "2025-07-25"):
        found = open_dam(record.loc[:until].assign(rainfall=0.0)).record.readings.findings
        assert not [each for each in found if each.field == "level" and each.day >= date(2025, 7, 22)]


@pytest.mark.parametrize(("clock", "level"), [(time(11), 28.1), (time(11), 29.9), (time(5, 30), 29.6)])
def test_a_typed_level_is_doubted_by_the_readings_just_before_it(tmp_path, clock, level):
    desk, day = Desk(tmp_path), date(2020, 3, 4)
    desk.bring(hours(0, 10))
    with pytest.raises(Doubt, match="the last good level"):
        readings.type_reading(desk.dam, day, clock, {"level": level}, "day shift")
    readings.type_reading(desk.dam, day, clock, {"level": level}, "day shift", despite_doubts=True)
    assert desk.on(day)[0] == (level if clock.hour > 10 else 29.1)
