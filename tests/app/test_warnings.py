"""The downstream warning: the list, the message, and which move a warning serves."""

from datetime import datetime

import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.app.project import settings
from damcbr.app.shift import logbook
from damcbr.dam.setting_values import typed_form
from damcbr.notices import Code
from tests.results import gives, sentence

DAY = "2020-03-03"


@pytest.fixture
def desk(desk):
    rules = {"warning_list": "Police|radio 4|30; Ferry|555 0100|2 h", "gate_discharge": 30, "pool_area": 10}
    settings.change_settings(desk.dam, rules, "day shift")
    return desk


def warn(desk, at, starts, gates, told=("Police", "ferry")):
    warning = desk.dam.downstream_warning(DAY, starts, gates=gates, told=told, told_at=at)
    return desk.dam.record_warning(warning, "day shift")


def faults_of(desk, clock, gates):
    desk.dam.record_move(DAY, clock, gates=gates)
    return [fault.code for fault in desk.dam.moves[-1].warning_faults]


def test_the_list_reads_back_whatever_its_text(desk):
    rows = (("Sông; a|b \\", "=1+1", 90), ("Siren", "", 0))
    typed = typed_form(desk.dam.with_settings(warning_list=rows).settings, "warning_list")
    assert desk.dam.with_settings(warning_list=typed).settings.warning_list == rows
    assert desk.dam.with_settings(warning_list="A||1,5 h;B||1h30").settings.warning_list == (
        ("A", "", 90),
        ("B", "", 90),
    )


@pytest.mark.parametrize("text", ["Police", "Police|4", "Police|4|soon", "|4|30", "A|1|5; a|2|5", "A|1|-5", "A|1|99 h"])
def test_a_wrong_list_is_refused(desk, text):
    with pytest.raises(InputError, match="warning_list"):
        desk.dam.with_settings(warning_list=text)


def test_the_message_gives_the_time_and_the_flow(desk):
    message = desk.dam.with_settings(safe_flow=50).downstream_warning(DAY, "14:00", gates=2, told_at="11:00").message
    assert gives(message, "From 14:00", "3 Mar 2020", "60 m³/s", "Expect flooding")
    assert "Since 14:00" in desk.dam.downstream_warning(DAY, "14:00", gates=2, told_at="15:00").message
    assert desk.dam.downstream_warning(DAY, "01:00", gates=2, told_at="22:00").given == datetime(2020, 3, 2, 22)


def test_a_warning_serves_each_step_up_to_its_release_and_no_further(desk):
    assert warn(desk, "07:00", "09:00", 3).notices == ()
    steps = [("09:00", 2), ("10:00", 3), ("11:00", 1), ("12:00", 3)]
    assert [faults_of(desk, *step) for step in steps] == [[], [], [], [Code.NOT_WARNED]]
    assert "No downstream warning" in desk.dam.log[-1].summary
    assert logbook.log_table(desk.dam).warning.fillna("").tolist()[-4:] == [
        "in time",
        "in time",
        "",
        "none on record",
    ]
    assert "warned Police, Ferry of 3 gates" in logbook.entry_text(desk.dam, desk.dam.log[-4])


@pytest.mark.parametrize(
    ("warning", "faults"),
    [
        (("12:00", "14:00", 1), [Code.BEYOND_WARNING]),  # of a smaller release
        (("2020-03-02 23:00", "01:00", 2), [Code.NOT_WARNED]),  # of one long ago
        (("15:00", "17:00", 2), [Code.NOT_WARNED]),  # of a later one
        (("13:00", "14:00", 2), [Code.WARNED_LATE]),
        (("14:10", "14:00", 2), [Code.WARNED_AFTER] * 2),
        (("11:00", "16:00", 2), [Code.EARLIER_THAN_TOLD]),
        (("12:00", "14:00", 2, ["Police", "Mill"]), [Code.NOT_TOLD]),
    ],
)
def test_what_is_amiss_with_a_warning_is_said(desk, warning, faults):
    warn(desk, *warning)
    assert faults_of(desk, "14:00", 2) == faults


def test_warnings_that_are_logged_after_the_move_count_by_when_they_were_given(desk):
    assert faults_of(desk, "14:00", 2) == [Code.NOT_WARNED]
    offered = desk.dam.downstream_warning()
    assert (offered.gates, offered.starts) == (2, datetime(2020, 3, 3, 14))
    warn(desk, "11:00", "14:00", 2, ["Ferry"])
    late = warn(desk, "13:45", "14:00", 2, ["Police"])
    assert sentence(Code.WARNED_LATE, name="Police", minutes=15, lead=30) in late.summary
    assert [fault.code for fault in desk.dam.moves[0].warning_faults] == [Code.WARNED_LATE]
    with pytest.raises(InputError, match="who was told"):
        warn(desk, "11:00", "14:00", 2, [" "])


@pytest.mark.parametrize(
    ("told", "made", "faults"),
    [
        ({"gates": 3}, {"gates": 5, "outflow": 90}, []),
        ({"gates": 3}, {"gates": 3, "outflow": 200}, [Code.MORE_THAN_TOLD]),
        ({"gates": 3}, {"gates": 5}, [Code.BEYOND_WARNING]),
        ({"gates": 3}, {"gates": 5, "opening": 3}, []),
        ({"gates": 3}, {"gates": 3, "opening": 6}, [Code.BEYOND_WARNING]),
        ({"gates": 3, "outflow": 90}, {"gates": 5, "outflow": 90}, []),
        ({"outflow": 90}, {"gates": 3}, []),
        ({"outflow": 90}, {"gates": 4}, [Code.BEYOND_WARNING]),
    ],
)
def test_it_is_the_flow_that_a_warning_covers(desk, told, made, faults):
    """A gate passes 30 m³/s, and so does a metre of opening."""
    table = [(level, opening, 30 * opening) for level in (28, 31) for opening in (1, 10)]
    settings.change_settings(desk.dam, {"gate_count": 6, "opening_table": table}, "day shift")
    warning = desk.dam.downstream_warning(DAY, "09:00", **told, told=["Police", "Ferry"], told_at="06:00")
    desk.dam.record_warning(warning)
    desk.dam.record_move(DAY, "09:00", **made, despite_doubts=True)
    assert [fault.code for fault in desk.dam.moves[0].warning_faults] == faults


def test_the_same_flow_through_more_gates_needs_no_second_warning(desk):
    warn(desk, "06:00", "09:00", 3)
    for clock, gates, outflow in (("09:00", 3, None), ("10:00", 5, 90), ("11:00", 6, 90), ("12:00", 6, 150)):
        desk.dam.record_move(DAY, clock, gates=gates, outflow=outflow, despite_doubts=True)
    standing = logbook.log_table(desk.dam).warning.fillna("").tolist()[-4:]
    assert standing == ["in time", "in time", "", "of less water"]


def test_a_warning_that_cannot_be_compared_with_the_move_says_so(desk):
    settings.change_settings(desk.dam, {"gate_discharge": None}, "day shift")
    warning = desk.dam.downstream_warning(DAY, "09:00", outflow=90, told=["Police", "Ferry"], told_at="06:00")
    desk.dam.record_warning(warning)
    assert faults_of(desk, "09:00", 2) == [Code.WARNING_UNCLEAR]
    assert logbook.log_table(desk.dam).warning.iloc[-1] == "unclear"


def test_the_advised_gates_opening_and_outflow_are_one_release_to_a_warning(reference_data):
    days = pd.read_csv(reference_data / "dams/magat.csv")
    dam = open_dam(days[days.date <= "2025-11-10"], danger_level=193, gate_count=7)
    advice = dam.advise()
    assert advice.outflow > advice.outflow_now and advice.gate_opening > advice.gate_opening_now
    # A count of gates alone means their present lift, which may be more than is advised.
    assert dam.downstream_warning("2025-11-10", "14:00", gates=advice.gates).equivalent.outflow >= 0.95 * advice.outflow
    advised = {"opening": advice.gate_opening, "outflow": advice.outflow}
    for name, amount in advised.items():
        told = dam.downstream_warning("2025-11-10", "14:00", **{name: amount})
        assert {kind: getattr(told.equivalent, kind) for kind in advised} == pytest.approx(advised, rel=0.01)
