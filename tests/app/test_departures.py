"""Where a flood's readings depart from the dam's rules."""

import numpy as np
import pandas as pd
import pytest

from damcbr import open_dam
from tests.results import gives

HOURS = pd.date_range("2024-03-01", periods=120, freq="h")


def departures(outflow, level=50.0, gates=None, **settings):
    """Each as its first and last hour, and its sentence."""
    rows = pd.DataFrame({"time": HOURS, "water_level": level, "inflow": 100.0, "outflow": outflow, "gates": gates})
    dam = open_dam(rows.dropna(axis="columns"), pool_area=3.6, flow_timing="mean", **settings)
    found = dam.review(HOURS[48], HOURS[-1], policies=()).as_json()["departures"]
    return [(*(HOURS.get_loc(each[end]) for end in ("time", "until")), each["faults"][0]) for each in found]


def steps(*changes):
    """From each (hour, value) on."""
    hours, values = zip(*changes, strict=True)
    return np.array(values, float)[np.searchsorted(hours, np.arange(len(HOURS)), side="right") - 1]


@pytest.mark.parametrize(("raised_at", "expected"), [(71, []), (75, [(71, 74)])])
def test_a_row_of_the_procedure_must_be_kept_from_the_reading_after_it_first_holds(raised_at, expected):
    procedure = pd.DataFrame({"level_from": [50.03], "at_least": [110], "note": ["Article 9"]})
    found = departures(steps((0, 100), (raised_at, 110)), steps((0, 50), (70, 50.04)), procedure=procedure)
    assert [each[:2] for each in found] == expected and all(
        gives(each[2], "110 m³/s", "row 1", "Article 9") for each in found
    )


def test_a_ramp_that_is_too_steep_and_a_flow_that_is_not_safe_are_each_named_once():
    outflow = steps((0, 100), (60, 110), (61, 140), (62, 170), (65, 145), (90, 100))
    rise, unsafe, fall = departures(outflow, largest_rise=20, largest_fall=30, safe_flow=150)
    assert (rise[:2], unsafe[:2], fall[:2]) == ((61, 62), (62, 64), (90, 90))
    assert "to 130 m³/s" in rise[2] and "safe flow" in unsafe[2] and "largest fall" in fall[2]


def test_a_drawdown_counts_over_a_day():
    level = 50 - np.clip(np.arange(len(HOURS)) - 60, 0, 10) / 50
    assert departures(steps((0, 100), (61, 120), (71, 100)), level, largest_drawdown=0.25) == []
    ((first, _, fault),) = departures(steps((0, 100), (61, 120), (71, 100)), level, largest_drawdown=0.1)
    assert 66 <= first <= 70 and "drawdown" in fault


def test_gates_are_checked_by_their_rules_but_not_by_those_that_are_out_of_service_today():
    gates = steps((0, 1), (60, 4))
    ((first, last, fault),) = departures(100.0, gates=gates, gate_count=4, out_of_service=1, largest_step=2)
    assert (first, last) == (60, 60) and "largest step" in fault
