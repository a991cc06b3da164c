"""A dam that is opened again builds on what it knew, and is still the dam that a fresh start gives."""

from dataclasses import fields

import numpy as np
import pytest

from damcbr.app.project import projects
from tests.desk import HEAD, Desk, hours


@pytest.mark.parametrize(
    "news",
    [
        hours(41, 41),
        hours(41, 60),  # through midnight
        hours(90, 92),  # after a gap
        hours(10, 10, level=29.02),  # a correction
        HEAD + "2020-03-05 17:00,2.94,1,0\n2020-03-05 18:00,29.42,1,0\n",  # a dropout
        HEAD + "2020-03-06,29.5,3,0\n",
        hours(39, 40),  # nothing new
    ],
    ids=range(7),
)
def test_its_history_is_that_of_a_dam_opened_afresh(tmp_path, news):
    desk = Desk(tmp_path)
    desk.bring(hours(1, 40))
    (dam := desk.dam).advise()
    desk.bring(news, confirmed=True)
    again, fresh = projects.reopened(dam).record.history, desk.dam.record.history
    for column in fields(fresh):
        np.testing.assert_array_equal(getattr(again, column.name), getattr(fresh, column.name), column.name)
