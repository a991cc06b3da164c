"""How one day's advice depends on its readings: the smallest change that alters it, and the decision map."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from damcbr.dam.advice.adviser import Adviser, Judgement, Verdicts
from damcbr.dam.advice.status import NO_PRECEDENT
from damcbr.dam.advice.survey import Question
from damcbr.dam.history.state import Seen
from damcbr.dam.record import water_column

_STEPS = 150
_MAP_CELLS = 48
_ANOTHER_FLOW = 0.1  # as a share; gates at any lift follow the smallest change a little


@dataclass(frozen=True)
class TurningPoint:
    """The nearest value of one reading at which the advice is another."""

    change: float
    gates: int | None  # these are both None where it is the dam's own procedure that comes to be first
    outflow: float | None = None


@dataclass(frozen=True, eq=False)
class DecisionMap:
    water: str  # "rain", or "inflow" for a dam with no rain record
    levels: np.ndarray
    waters: np.ndarray
    release: np.ndarray  # (levels, waters); NaN for no advice
    unprecedented: np.ndarray
    past: pd.DataFrame  # the earlier cases
    today: tuple[float, float]  # water, level
    rise: float  # the same all over the map
    by_flow: bool


class VariedDay:
    """A day's morning, or with no day the last reading, with any changes to its level, rise, rain, inflow or gates."""

    def __init__(self, adviser: Adviser, day: date | None, changes: Mapping[str, float]) -> None:
        record = adviser.record
        self._adviser, self._at = adviser, record.position(day or record.last_day)
        self._row, self._question = record.last_rows(np.array([self._at])), Question()
        if day is None:
            kept = record.water.kept(bool(record.history.is_timed[-1]))
            self._question = Question(Seen.NOW, asked=kept.newest_issue(record.history.hours[-1]))
        self._known = adviser.voter.windows.iloc[: self._at + 1]
        self.water = water_column(self._known)
        self.values = {
            name: float(self._known[name].iloc[-1]) for name in ("level", "rise", self.water, "gates_before")
        }
        self._in_flow, self._margin = adviser.voter.by_flow, self._known.margin.iloc[-1]
        if record.history.is_timed[self._row[0]]:
            self._start_from(adviser.judge_one(int(self._row[0]), self._question))
        self.values |= changes
        self._changes = changes

    def _start_from(self, judgement: Judgement) -> None:
        """A timed reading goes by the last 24 hours and not by its date, and its gates may stand at any lift."""
        state, ruling = judgement.survey.state, judgement.ruling
        read = state.level, state.rise, getattr(state, self.water), state.at_reading.gates
        self.values = {name: float(values[0]) for name, values in zip(self.values, read, strict=True)}
        if np.isfinite(ruling.outflow[0]) and not ruling.works.physics.outlets.are_whole(state.now)[0]:
            self._in_flow, self._margin = True, max(self._margin, _ANOTHER_FLOW * ruling.outflow[0])

    def span(self, name: str) -> tuple[float, float]:
        """The values worth trying: those on record, and somewhat beyond."""
        seen = self._known[name].to_numpy()
        seen = np.append(seen, self.values[name])
        low, high = np.nan_to_num([np.fmin.reduce(seen), np.fmax.reduce(seen)])
        if name == "gates_before":
            return 0, max(high, self._adviser.record.settings.gate_count or 1)
        if name == self.water:
            return 0, max(high * 1.25, 100)
        if name == "level":
            high = max([high, *(level for _, level in self._adviser.record.settings.stages)])
        margin = max((high - low) / 10, 0.1)
        return low - margin, high + margin

    def turn(self, name: str, precision: float) -> TurningPoint | None:
        """Steps outwards both ways, finely at first, and then narrows the first step that alters the advice."""
        value, (low, high) = self.values[name], self.span(name)
        if np.isnan(value):
            return None
        sizes = np.unique(np.rint(np.geomspace(1, max((high - low) / precision, 2), _STEPS)))
        for _ in range(2):
            steps = np.append(0, np.column_stack([sizes, -sizes]))
            steps = steps[(low <= value + steps * precision) & (value + steps * precision <= high)]
            verdicts = self._verdicts({name: value + steps * precision})
            release = self._release(verdicts)
            is_other = ~np.isnan(release) & ~(np.abs(release - release[0]) <= self._margin)
            altered = np.flatnonzero(is_other | (verdicts.own_procedure & ~verdicts.own_procedure[0]))
            if not len(altered):
                return None
            size = abs(steps[altered[0]])
            sizes = np.unique(np.rint(np.linspace(sizes[sizes < size].max(initial=1), size, _STEPS)))
        first = altered[0]
        change = float(steps[first] * precision)
        if not is_other[first]:
            return TurningPoint(change, None)
        return (
            TurningPoint(change, None, float(release[first]))
            if self._in_flow
            else TurningPoint(change, int(release[first]))
        )

    def decision_map(self) -> DecisionMap:
        levels, waters = (np.linspace(*self.span(name), _MAP_CELLS) for name in ("level", self.water))
        verdicts = self._verdicts({"level": levels.repeat(_MAP_CELLS), self.water: np.tile(waters, _MAP_CELLS)})
        release, status = (
            values.reshape(_MAP_CELLS, _MAP_CELLS) for values in (self._release(verdicts), verdicts.status)
        )
        past = self._adviser.voter.cases.iloc[: self._adviser.voter.cases_before(np.array(self._at))]
        today = self.values[self.water], self.values["level"]
        rise, by_flow = self.values["rise"], self._in_flow
        return DecisionMap(self.water, levels, waters, release, status == NO_PRECEDENT, past, today, rise, by_flow)

    def _verdicts(self, changes: Mapping[str, np.ndarray]) -> Verdicts:
        rows = self._row.repeat(len(next(iter(changes.values()))))
        given = {name: np.array(value) for name, value in self._changes.items()}
        return self._adviser.verdicts(rows, replace(self._question, changes={**given, **changes}))

    def _release(self, verdicts: Verdicts) -> np.ndarray:
        return verdicts.outflow if self._in_flow else verdicts.gates
