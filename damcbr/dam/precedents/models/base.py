"""What a model is: it says what a case holds and how precedents vote. It never searches."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
import pandas as pd

from damcbr.dam.precedents.columns import Columns
from damcbr.dam.settings import DamSettings


class FittedModel(ABC):
    """What a model has learned from some cases. Every method treats each row on its own.

    Unless it is an `AdaptingFit`, the k precedents share the vote equally.
    """

    attributes: tuple[str, ...]  # one name for each column of the vectors
    k: int

    @abstractmethod
    def vectors(self, days: Columns) -> np.ndarray:
        """Scaled attributes, NaN where one is missing."""

    @abstractmethod
    def votes(self, targets: Columns, cases: Columns, ids: np.ndarray) -> np.ndarray:
        """For each target and precedent (`ids` are rows of `cases`), the release that it means today."""


class AdaptingFit(FittedModel):
    """A fit that gives each release a chance, and lets a ring of near cases correct it.

    The ring is found by what was known on the eve of a day. So today's readings cannot swap one case for another, and
    the chances follow them smoothly.
    """

    ring_size: int  # as a multiple of k

    @abstractmethod
    def ring(self, days: Columns) -> tuple[np.ndarray, np.ndarray]:
        """The vectors, with no NaN, and the hash keys by which the ring is found."""

    @abstractmethod
    def residuals(self, cases: Columns) -> np.ndarray:
        """One row a case: what it has to say to the days in whose ring it is."""

    @abstractmethod
    def chances(self, targets: Columns, residuals: np.ndarray, ring: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each target's possible releases and their chances. `ring` has rows of `residuals`, nearest first, or -1."""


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
    def fit(self, cases: Columns) -> FittedModel:
        """Learn from at least one case, oldest first."""
