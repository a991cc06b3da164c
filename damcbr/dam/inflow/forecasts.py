"""Forecasts of rain, inflow and the release above, as they were issued."""

from functools import cached_property

import numpy as np
import pandas as pd

from damcbr.dam.inflow.integral import Integral
from damcbr.dam.inflow.leads import with_now

USABLE_HOURS = 96  # an older issue is dropped


class Forecasts:
    """The table has `issued`, `start` and `end` in hours since 1970, `member`, `quantity` and `value`.

    A quantity is "rain", in mm in the interval, or "inflow" or "upstream", in mean m³/s. A forecast that was given with
    the question is issued at -inf: it is always usable, and goes before any other. One that is `certain` is neither
    corrected nor widened.
    """

    def __init__(self, table: pd.DataFrame | None = None, *, certain: bool = False) -> None:
        self.certain = certain
        self._issues: dict[str, _Issues] = {}
        if table is not None and len(table):
            quantities = table["quantity"].to_numpy()
            usable = np.isfinite(table["value"].to_numpy(float)) & (table["end"].to_numpy() > table["start"].to_numpy())
            for quantity in pd.unique(quantities[usable]):
                self._issues[quantity] = _Issues(table[usable & (quantities == quantity)], quantity == "rain")

    def __contains__(self, quantity: str) -> bool:
        return quantity in self._issues

    def beside(self, other: "Forecasts") -> "Forecasts":
        """These forecasts, and the other's of each quantity that these lack."""
        both = Forecasts(certain=self.certain)
        both._issues = other._issues | self._issues
        return both

    def issue_times(self, quantity: str) -> np.ndarray:
        """When the quantity was forecast, in rising order."""
        return self._issues[quantity].times if quantity in self else np.empty(0)

    def issued(self, asked: np.ndarray) -> np.ndarray:
        """The time of the newest issue of rain or inflow that is usable at each time, or NaN."""
        newest = np.full(len(asked), np.nan)
        for issues in (each for quantity, each in self._issues.items() if quantity != "upstream"):
            last = issues.times[np.maximum(np.searchsorted(issues.times, asked, "right") - 1, 0)]
            usable = (last <= asked) & (asked <= last + USABLE_HOURS)
            newest = np.fmax(newest, np.where(usable, last, -np.inf if issues.has_given else np.nan))
        return newest

    def newest_issue(self, reading: float) -> float:
        """The time of the last issue that came while a reading at this time was of any use, or minus infinity."""
        issues = np.concatenate([self.issue_times(quantity) for quantity in ("rain", "inflow", "upstream")])
        return float(issues[issues < reading + USABLE_HOURS].max(initial=-np.inf))

    def expected(
        self, quantity: str, now: np.ndarray, asked: np.ndarray, edges: np.ndarray, members: int | None = None
    ) -> np.ndarray:
        """The forecast as (row, member, lead), in mm or mean m³/s, and NaN where none of an interval is covered.

        Each interval has the newest issue known at `asked`. An issue's members are spread evenly over `members`, which
        by default is the most that any issue has.
        """
        if quantity not in self:
            return np.full((len(now), members or 1, len(edges)), np.nan)
        issues, bounds = self._issues[quantity], with_now(edges)
        members = members or issues.most_members
        amounts, covered = np.zeros((2, len(now), members, len(edges)))
        for number, rows in issues.in_use(np.asarray(asked)):
            times = np.asarray(now)[rows, None] + bounds
            sums = np.array([member.sums(times) for member in issues.members(number)])
            amount, hours = sums[np.arange(members) * len(sums) // members].transpose(1, 2, 0, 3)
            taken = np.minimum(hours, np.diff(bounds) - covered[rows])
            amounts[rows] += amount * taken / np.where(hours > 0, hours, 1)
            covered[rows] += taken
        covered[covered == 0] = np.nan
        return np.where(covered > 0, amounts, np.nan) if quantity == "rain" else amounts / covered


class _Issues:
    """The issues of one quantity. Each is unpacked when it is first used."""

    def __init__(self, table: pd.DataFrame, amounts: bool) -> None:
        issued, start, end, value = (table[name].to_numpy(float) for name in ("issued", "start", "end", "value"))
        member = pd.factorize(table["member"].to_numpy(), sort=True, use_na_sentinel=False)[0]
        order = np.lexsort((end, member, issued))
        rate = value / (end - start) if amounts else value
        self._member, self._intervals = member[order], np.column_stack([start, end, rate])[order]
        self.times, firsts = np.unique(issued[order], return_index=True)
        self.has_given = bool(np.isneginf(self.times[0]))
        self._firsts = np.append(firsts, len(order))
        self._unpacked: dict[int, list[Integral]] = {}

    @cached_property
    def most_members(self) -> int:
        return max(len(np.unique(members)) for members in np.split(self._member, self._firsts[1:-1]))

    def in_use(self, asked: np.ndarray) -> list[tuple[int, np.ndarray]]:
        """Each issue that is usable at some of these times, with their rows, in order of precedence."""
        order = np.argsort(asked)
        first = np.searchsorted(asked[order], self.times)
        stop = np.searchsorted(asked[order], self.times + USABLE_HOURS, "right")
        kept = [(number, order[first[number] : stop[number]]) for number in np.flatnonzero(stop > first)[::-1].tolist()]
        return [(0, order), *kept] if self.has_given else kept

    def members(self, number: int) -> list[Integral]:
        if number not in self._unpacked:
            rows = slice(self._firsts[number], self._firsts[number + 1])
            by_member = np.split(self._intervals[rows], np.flatnonzero(np.diff(self._member[rows])) + 1)
            self._unpacked[number] = [_integral(*intervals.T) for intervals in by_member]
        return self._unpacked[number]


def _integral(start: np.ndarray, end: np.ndarray, rate: np.ndarray) -> Integral:
    """The intervals as one series, unknown between them. Where two overlap, the one that ends first holds."""
    times = np.maximum.accumulate(np.column_stack([start, end]).ravel())
    return Integral(times, np.column_stack([rate, np.full(len(rate), np.nan)]).ravel()[:-1])
