"""Files that look plain, and are easily read wrongly."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest

from damcbr.errors import InputError
from damcbr.telemetry.options import Ambiguity

NAN = float("nan")


def series(header, cells, step="h", first="2019-04-20"):
    times = pd.date_range(first, periods=len(cells), freq=step)
    return f"time,{header}\n" + "".join(f"{when},{cell}\n" for when, cell in zip(times, cells, strict=True))


def same(column, values):
    return column.tolist() == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize(
    "text",
    [
        "date,level,unit,rain,unit\n2019-04-20,100,ft,2,in\n",
        "date,rain_unit,level_unit,level,rain\n2019-04-20,inches,feet,100,2\n",
        "Fecha;Nivel;Unidad;Lluvia (mm)\n2019-04-20;3048;cm;50,8\n",
        "date,level,rain (mm),units\n2019-04-20,100,50.8,FT\n",
        "Levels in feet, rain in inches\ndate,level,rain\n2019-04-20,100,2\n",
        "Level (ft) and rainfall (in)\ndate,level,rain\n2019-04-20,100,2\n",
        "Units: feet, inches\ndate,level,rain\n2019-04-20,100,2\n",
        "# Parameter: pool elevation\n# Unit: ft\n# Precipitation, total, inches\ndate,level,rain\n2019-04-20,100,2\n",
        "Wasserstand in cm, Niederschlag in 0,1 mm\nDatum;Pegel;Regen\n2019-04-20;3048;508\n",
        "Rain unit,in\ndate,level (m),rain\n2019-04-20,30.48,2\n",
        "Rainfall in cm\ndate,level (m),rain\n2019-04-20,30.48,5.08\n",
        "Levels in metres; rain in mm; crest at 120 ft\ndate,level,rain\n2019-04-20,30.48,50.8\n",
        "Level in mm\ndate,level,rain\n2019-04-20,30480,50.8\n",
    ],
)
def test_a_unit_counts_wherever_it_stands(read, rows, text):
    assert rows(read(text)) == [("2019-04-20", 30.48, 50.8, None)]


def test_a_title_over_a_table_with_no_header(read, rows):
    export = read("Lake height (feet)\n\n2019-04-20,100\n", columns=(("water_level", "column 2"),))
    assert rows(export)[0][1] == 30.48


@pytest.mark.parametrize(
    "title", ["Levels in feet until May\nLevels in metres since", "Elevation (ft): 620", "Level at Kaki Bukit"]
)
def test_a_title_that_leaves_the_unit_in_doubt_is_a_question(read, title):
    with pytest.raises(Ambiguity, match="unit"):
        read(f"{title}\ndate,level\n2019-04-20,100\n")


WIDE = "date;level;rain;gates;temperature\n"
FULL = "2019-04-18;28.5;12.5;1;14.5\n2019-04-19;28.6;0;2;15.5\n"


def test_rows_that_leave_out_their_last_cells(read, rows):
    export = read(WIDE + "2019-04-16;28.3\n2019-04-17;28.4;3\n" + FULL + "2019-04-20;28.7;1.5;2\n")
    assert [row[1:] for row in rows(export)] == [
        (28.3, None, None),
        (28.4, 3, None),
        (28.5, 12.5, 1),
        (28.6, 0, 2),
        (28.7, 1.5, 2),
    ]


@pytest.mark.parametrize("short", ["2019-04-16;0;1;14.0\n2019-04-17;3;1;14.1\n", "2019-04-17;28.4;1;14.1\n"])
def test_short_rows_whose_values_shift_are_refused(read, short):
    with pytest.raises(InputError, match="line 2 has 4"):
        read(WIDE + short + FULL)


APRIL = "April 2019,,\ndate,level,rain\n,m,mm\n2019-04-30,28.5,1\n"


@pytest.mark.parametrize(
    "may", ["May 2019,,\ndate,level,rain\n,m,mm\n2019-05-01,28.6,2\n", "\ndate,rain,level\n2019-05-01,2,28.6\n"]
)
def test_months_that_were_pasted_together(read, rows, may):
    assert rows(read(APRIL + may)) == [("2019-04-30", 28.5, 1, None), ("2019-05-01", 28.6, 2, None)]


@pytest.mark.parametrize("head", ["date,level (ft),rain\n", "date,level,rain\n,ft,mm\n"])
def test_a_pasted_month_in_another_unit_is_refused(read, head):
    with pytest.raises(InputError, match="header comes again"):
        read(f"{APRIL}{head}2019-05-01,94,2\n")


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("Time", (0, 1500, 43000, 233000)),
        ("Hora (hhmmss)", ("000000", "001500", "043000", "233000")),
        ("Uhrzeit", (0, 15, 430, 2330)),
        ("Local time", (0, 0.0104167, 0.1875, 0.9791667)),
    ],
)
def test_times_without_colons(read, header, times):
    export = read(f"Date,{header},level\n" + "".join(f"20190420,{clock},5\n" for clock in times))
    (levels,) = export.observations.values()
    assert (levels.times % 86_400_000 // 60_000).tolist() == [0, 15, 270, 1410]


def test_a_time_of_five_digits_is_no_serial_date(read, rows):
    assert rows(read("Year,Month,Day,Time,level\n2019,4,20,43000,5\n2019,4,20,50000,6\n")) == [
        ("2019-04-20", 6, None, None)
    ]


def test_iso_dates_that_give_way_to_others_far_down(read):
    hours = pd.date_range("1995-06-01", periods=200_048, freq="h")
    cells = [*hours[:200_000].astype(str), *hours[200_000:].strftime("%d/%m/%Y %H:%M")]
    export = read("date,level\n" + ",5\n".join(cells) + ",5\n")
    assert export.date_order == "day-first" and export.days.index[-1] == hours[-1].normalize()


@pytest.mark.parametrize("header", ["rain", "Rain detected", "Lluvia", "rain rate (mm/h)", "rain (in/h)"])
def test_a_flag_or_a_rate_is_no_station(read, header):
    assert same(read(series(f"level,{header},precip_mm", ["5,1,8", "5,0,0"], "D")).days.rain, [8, 0])


@pytest.mark.parametrize(
    ("header", "step", "count", "rain"),
    [
        ("Rain (mm/h)", "10min", 144, 48),
        ("rain_rate_mm_hr", "3h", 8, 48),
        ("Intensidad de lluvia (mm/hora)", "h", 24, 48),
        ("Rain (in/hr)", "30min", 48, 1219.2),
        ("Rain (mm/day)", "h", 24, 2),
        ("Rain (mm/day)", "D", 1, 2),
    ],
)
def test_a_rate_holds_for_its_step(read, header, step, count, rain):
    assert same(read(series(f"level (m),{header}", ["5,2"] * count, step)).days.rain, [rain])


def test_a_rate_does_not_hold_through_a_gap(read):
    assert same(read(series("level,rain (mm/h)", ["5,2"] * 6 + ["5,"] * 12 + ["5,2"] * 6)).days.rain, [24])


def test_a_rate_on_daily_rows_is_not_guessed_at(read):
    export = read("date,level,rain (mm/h)\n2019-04-20,5,2\n")
    assert export.days.rain.isna().all() and "no time of day" in export.notes[0]


@pytest.mark.parametrize("header", ["cumulative rain", "rain"])
@pytest.mark.parametrize(
    "totals",
    [
        [140, 140, 142, 145, 145, 145, 146, 150, 150, 150, 0, 152, 155, 155, 156, 160],
        [140, 140, 142, 145, 145, 145, 146, 150, 150, 0, 0, 0, 155, 155, 156, 160],
        [140, 140, 142, 145, 145, 145, 146, 150, 150, 149.5, 149.8, 150, 155, 155, 156, 160],
        [140, 140, 142, 145, 145, 145, 146, 150, 150, 150, 0, 2, 5, 5, 6, 10],
        [140, 140, 142, 145, 145, 145, 146, 150, 150, 150, 655, 152, 155, 155, 156, 160],
        [40, 40, 40, 42, 45, 45, 45, 50, 50, 50, 0, 52, 55, 55, 55, 60],
    ],
    ids=["dropout", "long dropout", "dip", "reset", "spike", "small"],
)
def test_a_running_total_survives(read, header, totals):
    assert same(read(series(f"level,{header}", [f"5,{total}" for total in totals], "3h")).days.rain, [10, 10])


def test_a_total_that_is_reset_each_month_may_climb_back_in_a_day(read):
    export = read(series("level,cumulative rain", [f"5,{total}" for total in (30, 40, 0, 45)], "D", "2019-04-29"))
    assert same(export.days.rain, [NAN, 10, 0, 45])


@pytest.mark.parametrize("step", ["10min", "h", "D"])
def test_a_storm_that_only_builds_is_no_total(read, step):
    storm = [0, 1, 1, 3, 3, 4, 4, 9, 9, 15, 22, 22, 40]
    assert read(series("level,rain", [f"5,{rain}" for rain in storm], step)).days.rain.sum() == sum(storm)


@pytest.mark.parametrize(
    ("day", "hour", "per_hour", "rain"), [("2021-11-07", 1, 1, 25), ("2021-04-04", 2, 4, 100), ("2021-06-09", 2, 1, 24)]
)
def test_the_hour_that_the_clocks_repeat(read, day, hour, per_hour, rain):
    header, *lines = series("level,rain", ["5,1"] * 24 * per_hour, f"{60 // per_hour}min", day).splitlines(True)
    lines = lines[: (hour + 1) * per_hour] + lines[hour * per_hour :]
    assert same(read("".join([header, *lines])).days.rain, [rain])


@pytest.mark.parametrize(("month", "form"), [(2, "%d/%m/%Y"), (12, "%d.%m.%Y"), (6, "%m/%d/%Y")])
def test_dates_that_a_spreadsheet_swapped(read_sheet, month, form):
    days = [date(2021, month, 8) + timedelta(step) for step in range(12)]
    cells = [date(2021, day.day, day.month) if day.day <= 12 else day.strftime(form) for day in days]
    export = read_sheet([["Date", "Level"], *([cell, at] for at, cell in enumerate(cells))])
    assert (list(export.days.index.date), export.days.level.tolist()) == (days, list(range(12)))


def test_monthly_readings_before_daily_ones_are_not_swapped(read):
    days = [f"2020-{month:02}-01" for month in range(1, 13)] + [f"2020-12-{day}" for day in range(13, 20)]
    assert read("date,level\n" + "".join(f"{day},5\n" for day in days)).days.index.astype(str).tolist() == days


@pytest.mark.parametrize(
    ("years", "kept"), [("11123411", [1, 2, 3, 7, 8]), ("11111234", [1, 2, 3, 4, 5]), ("11100011", [1, 2, 3, 7, 8])]
)
def test_rows_with_a_wrong_year_are_left_out(read, years, kept):
    export = read("date,level\n" + "".join(f"202{year}-06-0{day},5\n" for day, year in enumerate(years, 1)))
    assert export.days.index.day.tolist() == kept and "a year or more" in export.notes[0]


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize(
    ("before", "after"),
    [([], ["2091-01-01"]), ([], ["2019-01-01", "2019-01-02"]), (["2009-12-21"], [])],
    ids=["digits swapped", "the new year forgotten", "the first row"],
)
def test_a_wrong_year_at_either_end_is_left_out(read, before, after, order):
    right = [f"2019-12-{day}" for day in range(22, 32)]
    export = read("date,level\n" + "".join(f"{day},5\n" for day in [*before, *right, *after][::order]))
    assert export.days.index.strftime("%Y-%m-%d").tolist() == right and "a year or more" in export.notes[0]


def test_a_record_may_resume_after_years(read):
    days = [*(f"2019-12-{day}" for day in range(22, 32)), "2022-03-05"]
    assert len(read("date,level\n" + "".join(f"{day},5\n" for day in days)).days) == 11


def test_a_dam_that_is_named_only_on_its_first_row_keeps_the_others(read):
    table = "dam,date,level\nUpper,2019-04-20,5\n,2019-04-21,6\nLower,2019-04-20,1\n,2019-04-21,2\n"
    assert [read(table, dam=dam).days.level.tolist() for dam in ("Upper", "Lower")] == [[5, 6], [1, 2]]


def test_years_pasted_out_of_order_are_kept(read):
    days = [f"{year}-06-0{day}" for year in (2020, 2018, 2021) for day in (1, 2, 3)]
    assert len(read("date,level\n" + "".join(f"{day},5\n" for day in days)).days) == 9


@pytest.mark.parametrize("drift", [lambda row: 2, lambda row: 5 * row])
def test_hours_that_drift(read, read_sheet, drift):
    times = [datetime(2019, 1, 1) + timedelta(hours=row, milliseconds=-drift(row)) for row in range(24 * 12)]
    sheet = read_sheet([["Date", "Level", "Rain"], *([when, 5, 1] for when in times)])
    text = read("date,level,rain\n" + "".join(f"{when},5,1\n" for when in times))
    assert sheet.days.rain.tolist() == text.days.rain.tolist() == [24] * 12


def test_the_last_moment_of_a_day_belongs_to_it(read, rows):
    assert rows(read("date,level\n2019-04-20 23:59:59.999,5\n2019-04-21 23:59:59.999,6\n"))[0][0] == "2019-04-20"


@pytest.mark.parametrize("midnight", [datetime(1900, 1, 1), timedelta(days=1)])
def test_24_00_in_a_time_cell(read_sheet, rows, midnight):
    table = [["Date", "Time", "Level"], [date(2019, 4, 20), time(12), 5], [date(2019, 4, 20), midnight, 6]]
    assert rows(read_sheet(table)) == [("2019-04-20", 6, None, None)]


@pytest.mark.parametrize("word", ["today", "now", "Hoy", "2019", "2019-10"])
def test_a_word_or_a_year_far_down_is_no_date(read, word):
    export = read(
        "date,level\n" + "".join(f"{day.date()},5\n" for day in pd.date_range("2019", periods=300)) + f"{word},6\n"
    )
    assert len(export.days) == 300 and f'"{word}" is not a date' in export.notes[0]


def test_merged_gates_hold_for_each_row_and_merged_rain_falls_once(read_sheet, rows):
    table = [[None, "Date", "Level", "Rain", "Gates"], [None, None, "m", "mm"]]
    table += [[None, datetime(2019, 4, 20 + row // 2, 6 + row % 2), 5, 8, 2] for row in range(4)]
    export = read_sheet(table, merged=["B1:B2", "E1:E2", "E3:E6", "D3:D4"])
    assert rows(export) == [("2019-04-20", 5, 8, 2), ("2019-04-21", 5, 16, 2)]


@pytest.mark.parametrize(
    ("head", "good", "bad", "rain"),
    [
        ("date,level,level_qc,rain", "{},good,1", "{},BAD,1", 1),
        ("date,level,q,rain", "{},good,1", "{},bad,1", 1),
        ("date,level,flag,rain,flag", "{},,1,", "{},error,1,", 1),
        ("date,Water level,rain,WL quality", "{},1,ok", "{},1,sensor fault", 1),
        ("Fecha,Cota,Calidad,Lluvia", "{},buena,1", "{},erróneo,1", 1),
        ("date,level,rain,level valid", "{},1,true", "{},1,false", 1),
        ("Flags: 1 = good, 4 = bad\ndate,level,level flag,rain", "{},1,1", "{},4,1", 1),
        ("date,level,rain,status", "{},1,no error", "{},1,invalid", NAN),
    ],
)
def test_a_value_that_the_file_flags_is_set_aside(read, head, good, bad, rain):
    export = read(f"{head}\n2019-04-20,{good.format(28.5)}\n2019-04-21,{bad.format(28.9)}\n")
    assert same(export.days.level, [28.5, NAN]) and same(export.days.rain, [1, rain])
    assert export.findings[0].value == "28.9"


def test_a_suspect_value_is_kept_and_an_unknown_flag_is_named(read):
    export = read("date,level,flag\n2019-04-20,5,suspect\n2019-04-21,6,K\n")
    assert same(export.days.level, [5, 6]) and export.findings[0].is_kept and '"K"' in export.notes[0]


@pytest.mark.parametrize("dead", [0, 50.0, 95.0, 327.67])
@pytest.mark.parametrize("lost", [slice(0, 20), slice(4, 24), slice(1, 24)])
def test_a_dead_gauge_may_outnumber_the_good_readings(read, dead, lost):
    levels = 100 + np.arange(48) / 100
    levels[24:][lost] = dead
    good = levels[levels // 1 == 100][-1]
    assert read(series("level", levels)).days[["level", "peak_level"]].iloc[1].fillna(good).tolist() == [good, good]


def test_a_record_may_begin_with_a_fixed_value(read):
    assert same(read(series("level", [50] * 4 + [84.1, 84.2, 84.3], "D")).days.level, [NAN] * 4 + [84.1, 84.2, 84.3])


def test_a_small_pool_may_fill_within_a_day_and_stand(read):
    assert same(
        read(series("level", [450.1, 450.2, 450.3, 450.4, 450.5, 456, 456, 456], "6h")).days.level, [450.4, 456]
    )


def test_an_opening_of_99(read):
    export = read(series("level,Gate 1 (cm),Gate 2 (cm)", ["5,99,99", "5,0,40"], "D"))
    assert same(export.days.gates, [2, 1]) and same(export.days.gate_opening, [1.98, 0.4])
    assert same(read(series("level,Gate 1,Gate 2", ["5,1,1", "5,99,1"], "D")).days.gates, [2, NAN])
