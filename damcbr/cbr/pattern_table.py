"""The pattern tree of D-HS, as a hash table: each distinct pattern gets a number and a chain of its cases."""

import numpy as np

from damcbr.cbr.growing import grown
from damcbr.cbr.kernels.compiling import inlined, kernel

NONE = -1
FIRST, _LAST = 0, 1
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class PatternTable:
    """Patterns are numbered as they turn up. `ends[number, FIRST]` starts a chain that `following` continues."""

    def __init__(self, width: int) -> None:
        self.patterns = np.empty((0, width), np.uint16)
        self.ends = np.empty((0, 2), np.int32)
        self.following = np.empty(0, np.int32)
        self.count = 0
        self.with_cases = 0
        self._slots = np.full(2, NONE, np.int32)

    def numbers(self, patterns: np.ndarray, *, learn: bool) -> np.ndarray:
        """Each pattern's number. A new one gets the next number with `learn`, and NONE without."""
        if learn:
            self._make_room(self.count + len(patterns))
        numbers = np.empty(len(patterns), np.int32)
        count = _number(
            self._slots, self.patterns.view(np.uint64), self.count, patterns.view(np.uint64), learn, numbers
        )
        self.ends[self.count : count] = NONE
        self.count = count
        return numbers

    def add_cases(self, first_id: int, patterns: np.ndarray) -> None:
        numbers = self.numbers(patterns, learn=True)
        self.following = grown(self.following, first_id + len(patterns))
        self.with_cases += _link(self.ends, self.following, first_id, numbers)

    def _make_room(self, most: int) -> None:
        self.patterns, self.ends = grown(self.patterns, most), grown(self.ends, most)
        if 1.5 * most > len(self._slots):
            self._slots = np.full(1 << (2 * most).bit_length(), NONE, np.int32)
            known = self.patterns[: self.count].view(np.uint64)
            _number(self._slots, known, 0, known, True, np.empty(self.count, np.int32))


@inlined
def _same(patterns: np.ndarray, number: int, pattern: np.ndarray) -> bool:
    word = 0
    while word < len(pattern) and patterns[np.uint64(number), word] == pattern[word]:
        word += 1
    return word == len(pattern)


@kernel
def _number(
    slots: np.ndarray, known: np.ndarray, count: int, patterns: np.ndarray, learn: bool, numbers: np.ndarray
) -> int:
    last_slot = np.uint64(len(slots) - 1)
    for row in range(len(patterns)):
        pattern, mixed = patterns[row], np.uint64(0)
        for word in range(len(pattern)):
            mixed = (mixed ^ pattern[word]) * _MIXER
            mixed ^= mixed >> np.uint64(32)
        slot = mixed * _MIXER >> np.uint64(32) & last_slot
        while slots[slot] != NONE and not _same(known, slots[slot], pattern):
            slot = (slot + np.uint64(1)) & last_slot
        if slots[slot] == NONE and learn:
            for word in range(len(pattern)):
                known[np.uint64(count), word] = pattern[word]
            slots[slot] = count
            count += 1
        numbers[row] = slots[slot]
    return count


@kernel
def _link(ends: np.ndarray, following: np.ndarray, first_id: int, numbers: np.ndarray) -> int:
    begun = 0
    for row in range(len(numbers)):
        case, number = first_id + row, numbers[row]
        if ends[number, FIRST] == NONE:
            ends[number, FIRST] = case
            begun += 1
        else:
            following[ends[number, _LAST]] = case
        ends[number, _LAST], following[case] = case, NONE
    return begun


@inlined
def has_cases(ends: np.ndarray, following: np.ndarray, number: int, limit: int, skipped: int) -> bool:
    first = NONE if number == NONE else ends[number, FIRST]
    if first != NONE and first == skipped:
        first = following[first]
    return 0 <= first < limit


@inlined
def list_cases(
    ends: np.ndarray, following: np.ndarray, number: int, limit: int, skipped: int, found: np.ndarray, count: int
) -> int:
    """Append the pattern's cases below the limit to found[:count], and return the new count."""
    case = NONE if number == NONE else ends[number, FIRST]
    while 0 <= case < limit:
        found[np.uint64(count)] = case
        count += case != skipped
        case = following[np.uint64(case)]
    return count
