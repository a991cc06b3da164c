"""How a dam's release moves from one day to the next, and what that depends on."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
import pandas as pd

from damcbr.dam.precedents.columns import Columns
from damcbr.dam.precedents.models.adaptive.scales import Scales

Coefficients = dict[str, dict[str, float]]  # by regression, then by feature


class Moves(ABC):
    """A move is a signed rung on a ladder of sizes: 0 for none, 1 for the least increase, -1 for the least decrease."""

    sizes: ClassVar[np.ndarray]
    prior: ClassVar[Coefficients]
    # The features that today's level, rise, rain or inflow enter. None may fall as one of those rises.
    water_features: ClassVar[frozenset[str]]
    held_name: ClassVar[str]
    most_cases: ClassVar[int]  # to learn from, the latest

    def __init__(self, cases: Columns) -> None:
        self.scales = Scales.of(cases)

    @staticmethod
    @abstractmethod
    def history(windows: Columns) -> Columns:
        """What each of these consecutive days inherits. It reads no day's own readings, so what-if may edit those."""

    @abstractmethod
    def features(self, days: Columns) -> Columns:
        """One value a day. The offsets put an ordinary day near 0. Changing a feature calls for a new prior."""

    @abstractmethod
    def rung_features(self, days: Columns, rungs: np.ndarray) -> Columns:
        """(days, rungs), or what broadcasts to it: what decides whether a move that has come so far goes further."""

    @abstractmethod
    def size(self, days: Columns) -> np.ndarray:
        """The signed size of each day's move, in the ladder's unit."""

    @abstractmethod
    def after(self, days: Columns, rungs: np.ndarray) -> np.ndarray:
        """(days, rungs): the release after each move, at least 0."""

    @abstractmethod
    def repeated(self, days: Columns, cases: Columns, ids: np.ndarray) -> np.ndarray:
        """(days, precedents): the release if the move of each precedent, a row of `cases`, were made on that day."""

    @abstractmethod
    def habits(self, days: Columns) -> list[np.ndarray]:
        """How the release has moved of late, as it counts in the distance to the cases of the ring."""

    @abstractmethod
    def held_attribute(self, days: Columns) -> np.ndarray:
        """The release held, as it counts in the distance between days."""

    def made(self, days: Columns) -> np.ndarray:
        """The rung nearest to each day's move."""
        size = np.nan_to_num(self.size(days))
        edges = np.append(self.sizes[0] / np.sqrt(2), np.sqrt(self.sizes[1:] * self.sizes[:-1]))
        return np.sign(size).astype(int) * np.searchsorted(edges, np.abs(size))

    def size_of(self, rungs: np.ndarray) -> np.ndarray:
        return np.sign(rungs) * self.sizes[np.abs(rungs) - 1]


def recent_mean(values: np.ndarray, half_life: float) -> np.ndarray:
    """Down each column."""
    return pd.DataFrame(values).ewm(halflife=half_life).mean().to_numpy().reshape(values.shape)
