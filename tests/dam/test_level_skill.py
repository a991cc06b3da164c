"""The outlook walked forward through a record."""

import numpy as np
import pandas as pd
import pytest

from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.projection import fit_projection
from damcbr.dam.studies import level_skill
from damcbr.dam.studies.level_skill import LevelSkill, score_levels
from tests.water import ENTERED, RECORDS, gates_only, real, record_of, with_means

DECISION = ["gates", "gate_opening", "spill", "outflow"]


def backtest_levels(days, hydraulics=None, progress=None):
    return level_skill.backtest_levels(record_of(days, hydraulics), progress)


def held_levels(days, hydraulics, rows):
    """On the morning of each of these rows."""
    return np.concatenate([part.held.levels for part in Adviser(record_of(days, hydraulics)).surveys(np.array(rows))])


@pytest.mark.parametrize("record", ["means", "spot values", "entered", "spill only", "gates only"])
def test_a_day_alone_equals_the_batch_and_depends_on_nothing_later(record):
    days, hydraulics, rows = RECORDS[record][0](), RECORDS[record][1], [0, 13, 14, 300, 1020]
    for row, levels in zip(rows, held_levels(days, hydraulics, rows), strict=True):
        np.testing.assert_allclose(held_levels(days[: row + 1], hydraulics, [row])[0], levels, rtol=0, atol=1e-8)


@pytest.mark.parametrize("record", ["spot values", "entered", "spill only", "gates only"])
def test_a_morning_never_sees_its_own_decision(record):
    days, hydraulics = RECORDS[record][0](), RECORDS[record][1]
    row = int(np.flatnonzero(days["gates"].diff() > 0)[-1])
    changed = days[: row + 1].copy()
    changed.loc[days.index[row], days.columns.intersection(DECISION)] = 77
    np.testing.assert_allclose(held_levels(changed, hydraulics, [row]), held_levels(days, hydraulics, [row]))


def test_the_backtest_is_the_projection_made_on_each_date():
    days = with_means()
    backtest = backtest_levels(days).set_index("date")
    for row in (200, 600, 1020):
        following = days.iloc[row + 1 : row + 4]
        outlook = fit_projection(days[: row + 1]).project(following["rain"], outflow=following["outflow"])
        made = backtest.loc[days.index[row], ["level_low", "level", "level_high"]]
        np.testing.assert_allclose(made.T, [outlook.low, outlook.level, outlook.high], rtol=0, atol=1e-6)


def test_the_backtest_stops_at_gaps_and_reports_progress():
    days = gates_only().head(40).ffill()
    days.loc[days.index[10], "level"] = days.loc[days.index[20], "rain"] = np.nan
    shares = []
    leads = backtest_levels(days, progress=shares.append).groupby("date").size().reindex(days.index, fill_value=0)
    assert list(leads.iloc[[9, 10, 17, 18, 19, 20, 37, 39]]) == [3, 0, 2, 1, 0, 3, 2, 0]
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize("record", ["no rain", "levels only", "entered", "spot values"])
def test_a_dam_that_lacks_a_quantity_is_still_backtested(record):
    days, hydraulics = RECORDS[record][0](), RECORDS[record][1]
    skill = score_levels(days, backtest_levels(days, hydraulics))
    assert skill.days > 700
    assert skill.error_ratio < 1 and skill.coverage > 0.7


def test_the_score_is_three_days_ahead_after_the_first_year():
    days = gates_only().head(372).assign(level=np.arange(372.0))
    error = np.array([50, 1, -1, 4, 0, 50])  # the first is made too early, and the last has no outcome
    level = np.arange(364, 370) + 3 + error
    made = pd.DataFrame({"date": days.index[364:370], "lead": 3, "level": level})
    made = made.assign(level_low=level - 2, level_high=level + 2)
    assert score_levels(days, pd.concat([made, made.assign(lead=1)])) == LevelSkill(0.5, 0.75, 4)


def test_a_score_with_nothing_to_measure_is_undefined():
    for days in (gates_only().head(1), gates_only().head(100)):
        assert score_levels(days, backtest_levels(days)) == LevelSkill(None, None, 0)
    still = RECORDS["still"][0]()
    assert score_levels(still, backtest_levels(still)).error_ratio is None


@pytest.mark.parametrize("hydraulics", [None, ENTERED])
def test_one_mistyped_level_does_not_spoil_the_following_years(hydraulics):
    clean = gates_only()
    mistyped = clean.copy()
    mistyped.loc[clean.index[200], "level"] += 10
    clean_skill, skill = (score_levels(clean, backtest_levels(days, hydraulics)) for days in (clean, mistyped))
    assert skill.error_ratio < 1.25 * clean_skill.error_ratio
    assert skill.coverage >= 0.72 and skill.coverage == pytest.approx(clean_skill.coverage, abs=0.05)


@pytest.mark.parametrize(("name", "most"), [("dams/magat", 0.9), ("dams/ponmudi", 0.7), ("flows/idukki", 0.45)])
def test_error_and_band_on_real_dams(reference_data, name, most):
    days = real(reference_data, name)
    skill = score_levels(days, backtest_levels(days))
    assert skill.error_ratio < most
    assert 0.7 <= skill.coverage <= 0.91  # one dam's share is known to about a point
