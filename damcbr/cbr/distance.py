"""The one definition of distance.

Kernels compare costs: the distance before its square root. Every index adds the attributes' costs in column order,
with no reordering or fused arithmetic, so all of them agree to the last bit on which cases tie.
"""

from typing import Any

import numpy as np

from damcbr.cbr.kernels.compiling import inlined
from damcbr.cbr.kernels.lanes import LANES, load, pick, spread, where

SQUARED, ABSOLUTE, NOMINAL = 0, 1, 2
METRICS = {"euclidean": SQUARED, "manhattan": ABSOLUTE}
# Larger values could overflow when squared.
LARGEST_VALUE = 1e100


@inlined
def cost(gap: Any, kind: int) -> Any:
    """What the gaps in one attribute add."""
    if kind == SQUARED:
        return gap * gap
    if kind == ABSOLUTE:
        return max(gap, gap * -1.0)
    return where(gap == 0.0, spread(0.0), spread(1.0))


@inlined
def block_costs(blocks: np.ndarray, block: int, target: np.ndarray, kinds: np.ndarray) -> Any:
    """The costs of a block's sixteen cases."""
    costs = spread(0.0)
    for column in range(len(kinds)):
        costs = costs + cost(load(blocks, block, column) - target[column], kinds[column])
    return costs


@inlined
def listed_costs(rows: np.ndarray, cases: np.ndarray, target: np.ndarray, kinds: np.ndarray) -> Any:
    """The costs of the first sixteen listed cases, wherever their rows are."""
    costs = spread(0.0)
    for column in range(len(kinds)):
        costs = costs + cost(pick(rows, cases, LANES, column) - target[column], kinds[column])
    return costs


@inlined
def box_costs(nodes: np.ndarray, node: int, target: np.ndarray, kinds: np.ndarray) -> Any:
    """The least that a case in each of a node's sixteen boxes can cost."""
    costs = spread(0.0)
    for column in range(len(kinds)):
        closest = min(max(load(nodes, node, 2 * column), target[column]), load(nodes, node, 2 * column + 1))
        costs = costs + cost(closest - target[column], kinds[column])
    return costs


@inlined
def is_measurable(values: np.ndarray) -> bool:
    """False if the row holds NaN, infinity or a value too large to square."""
    fine = True
    for column in range(len(values)):
        fine &= abs(values[column]) <= LARGEST_VALUE
    return fine
