"""Forecasts that are typed, pasted, listed and printed."""

import io
from datetime import date, datetime, timedelta

import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.app.intake import imports, readings
from damcbr.app.intake.forecasts import forecast_in_force, type_forecast
from damcbr.app.output.exports import csv_text, observations_table
from damcbr.app.project.projects import open_source, reopened
from damcbr.errors import InputError
from damcbr.present.intake.readings import forecasts_table, history_table

ISSUED, STEP = datetime(2020, 3, 3, 9, 30), timedelta(hours=6)
TWO_MEMBERS = [("12:00", 1), ("18:00", 2.5), ("12:00", 3), ("18:00", 4)]


@pytest.fixture
def dam(tmp_path):
    (file := tmp_path / "levels.csv").write_text("date,level\n2020-03-02,29.1\n2020-03-03,29.2\n")
    imports.carry_out(imports.preview(tmp_path / "dam.damcbr", [file]), "desk")
    return open_dam(tmp_path / "dam.damcbr")


def typed(dam, rain, step=None, first=None, *, inflow=(), issued=ISSUED, replace=False):
    type_forecast(dam, issued, {"rain_forecast": rain, "inflow_forecast": inflow}, "desk", step, first, replace=replace)
    return reopened(dam)


def test_a_list_by_the_hour_starts_in_the_step_of_its_issue(dam):
    dam = typed(dam, [5, 7, 1], STEP, inflow=[300])
    assert csv_text(forecast_in_force(dam)).splitlines() == [
        "issued,time,member,rainfall,inflow",
        "2020-03-03 09:30,2020-03-03 12:00,,5.0,300.0",
        "2020-03-03 09:30,2020-03-03 18:00,,7.0,",
        "2020-03-03 09:30,2020-03-04 00:00,,1.0,",
    ]
    assert dam.readings.rainfall_forecast.iloc[-1] == 13 and dam.record.last_day == date(2020, 3, 3)
    listed = forecasts_table(dam.record.readings.forecasts, dam.units, "").rows()
    assert listed[1][1:4] == ["2020-03-03 06:00", "2020-03-03 12:00", "5.0"]


@pytest.mark.parametrize(
    "text",
    [
        "2020-03-03 12:00\t1\t3\n2020-03-03 18:00\t2.5\t4\n",
        "2020-03-03 12:00  1  3\n2020-03-03 18:00  2.5  4",
        "Date;Time;wet;wetter\n2020-03-03;12:00;1;3\n2020-03-03;18:00;2,5;4",
        "time,member 1,member 2\n2020-03-03 12:00,1,3\n2020-03-03 18:00,2.5,4",
        "time,member,rain\n2020-03-03 12:00,a,1\n2020-03-03 18:00,a,2.5\n2020-03-03 12:00,b,3\n2020-03-03 18:00,b,4",
    ],
)
def test_a_pasted_table_has_a_column_for_each_member(dam, text):
    forecasts = typed(dam, text).record.readings.forecasts
    assert [(f"{row.end:%H:%M}", row.value) for row in forecasts.itertuples()] == TWO_MEMBERS
    assert forecasts.member.nunique() == 2 and (forecasts.issued == ISSUED).all()


def test_a_pasted_table_is_in_the_dams_unit(dam):
    forecasts = typed(dam.with_settings(rain_unit="in"), "2020-03-04\t1\n2020-03-05\t2").record.readings.forecasts
    assert forecasts.value.tolist() == [25.4, 50.8] and forecasts.by_day.all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 2], STEP, datetime(2020, 3, 2, 6)), "ends in the past"),
        (("2020-03-01 12:00\t1\n2020-03-01 18:00\t2",), "ends in the past"),
        (([1] * 200, STEP), "at most 40 days"),
        (([-1], STEP), "negative"),
        (("6\t1\n12\t2",), "first column"),
        (("2020-03-04\t1\t2\n2020-03-05\t2",), "not all of one length"),
        (("2020-03-04\t1\n2020-03-05\t2x0",), "Nothing was saved"),
        (("2020-03-04 12:00",), "first column"),
    ],
)
def test_a_wrong_forecast_is_refused_and_nothing_is_kept(dam, arguments, cause):
    with pytest.raises(InputError, match=cause):
        typed(dam, *arguments)
    assert reopened(dam).record.readings.forecasts.empty


def test_typing_an_issue_again_replaces_it_whole(dam):
    typed(dam, [5, 7, 1], STEP, inflow=[300])
    with pytest.raises(readings.Replacement):
        typed(dam, [40])
    dam = typed(dam, [40], replace=True)
    assert dam.record.readings.forecasts.value.tolist() == [40, 300]
    shown = history_table(readings.history_of(dam, ISSUED.date()), dam.units).as_text()
    assert "rain forecast until 2020-03-03 18:00" in shown


def test_only_each_quantitys_newest_issue_is_in_force(dam):
    typed(dam, [9, 9], inflow=[300, 200], issued=datetime(2020, 3, 2, 8))
    printed = forecast_in_force(typed(dam, [40]))
    assert printed.rainfall.dropna().tolist() == [40] and printed.inflow.dropna().tolist() == [300, 200]


def test_what_is_printed_reads_back(dam, tmp_path):
    typed(dam, [9, 9], issued=datetime(2020, 3, 1))
    typed(dam, "2020-03-03\t1\t3\n2020-03-04\t2\t4", issued=datetime(2020, 3, 2))
    dam = typed(dam, "2020-03-03 18:00\t1\t3\n2020-03-04 00:00\t2\t4\n2020-03-04 12:00\t2\t4")
    (file := tmp_path / "printed.csv").write_text(csv_text(observations_table(dam)))
    pd.testing.assert_frame_equal(open_dam(file).record.readings.forecasts, dam.record.readings.forecasts)
    printed = csv_text(forecast_in_force(dam))
    assert csv_text(forecast_in_force(open_source(pd.read_csv(io.StringIO(printed)), need_level=False))) == printed
