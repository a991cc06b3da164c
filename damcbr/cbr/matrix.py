"""The D-HS matrix: for each cell, a bitset of the cases in it.

It is an array (chunks, cells, LANES) of 64-bit words, so a chunk covers 1,024 cases. Matches are counted in
bit-sliced adders: plane p holds bit p of every case's count.
"""

from typing import Any

import numpy as np

from damcbr.cbr.blocks import with_room
from damcbr.cbr.kernels.compiling import inlined, kernel
from damcbr.cbr.kernels.lanes import LANES, count_bits, lowest_bit, spread, total, where
from damcbr.cbr.kernels.memory import lane_array, load, store

CASES_A_CHUNK = 64 * LANES
_ABOVE, _TIED, _PLANES = 0, 1, 2  # the rows of a tally


def with_cases(matrix: np.ndarray, cells: int, first_id: int, patterns: np.ndarray, width: int) -> np.ndarray:
    """The matrix with these cases entered, grown as needed."""
    used, needed = -(-first_id // CASES_A_CHUNK), -(-(first_id + len(patterns)) // CASES_A_CHUNK)
    if cells > matrix.shape[1]:
        wider = lane_array(needed, cells, np.int64)
        wider[:used] = 0
        wider[:used, : matrix.shape[1]] = matrix[:used]
        matrix = wider
    matrix = with_room(matrix, needed)
    matrix[used:needed] = 0
    _enter(matrix, first_id, patterns, width)
    return matrix


@kernel
def _enter(matrix: np.ndarray, first_id: int, patterns: np.ndarray, width: int) -> None:
    for row in range(len(patterns)):
        case = first_id + row
        chunk, word, bit = np.uint64(case // CASES_A_CHUNK), np.uint64(case // 64 % LANES), 1 << case % 64
        for column in range(width):
            matrix[chunk, patterns[row, column], word] |= bit


@inlined
def tally_shape(cases: int, width: int) -> tuple[int, int, int]:
    """The scratch array that `initial_set` needs."""
    planes = 3
    while 1 << planes <= width:
        planes += 1
    return (cases + CASES_A_CHUNK - 1) // CASES_A_CHUNK, _PLANES + planes, LANES


@inlined
def _add_three(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """A full adder in every bit: the carry and the sum."""
    return (a & b) | (c & (a ^ b)), a ^ b ^ c


@inlined
def _cell(matrix: np.ndarray, chunk: int, pattern: np.ndarray, column: int) -> Any:
    return load(matrix, chunk, np.int64(pattern[np.uint64(column)]))


@inlined
def _add_four(matrix: np.ndarray, chunk: int, pattern: np.ndarray, at: int, twos: Any, ones: Any) -> Any:
    first, ones = _add_three(ones, _cell(matrix, chunk, pattern, at), _cell(matrix, chunk, pattern, at + 1))
    second, ones = _add_three(ones, _cell(matrix, chunk, pattern, at + 2), _cell(matrix, chunk, pattern, at + 3))
    fours, twos = _add_three(twos, first, second)
    return fours, twos, ones


@inlined
def _count_matches(matrix: np.ndarray, chunk: int, pattern: np.ndarray, tally: np.ndarray) -> None:
    """Eight attributes at a time; only the carry out of the three lowest planes touches memory."""
    ones = twos = fours = spread(0)
    for plane in range(_PLANES + 3, tally.shape[1]):
        store(tally, chunk, plane, spread(0))
    for at in range(0, len(pattern), 8):
        first, twos, ones = _add_four(matrix, chunk, pattern, at, twos, ones)
        second = spread(0)
        if at + 4 < len(pattern):
            second, twos, ones = _add_four(matrix, chunk, pattern, at + 4, twos, ones)
        carry, fours = _add_three(fours, first, second)
        for plane in range(_PLANES + 3, tally.shape[1]):
            bits = load(tally, chunk, plane)
            store(tally, chunk, plane, bits ^ carry)
            carry = bits & carry
    store(tally, chunk, _PLANES, ones)
    store(tally, chunk, _PLANES + 1, twos)
    store(tally, chunk, _PLANES + 2, fours)


@inlined
def _keep_highest(tally: np.ndarray, chunks: int, wanted: int) -> None:
    """Find the count of the `wanted`-th best case bit by bit, from the top, sorting cases into above it and tied."""
    for plane in range(tally.shape[1] - 1, _PLANES - 1, -1):
        counts = spread(0)
        for chunk in range(chunks):
            counts = counts + count_bits(load(tally, chunk, _TIED) & load(tally, chunk, plane))
        with_bit = total(counts)
        if with_bit >= wanted:
            for chunk in range(chunks):
                store(tally, chunk, _TIED, load(tally, chunk, _TIED) & load(tally, chunk, plane))
        elif with_bit:
            wanted -= with_bit
            for chunk in range(chunks):
                tied = load(tally, chunk, _TIED)
                higher = tied & load(tally, chunk, plane)
                store(tally, chunk, _ABOVE, load(tally, chunk, _ABOVE) | higher)
                store(tally, chunk, _TIED, tied ^ higher)


@inlined
def initial_set(
    matrix: np.ndarray, pattern: np.ndarray, limit: int, skipped: int, wanted: int, tally: np.ndarray, found: np.ndarray
) -> int:
    """List in `found` the `wanted` cases below the limit that share most cells with the pattern, and all that tie."""
    chunks = (limit + CASES_A_CHUNK - 1) // CASES_A_CHUNK
    for chunk in range(chunks):
        _count_matches(matrix, chunk, pattern, tally)
        store(tally, chunk, _ABOVE, spread(0))
        store(tally, chunk, _TIED, spread(-1))
    if limit % CASES_A_CHUNK:
        word = limit // 64 % LANES
        partial = where(1 << word, spread((1 << limit % 64) - 1), spread(0))
        store(tally, chunks - 1, _TIED, where((1 << word) - 1, spread(-1), partial))
    if 0 <= skipped < limit:
        tally[skipped // CASES_A_CHUNK, _TIED, skipped // 64 % LANES] ^= 1 << skipped % 64
    _keep_highest(tally, chunks, wanted)
    count = 0
    for chunk in range(chunks):
        words = (load(tally, chunk, _ABOVE) | load(tally, chunk, _TIED)) != 0
        while words:
            word = lowest_bit(words)
            bits = tally[chunk, _ABOVE, np.uint64(word)] | tally[chunk, _TIED, np.uint64(word)]
            while bits:
                found[np.uint64(count)] = chunk * CASES_A_CHUNK + word * 64 + lowest_bit(bits)
                count += 1
                bits &= bits - 1
            words &= words - 1
    return count
