"""Entering the dam's physics."""

import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.app.project.settings import still_to_set
from damcbr.app.studies import physics
from damcbr.dam.setting_values import changed, typed_form
from damcbr.dam.settings import DamSettings
from tests.rivers import GATES_ONLY, RIVER

TABLE = ((28.0, 10.5), (30.0, 1040.0))


@pytest.mark.parametrize(
    "given",
    [
        "28:10.5,30:1040",
        "28:10,5;30:1040",
        "28\t10,5\r\n30\t1040\r\n",
        'Elevation and capacity\nlevel,storage\n28,10.5\n30,"1,040"',
        "28  10.5\n30  1040",
        "Storage (hm³),Level (m)\n10.5,28\n1040,30",
        TABLE,
        dict(TABLE),
        pd.DataFrame(TABLE, columns=["level", "storage"]),
    ],
)
def test_a_table_is_read_as_it_is_typed_pasted_or_passed(given):
    settings = changed(DamSettings(), {"storage_table": given})
    assert settings.storage_table == TABLE
    assert changed(DamSettings(), {"storage_table": typed_form(settings, "storage_table")}) == settings


def test_a_file_is_read_in_the_units_of_its_headers(tmp_path):
    (path := tmp_path / "gate.csv").write_text("Level (ft),Flow (cfs)\n90,0\n100,1000\n")
    pd.read_csv(path).to_excel(workbook := tmp_path / "gate.xlsx", index=False)
    for source in (path, str(workbook)):
        table = changed(DamSettings(), {"spillway_table": source}).spillway_table
        assert [*table[0], *table[1]] == pytest.approx([27.432, 0, 30.48, 28.3168], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("storage_table", "28:10,29:30,30:25", "row 3"),
        ("spillway_table", "28:1:5,29:1:4", "row 2"),
        ("opening_table", "28:5,29:6", "needs 3 numbers"),
        ("storage_table", "28,10\n29,x", "Row 2"),
        ("storage_table", "missing.csv", "cannot be opened"),
        ("storage_table", "90:10,98:40", "feet"),
        ("storage_table", 5, "rows of numbers"),
        ("flow_timing", "hourly", "mean or spot"),
        ("outlet_capacity", 0, "above zero"),
    ],
)
def test_bad_physics_is_refused(name, value, cause):
    with pytest.raises(InputError, match=cause):
        open_dam(GATES_ONLY[:60], **{name: value})


def test_the_overview_says_where_each_part_came_from():
    learned, entered = (physics.overview(open_dam(RIVER, **given)) for given in ({}, {"storage_table": "28:0,30:80"}))
    assert "This is learned" in learned.parts[0] and "It fits well" in learned.parts[0] and not learned.warnings
    assert "table that was entered" in entered.parts[0] and "Check the entry" in entered.warnings[0]
    assert physics.overview(open_dam(GATES_ONLY)).parts[0].startswith("Not known")


@pytest.mark.parametrize(("days", "is_asked"), [(30, True), (400, False)])
def test_the_set_up_asks_for_the_pool_unless_a_year_of_flows_shows_it(days, is_asked):
    dates = pd.date_range("2020-01-01", periods=days)
    dam = open_dam(pd.DataFrame({"date": dates, "water_level": 30.0, "inflow": 50.0, "outflow": 50.0}))
    assert ("pool_area" in still_to_set(dam)) == is_asked
