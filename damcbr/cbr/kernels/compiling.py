"""How kernels are compiled and spread over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from numba import njit
from numba.extending import register_jitable

from damcbr.cbr.kernels.caching import KernelCache

T = TypeVar("T")
CORES = (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1
# Waking a thread takes about this long, so less work than that stays where it is.
_NANOSECONDS_A_THREAD = 100_000


# Compiled code allocates nothing: callers pass scratch arrays in. So it can skip numba's reference counts, which are
# atomic, and which threads would fight over.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It runs without the GIL."""
    compiled = njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError, OSError):  # no folder is writable: compile in each run
        compiled._cache = KernelCache(function)
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a part of kernels."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def called(function: Callable[..., Any]) -> Any:
    """Compile a part of kernels that is too long to copy into each place that needs it."""
    return register_jitable(**_OPTIONS)(function)


def threads_for(nanoseconds: float) -> int:
    """How many threads are worth waking for work of about this length."""
    return max(1, min(CORES, int(nanoseconds / _NANOSECONDS_A_THREAD)))


def on_threads(threads: int, work: Callable[[int], T]) -> list[T]:
    """Run work(0) … work(threads - 1) at once. Unlike numba's own pool, this is safe from several threads."""
    others = [_pool(os.getpid()).submit(work, part) for part in range(1, threads)]
    return [work(0), *(other.result() for other in others)]


def in_slices(count: int, nanoseconds_each: float, work: Callable[[slice], int]) -> int:
    """Share range(count) out among the threads, and add up what they return."""
    threads = threads_for(count * nanoseconds_each) if count > 1 else 1
    return sum(on_threads(threads, lambda part: work(slice(count * part // threads, count * (part + 1) // threads))))


def share_out(steps: Sequence[Callable[[], object]], nanoseconds: float) -> None:
    """Run independent steps. Each thread takes the next one that is waiting."""
    waiting = iter(steps)
    on_threads(min(len(steps), threads_for(nanoseconds)), lambda _: [step() for step in waiting])


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    # One pool a process: a forked child inherits no threads.
    return ThreadPoolExecutor(CORES, thread_name_prefix="damcbr-search")
