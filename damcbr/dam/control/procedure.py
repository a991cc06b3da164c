"""What the dam's procedure asks for. Levels are in m, and flows in m³/s.

Every row whose conditions hold sets its limits. Where they contradict each other, the earlier row wins.
"""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from damcbr.dam.control.passes import ARTICLE, Book, fill_demands
from damcbr.dam.control.procedure_table import FALLING, LEAP_YEAR, RISING, Article, flow_and_share
from damcbr.notices import Code, Notice

_DAYS = 366
_MOST_NAMED = 10  # rows; one slip can spoil all that follow it
_TRENDS = {RISING: 1, FALLING: -1, None: 0}


class Demands(NamedTuple):
    """The least and the most release, and the row that sets each. That is -1 where none does."""

    least: np.ndarray
    most: np.ndarray
    least_row: np.ndarray
    most_row: np.ndarray


@lru_cache(maxsize=16)
def book_of(procedure: tuple[Article, ...]) -> Book:
    """The procedure in numbers, with its rows listed by band of level."""
    articles = _in_numbers(procedure)
    starts = np.unique(np.concatenate([[-np.inf], articles["level_from"], articles["level_to"]]))
    bands, rows = np.nonzero((articles["level_from"] <= starts[:, None]) & (starts[:, None] < articles["level_to"]))
    return Book(articles[rows], starts, np.searchsorted(bands, np.arange(len(starts) + 1)))


def demands_of(
    procedure: tuple[Article, ...], hours: ArrayLike, level: ArrayLike, inflow: ArrayLike, is_rising: ArrayLike
) -> Demands:
    """What the procedure asks for at each of these moments, which are in hours since 1970."""
    moments = np.stack(np.broadcast_arrays(day_of_year(np.asarray(hours)), level, inflow, is_rising), axis=-1)
    found = np.empty((moments.size // 4, 4))
    fill_demands(book_of(procedure), np.array(moments.reshape(-1, 4), float, order="C"), found)
    least, most, least_row, most_row = found.T.reshape(4, *moments.shape[:-1])
    return Demands(least, most, least_row.astype(int), most_row.astype(int))


def day_of_year(hours: np.ndarray) -> np.ndarray:
    """For moments in hours since 1970, the month and day as one number, such as 615 for 15 June."""
    days = (hours // 24).astype(np.int64).astype("M8[D]")
    months = days.astype("M8[M]")
    return 100.0 * (months.astype(np.int64) % 12 + 1) + (days - months).astype(np.int64) + 1


def row_named(procedure: tuple[Article, ...], row: int) -> str:
    """The row's number and its note, such as "3 (Article 9)"."""
    return f"{row + 1} ({note})" if (note := procedure[row].note) else str(row + 1)


def faults_of(procedure: tuple[Article, ...]) -> list[Notice]:
    """The first rows that can never apply, or that contradict themselves or an earlier one."""
    return [fault for _, fault in zip(range(_MOST_NAMED), _faults(procedure), strict=False)]


def _faults(procedure: tuple[Article, ...]) -> Iterator[Notice]:
    rows = _in_numbers(procedure)
    days = day_of_year(24.0 * ((date(LEAP_YEAR, 1, 1) - date(1970, 1, 1)).days + np.arange(_DAYS)))
    has_begun, has_not_ended = days >= rows["first_day"][:, None], days <= rows["last_day"][:, None]
    wraps = (rows["first_day"] > rows["last_day"])[:, None]
    seasons = np.where(wraps, has_begun | has_not_ended, has_begun & has_not_ended)
    for place, (article, row) in enumerate(zip(procedure, rows, strict=True)):
        name, earlier, season = row_named(procedure, place), rows[:place], seasons[:place, seasons[place]]
        if row["level_from"] >= row["level_to"]:
            yield Notice(Code.ROW_HAS_NO_BAND, row=name)
        elif article.at_least is None and article.at_most is None:
            yield Notice(Code.ROW_HAS_NO_AMOUNT, row=name)
        elif _contradict(rows[place : place + 1], row)[0]:
            yield Notice(Code.ROW_CROSSES, row=name)
        elif len(others := np.flatnonzero(season.any(axis=1) & _contradict(earlier, row))):
            yield Notice(Code.ROWS_CONTRADICT, row=name, other=row_named(procedure, int(others[0])))
        elif len(others := np.flatnonzero(season.all(axis=1) & _cover(earlier, row))):
            yield Notice(Code.ROW_COVERED, row=name, other=row_named(procedure, int(others[0])))


def _contradict(earlier: np.ndarray, row: np.void) -> np.ndarray:
    """Which rows can hold together with this one, seasons apart, and then leave no release."""
    meet = np.maximum(earlier["level_from"], row["level_from"]) < np.minimum(earlier["level_to"], row["level_to"])
    inflow = np.fmax(np.fmax(earlier["inflow_from"], row["inflow_from"]), 0)

    def is_above(floor: np.ndarray | np.void, ceiling: np.ndarray | np.void) -> np.ndarray:
        at_first = floor["least"] > np.fmin(ceiling["most"], ceiling["most_share"] * inflow)
        at_last = (floor["least_share"] > 0) & (ceiling["most"] >= 0)
        return at_first | at_last | (floor["least_share"] > ceiling["most_share"])

    return meet & (earlier["trend"] * row["trend"] >= 0) & (is_above(earlier, row) | is_above(row, earlier))


def _cover(earlier: np.ndarray, row: np.void) -> np.ndarray:
    """Which rows hold wherever this one does, seasons apart, and are at least as strict."""
    covers = (earlier["level_from"] <= row["level_from"]) & (earlier["level_to"] >= row["level_to"])
    covers &= ~(earlier["inflow_from"] > np.fmax(row["inflow_from"], 0)) & np.isin(earlier["trend"], [0, row["trend"]])
    for amount, sign in (("least", 1), ("least_share", 1), ("most", -1), ("most_share", -1)):
        covers &= np.isnan(row[amount]) | (sign * earlier[amount] >= sign * row[amount])
    return covers


def _in_numbers(procedure: tuple[Article, ...]) -> np.ndarray:
    return np.array([(row, *_numbers_of(article)) for row, article in enumerate(procedure)], ARTICLE)


def _numbers_of(article: Article) -> tuple[float, ...]:
    first, last = (int(day.replace("-", "")) for day in (article.first_day or "01-01", article.last_day or "12-31"))
    return (
        first,
        last,
        -np.inf if article.level_from is None else article.level_from,
        np.inf if article.level_to is None else article.level_to,
        article.inflow_from or np.nan,
        _TRENDS[article.trend],
        *flow_and_share(article.at_least),
        *flow_and_share(article.at_most),
    )
