"""How far a forecast is believed: a general prior, corrected by how the dam's kept forecasts turned out."""

from typing import NamedTuple

import numpy as np

from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.inflow.leads import LONGEST_HORIZON, with_now
from damcbr.dam.inflow.moments import Flows
from damcbr.dam.regression import solve_signed

_DAYS = np.arange(LONGEST_HORIZON // 24) + 0.5  # the middle of each day ahead
_SKILL_DAYS = 20  # a forecast's share fades with this time
_SPREADS = {"rain": 0.5 + 0.15 * np.sqrt(_DAYS), "inflow": 0.1 + 0.25 * np.sqrt(_DAYS)}
_PRIOR_DAYS = 10  # of ordinary flow or rain, which weigh as much as the prior
_MOST_ISSUES = 365
_PARTS = 4  # of a day; a forecast is compared with those that it covers


class Trust(NamedTuple):
    """A member is `forecast` times the forecast, with an error, plus `precedent` times what it would be without."""

    forecast: np.ndarray
    precedent: np.ndarray
    spread: np.ndarray  # of the logarithm of the amount

    def at(self, edges: np.ndarray) -> "Trust":
        """From a value for each day ahead to one for each lead interval."""
        middles = (edges + with_now(edges)[:-1]) / 2
        return Trust(*(np.interp(middles / 24, _DAYS, by_day) for by_day in self))


def trust_in(quantity: str, kept: Forecasts, flows: Flows) -> Trust:
    """The trust in forecasts of "rain" or "inflow", for each day ahead."""
    believed = np.exp(-_DAYS / _SKILL_DAYS)
    prior = np.array([believed, 1 - believed, _SPREADS[quantity]])
    issued = _judged_issues(kept.issue_times(quantity), flows.hours)
    usual = flows.climate.rain if quantity == "rain" else flows.climate.inflow
    if not len(issued) or not usual:
        return Trust(*prior)

    edges = np.arange(1, _PARTS * len(_DAYS) + 1) * 24 / _PARTS
    said = kept.expected(quantity, issued, issued, edges, members=10).mean(axis=1)
    if quantity == "rain":
        said, came = said * _PARTS / 24, flows.rain.means(issued[:, None] + with_now(edges))
        plain = np.full(said.shape, usual)
    else:
        came = flows.inflow.means(issued[:, None] + with_now(edges))
        plain = np.broadcast_to(flows.inflow.means(issued[:, None] + [-24, 0]), said.shape)
    series = np.maximum([said, plain, came], 0) / usual
    known = np.isfinite(series).all(axis=0)
    by_day = np.where(known, series, 0).reshape(3, len(issued), len(_DAYS), _PARTS).mean(axis=-1)
    return Trust(*np.transpose([_judged(by_day[..., day], prior[:, day]) for day in range(len(_DAYS))]))


def _judged_issues(times: np.ndarray, hours: np.ndarray) -> np.ndarray:
    """The latest issues within the record, at most one a day."""
    times = times[(times >= hours[0]) & (times < hours[-1])] if len(hours) else times[:0]
    _, firsts = np.unique((times - times[:1]) // 24, return_index=True)
    return times[firsts][-_MOST_ISSUES:]


def _judged(days: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The three numbers of a Trust for one day ahead. The amounts are in usual days."""
    said, plain, came = days  # `plain` is the guess without a forecast
    terms, both = np.array([said, plain]), np.ones(2, bool)
    weighted = terms / (said + plain + 1)
    gram, moment = weighted @ terms.T + _PRIOR_DAYS * np.eye(2), weighted @ came + _PRIOR_DAYS * prior[:2]
    shares = solve_signed(gram, moment, both, both)
    # The band is for floods, so a day counts by its size.
    fitted = shares @ terms
    misses, sizes = np.log((came + 1) / (fitted + 1)), (came + fitted) / 2
    variance = (sizes @ misses**2 + _PRIOR_DAYS * prior[2] ** 2) / (sizes.sum() + _PRIOR_DAYS)
    return np.append(shares, np.sqrt(variance))
