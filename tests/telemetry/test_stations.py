import numpy as np
import pandas as pd
import pytest

from damcbr.present.text.sentences import text_of
from damcbr.telemetry.options import Ambiguity

RAIN = pd.Series([0, 0, 3.4, 41.8, 63.2, 7.5, 0, 0, 12.6, 0, 0, 1.5])


def table(step, **columns):
    times = pd.date_range("2019-04-20 01:00" if step != "D" else "2019-04-20", periods=len(RAIN), freq=step)
    return pd.DataFrame({"date": times, "level (m)": 5} | columns).to_csv(index=False, float_format="%.2f")


def said(export):
    return " ".join(map(text_of, export.notices))


@pytest.mark.parametrize(
    "header",
    ["precipitation_hours", "Rain (h)", "Rain normals", "Rain last year", "전년 강우량", "平年雨量", "3小時雨量"],
)
def test_a_header_that_says_it_is_no_station(read, header):
    export = read(table("D", **{"rain (mm)": RAIN, header: 9}))
    assert export.days["rain"].tolist() == RAIN.tolist()
    assert header in said(export)


@pytest.mark.parametrize(
    ("step", "other"),
    [
        ("h", RAIN.rolling(3, min_periods=1).sum()),
        ("15min", RAIN * 4),
        ("h", RAIN.cumsum()),
        ("D", RAIN.shift(fill_value=0)),
    ],
    ids=["moving total", "rate", "running total", "the day before"],
)
def test_rain_that_is_worked_out_from_a_station_is_told_by_its_values(read, step, other):
    export = read(table(step, **{"rain B": other, "rain A": RAIN}))
    assert export.days["rain"].sum() == pytest.approx(RAIN.sum())
    assert "rain B" in said(export)


@pytest.mark.parametrize(
    "other",
    [np.linspace(9.1, 8.2, 12), [31, 66, 0, 0, 0, 12, 0, 45, 0, 0, 3, 0], [0, 0, 5, 14, 21, 6, 0, 0, 3, 0, 0, 1]],
    ids=["normals", "another year", "hours"],
)
def test_rain_that_is_unlike_the_rest_is_asked_about(read, other):
    text = table("D", **{"rain A": RAIN, "rain B": other})
    with pytest.raises(Ambiguity, match="rain B"):
        read(text)
    assert read(text, columns=(("rainfall", "rain A"),)).days["rain"].tolist() == RAIN.tolist()


@pytest.mark.parametrize("step", ["D", "h"])
def test_stations_in_one_storm_are_averaged(read, step):
    other = pd.Series([0, 2.5, 11, 20.5, 80, 0, 0, 1, 4, 0, 6, 0])
    days = read(table(step, **{"rain A": RAIN, "rain B": other})).days
    assert days["rain"].sum() == pytest.approx((RAIN.sum() + other.sum()) / 2)


@pytest.mark.parametrize(
    ("step", "own", "other"),
    [("15min", "Rain 15 min", "Rain 1 h"), ("h", "Rain 1 h", "Rain 10 min"), ("h", "1時間雨量", "24時間雨量")],
)
def test_the_period_of_the_rows_is_read(read, step, own, other):
    assert read(table(step, **{other: 9, own: RAIN})).days["rain"].sum() == pytest.approx(RAIN.sum())


def test_ten_minutes_of_each_hour_are_not_the_rain(read):
    export = read(table("h", **{"Rain 10 min": RAIN}))
    assert export.days["rain"].isna().all() and "Rain 10 min" in said(export)


def test_a_moving_total_alone_is_counted_once(read):
    moving = RAIN.where(RAIN.index < 7, 0).rolling(3, min_periods=1).sum()
    assert read(table("h", **{"Rain 3 h": moving})).days["rain"].sum() == pytest.approx(RAIN[:7].sum(), abs=0.01)


def test_every_column_that_is_not_read_is_named(read):
    export = read("date,level,level flag,rain,gates,Wind,Remarks,Alert level\n2019-04-20,5,good,1,0,3,calm,2\n")
    assert said(export) == 'Not read: "Wind", "Remarks", "Alert level".'


@pytest.mark.parametrize(
    "other",
    [
        RAIN.rolling(3, min_periods=1).mean(),
        RAIN.rolling(4, min_periods=1).sum(),
        RAIN.groupby((RAIN == 0).cumsum()).cumsum(),
    ],
    ids=["moving mean", "four days", "the storm so far"],
)
def test_any_window_over_a_station_is_no_station(read, other):
    assert read(table("D", **{"rain B": other, "rain A": RAIN})).days["rain"].tolist() == RAIN.tolist()


@pytest.mark.parametrize("step", ["D", "h"])
@pytest.mark.parametrize("other", [RAIN * 5, RAIN / 25.4, 41], ids=["tips", "inches", "a number"])
def test_the_same_rain_in_another_unit_or_a_fixed_number_is_asked_about(read, step, other):
    with pytest.raises(Ambiguity, match="same storms"):
        read(table(step, **{"rain A": RAIN, "rain B": other}))


@pytest.mark.parametrize("header", ["Rain 2018", "Rain 1991-2020 (mm)"])
def test_a_header_with_other_years_is_no_station(read, header):
    export = read(table("D", **{"Rain (mm)": RAIN, header: RAIN * 1.5 + 1}))
    assert export.days["rain"].tolist() == RAIN.tolist() and header in said(export)


def test_stations_that_are_all_blank_leave_the_level(read):
    assert read(table("D", **{"rain A": np.nan, "rain B": np.nan})).days["level"].tolist() == [5] * len(RAIN)


def test_hourly_rain_on_closer_rows_is_counted_once(read):
    moving = RAIN.where(RAIN.index < 7, 0).rolling(4, min_periods=1).sum()
    days = read(table("15min", **{"Rain last hour": moving})).days
    assert days["rain"].sum() == pytest.approx(RAIN[:7].sum(), abs=0.01)


def test_a_column_for_each_hour_is_added_or_asked_about_but_never_averaged(read):
    rows = "".join(f"2019-04-{day},{','.join(['0'] * 22)},3,7\n" for day in (20, 21))
    clocks, numbers = (",".join(form.format(hour) for hour in range(1, 25)) for form in ("Rain {:02}:00", "rain_{:02}"))
    assert read(f"date,{clocks}\n{rows}", need_level=False).days["rain"].tolist() == [10, 10]
    with pytest.raises(Ambiguity, match="hours of the day"):
        read(f"date,{numbers}\n{rows}", need_level=False)


def test_a_moving_total_that_began_before_the_file_is_never_averaged_in(read):
    with pytest.raises(Ambiguity, match="same storms"):
        read(table("h", **{"rain A": RAIN, "rain B": RAIN.cumsum() + np.linspace(300, 1, 12)}))
