"""The gauge below the dam: its travel time, its outlook, and holding back for it."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.app.intake import imports

TRAVEL, LIMIT = 5, 400.0
FLOOD = pd.Timestamp("2024-03-27")
RISING = FLOOD - pd.Timedelta(hours=4)
SETTINGS = {"pool_area": 36, "danger_level": 53, "flow_timing": "mean", "rule_curve": "01-01:50"}


@cache
def table():
    """Four weeks in which the release is changed at random. The side stream has a flood every few days."""
    times = pd.date_range("2024-03-01", "2024-03-29", freq="h")
    hours, random = ((times - FLOOD) / pd.Timedelta(hours=1)).to_numpy(), np.random.default_rng(1)
    outflow = np.where(hours < -30, random.uniform(100, 300, len(times)).round()[np.arange(len(times)) // 7], 200)
    floods = {-500: 120, -410: 200, -300: 150, -190: 220, -100: 170, 3: 330}
    side = 20 + sum(peak * np.exp(-(((hours - at) / 9) ** 2)) for at, peak in floods.items())
    inflow = 180 + side / 2
    arriving = pd.Series(outflow).rolling(3, center=True, min_periods=1).mean().shift(TRAVEL).bfill()
    level = 50 + np.cumsum(inflow - outflow) / 10_000
    columns = {"water_level": level.round(3), "inflow": inflow, "outflow": outflow, "downstream_flow": arriving + side}
    return pd.DataFrame({"time": times} | columns)


def with_level_gauge():
    return table().assign(downstream_level=2 + 0.1 * table().downstream_flow ** 0.6).drop(columns="downstream_flow")


@cache
def dam(**settings):
    return open_dam(table(), **SETTINGS | settings)


def codes(advice):
    return {notice.code.value for notice in advice.facts.notices}


def test_the_warning_gives_the_time_of_arrival_as_learned_or_as_entered():
    def message(dam):
        return dam.downstream_warning("2024-03-28", "22:00", outflow=300, told=["Police"]).message

    assert "at about 03:00 on 29 Mar" in message(dam())
    assert "at about 03:00 on 29 Mar" in message(open_dam(with_level_gauge(), **SETTINGS))
    assert "at about 23:30 on 28 Mar" in message(dam(travel_hours=1.5))
    assert "gauge" not in message(open_dam(table().drop(columns="downstream_flow"), **SETTINGS))


def test_the_schedule_foresees_the_side_stream_and_has_the_gauge_only_where_there_is_one():
    gauge = table().set_index("time").downstream_flow
    ahead = dam().advise(RISING).schedule.set_index("time").downstream[:3]
    assert (ahead - gauge[ahead.index]).abs().max() < 2 / 3 * (gauge[RISING] - gauge[ahead.index]).abs().max()
    ungauged = open_dam(table().drop(columns="downstream_flow"), **SETTINGS).advise(RISING)
    assert "downstream" not in ungauged.schedule and "downstream" not in ungauged.as_json()["schedule"][0]


def test_the_advice_at_a_past_time_is_that_from_the_readings_up_to_then():
    then = open_dam(table()[table().time <= RISING], **SETTINGS, downstream_limit=LIMIT).advise()
    later = dam(downstream_limit=LIMIT).advise(RISING)
    assert later.outflow == then.outflow
    pd.testing.assert_frame_equal(later.schedule, then.schedule)


def test_the_advice_holds_back_while_a_side_stream_peaks_and_says_why():
    advice = dam(downstream_limit=LIMIT).advise(RISING)
    assert advice.outflow < 130 < 190 < dam().advise(RISING).outflow
    assert "gauge below under 400 m³/s" in advice.reason
    by_level = open_dam(with_level_gauge(), **SETTINGS, downstream_limit=2 + 0.1 * LIMIT**0.6).advise(RISING)
    assert by_level.outflow < 150 and "gauge below under 5.64 m" in by_level.reason


def test_the_danger_level_wins_over_the_limit_and_the_advice_says_so():
    level = table().set_index("time").water_level[RISING]
    advice = dam(downstream_limit=LIMIT, danger_level=level + 0.01).advise(RISING)
    assert advice.outflow > 250 and "over-river-limit" in codes(advice)


def test_a_mistyped_reading_of_the_gauge_holds_nothing_back_but_a_lasting_leap_does():
    calm, step = RISING - pd.Timedelta(hours=40), pd.Timedelta(hours=1)

    def advised(*wrong, when):
        rows = table()[table().time <= when]
        rows = rows.assign(downstream_flow=rows.downstream_flow.mask(rows.time.isin(wrong), 10 * rows.downstream_flow))
        return open_dam(rows, **SETTINGS, downstream_limit=1000).advise()

    for when in (calm, calm + step):
        assert advised(calm, when=when).outflow == pytest.approx(advised(when=when).outflow)
    assert {"held-for-river", "over-river-limit"} & codes(advised(calm, calm + step, when=calm + step))


def test_a_limit_that_never_binds_changes_nothing():
    free, limited = dam().advise(RISING), dam(downstream_limit=50_000).advise(RISING)
    assert (limited.outflow, limited.reason, codes(limited)) == (free.outflow, free.reason, codes(free))
    pd.testing.assert_frame_equal(limited.schedule, free.schedule)


def test_a_limit_that_cannot_be_weighed_is_said_and_holds_nothing_back():
    silent = table().assign(downstream_flow=table().downstream_flow.where(table().time < "2024-03-24"))
    for rows, limit, code in (
        (silent, LIMIT, "river-limit-idle"),
        (table().drop(columns="downstream_flow"), LIMIT, "river-limit-idle"),
        (with_level_gauge(), -40, "river-limit-far"),
        (with_level_gauge(), LIMIT, "river-limit-far"),
    ):
        advice = open_dam(rows, **SETTINGS, downstream_limit=limit).advise(RISING)
        assert code in codes(advice) and advice.outflow == dam().advise(RISING).outflow


def test_a_tidal_gauge_is_foreseen_and_is_said_to_owe_little_to_the_dam():
    tide = np.sin(2 * np.pi * np.arange(len(table())) / 12.42)
    rows = table().drop(columns="downstream_flow").assign(downstream_level=3 + tide)
    advice = open_dam(rows, **SETTINGS).advise(RISING)
    ahead = advice.schedule.set_index("time").downstream[:4]
    assert ahead.tolist() == pytest.approx(rows.set_index("time").downstream_level[ahead.index].tolist(), abs=0.1)
    assert "river-owes-little" in codes(advice) - codes(dam().advise(RISING))


def test_another_release_shows_at_the_gauge_after_the_travel_time():
    less, more = (dam().whatif(RISING, inflow=[250], outflow=[outflow]).steps.downstream for outflow in (200, 300))
    assert (more - less)[:3].tolist() == pytest.approx([0] * 3) and (more - less)[8] == pytest.approx(100)
    steps = dam().replay("2024-03-26", "2024-03-27", outflow=[300]).steps
    added = steps.downstream - steps.observed_downstream
    assert added[:26].abs().max() < 1e-6 and added.iloc[-1] == pytest.approx(100)


def test_following_the_advice_lowers_the_peak_at_the_gauge():
    days = FLOOD - pd.Timedelta(hours=14), FLOOD + pd.Timedelta(hours=12)
    free, limited = (each.replay(*days, policy="advice").steps for each in (dam(), dam(downstream_limit=LIMIT)))
    assert limited.downstream.max() < free.downstream.max() - 60 and limited.level.max() < SETTINGS["danger_level"]


def test_the_entered_time_from_the_dam_above_says_when_its_release_comes():
    rows = table()[:72].assign(upstream_outflow=np.where(np.arange(72) < 70, 50, 650))
    above = open_dam(rows, **SETTINGS, upstream_hours=2)
    soon = above.advise().schedule.inflow[2]
    assert soon > above.with_settings(upstream_hours=30).advise().schedule.inflow[2] + 100


def test_a_planned_release_above_comes_after_its_travel_time_and_leaves_the_kept_forecast_in_force(tmp_path):
    rows = table()[:72].assign(upstream_outflow=50, rainfall=0.0)
    now = rows.time.iloc[-1]
    hours = now + pd.to_timedelta(np.arange(1, 49), "h")
    rows.to_csv(tmp_path / "readings.csv", index=False)
    pd.DataFrame({"issued": now, "time": hours, "rainfall": 0.5}).to_csv(tmp_path / "forecast.csv", index=False)
    for name in ("readings.csv", "forecast.csv"):
        imports.carry_out(imports.preview(tmp_path / "dam.damcbr", [tmp_path / name]), "test")
    above = open_dam(tmp_path / "dam.damcbr", **SETTINGS, upstream_hours=5)
    same, more = (above.advise(now, upstream_forecast=pd.Series(flow, hours)).schedule for flow in (50, 650))
    added = more.inflow - same.inflow
    assert added[0] < 60 and added[11] > 400 and more.rain[0] == pytest.approx(0.5)
    with pytest.raises(InputError, match="upstream_outflow"):
        dam().advise(upstream_forecast=[600])


@pytest.mark.parametrize("name", ["travel_hours", "upstream_hours"])
def test_an_impossible_travel_time_is_refused(name):
    with pytest.raises(InputError, match=f"{name}.* must be from 0 to 72"):
        dam().with_settings(**{name: -1})
