"""Each number in the advice is called what it is."""

import numpy as np
import pytest

from damcbr import open_dam
from damcbr.dam.advice.adviser import Adviser
from damcbr.notices import Code, Notice
from damcbr.present.shift.advice import watch_line
from damcbr.present.shift.advice_tables import choice_table
from damcbr.present.shift.worries import other_notices
from damcbr.present.text.formats import Units
from damcbr.present.text.tables import Table
from damcbr.quantities import INFLOW
from tests.dam.advising import NAN, USUAL_RISE, habitual, last, said, told
from tests.dam.test_revise import edited
from tests.records import simulated, with_days


@pytest.mark.parametrize("danger", [10.4, 10.55])
def test_the_days_peak_is_not_called_the_level(danger):
    advice = last(edited(habitual(USUAL_RISE, danger_level=danger), "peak_level", [-1], 10.6))
    assert advice.alarm and told(advice, Code.ABOVE_DANGER)["level"] == pytest.approx(10.6) and advice.level == 10.5


@pytest.mark.parametrize(("danger", "title"), [(10.4, "Chance of rising, or of staying"), (10.6, "Chance of passing")])
def test_a_level_that_is_passed_has_no_chance_of_being_passed(danger, title):
    advice = last(habitual(USUAL_RISE, danger_level=danger))
    assert choice_table(advice.facts, Units()).rows()[0][-2].startswith(title)


def test_nor_has_a_record_that_is_broken():
    advice = last(habitual([(10.5, 20, 2), (10.9, 30, 4), (11.3, 30, NAN)]))
    assert told(advice, Code.RECORD_LIKELY)["limit"] == pytest.approx(10.9) and not said(advice, "of passing")


def test_where_the_listed_days_point_elsewhere_the_advice_says_so():
    adviser = Adviser(simulated())
    surveys = adviser.surveys(np.arange(400, 800))
    row = 400 + max(at for each in surveys for at in each.places[adviser.judge(each).concerns[Code.DAYS_DISAGREE]])
    advice = last(with_days(adviser.record, adviser.record.days[: row + 1]))
    favourite = advice.precedents.vote.mode()[0]
    assert advice.status != "ok" and favourite != advice.gates and told(advice, Code.DAYS_DISAGREE)
    assert advice.reason == "It follows what the operators usually do."


def test_it_says_so_under_the_alarm_and_the_watch_too(reference_data):
    advice = open_dam(reference_data / "dams/tuyen_quang.csv").advise("2025-09-30")
    assert advice.alarm and advice.precedents.vote.mode()[0] < advice.gates
    assert Notice(Code.WATCH) in advice.facts.notices
    assert Code.DAYS_DISAGREE in {notice.code for notice in other_notices(advice.facts)[0]}


def test_the_watch_says_that_it_was_tried_on_days_that_it_knew():
    assert "On the days that the model learned from, it would have caught" in watch_line(last(simulated()).watch)


def test_a_table_shows_no_minus_sign_on_a_flow_that_rounds_to_nothing():
    table = Table.of({"Inflow": Units().column(INFLOW, np.array([-0.0, -0.001, -2.0]))})
    assert [row[0].startswith("-") for row in table.rows()[1:]] == [False, False, True]
