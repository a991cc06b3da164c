"""Forecasts of rain or inflow: which were known on a day, and how far to trust them."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from damcbr.errors import InputError
from damcbr.notices import Code, Notice

MAX_DAYS = 14
MEMBERS = 50
OLD_FORECAST = 1  # days from its issue to the reading; an older one is marked
DROPPED_FORECAST = 3  # and one older than this is not used

_DAY = 86_400  # seconds
_PRIOR_DAYS = 30  # the default counts as this many forecasts
_PRIOR_STORMS = 10
_HEAVY = 2.0  # times the mean; the spread is learned from forecasts above this


@dataclass(frozen=True, eq=False)
class Forecast:
    """Amounts for the days that follow, as (lead) or (row, lead). NaN, and any day beyond the last, is unknown."""

    rain: ArrayLike | None = None  # mm
    inflow: ArrayLike | None = None  # m³/s; where both are given, this one counts
    certain: bool = False  # a scenario, or what really came: neither corrected nor widened
    issued: np.ndarray | None = None  # for each row, when its newest kept forecast was issued; else NaT

    def __post_init__(self) -> None:
        for name, least in (("rain", 0.0), ("inflow", -np.inf)):
            amounts = np.atleast_1d(np.asarray(getattr(self, name), float))
            if (wrong := (amounts < least) | np.isinf(amounts)).any():
                day, amount = wrong.argmax() % amounts.shape[-1] + 1, amounts[wrong][0]
                raise InputError(f"The {name} on day {day} of the forecast is {amount:g}. Give 0 or more.")

    def amounts(self, quantity: str, rows: int, leads: int) -> np.ndarray:
        amounts = np.full((rows, leads), np.nan)
        if (given := getattr(self, quantity)) is not None:
            given = np.atleast_1d(np.asarray(given, float))[..., :leads]
            amounts[:, : given.shape[-1]] = given
        return amounts

    def notices(self, day: pd.Timestamp) -> tuple[Notice, ...]:
        """For the forecast of one row, which is dated `day`."""
        if self.issued is None or np.isnat(self.issued[0]):
            return ()
        issued = pd.Timestamp(self.issued[0]).normalize()
        return (Notice(Code.OLD_FORECAST, issued=issued.date()),) if (day - issued).days > OLD_FORECAST else ()


class KeptForecasts:
    """One quantity's forecasts, ordered by the row that they are for and then by their time of issue."""

    def __init__(self, forecasts: pd.DataFrame | None, quantity: str, first_day: pd.Timestamp) -> None:
        self._rows, self._issued, self._values = np.empty(0, int), np.empty(0, int), np.empty(0)
        if forecasts is not None and len(forecasts):
            kept = forecasts[(forecasts["quantity"] == quantity) & forecasts["value"].notna()]
            rows, issued = seconds_since(first_day, kept["date"]) // _DAY, seconds_since(first_day, kept["issued"])
            order = np.lexsort((issued, rows))
            self._rows, self._issued, self._values = rows[order], issued[order], kept["value"].to_numpy(float)[order]
        self._keys = _keys(self._rows, self._issued)

    def known(self, rows: np.ndarray, leads: int, asked: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The newest amounts issued by the time `asked`, and when, as (row, lead). Times are in seconds."""
        wanted = rows[:, None] + np.arange(1, leads + 1)
        if not len(self._keys):
            return np.full(wanted.shape, np.nan), np.full(wanted.shape, np.nan)
        asked = (rows * _DAY if asked is None else asked)[:, None]
        found = np.searchsorted(self._keys, _keys(wanted, asked), side="right") - 1
        fresh = asked // _DAY - self._issued[found] // _DAY <= DROPPED_FORECAST
        usable = (found >= 0) & (self._rows[found] == wanted) & fresh
        return np.where(usable, self._values[found], np.nan), np.where(usable, self._issued[found], np.nan)


def seconds_since(first_day: pd.Timestamp, times: ArrayLike) -> np.ndarray:
    return (np.asarray(times, "datetime64[s]") - first_day.to_datetime64().astype("datetime64[s]")).astype(np.int64)


def _keys(rows: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return rows.astype(np.int64) * 2**36 + seconds


@dataclass(frozen=True)
class Trust:
    """At one lead, what comes is `gain` × the forecast × a log-normal factor, plus `missed` × a precedent's amount."""

    gain: float
    missed: float
    spread: float  # of the factor's logarithm; its mean is 1
    forecasts: int = 0  # that it was learned from

    def members(self, forecast: np.ndarray, precedents: np.ndarray, lead: int) -> np.ndarray:
        """From (row) and (row, member). No member falls as the forecast rises."""
        factors = np.exp(self.spread * NORMAL_SCORES[lead] - self.spread**2 / 2)
        return self.gain * forecast[:, None] * factors + self.missed * precedents

    def updated(self, forecast: np.ndarray, usual: np.ndarray, came: np.ndarray) -> "Trust":
        """Learn from earlier forecasts. `usual` is what the precedents would have given on those days."""
        both = np.isfinite(forecast + came)
        terms, came = np.array([forecast[both], usual[both]]), came[both]
        if not len(came) or (size := np.abs(came).mean()) == 0:
            return self
        # Errors grow with the amount, so a weight that falls with it keeps one storm from deciding.
        weighted = terms / (size + np.abs(terms).sum(axis=0))
        prior = _PRIOR_DAYS * size / 3 * np.eye(2)
        shares = np.linalg.solve(weighted @ terms.T + prior, weighted @ came + prior @ [self.gain, self.missed])
        gain, missed = np.maximum(shares, 0)
        heavy = terms[0] * gain > _HEAVY * size
        expected = np.array([gain, missed]) @ terms[:, heavy]
        variance = ((came[heavy] / expected - 1) ** 2).sum() + _PRIOR_STORMS * np.expm1(self.spread**2)
        spread = np.sqrt(np.log1p(variance / (heavy.sum() + _PRIOR_STORMS)))
        return Trust(float(gain), float(missed), float(spread), len(came))


AS_GIVEN = Trust(1.0, 0.0, 0.0)


def default_trust(quantity: str, lead: int) -> Trust:
    """Before a dam has kept any forecasts. Leads count from 0."""
    if quantity == "inflow":
        return Trust(1.05, 0.0, min(0.25 + 0.05 * lead, 0.7))
    return Trust(1.1 * 0.95**lead, min(0.2 + 0.08 * lead, 1.0), min(0.55 + 0.07 * lead, 1.0))


def persistence(lead: int) -> Trust:
    """With no forecast, today's rain stands in for a poor one."""
    return Trust(0.3 * 0.5**lead, 1 - 0.3 * 0.5**lead, 1.0)


def _normal_scores() -> np.ndarray:
    """Evenly spread normal values as (lead, member), in an order that changes gradually from lead to lead."""
    scores = np.array([NormalDist().inv_cdf((member + 0.5) / MEMBERS) for member in range(MEMBERS)])
    draws = np.random.RandomState(0).standard_normal((MAX_DAYS, MEMBERS))  # this generator's stream never changes
    for lead in range(1, MAX_DAYS):
        draws[lead] += 0.4 * draws[lead - 1]
    return scores[draws.argsort(axis=1).argsort(axis=1)]


NORMAL_SCORES = _normal_scores()
