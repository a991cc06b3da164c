import os
import subprocess
import sys
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from pypdf import PdfReader

from damcbr import InputError, open_dam
from damcbr.app.shift import decisions, handovers, logbook
from damcbr.dam.simulation import simulate
from damcbr.store.log import Entry, EntryKind
from tests.desk import HEAD


@pytest.fixture
def printed(tmp_path):
    def pages(report):
        report.save(tmp_path / "shift.pdf")
        return [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "shift.pdf").pages]

    return pages


def hand_overs(desk):
    return logbook.log_table(desk.dam).query("kind == 'hand-over'")


@pytest.mark.parametrize("day", [None, "2020-03-03"])
def test_it_leads_with_what_is_open_now_and_then_tells_the_shift(desk, printed, day):
    desk.dam.record_move("2020-03-03", "09:00", gates=2, operator="night shift")
    warning = desk.dam.downstream_warning("2020-03-03", "14:00", gates=5, told="Police", told_at="2020-03-03 12:00")
    desk.dam.record_warning(warning, "night shift")
    desk.dam.record_move("2020-03-03", "14:00", gates=5, reason="More rain is forecast", despite_doubts=True)
    dam = desk.dam.with_settings(danger_level=30)
    text = " ".join(printed(dam.hand_over(day, outgoing="night shift", incoming="day shift", note="Slow hoist")))
    in_order = [
        *("Level 29.05 m", "Gates open now 5 gates", "Room left 0.95 m", "Slow hoist", "09:00: 2 gates"),
        *(
            "⚠",
            "14:00: 5 gates",
            "More rain is forecast",
            "warned Police",
            "Advice:",
            "Look again",
            "What to watch for",
        ),
        "Taken over by day shift",
    ]
    for words in in_order:
        _, found, text = text.partition(words)
        assert found, words
    assert dam.moves[0].warning_faults and not dam.moves[1].warning_faults


def test_a_past_day_is_marked_on_every_page_gives_no_order_and_knows_no_later_move(desk, printed):
    desk.dam.record_move("2020-03-02", "14:00", gates=3, despite_doubts=True)
    desk.dam.record_move("2020-03-03", "09:00", gates=1, reason="the next day's")
    report = desk.dam.hand_over("2020-03-02", outgoing="a", incoming="b", note="long\n" * 90)
    pages = printed(report)
    assert len(pages) > 1 and all("PAST DAY: 2 Mar 2020" in page for page in pages)
    assert "Gates open as the day ended 3 gates" in pages[0]
    assert not any(words in " ".join(pages) for words in ("open now", "the next day's", report.advice.headline))
    with pytest.raises(InputError, match="past day"):
        report.record()


def test_gates_that_come_from_the_readings_alone_say_so(desk, printed):
    past = printed(desk.dam.hand_over("2020-03-02"))[0]
    assert "as the day ended 2 gates" in past and "the readings show 2 gates open, after 0 gates" in past
    desk.bring(HEAD + "2020-03-04,29.0,0,\n")
    assert "all shut Last recorded: 3 Mar 2020" in printed(desk.dam.hand_over())[0]


def test_the_shift_holds_only_its_own_moves_and_doubts(desk):
    desk.bring(HEAD + "2020-03-04,29.0,-5,0\n2020-03-05,29.0,0,0\n2020-03-06,29.0,-7,0\n", confirmed=True)
    for clock, gates in (("06:00", 1), ("20:00", 2)):
        desk.dam.record_move("2020-03-05", clock, gates=gates)
    shift = desk.dam.hand_over(since="2020-03-05 19:00").shift
    assert [move.gates for move in shift.moves] == [2]
    assert [finding.value for finding in shift.findings] == ["-7"]
    with pytest.raises(InputError, match="earlier start"):
        desk.dam.hand_over("2020-03-04", since="2020-03-05 19:00")


def test_a_missing_level_gives_the_last_that_is_known_with_its_day(desk, printed):
    desk.bring(HEAD + "2020-03-04,,3,0\n")
    assert "Last known level 29.05 m Read: 3 Mar 2020" in printed(desk.dam.hand_over())[0]


def test_the_next_shift_starts_at_the_hand_over_and_gets_what_was_recorded_late(desk, monkeypatch):
    desk.dam.record_move("2020-03-03", "06:00", gates=1)
    first = desk.dam.hand_over(outgoing="night shift", incoming="day shift")
    first.record()
    assert desk.dam.hand_over().shift.since == first.shift.since  # printed again
    assert decisions.usual_operator(desk.dam) == "day shift"
    desk.dam.record_move("2020-03-03", "07:00", gates=2)
    monkeypatch.setattr(handovers, "_SHORTEST_SHIFT", timedelta(seconds=-1))
    shift = desk.dam.hand_over().shift
    assert abs(datetime.now() - shift.since) < timedelta(minutes=5)
    assert shift.moves[-1].gates == 2


def test_a_dam_with_no_gates_leads_with_its_outflow(printed):
    days = simulate(400, seed=4, flows=True).drop(columns=["gates", "gate_opening", "spill"])
    dam = open_dam(days)
    text = printed(dam.hand_over())[0]
    assert f"Outflow now {dam.units.flow(days.outflow.iloc[-1])}" in text and "Gates open now" not in text


def test_the_command_logs_a_hand_over_only_when_it_is_one_and_needs_no_qt(desk, damcbr, tmp_path):
    report = ["report", desk.path, "--output", "shift.pdf", "--operator", "night shift", "--hand-to", "day shift"]
    assert "past day" in damcbr(*report, "--date", "2020-03-02").stderr
    assert hand_overs(desk).empty
    without_qt = "import sys; sys.modules['PySide6'] = None; from damcbr.cli import main; main()"
    plain = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    subprocess.run([sys.executable, "-c", without_qt, *report, "--note", "Slow"], check=True, cwd=tmp_path, env=plain)
    (row,) = hand_overs(desk).itertuples()
    assert (row.operator, row.reason) == ("night shift", "Slow") and "hands over to day shift" in row.summary


def test_with_no_hand_over_the_shift_is_the_last_day(desk, set_clock):
    desk.dam.record_move("2020-03-03", "14:00", gates=1)
    assert desk.dam.hand_over().shift.since == datetime(2020, 3, 2, 14)  # looked back on, so up to its last move
    set_clock.time = datetime(2020, 3, 4, 19, 20)
    assert desk.dam.hand_over().shift.since == datetime(2020, 3, 3, 19)


@pytest.mark.parametrize(("logged", "start"), [(8, 8), (25, 25), (72, 24)])
def test_a_hand_over_of_days_ago_does_not_start_the_shift(desk, logged, start):
    now = datetime.now().replace(minute=0, second=0, microsecond=0)
    desk.bring(HEAD + f"{now.date()},29.0,0,0\n", confirmed=True)
    entry = Entry(EntryKind.HAND_OVER, "night shift", "", time=(now - timedelta(hours=logged)).isoformat())
    assert replace(desk.dam, log=(entry,)).hand_over().shift.since == now - timedelta(hours=start)
