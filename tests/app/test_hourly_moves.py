"""What the advice says after a move in a flood that is read by the hour."""

import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.app.project.settings import change_settings
from damcbr.app.shift import logbook
from damcbr.notices import Code
from tests.dam.advising import codes
from tests.hours import HOUR, RISING, SETTINGS, until

CALM = RISING - 100 * HOUR  # all gates are shut, and the turbines pass 60 m³/s


def project(folder, moment, **settings):
    until(moment).tail(400).to_csv(file := folder / "hours.csv", index=False)
    imports.carry_out(imports.preview(path := folder / "dam.damcbr", [file]), "night shift")
    change_settings(open_dam(path), SETTINGS | settings, "night shift")
    return path


def moved(path, moment, **release):
    open_dam(path).record_move(moment.date(), (moment + HOUR / 60).time(), **release, despite_doubts=True)
    return open_dam(path)


def warn(path, moment, outflow):
    dam = open_dam(path)
    told_at = (moment - HOUR).time()
    warning = dam.downstream_warning(moment.date(), moment.time(), outflow=outflow, told="Police", told_at=told_at)
    dam.record_warning(warning, "night shift")


@pytest.mark.parametrize(("outflow", "gates_now"), [(100, 0), (900, None)])
def test_a_move_to_more_than_the_turbines_pass_leaves_the_gates_shut_no_longer(tmp_path, outflow, gates_now):
    advice = moved(project(tmp_path, CALM), CALM, outflow=outflow).advise()
    assert (advice.gates_now, advice.outflow_now, advice.outflow) == (gates_now, outflow, outflow)
    assert advice.spill == pytest.approx(0 if gates_now == 0 else outflow - 60, abs=1)
    assert advice.headline.startswith("Keep releasing") and Code.WARN_DOWNSTREAM not in codes(advice)
    assert "Open" not in advice.headline


def test_a_recorded_move_that_the_outlets_could_exceed_is_not_called_their_most(tmp_path):
    advice = moved(project(tmp_path, RISING), RISING, gates=5, outflow=2600).advise(inflow_forecast=[4500, 4500])
    assert Code.SHORT_OF_NEED in codes(advice) and advice.schedule.outflow.max() > advice.outflow == 2600
    assert "the most" not in advice.reason


def test_lifts_beyond_their_warning_were_warned_of_as_less_water(tmp_path):
    warn(path := project(tmp_path, RISING, warning_list="Police|radio|1 h"), RISING, 900)
    assert logbook.log_table(moved(path, RISING, openings=[6] * 5)).warning.iloc[-1] == "of less water"


@pytest.mark.parametrize(("share", "code"), [(1.5, Code.WARNED), (0.8, Code.WARN_BY)])
def test_the_next_rise_needs_a_warning_only_if_none_in_force_covers_it(tmp_path, share, code):
    path = project(tmp_path, CALM, warning_list="Police|radio|1 h")
    flood = pd.Series([100.0] * 12 + [2500.0] * 12, pd.date_range(CALM + HOUR, periods=24, freq="h"))
    before = moved(path, CALM, gates=5, outflow=800).advise(inflow_forecast=flood)
    assert Code.WARN_BY in codes(before)
    warn(path, CALM, share * before.next_move["outflow"])
    assert {Code.WARNED, Code.WARN_BY}.intersection(codes(open_dam(path).advise(inflow_forecast=flood))) == {code}
