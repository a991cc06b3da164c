"""What is known on each morning, split into what was known before the reading and what the reading adds."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from damcbr.dam.arrays import Rows, change, earlier, known, latest, otherwise
from damcbr.dam.projection.hydraulics import HM3_A_DAY, FlowTiming
from damcbr.dam.projection.physics import Physics
from damcbr.dam.projection.releases import Releases
from damcbr.dam.projection.series import Series, fading_mean, recent, zero_where_not_kept

SOIL_SPAN, TOPSOIL_SPAN = 30, 5  # days
_GAUGE_STEP = 0.002  # m; about what a gauge can tell
_DRIZZLE = 0.1  # mm a day
_SPIKE = 10  # times the usual inflow
_NEAR_THE_TOP = 6  # days of the usual inflow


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
    base_inflow: np.ndarray  # over the last week
    usual_inflow: np.ndarray  # its size over the long run; above 0
    roughness: np.ndarray  # how much it has changed from day to day of late
    usual_rain: np.ndarray
    soil: np.ndarray  # the rain that the ground held, mm
    topsoil: np.ndarray
    room: np.ndarray  # under the top of the pool's range, up to a few days of the usual inflow
    headroom: np.ndarray  # from 0 at the top of the pool's range to 1 well below it
    gates: np.ndarray
    season: np.ndarray
    signs: np.ndarray  # (row, sign): these foretell the inflow, with weights of either sign
    unrest: np.ndarray  # (row, measure): what makes the next days harder to foretell; the first is never 0
    likeness: np.ndarray  # (row, attribute): what precedents are found by

    def begun(self, yesterday: "State", share: float) -> "State":
        """For a reading only this share of a day after yesterday's last: most of its 24 hours are still yesterday's."""
        mixed = {
            name: otherwise(share * own + (1 - share) * getattr(yesterday, name), own)
            for name, own in vars(self).items()
            if name not in ("level", "rain", "inflow", "season")
        }
        left = (1 - share) * yesterday.rain
        rain = otherwise(self.rain + otherwise(left, 0.0), left if share < 0.5 else np.nan)
        return replace(self, rain=rain, **mixed)


class Balance:
    """The water that came in on each day of a stretch of the record, and each morning's state."""

    def __init__(self, series: Series, physics: Physics, releases: Releases) -> None:
        self.series, self.physics, self.releases = series, physics, releases
        self._store = self._stored(series.level)
        released = at_reading = np.zeros(len(series))
        if physics.balanced:
            released = at_reading = self.releases.since_last.outflow
            if physics.timing.flows == FlowTiming.SPOT:
                at_reading = self.releases.at_reading.outflow
        self.came = change(self._store) + released
        self.state = self._state(earlier(self._store) - at_reading)

    def inflows(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        """Today's inflow by the record and by the balance. Each stands in for the other."""
        by_balance = self._stored(state.level) - state.steady_store
        recorded = otherwise(state.inflow, otherwise(by_balance, state.last_inflow))
        return recorded, otherwise(by_balance, recorded)

    def with_at_least(self, state: State, inflow: np.ndarray) -> State:
        """The state in which this much comes in today, by the record and by the balance alike, unless more does."""
        steady_store = np.fmin(state.steady_store, self._stored(state.level) - inflow)
        return replace(state, inflow=np.fmax(self.inflows(state)[0], inflow), steady_store=steady_store)

    def surge(self, state: State) -> np.ndarray:
        """How much more comes in today than did yesterday."""
        return np.maximum(self.inflows(state)[0] - np.maximum(state.last_inflow, 0), 0)

    @property
    def water_in_a_metre(self) -> float:
        """At the first level on record, so that no later row changes it."""
        return float(np.diff(self._stored(known(self.series.level)[:1].sum() + np.array([0.0, 1.0])))[0])

    def _stored(self, level: np.ndarray) -> np.ndarray:
        """In days of 1 m³/s; without a balance, the level itself."""
        return self.physics.balanced_pool().storage(level) / HM3_A_DAY if self.physics.balanced else level

    def _state(self, steady_store: np.ndarray) -> State:
        series, balanced = self.series, self.physics.balanced
        recorded = series.inflow if balanced else np.full(len(series), np.nan)
        # A mistyped level shows only at the next reading, so the long means end a day earlier and leave it out.
        came = without_mistyped(self.came)
        settled, jerk = earlier(otherwise(recorded, came), 2), np.abs(change(earlier(came, 2)))
        week, month = recent(settled, 7), recent(settled, 30)
        last = otherwise(earlier(otherwise(recorded, self.came)), week)
        usual = recent(np.abs(settled), 365) + _GAUGE_STEP * self.water_in_a_metre
        week += (last - week) / 4
        roughness = recent(jerk, 10)
        roughness += otherwise(np.abs(change(earlier(self.came))) - roughness, 0.0) / 5

        rain = zero_where_not_kept(series.rain)
        week_rain, month_rain, usual_rain = (recent(earlier(rain), span) for span in (TOPSOIL_SPAN, SOIL_SPAN, 365))
        wet_day, wet_week, wet_month = (
            amount / (usual_rain + _DRIZZLE) for amount in (otherwise(earlier(rain), week_rain), week_rain, month_rain)
        )
        sine, cosine = np.sin(series.season), np.cos(series.season)
        gates = otherwise(self.releases.at_reading.gates, 0.0)

        signs = [last, otherwise(settled, week), week, month, usual]
        signs += [usual * factor for factor in (sine, cosine, wet_day, wet_week)]
        if balanced:
            signs += [recent(earlier(came - recorded, 2), 15)]  # what evaporates or goes unmeasured
        room, headroom = _NEAR_THE_TOP * usual, np.ones(len(series))
        if not (balanced and self.physics.has_outflow):
            # Unrecorded releases are part of the net inflow, and they follow the level.
            store, believed = (
                earlier(latest(self._store)),
                earlier(np.where(mistyped(self.came), np.nan, self._store), 2),
            )
            room = np.minimum(otherwise(_recent_top(store) - store, 0.0), 2 * _NEAR_THE_TOP * usual)
            headroom = 1 - np.exp(-np.maximum(room, 0) / (_NEAR_THE_TOP * usual))
            spilling = np.minimum(gates, 1)
            above = [otherwise(store - fading_mean(believed, span), 0.0) for span in (5, 15, 60)]
            signs += [*above, room, usual * headroom, last * headroom]
            signs += [above[1] * spilling, usual * gates, usual * recent(spilling, 10), last * spilling]

        trend = np.arcsinh(3 * (last - week) / (np.abs(week) + usual / 10))
        likeness = [np.arcsinh(2 * week / usual), 0.7 * trend, np.log1p(wet_week), np.log1p(wet_month), sine, cosine]
        return State(
            level=series.level,
            rain=rain,
            inflow=recorded,
            steady_store=steady_store,
            last_inflow=last,
            base_inflow=week,
            usual_inflow=usual,
            roughness=roughness,
            usual_rain=usual_rain,
            soil=month_rain * (SOIL_SPAN + 1) / 2,
            topsoil=week_rain * (TOPSOIL_SPAN + 1) / 2,
            room=room,
            headroom=headroom,
            gates=gates,
            season=series.season,
            signs=np.array(signs).T,
            unrest=np.array([usual, roughness, recent(jerk, 40), np.abs(last)]).T,
            likeness=np.array(likeness).T,
        )


def mistyped(came: np.ndarray) -> np.ndarray:
    """The rows whose level jumped by far more than is usual, and came back on the next row."""
    back = np.append(came[1:], np.nan)
    jump = np.minimum(np.abs(came), np.abs(back))
    return (jump > _SPIKE * fading_mean(np.abs(earlier(came)), 365)) & (np.abs(came + back) < jump / 2)


def without_mistyped(came: np.ndarray) -> np.ndarray:
    """NaN on each such row and on the next, as both were worked out from the wrong level."""
    doubted = mistyped(came)
    return np.where(doubted | (earlier(doubted) == 1), np.nan, came)


def _recent_top(store: np.ndarray) -> np.ndarray:
    """The most in two years that lasted for three days, so that a mistyped level sets no mark."""
    lasting = np.fmin(store, np.fmin(earlier(store), earlier(store, 2)))
    return pd.Series(lasting).rolling(730, min_periods=1).max().to_numpy()
