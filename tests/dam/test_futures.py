"""The inflow's futures, on a made-up river and on real floods."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from damcbr.dam.inflow.catchment import Catchment
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.inflow.futures import HIGH, LOW, MEMBERS, MIDDLE, quantile
from damcbr.dam.inflow.leads import lead_edges
from damcbr.dam.inflow.model import InflowModel
from damcbr.dam.inflow.moments import Flows

START, LEARNED, HOURS = 480_000.0, 4800, 7200
HOURLY, DAILY, NONE = lead_edges(1), lead_edges(24), Forecasts()
AT_12_HOURS = 11


def catchment(inflow, rain=np.nan, upstream=np.nan, step=1.0):
    columns = (np.broadcast_to(values, len(inflow)).astype(float) for values in (inflow, rain, upstream))
    return Catchment(START + step * np.arange(1, len(inflow) + 1), *columns)


def made_up_river():
    """Blocks of rain pass through two linear stores, which is not how the model's own simulated floods are made."""
    chance, rain = np.random.default_rng(5), np.zeros(HOURS)
    for start in chance.integers(HOURS, size=60):
        rain[start : start + chance.integers(4, 30)] += chance.exponential(2)
    rain *= chance.gamma(3, 1 / 3, HOURS)
    runoff = pd.Series(rain).ewm(span=8).mean().ewm(span=30).mean().to_numpy()
    return catchment((20 + 200 * runoff) * chance.lognormal(0, 0.01, HOURS), rain)


RIVER = made_up_river()
MODEL = InflowModel(RIVER[:LEARNED], NONE)
PEAK = LEARNED + int(RIVER.inflow[LEARNED:-200].argmax())
FLOOD = np.arange(PEAK - 12, PEAK + 12, 3)
CALM = LEARNED + int(RIVER.inflow[LEARNED:-200].argmin())


def futures(model, record, rows, forecasts=NONE, edges=HOURLY, **typed):
    rows = np.atleast_1d(rows)
    return model.members(record, rows, edges, forecasts, record.hours[rows], **typed)


def table(quantity, now, values, step=1.0, issued=-np.inf, member=""):
    end = now + step * np.arange(1, len(values) + 1)
    return pd.DataFrame(
        {"issued": issued, "start": end - step, "end": end, "member": member, "quantity": quantity, "value": values}
    )


def told(quantity, row, values, certain=False):
    return Forecasts(table(quantity, RIVER.hours[row], values), certain=certain)


def band(members):
    return np.array([quantile(members, share) for share in (LOW, MIDDLE, HIGH)])


def band_of_two_days(made):
    """The band of the mean inflow of the first two days, as (share, row)."""
    soon = made.edges <= 48
    return band(made.inflow[..., soon] @ np.diff(made.edges, prepend=0)[soon, None] / 48)[..., 0]


def skill(made, record, rows, lead=AT_12_HOURS):
    """The error as a ratio to "it stays", and the share of outcomes in the band."""
    (low, middle, high), came = band(made.inflow)[..., lead], record.inflow[rows + lead + 1]
    return np.abs(middle - came).sum() / np.abs(record.inflow[rows] - came).sum(), np.mean(
        (low <= came) & (came <= high)
    )


def by_day(record):
    hours, inflow, rain = (values.reshape(-1, 24) for values in (record.hours, record.inflow, record.rain))
    return Catchment(hours[:, -1], inflow.mean(axis=1), rain.sum(axis=1), np.full(len(hours), np.nan))


def real(path):
    frame = pd.read_csv(path, parse_dates=[0], index_col=0)
    hours = ((frame.index - pd.Timestamp(0)) / pd.Timedelta(hours=1)).to_numpy()
    return Catchment(hours, *frame.reindex(columns=["inflow", "rainfall", "upstream_outflow"]).to_numpy(float).T)


@pytest.mark.parametrize("step", [1 / 6, 1, 2, 3, 5, 8, 12, 24, 72])
@pytest.mark.parametrize("horizon", [24, 120, 336])
def test_the_leads_hold_every_whole_day(step, horizon):
    edges = lead_edges(step, horizon)
    assert set(range(24, horizon + 1, 24)) <= set(edges)
    assert edges[-1] == horizon
    assert np.diff(edges, prepend=0).min() >= 1


def test_the_leads_follow_the_step():
    assert HOURLY[:12].tolist() == list(range(1, 13))
    assert len(HOURLY) < 30
    assert DAILY.tolist() == [24, 48, 72, 96, 120]
    with pytest.raises(ValueError, match="at most 336 hours"):
        lead_edges(1, 400)


def expected(forecasts, quantity, asked, edges):
    return forecasts.expected(quantity, np.array([0.0]), np.array([asked]), np.array(edges))[0]


def test_a_forecast_keeps_its_water_in_other_intervals():
    forecasts = Forecasts(pd.concat([table(name, -6, [24, 48], 24) for name in ("rain", "inflow")]))
    np.testing.assert_allclose(expected(forecasts, "rain", 0, [12, 24, 48, 72]), [[12, 18, 36, np.nan]])
    np.testing.assert_allclose(expected(forecasts, "inflow", 0, [12, 24, 48, 72]), [[24, 36, 48, np.nan]])
    assert np.isnan(expected(forecasts, "upstream", 0, [12])).all()


@pytest.mark.parametrize(
    ("asked", "rain", "issued"),
    [(-11, [np.nan] * 2, np.nan), (-10, [1, 2], -10), (0, [5, 2], 0), (90, [5, np.nan], 0), (97, [np.nan] * 2, np.nan)],
)
def test_each_interval_has_the_newest_usable_issue(asked, rain, issued):
    forecasts = Forecasts(pd.concat([table("rain", 0, [5], 24, 0), table("rain", 0, [1, 2], 24, -10)]))
    np.testing.assert_allclose(expected(forecasts, "rain", asked, [24, 48]), [rain])
    np.testing.assert_equal(forecasts.issued(np.array([asked])), [issued])


def test_a_given_forecast_goes_before_a_kept_one():
    forecasts = Forecasts(pd.concat([table("rain", 0, [5, 5], 24, 0), table("rain", 0, [np.nan, 9], 24)]))
    np.testing.assert_allclose(expected(forecasts, "rain", 0, [24, 48]), [[5, 9]])


def test_the_futures_beat_a_steady_inflow_and_the_band_holds():
    rows = np.arange(LEARNED, HOURS - 48, 5)
    error, held = skill(futures(MODEL, RIVER, rows), RIVER, rows)
    fell = Forecasts(table("rain", START, RIVER.rain), certain=True)
    assert error < 0.75
    assert 0.7 < held < 0.95
    assert skill(futures(MODEL, RIVER, rows, fell), RIVER, rows)[0] < 0.3


def test_members_are_earlier_moments_of_many_spells():
    made = futures(MODEL, RIVER, [*FLOOD, CALM])
    assert made.inflow.shape == made.rain.shape == (len(FLOOD) + 1, MEMBERS, len(HOURLY))
    assert np.isfinite(made.precedents[-1]).mean() > 0.9
    for hours in made.precedents:
        own = hours[np.isfinite(hours)]
        assert set(own) <= set(RIVER.hours[:LEARNED])
        assert np.unique(own, return_counts=True)[1].max(initial=0) <= MEMBERS / 40
        assert all(np.sum(np.abs(own - hour) <= 24) < MEMBERS / 3 for hour in own)


def test_a_row_is_the_same_alone_in_a_batch_and_without_later_rows():
    issues = [table("rain", RIVER.hours[row], RIVER.rain[row:][:48], issued=RIVER.hours[row]) for row in FLOOD]
    issues += [issues[-1].assign(member=name) for name in "ab"]
    issues += [table("inflow", RIVER.hours[PEAK], np.full(24, 900.0), issued=RIVER.hours[PEAK])]
    rows, forecasts = np.array([*FLOOD, *range(PEAK - 200, PEAK), PEAK]), pd.concat(issues)
    together = futures(MODEL, RIVER, rows, Forecasts(forecasts))
    for place in (0, 5, 30, 150, -1):
        row = rows[place]
        alone = futures(MODEL, RIVER[: row + 1], row, Forecasts(forecasts[forecasts.issued <= RIVER.hours[row]]))
        np.testing.assert_array_equal(alone.inflow[0], together.inflow[place])
        np.testing.assert_array_equal(alone.precedents[0], together.precedents[place])


def test_threads_agree():
    model = InflowModel(RIVER[:LEARNED], NONE)
    with ThreadPoolExecutor(3) as pool:
        made = list(pool.map(lambda row: futures(model, RIVER, row).inflow[0], FLOOD))
    np.testing.assert_array_equal(made, futures(MODEL, RIVER, FLOOD).inflow)


def test_a_longer_horizon_only_adds_leads():
    longer = futures(InflowModel(RIVER[:LEARNED], NONE), RIVER, FLOOD, edges=lead_edges(1, 336))
    np.testing.assert_allclose(longer.inflow[..., : len(HOURLY)], futures(MODEL, RIVER, FLOOD).inflow, rtol=1e-6)


@pytest.mark.parametrize(("scale", "shift"), [(1000, 0), (0.01, 0), (1, 7)])
def test_neither_the_size_of_the_river_nor_the_clock_matters(scale, shift):
    other = replace(RIVER, hours=RIVER.hours + shift, inflow=RIVER.inflow * scale)
    made = futures(InflowModel(other[:LEARNED], NONE), other, FLOOD)
    np.testing.assert_allclose(made.inflow / scale, futures(MODEL, RIVER, FLOOD).inflow, rtol=1e-4)


def test_ten_minute_rows_give_what_hourly_ones_do():
    fine = catchment(RIVER.inflow.repeat(6), RIVER.rain.repeat(6) / 6, step=1 / 6)[5:]  # from the same moment
    made = futures(InflowModel(fine[: 6 * LEARNED - 5], NONE), fine, 6 * FLOOD, edges=lead_edges(1 / 6))
    np.testing.assert_allclose(band_of_two_days(made), band_of_two_days(futures(MODEL, RIVER, FLOOD)), rtol=1e-3)


def test_a_daily_record_gives_daily_futures_and_serves_an_hourly_flood():
    days, learned = by_day(RIVER), LEARNED // 24
    model, fell = InflowModel(days[:learned], NONE), Forecasts(table("rain", START, RIVER.rain), certain=True)
    rows = np.arange(learned, len(days.hours) - 2)
    assert skill(futures(model, days, rows, fell, DAILY), days, rows, lead=0)[0] < 0.3

    mixed = Catchment(*map(np.append, vars(days[:learned]).values(), vars(RIVER[LEARNED:]).values()))
    rows = np.arange(learned, len(mixed.hours) - 48, 5)
    unlearned = InflowModel(days[:0], NONE)
    taught, untaught = (skill(futures(one, mixed, rows, fell), mixed, rows)[0] for one in (model, unlearned))
    assert taught < 0.9 * untaught < 0.9


@pytest.mark.parametrize("learned", [0, 1, 2, 60, 168])
@pytest.mark.parametrize("edges", [HOURLY, DAILY], ids=["hourly", "daily"])
def test_simulated_floods_fill_a_short_record(learned, edges):
    record = RIVER[PEAK - 180 : PEAK]
    made = futures(InflowModel(record[:learned], NONE), record, [0, 1, 179], edges=edges)
    assert np.isnan(made.precedents[-1]).mean() > 0.8
    assert 0 <= made.inflow.min() <= made.inflow.max() < 10 * record.inflow.max()
    assert quantile(made.inflow, HIGH)[-1].max() > record.inflow[-1]


def test_gaps_and_blanks_are_bridged():
    chance = np.random.default_rng(1)
    blank = (np.where(chance.random(HOURS) < 0.03, np.nan, values) for values in (RIVER.inflow, RIVER.rain))
    record = catchment(*blank)
    record.inflow[1000:1400] = record.rain[2000:2600] = record.inflow[PEAK] = np.nan
    made = futures(InflowModel(record[:LEARNED], NONE), record, [PEAK, 1399, 2599])
    assert np.isfinite(made.inflow).all()
    np.testing.assert_allclose(band_of_two_days(made)[1, 0], band_of_two_days(futures(MODEL, RIVER, PEAK))[1], rtol=0.2)


@pytest.mark.parametrize("inflow", [0, -3, np.nan])
def test_a_dry_or_unknown_inflow_foresees_no_flood(inflow):
    record = catchment(np.full(500, inflow), 0)
    middle = quantile(futures(InflowModel(record, NONE), record, 499).inflow, MIDDLE)
    np.testing.assert_allclose(middle[0, :12], np.nan_to_num(inflow), atol=0.5)


@pytest.mark.parametrize("rain", [0, np.nan])
@pytest.mark.parametrize("hours", [168, 2000])
def test_a_constant_inflow_foresees_that_inflow(rain, hours):
    record = catchment(np.full(hours, 100), rain)
    made = futures(InflowModel(record, NONE), record, hours - 1)
    np.testing.assert_allclose(quantile(made.inflow, MIDDLE), 100, rtol=0.15)
    np.testing.assert_allclose(band(made.inflow)[..., AT_12_HOURS], 100, rtol=0.25)


@pytest.mark.parametrize("learned", [168, 1900])
def test_a_noisy_gauge_foresees_no_flood(learned):
    level_errors = np.random.default_rng(2).normal(0, 0.02, 2001)
    noisy = catchment(200 + np.diff(level_errors) * 10 / 0.0036)  # of a pool of 10 km²
    (_, middle, high), (_, _, high_without_noise) = (
        band_of_two_days(futures(InflowModel(record[:learned], NONE), record, np.arange(1900, 2000)))
        for record in (noisy, catchment(np.full(2000, 200)))
    )
    np.testing.assert_allclose(middle, 200, rtol=0.25)  # the rows themselves are out by 40%
    assert np.median(high) < 1.15 * np.median(high_without_noise)


@pytest.mark.parametrize("row", [CALM, PEAK - 12, PEAK - 4, PEAK + 9])
@pytest.mark.parametrize("cause", ["inflow", "rain", "rain forecast", "inflow forecast"])
def test_a_clear_rise_does_not_lower_the_members(row, cause):
    def with_more(times):
        if cause == "inflow":
            return futures(MODEL, RIVER, row, inflow=np.array([times * RIVER.inflow[row]]))
        if cause == "rain":
            return futures(MODEL, RIVER, row, rain=np.array([RIVER.rain[row - 23 : row + 1].sum() + 20 * times]))
        if cause == "rain forecast":
            return futures(MODEL, RIVER, row, told("rain", row, np.full(48, float(times))))
        return futures(MODEL, RIVER, row, told("inflow", row, np.full(48, times * RIVER.inflow[row])))

    bands = np.array([band_of_two_days(with_more(times)) for times in (1, 2, 4)])
    assert (bands[:-1] - bands[1:] < 0.05 * np.maximum(bands, bands[:, [1]])[:-1]).all()
    assert bands[-1, 1] > bands[0, 1]


def test_a_slider_at_the_reading_changes_nothing():
    fallen = np.array([RIVER.rain[row - 23 : row + 1].sum() for row in FLOOD])
    typed = futures(MODEL, RIVER, FLOOD, inflow=RIVER.inflow[FLOOD], rain=fallen)
    np.testing.assert_allclose(typed.inflow, futures(MODEL, RIVER, FLOOD).inflow, rtol=1e-6)


def test_members_move_smoothly_through_a_smooth_flood():
    record = catchment(np.append(RIVER.inflow[:CALM], 20 + 600 * np.exp(-(np.linspace(-3, 3, 120) ** 2))))
    made = futures(InflowModel(record[:LEARNED], NONE), record, np.arange(CALM + 30, CALM + 100))
    volumes = band_of_two_days(made)
    assert (np.abs(np.diff(volumes)).sum(axis=1) < [2, 2, 3] * volumes.max(axis=1)).all()  # up and down once: 2


@pytest.mark.parametrize("rain", [0, np.nan])
def test_a_storm_counts_on_a_week_that_saw_no_rain(rain):
    record = catchment(np.full(168, 100), rain)
    storm = Forecasts(table("rain", record.hours[-1], [150], 24), certain=True)
    made = futures(InflowModel(record, NONE), record, 167, storm)
    low, middle, high = band_of_two_days(made)
    np.testing.assert_allclose(made.rain[..., HOURLY <= 24].sum(axis=-1), 150)
    assert middle > 400
    assert high > 2 * low


def test_a_certain_inflow_is_exact_and_then_recedes():
    made = futures(MODEL, RIVER, CALM, told("inflow", CALM, np.full(24, 900.0), certain=True))
    after = quantile(made.inflow, MIDDLE)[0, HOURLY > 24]
    np.testing.assert_allclose(made.inflow[..., HOURLY <= 24], 900)
    assert after[0] > 700
    assert after[-1] < 300


def test_an_inflow_forecast_starts_from_the_present_and_is_widened():
    made = futures(MODEL, RIVER, CALM, told("inflow", CALM, np.full(72, 300.0)))
    low, middle, high = band(made.inflow)[:, 0]
    (two_days,) = np.flatnonzero(HOURLY == 48)
    assert middle[0] < 50
    assert low[two_days] < 220 < middle[two_days] < 320 < high[two_days]


def test_an_ensemble_keeps_its_members():
    storms = {"a": 0, "b": 0, "c": 0, "d": 0, "e": 200}
    ensemble = pd.concat([table("rain", RIVER.hours[CALM], [mm], 24, member=name) for name, mm in storms.items()])
    rain = futures(MODEL, RIVER, CALM, Forecasts(ensemble)).rain[0, :, HOURLY <= 24].sum(axis=0)
    assert np.sum(rain > 80) == MEMBERS / 5
    assert np.sum(rain < 10) == MEMBERS * 4 / 5


@pytest.mark.parametrize("quantity", ["rain", "inflow"])
def test_kept_forecasts_that_gave_half_are_corrected(quantity):
    def issue(row):
        now = RIVER.hours[row]
        return table(quantity, now, getattr(RIVER, quantity)[row + 1 : row + 49] / 2, issued=now)

    kept, row = Forecasts(pd.concat(map(issue, range(24, HOURS - 48, 24)))), PEAK - 30
    taught, forecast = InflowModel(RIVER[:LEARNED], kept), Forecasts(issue(row))
    came = RIVER.inflow[row + 1 : row + 49].mean()
    before, after = (band_of_two_days(futures(model, RIVER, row, forecast))[1, 0] for model in (MODEL, taught))
    assert abs(after - came) < 0.6 * abs(before - came)


def test_the_release_above_is_learned_with_its_delay():
    above = np.random.default_rng(3).choice([0, 100, 400], HOURS // 12).repeat(12)
    record = replace(RIVER, inflow=RIVER.inflow + np.roll(above, 8), upstream=above.astype(float))
    model, rows = InflowModel(record[:LEARNED], NONE), np.arange(LEARNED, HOURS - 48, 5)
    announced = Forecasts(table("upstream", START, above))
    assert skill(futures(model, record, rows), record, rows, lead=5)[0] < 0.7
    assert skill(futures(model, record, rows, announced), record, rows)[0] < 0.6


@pytest.mark.parametrize(("hours", "arrived"), [(2, 1000), (30, 0)])
def test_an_entered_travel_time_serves_until_one_is_learned(hours, arrived):
    record = catchment(np.full(168, 100), upstream=0)
    announced = Forecasts(table("upstream", record.hours[-1], [1000], 120))
    middle = quantile(futures(InflowModel(record, NONE, hours), record, 167, announced).inflow, MIDDLE)[0]
    assert middle[[5, -1]] == pytest.approx([100 + arrived, 1100], abs=60)


def test_the_band_holds_ban_ves_flood_after_a_week_of_readings(reference_data):
    record = real(reference_data / "hourly" / "ban_ve.csv")
    rows = np.flatnonzero((record.inflow > 1000) & (record.hours < record.hours[np.nanargmax(record.inflow)] + 24))
    made = futures(InflowModel(record[: rows[0] - 24], NONE), record, rows)
    low, _, high = band(made.inflow)[..., AT_12_HOURS]
    came = np.interp(record.hours[rows] + 12, record.hours, record.inflow)
    assert np.mean((low <= came) & (came <= high)) > 0.8
    assert made.inflow.max() < 3 * np.nanmax(record.inflow)


def test_the_dam_above_zhexi_lowers_the_error(reference_data):
    record = real(reference_data / "rivers" / "zhexi.csv.gz")
    rows = np.arange(12_000, 24_000, 7)
    rows = rows[np.isfinite(record.inflow[rows] + record.inflow[rows + 6]) & (record.inflow[rows] > 2000)]
    with_it, without = (
        skill(futures(InflowModel(one[:12_000], NONE), one, rows), one, rows, lead=5)[0]
        for one in (record, replace(record, upstream=record.upstream * np.nan))
    )
    assert with_it < 0.95 * without


def test_a_flood_in_a_short_record_with_no_rain_does_not_swell_the_runoff_of_a_forecast():
    calm, flooded = np.full(480, 100.0), np.full(480, 100.0)
    flooded[100:200] = 1500
    climates = [Flows(catchment(inflow, np.nan)).climate for inflow in (calm, flooded)]
    assert climates[1].inflow > 3 * climates[0].inflow
    assert climates[1].inflow / climates[1].rain == pytest.approx(climates[0].inflow / climates[0].rain, rel=0.1)


def test_the_release_above_lowers_the_error_on_a_real_river(reference_data):
    rows = pd.read_csv(reference_data / "rivers" / "zhexi.csv.gz", parse_dates=["time"], index_col="time").asfreq("h")
    record = catchment(rows.inflow.to_numpy(), rows.rainfall.to_numpy(), upstream=rows.upstream_outflow.to_numpy())
    half = len(rows) // 2
    asked = np.arange(half, len(rows) - 6, 47)

    def error(known):
        middle = quantile(futures(InflowModel(known[:half], NONE), known, asked).inflow, MIDDLE)
        return np.nanmean(np.abs(middle[:, 5] - known.inflow[asked + 6]))

    assert error(record) < 0.95 * error(replace(record, upstream=np.full(len(rows), np.nan)))
