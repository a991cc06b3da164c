"""All advice, for one dam, model and index. One moment is a batch of one, so it equals a backtest's or a replay's."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import partial

import numpy as np

from damcbr.cbr import DEFAULT_INDEX
from damcbr.dam.advice.extremes import Extremes
from damcbr.dam.advice.ruling import Ruling, rule
from damcbr.dam.advice.status import Checker, Concerns, own_procedure_first, status_of
from damcbr.dam.advice.survey import Question, Survey, Surveyor
from damcbr.dam.advice.voting import Voted, vote_on
from damcbr.dam.advice.warning_time import after_warning
from damcbr.dam.arrays import Rows, widened
from damcbr.dam.history.history import DAY
from damcbr.dam.precedents.models import DEFAULT_MODEL
from damcbr.dam.precedents.voter import Progress, Voter
from damcbr.dam.record import Record
from damcbr.notices import Code

MORNING = Question()


@dataclass(frozen=True, eq=False)
class Judgement:
    """All that went into the advice of some moments that share their physics."""

    survey: Survey
    voted: Voted
    ruling: Ruling
    concerns: Concerns


@dataclass(frozen=True, eq=False)
class Verdicts(Rows):
    """The advice of many moments in brief. NaN is no advice, or unknown."""

    gates: np.ndarray
    outflow: np.ndarray  # m³/s
    shares: np.ndarray  # column n is the vote's share for n gates
    status: np.ndarray
    alarm: np.ndarray
    watch: np.ndarray
    own_procedure: np.ndarray


class Adviser:
    """Rows are those of the record's history."""

    voter_kind = Voter

    def __init__(self, record: Record, model: str = DEFAULT_MODEL, index: str = DEFAULT_INDEX) -> None:
        self.record, self.voter = record, self.voter_kind(record, model, index)
        self.extremes = Extremes(record, self.voter.days)

    def on(self, record: Record) -> "Adviser":
        """The adviser of the same dam with other readings. Within a day of timed ones, the cases stay the same."""
        own, later, voter = self.record.history, record.history, self.voter
        is_same_day = own.is_timed[-1] and later.is_timed[-1] and own.hours[-1] // DAY == later.hours[-1] // DAY
        if is_same_day and record.by_flow == voter.by_flow and not voter.flows_are_means:
            adviser = copy(self)
            adviser.record = record
            return adviser
        adviser = Adviser(record, voter.model_name, voter.index_name)
        adviser.voter.learn_from(voter)
        return adviser

    def surveys(self, rows: np.ndarray, question: Question = MORNING) -> Iterator[Survey]:
        """How things stand on these rows. No model or index changes that."""
        return Surveyor(self.record, self.extremes, self.voter.days).surveys(rows, question)

    def judge(self, survey: Survey, k: int | None = None) -> Judgement:
        voted = vote_on(self.voter, survey, k)
        ruling = self.ruling_on(survey, voted)
        return Judgement(survey, voted, ruling, self.checker.concerns(survey, voted, ruling))

    def ruling_on(self, survey: Survey, voted: Voted) -> Ruling:
        lead = self.record.settings.longest_lead / 60
        margin = float(voted.ballot.days["margin"][0]) if self.voter.by_flow else 0.0  # the turbines follow the demand
        return after_warning(survey, lead, margin, partial(rule, survey, voted, self.voter, self.extremes))

    def judge_one(self, row: int, question: Question = MORNING) -> Judgement:
        (survey,) = self.surveys(np.array([row % len(self.record.history)]), question)
        return self.judge(survey)

    def verdicts(
        self, rows: np.ndarray, question: Question = MORNING, k: int | None = None, progress: Progress | None = None
    ) -> Verdicts:
        """The advice on each of these rows, from that row and the earlier ones."""
        return self.verdicts_on(self.surveys(rows, question), len(rows), k, progress)

    def verdicts_on(
        self, surveys: Iterable[Survey], count: int, k: int | None = None, progress: Progress | None = None
    ) -> Verdicts:
        """The advice on so many rows, which have been surveyed."""
        parts, places = [], np.empty(0, int)
        for survey in surveys:
            if progress:
                progress(len(places) / count)
            parts.append(_verdicts(self.judge(survey, k)))
            places = np.append(places, survey.places)
        width = max(part["shares"].shape[1] for part in parts)
        for part in parts:
            has_vote = np.isfinite(part["shares"]).all(axis=1, keepdims=True)
            part["shares"] = np.where(has_vote, np.nan_to_num(widened(part["shares"], width)), np.nan)
        return Verdicts(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})[places.argsort()]

    @property
    def checker(self) -> Checker:
        return Checker(self.voter, self.extremes)


def _verdicts(judgement: Judgement) -> dict[str, np.ndarray]:
    vote, concerns = judgement.voted.ballot.vote, judgement.concerns
    return {
        "gates": judgement.ruling.gates,
        "outflow": judgement.ruling.outflow,
        "shares": vote.cast_shares,
        "status": status_of(concerns),
        "alarm": judgement.survey.alarm.raised,
        "watch": concerns[Code.WATCH],
        "own_procedure": own_procedure_first(concerns),
    }
