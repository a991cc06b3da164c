"""Reading and checking a century of readings: its speed, how long it holds up other threads, and its refusals.

python -m benchmarks.reading [speed] [stalls] [limits]
"""

import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd

import damcbr
from benchmarks.measuring import duration, line, machine, side_by_side, table, verdict
from damcbr.dam.simulation import simulate
from damcbr.telemetry.limits import MAX_ROWS

DAYS = 36_525
MEMORY_CAP = 2_000_000_000  # bytes of address space
REFUSING = f"""
import resource, sys, time
import damcbr.app.project.projects
resource.setrlimit(resource.RLIMIT_AS, ({MEMORY_CAP}, {MEMORY_CAP}))
start = time.perf_counter()
try:
    damcbr.open_dam(sys.argv[1])
except damcbr.InputError as error:
    print(time.perf_counter() - start, str(error).partition(": ")[2].partition(". ")[0])
"""


def centuries():
    """The simulated dam, with its six rain stations, by the day and by the hour."""
    daily = simulate(DAYS, 1)
    daily["date"] = pd.date_range("1920-01-01", periods=len(daily))
    hourly = daily.loc[daily.index.repeat(24)].reset_index(drop=True)
    hourly["date"] = pd.date_range("1920-01-01", periods=len(hourly), freq="h")
    hourly["water_level"] = np.interp(hourly.index / 24, np.arange(len(daily)), daily.water_level).round(3)
    for station in hourly.filter(like="rain"):
        hourly[station] = (hourly[station] / 12 * np.random.default_rng(1).random(len(hourly))).round(1)
    return {"daily": daily, "hourly": hourly}


def as_long(wide):
    values = wide[["date", "water_level", "gates"]].assign(rainfall=wide.filter(like="rain").iloc[:, 0])
    long = values.melt("date").sort_values("date", kind="stable")
    return long.assign(unit=long.variable.map({"water_level": "m", "rainfall": "mm", "gates": "count"}))


def written(folder, awkward):
    files = {}
    for pace, wide in centuries().items():
        for shape, readings in (("wide", wide), ("long", as_long(wide))):
            files[f"{shape}, {pace}"] = path = folder / f"{shape}-{pace}.csv"
            readings.to_csv(path, index=False)
    if awkward:
        apart = wide.assign(date=wide.date.dt.strftime("%d/%m/%Y"), time=wide.date.dt.strftime("%H:%M"))
        files["hourly, UTF-16, date and time apart"] = path = folder / "apart.csv"
        apart.to_csv(path, sep=";", decimal=",", na_rep="NA", encoding="utf-16", lineterminator="\r\n", index=False)
        files["hourly, a year of it in a workbook"] = path = folder / "year.xlsx"
        wide[: 24 * 365].to_excel(path, index=False)
    return files


def speed(files):
    table("Reading and checking", "File", "Size", "damcbr", "pandas.read_csv", "Ratio", "At most 3")
    for name, file in list(files.items())[:4]:
        ours, theirs = side_by_side(
            lambda f=file: damcbr.open_dam(f), lambda f=file: pd.read_csv(f, parse_dates=["date"])
        )
        line(name, size(file), duration(ours), duration(theirs), f"{ours / theirs:.1f}", verdict(ours <= 3 * theirs))


def stalls(files):
    """The window's thread waits for the interpreter just as this one does."""
    table("The longest wait of another thread", "File", "Size", "Wait", "At most 100 ms")
    for name, file in files.items():
        worker, longest = threading.Thread(target=damcbr.open_dam, args=(file,)), 0
        last = time.perf_counter()
        worker.start()
        while worker.is_alive():
            time.sleep(0.001)
            longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
        line(name, size(file), duration(longest), verdict(longest <= 0.1))


def limits(folder):
    months = "Level 2021\nDay,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec\n"
    header, row = "date,variable,value\n", "2021-06-14,level,5.1\n"
    makers = {
        "long, too many rows": lambda: header + row * (MAX_ROWS + 1),
        "long, too many variables": lambda: header + row + "".join(f"2021-06-14,v{n},5\n" for n in range(3_000_000)),
        "long, too many years": lambda: header + row.replace("2021", "1701") + row * (MAX_ROWS - 1),
        "grid, too many cells": lambda: (months + "".join(f"{day}{',5.1' * 12}\n" for day in range(1, 32))) * 100_000,
    }
    table(f"Refusals, under a cap of {MEMORY_CAP / 1e9:g} GB", "File", "Size", "Refusal", "Time", "At most 2 s")
    for name, make in makers.items():
        (file := folder / "past.csv").write_text(make())
        done = subprocess.run([sys.executable, "-c", REFUSING, file], capture_output=True, text=True, check=True)
        seconds, refusal = done.stdout.strip().split(" ", 1)
        line(name, size(file), refusal, duration(float(seconds)), verdict(float(seconds) <= 2))


def size(file):
    return f"{file.stat().st_size / 1e6:.3g} MB"


def main(parts):
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        files = written(Path(scratch), "stalls" in parts) if {"speed", "stalls"} & parts else {}
        for part, measure in (("speed", speed), ("stalls", stalls)):
            if part in parts:
                measure(files)
        if "limits" in parts and sys.platform == "linux":  # elsewhere the cap is not enforced
            limits(Path(scratch))


if __name__ == "__main__":
    main(set(sys.argv[1:]) or {"speed", "stalls", "limits"})
