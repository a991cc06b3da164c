"""A flood day through the installed command."""

import io
from datetime import datetime, timedelta

import pandas as pd

from damcbr.dam.operations.downstream import Contact
from damcbr.notices import Code
from damcbr.present.shift.downstream import deadline_line
from tests.desk import DAYS, HEAD, Desk
from tests.results import sentence


def test_a_deadline_that_has_passed_is_not_given():
    starts, ferry = datetime(2024, 3, 3, 23, 2), Contact("Ferry", "", 120)
    early, late = (deadline_line(ferry, starts, starts - timedelta(hours=hours)) for hours in (2, 0))
    assert early.startswith("Ferry: tell by 21:02") and late.startswith("Ferry: tell at once")


def test_a_warning_two_moves_a_correction_and_a_withdrawal(damcbr, tmp_path):
    (desk := Desk(tmp_path)).bring(HEAD + DAYS)
    day = desk.path, "--date", "2020-03-03"
    rules = "warning_list=Police|radio 4|30 min; Ferry|555 0100|2 h", "largest_step=2", "gate_discharge=30"
    assert "warning_list=Police|radio 4|30; Ferry|555 0100|120" in damcbr("settings", desk.path, *rules).stdout

    drafted = damcbr("warn", *day, "--time", "9:00", "--gates", 2)
    assert "Since 09:00 on 3 Mar 2020" in drafted.stdout
    assert "about 60 m³/s" in drafted.stdout and "Ferry (555 0100): tell by 07:00" in drafted.stderr
    assert desk.dam.warnings_given == ()
    told = damcbr("warn", *day, "--time", "9:00", "--gates", 2, "--told-all", "--told-at", "8:00", "--operator", "day")
    assert "Warning: Too late for Ferry" in told.stderr and "Too late for Police" not in told.stderr

    assert "No downstream warning" not in damcbr("record", *day, "--time", "09:00", "--gates", 2).stderr
    second = damcbr("record", *day, "--time", "14:00", "--gates", 5, "--opening", "7,5", "--outflow", 150)
    assert sentence(Code.BREAKS_STEP, step=2) in second.stderr
    assert sentence(Code.MORE_THAN_TOLD, told=60, outflow=150) in second.stderr
    corrected = damcbr("record", *day, "--time", "1400", "--gates", 4)
    assert "Corrects 5 gates" in corrected.stdout and "changed: 7.5 m of opening, 150 m³/s." in corrected.stderr
    assert "Warning: Old readings" in second.stderr
    assert "at least one of" in damcbr("record", *day, status=2).stderr
    damcbr("record", *day, "--time", "14:00", "--withdraw")

    log = pd.read_csv(io.StringIO(damcbr("log", desk.path).stdout))
    assert log.kind.tolist()[1:] == ["warning given", *["decision"] * 3, "move withdrawn"]
    assert (log.operator[1], log.warning[2], log.move_time[3], log.opening[3]) == ("day", "late", "14:00", 7.5)
    assert "largest step" in log.summary[3] and desk.dam.open_now.gates == 2


def test_a_flow_typed_as_it_is_printed_is_not_taken_a_thousand_times_too_small(damcbr, tmp_path):
    (desk := Desk(tmp_path)).bring(HEAD + DAYS)
    move = desk.path, "--date", "2020-03-03", "--time", "9:00", "--outflow", "1,772"
    for command in ("warn", "record"):
        assert "Type 1772 or 1.772" in damcbr(command, *move, status=2).stderr
    assert "safe_flow cannot be" in damcbr("settings", desk.path, "safe_flow=1,772", status=2).stderr
    assert desk.dam.moves == ()
