"""The alarm sounds until it is seen, and the log keeps its course."""

from datetime import datetime, timedelta

import pytest
from PySide6.QtWidgets import QApplication

from benchmarks.driving import choose, dialog, fill, press, settle, tick
from damcbr.app.project import settings
from damcbr.app.shift import alarms
from damcbr.errors import InputError
from damcbr.notices import Code
from damcbr.present.output.document import Bullets
from tests.desk import Desk
from tests.results import gives, sentence

START, HOUR = datetime(2020, 3, 2, 0), timedelta(hours=1)


@pytest.fixture
def beeps(monkeypatch):
    """Only a desktop can sound, so the requests for that are counted."""
    asked = []
    monkeypatch.setattr(QApplication, "beep", lambda: asked.append(1))
    return asked


@pytest.fixture
def desk(tmp_path, set_clock):
    """A pool that has stood at 100 m for 30 hours."""
    desk, set_clock.time = Desk(tmp_path), START + 30 * HOUR
    desk.bring("time,level,gates\n" + "".join(f"{START + hour * HOUR},100.0,0\n" for hour in range(31)))
    return desk


def set_danger(desk, level):
    settings.change_settings(desk.dam, {"danger_level": level}, "day shift")


def sounds(window, beeps):
    tick(window, 2)
    beeps.clear()
    tick(window)
    return bool(beeps)


def course(desk):
    return [(entry.kind.value, entry.operator) for entry in desk.dam.log if entry.kind.startswith("alarm")]


def test_it_sounds_until_it_is_seen_through_a_restart_and_again_if_it_gets_worse(start, desk, beeps):
    window = start(desk.path)
    assert not sounds(window, beeps)
    set_danger(desk, 99.9)
    assert sounds(window, beeps)  # although Today shows it
    window.close()
    window = start(desk.path)
    bar = window.workspace.alarm_bar
    assert sounds(window, beeps) and bar.operator.text() == "day shift"
    fill(window, bar.operator, "")
    choose(window, "Mark the alarm as seen")
    assert "Give your name" in bar.text.text() and sounds(window, beeps)
    fill(window, bar.operator, "night shift")
    choose(window, "Mark the alarm as seen")
    assert not sounds(window, beeps) and not bar.isVisible()
    choose(window, "Record a move…")
    assert dialog(window).operator.text() == "night shift"
    for edit, text in ((dialog(window).release.first, "0"), (dialog(window).ordered_by, "the duty engineer")):
        fill(window, edit, text)
    fill(window, dialog(window).reason, "the hoist is stuck")
    press(window, dialog(window).confirm)
    assert desk.dam.moves[-1].ordered_by == "the duty engineer"
    set_danger(desk, 99.5)
    assert sounds(window, beeps)
    set_danger(desk, 105)
    assert not sounds(window, beeps)
    assert course(desk) == [
        ("alarm raised", ""),
        ("alarm seen", "night shift"),
        ("alarm got worse", ""),
        ("alarm ended", ""),
    ]
    listed = [str(block) for block in desk.dam.hand_over().document.blocks if isinstance(block, Bullets)]
    assert any(gives(text, "3 Mar 2020, 06:00: night shift", "saw") for text in listed)
    assert (
        desk.dam.review("2020-03-02", "2020-03-03", policies=()).event_table().values.Kind.tolist().count("Alarm") == 4
    )


@pytest.mark.parametrize("cause", ["flood", "sleep", None])
def test_readings_that_stop_raise_it_in_a_flood_or_after_sleep(start, desk, beeps, set_clock, cause):
    settings.change_settings(desk.dam, {"danger_level": 105, "alert_level": 99 if cause == "flood" else 104}, "day")
    set_clock.wait(minutes={"flood": 118, "sleep": 0, None: 240}[cause])
    window = start(desk.path)
    assert not sounds(window, beeps)
    set_clock.wait(minutes=240 if cause == "sleep" else 3)
    assert sounds(window, beeps) == bool(cause)
    if cause:
        assert gives(window.workspace.alarm_bar.text.text(), "No level", "3 Mar 2020, 06:00")
        desk.bring(f"time,level,gates\n{set_clock.time},100.0,0\n")
        assert not sounds(window, beeps) and course(desk) == [("alarm raised", ""), ("alarm ended", "")]


def test_today_shows_a_rise_that_nobody_recorded_until_the_valley_is_told(start, desk, set_clock):
    set_clock.wait(hours=1)
    desk.bring(f"time,level,gates\n{set_clock.time},100.0,2\n", confirmed=True)
    window = start(desk.path)
    unwarned = window.workspace.page("Today").unwarned
    assert gives(unwarned.text(), "07:00", "readings", "rise", sentence(Code.NOT_WARNED))
    choose(window, "Warn downstream…")
    assert "Since 07:00" in dialog(window).message.toPlainText()
    fill(window, dialog(window).other, "Ferry")
    press(window, dialog(window).confirm)
    assert unwarned.text() == ""


def test_it_sounds_and_can_be_seen_while_the_log_cannot_be_written(start, desk, beeps, monkeypatch):
    def refuse(*_):
        raise InputError("The disk is full.")

    set_danger(desk, 99.9)
    with monkeypatch.context() as patch:
        patch.setattr(alarms, "record", refuse)
        window = start(desk.path)
        assert sounds(window, beeps) and "The disk is full." in window.workspace.message.text()
    choose(window, "Mark the alarm as seen")
    settle(window)
    assert not sounds(window, beeps) and course(desk) == [("alarm raised", ""), ("alarm seen", "day shift")]
