"""Every command on every input, and the start-up targets. Part of benchmarks.product."""

import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import duration, line, side_by_side, table, verdict

DAMCBR = Path(sysconfig.get_path("scripts"), "damcbr")
COMMANDS = (
    "readings FILE",
    "advise FILE",
    "backtest FILE --output out.csv",
    "backtest FILE --levels --output out.csv",
    "compare FILE",
    "whatif FILE --rain 80,120,30,0,0,0,0",
    "report FILE --output out.pdf",
    "import NEW FILE",
    "advise PROJECT",
    "record PROJECT --date DAY --gates 2",
    "log PROJECT",
)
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
from damcbr.cli import main
main()
"""


def run(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True, timeout=300, **options)


def every_command(files):
    table("Commands: seconds, and peak memory", "Command", *files, "Worst step of 10×", "Target: 12×, 1 GB")
    for command in COMMANDS:
        seconds, peaks = [], []
        for file in files.values():
            project = file.with_suffix(".damcbr")
            words = [
                {"FILE": file, "NEW": project, "PROJECT": project, "DAY": "1921-12-01"}.get(w, w)
                for w in command.split()
            ]
            times = []
            for _ in range(3):
                if "NEW" in command:
                    project.unlink(missing_ok=True)
                start = time.perf_counter()
                done = run(sys.executable, "-c", WITH_PEAK, *words, cwd=file.parent)
                times.append(time.perf_counter() - start)
            seconds.append(statistics.median(times))
            peaks.append(int(done.stderr.split()[-1]) / 1000)
        step = max(seconds[1] / seconds[0], seconds[2] / seconds[1])
        cells = (f"{time:.2f} s, {peak:.0f} MB" for time, peak in zip(seconds, peaks, strict=True))
        line(
            f"`{command.partition(' --output')[0]}`", *cells, f"{step:.1f}×", verdict(step <= 12 and max(peaks) < 1000)
        )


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
