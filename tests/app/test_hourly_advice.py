"""The advice through floods that are read by the hour, with the faults that real telemetry has."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from benchmarks import hourly_drill, steadiness
from damcbr import InputError, open_dam
from damcbr.dam.history.thinning import by_the_hour
from damcbr.notices import Code
from tests.dam.advising import codes
from tests.hours import HOUR, RISING, SETTINGS, dam_of, readings, real, until

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BAN_VE = {"danger_level": 200, "gate_count": 6, "gate_discharge": 1000, "pool_area": 43}


@pytest.fixture(scope="module")
def whole():
    return dam_of(readings())


@pytest.fixture(scope="module")
def rising():
    return dam_of(until())


@pytest.fixture(scope="module")
def least_due(rising):
    """The release before the next row, or with that row as it really was, in which the rain eases."""
    return min(rising.advise().outflow, rising.with_readings(next_row()).advise().outflow)


def gist(advice):
    return advice.outflow, advice.gates, advice.alarm, advice.status, advice.chance_of_danger, advice.inflow_now


def next_row(**values):
    return until(RISING + HOUR).tail(1).assign(**values)


def test_a_flood_is_met_with_more_than_is_released_and_less_than_it_may_bring(rising):
    advice = rising.advise()
    assert advice.alarm and advice.time == RISING and advice.inflow_now == pytest.approx(1850, rel=0.05)
    assert 1.2 * advice.outflow_now < advice.outflow < advice.schedule.inflow_high.max()
    assert rising.discharge(advice.level, advice.openings) == pytest.approx(advice.spill, rel=0.02)
    assert (advice.schedule.outflow[:3] >= advice.outflow * (1 - 1e-6)).all()
    larger = advice.choices.iloc[-1]
    assert larger.outflow > advice.outflow and larger.chance_of_danger == advice.choices.chance_of_danger.min()
    assert RISING < advice.read_again <= RISING + HOUR


@pytest.mark.parametrize("hours", [-40, -3, 0, 21])
def test_advice_at_a_past_time_is_that_from_the_readings_up_to_then(whole, hours):
    moment = RISING + hours * HOUR
    past, fresh = whole.advise(moment), dam_of(until(moment)).advise(moment)
    grown = dam_of(until(moment - 30 * HOUR)).with_readings(until(moment).tail(30)).advise(moment)
    assert gist(past) == pytest.approx(gist(fresh)) and gist(grown) == pytest.approx(gist(fresh))
    pd.testing.assert_frame_equal(past.schedule, fresh.schedule)
    assert past.level == until(moment).water_level.iloc[-1]


def test_later_readings_of_the_same_day_give_the_similar_days_of_a_dam_opened_afresh():
    dam, moment = dam_of(until(RISING + HOUR)), RISING + 9 * HOUR
    dam.advise()
    grown = dam.with_readings(until(moment).tail(8))
    pd.testing.assert_frame_equal(grown.advise().precedents, dam_of(until(moment)).advise().precedents)


@pytest.mark.parametrize("hours", [-4, -3, 5, 11, 20])
def test_the_hour_of_the_clock_changes_nothing(rising, hours):
    advice, moved = rising.advise(), dam_of(until().assign(time=until().time + hours * HOUR)).advise()
    assert (moved.alarm, moved.time) == (advice.alarm, RISING + hours * HOUR)
    assert moved.outflow == pytest.approx(advice.outflow, rel=0.05)
    assert moved.hours_left == pytest.approx(advice.hours_left, rel=0.02)


def test_ten_minutes_and_an_hour_give_nearly_the_same_advice(rising):
    hourly, often = rising.advise(), dam_of(until(minutes=10)).advise()
    assert often.alarm and often.inflow_now == pytest.approx(hourly.inflow_now, rel=0.05)
    # At any one hour, a few other precedents can move the release by a fifth.
    hours = [RISING + later * HOUR for later in range(-2, 3)]
    dams = [dam_of(until(hours[-1], minutes=minutes)) for minutes in (60, 10)]
    by_hour, by_minutes = np.array([[dam.advise(hour).outflow for hour in hours] for dam in dams])
    assert by_minutes == pytest.approx(by_hour, rel=0.2) and by_minutes.sum() == pytest.approx(by_hour.sum(), rel=0.1)


@pytest.mark.parametrize("slip", [-1, -0.4, -120, np.nan])
@pytest.mark.parametrize("columns", [["time", "water_level"], slice(None)], ids=["the level alone", "a whole row"])
def test_one_low_or_missing_level_ends_no_alarm_and_lowers_no_release(rising, least_due, slip, columns):
    row = next_row(water_level=lambda rows: rows.water_level + slip)[columns]
    if row.drop(columns="time").isna().all(axis=None):
        row = row.assign(rainfall=0)
    after = rising.with_readings(row).advise()
    assert after.alarm and after.outflow >= max(0.9 * least_due, after.outflow_now) and after.status != "ok"
    assert np.isnan(slip) or {Code.LEVEL_IN_DOUBT, Code.LEVEL_UNKNOWN} & set(codes(after))


@pytest.mark.parametrize("factor", [0, 0.1, 10])
@pytest.mark.parametrize("column", ["inflow", "outflow"])
def test_one_flow_that_the_level_contradicts_counts_as_missing(column, factor):
    rows = until(RISING + HOUR)[["time", "water_level", "rainfall", "inflow", "outflow"]]
    dam, row = open_dam(rows[:-1], danger_level=152, pool_area=18), rows.tail(1)
    false, missing = (dam.with_readings(row.assign(**row[[column]] * each)).advise() for each in (factor, np.nan))
    assert false.alarm and (false.outflow, false.inflow_now) == (missing.outflow, missing.inflow_now)
    assert (Code.OUTFLOW_IN_DOUBT in codes(false)) == (column == "outflow")


def test_a_row_of_zeros_from_the_logger_counts_as_missing(rising):
    row = next_row()
    lost = row.columns.drop(["time", "water_level", "rainfall"])
    zeros, missing = (rising.with_readings(row.assign(**dict.fromkeys(lost, each))).advise() for each in (0, np.nan))
    assert gist(zeros) == gist(missing) and zeros.openings_now == missing.openings_now
    assert Code.OUTFLOW_IN_DOUBT in codes(zeros)


def test_a_later_row_that_cannot_be_read_is_named(rising):
    rows = until(RISING + 2 * HOUR).tail(2).assign(time=[RISING + HOUR, pd.NaT])
    assert Code.NO_DATE in codes(rising.with_readings(rows).advise())


def test_a_doubted_outflow_that_the_next_reading_bears_out_is_believed():
    times = pd.date_range("2023-03-01", periods=200, freq="h")
    rows = pd.DataFrame({"time": times, "water_level": 150.0, "inflow": 900, "outflow": 900})
    rows.loc[198:, ["water_level", "outflow"]] = [[150, 100], [150.16, 100]]
    dam = open_dam(rows, danger_level=154, pool_area=18, flow_timing="mean")
    assert [dam.advise(moment).outflow_now for moment in times[-2:]] == [900, 100]
    assert dam.record.water.in_hindsight.outflow[-3:].tolist() == [900, 100, 100]


@pytest.mark.parametrize("slip", [0.5, 2])
def test_one_high_level_that_the_reported_inflow_contradicts_opens_no_gate(rising, slip):
    after = rising.with_readings(next_row(water_level=lambda rows: rows.water_level + slip)).advise()
    assert Code.LEVEL_IN_DOUBT in codes(after) and after.outflow <= 1.1 * rising.advise().outflow


@pytest.mark.parametrize(("slip", "is_stated"), [(2, False), (-1, True)])
def test_no_chance_is_stated_while_a_higher_level_is_in_doubt(rising, slip, is_stated):
    after = rising.with_readings(next_row(water_level=lambda rows: rows.water_level + slip)).advise()
    assert Code.LEVEL_IN_DOUBT in codes(after) and after.alarm
    assert (after.chance_of_danger is not None) == after.choices.chance_of_danger.notna().any() == is_stated


@pytest.mark.parametrize(("slip", "left"), [(1, "only"), (4, "no room")])
def test_a_doubted_high_level_under_an_alarm_shows_its_room_and_is_soon_read_again(rising, slip, left):
    after = rising.with_readings(next_row(water_level=lambda rows: rows.water_level + slip)).advise()
    assert f"is right, {left}" in str(after) and after.read_again - after.time == HOUR / 4


@pytest.mark.parametrize("slip", [1, 4])
def test_beside_a_doubted_high_level_nothing_is_said_as_if_either_level_were_sure(rising, slip):
    after = rising.with_readings(next_row(water_level=lambda rows: rows.water_level + slip)).advise()
    words = str(after)
    assert after.doubted_level == pytest.approx(next_row().water_level.item() + slip) and "Last good level" in words
    assert Code.DOUBTED_RISE in codes(after) and not {Code.ABOVE_DANGER, Code.RECORD_HIGH} & set(codes(after))
    assert not any(part in words for part in ("it is reached", "likely reached", "has reached", "the chance of pass"))
    assert ("If the level is really at" in words) == (after.doubted_level >= after.standing_order["level"])


def noisy_flat_pool(level, flow, seed=0, **columns):
    times, noise = pd.date_range("2023-03-01", periods=400, freq="h"), np.random.default_rng(seed).normal(0, 0.03, 400)
    return pd.DataFrame({"time": times, "water_level": (level + noise).round(2), "outflow": flow, **columns})


def test_noise_on_the_gauge_is_seldom_taken_for_a_rise_to_the_danger_level():
    rows = noisy_flat_pool(151.5, 300, inflow=300)
    dam = open_dam(rows, danger_level=152, pool_area=18)
    assert sum(Code.RISE_TO_DANGER in codes(dam.advise(moment)) for moment in rows.time[-60:]) <= 1


def test_a_rule_goes_by_the_level_as_read_and_not_as_smoothed():
    rows = noisy_flat_pool(150, 300, inflow=300)
    rows.loc[399, "water_level"] = 150.07
    dam = open_dam(rows, danger_level=156, pool_area=18, procedure=[{"level_from": 150.07, "at_least": 500}])
    assert dam.advise().outflow == 500


def test_an_alarm_stays_for_twelve_hours_while_its_chance_hovers_under_the_threshold():
    rows = noisy_flat_pool(150, 300)
    advices = [*map(open_dam(rows, pool_area=18, danger_level=150.6).advise, rows.time[-48:-24])]
    last_cause = max(hour for hour, advice in enumerate(advices) if Code.DANGER_LIKELY in codes(advice))
    after = advices[last_cause + 1 :]
    assert all(0.1 <= advice.chance_of_danger < 0.2 for advice in after)
    assert [advice.alarm for advice in after[:14]] == [True] * 12 + [False] * 2


@pytest.mark.parametrize("seed", range(3))
def test_a_gauge_that_is_always_noisy_shows_no_flood_on_a_calm_day(seed):
    times, noise = (
        pd.date_range("2023-03-01", periods=1000, freq="h"),
        np.random.default_rng(seed).normal(0, 0.03, 1000),
    )
    rows = pd.DataFrame({"time": times, "water_level": (150 + noise).round(2), "outflow": 50})
    inflow = open_dam(rows, danger_level=153, pool_area=15).record.water.in_hindsight.track.inflow
    assert inflow[200:].max() < 150


@pytest.mark.parametrize("outflow", [1500.0, 4500.0])
def test_a_move_just_after_a_spot_reading_is_not_taken_for_a_change_of_the_inflow(outflow):
    times = pd.date_range("2023-03-01", periods=100, freq="h")
    rows = pd.DataFrame({"time": times, "water_level": 150.0, "inflow": 3000.0, "outflow": 3000.0})
    rows.loc[99, ["water_level", "outflow"]] = 150 + (3000 - outflow) * 0.0036 / 18, outflow
    advice = open_dam(rows, danger_level=154, pool_area=18, flow_timing="spot").advise()
    assert advice.inflow_now == pytest.approx(3000, rel=0.03) and Code.LEVEL_IN_DOUBT not in codes(advice)


def test_a_true_rise_is_believed_though_the_reported_inflow_is_stuck():
    times = pd.date_range("2023-03-01", periods=200, freq="h")
    level = 147 + 0.3 * np.maximum(np.arange(200) - 195, 0)
    dam = dam_of(pd.DataFrame({"time": times, "water_level": level, "inflow": 40, "outflow": 40, "gates": 0}))
    assert [dam.advise(moment).inflow_now for moment in times[-3:]] == pytest.approx([1540] * 3, rel=0.2)


@pytest.mark.parametrize("below_danger", [0.2, 1, 4])
def test_a_spike_on_a_dry_flat_pool_opens_no_gate(below_danger):
    times = pd.date_range("2023-03-01", periods=200, freq="h")
    flat = pd.DataFrame({"time": times, "water_level": 152.0 - below_danger, "rainfall": 0, "gates": 0})
    flat.loc[199, "water_level"] += 0.3
    advice = dam_of(flat).advise()
    assert advice.gates == 0 and Code.LEVEL_IN_DOUBT in codes(advice)


def test_a_true_rise_with_a_dry_rain_gauge_is_believed():
    times = pd.date_range("2023-03-01", periods=200, freq="h")
    level = 147 + 0.3 * np.maximum(np.arange(200) - 189, 0)
    rows = pd.DataFrame({"time": times, "water_level": level, "rainfall": 0, "outflow": 40, "gates": 0})
    advice = dam_of(rows).advise()
    assert advice.level == 150 and advice.alarm and advice.outflow > 10 * 40
    assert advice.inflow_now == pytest.approx(40 + 0.3 * 18e6 / 3600, rel=0.1)


@pytest.mark.parametrize("later", [[30], range(1, 400)], ids=["a row dated tomorrow", "dates filled in ahead"])
def test_rows_after_the_present_do_not_move_it(rising, set_clock, later):
    set_clock.time = RISING.to_pydatetime()
    ahead = pd.DataFrame({"time": [RISING + hours * HOUR for hours in later]})
    ahead = ahead.assign(water_level=147) if len(ahead) == 1 else ahead
    advice = dam_of(pd.concat([until(), ahead])).advise()
    assert advice.time == RISING and advice.outflow == pytest.approx(rising.advise().outflow) and advice.alarm


def test_a_days_mean_flow_is_weighted_by_time():
    times = [*pd.date_range("2023-03-01", "2023-03-02 21:00", freq="3h")]
    times += [*pd.date_range("2023-03-02 21:10", "2023-03-03", freq="10min")]
    rows = pd.DataFrame({"time": times, "water_level": 147})
    rows["inflow"] = np.where(rows.time > "2023-03-02 21:00", 400, 40)
    assert open_dam(rows).record.days.inflow["2023-03-02"] == pytest.approx((21 * 40 + 3 * 400) / 24, rel=0.02)


def test_the_largest_step_counts_over_any_24_hours():
    times = pd.date_range("2023-03-01", periods=100, freq="h")
    rows = pd.DataFrame({"time": times, "water_level": 149 + 0.2 * np.maximum(np.arange(100) - 93, 0), "gates": 0})
    dam, advised = open_dam(rows, danger_level=152, pool_area=18, gate_count=6, gate_discharge=200, largest_step=2), []
    for _ in range(4):
        advice = dam.advise()
        advised.append(advice.gates)
        row = {"time": advice.time + HOUR, "water_level": advice.level + 0.2, "gates": advice.gates}
        dam = dam.with_readings(pd.DataFrame([row]))
    assert advised == [2] * 4


def test_a_steady_river_gets_steady_advice_despite_noise_on_the_gauge():
    times, noise = pd.date_range("2023-03-01", periods=260, freq="h"), np.random.default_rng(0).normal(0, 0.015, 260)
    rows = pd.DataFrame({"time": times, "water_level": (150 + noise).round(2), "inflow": 300, "outflow": 300})
    dam = open_dam(rows, danger_level=154, pool_area=18)
    advices = [dam.advise(moment) for moment in times[-24::2]]
    assert {advice.outflow for advice in advices} == {300}
    exact = open_dam(rows.assign(water_level=150), danger_level=154, pool_area=18)
    assert {(advice.outflow, advice.alarm) for advice in map(exact.advise, times[-24::3])} == {(300, False)}


def test_the_alarm_stays_for_three_hours_after_its_cause():
    times = pd.date_range("2023-03-01", periods=206, freq="h")
    level = np.minimum(152.2, 152.2 - 0.1 * (np.arange(206) - 197))
    rows = pd.DataFrame({"time": times, "water_level": level.round(2), "inflow": 100})
    dam = open_dam(rows.assign(outflow=100 - 5000 * np.diff(level, prepend=152.2)), danger_level=152, pool_area=18)
    advices = [dam.advise(moment) for moment in times[199:]]
    lingers = [Code.ALARM_LINGERS in codes(advice) for advice in advices]
    assert advices[0].alarm and sum(lingers) == 3 and not advices[-1].alarm


def test_following_the_advice_and_asking_again_does_not_raise_it(rising):
    first = rising.advise()
    followed = until().copy()
    followed.loc[followed.index[-1], followed.filter(like="lift").columns] = first.openings
    assert dam_of(followed).advise().outflow <= 1.02 * first.outflow


def test_scaling_all_flows_and_volumes_scales_the_advice():
    rows, flows = until()[["time", "water_level", "rainfall", "inflow", "outflow"]], ["inflow", "outflow"]
    usual, larger = (
        open_dam(rows.assign(**rows[flows] * size), danger_level=152, pool_area=18 * size).advise() for size in (1, 4)
    )
    assert larger.outflow == pytest.approx(4 * usual.outflow, rel=0.01)


@pytest.mark.parametrize("hours", range(-9, 10, 3))
def test_a_clear_rise_of_a_reading_never_lowers_the_release_by_over_a_twentieth(hours):
    row = until(RISING + hours * HOUR).tail(1)
    before, more = dam_of(until(RISING + (hours - 1) * HOUR)), 0.2 * row.inflow
    wetter = [
        row.assign(inflow=row.inflow + more, water_level=row.water_level + more * 0.0036 / SETTINGS["pool_area"]),
        row.assign(water_level=row.water_level + 0.1),
        row.assign(rainfall=row.rainfall + 10),
    ]
    as_read, *raised = (before.with_readings(each).advise().outflow for each in (row, *wetter))
    assert min(raised) >= 0.95 * as_read


@pytest.mark.parametrize("now", ["2023-12-02 09:00", "2023-12-03 00:00", "2023-12-03 15:00"])
def test_other_precedents_do_not_lower_the_release_in_a_real_flood(reference_data, now):
    rows = pd.read_csv(reference_data / "hourly/huong_dien.csv.gz", parse_dates=["time"])
    rows = rows[["time", "water_level", "rainfall", "inflow", "outflow"]]
    before = open_dam(rows[rows.time < now], danger_level=58, pool_area=29.5, lowest_level=53.18)
    row = rows[rows.time == now]
    wetter = [row.assign(inflow=row.inflow * share) for share in (1.05, 1.1, 1.15, 1.2)]
    wetter += [row.assign(rainfall=row.rainfall.fillna(0) + more) for more in (5, 10, 20)]
    as_read, *raised = (before.with_readings(each).advise().outflow for each in (row, *wetter))
    assert min(raised) >= 0.95 * as_read


@pytest.mark.parametrize("quantity", ["forecast", "inflow_forecast"])
def test_a_larger_forecast_never_clearly_lowers_the_release(rising, quantity):
    times, unit = pd.date_range(RISING + HOUR, periods=24, freq="h"), 2 if quantity == "forecast" else 500
    releases = [rising.advise(**{quantity: pd.Series(size * unit, times)}).outflow for size in (0, 1, 2, 4, 8)]
    assert (np.diff(releases) >= -0.05 * np.array(releases[:-1])).all() and releases[0] < releases[-1]


def test_what_cannot_be_asked_gets_a_clear_error(rising):
    with pytest.raises(InputError, match=r"no readings for 2023-11-09 03:00\. Choose a time from"):
        rising.advise(RISING + 48 * HOUR)
    with pytest.raises(InputError, match="not after the reading"):
        rising.advise(forecast=pd.Series(5, pd.date_range(end=RISING, periods=6, freq="h")))
    with pytest.raises(InputError, match="8"):
        rising.discharge(150, [9, 0, 0, 0, 0])


def test_an_hour_may_be_typed_with_one_digit(whole):
    assert whole.advise("2023-11-07 3:00").time == RISING
    assert whole.downstream_warning("2023-11-07 3:00", outflow=5000).starts == RISING


def test_the_command_keeps_the_time(damcbr, tmp_path):
    until(RISING + 10 * HOUR).to_csv(tmp_path / "hours.csv", index=False)
    text = damcbr("advise", "hours.csv", "--date", f"{RISING:%Y-%m-%d %H:%M}").stdout
    assert "03:00" in text.splitlines()[0] and f"{until().water_level.iloc[-1]:.2f} m" in text


@pytest.mark.parametrize("settings", [BAN_VE, {"danger_level": 200}], ids=["physics entered", "danger level alone"])
def test_a_real_flood_on_gates_that_are_all_slightly_open_is_steered(reference_data, settings):
    dam = open_dam(real(reference_data, "ban_ve"), **settings)
    advices = [dam.advise(datetime(2025, 7, 22, hour)) for hour in (20, 22, 23)] + [dam.advise("2025-07-23 00:00")]
    assert all(advice.alarm and advice.outflow > 1.1 * advice.outflow_now for advice in advices)
    assert advices[-1].chance_of_danger > advices[-2].chance_of_danger - 0.1 > 0.5
    assert not any(Code.FILLING in codes(advice) for advice in advices)
    assert max(advice.schedule.held_level_high.max() for advice in advices) < 210


@pytest.mark.parametrize(
    ("name", "danger", "moment"), [("dakdrinh", 410, "2025-10-27 10:00"), ("song_ba_ha", 105.96, "2025-11-18 20:00")]
)
def test_real_advice_is_the_same_however_and_whenever_the_rows_came(reference_data, name, danger, moment):
    rows = real(reference_data, name)
    past = rows[rows.time <= moment]
    fresh = open_dam(past, danger_level=danger).advise(moment)
    for dam in (open_dam(rows), open_dam(past[:-30]).with_readings(past[-30:])):
        assert dam.with_settings(danger_level=danger).advise(moment).as_json() == fresh.as_json()
    moved = open_dam(past.assign(time=past.time + 7 * HOUR), danger_level=danger).advise()
    assert moved.alarm and fresh.alarm and moved.outflow == pytest.approx(fresh.outflow, rel=0.03)


def test_a_pool_that_fills_far_below_the_danger_level_raises_no_alarm_for_a_weeks_record(reference_data):
    dam = open_dam(real(reference_data, "ban_ve"), danger_level=200)
    assert not any(dam.advise(f"2025-07-{day} 18:45").alarm for day in (18, 20, 21))


def test_a_hold_that_is_unlikely_to_last_says_so(reference_data):
    dam = open_dam(
        real(reference_data, "song_ba_ha"), danger_level=105.96, pool_area=47, gate_count=12, lowest_level=102
    )
    advice = dam.advise("2025-11-19 16:00")
    assert advice.outflow == advice.outflow_now and advice.chance_of_danger > 0.5
    assert advice.reason.endswith("more will likely be needed.")


def test_a_steady_real_river_is_not_made_a_flood(reference_data):
    rows = real(reference_data, "song_ba_ha")
    dam = open_dam(rows, danger_level=105, gate_count=12, gate_discharge=1500)
    steady = rows[rows.inflow.rolling(12).apply(lambda flows: np.abs(flows - 650).max()) < 250]
    assert len(steady) > 5
    assert all(dam.advise(moment).outflow < 1500 for moment in steady.time[:: len(steady) // 5])


@pytest.mark.parametrize("noise", [0, 0.03])
def test_just_under_the_danger_level_the_release_settles_on_a_constant_inflow(reference_data, noise):
    fullest = max(
        hourly_drill.dam_floods(reference_data / "hourly"),
        key=lambda flood: flood.curve - flood.settings["danger_level"],
    )
    shares = steadiness.releases(fullest, steadiness.starts_in(fullest)[1], noise, True)
    assert np.abs(shares - 1).max() < 0.2 and np.diff(shares).clip(min=0).sum() < 1


def test_ten_minute_rows_are_learned_from_by_the_hour_with_all_their_water():
    history = dam_of(until(minutes=10)).record.history
    hours = by_the_hour(history, flows_are_means=True)
    assert np.diff(hours.hours) == pytest.approx(1, abs=1e-3) and hours.level[-1] == history.level[-1]
    assert np.nansum(hours.rain) == pytest.approx(np.nansum(history.rain))
    assert hours.inflow[1:].sum() == pytest.approx(history.inflow[6:].sum() / 6)


def test_gates_whose_lifts_are_not_read_gain_from_a_rising_pool_as_those_lifts_would():
    lifts = until().filter(like="_lift")
    counted = until().drop(columns=lifts.columns).assign(gates=(lifts > 0).sum(axis=1))
    read, unread = (dam_of(rows).advise() for rows in (until(), counted))
    assert unread.openings_now is None
    np.testing.assert_allclose(unread.outlook.held_level, read.outlook.held_level, atol=0.1)
    assert unread.choices.sort_values("outflow").chance_of_danger.is_monotonic_decreasing


def test_the_reason_does_not_promise_a_level_that_the_outlets_cannot_hold(rising):
    advice = rising.advise(inflow_forecast=[4500, 4500])
    assert Code.LIMITS_LOSE_LEVEL in codes(advice) and advice.reason.startswith("To limit the rise above")
    all_they_pass = rising.with_settings(outlet_capacity=800, danger_level=advice.level - 0.1).advise()
    assert all_they_pass.outflow == 800 and "the most that the outlets" in all_they_pass.reason
