"""A project as it stood at an earlier moment, which reuses the work on its older days."""

import numpy as np
import pandas as pd

from damcbr.app.project import projects
from damcbr.dam.record import Record
from tests.desk import Desk


def test_it_is_the_record_that_the_earlier_readings_alone_give(tmp_path):
    times, random = pd.date_range("2020-01-01 01:00", periods=1200, freq="3h"), np.random.default_rng(1)
    level = (29 + np.sin(np.arange(len(times)) / 40)).round(2)
    level[[100, 640, 900, 901]] = 0  # a gauge drops out
    rain = (random.exponential(2, len(times)) * (random.random(len(times)) < 0.3)).round(1)
    table = pd.DataFrame({"time": times, "level": level, "rain north": rain, "cumulative rain": rain.cumsum().round(1)})
    desk = Desk(tmp_path)
    desk.bring(table.drop(range(700, 730)).to_csv(index=False), confirmed=True)
    record = projects.made_ready(desk.dam).record
    for moment in times[[3, 400, 715, 899, 900, 901, 902, 1198]].to_pydatetime():
        quick = record.until(moment)
        whole = Record(None, observations=quick.observations, refused=quick.refused)
        pd.testing.assert_frame_equal(quick.days, whole.days)
        assert quick.as_read.findings == whole.as_read.findings
        assert quick.history.rows_shared_with(whole.history) == len(whole.history) == len(quick.history)
    assert np.shares_memory(quick.history.level, record.history.level)
