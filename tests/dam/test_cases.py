import numpy as np
import pandas as pd
import pytest

from damcbr.dam.precedents.cases import hash_keys, own_limits, windows_of
from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError
from tests.records import record_of, with_days


def test_a_window_holds_level_lagged_rain_and_relative_change():
    day = windows_of(record_of(level=[28.0, 28.225, 28.86], rain=[21, 120.25, 3], gates=[0, 0, 2])).iloc[-1]
    assert (day.level, day.rain_1, day.rain_2, day.gates_before, day.gates) == (28.86, 120.25, 21, 0, 2)
    assert day.change == pytest.approx(0.0225, abs=5e-5)


def test_a_window_never_spans_a_missing_day():
    record = record_of(level=[1, 2, 3, 4], rain=[5, 5, 5, 5], gates=[0, 0, 0, 0])
    day = windows_of(with_days(record, record.days.drop(record.days.index[2]))).iloc[-1]
    assert np.isnan([day.rain_1, day.change, day.gates_before]).all()
    assert day.rain_2 == 5


def test_at_or_below_zero_the_change_is_in_metres():
    assert windows_of(record_of(level=[-2, -1.5, 0, 0.25])).change.tolist()[1:] == [0.5, 1.5, 0.25]


def test_the_number_of_lags_is_a_setting():
    assert (
        windows_of(record_of(settings=DamSettings(rain_lags=3), level=[1] * 4, rain=[7, 0, 0, 0])).rain_3.iloc[-1] == 7
    )


def test_own_limits_suit_a_high_pool():
    rises = np.random.default_rng(0).normal(0, 0.2, 400)
    limits = own_limits(hash_keys(windows_of(record_of(level=750 + rises.cumsum(), rain=np.arange(400) % 20))))
    assert 0.05 < limits.change[0] * 750 < limits.change[1] * 750 < 0.5


def test_the_rule_curve_runs_round_the_year():
    curve = DamSettings(rule_curve=((3, 1, 10.0), (9, 1, 20.0))).curve_on(
        pd.DatetimeIndex(["2021-03-01", "2020-09-01", "2021-12-01"])
    )
    assert curve == pytest.approx([10, 20, 15])


@pytest.mark.parametrize(
    "wrong",
    [
        {"alert_level": 5, "danger_level": 4},
        {"gate_count": 4, "settings_in_use": (0, 6)},
        {"out_of_service": 1},
        {"pool_area": 0},
        {"rule_curve": ((2, 30, 1.0),)},
        {"rain_limits": (3, 2, 1)},
    ],
)
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(InputError):
        DamSettings(**wrong)


@pytest.mark.parametrize(("flows_are_means", "held", "release"), [(True, 20, 30), (False, 10, 20)])
def test_at_a_dam_with_no_gates_the_solution_is_the_outflow_that_was_decided(flows_are_means, held, release):
    day = windows_of(record_of(level=[1, 2, 3], outflow=[10, 20, 30]), flows_are_means).iloc[1]
    assert (day.held, day.release) == (held, release)
