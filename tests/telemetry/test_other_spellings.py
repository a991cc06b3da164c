"""Units, times and forecasts that a file states in a less usual place or way."""

import pandas as pd
import pytest

from damcbr.errors import InputError
from damcbr.quantities import LEVEL, STORAGE
from damcbr.series.forecasts import forecast_table
from damcbr.telemetry.curves import parse_curve
from damcbr.telemetry.observations import SeriesKey, clock_times
from damcbr.telemetry.options import Ambiguity, ReadOptions
from damcbr.telemetry.reader import read_file

HOURS = pd.date_range("2019-04-20 01:00", periods=48, freq="h")
LAST_HOUR_OF_THE_FIRST_DAY = [9 if hour == 23 else 0 for hour in range(48)]
VALID = pd.date_range("2019-04-20 12:00", periods=6, freq="6h")


def csv(columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    "header", ["outflow_sfd", "outflow kcms", "Outflow in Thousands", "Outflow_ftｳ_s", "Rain (Tips)"]
)
def test_a_unit_that_is_not_understood_is_asked_about_wherever_it_stands(read, header):
    with pytest.raises(Ambiguity, match="not understood"):
        read(f"date,level,{header}\n2019-04-20,5,2\n")


@pytest.mark.parametrize(
    ("header", "flow"),
    [("outflow_ML_d", 2 / 86.4), ("Outflow (Mcft/day)", 0.65548), ("outflow_main", 2), ("outflow_avg", 2)],
)
def test_a_flow_in_a_volume_for_each_period(read, header, flow):
    days = read(f"date,level (m),{header}\n2019-04-20,5,2\n").days
    assert days["outflow"].tolist() == [pytest.approx(flow, rel=1e-4)]


@pytest.mark.parametrize(
    "header", ["Level (m),Water surface area (m2),Volume (hm3)", "Pool level,Pool area,Pool volume"]
)
def test_an_area_of_the_pool_is_not_its_level(header):
    assert parse_curve(f"{header}\n70,2,18", [(LEVEL, STORAGE)]) == ((70, 18),)


def test_a_table_in_feet_is_not_taken_to_be_otherwise_metric():
    with pytest.raises(InputError, match="names no unit"):
        parse_curve("Elevation (ft),Storage\n100,10000", [(LEVEL, STORAGE)])


@pytest.mark.parametrize(
    ("title", "times", "rain"),
    [
        ("", {"TIMESTAMP_END": HOURS}, "rain"),
        ("", {"From": HOURS - pd.Timedelta("1h"), "To": HOURS}, "rain"),
        ("", {"time": HOURS}, "Rain, preceding hour"),
        ("For the hour ending at the time shown\n", {"time": HOURS}, "rain"),
        ("", {"date": (HOURS - pd.Timedelta("1h")).date, "time": HOURS.strftime("%H:%M")}, "rain"),
        ("", {"time": [f"{end - pd.Timedelta('1h'):%Y-%m-%d %H:%M}-{end:%H:%M}" for end in HOURS]}, "rain"),
    ],
    ids=["end", "from and to", "in the rain's header", "in the title", "00:00 after 23:00 of its date", "a range"],
)
def test_the_hour_that_ends_at_midnight_belongs_to_its_own_day(read, title, times, rain):
    days = read(title + csv(times | {"level": 5, rain: LAST_HOUR_OF_THE_FIRST_DAY})).days
    assert days["rain"].tolist() == [9, 0]


@pytest.mark.parametrize(
    ("title", "zone", "hour"),
    [
        ("All times in UTC\n", {}, 8),
        ("", {"tz": "UTC"}, 8),
        ("", {"UTC offset": "+02:00"}, 6),
        ("Export time zone: UTC\n", {}, 1),
    ],
)
def test_an_offset_in_the_title_or_in_a_column(write, title, zone, hour):
    export = read_file(write(title + csv({"time": HOURS[:3], "level": 5} | zone)), ReadOptions(time_zone="+07:00"))
    assert clock_times(export.observations[SeriesKey("level")].times)[0].item().hour == hour


@pytest.mark.parametrize(
    ("title", "dates", "first"),
    [
        ("民國98年 水庫日報\n", ["98/08/14", "98/08/15"], "2009-08-14"),
        ("", ["99/12/31", "100/01/01"], "2010-12-31"),
        ("", ["令6.6.14", "令6.6.15"], "2024-06-14"),
        ("Showa Dam\n", ["14/06/24", "15/06/24"], "2024-06-14"),
    ],
)
def test_an_era_that_only_the_title_or_the_run_of_years_shows(read, title, dates, first):
    assert read(title + csv({"日期": dates, "水位": 5})).days.index[0] == pd.Timestamp(first)


def test_hours_across_on_a_clock_of_twelve(read):
    assert read("Rain (mm)\ndate,6am,12pm,6 PM,12am\n2019-04-20,1,2,3,4\n", need_level=False).days["rain"].tolist() == [
        10
    ]


@pytest.mark.parametrize("lift", ["Gate {} opening (%)", "Gate {}"])
def test_a_shut_gate_reads_a_little_in_any_unit(read, lift):
    shut, opened = (0.2, 30) if "%" in lift else (-0.003, 0.5)
    columns = {lift.format(1): [shut, opened, opened], lift.format(2): [abs(shut), shut, opened]}
    assert read(csv({"date": pd.date_range("2019-04-20", periods=3), "level": 5} | columns)).days["gates"].tolist() == [
        0,
        1,
        2,
    ]


@pytest.mark.parametrize("issued", ["made at", "TOF", "発表時刻"])
def test_a_stamp_that_stands_still_beside_valid_times_is_their_issue(write, issued):
    file = write(csv({issued: "2019-04-20 06:00", "valid time": VALID, "rain": [2, 10, 30, 0, 5, 1]}))
    assert forecast_table(read_file(file, need_level=False).observations).value.sum() == 48


def test_a_forecast_that_never_falls_is_summed_only_if_its_column_is_named(write):
    file = write(csv({"issued": "2019-04-20 06:00", "valid time": VALID, "rain": [2, 12, 42, 42, 47, 48]}))
    with pytest.raises(Ambiguity, match="running total"):
        read_file(file, need_level=False)
    named = read_file(file, ReadOptions(columns=(("rainfall", "rain"),)), need_level=False)
    assert forecast_table(named.observations).value.sum() == 193


def test_rain_under_the_title_of_a_forecast_is_no_reading(read):
    with pytest.raises(InputError, match="calls this a forecast"):
        read("7 day rainfall forecast\n" + csv({"time": VALID, "rain": 1}), need_level=False)
    assert len(read("River Forecast Center, rainfall\n" + csv({"time": VALID, "rain": 1}), need_level=False).days) == 2


@pytest.mark.parametrize(("mark", "days"), [("ECMWF forecast", 2), ("3-day forecast", 2), ("rain forecast", 3)])
def test_a_row_may_name_the_model_or_the_lead_of_its_forecast(read, mark, days):
    assert len(read(f"date,level,note\n2019-04-20,5,\n2019-04-21,5,\n2019-04-22,6,{mark}\n").days) == days


def forecast_of(file, **options):
    return forecast_table(read_file(file, ReadOptions(**options), need_level=False).observations)


def test_an_outflow_is_no_month(read):
    days = read("date,level,outflow\nSensor,6,23\nUnit,m,kcfs\n2019-04-20,5,2\n").days
    assert days["outflow"].tolist() == [pytest.approx(56.63, abs=0.01)]


@pytest.mark.parametrize(
    ("title", "header"),
    [
        ("", "level x100,outflow"),
        ("", "level in tenths,outflow"),
        ("Outflow: sfd\n", "level,outflow"),
        ("Levels in m. Flows in Sfd.\n", "level,outflow"),
    ],
)
def test_a_scale_or_a_unit_outside_brackets_is_not_passed_over(read, title, header):
    with pytest.raises(Ambiguity, match="not understood"):
        read(f"{title}date,{header}\n2019-04-20,5,2\n")


@pytest.mark.parametrize(
    "columns",
    [
        {"HE": (HOURS.hour - 1) % 24 + 1},
        {"from": (HOURS - pd.Timedelta("1h")).strftime("%H:%M"), "to": HOURS.strftime("%H:%M")},
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_end_of_each_hour_in_a_column_of_its_own(read, columns, order):
    table = pd.DataFrame({"date": (HOURS - pd.Timedelta("1h")).date, **columns, "rain": LAST_HOUR_OF_THE_FIRST_DAY})
    assert read(csv(table[::order]), need_level=False).days["rain"].tolist() == [9, 0]


@pytest.mark.parametrize(
    "text",
    [
        "Date,Level 07:00,Level 19:00,Rain 07:00,Rain 19:00\n2019-04-20,5,6,1,2\n",
        "Date,Level (m),,Rain (mm),\n,7 AM,7 PM,7 AM,7 PM\n2019-04-20,5,6,1,2\n",
        "Date,Level 07:00,Level 19:00,Rain 07:00,Rain 19:00\n,cm,cm,mm,mm\n2019-04-20,500,600,1,2\n",
        "Date,Item,07:00,19:00\n2019-04-20,Level,5,6\n,Rain,1,2\n",
        "日期,水位,雨量\n1080420,6,3\n",
    ],
)
def test_a_day_of_level_and_rain_in_other_layouts(read, rows, text):
    assert rows(read(text)) == [("2019-04-20", 6, 3, None)]


@pytest.mark.parametrize(
    ("header", "observed", "forecast", "legend"),
    [
        ("type", "Observé", "Prévu", ""),
        ("type", "Observed", "Forecast from the morning run", ""),
        ("source", "gauge", "GFS", ""),
        ("observed", "yes", "no", ""),
        ("mark", "", "P", "P = predicted\n"),
    ],
)
def test_a_row_is_a_forecast_by_the_other_rows_or_by_a_legend(read, header, observed, forecast, legend):
    text = f"date,level,{header}\n2019-04-20,5,{observed}\n2019-04-21,6,{forecast}\n{legend}"
    assert read(text).days["level"].tolist() == [5]


def test_a_provisional_reading_is_no_forecast(read):
    assert len(read("date,level,type\n2019-04-20,5,Observed\n2019-04-21,6,Provisional\n").days) == 2


@pytest.mark.parametrize(
    ("title", "columns"),
    [
        ("5 day forecast, issued 20 Apr 2019 06:00\n", {"time": VALID}),
        ("# GFS run 2019-04-20 06:00\n", {"lead (h)": range(6, 42, 6)}),
        ("", {"time": "2019-04-20 06:00", "step (h)": range(6, 42, 6)}),
        ("", {"issued": "2019-04-20 06:00", "lead": [f"{end - 6}-{end} h" for end in range(6, 42, 6)]}),
    ],
)
def test_the_issue_and_the_lead_in_other_places(write, title, columns):
    table = forecast_of(write(title + csv(columns | {"rain": [2, 10, 30, 0, 5, 1]})))
    assert table.value.tolist() == [2, 10, 30, 0, 5, 1] and table.end.tolist() == VALID.tolist()


@pytest.mark.parametrize(
    ("columns", "members", "total"),
    [
        ({"rain_m1": 1, "rain_m2": 2, "rain_m3": 3}, 3, 36),
        ({"rain 1": 1, "rain 2": 2}, 2, 18),
        ({"rain p10": 1, "rain p50": 2, "rain p90": 9}, 1, 12),
        ({"tp (mm)": [2, 12, 42, 42, 47, 48]}, 1, 48),
        ({"PRATE (kg m-2 s-1)": 0.001}, 1, 129.6),
    ],
)
def test_the_columns_of_a_weather_model(write, columns, members, total):
    table = forecast_of(write(csv({"issued": "2019-04-20 06:00", "valid time": VALID} | columns)))
    assert (table.member.nunique(), table.value.sum()) == (members, pytest.approx(total))


def test_a_rate_that_names_no_unit_is_by_the_hour(write):
    file = write(csv({"issued": "2019-04-20 06:00", "valid time": VALID, "rain rate": 2}))
    assert forecast_of(file, columns=(("rainfall", "rain rate"),)).value.sum() == 72


@pytest.mark.parametrize(
    "text",
    [
        "Level (m),Area (ha),Storage (hm3),Remark\n70,,18,\n72,3,22,full\nSurveyed in 2019\n",
        "RL,Spread (sq km),Incremental volume (hm3),Volume (hm3)\n70,2,18,18\n72,3,4,22\n",
    ],
)
def test_a_table_of_storage_among_other_columns_and_notes(text):
    assert parse_curve(text, [(LEVEL, STORAGE)]) == ((70, 18), (72, 22))
