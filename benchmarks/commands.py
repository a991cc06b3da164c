"""Every command and call on every input, and the start-up targets. Part of benchmarks.product."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from datetime import timedelta
from functools import cache
from pathlib import Path

from benchmarks.measuring import duration, line, side_by_side, table, verdict, worst_step
from damcbr import open_dam

DAMCBR = Path(sysconfig.get_path("scripts"), "damcbr")
SETTINGS = "--set danger_level=29.6 --set gate_count=6"
FLOOD = "--from START --to END"
COMMANDS = (
    "readings FILE --all",
    "import NEW FILE",
    "settings PROJECT danger_level=29.6 gate_count=6",
    "advise FILE --forecast 70,20,0 " + SETTINGS,
    "advise PROJECT --forecast 70,20,0",
    "backtest PROJECT --output out.csv",
    "backtest PROJECT --levels --output out.csv",
    "compare PROJECT",
    "whatif PROJECT --rain 80,120,30,0,0,0,0",
    "whatif PROJECT --rain 80,120,30,0,0,0,0 --keep-under 30.5",
    "replay PROJECT --policy advice " + FLOOD,
    "replay PROJECT --policy hindsight " + FLOOD,
    "review PROJECT --output review.pdf",
    "floods PROJECT",
    "record PROJECT --date 1921-12-01 --gates 2",
    "warn PROJECT --gates 4",
    "report PROJECT --output out.pdf",
    "dams PROJECT",
    "log PROJECT",
)
CALLS = (
    "open_dam(file)",
    "open_dam(frame)",
    "open_dam(project)",
    "dam.observations()",
    "dam.advise(forecast=[70, 20, 0])",
    "dam.backtest()",
    "dam.backtest_levels()",
    "dam.whatif(rain=[80, 120, 30, 0, 0]).days",
    "dam.replay(start, end, policy='advice').days",
    "dam.review().figures",
    "dam.floods().summary",
    "compare([dam], indexes=['exact']).summary",
)
# Each turn has a dam that was opened afresh, so that nothing is answered from an earlier turn's fits.
TIMED_CALL = """
import sys, time, pandas
from damcbr import compare, open_dam
file, project, start, end = sys.argv[1:]
frame = pandas.read_csv(file) if "frame" in {call!r} else None
for _ in range(2):
    dam, began = open_dam(project), time.perf_counter()
    {call}
    if (taken := time.perf_counter() - began) > 3:  # so long that loading and warming up do not count
        break
print(taken)
"""
BARE_NUMBA = "import pandas, numba; numba.njit(lambda: None)()"
BARE_WINDOW = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
FigureCanvasQTAgg.paintEvent = lambda *_: os._exit(0)
application, window = QApplication([]), QMainWindow()
window.setCentralWidget(FigureCanvasQTAgg())
window.show()
application.exec()
"""
OUR_WINDOW = """
import os
from damcbr.cli import main
from damcbr.gui.window import MainWindow
MainWindow.paintEvent = lambda *_: os._exit(0)
main()
"""
# The child reports its own peak, as the parent's memory would count in what wait4 gives.
WITH_PEAK = """
import atexit, re, sys
atexit.register(lambda: print(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr))
"""
COMMAND_WITH_PEAK = WITH_PEAK + "from damcbr.cli import main; main()"


def run(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True, timeout=300, **options)


def every_feature(files):
    """By command, and then by the library on the projects that the commands made."""
    for title, features, measure in (("Command", COMMANDS, time_command), ("Call", CALLS, time_call)):
        table("Seconds, and peak memory", title, *files, "Worst step of 10×", "Target: 12×, 1 GB")
        for feature in features:
            seconds, peaks = zip(*(measure(feature, file) for file in files.values()), strict=True)
            step = worst_step(seconds)
            cells = (f"{time:.2f} s, {peak:.0f} MB" for time, peak in zip(seconds, peaks, strict=True))
            line(f"`{feature}`", *cells, f"{step:.1f}×", verdict(step <= 12 and max(peaks) < 1000))


def time_command(command, file):
    project = file.with_suffix(".damcbr")
    names = {"FILE": file, "NEW": project, "PROJECT": project, **flood_of(file)}
    words = [names.get(word, word) for word in command.split()]
    start = time.perf_counter()
    done = run(sys.executable, "-c", COMMAND_WITH_PEAK, *words, cwd=file.parent)
    return time.perf_counter() - start, megabytes(done)


def time_call(call, file):
    script = WITH_PEAK + TIMED_CALL.format(call=call)
    done = run(sys.executable, "-c", script, file, file.with_suffix(".damcbr"), *flood_of(file).values())
    return float(done.stdout), megabytes(done)


@cache
def flood_of(file):
    """The twelve days without a gap in which most water came in."""
    days = open_dam(file).record.days
    end = (days.inflow + 0 * (days.level + days.outflow + days.gates)).rolling(13).sum().idxmax()
    return {"START": end.date() - timedelta(11), "END": end.date()}


def megabytes(done):
    return int(done.stderr.split()[-1]) / 1000


def against_baselines(files):
    table("Against baselines", "Work", "damcbr", "Baseline", "Ratio", "At most")

    def report(work, most, mine, baseline):
        ours, theirs = side_by_side(mine, baseline)
        line(
            work, duration(ours), duration(theirs), f"{ours / theirs:.2f}×", f"{most}× {verdict(ours / theirs <= most)}"
        )

    for name, file in list(files.items())[:3]:
        report(
            f"warm `advise`, {name}",
            1.5,
            lambda f=file: run(DAMCBR, "advise", f),
            lambda: run(sys.executable, "-c", BARE_NUMBA),
        )

    def first_start():
        with tempfile.TemporaryDirectory() as empty:
            run(sys.executable, "-c", OUR_WINDOW, env=os.environ | {"NUMBA_CACHE_DIR": empty, "MPLCONFIGDIR": empty})

    for name, start in (("warm", lambda: run(sys.executable, "-c", OUR_WINDOW)), ("empty caches", first_start)):
        report(f"first paint, {name}", 1.5, start, lambda: run(sys.executable, "-c", BARE_WINDOW))
