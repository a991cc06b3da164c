"""A typed value that replaces another shows both, and asks first."""

import math
from datetime import date, datetime, time

import pytest

from damcbr.app.intake import imports, readings
from damcbr.app.intake.forecasts import type_forecast
from damcbr.app.project import projects
from damcbr.quantities import FORECASTS, RAIN

DAY = date(2020, 3, 2)
DAILY = "date,level,rain\n2020-03-01,29.1,0\n2020-03-02,29.2,15\n"
LOGGED = "time,level,rain north,rain south\n2020-03-02 06:00,29.1,4,6\n2020-03-02 08:00,29.2,10,10\n"


def dam_of(tmp_path, text):
    (file := tmp_path / "a.csv").write_text(text)
    imports.carry_out(imports.preview(path := tmp_path / "a.damcbr", [file]), "day shift")
    return projects.open_dam(path)


@pytest.mark.parametrize(
    ("text", "clock", "values", "both"),
    [
        (DAILY, None, {"level": 29.25}, "29.20 m, and would become 29.25 m"),
        (DAILY, None, {"rain": math.nan}, "15 mm, and would become unknown"),
        (DAILY, time(14), {"rain": 20}, "15 mm, and would become 20 mm"),
        (LOGGED, time(6), {"level": 29.15}, "06:00: the level is 29.10 m, and would become 29.15 m"),
        (LOGGED, None, {"level": 29.15}, "29.20 m, and would become 29.15 m"),
        (LOGGED, time(9), {"rain": 3}, "15 mm, and would become 3 mm"),
    ],
)
def test_it_asks_first(tmp_path, text, clock, values, both):
    dam = dam_of(tmp_path, text)
    with pytest.raises(readings.Replacement, match=both):
        readings.type_reading(dam, DAY, clock, values, "night shift")
    assert projects.reopened(dam).log == ()
    readings.type_reading(dam, DAY, clock, values, "night shift", replace=True)
    assert len(projects.reopened(dam).log) == 1


def test_a_new_reading_or_the_same_value_needs_no_answer(tmp_path):
    dam = dam_of(tmp_path, LOGGED)
    readings.type_reading(dam, DAY, time(9), {"level": 29.25, "gates": 0}, "night shift")
    readings.type_reading(dam, DAY, time(6), {"level": 29.1}, "night shift")
    assert projects.reopened(dam).record.days.level.tolist() == [29.25]


def test_agreeing_to_replace_overrules_no_check(tmp_path, dam_file):
    dam = dam_of(tmp_path, dam_file.read_text())
    with pytest.raises(readings.Doubt, match=r"would become 292\.00 m.*looks wrong"):
        readings.type_reading(dam, DAY, None, {"level": 292}, "night shift", replace=True)


def test_one_stations_value_and_a_forecast_ask_too(tmp_path):
    dam = dam_of(tmp_path, LOGGED)
    given = next(given for given in readings.history_of(dam, DAY) if given.value == 4)
    with pytest.raises(readings.Replacement, match="4 mm, and would become 5 mm"):
        readings.correct(dam, given, 5, "night shift")
    name, issued = FORECASTS[RAIN].name, datetime(2020, 3, 2, 8)
    type_forecast(dam, issued, {name: [70]}, "night shift")
    with pytest.raises(readings.Replacement, match="70 mm, and would become 7 mm"):
        type_forecast(dam, issued, {name: [7]}, "night shift")


def test_a_timed_reading_follows_one_with_no_time(tmp_path):
    dam = dam_of(tmp_path, "date,level,gates,outflow (m3/s)\n2020-03-01,29.1,0,10\n2020-03-02,29.2,0,10\n")
    readings.type_reading(dam, DAY, time(14), {"level": 29.3, "gates": 1, "outflow": 30}, "night shift")
    dam = projects.reopened(dam)
    assert dam.observations().query("quantity == 'water_level'").value.tolist() == [29.1, 29.2, 29.3]
    assert (dam.latest_level.moment, dam.latest_level.level) == (datetime(2020, 3, 2, 14), 29.3)
    assert (dam.open_now.gates, dam.record.days.outflow.iloc[-1]) == (1, 20)
