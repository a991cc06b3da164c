"""A rise that the pool does not need at once, or that the dam has never made."""

import numpy as np
import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.notices import Code
from tests.hours import HOUR, RISING, until


def test_only_what_the_danger_level_needs_goes_out_unwarned_and_the_rule_curve_waits():
    outflow = np.interp(np.arange(360), [300, 345], [1500, 400])
    times = RISING + np.arange(len(outflow)) * HOUR
    rows = pd.DataFrame({"time": times, "water_level": 110.0, "inflow": outflow, "outflow": outflow})
    dam = open_dam(rows, pool_area=10, danger_level=110.01, rule_curve="01-01:105", lowest_level=100)
    unlisted, advice = dam.advise(), dam.with_settings(warning_list="Ferry|radio|2 h").advise()
    assert "rule curve" in unlisted.reason
    assert advice.outflow_now <= advice.outflow < 0.8 * unlisted.outflow <= advice.announcement["outflow"]


@pytest.mark.parametrize(("capacity", "is_said"), [(None, True), (20_000, False)])
def test_a_standing_order_beyond_any_release_on_record_is_said_unless_the_outlets_are_known(capacity, is_said):
    rows = until(RISING + 6 * HOUR).tail(900).filter(["time", "water_level", "rainfall", "inflow", "outflow"])
    advice = open_dam(rows, danger_level=152, pool_area=18, outlet_capacity=capacity).advise()
    beyond = [notice.values["release"] for notice in advice.facts.notices if notice.code is Code.RELEASE_BEYOND_RECORD]
    assert advice.outflow == advice.outflow_now < advice.standing_order["outflow"]
    assert beyond == ([advice.standing_order["outflow"]] if is_said else [])
