"""A dam that takes the release above it from another project."""

import shutil
from datetime import timedelta

import numpy as np
import pytest

from damcbr import InputError, open_dam
from damcbr.app.intake import imports, readings
from damcbr.app.intake.forecasts import forecast_in_force, type_forecast
from damcbr.app.project import dams, projects
from damcbr.app.project.settings import change_settings
from damcbr.notices import Code
from tests.dam.advising import codes, said
from tests.hours import HOUR, RISING, SETTINGS, dam_of, until


@pytest.fixture
def cascade(tmp_path):
    until().tail(200).to_csv(file := tmp_path / "hours.csv", index=False)
    imports.carry_out(imports.preview(upper := tmp_path / "upper.damcbr", [file]), "night shift")
    change_settings(open_dam(upper), SETTINGS, "night shift")
    lower = shutil.copy(upper, tmp_path / "lower.damcbr")
    dams.set_dam_above(lower, upper, "night shift")
    return upper, lower


def test_the_release_and_the_schedule_above_count_as_if_they_were_given(cascade):
    upper, lower = cascade
    rows, planned = until().tail(200), open_dam(upper).advise().schedule.set_index("time").outflow
    given = dam_of(rows.assign(upstream_outflow=rows.outflow))
    fed = open_dam(lower).advise().schedule.inflow
    assert open_dam(lower).settings.dam_above == "upper.damcbr"
    assert np.allclose(fed, given.advise(upstream_forecast=planned).schedule.inflow, rtol=1e-3)
    assert fed[:24].sum() > 1.05 * given.advise().schedule.inflow[:24].sum()


def test_a_typed_plan_goes_before_the_schedule_above(cascade):
    dam = open_dam(cascade[1])
    issued, step = (RISING + HOUR / 6).to_pydatetime(), timedelta(hours=12)
    type_forecast(dam, issued, {"upstream_forecast": [0, 0, 0]}, "night shift", step)
    typed = open_dam(cascade[1])
    assert typed.advise().schedule.inflow[:24].sum() < 0.9 * dam.advise().schedule.inflow[:24].sum()
    assert forecast_in_force(typed).upstream_outflow.tolist() == [0, 0, 0]


def test_a_change_above_is_noticed_but_does_not_move_the_present(cascade):
    upper, lower = cascade
    dam, situation = open_dam(lower), dams.situation_of(lower)
    assert projects.reopened_if_changed(dam) is None
    later = RISING + HOUR
    readings.type_reading(open_dam(upper), later.date(), later.time(), {"level": 149.6}, "night shift")
    assert projects.reopened_if_changed(dam).advise().time == RISING
    assert dams.situation_of(lower, situation) is not situation


def test_a_circle_or_a_missing_project_is_named_and_stops_no_advice(cascade):
    upper, lower = cascade
    alone = open_dam(upper).advise().outflow
    with pytest.raises(InputError, match=r"circle: upper\.damcbr → lower\.damcbr → upper\.damcbr"):
        dams.set_dam_above(upper, lower, "night shift")
    change_settings(open_dam(upper), {"dam_above": "lower.damcbr"}, "night shift")
    circled = open_dam(lower).advise()
    assert Code.DAMS_IN_A_CIRCLE in codes(circled) and circled.outflow == alone
    upper.unlink()
    missing = open_dam(lower).advise()
    assert said(missing, "upper.damcbr") and Code.DAM_ABOVE_UNREADABLE in codes(missing) and missing.outflow == alone
