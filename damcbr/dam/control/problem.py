"""What the optimiser is asked. Levels are in m, flows in m³/s, and storage in hm³."""

from dataclasses import dataclass, field, replace

import numpy as np

from damcbr.dam.arrays import Rows
from damcbr.dam.control.procedure_table import Article

Waits = tuple[tuple[float, float], ...]  # until so many hours after 1970, no more than this release


@dataclass(frozen=True, eq=False)
class Ahead:
    """The hard limits that change with the time or the inflow. By default there are none."""

    hours: np.ndarray | float = 0.0  # (row): now, since 1970
    procedure: tuple[Article, ...] = ()
    rise: float = np.inf  # the largest, in an hour
    fall: float = np.inf
    drawdown: float = np.inf  # m an hour
    first_least: np.ndarray | float = 0.0  # (row): what the largest fall and rise allow in the first interval
    first_most: np.ndarray | float = np.inf
    other: np.ndarray | float = 0.0  # (row): the flow of the turbines, which a ceiling may cut
    by_day: np.ndarray = field(default_factory=lambda: np.full((1, 1), np.inf))  # (row, day): by the largest step
    elapsed: float = 0.0  # hours of the first of those days
    waits: Waits = ()  # for the valley's warning

    def after(self, outflow: float, edges: np.ndarray) -> "Ahead":
        """The limits from the first of these edges on, if this outflow is released until then."""
        return replace(
            self,
            hours=self.hours + edges[0],
            first_least=outflow - self.fall * edges[1] / 2,
            first_most=outflow + self.rise * edges[1] / 2,
            by_day=np.maximum(self.by_day, outflow),
            elapsed=self.elapsed + edges[0],
            waits=tuple((until, max(most, outflow)) for until, most in self.waits),
        )


@dataclass(frozen=True, eq=False)
class Limits:
    """The hard limits of a batch of moments. Between two of its levels, each curve is straight."""

    levels: np.ndarray  # (level), rising, and reaching far below and above any that the pool can have
    storages: np.ndarray  # (level)
    least: np.ndarray  # (row, level): the least release there, such as the turbines' or a rule's
    most: np.ndarray  # (row, level): the most that the outlets pass and the rules allow; may be infinite
    lowest: np.ndarray  # (row): no release for a coming flood draws the pool under this level
    least_now: np.ndarray  # (row): for the release to set now
    most_now: np.ndarray  # (row)
    choices: np.ndarray | None = None  # (row, choice), rising: the only releases that can be set now, in whole gates
    ahead: Ahead = field(default_factory=Ahead)


@dataclass(frozen=True, eq=False)
class Course(Rows):
    """What the dam has done, with a row for each reading. Flows are the means since the row before; NaN is unknown."""

    hours: np.ndarray  # since 1970, at any spacing
    level: np.ndarray
    inflow: np.ndarray
    outflow: np.ndarray
