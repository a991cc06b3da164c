"""What a file would do to the observations that a project holds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from damcbr.quantities import LEVEL, QUANTITIES, SAME, Quantity, Summary
from damcbr.series.daily import day_numbers, days_of
from damcbr.series.merging import latest, news_in, nonempty, overlaid
from damcbr.telemetry.observations import DAY, NOTHING, Observations, SeriesKey, TimeSeries, date_of

Totals = frozenset[SeriesKey]


@dataclass(frozen=True, eq=False)
class Held:
    """A project's observations, around the days of a file."""

    in_force: Observations = field(default_factory=dict)
    from_files: Observations = field(default_factory=dict)  # the latest that files gave, whatever was typed since
    typed: Observations = field(default_factory=dict)  # those in force; NaN where a value was cleared


@dataclass(frozen=True)
class Clash:
    """A typed value that a file would replace."""

    key: SeriesKey
    time: int
    typed: float
    filed: float
    is_whole_day: bool  # the file's whole day is at odds with it, and not only its reading at that time

    @property
    def day(self) -> date:
        return date_of(self.time // DAY)


@dataclass(frozen=True, eq=False)
class Change:
    given: Observations  # NaN takes back a value that the new ones supersede
    declined: Observations  # kept for the history only, as typed values stand
    clashes: tuple[Clash, ...]


def change_by(
    incoming: Observations, held: Held, totals: Totals, *, keep_typed: bool, unattended: bool = False
) -> Change:
    """A value that a file gave before is not news, so a file that is sent again never undoes a correction.

    If `unattended`, the values that clash are neither given nor declined, so they are news again next time.
    """
    news = news_in(incoming, held.from_files)
    news, repeated = _split(news, _corrected_days(news, held, totals), _as_typed(news, held))
    superseded = nonempty(dict(_superseded(news, held, totals)))
    clashes = sorted(_clashes(news, superseded, held), key=lambda clash: clash.time)
    if unattended:
        clashes = [clash for clash in clashes if not _is_outranked(clash)]
    taken_back = {key: series.cleared() for key, series in superseded.items()}
    days, times = defaultdict(list), defaultdict(list)
    for clash in clashes:
        if not keep_typed and not unattended:
            taken_back = _under(taken_back, {clash.key: TimeSeries(np.array([clash.time]), np.array([np.nan]))})
        elif clash.is_whole_day:
            days[clash.key.quantity].append(clash.time // DAY)
        else:
            times[clash.key].append(clash.time)
    given, declined = _split(_under(taken_back, news), days, times)
    return Change(given, repeated if unattended else overlaid(repeated, declined), tuple(clashes))


def _is_outranked(clash: Clash) -> bool:
    """Whether it was typed with no time of day, and can stay beside the timed readings that stand before it."""
    return clash.is_whole_day and not clash.time % DAY and QUANTITIES[clash.key.quantity].summary is Summary.LAST


def _rounding(key: SeriesKey) -> float:
    """By how much a typed value may differ from a file's, as it is typed and shown with fewer decimals."""
    return SAME + (0.005 if LEVEL.unit in QUANTITIES[key.quantity].units else 0.05)


def _as_typed(news: Observations, held: Held) -> dict[SeriesKey, list[int]]:
    """The times at which the file only gives a typed value with more decimals."""
    apart = {key: np.abs(news.get(key, NOTHING).at(typed.times) - typed.values) for key, typed in held.typed.items()}
    near = {key: held.typed[key].times[(each > SAME) & (each <= _rounding(key))] for key, each in apart.items()}
    return {key: times.tolist() for key, times in near.items() if len(times)}


def _under(first: Observations, second: Observations) -> Observations:
    """Both, with their NaNs kept."""
    return {key: latest([first.get(key, NOTHING), second.get(key, NOTHING)])[0] for key in first | second}


def _split(
    observations: Observations, days: dict[str, list[int]], times: dict[SeriesKey, list[int]]
) -> tuple[Observations, Observations]:
    """The others, and those on these days of a quantity or at these times of a series."""
    if not days and not times:
        return observations, {}
    is_named = {
        key: np.isin(series.days, days.get(key.quantity, [])) | np.isin(series.times, times.get(key, []))
        for key, series in observations.items()
    }
    others = {key: series[~is_named[key]] for key, series in observations.items()}
    return nonempty(others), nonempty({key: series[is_named[key]] for key, series in observations.items()})


def _day_values(observations: Observations, name: str, totals: Totals, days: np.ndarray) -> np.ndarray:
    """A quantity's value on these days; NaN where it is unknown, or rests on only part of the day."""
    table = days_of({key: series for key, series in observations.items() if key.quantity == name}, totals).table
    whole = table[name].to_numpy() + np.where(table[QUANTITIES[name].part] > 0, np.nan, 0)
    return TimeSeries(day_numbers(table), whole).at(days)


def _parts_of(observations: Observations, name: str) -> Observations:
    return {key: series for key, series in observations.items() if key.quantity == name and key.name}


def _corrected_days(news: Observations, held: Held, totals: Totals) -> dict[str, list[int]]:
    """Days on which stations only repeat a value for the whole dam that a file gave and that was then typed over."""
    corrected = {}
    for key, typed in held.typed.items():
        if not key.name and key in held.from_files and (parts := _parts_of(news, key.quantity)):
            now, before = (_day_values(each, key.quantity, totals, typed.days) for each in (parts, held.from_files))
            corrected[key.quantity] = typed.days[np.abs(now - before) <= SAME].tolist()
    return corrected


def _superseded(news: Observations, held: Held, totals: Totals) -> Iterator[tuple[SeriesKey, TimeSeries]]:
    """Values that sum up a day or the dam, where the news completes the single readings and these come to another.

    Each is given at its own time, but with what the single readings come to.
    """
    for key, old in held.in_force.items():
        quantity = QUANTITIES[key.quantity]
        if quantity.forecast_of or not key.is_reading:
            continue
        if not key.name and (finer := _parts_of(news, key.quantity)):
            rest, sums = _parts_of(held.in_force, key.quantity), old
        elif quantity.summary is not Summary.LAST and key in news:
            finer = {key: news[key][news[key].times % DAY > 0]}
            rest, sums = {key: old[old.times % DAY > 0]}, old[old.times % DAY == 0]
        else:
            continue
        sums = sums[np.isin(sums.days, np.concatenate([series.days for series in finer.values()]))]
        if len(sums):
            filed = _day_values(overlaid(rest, finer), key.quantity, totals, sums.days)
            so_far = {key: old} | (overlaid(rest, finer) if not key.name else {})
            kept = _day_values(so_far, key.quantity, totals, sums.days)
            yield key, TimeSeries(sums.times, filed)[~np.isnan(filed) & ~(np.abs(filed - kept) <= SAME)]


def _clashes(news: Observations, superseded: Observations, held: Held) -> Iterator[Clash]:
    for key, series in held.typed.items():
        typed, filed = series.known(), news.get(key, NOTHING)
        at_same_time, of_day = filed.at(typed.times), superseded.get(key, NOTHING).at(typed.times)
        if not QUANTITIES[key.quantity].forecast_of:
            of_day = np.where(np.isnan(of_day), _for_same_moment(typed, filed, QUANTITIES[key.quantity]), of_day)
        other = np.where(np.isnan(of_day), at_same_time, of_day)
        for at in np.flatnonzero(np.abs(other - typed.values) > _rounding(key)):
            yield Clash(key, int(typed.times[at]), float(typed.values[at]), float(other[at]), not np.isnan(of_day[at]))


def _for_same_moment(typed: TimeSeries, filed: TimeSeries, quantity: Quantity) -> np.ndarray:
    """A value with no time of day speaks for the same moment as the day's timed ones. NaN where the file has none."""
    is_timed = typed.times % DAY > 0
    if quantity.summary is not Summary.LAST:
        return np.where(is_timed, filed.at(typed.days * DAY), np.nan)
    last = filed[np.diff(filed.days, append=np.inf) > 0]
    last_is_timed = TimeSeries(last.days, last.times % DAY).at(typed.days) > 0
    return np.where(is_timed != last_is_timed, TimeSeries(last.days, last.values).at(typed.days), np.nan)
