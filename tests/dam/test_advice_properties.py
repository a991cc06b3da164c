"""What holds on every day, at simulated and real dams, with gates and without."""

from dataclasses import replace

import numpy as np
import pytest

from damcbr import open_dam
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.status import status_of
from damcbr.dam.advice.survey import Question
from damcbr.dam.precedents.models import MODEL_NAMES
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code
from tests.dam.advising import last
from tests.records import record_of, simulated, with_days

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
    days, chance = adviser.voter.days, np.random.default_rng(0)
    late = np.flatnonzero(np.isfinite(days["rise"]) & (np.arange(len(days["rise"])) > len(days["rise"]) // 2))
    moved = late[(np.abs(days["release"] - days["held"]) > days["margin"])[late]]
    return np.sort([*chance.choice(moved, 5), *chance.choice(late, 2)])


def release_of(adviser, verdicts):
    return verdicts.outflow if adviser.record.by_flow else verdicts.gates


def test_a_clear_rise_of_the_water_never_lowers_the_advice_by_over_a_twentieth(adviser, rows):
    days, share = adviser.voter.days, np.linspace(-1, 1, 5)
    metres = share * np.nanstd(days["level"])
    for at in rows:
        level, rise, row = days["level"][at], days["rise"][at], adviser.record.last_rows(at)
        for changes in (
            {"level": level + metres},
            {"level": level + metres, "rise": rise + metres},
            {"rise": rise + metres},
            {"rain": 100 * (1 + share) ** 2},
            {"inflow": np.geomspace(1, 10_000, len(share))},
        ):
            verdicts = adviser.verdicts(np.full(len(share), row), Question(changes=changes))
            release = np.nan_to_num(release_of(adviser, verdicts))
            assert (release[1:] >= 0.95 * release[:-1]).all(), (at, changes, release)


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_the_guards_hold_on_every_day(record, model):
    adviser, has_risen_under_alarm = Adviser(record, model), False
    for survey in adviser.surveys(np.arange(len(record.history))[-700:]):
        judgement, alarm, before = adviser.judge(survey), survey.alarm.raised, survey.state.now
        ruling, is_ok = judgement.ruling, status_of(judgement.concerns) == "ok"
        assert not (is_ok & (judgement.concerns[Code.WATCH] | alarm)).any()
        rising_under_alarm = alarm & (survey.state.rise > 1e-6)
        is_in_flow = ruling.goal.astype(bool) | record.by_flow
        is_less = np.where(is_in_flow, ruling.outflow < before.outflow * (1 - 1e-6), ruling.gates < before.gates)
        assert not is_less[rising_under_alarm].any()
        assert not ((ruling.gates < 0) | (ruling.outflow < 0)).any()
        has_risen_under_alarm |= rising_under_alarm.any()
    assert has_risen_under_alarm or record.settings.danger_level is None


def test_a_day_alone_equals_the_backtest_and_never_sees_its_own_release(record, adviser, rows):
    whole = adviser.verdicts(record.last_rows(rows))
    for place, at in enumerate(rows):
        past = record.readings.days[: record.days.index[at]].copy()
        if not record.by_flow:
            past.loc[past.index[-1], ["gates", "peak_gates", "gate_opening"]] = 7
        alone = last(with_days(record, past))
        assert (alone.outflow if record.by_flow else alone.gates) == pytest.approx(release_of(adviser, whole)[place])
        assert (alone.status, alone.alarm) == (whole.status[place], whole.alarm[place])
        assert alone.precedents.weight.sum() == pytest.approx(1)


def test_spot_outflows_are_not_seen_on_their_own_day():
    record = replace(without_gates(simulated()), settings=DamSettings(flow_timing="spot"))
    other = with_days(record, record.days.assign(outflow=[*record.days.outflow[:-1], 999]))
    assert last(record).outflow == last(other).outflow


def test_an_outflow_is_advised_on_every_day_from_the_first_that_is_known():
    record = without_gates(simulated())
    days = record.days.mask(np.random.default_rng(0).random(record.days.shape) < 0.2).drop(record.days.index[300:400])
    record = with_days(record, days.dropna(how="all"))
    advised = Adviser(record).verdicts(np.arange(len(record.history))).outflow
    assert (advised[np.isfinite(record.history.outflow).argmax() :] >= 0).all()


def test_a_dam_with_no_gates_is_advised_in_words_of_flow():
    advice = last(without_gates(simulated()))
    assert (advice.gates, advice.shares, advice.headline) == (None, {}, "Keep releasing 5 m³/s")
    assert "Outflow (m³/s)" in advice.as_text() and "gate" not in advice.as_text()
    assert advice.as_json()["outflow"] == 5
