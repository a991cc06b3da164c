"""A record that builds on another is the record that its own readings give."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.dam.history.history import moment_at
from damcbr.dam.record import Record
from damcbr.series.growing import appended


def logged(seed):
    """Four months with dropouts, lost days, a running total, and a gate that is seldom read."""
    times, random = pd.date_range("2020-01-01 03:00", periods=960, freq="3h"), np.random.default_rng(seed)
    rain = (random.exponential(4, len(times)) * (random.random(len(times)) < 0.3)).round(1)
    rows = pd.DataFrame({"time": times, "level": (29 + np.sin(np.arange(len(times)) / 40)).round(2)})
    rows = rows.assign(outflow=random.integers(20, 40, len(times)), **{"cumulative rain": rain.cumsum().round(1)})
    rows["gate 1 opening"], rows["gate 2 opening"] = 0.5, np.where(rows.index < 5, 1.0, np.nan)
    for column, length in (("level", 2), ("cumulative rain", 12)):
        for first in random.integers(700, 940, 3):
            rows.loc[first : first + length, column] = 0
    lost, without_level = random.integers(700, 920, 2)
    rows.loc[without_level : without_level + 20, rows.columns.drop(["time", "cumulative rain"])] = np.nan
    return rows.drop(range(lost, lost + 20))


def assert_as_afresh(record):
    fresh = Record(None, observations=record.observations, refused=record.refused)
    assert record.history.rows_shared_with(fresh.history) == len(fresh.history) == len(record.history)
    pd.testing.assert_frame_equal(record.days, fresh.days)
    assert record.as_read.findings == fresh.as_read.findings


@pytest.mark.parametrize("seed", range(2))
def test_later_readings_and_earlier_moments(seed):
    rows = logged(seed)
    dam = open_dam(rows[:690])
    for first in range(690, len(rows), 7):
        dam = dam.with_readings(rows[first : first + 7])
        assert_as_afresh(dam.record)
    for hours in dam.record.history.hours[690::23]:
        assert_as_afresh(dam.record.until(moment_at(hours)))


def test_a_blank_row_among_later_ones_is_not_taken_for_the_start_of_its_day():
    rows = logged(0)[:300]
    rows.loc[298:, rows.columns.drop("time")] = np.nan
    assert_as_afresh(open_dam(rows[:297]).with_readings(rows[297:298]).with_readings(rows[298:]).record)


def test_two_dams_from_one_keep_their_own_readings():
    rows = logged(0)[:300]
    dam = open_dam(rows[:-2]).with_readings(rows[-2:-1])
    one, other = (dam.with_readings(rows[-1:].assign(outflow=outflow)).record for outflow in (50, 60))
    assert (one.history.outflow[-1], other.history.outflow[-1]) == (50, 60)
    assert np.shares_memory(one.history.level, dam.record.history.level)
    assert_as_afresh(one)


def test_a_dam_that_has_been_given_later_readings_is_freed_at_once():
    rows = logged(0)[:300]
    dam = open_dam(rows[:-1])
    dam.advise()
    earlier = weakref.ref(dam)
    gc.disable()
    try:
        dam = dam.with_readings(rows[-1:])
        assert earlier() is None
    finally:
        gc.enable()


def test_a_part_of_a_column_gets_no_room_that_is_in_use():
    column = appended(np.arange(3.0), np.array([3.0]))
    assert appended(column[:2], np.array([9.0])).tolist() == [0, 1, 9]
    assert appended(column[::-1], np.array([9.0])).tolist() == [3, 2, 1, 0, 9]
    assert appended(column, np.arange(5000.0))[:5].tolist() == [0, 1, 2, 3, 0] and column.tolist() == [0, 1, 2, 3]
