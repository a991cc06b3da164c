"""Every action in the window, with the longest stall of the event loop during it. Part of benchmarks.product."""

import gc
import statistics
import time
from datetime import timedelta

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.driving import choose, dialog, drop, fill, fill_plan, give_file, pick, press, settle, spin, started
from benchmarks.measuring import duration, line, table, verdict, worst_step
from damcbr.dam.history.history import hours_of
from damcbr.dam.hourly_simulation import DANGER_LEVEL, simulate_hours


class Pulse(QTimer):
    """Beats every so many milliseconds, if the event loop lets it."""

    def __init__(self, milliseconds=1):
        super().__init__(timerType=Qt.TimerType.PreciseTimer)
        self.timeout.connect(self.beat)
        self.reset()
        self.start(milliseconds)

    def reset(self):
        self.last, self.longest = time.perf_counter(), 0

    def beat(self):
        now = time.perf_counter()
        self.last, self.longest = now, max(self.longest, now - self.last)


def actions(window, file):
    """Does each action, and then yields its name."""
    workspace, session, folder = window.workspace, window.workspace.session, file.parent

    def confirm():
        press(window, dialog(window).confirm)

    def save_as(name):
        (folder / name).unlink(missing_ok=True)
        give_file(window, folder / name)

    workspace.file_flows.open(file)
    yield "open a file"
    drop(window, file)
    yield "import preview"
    confirm()
    yield "import"
    workspace.header.step(-1)
    yield "step a day"
    session.set_day(session.day - timedelta(200))
    yield "jump to a day"
    choose(window, "dhs")
    choose(window, "exact")
    yield "change the index, twice"
    choose(window, "Dam settings…")
    for name, text in {"gate_count": "6", "danger_level": "29.6", "gate_discharge": "10", "pool_area": "13.3"}.items():
        fill(window, dialog(window).tabs.fields[name], text)
    confirm()
    yield "change the settings"
    choose(window, "Record a move…")
    fill(window, dialog(window).release.gates, "2")
    fill(window, dialog(window).reason, "timing")
    confirm()
    yield "record a decision"
    workspace.edit_flows.type_reading(session.day)
    fill(window, dialog(window).fields["rain"], "12.25")
    dialog(window).replace.setChecked(True)
    confirm()
    yield "correct a reading"
    choose(window, "Hand-over…")
    yield "preview the hand-over report"
    press(window, dialog(window).save_button)
    save_as("shift.pdf")
    dialog(window).reject()
    yield "save the hand-over report"
    choose(window, "Back up the project…")
    save_as("backup.damcbr")
    yield "back up"
    page = workspace.page("Readings")
    yield "Readings"
    page.days.grid.horizontalHeader().setSortIndicator(1, Qt.SortOrder.DescendingOrder)
    yield "sort the readings"
    page.chart.zoom(2)
    yield "zoom the hydrograph"
    press(window, page.days.export_button)
    save_as("days.csv")
    yield "export the readings"
    press(window, page.chart.save_button)
    save_as("chart.png")
    yield "save the hydrograph"
    page = workspace.page("Cases")
    yield "Cases"
    fill(window, page.search, "light")
    yield "filter the cases"
    page.cases.grid.selectRow(0)
    press(window, page.leave_out)
    confirm()
    yield "leave a case out"
    page = workspace.page("What-if")
    yield "What-if"
    fill(window, page.storm.form.amounts, "10 20 40 60 20 5 0 0 0 10 0 0 0 0")
    fill(window, page.storm.form.keep_under, "30.5")
    yield "14-day storm, twice, with the least release"
    press(window, page.storm.save)
    fill(window, dialog(window).fields["Name"], "storm")
    confirm()
    yield "save a scenario"
    page.setCurrentWidget(page.change_day)
    yield "change a day, with the map"
    page.setCurrentWidget(page.replay)
    yield "review a flood"
    page.replay.tabs.setCurrentWidget(page.replay.morning)
    press(window, page.replay.morning.later)
    yield "replay a morning"
    page.replay.form.table.item(1, 2).setText("1")
    yield "replay under another release"
    workspace.page("Physics")
    yield "Physics"
    page = workspace.page("Compare")
    page.form.curves.setChecked(False)
    press(window, page.form.run)
    yield "compare all models and indexes"
    for place in range(1, page.which_chart.count()):
        pick(window, page.which_chart, page.which_chart.itemText(place))
    yield "its other figures"
    workspace.page("Log")
    yield "Log"
    workspace.page("Today")
    choose(window, "Dark")
    choose(window, "Light")
    yield "dark and light"
    choose(window, "Undo the last import…")
    confirm()
    yield "undo the import"


def every_action(files):
    pulse, results = Pulse(), {}
    for file in [next(iter(files.values())), *files.values()]:  # the first pass warms up
        gc.collect()  # the last window
        window = started(file)
        pulse.reset()
        start = time.perf_counter()
        for name in actions(window, file):
            settle(window)
            results.setdefault(name, []).append((time.perf_counter() - start, pulse.longest))
            pulse.reset()
            start = time.perf_counter()
        window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    table("The window: time until all is drawn (longest stall)", "Action", *files, "Target: 12×, 100 ms")
    for name, (_, *measured) in results.items():
        times, stalls = zip(*measured, strict=True)
        met = worst_step(times) <= 12 and max(stalls) <= 0.1
        line(name, *(f"{time:.2f} s ({stall * 1000:.0f} ms)" for time, stall in measured), verdict(met))


def timed_steps(page, sliders, shown):
    """Moves each slider in turn, and waits until `shown()` gives another result and that is painted."""
    times = []
    for slider in sliders:
        before, start = shown(), time.perf_counter()
        slider.setValue(slider.minimum() + (len(times) * 37 + 1) % (slider.maximum() - slider.minimum()))
        while shown() is before:
            spin(1)
        page.repaint()
        times.append(time.perf_counter() - start)
    return duration(statistics.median(times)), duration(max(times)), verdict(max(times) < 0.05)


def drag_steps(window, page):
    """The time of each move of a drag until it is painted, and the longest stall up to the new chart."""
    chart, held, times = page.chart, next(iter(page.trials.outcomes.values())), []
    hours, most = hours_of(held.start) + np.linspace(0, held.outlook.edges[-1], 100), held.outlook.inflow.max()
    places = [chart.place_of("flow", hour, most * (step % 7 + 1) / 8).toPoint() for step, hour in enumerate(hours)]
    pulse = Pulse()
    QTest.mousePress(chart, Qt.MouseButton.LeftButton, pos=places[0])
    for place in places:
        before, start = page.trials, time.perf_counter()
        QTest.mouseMove(chart, place)
        page.repaint()
        times.append(time.perf_counter() - start)
        assert page.trials is not before
        spin(2)
    QTest.mouseRelease(chart, Qt.MouseButton.LeftButton, pos=places[-1])
    settle(window)
    met = max(times) < 0.05 and pulse.longest < 0.1
    return *map(duration, (statistics.median(times), max(times), pulse.longest)), verdict(met)


def plan_drags(folder, seed):
    simulate_hours(87_660, seed, "2010-01-01").to_csv(file := folder / "hours.csv", index=False)
    window = started(file)
    window.workspace.edit_flows.apply_settings({"danger_level": DANGER_LEVEL})
    page = window.workspace.page("What-if").storm
    settle(window)
    pick(window, page.form.take, page.form.take.itemText(page.form.take.count() - 1))
    header = "Median", "Slowest", "Longest stall", "Under 50 and 100 ms"
    table("A drag in What-if on ten years of hours, until its lines and numbers are painted", "Plan", *header)
    for step in ("each 6 hours", "each hour"):
        pick(window, page.form.plan.step, step)
        line(f"five days of a past flood, {step}", *drag_steps(window, page))
    window.close()


def slider_steps(file):
    window = started(file)
    window.workspace.edit_flows.apply_settings({"gate_discharge": 10, "pool_area": 13.3, "danger_level": 29.6})
    whatif = window.workspace.page("What-if")
    settle(window)
    storm, day = whatif.storm, whatif.change_day
    fill_plan(window, storm.form.plan.table, 2, 4, 4, 6, 6)
    table("A slider's step on 30 years, until its numbers are painted", "Slider", "Median", "Slowest", "Under 50 ms")
    steps = timed_steps(storm, [storm.form.scale] * 100, lambda: storm.plans.table)
    line("a storm's scale: the ensemble, held and under a plan", *steps)
    whatif.setCurrentWidget(day)
    settle(window)
    sliders = [day.dials[name].slider for name in ("level", "water") * 50]
    line("a day's reading: the advice and its precedents", *timed_steps(day, sliders, lambda: day.advice))
    window.close()
