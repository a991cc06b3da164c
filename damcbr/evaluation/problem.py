"""What a dam and a table have in common: rows to predict from other rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from damcbr.evaluation.progress import Tick
from damcbr.evaluation.study import Method

if TYPE_CHECKING:
    from damcbr.cbr.index import Index


@dataclass(frozen=True, eq=False)
class Predictions:
    rows: np.ndarray
    predicted: np.ndarray  # a class's position, or a number
    shares: np.ndarray | None  # (rows, classes); None for a number
    reused: np.ndarray

    @classmethod
    def none(cls) -> "Predictions":
        return cls(np.empty(0, int), np.empty(0), None, np.empty(0, bool))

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
    danger_level: float | None = None
    has_rules: bool = False  # that overrule the vote
    block_rows: int = 1  # so many neighbouring rows are not independent
    baseline_name: str
    warm_up: int  # the rows that walk-forward only learns from

    @property
    def walked_rows(self) -> np.ndarray:
        return np.arange(self.warm_up, len(self.actual))

    def split(self, test: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The rows to learn from and the rows to predict; with None, all of them are both."""
        everything = np.arange(len(self.actual))
        return (everything, everything) if test is None else (np.delete(everything, test), test)

    def walk_together(self, methods: Sequence[Method], tick: Tick) -> None:  # noqa: B027
        """Do the work that these methods share in `walk_forward`, if they share any."""

    @abstractmethod
    def walk_forward(self, method: Method, tick: Tick) -> Predictions:
        """Each row after the warm-up, from the rows before it."""

    @abstractmethod
    def predict(self, method: Method, test: np.ndarray | None) -> Predictions:
        """The test rows from all the others; with None, each row from all the others."""

    @abstractmethod
    def ask_peer(self, peer: str, train: np.ndarray, test: np.ndarray, seed: int) -> Predictions:
        """The test rows, by a learner that is fitted on the training rows."""

    @abstractmethod
    def baseline(self, test: np.ndarray | None) -> Predictions:
        """As `predict`, by the plainest rule."""

    @abstractmethod
    def baseline_walking(self) -> Predictions:
        """As `walk_forward`, by the plainest rule."""

    @abstractmethod
    def workload(self, method: Method) -> Workload: ...

    def uses_rain_lags(self, model: str) -> bool:
        return False

    def forget(self) -> None:  # noqa: B027
        """Free what was kept to share between methods."""
