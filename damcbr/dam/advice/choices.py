"""The releases that could be made at one moment, each with its share of the vote and its chance of danger."""

import numpy as np

from damcbr.dam.advice.advice import Choice, or_none
from damcbr.dam.advice.adviser import Adviser, Judgement
from damcbr.dam.advice.outlook import Outlook, routed
from damcbr.dam.advice.survey import chance_within_days
from damcbr.dam.control.optimiser import Goal
from damcbr.dam.precedents.reuse import Vote
from damcbr.dam.reservoir.outlets import Release
from damcbr.dam.rules import usable_counts

_LARGER, _CLEARLY_MORE = 1.5, 1.1  # times a release


def choices_of(adviser: Adviser, judgement: Judgement) -> tuple[Choice, ...]:
    """The release now, the vote and the advice; and with gates, every setting up to the step beyond those."""
    survey, ruling, vote = judgement.survey, judgement.ruling, judgement.voted.ballot.vote
    if adviser.voter.by_flow:
        flows = np.unique([survey.state.now.outflow[0], judgement.voted.release[0], ruling.outflow[0]])
        pairs = [(np.nan, flow) for flow in flows[np.isfinite(flows)].tolist()]
        usual = set(pairs)
    else:
        counts = _counts_to_weigh(adviser, judgement)
        usual = set(
            zip(counts.tolist(), np.nan_to_num(ruling.works.through(counts[None])[0], nan=-1).tolist(), strict=True)
        )
        advised = {(ruling.gates[0], ruling.outflow[0])} if np.isfinite(ruling.gates[0] + ruling.outflow[0]) else set()
        if advised and (unknown := (ruling.gates[0], -1)) in usual:  # the advice gives those gates their flow
            usual = usual - {unknown} | advised
        pairs = sorted(usual | advised)
    pairs += _larger_release(judgement, pairs)
    choices = []
    for gates, flow in pairs:
        outflow = flow if flow >= 0 else np.nan
        share, count = _support(vote, gates, is_usual=(gates, flow) in usual)
        if survey.futures is None and not adviser.voter.by_flow and not survey.period.physics.has_outflow:
            outflow = outflow or np.nan
        chance = _chance(judgement, release_for(judgement, gates, outflow))
        choices.append(Choice(None if np.isnan(gates) else int(gates), or_none(outflow), share, or_none(chance), count))
    return tuple(choices)


def _larger_release(judgement: Judgement, pairs: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """One release above the advice, where that is the largest so far and the danger level is at stake."""
    ruling = judgement.ruling
    is_at_stake = ruling.goal[0] is Goal.DANGER or (ruling.goal[0] is not None and judgement.survey.alarm.raised[0])
    if not is_at_stake or ruling.works.physics.outlets.are_whole(ruling.works.release)[0]:
        return []
    flow = min(_LARGER * ruling.outflow[0], ruling.works.widest(ruling.gates)[0])
    return [(ruling.gates[0], float(flow))] if flow > _CLEARLY_MORE * max(each for _, each in pairs) else []


def _support(vote: Vote, gates: float, *, is_usual: bool) -> tuple[float | None, int | None]:
    """The share and the count of the listed days for so many gates. They vote only for gates at their usual lift."""
    if np.isnan(vote.release[0] + gates):
        return None, None
    if is_usual and gates < vote.shares.shape[1]:
        return float(vote.shares[0, int(gates)]), int(vote.counts[0, int(gates)])
    return 0.0, 0


def release_for(judgement: Judgement, gates: float, outflow: float) -> Release:
    """The lifts with which so many gates pass this outflow."""
    return judgement.ruling.works.set_to(gates, outflow, judgement.ruling.lifts_for(gates, outflow))


def outlook_under(judgement: Judgement, release: Release) -> Outlook | None:
    """The futures of the judgement's one moment if this release were kept; None if its effect is unknown."""
    survey, works = judgement.survey, judgement.ruling.works
    if release is works.release or (release.outflow[0] == works.release.outflow[0] and np.isnan(release.gates[0])):
        return survey.held[0]
    if survey.futures is None or np.isnan(release.outflow[0]):
        return None
    outflows = works.physics.outlets.held(release, works.level, works.physics.levels)[:, None]
    return routed(works.physics, works.level, survey.futures.inflow, survey.futures.edges, outflows)[0]


def _chance(judgement: Judgement, release: Release) -> float:
    survey = judgement.survey
    if np.isnan(survey.stated_chance[0]) or (outlook := outlook_under(judgement, release)) is None:
        return np.nan
    return float(chance_within_days(outlook, survey.alarm.level[0]))


def _counts_to_weigh(adviser: Adviser, judgement: Judgement) -> np.ndarray:
    settings, vote = adviser.record.settings, judgement.voted.ballot.vote
    counts = np.array([judgement.survey.state.now.gates[0], judgement.voted.release[0], judgement.ruling.gates[0]])
    if not len(counts := counts[np.isfinite(counts)]):
        return counts
    usable = usable_counts(settings)
    if not settings.gate_count and not settings.settings_in_use:
        usable = usable[usable <= max([*adviser.voter.known_counts(int(judgement.survey.day[0])), counts.max()])]
    beyond = np.searchsorted(usable, counts.max(), side="right") + 1
    return np.unique([*counts, *np.flatnonzero(vote.shares[0] + vote.counts[0]), *usable[:beyond]])
