"""What holds on every day, at simulated and real dams, with gates and without."""

from dataclasses import replace

import numpy as np
import pytest

from damcbr import open_dam
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.inputs import Now, WaterNeeds
from damcbr.dam.precedents.cases import variations
from damcbr.dam.precedents.models import MODEL_NAMES
from damcbr.dam.settings import DamSettings
from tests.dam.advising import last
from tests.records import record_of, simulated

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
REAL = ("dams/ambuklao", "dams/tuyen_quang", "dams/kallarkutty", "flows/ponmudi", "flows/black_butte")


def without_gates(record):
    days = record.days
    outflow = (5 + 40 * days.gates).shift()
    return record_of(level=days.level, rain=days.rain, inflow=outflow + 100 * days.level.diff(), outflow=outflow)


@pytest.fixture(scope="module", params=["simulated", "simulated flows", *REAL])
def plain_record(request):
    if request.param in REAL:
        return open_dam(request.getfixturevalue("reference_data") / f"{request.param}.csv").record
    return simulated() if request.param == "simulated" else without_gates(simulated())


@pytest.fixture(scope="module", params=["no settings", "rules"])
def record(request, plain_record):
    if request.param == "no settings":
        return plain_record
    low, middle, high = plain_record.days.level.quantile([0.5, 0.9, 0.97])
    rules = {"at_most": ((low, 2),), "at_least": ((middle, 1),), "largest_step": 2, "gate_count": 8}
    return replace(plain_record, settings=DamSettings(danger_level=high, **rules))


@pytest.fixture(scope="module")
def adviser(record):
    return Adviser(record)


@pytest.fixture(scope="module")
def rows(adviser):
    """Some days of the second half, most of them with a change of release, in order."""
    days, chance = adviser.windows, np.random.default_rng(0)
    late = np.flatnonzero(days.rise.notna() & (np.arange(len(days)) > len(days) // 2))
    moved = late[((days.release - days.held).abs() > days.margin).to_numpy()[late]]
    return np.sort([*chance.choice(moved, 5), *chance.choice(late, 2)])


def test_the_advice_never_falls_as_the_water_rises(adviser, rows):
    days, share = adviser.windows, np.linspace(-1, 1, 41)
    metres = share**3 * days.level.std() * 2
    for at in rows:
        day = days.iloc[at]
        for changes in (
            {"level": day.level + metres},
            {"level": day.level + metres, "rise": day.rise + metres},
            {"rise": day.rise + metres},
            {"rain": 100 * (1 + share) ** 2},
            {"inflow": np.geomspace(0.1, 10_000, len(share))},
        ):
            release = adviser.judge(np.full(len(share), at), variations(days, at, changes)).revision.release
            assert (np.diff(np.nan_to_num(release)) >= 0).all(), (at, changes)


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_the_guards_hold_on_every_day(record, model):
    adviser, at = Adviser(record, model), np.arange(len(record.days))[-700:]
    chance = np.random.default_rng(0)
    water = WaterNeeds(chance.choice([np.nan, 0, 3], len(at)), chance.random(len(at)) ** 20)
    first = adviser.judge(at, water=water)
    revision, days = first.revision, first.targets
    assert not ((revision.status == "ok") & (revision.watch | revision.alarm.raised)).any()
    rising_under_alarm = revision.alarm.raised & (days.rise > 1e-6)
    assert rising_under_alarm.any() and not (revision.release < days.held)[rising_under_alarm].any()
    assert not (revision.release < 0).any()
    again = adviser.judge(at, now=Now(release=revision.release), water=water).revision
    np.testing.assert_array_equal(again.release, revision.release)


def test_a_day_alone_equals_the_backtest_and_never_sees_its_own_release(record, adviser, rows):
    whole = adviser.judge(np.arange(rows[0], len(record.days))).revision
    for at in rows:
        past = record.days.iloc[: at + 1].copy()
        if not adviser.by_flow:
            past.loc[past.index[-1], ["gates", "peak_gates", "gate_opening", "spill", "outflow"]] = 7
        alone, place = last(record.with_days(past)), at - rows[0]
        assert (alone.outflow if adviser.by_flow else alone.gates) == pytest.approx(whole.release[place])
        assert (alone.status, alone.alarm) == (whole.status[place], whole.alarm.raised[place])
        assert alone.precedents.weight.sum() == pytest.approx(1)


def test_spot_outflows_are_not_seen_on_their_own_day():
    record = replace(without_gates(simulated()), settings=DamSettings(flow_timing="spot"))
    other = record.with_days(record.days.assign(outflow=[*record.days.outflow[:-1], 999]))
    at = np.array([len(record.days) - 1])
    usual, changed = (Adviser(each).judge(at).revision.outflow for each in (record, other))
    assert usual == changed


def test_an_outflow_is_advised_on_every_day_from_the_first_that_is_known():
    record = without_gates(simulated())
    days = record.days.mask(np.random.default_rng(0).random(record.days.shape) < 0.2).drop(record.days.index[300:400])
    advised = Adviser(record.with_days(days)).judge(np.arange(len(record.days))).revision.outflow
    assert (advised[record.days.index >= days.outflow.first_valid_index()] >= 0).all()


def test_a_dam_with_no_gates_is_advised_in_words_of_flow():
    advice = last(without_gates(simulated()))
    assert (advice.gates, advice.shares, advice.headline) == (None, {}, "Keep releasing 5 m³/s")
    assert "Outflow (m³/s)" in advice.as_text() and "gate" not in advice.as_text()
    assert advice.as_json()["outflow"] == 5
