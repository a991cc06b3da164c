"""The least release that safety allows, whatever the vote and the water balance say."""

import numpy as np

from damcbr.dam.advice.alarm import Alarm
from damcbr.dam.advice.extremes import Extremes
from damcbr.dam.advice.inputs import WaterNeeds
from damcbr.dam.precedents.columns import Columns
from damcbr.dam.precedents.models.base import Model
from damcbr.dam.precedents.reuse import Tally
from damcbr.dam.rules import Bound
from damcbr.notices import Code, Notice


class Floors:
    def __init__(self, days: Columns, extremes: Extremes, model: Model, tally: Tally) -> None:
        self._days, self._extremes, self._model, self._tally = days, extremes, model, tally

    def on(self, at: np.ndarray, days: Columns, alarm: Alarm, open_now: np.ndarray, water: WaterNeeds) -> list[Bound]:
        """None counts up from `open_now`, so following the advice never raises it."""
        # Outflow at the top is mostly supply, so at a dam with no gates a mere record is no reason to release it.
        is_over = alarm.causes[Code.ABOVE_DANGER] | (alarm.causes[Code.RECORD_HIGH] & (not self._model.by_flow))
        is_over &= alarm.rising
        rows, which = np.unique(at[is_over], return_inverse=True)
        usual = np.full(len(at), np.nan)
        usual[is_over] = np.array([self._usual_at_the_top(row) for row in rows])[which]
        # The water balance was learned by days, so it cannot vouch for a rise that only the last hours show.
        needs_more = alarm.surely_in_a_day & (~np.asarray(water.step_is_needless) | alarm.quickens)
        if self._model.by_flow:  # a flow has no steps; what stops the rise stands in until the water has spoken
            more, rule = np.where(np.isnan(water.least), days["inflow"], np.nan), Code.RULE_PASS_INFLOW
        else:
            more, rule = self._one_step_more(at, days["held"]), Code.RULE_ONE_MORE
        return [
            Bound(True, np.where(open_now != days["held"], open_now, np.nan), Notice(Code.RULE_RECORDED)),
            Bound(True, usual, Notice(Code.RULE_RISING)),
            Bound(True, np.where(needs_more, more, np.nan), Notice(rule)),
            Bound(True, np.where(alarm.rising & alarm.raised, open_now, np.nan), Notice(Code.RULE_NO_CLOSING)),
            Bound(True, np.where(alarm.last_rising, open_now, np.nan), Notice(Code.RULE_LAST_RISING)),
        ]

    def _one_step_more(self, at: np.ndarray, held: np.ndarray) -> np.ndarray:
        """By the least step between the known settings, as far as gates are in service."""
        known = self._tally.known(at)
        step = np.ones(len(at))
        for gap in range(known.shape[1] - 1, 0, -1):
            step[(known[:, gap:] & known[:, :-gap]).any(axis=1)] = gap
        # One earlier opening, to many gates, shows no step.
        more = held + np.where(known.sum(axis=1) > 2, step, np.minimum(step, 2))
        return np.minimum(more, self._model.settings.gates_in_service)

    def _usual_at_the_top(self, at: int) -> float:
        """The median release on the highest tenth, by level, of the earlier days with any."""
        rows = self._extremes.believed(at)
        rows = rows[self._days["release"][rows] > 0]
        if not len(rows):
            return np.nan
        levels, first_of_top = self._days["level"][rows], len(rows) * 9 // 10
        top = self._days["release"][rows][levels >= np.partition(levels, first_of_top)[first_of_top]]
        return np.partition(top, len(top) // 2)[len(top) // 2]  # of two middle settings, the higher
