"""A real flood's night in the real window: by keyboard, and fed through the watched folder."""

from datetime import timedelta

import pandas as pd
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from benchmarks.driving import dialog, give_file, settle, tick
from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.app.project import settings
from damcbr.notices import Code
from tests.gui.keyboard import tab_to
from tests.hours import real
from tests.results import gives, sentence

SETTINGS = {
    "danger_level": 200,
    "pool_area": 42,
    "lowest_level": 188.3,
    "gate_count": 6,
    "warning_list": "Police|radio 4|30 min",
}
LOGGER_LAG = timedelta(minutes=2)


class Night:
    """The clock and the window's timer stand still unless they are moved here, so nothing races."""

    def __init__(self, rows, folder, start, keys, qtbot, clock):
        self.rows, self.folder, self.path, self.clock = rows, folder, folder / "ban_ve.damcbr", clock
        self._start, self._keys, self.qtbot, self._sent = start, keys, qtbot, rows.time.min() - LOGGER_LAG
        (folder / "logger").mkdir()

    def write(self, until, folder="logger", **mistakes):
        new = self.rows[(self.rows.time > self._sent) & (self.rows.time <= until)].assign(**mistakes)
        self._sent = new.time.max()
        self.clock.time = self._sent.to_pydatetime() + LOGGER_LAG
        new.to_csv(file := self.folder / folder / f"{self._sent:%d-%H%M}.csv", index=False)
        return file

    def open(self):
        self.window = self._start(self.path)
        self.space = self.window.workspace
        self.space.session.timer.stop()
        self.today = self.space.page("Today")
        tick(self.window)

    def log(self, until, **mistakes):
        """One look notes the logger's file, the next imports it, and the third follows the alarm."""
        self.write(until, **mistakes)
        tick(self.window, 3)

    def shortcut(self, text):
        self.window.activateWindow()
        settle(self.window)
        self.qtbot.keySequence(self.window, QKeySequence(text))
        settle(self.window)
        return dialog(self.window)

    def read(self, moment):
        """The published reading of this moment."""
        return self.rows.set_index("time").loc[moment]

    def type(self, widget, text):
        tab_to(self.window, self._keys, widget)
        self._keys(self.window, text)

    def save(self, button, name):
        self.qtbot.keyClick(button, Qt.Key.Key_Space)
        settle(self.window)
        give_file(self.window, self.folder / name)
        return self.folder / name

    @property
    def sounds(self):
        return bool(self.space.alarms.unseen)


def texts_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(pdf).pages]


def test_ban_ve_from_the_alarm_to_the_report(reference_data, tmp_path, start, keys, qtbot, set_clock):
    rows = real(reference_data, "ban_ve")
    night = Night(rows, tmp_path, start, keys, qtbot, set_clock)
    imports.carry_out(imports.preview(night.path, [night.write("2025-07-21 22:00", folder=".")]), "Hoa")
    settings.change_settings(open_dam(night.path), SETTINGS, "Hoa")
    night.open()
    night.space.folder_watch.set_folder(night.path.resolve(), tmp_path / "logger")
    assert not night.sounds
    for part in (the_alarm, the_warning_and_the_move, more_than_was_warned_of, a_bad_level, the_hand_over, the_report):
        part(night)


def the_alarm(night):
    night.log("2025-07-22 15:45")
    today, bar, read = night.today, night.space.alarm_bar, night.read("2025-07-22 15:45")
    assert night.sounds and f"{SETTINGS['danger_level'] - read.water_level:.2f} m below" in today.room.text()
    assert "danger level" not in bar.text.text()  # which Today has said
    assert f"Inflow {read.inflow:,.0f} m³/s (2 min ago)" in today.water.text()
    night.shortcut("F8")
    assert night.sounds and "Give your name" in bar.text.text()  # Hoa's shift is over
    night.qtbot.keyClicks(night.window.focusWidget(), "Lan\r")
    settle(night.window)
    assert not night.sounds


def the_warning_and_the_move(night):
    card = night.today.card
    assert gives(card.headline.text(), "Keep", f"{night.read('2025-07-22 15:45').outflow:.0f} m³/s", "warn")
    warning = night.shortcut("Ctrl+W")
    night.type(warning.release.outflow, "1900")
    assert gives(warning.message.toPlainText(), "From 16:17", "22 Jul 2025", "1,900 m³/s")
    night.type(*warning.boxes.values(), " \n")
    assert card.headline.text().startswith("Keep releasing 337")
    night.clock.wait(minutes=35)
    tick(night.window)
    assert "up from 337" in card.headline.text()
    move = night.shortcut("Ctrl+D")
    assert move.state.text() == "Open now: 0 gates, 337 m³/s"
    night.type(move.release.gates, "6")
    night.type(move.release.outflow, "928")
    night.type(move.reason, "step by step")
    night.type(move.ordered_by, "the province\n")
    night.log("2025-07-22 20:45")
    assert gives(night.today.decision.text(), "6 gates", "928 m³/s", "ordered by the province", "recorded by Lan")
    assert night.today.unwarned.text() == "" and night.sounds  # it has got worse
    night.shortcut("F8")
    assert not night.sounds


def more_than_was_warned_of(night):
    night.log("2025-07-22 22:45")
    released = night.read("2025-07-22 22:45").outflow
    assert sentence(Code.MORE_THAN_TOLD, told=1900, outflow=released) in night.today.unwarned.text()
    night.log("2025-07-22 23:45")
    move = night.shortcut("Ctrl+D")  # after the logger has shown it
    night.type(move.release.outflow, "2857")
    night.type(move.reason, "rising fast\n")
    assert "but this is 2,857 m³/s" in night.today.unwarned.text()


def a_bad_level(night):
    night.log("2025-07-23 00:45", water_level=199.45)  # for 196.45
    assert "199.45 m does not fit the flows" in night.today.card.worry.text()
    assert night.space.session.advice.level < 197 and "only 0.55 m is left" in night.today.room.text()
    night.log("2025-07-23 01:45")
    assert (
        f"{night.read('2025-07-23 01:45').water_level:.2f} m" in night.today.level.text()
        and "does not fit" not in night.today.card.worry.text()
    )
    night.shortcut("Ctrl+2")
    assert "do not fit the flows: 23 Jul 2025, 00:45" in night.space.page("Readings").verdict.text()
    night.shortcut("Ctrl+1")


def the_hand_over(night):
    night.log("2025-07-23 05:45")
    form = night.shortcut("Ctrl+P")
    night.type(form.incoming, "Minh")
    night.type(form.note, "The hoist of gate 3 is slow.")
    first, *others = texts_of(night.save(form.save_button, "shift.pdf"))
    assert "199.15 m" in first and first.index("The hoist of gate 3") < first.index("not rightly warned of")
    assert all(words in " ".join([first, *others]) for words in ("199.45 m did not fit", "Lan saw the alarm"))
    form.reject()
    tick(night.window)
    assert night.sounds and night.space.alarm_bar.operator.text() == "Minh"

    night.window.close()
    night.write("2025-07-23 06:45")  # while the window is closed
    night.open()
    tick(night.window, 2)
    assert night.sounds and "199.44 m" in night.today.level.text()
    night.shortcut("F8")
    assert not night.sounds


def the_report(night):
    night.log("2025-07-24 12:00")
    night.shortcut("Ctrl+5")
    whatif = night.space.page("What-if")
    whatif.setCurrentWidget(page := whatif.replay)
    settle(night.window)
    text = " ".join(texts_of(night.save(page.report, "flood.pdf")))
    table = pd.read_csv(night.save(page.readings, "flood.csv"), parse_dates=["time"], index_col="time")
    filed = night.rows.set_index("time").loc[table.index[0] : table.index[-1]]
    peak_in, peak_out = filed.inflow.max(), filed.outflow.max()
    for words in (
        f"Peak level (m) {filed.water_level.max():.2f}",
        f"Peak inflow (m³/s) {peak_in:,.0f}",
        f"Peak outflow (m³/s) {peak_out:,.0f}",
        f"{1 - peak_out / peak_in:.0%} lower",
        f"Above danger {(filed.water_level > 200).sum()} h",
        "Ordered by the province",
        "Lan warned Police of 1,900 m³/s",
        "but this is 4,309 m³/s",
        "Minh saw the alarm",
    ):
        assert words in text
    assert table.index.equals(filed.index) and table.level.isna().sum() == 1
    assert table.level.dropna().tolist() == filed.water_level[table.level.notna()].tolist()
    assert table.inflow.tolist() == filed.inflow.tolist() and table.outflow.tolist() == filed.outflow.tolist()
