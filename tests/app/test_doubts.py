"""One check doubts a value, whether it comes in a file, is typed or is recorded."""

from datetime import date

import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.app.intake import readings
from damcbr.app.intake.doubts import Doubt
from damcbr.app.project import settings
from damcbr.notices import Code
from tests.desk import HEAD

THIRD, FOURTH = date(2020, 3, 3), date(2020, 3, 4)


def record(desk, gates, day=THIRD, **keywords):
    desk.dam.record_move(day, gates=gates, operator="day shift", reason="flood", **keywords)


def test_a_files_gates_are_flagged_and_kept(desk):
    assert "the most on record is 2" in " ".join(desk.bring(HEAD + "2020-03-04,29.1,0,44\n").details)
    assert desk.on(FOURTH)[2] == 44
    assert [found.reason.code for found in desk.dam.record.readings.findings] == [Code.MORE_GATES_THAN_EVER]
    assert desk.dam.with_settings(gate_count=44).record.readings.findings == ()


def test_typed_gates_are_asked_about(desk):
    with pytest.raises(Doubt, match="the most on record is 2"):
        readings.type_reading(desk.dam, FOURTH, None, {"gates": 44}, "day shift")
    readings.type_reading(desk.dam, FOURTH, None, {"gates": 44}, "day shift", despite_doubts=True)
    assert desk.on(FOURTH)[2] == 44 and desk.dam.record.readings.findings == ()


def test_recorded_gates_are_asked_about_once(desk):
    desk.bring(HEAD + "2020-03-04,29.1,0,0\n")
    with pytest.raises(Doubt, match="the most on record is 2"):
        record(desk, 44)
    record(desk, 44, despite_doubts=True)
    record(desk, 44, FOURTH)
    assert list(desk.dam.decisions) == [THIRD, FOURTH]


def test_gates_that_the_dam_has_are_never_doubted(desk):
    settings.change_settings(desk.dam, {"gate_count": "44"}, "day shift")
    readings.type_reading(desk.dam, FOURTH, None, {"gates": 44}, "day shift")
    assert desk.dam.record.readings.findings == ()
    record(desk, 44)
    assert desk.on(THIRD)[2] == 44


def test_the_command_needs_a_yes(desk, damcbr):
    words = "record", desk.path, "--date", THIRD, "--gates", 44
    assert "--yes" in damcbr(*words, status=2).stderr and not desk.dam.decisions
    damcbr(*words, "--yes")
    assert desk.on(THIRD)[2] == 44


def test_a_fall_back_to_the_level_before_a_flood(reference_data):
    days = pd.read_csv(reference_data / "dams/magat.csv")
    days.loc[days.date == "2025-11-12", "water_level"] = 183.1
    assert [str(found.day) for found in open_dam(days).record.readings.findings] == ["2025-11-12"]
