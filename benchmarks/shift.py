"""What an operator waits for: a typed level, a logger's file, the list of dams. Part of benchmarks.product."""

import statistics
import time
from datetime import timedelta
from functools import partial

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from benchmarks.driving import dialog, fill, settle, started, tick
from benchmarks.measuring import duration, line, table, verdict
from benchmarks.window import Pulse
from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.app.project import settings
from damcbr.dam.simulation import simulate

TURNS = 15
DAMS, YEARS_OF_EACH = 20, 10


class Stopwatch:
    """It looks every 5 ms, as each look takes the interpreter from the work that is timed."""

    def __init__(self):
        self.pulse, self.laps = Pulse(5), []

    def time(self, start, is_done):
        """From `start()` until `is_done()`, with the event loop running."""
        self.pulse.reset()
        wall, cpu = time.perf_counter(), time.process_time()
        start()
        while not is_done():
            if time.perf_counter() > wall + 10:
                raise TimeoutError("the window never got there")
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        self.pulse.beat()
        self.laps.append((time.perf_counter() - wall, time.process_time() - cpu, self.pulse.longest))

    def report(self, name, target=None):
        walls, cpus, stalls = zip(*self.laps, strict=True)
        met = max(stalls) <= 0.1 and (target is None or statistics.median(walls) < target)
        figures = statistics.median(walls), max(walls), statistics.median(cpus), max(stalls)
        line(name, *map(duration, figures), f"{duration(target) if target else 'no stall'}: {verdict(met)}")
        self.laps = []


def project_of(file):
    """With a danger level, so that the water is weighed for each advice."""
    imports.carry_out(imports.preview(path := file.with_suffix(".damcbr"), [file]), "benchmark")
    settings.change_settings(open_dam(path), {"danger_level": 29.6, "gate_count": 6}, "benchmark")
    return path


def painted(window, day, old_chart):
    """Whether Today shows the advice for this day, and a new outlook."""
    advice, today = window.workspace.session.advice, window.workspace.page("Today")
    is_drawn = advice and advice.date == day and today.chart.image is not old_chart
    if is_drawn:
        today.repaint()
    return is_drawn


def typed_levels(window, stopwatch):
    session, chart = window.workspace.session, window.workspace.page("Today").chart
    for _ in range(TURNS):
        day, level = session.day + timedelta(1), session.advice.level + 0.01
        window.workspace.edit_flows.type_reading(day)
        fill(window, dialog(window).fields["level"], f"{level:.2f}")
        fill(window, dialog(window).fields["rain"], "4")
        fill(window, dialog(window).fields["gates"], "0")
        stopwatch.time(dialog(window).confirm.click, partial(painted, window, day, chart.image))
        settle(window)
    stopwatch.report("from Save to the painted advice and outlook, on 30 years", 0.3)


def logged_levels(window, stopwatch, file):
    session, chart = window.workspace.session, window.workspace.page("Today").chart
    (folder := file.parent / "logger").mkdir()
    window.workspace.folder_watch.set_folder(session.project_path, folder)
    header, *_, last = file.read_text().splitlines()
    others = last.split(",", 2)[2]  # than the date and the level
    session.timer.stop()  # so that the look that imports is the one that is timed
    settle(window)
    for _ in range(TURNS):
        day = session.day + timedelta(1)
        (folder / f"{day}.csv").write_text(f"{header}\n{day},{session.advice.level - 0.01:.2f},{others}\n")
        tick(window)  # the first look only notes the file
        stopwatch.time(session.tick, partial(painted, window, day, chart.image))
        settle(window)
    session.timer.start()
    window.workspace.stop_watching()
    stopwatch.report("from a logger's finished file to the same")


def listed_dams(window, stopwatch, folder, seed):
    paths, dam_list = [], window.workspace.dam_list
    for number in range(DAMS):
        simulate(int(YEARS_OF_EACH * 365.25), seed + number).to_csv(file := folder / f"listed{number}.csv", index=False)
        paths.append(project_of(file).resolve())

    def show():
        dam_list.add(*paths)
        window.workspace.page("Dams")

    for _ in range(3):
        stopwatch.time(show, lambda: all(path in dam_list.situations for path in paths))
        window.workspace.page("Today")
        for path in paths:
            dam_list.remove(path)
        settle(window)
    stopwatch.report(f"{DAMS} dams of {YEARS_OF_EACH} years, until the last is listed", 3)


def every_target(file, seed):
    window, stopwatch = started(project_of(file)), Stopwatch()
    table("A shift in the window", "Wait", "Median", "Slowest", "Processor time", "Longest stall", "Target")
    typed_levels(window, stopwatch)
    logged_levels(window, stopwatch, file)
    listed_dams(window, stopwatch, file.parent, seed)
    window.close()
