"""Levels that do not follow from the days before them."""

import math
from dataclasses import dataclass, field

import numpy as np

from damcbr.notices import Code, Notice
from damcbr.series.dropouts import FAR_FIXED_RISE
from damcbr.series.slips import slip_notice

# A jump is measured in the dam's own large daily change, with a floor in metres for calm pools.
_DOUBTFUL_CHANGES, _DOUBTFUL_METRES = 8, 1.0
_WRONG_CHANGES, _WRONG_METRES = 15, 3.0
_CHANGE_OF_A_NEW_DAM = 0.6
_FIRST_ESTIMATE = 10  # changes
_WET_DAYS, _WET_RAIN = 4, 10.0
_RISE_FOR_EACH_MM = 0.05
_RISE_IN_UNKNOWN_WEATHER = 20.0
WILDEST_RISE = 50.0  # metres in a day; beyond it, even in a storm, a decimal point has slipped
_RECENT = 5  # trusted readings that a level may return to
_AS_FAST = 1.2  # times its fastest recent move, at which a pool may go back to a recent level
_HOLDS = 3  # readings in a row that make a new level true


def judge_levels(
    day: np.ndarray, level: np.ndarray, rain: np.ndarray, vouched: np.ndarray, steady: np.ndarray
) -> list[tuple[int, Notice, bool]]:
    """For each level that is doubtful or wrong: its row, the reason, and whether it is kept.

    `steady` is how far a day's own readings saw the level move by small steps, in m, or NaN.
    """
    rows = np.flatnonzero(np.isfinite(level))
    if len(rows) < 2:
        return []
    changes = np.abs(np.diff(level[rows])) / np.sqrt(np.diff(day[rows]))
    usual = _large_change_so_far(changes)
    suspects = np.flatnonzero(changes > np.maximum(_DOUBTFUL_CHANGES * usual[1:], _DOUBTFUL_METRES)) + 1
    if not len(suspects):
        return []
    recent_rain, is_unknown = _weather(day, rain)
    judge = _Judge(day[rows], level[rows], usual, recent_rain[rows], is_unknown[rows], vouched[rows], steady[rows])
    # Between suspects each level is close to a trusted one, so only the readings from a suspect on are walked.
    at = 0
    for suspect in suspects.tolist():
        if suspect < at:
            continue
        judge.trust(range(max(at, suspect - _RECENT), suspect))
        at = suspect
        while at < len(rows):
            at += 1
            if judge.passes(at - 1):
                break
    return [(int(rows[at]), reason, is_kept) for at, reason, is_kept in judge.verdicts]


def _large_change_so_far(changes: np.ndarray) -> np.ndarray:
    """For each reading, the change that one earlier day in ten exceeds. It is refitted as the record doubles."""
    usual = np.full(len(changes) + 1, _CHANGE_OF_A_NEW_DAM)
    count = _FIRST_ESTIMATE
    while count < len(changes):
        rank = min(count * 9 // 10, count - 3)  # one typo makes two large changes
        usual[count + 1 : 2 * count + 1] = np.partition(changes[:count], rank)[rank]
        count *= 2
    return usual


def _weather(day: np.ndarray, rain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rain of each day and the few before it, and whether that day's or the day before's is unknown."""
    recent, is_unknown = np.nan_to_num(rain), np.isnan(rain)
    known = recent.copy()
    for lag in range(1, _WET_DAYS):
        recent[lag:] += np.where(day[lag:] - day[:-lag] < _WET_DAYS, known[:-lag], 0)
    is_unknown[1:] |= np.isnan(rain[:-1]) | (np.diff(day) > 1)
    return recent, is_unknown


@dataclass
class _Judge:
    """Walks the readings that have a level; `at` counts those."""

    day: np.ndarray
    level: np.ndarray
    usual: np.ndarray
    recent_rain: np.ndarray
    is_weather_unknown: np.ndarray
    vouched: np.ndarray
    steady: np.ndarray
    verdicts: list[tuple[int, Notice, bool]] = field(default_factory=list)
    trusted: list[float] = field(default_factory=list)
    last_kept: int = 0
    refused: list[float] = field(default_factory=list)  # the latest levels set aside, while they agree
    before_shift: float = math.nan
    far_value: float = math.nan  # the reading before, if it was far off: a dead gauge would repeat it
    kept_before_far: int = 0

    def trust(self, readings: range) -> None:
        if readings:
            self.trusted = (self.trusted + self.level[readings.start : readings.stop].tolist())[-_RECENT:]
            self.last_kept, self.refused, self.far_value = readings[-1], [], math.nan

    def passes(self, at: int) -> bool:
        level, last = float(self.level[at]), float(self.level[self.last_kept])
        if level == self.far_value and not self.vouched[at]:
            may_be_full = level == last and self.recent_rain[at] >= _WET_RAIN
            self.verdicts.append((at, Notice(Code.DEAD_GAUGE), bool(may_be_full)))
            self.last_kept = at if may_be_full else self.kept_before_far
            return False
        # Any recent level is a fair place to be: the day after a typo returns to one, and so does a falling flood.
        jump = level - min(max(level, min(last, *self.trusted)), max(last, *self.trusted))
        spread = math.sqrt(self.day[at] - self.day[self.last_kept])
        doubtful = max(_DOUBTFUL_CHANGES * self.usual[at], _DOUBTFUL_METRES) * spread
        wrong = limit = max(_WRONG_CHANGES * self.usual[at], _WRONG_METRES) * spread
        if jump > 0:
            doubtful += _RISE_FOR_EACH_MM * self.recent_rain[at]
            if self.recent_rain[at] >= _WET_RAIN:
                limit = max(wrong, WILDEST_RISE * spread)
            elif self.is_weather_unknown[at]:
                limit = max(wrong, _RISE_IN_UNKNOWN_WEATHER * spread)
        was_followed = abs(level - last - self.steady[at]) <= min(doubtful, limit)
        if was_followed or (abs(jump) <= min(doubtful, limit) and not self._is_too_fast(at, doubtful, spread)):
            self.trust(range(at, at + 1))
            return True
        if self.vouched[at] or abs(level - self.before_shift) <= doubtful:
            self._move_to(at, last)
            return True
        moved = slip_notice(level, last)
        is_far = abs(jump) > min(limit, max(wrong, FAR_FIXED_RISE))
        self.far_value, self.kept_before_far = level if is_far else math.nan, self.last_kept
        if abs(jump) <= limit:
            self.verdicts.append((at, Notice(Code.UNUSUAL_JUMP, moved=moved), True))
            self.last_kept, self.refused = at, []
        elif self._holds(level, jump, wrong):
            self.verdicts.append((at, Notice(Code.JUMP_HAS_HELD, moved=moved), True))
            self._move_to(at, last)
        else:
            self.verdicts.append((at, Notice(Code.IMPOSSIBLE_JUMP, moved=moved), False))
        return False

    def _is_too_fast(self, at: int, doubtful: float, spread: float) -> bool:
        """Even to a recent level, a pool goes no faster than it has lately moved."""
        level, last = self.level[at], self.level[self.last_kept]
        fastest = np.abs(np.diff(self.trusted)).max(initial=0)
        by_rain = _RISE_FOR_EACH_MM * self.recent_rain[at] if level > last else 0
        step = min(abs(level - last), abs(level - self.trusted[-1]))
        return step > max(doubtful + by_rain, _AS_FAST * fastest * spread)

    def _holds(self, level: float, jump: float, wrong: float) -> bool:
        step = level - self.refused[-1] if self.refused else math.inf
        agrees = abs(step) <= wrong or (step * jump > 0 and abs(step) <= WILDEST_RISE)
        self.refused = [*self.refused, level] if agrees else [level]
        # A dead sensor holds at zero too. A lone first reading has less claim to be right than a record has.
        return level != 0 and len(self.refused) >= (_HOLDS if self.last_kept else _HOLDS - 1)

    def _move_to(self, at: int, last: float) -> None:
        self.before_shift = last if self.last_kept else math.nan
        self.trusted = []
        self.trust(range(at, at + 1))
