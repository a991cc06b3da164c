"""What the optimiser is asked. Levels are in m, flows in m³/s, and storage in hm³."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.arrays import Rows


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


@dataclass(frozen=True, eq=False)
class Course(Rows):
    """What the dam has done, with a row for each reading. Flows are the means since the row before; NaN is unknown."""

    hours: np.ndarray  # since 1970, at any spacing
    level: np.ndarray
    inflow: np.ndarray
    outflow: np.ndarray
