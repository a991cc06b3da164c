"""The projection from one day, and the limits of what the record can say about a plan."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from damcbr.dam.projection.fitting import fit_latest
from damcbr.dam.projection.hydraulics import Hydraulics
from damcbr.dam.projection.model import Regressions
from damcbr.dam.projection.record import Reach
from damcbr.dam.projection.state import State
from damcbr.errors import InputError

MAX_DAYS = 14
_FEWEST_GATE_MOVES = 10
_CLEAR_GATE_EFFECT = 1.0  # the drop from the usual opening, held three days or more, in usual daily steps


@dataclass(frozen=True, eq=False)
class Outlook:
    """Metres, for each day of the plan. Four outcomes in five lie between `low` and `high`."""

    level: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class Projection:
    """`rain[i]` (mm) and `gates[i]` are what the record would hold i + 1 days after its last row."""

    _model: Regressions
    _today: State
    _record: Reach

    @property
    def gates_effect_known(self) -> bool:
        if self._model.drop_per_gate:
            return True
        drop = self._model.drain(self._today, np.full((1, MAX_DAYS), self._record.usual_opening))[0, 2:].min()
        is_clear = drop > _CLEAR_GATE_EFFECT * self._today.usual_step[0]
        return bool(is_clear and self._record.gate_moves >= _FEWEST_GATE_MOVES)

    def project(self, rain: ArrayLike, gates: ArrayLike) -> Outlook:
        """With `gates` as (plans, days), the outlook has a row for each plan."""
        rain, gates = _checked(rain, gates)
        storms, plans = np.zeros((2, gates.size // len(rain), MAX_DAYS))
        storms[:, : len(rain)], plans[:, : len(rain)] = rain, gates
        levels = self._model.levels(self._today[np.zeros(len(plans), int)], storms, plans)
        return Outlook(*(values[:, : len(rain)].reshape(gates.shape) for values in levels))

    def warnings(self, rain: ArrayLike, gates: ArrayLike) -> tuple[str, ...]:
        rain, gates = _checked(rain, gates)
        found = []
        if not self.gates_effect_known:
            found.append(
                "The record cannot show what the gates do to the level, so do not choose a gate plan by this "
                "projection. Enter the discharge of a gate and the pool's area."
            )
        elif self._record.most_gates is None:
            found.append("The record has no gates, so the plan's release is counted on top of the usual one.")
        return (*found, *self._record.shortcomings(rain, gates, self.project(rain, gates).level))


def fit_projection(days: pd.DataFrame, hydraulics: Hydraulics | None = None) -> Projection:
    """For the days after the last row of `days`, which has a row for every day. Its gates are those in force."""
    if days.empty:
        raise InputError("There are no readings to project the level from. Import some first.")
    if pd.isna(days["level"].iloc[-1]):
        raise InputError(
            f"The level on {days.index[-1]:%Y-%m-%d} is unknown, so it cannot be projected. Choose a day with a level."
        )
    return Projection(*fit_latest(days, hydraulics, MAX_DAYS), Reach.of(days, MAX_DAYS))


def _checked(rain: ArrayLike, gates: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    rain, gates = np.asarray(rain, dtype=float), np.asarray(gates, dtype=float)
    if rain.ndim != 1 or rain.shape != gates.shape[-1:]:
        raise InputError(f"The plan has {rain.size} days of rain but {gates.size} of gates. Give both for each day.")
    if not 1 <= len(rain) <= MAX_DAYS:
        raise InputError(f"The plan has {len(rain)} days. Give 1 to {MAX_DAYS}.")
    for name, values in (("rain", rain), ("gate setting", gates)):
        if not (valid := np.isfinite(values) & (values >= 0)).all():
            day = valid.argmin()
            raise InputError(
                f"The {name} on day {day % len(rain) + 1} of the plan is {values.flat[day]:g}. Give 0 or more."
            )
    return rain, gates
