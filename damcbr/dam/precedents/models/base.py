"""What a model is: it says what a case holds and how precedents vote. It never searches."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
import pandas as pd

from damcbr.dam.precedents.columns import Columns
from damcbr.dam.settings import DamSettings


class Fit(ABC):
    """What a model has learned from some cases. Every method treats each row on its own.

    A fit may sort the cases into kinds, numbered from 0, and give each kind its share of a day's vote. Precedents
    are then sought among each kind apart.
    """

    attributes: tuple[str, ...]  # one name for each column of the vectors
    k: int

    @abstractmethod
    def vectors(self, days: Columns) -> np.ndarray:
        """Scaled attributes, NaN where one is missing."""

    def kinds(self, cases: Columns) -> np.ndarray:
        return np.zeros(len(cases["level"]), int)

    def shares_by_kind(self, targets: Columns, present: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """(targets, kinds). `present` says which of these kinds each target can draw on; the others get no share."""
        return present.astype(float)

    def closeness(self, distances: np.ndarray) -> np.ndarray:
        """How the precedents of one kind divide its share."""
        return np.ones_like(distances)

    @abstractmethod
    def votes(self, targets: Columns, cases: Columns, ids: np.ndarray) -> np.ndarray:
        """For each target and precedent (`ids` are rows of `cases`), the release that it means today."""

    def forecast(self, targets: Columns) -> tuple[np.ndarray, np.ndarray] | None:
        """Votes and their weights, if the fit can tell them without a search."""
        return None


class Model(ABC):
    metric: ClassVar[str] = "euclidean"
    by_majority: ClassVar[bool] = False  # else the median of the votes wins

    def __init__(self, settings: DamSettings, by_flow: bool = False) -> None:
        self.settings, self.by_flow = settings, by_flow

    @property
    @abstractmethod
    def readings(self) -> dict[str, str]:
        """The attributes that can be missing on a day with a level, by their column of the windows."""

    def with_history(self, windows: pd.DataFrame) -> pd.DataFrame:
        """The windows of all calendar days, with any more columns that the model derives from earlier rows alone."""
        return windows

    def is_case(self, windows: pd.DataFrame) -> np.ndarray:
        """Which days can be precedents."""
        return ~np.isnan(windows.release.to_numpy() + windows.level.to_numpy())

    @abstractmethod
    def fit(self, cases: Columns) -> Fit:
        """Learn from at least one case, oldest first."""
