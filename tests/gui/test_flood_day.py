"""A whole flood day in the real window, by keyboard."""

from datetime import time, timedelta

from PySide6.QtGui import QKeySequence

from benchmarks.driving import dialog, settle
from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.app.project import settings
from damcbr.store.log import EntryKind
from tests.dam.test_holding import calm_record
from tests.gui.keyboard import tab_to


def test_from_the_first_reading_to_the_hand_over(start, keys, qtbot, set_clock, tmp_path):
    def shortcut(text):
        window.activateWindow()
        settle(window)
        qtbot.keySequence(window, QKeySequence(text))
        settle(window)
        return dialog(window)

    days = calm_record()
    days.to_csv(tmp_path / "river.csv")
    imports.carry_out(imports.preview(path := tmp_path / "river.damcbr", [tmp_path / "river.csv"]), "day shift")
    given = {"danger_level": 29.6, "gate_count": 8, "warning_list": "Police|radio 4|30 min"}
    settings.change_settings(open_dam(path), given, "day shift")
    set_clock.time = days.index[-1].to_pydatetime() + timedelta(days=1, hours=6)
    window = start(path)
    today, session = window.workspace.page("Today"), window.workspace.session

    shortcut("Ctrl+N")
    keys(window, "28.85\n")
    assert today.card.headline.text() == "Keep all gates shut" and not session.advice.alarm
    assert "06:00" in today.card.caption.text() and "0.75 m below the danger level" in today.room.text()

    shortcut("Ctrl+F")
    keys(window, "170, 190, 40\n")
    first = session.advice.gates
    assert "Alarm" in today.room.text() and today.card.headline.text() == f"Open {first} gates"

    warning = shortcut("Ctrl+W")
    tab_to(window, keys, *warning.boxes.values())
    keys(window, " \n")
    set_clock.wait(hours=1)
    shortcut("Ctrl+D")
    keys(window, f"{first}\n")
    assert today.card.headline.text() == f"Keep {first} gates open" and not today.unwarned.isVisible()

    set_clock.wait(hours=5)
    shortcut("Ctrl+N")
    keys(window, "29.2\n")
    assert "0.40 m below the danger level" in today.room.text() and "about 7 hours" in today.room.text()
    set_clock.wait(minutes=10)
    move = shortcut("Ctrl+D")
    keys(window, "8")
    tab_to(window, keys, move.reason)
    keys(window, "rising fast\n")
    assert "told of a smaller release" in today.unwarned.text()
    shortcut("Ctrl+Shift+D")
    keys(window, "7\n")

    set_clock.wait(hours=2)
    shortcut("Ctrl+P")
    keys(window, "night shift\n")
    assert dialog(window) is None
    window.close()

    session = start(path).workspace.session
    dam, advice = session.dam, session.advice
    assert [(move.time, move.gates) for move in dam.moves] == [(time(7), first), (time(12, 10), 7)]
    assert [warning.told[0].name for warning in dam.warnings_given] == ["Police"]
    assert [entry.subject for entry in dam.log if entry.kind is EntryKind.HAND_OVER] == ["night shift"]
    assert (advice.level, advice.gates_now, advice.alarm) == (29.2, 7, True)
    assert advice.outlook.rain.tolist()[:3] == [85, 180, 115]  # each 24 hours from noon have half of two days' rain
