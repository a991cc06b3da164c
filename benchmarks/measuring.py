"""Timing and reporting that the benchmarks share."""

import os
import platform
import statistics
import time


def side_by_side(*works, turns=5):
    """The median time of each. They take turns, each with a warm-up, so that all meet the same machine."""
    times = [[] for _ in works]
    for _ in range(turns):
        for work, taken in zip(works, times, strict=True):
            time.sleep(0.15)  # the last one's idle threads spin for a while, and would slow this one
            work()
            end_of_turn = time.perf_counter() + 0.05
            while (start := time.perf_counter()) < end_of_turn:
                work()
                taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def worst_step(seconds):
    """Of the times for one, ten and a hundred years, by the day and then by the hour."""
    return max(seconds[place + 1] / seconds[place] for place in range(len(seconds) - 1) if place % 3 < 2)


def duration(seconds):
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def table(title, *header):
    print(f"\n{title}\n")
    line(*header)
    print("|" + "---|" * len(header))


def line(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def verdict(met):
    return "met" if met else "MISSED"


def machine():
    return f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}"
