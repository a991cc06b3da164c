"""Times every command, call and action in the window: python -m benchmarks.product [--seed N] [--only PART]

It needs Linux, and a display or xvfb-run. The inputs are simulated; another seed gives dams that nothing was tuned to.
"""

import argparse
import os
import tempfile
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, before NumPy loads

from PySide6.QtWidgets import QApplication

from benchmarks import commands, shift, window
from benchmarks.measuring import machine
from damcbr.dam.simulation import hourly, simulate


def write_inputs(folder, seed):
    tables = {
        f"{years} year{'s' * (years > 1)}": simulate(int(years * 365.25), seed + years, "1921-01-01", flows=True)
        for years in (1, 10, 100, 30)
    }
    tables |= {f"{name}, hourly": hourly(tables[name], seed) for name in list(tables)[:3]}
    files = {name: folder / f"dam{number}.csv" for number, name in enumerate(tables)}
    for name, table in tables.items():
        table.to_csv(files[name], index=False)
    return files.pop("30 years"), files


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--only", choices=["commands", "baselines", "window", "slider", "drag", "shift"])
    options = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, XDG_CONFIG_HOME=scratch)  # the user's own preferences stay as they are
        application = QApplication([])
        thirty_years, files = write_inputs(Path(scratch), options.seed)
        parts = {
            "commands": lambda: commands.every_feature(files),
            "baselines": lambda: commands.against_baselines(files),
            "window": lambda: window.every_action(files),
            "slider": lambda: window.slider_steps(thirty_years),
            "drag": lambda: window.plan_drags(Path(scratch), options.seed),
            "shift": lambda: shift.every_target(Path(scratch), options.seed),
        }
        for name, part in parts.items():
            if options.only in (None, name):
                part()
