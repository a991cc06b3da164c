"""Hours, or a month's numbered days, across each row."""

import pytest

from damcbr import InputError
from damcbr.telemetry.observations import DAY, HOUR, SeriesKey


def table(labels, names, *rows):
    lines = [[labels, *names], *([label, *map(str, values)] for label, values in rows)]
    return "".join(",".join(line) + "\n" for line in lines)


@pytest.mark.parametrize("form", ["{}", "{}時", "{:02}:00", "H{:02}", "{}h", "{:02}00", "Hour {}"])
@pytest.mark.parametrize(("labels", "day"), [("Date", "2022-09-1{}"), ("Station,Year,Month,Day", "Weir,2022,9,1{}")])
def test_hours_across(read, rows, form, labels, day):
    names = [*map(form.format, range(1, 25)), "Mean"]
    days = [(day.format(n), [*(round(n + 110 + hour / 100, 2) for hour in range(1, 25)), 0]) for n in (7, 8)]
    export = read("Water level (m)\n" + table(labels, names, *days, ("Max" + "," * labels.count(","), [1] * 25)))
    assert rows(export) == [("2022-09-17", 117.24, None, None), ("2022-09-18", 118.24, None, None)]
    assert export.observations[SeriesKey("level")].times[0] % DAY == HOUR


def test_a_row_for_each_variable_or_a_block_for_each(read, rows):
    clocks = ["06:00", "12:00", "18:00"]
    level, rain = [29.1, 29.2, 29.3], [1, 2, 4]
    by_row = table("date,variable", clocks, ("2022-09-17,level", level), ("2022-09-17,rain", rain))
    by_block = "Level (m)\n" + table("date", clocks, ("2022-09-17", level))
    by_block += "\nRainfall (mm)\n" + table("date", clocks, ("2022-09-17", rain))
    assert rows(read(by_row)) == rows(read(by_block)) == [("2022-09-17", 29.3, 7, None)]


def test_a_row_with_two_times_is_no_header(read, rows):
    text = "site,date,time,left at,h\n" + "".join(f"Weir,2022-09-1{day},06:00,07:00,29\n" for day in (7, 8))
    assert [row[:2] for row in rows(read(text, columns=(("water_level", "h"),)))] == [
        ("2022-09-17", 29),
        ("2022-09-18", 29),
    ]


def test_a_row_with_a_cell_too_many_is_refused(read):
    with pytest.raises(InputError, match="Line 3 has other cells"):
        read("Level\n" + table("date", ["06:00", "18:00"], ("2022-09-17", [29, 1, 29.2])))


@pytest.mark.parametrize(
    ("labels", "month"),
    [
        ("Data", "01/0{}/2021"),
        ("Date", "0{}/01/2021"),
        ("Datum", "01.0{}.2021"),
        ("Month", "2021-0{}"),
        ("yearmonth date", "20210{}"),
        ("STATION,YEAR,MONTH,NO_DAYS,MAX", "X1,2021,{},31,99"),
    ],
)
@pytest.mark.parametrize("names", [["Chuva{:02}"], ["RAIN{}", "RAIN_SYMBOL{}"], ["Chuva{:02}", "Chuva{:02}Status"]])
def test_numbered_days_across_are_no_stations(read, labels, month, names):
    headers = [name.format(day) for day in range(1, 32) for name in names]
    months = [
        (month.format(n), [(day if day <= last else "", 1)[at] for day in range(1, 32) for at in range(len(names))])
        for n, last in ((2, 28), (3, 31))
    ]
    rain = read(table(labels, headers, *months), need_level=False).days.rain
    assert (str(rain.index[0].date()), rain.tolist()) == ("2021-02-01", [*range(1, 29), *range(1, 32)])


@pytest.mark.parametrize("form", ["2021-03-0{}", "2021030{}"])
def test_thirty_one_stations_stay_stations(read, form):
    days = [(form.format(day), [day] * 31) for day in (1, 2, 3)]
    export = read(table("date", [f"rain {n}" for n in range(1, 32)], *days), need_level=False)
    assert export.days.rain.tolist() == [1, 2, 3]
