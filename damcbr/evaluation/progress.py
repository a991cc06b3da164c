"""Progress: work reports the share that is done to a function, which cancels the work by raising."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
Tick = Callable[[float], None]


def ignore(share: float) -> None:
    """For work that nobody watches."""


def steps(items: Sequence[T], tick: Tick, weights: Sequence[float] | None = None) -> Iterator[tuple[T, Tick]]:
    """Each item with the tick for its part of the whole."""
    weights = weights or [1] * len(items)
    done, whole = 0.0, sum(weights)
    for item, weight in zip(items, weights, strict=True):
        tick(done / whole)
        yield item, _part(tick, done, weight, whole)
        done += weight
    tick(1)


def _part(tick: Tick, done: float, weight: float, whole: float) -> Tick:
    return lambda share: tick((done + share * weight) / whole)
