import numpy as np
import pandas as pd
import pytest

from damcbr.bundled import SAMPLE_DATA
from damcbr.dam.simulation import (
    GATE_DISCHARGE,
    POOL_AREA,
    RAIN_COLUMNS,
    SAMPLE_DAYS,
    SAMPLE_SEED,
    hourly,
    simulate,
    simulate_forecasts,
)


@pytest.fixture(scope="module")
def century():
    return simulate(36_525, seed=0)


def test_the_seed_decides_the_record():
    pd.testing.assert_frame_equal(simulate(400, seed=3), simulate(400, seed=3))
    assert not simulate(400, seed=3).equals(simulate(400, seed=4))


@pytest.mark.parametrize("days", [1, 2, 500])
def test_one_row_a_day_from_the_start(days):
    record = simulate(days, seed=0, start="2020-02-28")
    assert list(record.columns) == ["date", "water_level", *RAIN_COLUMNS, "gates"]
    assert list(record["date"]) == list(pd.date_range("2020-02-28", periods=days))


def test_the_shipped_sample_is_what_the_generator_makes():
    shipped = pd.read_csv(SAMPLE_DATA / "simulated_dam.csv", parse_dates=["date"])
    pd.testing.assert_frame_equal(shipped, simulate(SAMPLE_DAYS, SAMPLE_SEED, flows=True), check_dtype=False)
    forecasts = pd.read_csv(SAMPLE_DATA / "simulated_forecasts.csv", parse_dates=["issued", "date"])
    pd.testing.assert_frame_equal(forecasts, simulate_forecasts(shipped, SAMPLE_SEED), check_dtype=False)


def test_the_flows_close_the_balance_and_change_no_other_column():
    record, plain = simulate(2000, seed=1, flows=True), simulate(2000, seed=1)
    pd.testing.assert_frame_equal(record[plain.columns], plain)
    rise = (record["inflow"] - record["outflow"]) * 86_400 / (POOL_AREA * 1e6)
    assert (record["water_level"].diff() - rise).abs().max() < 0.02
    assert (record["spill"] == GATE_DISCHARGE * record["gates"].shift(fill_value=0)).all()


def test_forecasts_foresee_the_rain_but_understate_storms():
    record = simulate(2000, seed=1)
    forecasts = simulate_forecasts(record, seed=1)
    assert forecasts["date"].max() == record["date"].max() + pd.Timedelta(days=5)
    fallen = forecasts["date"].map(record.set_index("date")[RAIN_COLUMNS].mean(axis=1))
    assert forecasts["rainfall"].corr(fallen) > 0.6
    assert 0.5 < forecasts["rainfall"][fallen > 30].sum() / fallen[fallen > 30].sum() < 0.9


def test_stages_are_passed_often_sometimes_and_rarely(century):
    alert, warning, danger = ((century["water_level"] > stage).mean() for stage in (29.1, 29.4, 29.6))
    assert alert > 0.1 > warning > 0.005 > danger > 0


def test_gates_open_in_pairs_and_gaps_are_few(century):
    assert set(century["gates"]) == {0, 2, 4, 6}
    assert 0 < century["water_level"].isna().mean() < 0.01


def test_the_monsoon_is_much_wetter_than_february(century):
    by_month = century[RAIN_COLUMNS].mean(axis=1).groupby(century["date"].dt.month).mean()
    assert by_month[10] > 4 * by_month[2]


def test_a_gate_lowers_the_pool_by_its_discharge_over_the_area(century):
    rise = century["water_level"].diff()
    gates = century["gates"].shift()
    dry = (century[RAIN_COLUMNS].mean(axis=1).rolling(4).sum() < 3) & (century["water_level"] > 29)
    drop = (rise[dry & (gates == 0)].median() - rise[dry & (gates == 2)].median()) / 2
    assert drop == pytest.approx(GATE_DISCHARGE * 86_400 / (POOL_AREA * 1e6), rel=0.15)


def test_hours_add_up_to_their_day():
    daily = simulate(1500, seed=2)
    hours = hourly(daily, seed=5)
    assert list(hours.columns) == list(daily.columns)
    assert (hours["date"].diff().dropna() == pd.Timedelta(hours=1)).all()
    assert not (hours[RAIN_COLUMNS] < 0).any(axis=None)
    by_day = hours.set_index("date").resample("D")
    np.testing.assert_allclose(by_day[RAIN_COLUMNS].sum(min_count=1), daily[RAIN_COLUMNS], atol=1e-9)
    np.testing.assert_allclose(by_day[["water_level", "gates"]].last(), daily[["water_level", "gates"]])
