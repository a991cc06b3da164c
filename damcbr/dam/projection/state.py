"""What is known on each morning, split into what was known before the reading and what the reading adds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.dam.projection.hydraulics import HM3_A_DAY, FlowTiming
from damcbr.dam.projection.physics import Physics
from damcbr.dam.projection.releases import Releases
from damcbr.dam.projection.series import Rows, Series, change, earlier, known, latest, otherwise, recent

SOIL_SPAN = 30  # days
_GAUGE_STEP = 0.002  # m; about what a gauge can tell


@dataclass(frozen=True, eq=False)
class State(Rows):
    """For each row. Water is counted in m³/s; where it cannot be balanced, in metres of rise a day."""

    # The reading
    level: np.ndarray
    rain: np.ndarray
    inflow: np.ndarray
    # Before it
    steady_store: np.ndarray  # what the pool would hold now, had nothing come in since yesterday
    last_inflow: np.ndarray
    base_inflow: np.ndarray
    usual_inflow: np.ndarray  # its size over the long run; above 0
    usual_rain: np.ndarray
    soil: np.ndarray  # the rain that the ground held, mm
    headroom: np.ndarray  # from 0 at the top of the pool's range to 1 well below it
    gates: np.ndarray
    signs: np.ndarray  # (row, sign): these foretell the inflow, with weights of either sign
    unrest: np.ndarray  # (row, measure): what makes the next days harder to foretell
    likeness: np.ndarray  # (row, attribute): what precedents are found by
    season: np.ndarray


class Balance:
    """The water that came in on each day of a stretch of the record, and each morning's state."""

    def __init__(self, series: Series, physics: Physics) -> None:
        self.series, self.physics = series, physics
        self.releases = Releases.of(series, physics)
        self.store = self.stored(series.level)
        released = at_reading = np.zeros(len(series))
        if physics.balanced:
            released = at_reading = self.releases.since_last.outflow
            if physics.timing.flows == FlowTiming.SPOT:
                at_reading = self.releases.at_reading.outflow
        self.came = change(self.store) + released
        self.state = self._state(earlier(self.store) - at_reading)

    def stored(self, level: np.ndarray) -> np.ndarray:
        """In days of 1 m³/s; without a balance, the level itself."""
        return self.physics.balanced_pool().storage(level) / HM3_A_DAY if self.physics.balanced else level

    def inflows(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        """Today's inflow by the record and by the balance. Each stands in for the other."""
        by_balance = self.stored(state.level) - state.steady_store
        recorded = otherwise(state.inflow, otherwise(by_balance, state.last_inflow))
        return recorded, otherwise(by_balance, recorded)

    def _state(self, steady_store: np.ndarray) -> State:
        series, balanced = self.series, self.physics.balanced
        recorded = series.inflow if balanced else np.full(len(series), np.nan)
        past = earlier(otherwise(recorded, self.came))
        week, month = recent(past, 7), recent(past, 30)
        last = otherwise(past, week)
        first_level = known(series.level)[:1].sum()
        per_metre = float(np.diff(self.stored(first_level + np.array([0.0, 1.0])))[0])
        usual = recent(np.abs(past), 365) + _GAUGE_STEP * per_metre

        rain = earlier(series.rain)
        month_rain, week_rain = recent(rain, SOIL_SPAN), recent(rain, 5)
        usual_rain = recent(rain, 365) + 0.1
        rain = otherwise(rain, week_rain)
        jerk = np.abs(change(earlier(self.came)))
        recent_jerk = recent(jerk, 10)
        sine, cosine = np.sin(series.season), np.cos(series.season)
        gates = otherwise(self.releases.at_reading.gates, 0.0)

        signs = [last, otherwise(earlier(last), 0.0), week, month, usual, usual * sine, usual * cosine]
        signs += [usual * rain / usual_rain, usual * week_rain / usual_rain]
        if balanced:
            signs += [recent(earlier(self.came - recorded), 15)]
        headroom = np.ones(len(series))
        if not self.physics.has_outflow or not balanced:
            # Unrecorded releases are part of the net inflow, and they follow the level.
            store = earlier(latest(self.store))
            top = otherwise(_two_year_top(store) - store, 0.0)
            headroom = 1 - np.exp(-np.maximum(top, 0) / (6 * usual))
            spilling = np.minimum(gates, 1)
            above = [otherwise(store - recent(store, span), 0.0) for span in (5, 15, 60)]
            signs += [*above, above[1] * spilling, top, usual * headroom, usual * gates]
            signs += [usual * recent(spilling, 10), last * headroom, last * spilling]

        likeness = [np.arcsinh(2 * week / usual), np.log1p(week_rain / usual_rain), np.log1p(month_rain / usual_rain)]
        return State(
            level=series.level,
            rain=series.rain,
            inflow=recorded,
            steady_store=steady_store,
            last_inflow=last,
            base_inflow=week,
            usual_inflow=usual,
            usual_rain=usual_rain,
            soil=month_rain * (SOIL_SPAN + 1) / 2,
            headroom=headroom,
            gates=gates,
            signs=np.array(signs).T,
            unrest=np.array([usual, recent_jerk, recent(jerk, 40), np.abs(last)]).T,
            likeness=np.array([*likeness, 1.5 * sine, 1.5 * cosine]).T,
            season=series.season,
        )


def _two_year_top(store: np.ndarray) -> np.ndarray:
    lasting = np.fmin(store, np.fmin(earlier(store), earlier(store, 2)))  # a mistyped level sets no mark
    return pd.Series(lasting).rolling(730, min_periods=1).max().to_numpy()
