"""For each day, the extremes of the days before it, as far as they could be believed on that day."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from damcbr.dam.arrays import Rows, earlier
from damcbr.dam.history.balance import Balance
from damcbr.dam.history.history import DAY, History, day_of
from damcbr.dam.history.state import State
from damcbr.dam.precedents.columns import Columns, mean_so_far
from damcbr.dam.record import Record
from damcbr.dam.water import Period

DAYS_OF_A_FLOOD = 14  # for so long, a new record is the flood at hand, and not yet experience
# A jump is measured in the dam's mean daily change, with a floor in metres for calm pools.
_JUMP_STEPS, _JUMP_METRES = 5, 1.0
_DATUM_JUMPS = 5  # a jump of so many times the least, if it holds, is a change of datum
_HOLDS = 3  # readings
_SHORT_RUN = 10  # readings
_A_YEAR = 365  # readings


@dataclass(frozen=True, eq=False)
class Highs(Rows):
    """What a reading must pass to set a record, at some moments. NaN where nothing is on record."""

    level: np.ndarray
    rise: np.ndarray  # in a day, as is the rain
    inflow: np.ndarray
    rain: np.ndarray
    level_before_lately: np.ndarray
    lowest: np.ndarray


@dataclass
class _Strike:
    """These readings set no record, from the time of one reading until that of another."""

    readings: slice
    since: int
    until: float = np.inf


class Extremes:
    """A doubtful reading sets no record. Nor does a short run that jumps away and back, once it is back, nor do the
    levels before a change of datum.
    """

    def __init__(self, record: Record, days: Columns) -> None:
        self._rows = np.flatnonzero(~np.isnan(days["level"]))
        levels, doubtful = days["level"][self._rows], record.doubtful("level")[self._rows]
        changes = np.diff(levels, prepend=levels[:1])
        least_jump = np.fmax(_JUMP_STEPS * earlier(mean_so_far(np.abs(changes).clip(max=_JUMP_METRES))), _JUMP_METRES)
        sudden = np.fmin(np.abs(changes), _largest_steps(record.history, len(days["level"]))[self._rows])
        jumps = sudden / least_jump / np.sqrt(np.diff(self._rows, prepend=-1))
        self._trusted, self._strikes = ~doubtful, _strikes(levels, jumps, doubtful)
        peaks = _trusted(record, days, "peak_level")[self._rows]
        is_near = peaks < np.fmax(levels, earlier(levels)) + least_jump
        tops, rises = np.where(is_near, np.fmax(levels, peaks), levels), days["rise"][self._rows]

        highest, lowest, fastest = self._by_reading(tops, levels, rises)
        while new := [strike for strike in _plateaus(levels, self._rows, highest) if strike not in self._strikes]:
            self._strikes.append(new[0])  # it lowers the record by which the later ones are judged
            highest, lowest, fastest = self._by_reading(tops, levels, rises)
        so_far = np.searchsorted(self._rows, np.arange(len(days["level"])))
        self.highest, self.lowest, self.fastest = highest[so_far], lowest[so_far], fastest[so_far]
        self.highest_before_lately = earlier(self.highest, DAYS_OF_A_FLOOD)

        self.wettest = earlier(np.fmax.accumulate(_trusted(record, days, "rain")))
        inflows = np.fmax(_trusted(record, days, "inflow"), _trusted(record, days, "peak_inflow"))
        self.most_inflow = earlier(np.fmax.accumulate(inflows))
        self.most_gates = earlier(np.fmax.accumulate(days["gates_before"]))  # before yesterday
        self.most_open = earlier(np.fmax.accumulate(np.fmax(days["gates"], record.days.peak_gates.to_numpy())))

    def before(self, period: Period, state: State, day: np.ndarray) -> Highs:
        """The highs before each moment, whose row among the days is `day`.

        For a timed reading they are those of 24 hours earlier, so that the hour of the clock changes nothing.
        """
        daily = np.array([self.highest, self.fastest, self.most_inflow, self.wettest])[:, day]
        if state.is_timed.any():
            until = state.hours - DAY
            timed = np.fmax(*(_highs_until(balance, until) for balance in (period.fit.balance, period.balance)))
            # The days know which of the earlier levels were wrong.
            yesterday = np.searchsorted(period.balance.history.hours, until // DAY * DAY)
            stops = period.balance.history.row_at(until) + 1
            lately = [
                np.fmax.reduce(period.balance.level[a:b], initial=np.nan) for a, b in zip(yesterday, stops, strict=True)
            ]
            timed[0] = np.fmax(self.highest[np.maximum(day - 1, 0)], lately)
            daily = np.where(state.is_timed, timed, daily)
        level, rise, inflow, rain = daily
        return Highs(level, rise, inflow, rain, self.highest_before_lately[day], self.lowest[day])

    def believed(self, at: int) -> np.ndarray:
        """The rows before this one whose levels count, as known then."""
        readings = int(np.searchsorted(self._rows, at))
        return self._rows[:readings][self._counting(readings - 1)[:readings]]

    def _by_reading(self, tops: np.ndarray, levels: np.ndarray, rises: np.ndarray) -> tuple[np.ndarray, ...]:
        """The highest and lowest level and the fastest rise, by the number of readings so far."""
        highest, lowest, fastest = np.full((3, len(levels) + 1), np.nan)
        times = {0, len(levels), *(time for strike in self._strikes for time in (strike.since, strike.until))}
        for start, stop in pairwise(sorted(int(time) for time in times if time <= len(levels))):
            counts, span = self._counting(start)[:stop], slice(start + 1, stop + 1)
            both_count = counts & np.append(False, counts[:-1])
            highest[span] = _running(np.fmax, np.where(counts, tops[:stop], np.nan), start)
            lowest[span] = _running(np.fmin, np.where(counts, levels[:stop], np.nan), start)
            fastest[span] = _running(np.fmax, np.where(both_count, rises[:stop], np.nan), start)
        return highest, lowest, fastest

    def _counting(self, latest: int) -> np.ndarray:
        counts = self._trusted.copy()
        for strike in self._strikes:
            if strike.since <= latest < strike.until:
                counts[strike.readings] = False
        return counts


def _largest_steps(history: History, days: int) -> np.ndarray:
    """Each day's largest change of level in m from one timed reading to the next. A flood rises by many small ones."""
    read = np.flatnonzero(np.isfinite(history.level))
    steps = np.where(history.is_timed[read[1:]], np.abs(np.diff(history.level[read])), np.inf)
    largest = np.full(days, np.nan)
    np.fmax.at(largest, (day_of(history.hours[read[1:]]) - day_of(history.hours[:1])).astype(int), steps)
    return largest


def _highs_until(balance: Balance, hours: np.ndarray) -> np.ndarray:
    return balance.highs[:, balance.history.row_at(hours) + 1]


def _trusted(record: Record, days: Columns, name: str) -> np.ndarray:
    return np.where(record.doubtful(name), np.nan, days[name])


def _running(pick: np.ufunc, values: np.ndarray, start: int) -> np.ndarray:
    return pick(pick.accumulate(values[start:]), pick.reduce(values[:start], initial=np.nan))


def _strikes(levels: np.ndarray, jumps: np.ndarray, doubtful: np.ndarray) -> list[_Strike]:
    """`jumps` are the changes from the reading before, as multiples of the least that counts as a jump."""
    strikes: list[_Strike] = []
    unanswered: list[int] = []  # jumps from which the level has not come back
    datums: dict[int, _Strike] = {}
    for at in np.flatnonzero((jumps > 1) | doubtful).tolist():
        if at == 0:
            continue
        unanswered = [left for left in unanswered if at - left <= _SHORT_RUN or left in datums]
        is_shift = jumps[at] > _DATUM_JUMPS
        in_reach = (left for left in unanswered if at - left <= _SHORT_RUN or is_shift)
        left = next(
            (left for left in in_reach if _comes_back(levels, left, at, is_wild=is_shift or doubtful[left])), None
        )
        if left is not None:
            strikes.append(_Strike(slice(left, at), at))
            for undone in unanswered[unanswered.index(left) :]:
                unanswered.remove(undone)
                if undone in datums:
                    datums[undone].until = at
            continue
        unanswered.append(at)
        change = levels[at] - levels[at - 1]
        # A flood can lift the pool that fast, but not by more than its whole range. Nothing empties it that fast.
        if (is_shift or at <= _HOLDS) and (change < 0 or change > np.ptp(levels[:at])):
            datums[at] = _Strike(slice(at), at + _HOLDS - 1)
            strikes.append(datums[at])
    return strikes


def _plateaus(levels: np.ndarray, rows: np.ndarray, highest: np.ndarray) -> Iterator[_Strike]:
    """Short, flat runs well above the record that begin and end in one step, which in a lively pool is no jump.

    Real floods have that shape if they last a day or two, or if the record has not yet seen the pool full.
    """
    for left in np.flatnonzero(levels > highest[:-1] + _JUMP_METRES).tolist():
        record = highest[left]
        back = left + int((levels[left : left + _SHORT_RUN + 1] <= record).argmax())
        run, is_short = levels[left:back], rows[back] - rows[left - 1] <= 2 * _SHORT_RUN
        if left >= _A_YEAR and is_short and len(run) >= _HOLDS and np.ptp(run) < (run.min() - record) / 2:
            yield _Strike(slice(left, back), back)


def _comes_back(levels: np.ndarray, left: int, at: int, *, is_wild: bool) -> bool:
    """A flood comes back too, but by degrees. So a run that a flood could have made must be flat between its jumps."""
    away, back = levels[left] - levels[left - 1], levels[at] - levels[at - 1]
    slack = min(abs(away), abs(back)) / 2
    is_abrupt = is_wild or np.ptp(levels[left:at]) < slack
    return bool(away * back < 0 and abs(levels[at] - levels[left - 1]) < slack and is_abrupt)
