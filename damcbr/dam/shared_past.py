"""The work on one record that holds for another, which has more, fewer or other readings, or other settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from damcbr.dam.history.building import history_anew_from, history_of, moves_as_rows
from damcbr.dam.history.history import DAY, History, hours_of
from damcbr.dam.inflow.forecasts import Forecasts
from damcbr.dam.operations.moves import Move
from damcbr.dam.water import Fit, Water
from damcbr.quantities import RAIN
from damcbr.series.calendar import REACH
from damcbr.series.daily import Days, days_anew_from, days_of, since, usable_series
from damcbr.series.merging import first_day_unlike
from damcbr.series.quality import Readings, Vouched
from damcbr.series.totals import Steps, running_totals, steps_after
from damcbr.telemetry import observations as given
from damcbr.telemetry.observations import Observations, SeriesKey

Totals = frozenset[SeriesKey]


@dataclass(frozen=True, eq=False)
class SharedPast:
    """Each part holds up to its end, and is None if it was never worked out. What it gives equals a fresh start."""

    steps: Steps | None = None  # of the record that builds on it
    days: Days | None = None
    history: History | None = None
    water: Water | None = None  # of that history
    kept: Callable[[bool], Forecasts] | None = None  # as `Water` takes the forecasts
    days_end: float = np.inf  # these two are the number of the first day that may differ
    history_end: float = np.inf
    fits_end: float = np.inf  # hours since 1970, at which the moves or the forecasts part

    def after_change(self, before: Observations, after: Observations, day: float) -> "SharedPast":
        """What still holds once the observations have changed, on this day and later."""
        if day == np.inf:
            return self
        if day == -np.inf or self.steps is None or _gates_in(before) != _gates_in(after):
            return self._fits_alone()
        if self.history is not None and not self.history.is_timed.any():  # so few rows are sooner made than joined
            return self._fits_alone()
        old, new = (since(each, int(day) - REACH) for each in (before, after))
        steps = steps_after(self.steps, old, new)
        if (totals := running_totals(steps)) != running_totals(self.steps):
            return self._fits_alone()
        # A later reading can show that earlier ones were a gauge's fault, and a flow at 00:00 is the day before's.
        usable = (usable_series(_before(each, int(day) + REACH), totals) for each in (old, new))
        history_end = min(day, first_day_unlike(*usable)) - 1
        return replace(self, steps=steps, days_end=min(self.days_end, day - REACH), history_end=history_end)

    def days_of(self, observations: Observations, totals: Totals) -> Days:
        if self.days is None:
            return days_of(observations, totals)
        if self.days_end == np.inf:
            return self.days
        return days_anew_from(int(self.days_end), self.days, observations, totals)

    def history_of(
        self, readings: Callable[[], Readings], observations: Observations, totals: Totals, vouched: Vouched
    ) -> History:
        history = self.history
        if history is not None and self.history_end < np.inf:
            history = history_anew_from(int(self.history_end), history, readings, observations, totals, vouched)
        return history_of(readings(), observations, totals) if history is None else history

    def fits_for(self, water: Water) -> dict[int, Fit]:
        """The fits that this water would learn again, from the same earlier rows."""
        if (other := self.water) is None or (water.hydraulics, water.has_gates) != (other.hydraulics, other.has_gates):
            return {}
        own, its = water.history, other.history
        same = min(int(np.searchsorted(each.hours, self.history_end * DAY)) for each in (own, its))
        if same <= max(other.fits, default=-1):
            same += own[same:].rows_shared_with(its[same:])
        return {start: fit for start, fit in other.fits.items() if start < same and own.hours[start] <= self.fits_end}

    def _fits_alone(self) -> "SharedPast":
        """Which of them hold is then seen from the rows themselves."""
        return SharedPast(water=self.water, history_end=-np.inf)


def first_move_unlike(moves: tuple[Move, ...], others: tuple[Move, ...]) -> float:
    """The hours since 1970 of the first move that differs between two runs of them."""
    same = next((at for at, pair in enumerate(zip(moves, others, strict=False)) if pair[0] != pair[1]), None)
    same = min(len(moves), len(others)) if same is None else same
    return min((moves_as_rows(each).hours[same] for each in (moves, others) if len(each) > same), default=np.inf)


def first_issue_unlike(forecasts: pd.DataFrame, others: pd.DataFrame) -> float:
    """The hours since 1970 at which the first forecast was issued that only one of two tables has."""
    shorter, longer = sorted((forecasts, others), key=len)
    if shorter is not longer and not shorter.equals(longer.iloc[: len(shorter)]):
        return -np.inf
    return hours_of(longer.issued.iloc[len(shorter)]) if len(longer) > len(shorter) else np.inf


def _gates_in(observations: Observations) -> set[SeriesKey]:
    """A gate that joins the record changes every sum over the gates, however old."""
    return {key for key in observations if key.name and key.quantity != RAIN.name}


def _before(observations: Observations, day: int) -> Observations:
    return {key: series[: series.times.searchsorted(day * given.DAY)] for key, series in observations.items()}
