import calendar
from datetime import date

import pytest

from damcbr.errors import InputError
from damcbr.telemetry.options import Ambiguity, ReadOptions
from tests.records import read_days

ENGLISH = calendar.month_abbr[1:]
SPANISH = ["ENE", "FEB", "MAR", "ABR", "MAY", "JUN", "JUL", "AGO", "SEP", "OCT", "NOV", "DIC"]
ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"]
NUMBERS = [str(month) for month in range(1, 13)]


def months_of(year, first=1):
    return [(year + (month - 1) // 12, (month - 1) % 12 + 1) for month in range(first, first + 12)]


def cell(year, month, day, blank=""):
    return f"{year % 100 + month / 100 + day / 10_000:.4f}" if day <= calendar.monthrange(year, month)[1] else blank


def days_down(year, names=ENGLISH, corner="Day", blank="", first=1):
    months = months_of(year, first)
    rows = [[str(day), *(cell(*month, day, blank) for month in months)] for day in range(1, 32)]
    return [[corner, *(names[month - 1] for _, month in months)], *rows, ["Mean", *["21.5"] * 12]]


def days_across(year, names=ENGLISH, corner="Month"):
    rows = [[names[month - 1], *(cell(year, month, day) for day in range(1, 32))] for month in range(1, 13)]
    return [[corner, *map(str, range(1, 32))], *rows]


def text(title, rows, separator=","):
    return f"{title}\n" + "".join(separator.join(row) + "\n" for row in rows)


def is_right(export, count=365, column="level", factor=1.0):
    right = [float(cell(day.year, day.month, day.day)) * factor for day in export.days.index]
    return len(right) == count and export.days[column].tolist() == pytest.approx(right)


TITLE = "Daily water level, 2021"
GRIDS = {
    "days down": text(TITLE, days_down(2021)),
    "days across": text(TITLE, days_across(2021)),
    "dashes": text(TITLE, days_down(2021, blank="---")),
    "codes": text(TITLE, days_down(2021, blank="-9999")),
    "month numbers": text(TITLE, days_down(2021, NUMBERS)),
    "month numbers down": text(TITLE, days_across(2021, NUMBERS)),
    "Roman": text("Wasserstand 2021", days_down(2021, ROMAN, "Tag"), ";").replace(".", ","),
    "Spanish": text("Embalse Alto\nCota (m)\nAño: 2021", days_down(2021, SPANISH, "Día"), "\t"),
    "Chinese": text("2021年 库水位", days_down(2021, [f"{month}月" for month in NUMBERS], "日")),
    "spaces": text(TITLE, days_down(2021), "   "),
    "ends left out": "\n".join(line.rstrip(",") for line in text(TITLE, days_across(2021)).split("\n")) + "\n",
    "year in the corner": text("Pool level", days_down(2021, corner="2021")),
    "years beside months": text("Pool level", days_down(2021, [f"{name}-21" for name in ENGLISH])),
    "year column": text("Level", [["Year" if row[0] == "Month" else "2021", *row] for row in days_across(2021)]),
    "printed later": text(f"{TITLE}\nPrinted 03/02/2023", days_down(2021)),
    "water year": text("Level, water year 2020-21", days_down(2020, first=10)),
}


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_grids(read, grid):
    assert is_right(read(grid))


def test_parts_of_a_year(read):
    assert is_right(read(text(TITLE, [row[:2] for row in days_down(2021)])), 31)
    assert is_right(read(text(TITLE, [row[:16] for row in days_across(2021)])), 12 * 15)


def test_a_grid_in_a_workbook(read_sheet):
    rows = [[float(cell) if cell[:1].isdigit() else cell for cell in row] for row in days_down(2021)]
    assert is_right(read_sheet([["Pool elevation, in feet", None, 2021], [], *rows]), factor=0.3048)


def test_a_block_for_each_year_and_quantity(read):
    grid = text("Level (m) 2020", days_down(2020)) + text("2021", days_down(2021))
    export = read(grid + text("Rain (cm) 2020", days_down(2020)) + text("Year 2021", days_across(2021)))
    assert is_right(export, 731) and is_right(export, 731, "rain", 10)


@pytest.mark.parametrize(
    ("title", "first", "year"),
    [("Level", 1, 2021), ("Level 2021, record from 1990", 1, 2021), ("Level 2021", 10, 2020)],
)
def test_a_year_that_is_not_plain_is_asked_for(write, title, first, year):
    path = write(text(title, days_down(year, first=first)))
    with pytest.raises(Ambiguity) as asked:
        read_days(path)
    assert str(year) in asked.value.choices
    export = read_days(path, ReadOptions().answer(asked.value, str(year)))
    assert is_right(export) and export.days.index[0].date() == date(year, first, 1)


def test_what_a_grid_holds_is_asked_for(read):
    with pytest.raises(Ambiguity, match="water level"):
        read(text("2021", days_down(2021)))
    assert is_right(read(text("2021", days_down(2021)), columns=(("water_level", "value"),)))


def test_a_reading_on_a_day_that_never_was_is_reported(read):
    assert 'line 31: "2021-02-29"' in read(text(TITLE, days_down(2020))).notes[0]


@pytest.mark.parametrize("others", ["T1,T2,T3", "temp,outflow,Augusta"])
def test_columns_that_look_like_months(read, others):
    assert read(f"year,month,day,level,{others}\n2021,6,1,5,7,8,9\n").days.level.tolist() == [5]


def test_a_gap_between_spaces_is_refused(read):
    with pytest.raises(InputError, match="Line 7 lacks a cell"):
        read(GRIDS["spaces"].replace("21.0305", ""))


def test_limits_hold_for_grids(read):
    with pytest.raises(InputError, match="1,000,000 cells"):
        read(GRIDS["days down"] * 2_500)
