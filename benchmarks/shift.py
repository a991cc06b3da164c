"""What an operator waits for: a typed level, a logger's file, the list of dams. Part of benchmarks.product."""

import statistics
import time
from functools import partial

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from benchmarks.driving import dialog, fill, settle, started, tick
from benchmarks.measuring import duration, line, table, verdict
from benchmarks.window import Pulse
from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.app.project import settings
from damcbr.dam.hourly_simulation import HOURLY_SAMPLE_SETTINGS, simulate_hours
from damcbr.dam.simulation import simulate

TURNS = 15
HOURS_A_YEAR = 8766
SETTINGS = ("gate_count", "danger_level", "lowest_level", "pool_area", "crest_level", "gate_width", "gate_height")
DAMS, YEARS_OF_EACH = 20, 10


class Stopwatch:
    """It looks every 5 ms, as each look takes the interpreter from the work that is timed."""

    def __init__(self):
        self.pulse, self.laps = Pulse(5), []

    def time(self, start, *stages):
        """From `start()` until each of the stages says that it is reached, with the event loop running."""
        self.pulse.reset()
        wall, cpu, lap = time.perf_counter(), time.process_time(), []
        start()
        for is_reached in stages:
            while not is_reached():
                if time.perf_counter() > wall + 30:
                    raise TimeoutError("the window never got there")
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            self.pulse.beat()
            lap.append((time.perf_counter() - wall, time.process_time() - cpu, self.pulse.longest))
        self.laps.append(lap)

    def report(self, targets):
        """A line for each stage, by its name and the seconds that it may take."""
        for (name, target), laps in zip(targets.items(), zip(*self.laps, strict=True), strict=True):
            walls, cpus, stalls = zip(*laps, strict=True)
            met = max(stalls) <= 0.1 and (target is None or statistics.median(walls) < target)
            figures = statistics.median(walls), max(walls), statistics.median(cpus), max(stalls)
            line(name, *map(duration, figures), f"{duration(target) if target else 'no stall'}: {verdict(met)}")
        self.laps = []


def project_of(file, **given):
    """With a danger level, so that the water is weighed for each advice."""
    imports.carry_out(imports.preview(path := file.with_suffix(".damcbr"), [file]), "benchmark")
    settings.change_settings(open_dam(path), given or {"danger_level": 29.6, "gate_count": 6}, "benchmark")
    return path


def in_a_flood(folder, seed):
    """A project of ten years of hours that ends on the rise of the last year's largest flood, and the rows to come."""
    rows = simulate_hours(11 * HOURS_A_YEAR, seed, "2010-01-01")
    end = rows.inflow[-HOURS_A_YEAR:].idxmax() - TURNS
    rows[end - 10 * HOURS_A_YEAR : end].to_csv(file := folder / "hours.csv", index=False)
    return project_of(file, **{name: getattr(HOURLY_SAMPLE_SETTINGS, name) for name in SETTINGS}), rows[end:]


def painted(window, moment, old_chart):
    """Whether Today shows the advice for this reading, and with `old_chart` a new one."""
    advice, today = window.workspace.session.advice, window.workspace.page("Today")
    is_drawn = advice and advice.time == moment and (old_chart is None or today.chart.image is not old_chart)
    if is_drawn:
        today.repaint()
    return is_drawn


def typed_levels(window, stopwatch, rows):
    chart = window.workspace.page("Today").chart
    for row in rows.itertuples():
        window.workspace.edit_flows.type_reading(row.time.to_pydatetime())
        for name, value in {"level": row.water_level, "inflow": row.inflow, "outflow": row.outflow}.items():
            fill(window, dialog(window).fields[name], f"{value:.2f}")
        stages = (partial(painted, window, row.time, old) for old in (None, chart.image))
        stopwatch.time(dialog(window).confirm.click, *stages)
        settle(window)
    stopwatch.report({"from Save to the painted advice, on ten years of hours": 0.3, "the same, with its chart": None})


def logged_levels(window, stopwatch, rows):
    session, chart = window.workspace.session, window.workspace.page("Today").chart
    (folder := session.project_path.parent / "logger").mkdir()
    window.workspace.folder_watch.set_folder(session.project_path, folder)
    session.timer.stop()  # so that the look that imports is the one that is timed
    settle(window)
    for place, moment in enumerate(rows.time):
        rows[place : place + 1].to_csv(folder / f"{place}.csv", index=False, date_format="%Y-%m-%d %H:%M")
        tick(window)  # the first look only notes the file
        stopwatch.time(session.tick, *(partial(painted, window, moment, old) for old in (None, chart.image)))
        settle(window)
    session.timer.start()
    window.workspace.stop_watching()
    stopwatch.report({"from a logger's finished file to the painted advice": 0.3, "the same, with its chart": None})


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
    stopwatch.report({f"{DAMS} dams of {YEARS_OF_EACH} years, until the last is listed": 3})


def every_target(folder, seed):
    project, coming = in_a_flood(folder, seed)
    window, stopwatch = started(project), Stopwatch()
    table("A shift in the window", "Wait", "Median", "Slowest", "Processor time", "Longest stall", "Target")
    typed_levels(window, stopwatch, coming[:TURNS])
    logged_levels(window, stopwatch, coming[TURNS : 2 * TURNS])
    listed_dams(window, stopwatch, folder, seed)
    window.close()
