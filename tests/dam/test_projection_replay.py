"""A past flood under another release keeps to the water, by the day and by the hour."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damcbr import InputError, open_dam
from damcbr.dam.simulation import GATE_DISCHARGE, POOL_AREA
from damcbr.dam.studies.plans import ReleaseKind
from damcbr.dam.studies.replay import PastFlood
from damcbr.notices import Code
from tests.rivers import GATES_ONLY, RIVER, SLOPING

DAYS = 12
PEAK = RIVER.date[RIVER.spill.idxmax()]
FIRST, LAST = ((PEAK + pd.Timedelta(days=days)).date() for days in (-5, DAYS - 5))
METRE = POOL_AREA / 0.0864  # days of 1 m³/s
SPOT = RIVER.assign(
    spill=GATE_DISCHARGE * RIVER.gates, outflow=RIVER.outflow - RIVER.spill + GATE_DISCHARGE * RIVER.gates
)
RECORDS = {
    "means": (RIVER, {}),
    "spot values": (SPOT, {}),
    "entered": (GATES_ONLY, {"gate_discharge": GATE_DISCHARGE, "pool_area": POOL_AREA}),
    "spill only": (SPOT.drop(columns=["inflow", "outflow"]), {"pool_area": POOL_AREA}),
}
GATES, OUTFLOW = ReleaseKind.GATES, ReleaseKind.OUTFLOW


def flood_of(table, **settings):
    return PastFlood(open_dam(table, **settings).adviser(), FIRST, LAST)


@cache
def flood_in(record):
    table, entered = RECORDS[record]
    return flood_of(table, gate_count=40, **entered)


floods = st.sampled_from(list(RECORDS)).map(flood_in)
plans = st.lists(st.integers(0, 8), min_size=DAYS, max_size=DAYS).map(lambda gates: np.array(gates, float))


@pytest.mark.parametrize("record", RECORDS)
def test_the_real_releases_replay_to_the_real_levels(record):
    flood, levels = flood_in(record), RIVER.set_index("date").water_level[str(FIRST) : str(LAST)][1:]
    assert flood.happened.gates.max() > 0
    for kind in (OUTFLOW, GATES):
        np.testing.assert_array_equal(flood.own(kind, getattr(flood.happened, kind)).level, levels)


def test_the_real_gates_give_the_real_levels_until_the_plan_departs_though_the_entered_discharge_is_off():
    flood = flood_of(RIVER, gate_discharge=13)
    level = flood.own(GATES, np.append(flood.happened.gates[:-1], 8)).level
    np.testing.assert_array_equal(level[:-1], flood.happened.level[:-1])
    assert level[-1] < flood.happened.level[-1]


@settings(max_examples=25)
@given(floods, plans, st.integers(0, DAYS - 1))
def test_more_gates_never_raise_a_level_and_shut_gates_never_lower_one(flood, gates, day):
    shut, planned, wider = (
        flood.own(GATES, plan).level for plan in (0 * gates, gates, gates + (np.arange(DAYS) == day))
    )
    assert (wider <= planned + 1e-6).all()
    assert (shut >= np.maximum(planned, flood.happened.level) - 1e-6).all()


@settings(max_examples=25)
@given(floods, plans)
def test_another_release_changes_the_storage_by_its_volume(flood, gates):
    course = flood.own(GATES, gates)
    extra = (course.outflow - flood.happened.outflow).cumsum()
    np.testing.assert_allclose((flood.happened.level - course.level) * METRE, extra, rtol=0.06, atol=0.01)


def test_a_replay_spills_nothing_below_the_crest_and_names_a_release_beyond_the_record():
    course = flood_of(RIVER, crest_level=28.9, gate_count=30).own(GATES, np.full(DAYS, 30.0))
    assert 28.8 < course.level.min() < 28.95  # the supply goes on
    assert Code.RELEASE_BEYOND_RECORD in [notice.code for notice in course.notices]


def test_the_volume_of_a_replay_agrees_with_a_storage_that_was_hidden():
    flood = flood_of(SLOPING.drop(columns="storage_hm3"))
    level = flood.own(OUTFLOW, flood.happened.outflow + 20).level[-1]
    storage, real = 4 * (level - 100) + 0.25 * (level - 100) ** 2, SLOPING.set_index("date").storage_hm3[str(LAST)]
    assert real - storage == pytest.approx(20 * DAYS * 0.0864, rel=0.05)


def test_a_gap_in_the_level_or_the_release_is_refused():
    for column, name, lost in (("water_level", "level", 0), ("outflow", "release", 1)):
        is_lost = (PEAK - SLOPING.date).dt.days.between(0, lost)  # one release that was not read is carried on
        with pytest.raises(InputError, match=f"{name} on {PEAK:%Y-%m-%d} is unknown"):
            flood_of(SLOPING.assign(**{column: SLOPING[column].mask(is_lost)}))


def test_a_replay_reaches_the_last_reading_of_a_dam_with_spot_flows(reference_data):
    days = pd.read_csv(reference_data / "dams/magat.csv").query("date <= '2025-11-30'")
    real = open_dam(days).replay("2025-11-25", "2025-11-30", policy="hindsight").days.observed_outflow
    assert real.iloc[-1] == pytest.approx(days.spill.iloc[-2:].mean())


def test_a_real_flood_with_the_gates_shut_peaks_higher(reference_data):
    days = open_dam(reference_data / "dams/magat.csv").replay("2025-11-07", "2025-11-14", gates=[0] * 7).days
    assert days.level.max() > days.observed_level.max() + 5
