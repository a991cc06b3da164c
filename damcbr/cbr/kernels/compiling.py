"""How kernels are compiled and spread over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from numba import njit
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from damcbr.cbr.kernels.caching import KernelCache

T = TypeVar("T")
CORES = (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1
# Waking a thread and hearing back from it takes about this long. The caller does that much more of the work, so that it
# seldom has to sleep, and work of less than three times that stays where it is.
_HEAD_START_NANOSECONDS = 40_000


# Compiled code allocates nothing: callers pass scratch arrays in. So it can skip numba's reference counts, which are
# atomic, and which threads would fight over.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It runs without the GIL."""
    compiled = njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError, OSError):  # no folder is writable: compile in each run
        compiled._cache = KernelCache(function)
    return compiled


class _PartCompiler(Compiler):
    """Leaves the optimising to the kernel. numba would optimise a part again on each level that it is nested in."""

    def define_pipelines(self) -> Any:
        library = self.state.library = self.state.targetctx.codegen().create_library(self.state.func_id.func_qualname)
        library._optimize_final_module = lambda: None
        return super().define_pipelines()


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a part of kernels."""
    return register_jitable(forceinline=True, pipeline_class=_PartCompiler, **_OPTIONS)(function)


def threads_for(nanoseconds: float) -> int:
    """How many threads are worth waking for work of about this length."""
    return min(CORES, 1 + int(nanoseconds / (3 * _HEAD_START_NANOSECONDS)))


def _on_threads(threads: int, work: Callable[[int], T]) -> list[T]:
    """Run work(0) … work(threads - 1) at once. Unlike numba's own pool, this is safe from several threads."""
    others = [_pool(os.getpid()).submit(work, part) for part in range(1, threads)]
    return [work(0), *(other.result() for other in others)]


def in_slices(count: int, nanoseconds_each: float, work: Callable[[slice], int]) -> int:
    """Share range(count) out among the threads, and add up what they return."""
    threads = min(count, threads_for(count * nanoseconds_each))
    if threads <= 1:
        return work(slice(0, count))
    head_start = int(_HEAD_START_NANOSECONDS / nanoseconds_each)
    stops = [0, *(head_start + (count - head_start) * part // threads for part in range(1, threads + 1))]
    return sum(_on_threads(threads, lambda part: work(slice(stops[part], stops[part + 1]))))


def share_out(steps: Sequence[Callable[[], object]], nanoseconds: float) -> None:
    """Run independent steps. Each thread takes the next one that is waiting."""
    waiting = iter(steps)
    _on_threads(min(len(steps), threads_for(nanoseconds)), lambda _: [step() for step in waiting])


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    # One pool a process: a forked child inherits no threads.
    return ThreadPoolExecutor(CORES, thread_name_prefix="damcbr-search")
