"""The one definition of distance.

Kernels compare costs: the distance before its square root. Every index adds the attributes' costs in column order,
with no reordering or fused arithmetic, so all of them agree to the last bit on which cases tie.
"""

from typing import Any

import numpy as np

from damcbr.cbr.kernels.compiling import inlined
from damcbr.cbr.kernels.lanes import LANES, spread, where
from damcbr.cbr.kernels.memory import load, pick

SQUARED, ABSOLUTE, NOMINAL = 0, 1, 2
METRICS = {"euclidean": SQUARED, "manhattan": ABSOLUTE}
# Larger values could overflow when squared.
LARGEST_VALUE = 1e100
_COLUMNS_A_LOOK = 32  # costs only grow, so a long sum is given up once no lane can meet the bound


def typed_kinds(kinds: np.ndarray) -> np.ndarray:
    """If all are SQUARED, the same zeros as booleans. For that type, a kernel is compiled without the other kinds."""
    return kinds if np.count_nonzero(kinds) else kinds.astype(bool)


@inlined
def cost(gap: Any, kind: int) -> Any:
    """What the gaps in one attribute add."""
    if isinstance(kind, bool) or kind == SQUARED:
        return gap * gap
    if kind == ABSOLUTE:
        return max(gap, gap * -1.0)
    return where(gap == 0.0, spread(0.0), spread(1.0))


@inlined
def block_costs(blocks: np.ndarray, block: int, target: np.ndarray, kinds: np.ndarray, bound: float) -> Any:
    """The costs of a block's sixteen cases. If all are above the bound, they may be understated."""
    costs = spread(0.0)
    for first in range(0, len(kinds), _COLUMNS_A_LOOK):
        if first and not costs <= bound:
            break
        for column in range(first, min(first + _COLUMNS_A_LOOK, len(kinds))):
            at = np.uint64(column)  # spares the check for a negative index
            costs = costs + cost(load(blocks, block, column) - target[at], kinds[at])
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
