"""Replays through the library."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from damcbr import InputError, open_dam
from damcbr.dam.studies.floods import find_floods
from tests.rivers import DAY, GATES_ONLY, RIVER, SLOPING

DAYS = 8
END = str((pd.Timestamp(DAY) + pd.Timedelta(days=DAYS)).date())


@cache
def dam(kind="gates"):
    return open_dam(RIVER if kind == "gates" else SLOPING)


def real(kind="gates"):
    return dam(kind).readings[DAY:END]


@pytest.mark.parametrize("kind", ["gates", "flows"])
def test_the_real_releases_replay_to_the_real_levels(kind):
    plans = [{"outflow": real(kind).outflow[1:]}] + [{"gates": real().gates[:-1]}] * (kind == "gates")
    for plan in plans:
        days = dam(kind).replay(DAY, END, **plan).days
        assert days.level.tolist() == days.observed_level.tolist() == real(kind).water_level.tolist()
        assert days.outflow[1:].tolist() == days.observed_outflow[1:].tolist()


@settings(max_examples=20)
@given(*[st.lists(st.integers(0, 3), min_size=DAYS, max_size=DAYS).map(np.array)] * 2)
def test_more_gates_never_raise_a_level_and_shut_gates_never_lower_one(gates, more):
    wider, base, shut = (dam().replay(DAY, END, gates=plan).days for plan in (gates + more, gates, 0 * gates))
    assert (wider.level <= base.level + 1e-9).all() and (base.level <= shut.level + 1e-9).all()
    assert (shut.level >= shut.observed_level - 1e-9).all()


def test_an_extra_release_takes_its_volume_from_the_pool():
    days = dam("flows").replay(DAY, END, outflow=real("flows").outflow[1:] + 10).days
    stored = (days[["observed_level", "level"]].iloc[-1] - 100) / 2 + 4  # the root of 16 plus the storage
    assert stored.observed_level**2 - stored.level**2 == pytest.approx(10 * DAYS * 0.0864, rel=0.02)


@pytest.mark.parametrize("lower", [0, 0.05])
def test_hindsight_is_the_least_peak_that_keeps_the_level_and_the_water(lower):
    by_area, limit = dam().with_settings(pool_area=13.3), real().water_level.max() - lower
    days = by_area.replay(DAY, END, policy="hindsight", keep_under=limit if lower else None).days[1:]
    gone, so_far = days.observed_outflow.cumsum(), np.c_[np.tri(DAYS), np.zeros(DAYS)]
    needed = gone + (days.observed_level - limit) * 13.3 / 0.0864
    limits = np.vstack([-so_far, so_far[-1], np.c_[np.eye(DAYS), -np.ones(DAYS)]]), [*-needed, gone.max(), *[0] * DAYS]
    assert days.outflow.max() == pytest.approx(linprog(np.eye(DAYS + 1)[-1], *limits, method="highs").fun)
    assert days.level.max() <= limit + 1e-6 and days.level.iloc[-1] >= days.observed_level.iloc[-1] - 1e-6


def test_hindsight_says_by_how_much_it_fails():
    narrow, limit = dam().with_settings(outlet_capacity=5), real().water_level.iloc[0]
    found = narrow.replay(DAY, END, policy="hindsight", keep_under=limit)
    assert f"fails by {found.days.level.max() - limit:.2f} m" in found.warnings[0] and found.days.outflow.max() <= 5


@pytest.mark.parametrize(("kind", "name"), [("gates", "gates"), ("flows", "outflow")])
def test_the_advice_is_that_of_a_dam_that_had_followed_it(kind, name):
    danger = {"danger_level": real(kind).water_level.max()}
    guarded = dam(kind).with_settings(**danger)
    days = guarded.replay(DAY, END, policy="advice").days
    assert days[name].iloc[1] == pytest.approx(getattr(guarded.advise(DAY), name))
    table = (RIVER if kind == "gates" else SLOPING).set_index("date")[: days.index[3]].astype(float)
    later = days.index[1:4]
    if kind == "gates":
        table.loc[later, "spill"] = (table.spill + days.outflow - days.observed_outflow)[later].clip(lower=0)
        table.loc[days.index[:4], "gates"] = [*days.gates[later], np.nan]
    table.loc[later, ["water_level", "outflow"]] = days.loc[later, ["level", "outflow"]].round({"level": 2}).to_numpy()
    assert days[name].iloc[4] == pytest.approx(getattr(open_dam(table, **danger).advise(days.index[3]), name), rel=0.01)


def test_the_advice_knows_nothing_of_later_mornings():
    whole, shorter = (dam().replay(DAY, end, policy="advice").days for end in (END, real().index[4]))
    assert whole[:5].equals(shorter)


def test_a_gap_is_refused_and_a_review_keeps_to_the_days_beside_it():
    flood = find_floods(dam().record)[1]
    holed = open_dam(RIVER[RIVER.date != str(gap := flood.start + pd.Timedelta(days=2))])
    with pytest.raises(InputError, match=f"{gap} is unknown"):
        holed.replay(flood.start, flood.end, policy="hindsight")
    shown = holed.review(flood.peak).flood
    assert gap < shown.start <= flood.peak <= shown.end


@pytest.mark.parametrize("plan", [{"gates": [0] * DAYS}, {"policy": "advice"}, {"policy": "hindsight"}])
def test_a_replay_needs_the_gates_effect(plan):
    with pytest.raises(InputError, match=r"gate_discharge.*pool_area"):
        open_dam(GATES_ONLY).replay(DAY, END, **plan)


@pytest.mark.parametrize(
    ("end", "arguments", "cause"),
    [
        (END, {}, "one of"),
        (END, {"gates": [0] * DAYS, "policy": "advice"}, "one of"),
        (END, {"policy": "luck"}, "advice, procedure or hindsight"),
        (END, {"policy": "advice", "keep_under": 29}, "goes only with"),
        (END, {"outflow": [5]}, "8 days after its first"),
        (END, {"gates": []}, "8 days after its first"),
        (END, {"outflow": [-1] * DAYS}, "0 or more"),
        (END, {"gates": [1.5] * DAYS}, "whole numbers"),
        (END, {"gates": [60] * DAYS}, "gate_count"),
        (DAY, {"outflow": []}, "end after it starts"),
        ("2050-01-01", {"policy": "advice"}, "no readings"),
    ],
)
def test_a_bad_replay_is_refused(end, arguments, cause):
    with pytest.raises(InputError, match=cause):
        dam().replay(DAY, end, **arguments)
