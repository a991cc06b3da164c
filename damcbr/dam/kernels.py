"""Kernels that load numba only when one is first called, so that a command which advises nothing starts sooner."""

from collections.abc import Callable
from functools import cache, wraps
from threading import Lock
from typing import Any

_unregistered: list[Callable[..., Any]] = []
_registering = Lock()


def inlined(function: Callable[..., Any]) -> Any:
    """Mark a part of kernels."""
    _unregistered.append(function)
    return function


def kernel(function: Callable[..., Any]) -> Any:
    """Mark a function that Python calls, to be compiled."""
    return wraps(function)(lambda *arguments: _compiled(function)(*arguments))


@cache
def _compiled(function: Callable[..., Any]) -> Any:
    from damcbr.cbr.kernels import compiling

    with _registering:
        while _unregistered:
            compiling.inlined(_unregistered.pop())
    return compiling.kernel(function)
