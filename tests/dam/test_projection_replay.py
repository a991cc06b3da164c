import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from damcbr.dam.projection import Hydraulics, Replay, Water
from damcbr.errors import InputError
from damcbr.notices import Code
from tests.water import METRE, real, sloping_pool, water, with_means

DAYS = 12
PEAK = int(with_means()["spill"].argmax())
FIRST, LAST = PEAK - 5, PEAK - 5 + DAYS

floods = st.sampled_from(["means", "spot values", "entered", "spill only"]).map(
    lambda record: Replay(water(record), FIRST, LAST)
)
plans = st.lists(st.integers(0, 8), min_size=DAYS, max_size=DAYS).map(np.array)


@given(floods)
def test_the_real_releases_replay_to_the_real_levels(flood):
    assert flood.observed.gates.max() > 0
    for plan in ({}, {"outflow": flood.observed.outflow}, {"gates": flood.observed.gates}):
        np.testing.assert_array_equal(flood.run(**plan).level, with_means()["level"][FIRST + 1 : LAST + 1])


def test_the_real_gates_give_the_real_levels_until_the_plan_departs_though_the_entered_discharge_is_off():
    flood = Replay(Water(with_means(), Hydraulics(gate_discharge=13)), FIRST, LAST)
    level = flood.run(gates=np.append(flood.observed.gates[:-1], 8)).level
    np.testing.assert_allclose(level[:-1], flood.observed_level[:-1], atol=1e-6)
    assert level[-1] < flood.observed_level[-1]


@given(floods, plans, st.integers(0, DAYS - 1))
def test_more_gates_never_raise_a_level_and_shut_gates_never_lower_one(flood, gates, day):
    shut, planned, wider = (
        flood.run(gates=plan).level for plan in (0 * gates, gates, gates + (np.arange(DAYS) == day))
    )
    assert (wider <= planned + 1e-6).all()
    assert (shut >= np.maximum(planned, flood.observed_level) - 1e-6).all()


@given(floods, plans)
def test_another_release_changes_the_storage_by_its_volume(flood, gates):
    replayed = flood.run(gates=gates)
    extra = (replayed.outflow - flood.observed.outflow).cumsum()
    np.testing.assert_allclose((flood.observed_level - replayed.level) * METRE, extra, rtol=0.06, atol=0.01)


def test_a_replay_spills_nothing_below_the_crest_and_names_a_release_beyond_the_record():
    replayed = Replay(Water(with_means(), Hydraulics(crest_level=28.9)), FIRST, LAST).run(gates=[30] * DAYS)
    assert 28.8 < replayed.level.min() < 28.95  # the supply goes on
    assert Code.RELEASE_BEYOND_RECORD in [notice.code for notice in replayed.notices]


def test_the_volume_of_a_replay_agrees_with_a_storage_that_was_hidden():
    days = sloping_pool()
    flood = Replay(Water(days.drop(columns="storage")), FIRST, LAST)
    level = flood.run(outflow=flood.observed.outflow + 20).level[-1]
    storage = 4 * (level - 100) + 0.25 * (level - 100) ** 2
    assert days["storage"].iloc[LAST] - storage == pytest.approx(20 * DAYS * 0.0864, rel=0.05)


def test_where_the_gates_effect_is_unknown_only_the_real_gates_are_replayed():
    flood = Replay(water("gates only"), FIRST, LAST)
    np.testing.assert_array_equal(flood.run(gates=flood.observed.gates).level, flood.observed_level)
    for plan in ({"gates": [0] * DAYS}, {"outflow": [0] * DAYS}):
        with pytest.raises(InputError, match=r"gate_discharge.*pool_area"):
            flood.run(**plan)


def test_a_gap_a_negative_release_and_a_plan_of_the_wrong_length_are_refused():
    days = sloping_pool()
    for column, name in (("level", "level"), ("outflow", "release")):
        gappy = days.assign(**{column: days[column].drop(days.index[PEAK])})
        with pytest.raises(InputError, match=f"{name} on {days.index[PEAK]:%Y-%m-%d} is unknown"):
            Replay(Water(gappy), FIRST, LAST)
    with pytest.raises(InputError, match="end after it starts"):
        Replay(water("means"), LAST, FIRST)
    with pytest.raises(InputError, match="outflow on day 1"):
        Replay(water("means"), FIRST, LAST).run(outflow=[-1] * DAYS)
    with pytest.raises(InputError, match=f"3 values, but the replay has {DAYS} days"):
        Replay(water("means"), FIRST, LAST).run(gates=[1, 2, 3])


def test_a_real_flood_with_the_gates_shut_peaks_higher(reference_data):
    days = real(reference_data, "dams/magat")
    flood = Replay(Water(days), *days.index.get_indexer(["2025-11-07", "2025-11-14"]))
    assert flood.run(gates=[0] * 7).level.max() > flood.observed_level.max() + 5
