"""The one definition of distance.

Kernels compare costs: the distance before its square root. Every index adds the attributes' costs in column order,
with no reordering or fused arithmetic, so all of them agree to the last bit on which cases tie.
"""

from typing import Any

import numpy as np

from damcbr.cbr.compiling import inlined
from damcbr.cbr.lanes import load, spread

SQUARED, ABSOLUTE, NOMINAL = 0, 1, 2
METRICS = {"euclidean": SQUARED, "manhattan": ABSOLUTE}
# Larger values could overflow when squared.
LARGEST_VALUE = 1e100
_HUGE = 1e300


@inlined
def cost(gap: Any, kind: int, zero: Any) -> Any:
    """What a gap in one attribute adds. Takes a number or lanes; `zero` is of the same type."""
    if kind == SQUARED:
        return gap * gap
    size = max(gap, zero - gap)
    if kind == ABSOLUTE:
        return size
    return min(size * _HUGE * _HUGE, 1.0)  # 1 for any gap at all, with no branch


@inlined
def row_cost(rows: np.ndarray, case: int, target: np.ndarray, kinds: np.ndarray) -> float:
    costs = 0.0
    for column in range(len(kinds)):
        costs = costs + cost(rows[case, column] - target[column], kinds[column], 0.0)
    return costs


@inlined
def block_costs(blocks: np.ndarray, block: int, target: np.ndarray, kinds: np.ndarray) -> Any:
    """The costs of a block's sixteen cases."""
    costs = zero = spread(0.0)
    for column in range(len(kinds)):
        costs = costs + cost(load(blocks, block, column) - target[column], kinds[column], zero)
    return costs


@inlined
def box_costs(nodes: np.ndarray, node: int, target: np.ndarray, kinds: np.ndarray) -> Any:
    """The least that a case in each of a node's sixteen boxes can cost."""
    costs = zero = spread(0.0)
    for column in range(len(kinds)):
        closest = min(max(load(nodes, node, 2 * column), target[column]), load(nodes, node, 2 * column + 1))
        costs = costs + cost(closest - target[column], kinds[column], zero)
    return costs


@inlined
def is_measurable(values: np.ndarray) -> bool:
    """False if the row holds NaN, infinity or a value too large to square."""
    fine = True
    for column in range(len(values)):
        fine &= abs(values[column]) <= LARGEST_VALUE
    return fine
