import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from damcbr.dam.projection import Forecast, LevelSkill, Water, backtest_levels, fit_projection, score_levels
from damcbr.notices import Code
from tests.water import ENTERED, RECORDS, gates_only, real, water, with_means

DECISION = ["gates", "gate_opening", "spill", "outflow"]


def held_levels(walk, rows, leads=5, forecast=None, **readings):
    return np.concatenate([part.route().levels for part in walk.ensembles(rows, leads, forecast, **readings)])


def kept(days, share, hour=0):
    """Forecasts for two days ahead that give this share of the rain."""
    tables = [
        pd.DataFrame({"issued": days.index - pd.Timedelta(days=lead, hours=-hour), "date": days.index})
        for lead in (1, 2)
    ]
    return pd.concat(table.assign(quantity="rain", value=share * days["rain"].to_numpy()) for table in tables)


@pytest.mark.parametrize("record", ["means", "spot values", "entered", "spill only", "gates only"])
def test_a_day_alone_equals_the_batch_and_depends_on_nothing_later(record):
    days, hydraulics = RECORDS[record][0](), RECORDS[record][1]
    forecasts, rows = kept(days, 0.5), [0, 13, 14, 300, 1020]
    batch = held_levels(Water(days, hydraulics, forecasts), rows)
    for row, levels in zip(rows, batch, strict=True):
        alone = Water(days[: row + 1], hydraulics, forecasts[forecasts["issued"] <= days.index[row]])
        np.testing.assert_allclose(held_levels(alone, [row])[0], levels, rtol=0, atol=1e-8)


@pytest.mark.parametrize("record", ["spot values", "entered", "spill only", "gates only"])
def test_a_row_never_sees_its_own_decision(record):
    days, hydraulics = RECORDS[record][0](), RECORDS[record][1]
    row = int(np.flatnonzero(days["gates"].diff() > 0)[-1])
    changed = days[: row + 1].copy()
    changed.loc[days.index[row], days.columns.intersection(DECISION)] = 77
    np.testing.assert_allclose(held_levels(Water(changed, hydraulics), [row]), held_levels(water(record), [row]))


@given(
    st.sampled_from(list(RECORDS)),
    st.sampled_from([-1, -80]),
    st.sampled_from(["level", "rain", "inflow"]),
    st.sampled_from([None, Forecast([30, 0, 80]), Forecast(inflow=[50])]),
)
def test_no_member_falls_as_a_reading_rises(record, row, reading, forecast):
    walk = water(record)
    row %= len(walk.series)
    values = {"level": walk.series.level[row] + np.linspace(-3, 3, 60), "rain": np.linspace(0, 300, 60)}
    readings = {reading: values.get(reading, np.linspace(-20, 400, 60))}
    (ensemble,) = walk.ensembles([row] * 60, 5, forecast, **readings)
    assert np.isfinite(ensemble.route().levels).all()
    assert not (np.diff(ensemble.route().levels, axis=0) < -1e-8).any()
    assert not (np.diff(ensemble.inflow, axis=0) < -1e-8).any()


@given(st.sampled_from(list(RECORDS)), st.sampled_from(["rain", "inflow"]), st.integers(0, 2))
def test_no_member_falls_as_a_forecast_rises(record, quantity, day):
    amounts = np.tile([20.0, 0, 5], (40, 1))
    amounts[:, day] = np.linspace(0, 300, 40)
    assert (np.diff(held_levels(water(record), [-1] * 40, 5, Forecast(**{quantity: amounts})), axis=0) > -1e-8).all()


@pytest.mark.parametrize("record", ["means", "spot values", "entered", "gates only"])
def test_a_replaced_reading_is_the_same_as_a_recorded_one(record):
    days, hydraulics = RECORDS[record][0]().copy(), RECORDS[record][1]
    days.loc[days.index[-1], ["level", "rain"]] = 29.7, 90
    replaced = held_levels(water(record), [-1], level=29.7, rain=90)
    np.testing.assert_allclose(replaced, held_levels(Water(days, hydraulics), [-1]))


def test_members_are_earlier_days_of_a_like_season():
    (ensemble,) = water("means").ensembles([1020])
    precedents = ensemble.precedents[0]
    assert len(set(precedents)) == len(precedents)
    assert 0 <= precedents.min() <= precedents.max() < 1020
    assert np.median(np.abs((precedents - 1020 + 182) % 365 - 182)) < 45


def test_the_band_holds_most_outcomes_with_no_forecast():
    days = with_means(2500)
    rows = np.flatnonzero(days["level"].notna())[700:-5]
    coming = days["inflow"].rolling(3).sum().shift(-3).to_numpy()[rows]
    members = np.concatenate([part.inflow.sum(axis=-1) for part in Water(days).ensembles(rows, 3)])
    low, high = np.quantile(members, [0.1, 0.9], axis=1, method="weibull")
    assert 0.72 < ((low <= coming) & (coming <= high)).mean() < 0.9
    assert (coming > high)[high > np.quantile(high, 0.8)].mean() < 0.16


def test_forecasts_that_understate_the_rain_are_corrected():
    def expected_rain(forecasts):
        (ensemble,) = Water(with_means(), None, forecasts).ensembles([-1], 1, Forecast([40]))
        return ensemble.rain.mean()

    assert expected_rain(kept(with_means(), 0.4)) == pytest.approx(100, rel=0.2)
    assert expected_rain(kept(with_means(), 1.0)) == pytest.approx(40, rel=0.1)
    assert 40 < expected_rain(None) < 55


def test_a_forecast_counts_once_it_is_issued_and_is_marked_and_dropped_as_it_ages():
    days = with_means()[:100]
    issued = days.index[90] + pd.Timedelta(hours=15)
    forecasts = pd.DataFrame({"issued": issued, "date": days.index[91:99], "quantity": "rain", "value": 7.0})
    walk = Water(days, None, forecasts)
    np.testing.assert_array_equal(walk.kept_forecast(range(90, 95), 1).rain[:, 0], [np.nan, 7, 7, 7, np.nan])
    assert walk.kept_forecast([90], 1, asked=issued.to_datetime64()).rain == [[7]]
    marked = [
        Code.OLD_FORECAST in [notice.code for notice in fit_projection(days[: row + 1], None, forecasts).notices()]
        for row in (91, 92, 94)
    ]
    assert marked == [False, True, False]


def test_the_backtest_is_the_projection_made_on_each_date():
    days = with_means()
    backtest = backtest_levels(days).set_index("date")
    for row in (200, 600, 1020):
        following = days.iloc[row + 1 : row + 4]
        outlook = fit_projection(days[: row + 1]).project(following["rain"], outflow=following["outflow"])
        made = backtest.loc[days.index[row], ["level_low", "level", "level_high"]]
        np.testing.assert_allclose(made.T, [outlook.low, outlook.level, outlook.high], rtol=0, atol=1e-6)


def test_the_backtest_stops_at_gaps_and_reports_progress():
    days = gates_only().head(40).ffill()
    days.loc[days.index[10], "level"] = days.loc[days.index[20], "rain"] = days.loc[days.index[30], "gates"] = np.nan
    shares = []
    leads = backtest_levels(days, progress=shares.append).groupby("date").size().reindex(days.index, fill_value=0)
    assert list(leads.iloc[[9, 10, 17, 18, 19, 20, 27, 29, 37, 39]]) == [3, 0, 2, 1, 0, 3, 2, 0, 2, 0]
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize("record", ["no rain", "levels only", "entered", "spot values"])
def test_a_dam_that_lacks_a_quantity_is_still_backtested(record):
    days, hydraulics = RECORDS[record][0](), RECORDS[record][1]
    skill = score_levels(days, backtest_levels(days, hydraulics))
    assert skill.days > 700
    assert 0.7 < skill.coverage < 0.92


def test_the_score_is_three_days_ahead_after_the_first_year():
    days = gates_only().head(372).assign(level=np.arange(372.0))
    error = np.array([50, 1, -1, 4, 0, 50])  # the first is made too early, and the last has no outcome
    level = np.arange(364, 370) + 3 + error
    made = pd.DataFrame({"date": days.index[364:370], "lead": 3, "level": level})
    made = made.assign(level_low=level - 2, level_high=level + 2)
    assert score_levels(days, pd.concat([made, made.assign(lead=1)])) == LevelSkill(0.5, 0.75, 4)


def test_a_score_with_nothing_to_measure_is_undefined():
    for days in (gates_only().head(0), gates_only().head(100)):
        assert score_levels(days, backtest_levels(days)) == LevelSkill(None, None, 0)
    still = RECORDS["still"][0]()
    assert score_levels(still, backtest_levels(still)).error_ratio is None


@pytest.mark.parametrize("hydraulics", [None, ENTERED])
def test_one_mistyped_level_does_not_spoil_the_following_years(hydraulics):
    clean = gates_only()
    mistyped = clean.copy()
    mistyped.loc[clean.index[200], "level"] += 10
    clean_skill, skill = (score_levels(clean, backtest_levels(days, hydraulics)) for days in (clean, mistyped))
    assert skill.error_ratio < 1.25 * clean_skill.error_ratio
    assert 0.72 <= skill.coverage <= 0.92


@pytest.mark.parametrize(("name", "most"), [("dams/magat", 0.8), ("dams/ponmudi", 0.7), ("flows/idukki", 0.45)])
def test_error_and_band_on_real_dams(reference_data, name, most):
    days = real(reference_data, name)
    skill = score_levels(days, backtest_levels(days))
    assert skill.error_ratio < most
    assert 0.73 <= skill.coverage <= 0.88
