"""Typed readings, and what happens when a file disagrees with them."""

from datetime import date, datetime, time

import numpy as np
import pytest

from damcbr.app.intake import imports, readings
from damcbr.app.intake.forecasts import type_forecast
from damcbr.app.shift import logbook
from damcbr.errors import InputError
from damcbr.notices import Code
from damcbr.quantities import MEASURED
from damcbr.store.history import Standing
from tests.desk import HEAD, SECOND, hours
from tests.results import sentence

FOURTH = date(2020, 3, 4)


def type_in(desk, clock, day=FOURTH, **values):
    readings.type_reading(desk.dam, day, clock, values, "day shift")


def test_readings_at_two_times_are_both_kept_and_the_later_is_the_days(desk):
    type_in(desk, time(14), level=29.2, rain=30)
    type_in(desk, time(8), level=29.3, rain=10)
    typed = desk.dam.observations().query("source == 'typed by day shift' and quantity == 'water_level'")
    assert list(zip(typed.time.dt.hour, typed.value, strict=True)) == [(8, 29.3), (14, 29.2)]
    assert desk.dam.record.days.loc["2020-03-04", ["level", "peak_level", "rain"]].tolist() == [29.2, 29.3, 30]
    assert desk.dam.log[0].summary == "level at 14:00 unknown → 29.20 m; rain at 14:00 unknown → 30 mm"


@pytest.mark.parametrize("quantity", MEASURED, ids=lambda quantity: quantity.name)
def test_every_quantity_is_typed_corrected_and_cleared(desk, quantity):
    for clock, value in ((time(8), 29.0), (None, 30.0), (None, np.nan)):
        readings.type_reading(desk.dam, SECOND, clock, {quantity.name: value}, "day shift", despite_doubts=True)
        np.testing.assert_equal(desk.dam.record.days[quantity.name]["2020-03-02"], value)


CLASHES = {
    "the same time": (time(8), {"level": 29.2}, "date,level\n2020-03-04 08:00,29.25\n", 29.2, 29.25),
    "a file with no times": (time(8), {"level": 29.2}, "date,level\n2020-03-04,29.25\n", 29.2, 29.25),
    "typed for the whole day": (None, {"level": 29.2}, hours(0, 23), 29.2, 29.23),
    "stations": (time(8), {"rain": 35}, "date,rain_a,rain_b\n2020-03-04,10,20\n", 35, 15),
    "a gauge read later": (time(8), {"rain": 35}, "date,rain\n2020-03-04 09:00,10\n", 35, 10),
    "a day's mean flow": (time(8), {"inflow": 300}, "date,inflow\n2020-03-04,250\n", 300, 250),
    "single gates": (time(8), {"gates": 4}, "date,Gate 1,Gate 2\n2020-03-04,1,1\n", 4, 2),
}


@pytest.mark.parametrize("keep_typed", [True, False])
@pytest.mark.parametrize("case", CLASHES)
def test_a_file_never_replaces_a_typed_value_unasked(desk, case, keep_typed):
    clock, values, text, typed, filed = CLASHES[case]
    (name,) = values
    type_in(desk, clock, **values)
    with pytest.raises(InputError, match=rf"typed as {typed}.*file says {filed}"):
        desk.bring(text, confirmed=True)
    desk.bring(text, keep_typed=keep_typed)
    assert desk.dam.record.days[name]["2020-03-04"] == (typed if keep_typed else filed)
    assert f"file says {filed}" in logbook.log_table(desk.dam).summary.iloc[-1]
    if keep_typed:
        assert Standing.DECLINED in {given.standing for given in readings.history_of(desk.dam, FOURTH)}
    desk.bring(text + text.splitlines()[-1].replace("03-04", "03-05"))  # the answer holds when the file grows
    for _ in range(2):
        imports.undo_last_import(desk.dam, "day shift")
    assert desk.dam.record.days[name]["2020-03-04"] == typed


def test_a_file_that_agrees_or_speaks_of_other_times_raises_no_question(desk):
    type_in(desk, time(8), level=29.08, rain=9)
    desk.bring(hours(0, 11))
    assert desk.on(FOURTH) == [29.11, 12, 0]


def test_a_loggers_later_hours_add_to_the_rain_that_was_typed(desk):
    type_in(desk, time(8), rain=40)
    desk.bring(hours(9, 13))
    assert desk.on(FOURTH)[1] == 45


def test_a_level_with_no_time_does_not_replace_later_readings_and_says_so(desk):
    desk.bring(hours(1, 23))
    assert (
        sentence(Code.TIMED_READINGS_STAND, quantity="level", days=[FOURTH])
        in desk.bring(HEAD + "2020-03-04,29.1,,\n").details
    )
    assert desk.on(FOURTH)[0] == 29.23


def test_one_station_is_corrected_from_the_history(desk):
    desk.bring("date,rain_a,rain_b\n2020-03-04,10,200\n")
    (given,) = (each for each in readings.history_of(desk.dam, FOURTH) if each.key.name == "rain_b")
    readings.correct(desk.dam, given, 20, "day shift", replace=True)
    assert desk.on(FOURTH)[1] == 15
    standings = [(each.value, each.standing) for each in readings.history_of(desk.dam, FOURTH) if each.key == given.key]
    assert standings == [(200, Standing.REPLACED), (20, Standing.IN_FORCE)]


def test_two_stations_under_one_header_are_told_apart_by_name(desk):
    desk.bring("date,rain\n2020-03-04,10\n", station="North")
    desk.bring("station,date,rain\nSouth,2020-03-04,30\n")
    assert desk.dam.readings.loc["2020-03-04", ["rainfall", "rain_north", "rain_south"]].tolist() == [20, 10, 30]


@pytest.mark.parametrize(
    ("values", "cause"), [({"spill": -1}, "negative"), ({"gates": 1.5}, "whole"), ({"rain": 5000}, "1,900")]
)
def test_what_cannot_be_is_refused_and_leaves_nothing(desk, values, cause):
    with pytest.raises(InputError, match=cause):
        type_in(desk, time(8), **values)
    assert desk.dam.log == () and desk.dam.record.last_day == date(2020, 3, 3)


def test_forecasts_are_kept_with_their_time_of_issue_and_add_no_day(desk):
    done = desk.bring("issued,date,rainfall (in),inflow (m3/s)\n2020-03-02,2020-03-04,1,50\n2020-03-03,2020-03-04,2,\n")
    assert done.summary == "Forecasts: 3 new values"
    type_forecast(desk.dam, datetime(2020, 3, 3, 9, 30), {"rain_forecast": [70, 20]}, "day shift")
    wrong = next(each for each in readings.history_of(desk.dam, date(2020, 3, 3)) if each.value == 20)
    readings.correct(desk.dam, wrong, 25, "day shift", replace=True)
    forecasts = desk.dam.record.readings.forecasts
    assert [(f"{row.issued:%d %H:%M}", row.start.day, row.quantity, row.value) for row in forecasts.itertuples()] == [
        ("02 00:00", 4, "rain", 25.4),
        ("02 00:00", 4, "inflow", 50),
        ("03 00:00", 4, "rain", 50.8),
        ("03 09:30", 4, "rain", 70),
        ("03 09:30", 5, "rain", 25),
    ]
    assert desk.dam.record.last_day == date(2020, 3, 3)
    assert desk.dam.observations().query("quantity == 'inflow_forecast'").issued.dt.day.tolist() == [2]
