"""What a model is: it says what a case holds and how precedents vote. It never searches."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
import pandas as pd

from damcbr.dam.settings import DamSettings


class Fit(ABC):
    """What a model has learned from some cases. Every method treats each row on its own."""

    attributes: tuple[str, ...]  # in an operator's words, one for each column of the vectors
    derived: tuple[str, ...] = ()  # attributes that sum up the others, and so tell an operator nothing of their own
    k: int

    @abstractmethod
    def vectors(self, windows: pd.DataFrame) -> np.ndarray:
        """Scaled attributes, NaN where one is missing."""

    @abstractmethod
    def ballots(
        self, targets: pd.DataFrame, cases: pd.DataFrame, ids: np.ndarray, distances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each target and precedent (`ids` are rows of `cases`): the gates that it means today, and its weight.

        Padding (id -1) has weight 0 and any finite vote; a row's weights add up to 1, or 0 if it is all padding.
        The caller moves each vote to the nearest known setting.
        """


class Model(ABC):
    metric: ClassVar[str] = "euclidean"

    def __init__(self, settings: DamSettings) -> None:
        self.settings = settings

    def with_history(self, windows: pd.DataFrame) -> pd.DataFrame:
        """The windows of all calendar days, with any more columns that the model derives from earlier rows alone."""
        return windows

    def is_case(self, windows: pd.DataFrame) -> np.ndarray:
        """Which days can be precedents."""
        return (windows.gates.notna() & windows.level.notna()).to_numpy()

    @abstractmethod
    def fit(self, cases: pd.DataFrame) -> Fit:
        """Learn from at least one case, oldest first."""

    @abstractmethod
    def choose(self, targets: pd.DataFrame, votes: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """The setting for each target. `shares[t, n]` is the share for n gates; `votes` are nearest first."""
