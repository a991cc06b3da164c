"""A dam's hours as a problem: the mean inflow of the next twelve hours, in m³/s, from the most similar hours."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from damcbr.cbr import DEFAULT_INDEX, index_class, make_index
from damcbr.dam.arrays import latest
from damcbr.dam.history.history import DAY, History
from damcbr.dam.inflow.leads import lead_edges
from damcbr.dam.inflow.moments import Flows
from damcbr.dam.inflow.predictors import Predictors
from damcbr.dam.inflow.windows import windows_for
from damcbr.dam.precedents.cases import own_limits, relative_change
from damcbr.dam.precedents.retrieve import fitted_on
from damcbr.dam.record import Record
from damcbr.dam.water import catchment_of
from damcbr.errors import InputError
from damcbr.evaluation import LEAD_HOURS, peers
from damcbr.evaluation.problem import Predictions, Problem, Workload
from damcbr.evaluation.progress import Tick
from damcbr.evaluation.study import Method, scaled_limits

if TYPE_CHECKING:
    from damcbr.cbr.index import Index, Search

_KNOWN_SHARE = 0.9  # of the lead, for an hour to be a case
_LONGEST_STEP = 6  # hours since the row before
_FEWEST_CASES = 200
_MOST_WALKED = 20_000  # hours; each index must answer them all
_OWN_K = {"paper": 5, "adaptive": 20}


class HourlyProblem(Problem):
    """The cases have the attributes by which the futures' precedents are found."""

    baseline_name = "the inflow stays"
    labels = events = None
    block_rows = 7 * 24  # about one flood

    def __init__(self, name: str, record: Record) -> None:
        catchment = catchment_of(record.water.in_hindsight)
        flows = Flows(catchment)
        volume, known = (sums[:, 0] for sums in flows.inflow.sums(catchment.hours[:, None] + [0, LEAD_HOURS]))
        is_case = np.isfinite(catchment.inflow) & (flows.steps <= _LONGEST_STEP) & (known >= _KNOWN_SHARE * LEAD_HOURS)
        rows = np.flatnonzero(is_case)
        rows = rows[np.diff(catchment.hours[rows] // 1, prepend=-np.inf) > 0]  # one an hour
        if len(rows) < _FEWEST_CASES:
            raise InputError(
                f"{name}: a comparison on hourly cases needs at least {_FEWEST_CASES} hours with an inflow that is "
                f"recorded or can be worked out, but there are {len(rows)}. Import hourly readings."
            )
        self.name, self._settings, self.hours = name, record.settings, catchment.hours[rows]
        self.actual, self.warm_up = volume[rows] / known[rows], len(rows) // 10
        climate = Flows(catchment[: rows[self.warm_up]]).climate
        windows = windows_for(tuple(lead_edges(1).tolist()))
        predictors = Predictors(flows.moments(rows, windows, climate), windows)
        self._vectors = np.column_stack([predictors.shape, predictors.size()])
        self._keys = _hash_keys(record.history, flows, rows)
        self._now, self._flow, self._floor = catchment.inflow[rows], predictors.flow, predictors.floor
        self._growth = (self.actual + self._floor) / (self._flow + self._floor)
        # How many cases have had their sequel by each hour.
        self._ended = np.searchsorted(self.hours + LEAD_HOURS, self.hours, side="right")

    @property
    def walked_rows(self) -> np.ndarray:
        rows = np.arange(self.warm_up, len(self.actual))
        return rows[:: -(-len(rows) // _MOST_WALKED)]

    def walk_forward(self, method: Method, tick: Tick) -> Predictions:
        rows, parts = self.walked_rows, []
        schedule = fitted_on(self._ended[rows])
        for point in np.unique(schedule):
            tick(point / len(self.actual))
            test = rows[schedule == point]
            index = self._index(method, np.arange(point), np.arange(self._ended[test[-1]]))
            search = index.search(self._vectors[test], self._k(method), self._ended[test], keys=self._keys[test])
            parts.append(self._foreseen(method, test, np.arange(len(index)), search))
        return Predictions.joined(parts)

    def predict(self, method: Method, test: np.ndarray | None) -> Predictions:
        train, rows = self.split(test)
        own = rows if test is None else None
        index = self._index(method, train, train)
        search = index.search(self._vectors[rows], self._k(method), keys=self._keys[rows], without=own)
        return self._foreseen(method, rows, train, search)

    def ask_peer(self, peer: str, train: np.ndarray, test: np.ndarray, seed: int) -> Predictions:
        if train[-1] < test[0]:  # walking forward, the last cases have not had their sequel yet
            train = train[: self._ended[test[0]]]
        growth = peers.numbers(peer, self._vectors[train], self._growth[train], self._vectors[test], seed)
        return Predictions(test, self._grown(test, growth), None, np.zeros(len(test), bool))

    def baseline(self, test: np.ndarray | None) -> Predictions:
        rows = np.arange(len(self.actual)) if test is None else test
        return Predictions(rows, self._now[rows], None, np.zeros(len(rows), bool))

    def baseline_walking(self) -> Predictions:
        return self.baseline(self.walked_rows)

    def workload(self, method: Method) -> Workload:
        name, options = self._index_options(method, np.arange(len(self.actual)))
        new_index = partial(make_index, name, **options)
        return Workload(new_index, self._vectors, self._keys, None, "euclidean", self._k(method))

    def _k(self, method: Method) -> int:
        return method.k or _OWN_K[method.model]

    def _index_options(self, method: Method, learned: np.ndarray) -> tuple[str, dict[str, Any]]:
        name = method.index or DEFAULT_INDEX
        if index_class(name).needs_keys:
            own = self._settings.bucket_limits(own_limits(self._keys[learned]))
            return name, {"limits": scaled_limits(own, method.bucket_limits)}
        if index_class(name).cuts_intervals:
            ranges = self._vectors[learned].min(axis=0), self._vectors[learned].max(axis=0)
            return name, {"intervals": method.intervals or self._settings.intervals, "ranges": ranges}
        return name, {}

    def _index(self, method: Method, learned: np.ndarray, cases: np.ndarray) -> "Index":
        """The index of these cases, whose limits and ranges come from the `learned` ones."""
        name, options = self._index_options(method, learned)
        return make_index(name, **options).fit(self._vectors[cases], keys=self._keys[cases])

    def _foreseen(self, method: Method, rows: np.ndarray, cases: np.ndarray, search: "Search") -> Predictions:
        """`paper` takes the mean of what followed; `adaptive` scales each precedent to now, and takes the median."""
        found, is_missing = cases[search.ids], search.ids < 0
        if method.model == "paper":
            inflow = np.nanmean(np.where(is_missing, np.nan, self.actual[found]), axis=1)
        else:
            inflow = self._grown(rows, np.nanmedian(np.where(is_missing, np.nan, self._growth[found]), axis=1))
        return Predictions(rows, inflow, None, search.reused)

    def _grown(self, rows: np.ndarray, growth: np.ndarray) -> np.ndarray:
        return (self._flow[rows] + self._floor[rows]) * growth - self._floor[rows]


def _hash_keys(history: History, flows: Flows, rows: np.ndarray) -> np.ndarray:
    """The paper's keys at these rows: the mean daily rain of the last two days, and the ΔWL of the last 24 hours."""
    hours, level = history.hours[rows], latest(history.level)
    rain = DAY * flows.rain.means(hours[:, None] + [-2 * DAY, 0])[:, 0]
    rise = level[rows] - level[history.row_at(hours - DAY).clip(min=0)]
    return np.column_stack([rain, relative_change(level[rows], rise)])
