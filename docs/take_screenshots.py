"""Retakes the manual's pictures from the real window, on the simulated dams."""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from benchmarks.driving import choose, dialog, drop, fill, pick, press, settle, started
from damcbr.app.project.projects import SAMPLE_FILE


def take(window):
    def picture(name, widget=window):
        settle(window)
        widget.grab().save(str(Path(__file__).parent / "images" / f"{name}.png"))

    page = window.workspace.page
    picture("today")
    choose(window, "Open the daily sample")
    for name in ("Readings", "Cases"):
        page(name)
        picture(name.lower())
    press(window, page("Compare").form.run)
    picture("compare")
    whatif = page("What-if")
    settle(window)
    fill(window, whatif.storm.form.amounts, "30, 45, 10, 0, 0, 0")
    fill(window, whatif.storm.form.keep_under, "29.6")
    picture("storm")
    whatif.setCurrentWidget(whatif.change_day)
    picture("change-day")
    whatif.setCurrentWidget(whatif.replay)
    settle(window)
    pick(window, whatif.replay.choice.flood, whatif.replay.choice.flood.itemText(2))
    picture("replay")
    whatif.setCurrentWidget(whatif.all_floods)
    picture("all-floods")
    page("Physics")
    picture("physics")
    drop(window, SAMPLE_FILE)
    fill(window, dialog(window).project, "sample.damcbr")
    picture("import", dialog(window))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, XDG_CONFIG_HOME=home)
        application = QApplication([])
        take(started())
