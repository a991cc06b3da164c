"""For files that agree, their order and where they were cut never matter."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.series.daily import days_of
from damcbr.store import days, observations


def logger(seed, rows, every, start="2020-03-30 05:00"):
    """It crosses from one block of a project into the next. One gauge gives amounts, the other a running total."""
    random = np.random.default_rng(seed)
    showers = random.choice([0, 0, 0.2, 1.5, 7], (2, rows))
    showers[1, :12] = [0, 1, 0, 2, 0, 0, 3, 0, 1, 0, 2, 1]
    table = pd.DataFrame(
        {
            "level": (29 + random.normal(0, 0.02, rows).cumsum()).round(2),
            "rain north": showers[0],
            "rain south": (500 + showers[1].cumsum()).round(1),
            "Gate 1": random.integers(0, 2, rows),
            "Gate 2": random.integers(0, 2, rows),
            "inflow": random.integers(0, 900, rows),
        },
        pd.date_range(start, periods=rows, freq=every, name="date"),
        dtype=float,
    )
    blanks = random.random(table.shape) < 0.05
    blanks[:12] = False
    return table.mask(blanks)


def imported(folder, pieces, *, together=False):
    files = [folder / f"piece{number}.csv" for number in range(len(pieces))]
    for file, piece in zip(files, pieces, strict=True):
        piece.to_csv(file, date_format="%Y-%m-%d %H:%M")
    for batch in [files] if together else [[file] for file in files]:
        imports.carry_out(imports.preview(folder / "dam.damcbr", batch), "day shift")
    return open_dam(folder / "dam.damcbr")


def assert_same(dam, table, folder):
    table.to_csv(folder / "whole.csv", date_format="%Y-%m-%d %H:%M")
    whole = open_dam(folder / "whole.csv")
    pd.testing.assert_frame_equal(dam.record.readings.days, whole.record.readings.days)
    pd.testing.assert_frame_equal(dam.readings, whole.readings)
    pd.testing.assert_frame_equal(*(each.observations().drop(columns="source") for each in (dam, whole)))


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from(["1h", "5h", "24h"]), st.booleans())
def test_overlapping_pieces_in_any_order_equal_the_single_file(tmp_path_factory, seed, every, together):
    folder, table, random = tmp_path_factory.mktemp("pieces"), logger(seed, 90, every), np.random.default_rng(seed)
    cuts = [0, *np.sort(random.integers(1, 90, 3)), 90]
    runs = [table.iloc[max(start - random.integers(3), 0) : stop + 1] for start, stop in pairwise(cuts)]
    groups = [["level", "inflow"], ["rain north", "Gate 1", "Gate 2"], ["rain south"]]
    pieces = [run[columns] for run in runs for columns in groups]
    shuffled = [pieces[place] for place in random.permutation(len(pieces))]
    assert_same(imported(folder, shuffled, together=together), table, folder)


@pytest.mark.parametrize(("seed", "every"), [(0, "3h"), (1, "24h")])
def test_one_row_files_in_any_order_equal_the_single_file(tmp_path, seed, every):
    table = logger(seed, 24, every, "2020-03-30 00:00")
    dam = imported(tmp_path, [table.iloc[[row]] for row in np.random.default_rng(seed).permutation(len(table))])
    assert dam.readings.rain_south.max() < 30
    assert_same(dam, table, tmp_path)


def test_a_running_total_goes_on_across_files(tmp_path):
    table = pd.DataFrame(
        {"level": 29.0, "cumulative rain": [100, 104, 104, 110]}, pd.date_range("2020-03-01", periods=4)
    )
    dam = imported(tmp_path, [table.rename_axis("date").iloc[rows] for rows in ([2, 3], [0, 1])])
    np.testing.assert_equal(dam.readings.rainfall.tolist(), [np.nan, 4, 0, 6])


def test_the_days_that_a_project_keeps_are_those_of_all_its_observations(tmp_path):
    table = logger(3, 700, "7h")
    dam = imported(tmp_path, [table.iloc[400:], table.iloc[:100], table.iloc[90:380], table.iloc[200:300] * 1.001])
    for _ in range(4):
        with dam.project.reading() as db:
            pd.testing.assert_frame_equal(days.current(db).table, days_of(observations.in_force(db)).table)
        imports.undo_last_import(dam, "day shift")


def test_a_station_is_the_same_whatever_its_unit_or_letter_case(tmp_path):
    day = pd.DatetimeIndex(["2020-03-01"], name="date")
    pieces = [{"level": 29, "Rain North (mm)": 10, "rain_south": 30}, {"RAIN_NORTH_IN": 1}]
    dam = imported(tmp_path, [pd.DataFrame(piece, day) for piece in pieces])
    assert dam.readings.iloc[0][["rainfall", "rain_north", "rain_south"]].tolist() == [27.7, 25.4, 30]


def test_whether_a_day_is_whole_is_judged_for_each_quantity(tmp_path):
    hours = pd.DataFrame({"level": 29.0, "inflow": 5.0}, pd.date_range("2020-03-01", periods=96, freq="h", name="date"))
    hours.loc["2020-03-03 12:00":"2020-03-03 23:00", "inflow"] = np.nan
    gauge = pd.DataFrame({"rain": 7.0}, hours.index[7::24])
    dam = imported(tmp_path, [hours, gauge])
    assert (dam.record.days[["part_level", "part_rain", "part_inflow"]] > 0).sum().tolist() == [0, 0, 1]
    assert dam.readings.rainfall.tolist() == [7] * 4
    assert dam.record.days.part_inflow.idxmax() == pd.Timestamp("2020-03-03")
    assert "part-day" not in [notice["code"] for notice in dam.advise("2020-03-04").notices]
