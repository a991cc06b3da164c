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
_FEWEST_PLANES = 4
_CHUNKS_A_MASK = 64 // LANES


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
    planes = _FEWEST_PLANES
    while 1 << planes <= width:
        planes += 1
    return (cases + CASES_A_CHUNK - 1) // CASES_A_CHUNK, planes, LANES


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
    """Eight attributes at a time; only the carry out of the four lowest planes touches memory."""
    ones = twos = fours = eights = spread(0)
    for plane in range(_FEWEST_PLANES, tally.shape[1]):
        store(tally, chunk, plane, spread(0))
    for at in range(0, len(pattern), 8):
        first, twos, ones = _add_four(matrix, chunk, pattern, at, twos, ones)
        second = spread(0)
        if at + 4 < len(pattern):
            second, twos, ones = _add_four(matrix, chunk, pattern, at + 4, twos, ones)
        carry, fours = _add_three(fours, first, second)
        carry, eights = eights & carry, eights ^ carry
        for plane in range(_FEWEST_PLANES, tally.shape[1]):
            bits = load(tally, chunk, plane)
            store(tally, chunk, plane, bits ^ carry)
            carry = bits & carry
    store(tally, chunk, 0, ones)
    store(tally, chunk, 1, twos)
    store(tally, chunk, 2, fours)
    store(tally, chunk, 3, eights)


@inlined
def _at_least(tally: np.ndarray, chunk: int, matches: int) -> Any:
    """The cases with so many matches or more: those whose count overflows when the rest is added to it."""
    rest, carry = (1 << tally.shape[1]) - matches, spread(0)
    for plane in range(_FEWEST_PLANES):  # apart from the rest, as a loop of fixed length is unrolled
        carry, _ = _add_three(load(tally, chunk, plane), spread(-(rest >> plane & 1)), carry)
    for plane in range(_FEWEST_PLANES, tally.shape[1]):
        carry, _ = _add_three(load(tally, chunk, plane), spread(-(rest >> plane & 1)), carry)
    return carry


@inlined
def _hide(tally: np.ndarray, limit: int, skipped: int) -> None:
    """Cases from the limit on, and the skipped one, get no matches."""
    if limit % CASES_A_CHUNK:
        chunk, word = limit // CASES_A_CHUNK, limit // 64 % LANES
        partial = where(1 << word, spread((1 << limit % 64) - 1), spread(0))
        for plane in range(tally.shape[1]):
            store(tally, chunk, plane, load(tally, chunk, plane) & where((1 << word) - 1, spread(-1), partial))
    if 0 <= skipped < limit:
        for plane in range(tally.shape[1]):
            tally[skipped // CASES_A_CHUNK, plane, skipped // 64 % LANES] &= ~(1 << skipped % 64)


@inlined
def _are_enough(tally: np.ndarray, chunks: int, matches: int, wanted: int) -> bool:
    counts = spread(0)
    for chunk in range(chunks):
        counts = counts + count_bits(_at_least(tally, chunk, matches))
    return total(counts) >= wanted


@inlined
def _fewest_matches(tally: np.ndarray, chunks: int, wanted: int, guess: int) -> int:
    """Those of the `wanted`-th best case."""
    fewest = guess
    while _are_enough(tally, chunks, fewest + 1, wanted):
        fewest += 1
    while 0 < fewest <= guess and not _are_enough(tally, chunks, fewest, wanted):
        fewest -= 1
    return fewest


@inlined
def _list_cases(tally: np.ndarray, chunks: int, matches: int, found: np.ndarray) -> int:
    """Several chunks at a time, as most hold no such case, and each loop's end is a branch that is missed."""
    count = 0
    for first in range(0, chunks, _CHUNKS_A_MASK):
        words = 0
        for chunk in range(first, min(first + _CHUNKS_A_MASK, chunks)):
            chosen = _at_least(tally, chunk, matches)
            store(tally, chunk, 0, chosen)
            words |= (chosen != 0) << (chunk - first) * LANES
        while words:
            word = first * LANES + lowest_bit(words)
            bits = tally[np.uint64(word // LANES), 0, np.uint64(word % LANES)]
            while bits:
                found[np.uint64(count)] = word * 64 + lowest_bit(bits)
                count += 1
                bits &= bits - 1
            words &= words - 1
    return count


@inlined
def initial_set(
    matrix: np.ndarray,
    pattern: np.ndarray,
    limit: int,
    skipped: int,
    wanted: int,
    guess: int,
    tally: np.ndarray,
    found: np.ndarray,
) -> tuple[int, int]:
    """List in `found` the `wanted` cases below the limit that share most cells with the pattern, and all that tie.

    Return their number, and the fewest matches among them. That is a good `guess` for the next pattern, to save time.
    """
    chunks, count = (limit + CASES_A_CHUNK - 1) // CASES_A_CHUNK, 0
    for chunk in range(chunks):
        _count_matches(matrix, chunk, pattern, tally)
    _hide(tally, limit, skipped)
    fewest = _fewest_matches(tally, chunks, wanted, guess)
    if fewest > 0:
        return _list_cases(tally, chunks, fewest, found), fewest
    for case in range(limit):
        found[np.uint64(count)] = case
        count += case != skipped
    return count, fewest
