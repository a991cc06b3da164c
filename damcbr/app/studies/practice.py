"""Play a past flood forward with its future hidden. Nothing here changes readings, cases or the log."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from damcbr.app.dam_state import DamState
from damcbr.app.shift.advice import DayAdvice
from damcbr.app.shift.move_checks import check_amounts, check_gates
from damcbr.app.studies.reviews import FloodReview
from damcbr.dam.advice import explain
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.studies.by_hand import by_hand
from damcbr.dam.studies.floods import Flood
from damcbr.dam.studies.loop import Run
from damcbr.dam.studies.plans import Plan, ReleaseKind, check_gate_count
from damcbr.dam.studies.policies import overlay
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import FloodStory
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.present.studies import practice as wording
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of
from damcbr.present.text.tables import Table

if TYPE_CHECKING:
    from damcbr.present.plots.drawing import Chart

_NEARLY = 0.3  # hours; readings do not come on the minute


@dataclass(frozen=True, eq=False)
class Practice:
    """A flood as far as it has been played. A move gives a new one."""

    dam: DamState
    flood: PastFlood
    run: Run

    @classmethod
    def of(cls, dam: DamState, flood: Flood) -> "Practice":
        """A practice that stands at the first reading of the days that can be replayed."""
        laid = overlay(FloodStory(dam.adviser(), flood.start, flood.end), flood.peak, ())
        if laid.flood is None or not laid.flood.can_follow:
            causes = [Notice(Code.ADVICE_NEEDS_GATES)] if laid.flood else laid.notices
            raise InputError(" ".join(texts_of(causes, dam.units)))
        return cls(dam, laid.flood, laid.flood.run())

    @cached_property
    def advice(self) -> DayAdvice:
        """The advice at the last reading. Its dam has only the readings that were lived, and no project."""
        record = self.run.adviser.record
        facts = replace(explain.advise(self.run.adviser, -1, self.run.question()), for_now=False)
        return DayAdvice(replace(self.dam, record=record, project=None), facts, as_at=facts.time)

    @property
    def kinds(self) -> list[ReleaseKind]:
        """What a move can be given in, with that of the advice first."""
        if not self.flood.physics.gates_effect_known or self.dam.by_flow:
            return [ReleaseKind.OUTFLOW]
        kinds = [ReleaseKind.OUTFLOW, ReleaseKind.GATES]
        return kinds[::-1] if self.flood.physics.outlets.whole_gates else kinds

    def after(
        self, hours: float, move: tuple[ReleaseKind, float] | None = None, progress: Progress | None = None
    ) -> "Practice":
        """The practice so many hours on, and at least one reading, under a move or else the advice.

        A new alarm stops it sooner, and so does passing the danger level.
        """
        if move:
            self._check(*move)
        run, elapsed = self.run, self.flood.elapsed - self.flood.elapsed[len(self.run.steps)]
        while not run.is_over:
            judgement, gone = run.judgement(), elapsed[len(run.steps)]
            is_new_alarm = judgement.survey.alarm.raised[0] and gone and not run.steps[-1].alarm
            if is_new_alarm or (gone and gone >= hours - _NEARLY):
                break
            if progress:
                progress(gone / max(hours, 1))
            before, run = (
                run.level,
                run.after(by_hand(run, judgement, *move) if move else judgement, keeps_standing_order=not move),
            )
            if (danger := self.dam.settings.danger_level) is not None and before <= danger < run.level:
                break
        return replace(self, run=run)

    def result(self, progress: Progress | None = None) -> "PracticeResult":
        """The plans compared over the readings that were played, up to the last whose real level is known."""
        flood, steps = self.flood, self.run.steps
        last = int(np.flatnonzero(np.isfinite(flood.levels[: len(steps) + 1]))[-1])
        if not last:
            raise InputError(_("There is nothing to compare yet. Make a move first."))
        played = PastFlood(flood.adviser, flood.times[0], flood.times[last])
        own = played.course_of(Plan.OWN, replace(self.run, steps=steps[:last]))
        return PracticeResult(self.dam, played, played, (played.follow(progress), played.hindsight(), own))

    def _check(self, kind: ReleaseKind, amount: float) -> None:
        if kind is ReleaseKind.GATES:
            check_gates(self.dam, amount)
            check_gate_count(self.dam.record, np.array([amount]))
        else:
            check_amounts(self.dam, StatedRelease(outflow=amount))


class PracticeResult(FloodReview):
    """The user's moves beside the operators', the advice's and hindsight's."""

    @property
    def scenario(self) -> str:
        return _(wording.PRACTICE_LABEL)

    def table(self) -> Table:
        return wording.result_table(self.by_plan, self.story, self.dam.units, self._labels())

    def chart(self, marked: date | None = None) -> "Chart":
        return self._chart(_("Practice: the flood of {days}"))
