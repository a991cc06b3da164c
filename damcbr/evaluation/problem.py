"""What a dam and a table have in common: rows to predict from other rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from damcbr.errors import InputError, option
from damcbr.evaluation.study import Study

if TYPE_CHECKING:
    from damcbr.cbr.index import Index

Tick = Callable[[float], None]


@dataclass(frozen=True, eq=False)
class Predictions:
    rows: np.ndarray
    predicted: np.ndarray  # a class's position, or a number
    shares: np.ndarray | None  # (rows, classes); None for a number
    reused: np.ndarray

    @classmethod
    def joined(cls, parts: list["Predictions"]) -> "Predictions":
        order = np.argsort(np.concatenate([part.rows for part in parts]))
        columns = zip(*((part.rows, part.predicted, part.shares, part.reused) for part in parts), strict=True)
        rows, predicted, shares, reused = columns
        return cls(
            np.concatenate(rows)[order],
            np.concatenate(predicted)[order],
            None if shares[0] is None else np.concatenate(shares)[order],
            np.concatenate(reused)[order],
        )


@dataclass(frozen=True, eq=False)
class Workload:
    """Scaled cases as an index gets them, for timing retrieval alone."""

    new_index: "Callable[[], Index]"
    rows: np.ndarray
    keys: np.ndarray | None
    nominal: np.ndarray | None
    metric: str
    k: int


class Problem(ABC):
    name: str
    actual: np.ndarray
    labels: tuple[str, ...] | None  # None for a numeric target
    events: np.ndarray | None  # which classes count as an event; None where no class stands out
    dates: pd.DatetimeIndex | None = None
    yesterday: np.ndarray | None = None
    baseline_name: str
    warm_up: int  # the rows that walk-forward only learns from

    @abstractmethod
    def walk_forward(self, model: str, index: str, k: int | None, tick: Tick) -> Predictions:
        """Each row after the warm-up, from the rows before it."""

    @abstractmethod
    def predict(self, model: str, index: str, k: int | None, test: np.ndarray | None) -> Predictions:
        """The test rows from all the others; with None, each row from all the others."""

    @abstractmethod
    def baseline(self, test: np.ndarray | None) -> Predictions:
        """As `predict`, by the plainest rule."""

    @abstractmethod
    def baseline_walking(self) -> Predictions:
        """As `walk_forward`, by the plainest rule."""

    @abstractmethod
    def workload(self, model: str, index: str, k: int | None) -> Workload: ...


def tests_of(protocol: str, count: int, study: Study) -> Iterator[np.ndarray | None]:
    """The test rows of each round of one of the papers' protocols."""
    order = np.random.default_rng(study.seed).permutation(count)
    if protocol == "loo":
        yield None
    elif protocol == "holdout":
        yield np.sort(order[min(max(1, round(count * study.train_share)), count - 1) :])
    elif count < study.folds:
        raise InputError(f"{study.folds} folds need as many rows, but there are {count}. Lower {option('folds')}.")
    else:
        yield from map(np.sort, np.array_split(order, study.folds))
