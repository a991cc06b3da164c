"""What a recorded move keeps when it is corrected, and what it says of its advice."""

from datetime import date, datetime

import pytest

from damcbr.app.shift import logbook
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.notices import Code
from damcbr.present.text.sentences import texts_of
from tests.desk import Desk
from tests.results import gives, sentence

DAY = "2020-03-03"


@pytest.mark.parametrize(
    ("given", "amounts", "lost"),
    [
        ({"outflow": 160}, (2, 3, 160), None),
        ({"gates": 2}, (2, 3, 150), None),
        ({"opening": 4}, (2, 4, None), "150 m³/s"),
        ({"gates": 1}, (1, None, None), "3.0 m of opening, 150 m³/s"),
        ({"gates": 1, "outflow": 150}, (1, None, 150), "3.0 m of opening"),
    ],
)
def test_a_correction_keeps_what_still_fits_and_names_the_rest(desk, given, amounts, lost):
    desk.dam.record_move(DAY, "09:00", gates=2, opening=3, outflow=150, reason="storm")
    done = desk.dam.record_move(DAY, "09:00", **given)
    (move,) = desk.dam.moves
    assert (move.gates, move.opening, move.outflow, move.reason) == (*amounts, "storm")
    said = texts_of(notice for notice in done.notices if notice.code is Code.AMOUNTS_NOT_KEPT)
    assert [text.split(": ")[1].split(". If")[0] for text in said] == ([lost] if lost else [])


def test_a_dam_with_no_gates_keeps_its_outflow_and_a_new_reason_replaces_the_old(tmp_path):
    (desk := Desk(tmp_path)).bring("date,level,outflow (m3/s)\n2020-03-02,29.1,12\n2020-03-03,29.2,12\n")
    desk.dam.record_move(DAY, opening=1, outflow=30, reason="storm")
    desk.dam.record_move(DAY, opening=2, reason="irrigation")
    assert [(move.amounts, move.reason) for move in desk.dam.moves] == [
        (StatedRelease(opening=2, outflow=30), "irrigation")
    ]


def test_advice_from_old_readings_is_logged_as_such(desk, set_clock):
    set_clock.time = datetime(2020, 3, 4, 9)
    assert "Old readings" not in desk.dam.record_move("2020-03-04", "08:00", gates=1).summary
    set_clock.wait(days=2)
    for gates in (1, 2):  # the second is a correction
        done = desk.dam.record_move("2020-03-06", "08:00", gates=gates)
        assert Code.ADVICE_WAS_OLD in {notice.code for notice in done.notices}
        assert (
            f"{sentence(Code.ADVICE_WAS_OLD, day=date.fromisoformat(DAY), days=3)} Advice (" in desk.dam.log[-1].summary
        )
    assert sentence(Code.OLD_READINGS, days=3) in desk.dam.record_move(DAY, gates=0).summary
    desk.dam.hand_over(outgoing="night shift", incoming="day shift").record()
    assert "NOT TODAY'S READINGS" in desk.dam.log[-1].summary


def test_the_log_does_not_call_the_record_level_a_danger_level(desk):
    desk.dam.record_move(DAY, gates=0)
    assert gives(logbook.entry_text(desk.dam, desk.dam.log[-1]), "0.05 m below", "on record")
