import numpy as np
import pandas as pd
import pytest

from damcbr.present.text.sentences import text_of
from damcbr.telemetry.options import Question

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
    with pytest.raises(Question, match="rain B"):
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
