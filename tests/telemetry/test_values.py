from datetime import date

import numpy as np
import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.app.output.exports import csv_text, readings_table
from damcbr.errors import InputError
from damcbr.series.merging import combine
from damcbr.telemetry.tables import read_table
from damcbr.telemetry.typed import parse_number
from tests.records import Read

NAN = float("nan")


def with_cell(field, cell):
    second = {"level": "28.7", "rain": "1.5", "gates": "2"} | {field: cell}
    return "date;level;rain;gates\n2019-04-20;28.6;0.5;0\n2019-04-21;" + ";".join(second.values()) + "\n"


def hourly(header, cells, first="2019-04-20"):
    hours = pd.date_range(first, periods=len(cells), freq="h")
    return f"time,{header}\n" + "".join(f"{hour},{cell}\n" for hour, cell in zip(hours, cells, strict=True))


def same(column, values):
    return column.tolist() == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize(
    ("field", "cell", "value"),
    [
        *[("level", cell, 1234.5) for cell in ("1,234.5", "1.234,5", "1 234,5", "1\u00a0234,5", "1'234.5", "1.2345e3")],
        *[("level", cell, -2.5) for cell in ("-2.5", "−2,5", "-2.5 m", "－２．５")],
        ("level", "0", 0),
        *[("rain", cell, 0) for cell in ("T", "Tr.", "trace", "NIL", "<0.1", "TTU")],
        *[("gates", cell, 0) for cell in ("Closed", "tutup", "fermées", "全閉", "none")],
        *[("gates", cell, 4) for cell in ("Gate 4", "4 gates", "4 gates open", "4.0", "Pintu 4", "4孔", "4 open")],
    ],
)
def test_cells_that_hold_a_value(read, field, cell, value):
    export = read(with_cell(field, cell))
    assert (export.days[field].iloc[1], export.findings) == (value, ())


@pytest.mark.parametrize(
    ("field", "cell"),
    [
        *[("level", cell) for cell in ("-9999", "-999.00", "-99.9", "9999", "999.9", "NAN", "--", "M", "#N/A", "inf")],
        *[("level", cell) for cell in ("about 28.7", "28.7.1", "28.7 psi", "28-29", "28.7 m?", "1e999", "70000")],
        *[("rain", cell) for cell in ("-1", "999", "8888", "2500", "-", "n/a")],
        *[
            ("gates", cell)
            for cell in ("NA", "-1", "1.5", "99", "500", "open", "Gate 1 & 2", "2/6", "Gate 2 closed", "Gate -1")
        ],
    ],
)
def test_cells_that_do_not_are_blank_and_quoted(read, field, cell):
    export = read(with_cell(field, cell))
    assert np.isnan(export.days[field].iloc[1])
    assert [(each.day, each.field, each.value) for each in export.findings] == [(date(2019, 4, 21), field, cell)]


def test_a_pool_may_stand_at_a_level_that_is_a_code_elsewhere(read):
    assert same(read("date,level\n2019-04-20,999.8\n2019-04-21,999.9\n").days["level"], [999.8, 999.9])


def test_other_columns_settle_a_thousands_mark(read):
    assert same(read("date;level;inflow\n2019-04-20;28,61;1.234\n").days["inflow"], [1234])


def test_a_station_that_failed_is_not_a_dry_one(read):
    export = read(
        "date,level,rain A,rain B\n2019-04-20,5,10,\n2019-04-21,5,10,4000\n2019-04-22,5,,\n2019-04-23,5,10,0\n"
    )
    assert same(export.days["rain"], [10, 10, NAN, 5])
    assert export.findings[0].series == "rain_b"


def test_a_day_given_twice(read, rows):
    export = read("date,level,rain,gates\n2019-04-20,28.6,,2\n2019-04-20,28.9,4,2\n")
    assert rows(export) == [("2019-04-20", None, 4, 2)]
    assert [each.value for each in export.findings] == ["28.6 / 28.9"]


def test_hours_become_days(read):
    cells = ["28.5,1,0"] * 10 + ["29.5,1,4"] + ["28.7,1,2"] * 12 + [",1,"] + ["28.8,0.5,1"] * 8
    export = read(hourly("level,rain,gates", cells))
    days = export.days[["level", "rain", "gates", "peak_level", "peak_gates", "part_level", "part_rain"]]
    assert same(days.iloc[0], [28.7, 24, 2, 29.5, 4, 0, 0])
    assert same(days.iloc[1], [28.8, 4, 1, 28.8, 1, 1, 1])
    assert "2019-04-21" in export.notes[0]


def test_an_hour_given_twice_is_not_summed_twice(read):
    text = hourly("level,rain", ["5,1"] * 24)
    assert same(read(text + text.partition("\n")[2]).days["rain"], [24])


def test_a_station_that_stopped_for_half_a_day_does_not_lower_the_mean(read):
    assert same(read(hourly("level,rain A,rain B", ["5,1,1"] * 60 + ["5,1,"] * 12)).days["rain"], [24, 24, 24])


def test_a_daily_total_on_hourly_rows_is_not_summed(read):
    assert same(read(hourly("level,rain today", [f"5,{hour}" for hour in range(24)])).days["rain"], [23])


@pytest.mark.parametrize("header", ["cumulative rain", "rain"])
def test_a_running_total_gives_its_rises(read, header):
    rain = [0, 5, 0, 0, 12, 3, 0, 0, 7, 0, 1, 0]
    body = "".join(f"2019-04-{10 + day},5,{2000 + total}\n" for day, total in enumerate(np.cumsum(rain)))
    export = read(f"date,level,{header}\n{body}2019-04-22,5,4\n2019-04-25,5,30\n")
    assert same(export.days["rain"], [NAN, *rain[1:], 4, NAN])
    assert "running total" in export.notes[0]


def test_files_combine_by_the_rule_for_a_day_given_twice(read, rows):
    first = read("date,level,gates\n2019-04-21,28.7,2\n2019-04-22,28.8,2\n")
    second = read("date,level,rain\n2019-04-20,28.6,1\n2019-04-21,28.7,2\n2019-04-22,28.9,3\n")
    both = Read(combine([first, second]))
    assert rows(both) == [("2019-04-20", 28.6, 1, None), ("2019-04-21", 28.7, 2, 2), ("2019-04-22", None, 3, 2)]
    assert [(each.field, each.value) for each in both.findings] == [("level", "28.8 / 28.9")]


def test_a_whole_day_replaces_a_part_of_it(read, rows):
    morning, whole = (
        read(hourly("level,rain", [f"{29 + hour / 100},1" for hour in range(hours)])) for hours in (8, 24)
    )
    both = Read(combine([morning, whole]))
    assert (rows(both), both.findings, both.days["part_rain"].tolist()) == ([("2019-04-20", 29.23, 24, None)], (), [0])


def test_different_dams_do_not_combine(read):
    with pytest.raises(InputError, match="Upper, Lower"):
        combine([read(f"dam,date,level\n{dam},2019-04-20,5\n") for dam in ("Upper", "Lower")])


def test_readings_csv(write):
    dam = open_dam(write("date,level,rain,gates\n2019-04-21,28.7,,\n2019-04-20,28.6,1.5,2\n"))
    assert (
        csv_text(readings_table(dam)) == "date,water_level,rainfall,gates\n2019-04-20,28.6,1.5,2\n2019-04-21,28.7,,\n"
    )


@pytest.mark.parametrize(
    ("text", "value"), [(" 29.42 ", 29.42), ("29,425", 29.425), ("-3", -3), ("1,234.5", 1234.5), (" ", None)]
)
def test_typed_numbers(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["high", "nan", "inf", "1e999", "1.2.3", "29 m"])
def test_typed_text_that_is_no_number(text):
    with pytest.raises(InputError, match="not a number"):
        parse_number(text)


@pytest.mark.parametrize(
    "text",
    [
        "size,region,label\n1.5,NA,a\n?,?,b\n2,EU,\n",
        "A survey\n\nsize;region;label\ncm;;\n1,5;NA;a\nNA;;b\n2; EU;?\n;;\n",
    ],
)
def test_any_table(write, text):
    right = pd.DataFrame({"size": [1.5, NAN, 2], "region": ["NA", None, "EU"], "label": ["a", "b", None]})
    pd.testing.assert_frame_equal(read_table(write(text)), right)


def test_a_table_keeps_first_rows_that_hold_no_number(write):
    assert read_table(write("colour,shape\nred,round\ngreen,long\n")).shape == (2, 2)
    assert read_table(write("size,shape\n?,round\n2,long\n3,long\n")).shape == (3, 2)


def test_text_at_the_end_of_a_long_column_of_numbers(read):
    export = read(hourly("level,rain", ["28.771,1"] * 299_999 + ["NA,T"], first="1980-01-01") + "Total,,299999\n")
    assert (len(export.days), set(export.days["level"]), export.days["rain"].iloc[-1]) == (12_500, {28.771}, 23)
