"""What one day's advice would do: the flow that it means, the outlook under it, and the chance for each choice."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from damcbr.dam.advice.advice import Choice, OutlookDay
from damcbr.dam.advice.adviser import Adviser, Judgement
from damcbr.dam.advice.alarm import HAIR
from damcbr.dam.advice.holding import ALARM_DAYS, Holding
from damcbr.dam.advice.inputs import Limit
from damcbr.dam.advice.least_release import OUTLOOK_DAYS
from damcbr.dam.advice.widths import advised_worth, worth_of
from damcbr.dam.arrays import otherwise
from damcbr.dam.precedents.columns import columns_of
from damcbr.dam.projection import MAX_DAYS, Ensemble, reach
from damcbr.dam.rating import Rating
from damcbr.dam.rules import usable_counts
from damcbr.notices import Code, Notice


@dataclass(frozen=True)
class Flows:
    """Of one release; None where unknown."""

    outflow: float | None
    spill: float | None
    gate_opening: float | None


@dataclass(frozen=True)
class Prospect:
    advised: Flows
    now: Flows
    outlook: tuple[OutlookDay, ...]
    choices: tuple[Choice, ...]
    notices: tuple[Notice, ...]
    wider: bool  # the advised gates are to be raised further
    meets_need: bool  # of the water


def prospect_of(adviser: Adviser, judgement: Judgement, at: int) -> Prospect:
    """For the judgement's one day."""
    holding, revision = judgement.holding, judgement.revision
    (ensemble,) = holding.ensembles(np.array([at]), columns_of(judgement.targets))
    releases = _releases_to_weigh(adviser, judgement, at)
    rating = holding.rating(at, ensemble.level[0])
    worth = advised_worth(judgement, rating, at)
    worths, wider = worth_of(judgement, releases), bool(worth > worth_of(judgement, revision.release)[0])
    is_usual = np.ones(len(releases), bool)
    if wider:  # a choice of its own, after the same gates as they are
        place = np.searchsorted(releases, revision.release[0], side="right")
        releases, worths = np.insert(releases, place, revision.release[0]), np.insert(worths, place, worth)
        is_usual = np.insert(is_usual, place, False)
    advised, now, *flows = _flows(holding, rating, at, np.array([worth, judgement.worth_now[0], *worths]))
    chances = np.full(len(releases), np.nan)
    outlook: tuple[OutlookDay, ...] = ()
    notices = tuple(_forecast_left_out(holding, ensemble, at))
    if np.isfinite(ensemble.level[0] + ensemble.gain[0, 0, 0]):
        outlook = _outlook(judgement, ensemble, at, adviser.record.day_at(at), worth)
        notices += _doubts(adviser, judgement, ensemble, at, advised)
        if np.isfinite(level := revision.alarm.level[0]):
            routed = holding.outlook(ensemble, worths[:, None]).chance_of_passing(level)[..., 0, ALARM_DAYS - 1]
            is_known = holding.can_plan(ensemble) | (releases == judgement.targets.held.iloc[0])
            chances = np.where(is_known, routed, np.nan)
            notices += tuple(_risk_left(judgement, worth, chances[worths == worth][:1]))
    shares = dict(enumerate(judgement.vote.shares[0])) if np.isfinite(judgement.vote.release[0]) else {}
    choices = tuple(
        Choice(
            gates=None if holding.by_flow else int(each),
            outflow=flow.outflow,
            share=float(shares.get(int(each), 0) * usual) if shares else None,
            chance_of_danger=known(chance),
        )
        for each, flow, chance, usual in zip(releases, flows, chances, is_usual, strict=True)
    )
    return Prospect(advised, now, outlook, choices, notices, wider, meets_need=not worth < revision.needed[0])


def _releases_to_weigh(adviser: Adviser, judgement: Judgement, at: int) -> np.ndarray:
    """The release now, the vote and the advice; and with gates, every setting up to the step beyond those."""
    revision, settings = judgement.revision, adviser.record.settings
    releases = np.array([revision.open_now[0], judgement.vote.release[0], revision.release[0]])
    releases = releases[np.isfinite(releases)]
    if adviser.by_flow or not len(releases):
        return np.unique(releases)
    voted_for, usable = np.flatnonzero(judgement.vote.shares[0]), usable_counts(settings)
    if not settings.gate_count and not settings.settings_in_use:
        usable = usable[usable <= max([*adviser.known_counts(at), releases.max()])]
    return np.unique([*releases, *voted_for, *usable[: np.searchsorted(usable, releases.max(), side="right") + 1]])


def _flows(holding: Holding, rating: Rating, at: int, releases: np.ndarray) -> list[Flows]:
    outflows, spills = holding.flows(np.full(len(releases), at), np.full(len(releases), rating.level), releases)
    openings, held = np.where(np.isnan(spills), np.nan, rating.opening(outflows)), rating.held
    openings = np.where((releases == held.gates) & np.isfinite(held.opening), held.opening, openings)
    return [Flows(*map(known, flows)) for flows in zip(outflows, spills, openings, strict=True)]


def _outlook(judgement: Judgement, ensemble: Ensemble, at: int, day: date, worth: float) -> tuple[OutlookDay, ...]:
    holding = judgement.holding
    advised = holding.outlook(ensemble, otherwise(np.array([worth]), judgement.worth_now))
    held = holding.outlook(ensemble, judgement.worth_now)
    columns = (
        *(advised.level, advised.low, advised.high),
        *(held.level, held.low, held.high),
        *(holding.forecast_on(at).amounts("rain", 1, OUTLOOK_DAYS), advised.inflow, advised.outflow),
    )
    rows = np.concatenate(columns).T.tolist()
    return tuple(OutlookDay(day + timedelta(lead), *row) for lead, row in enumerate(rows, 1))


def _doubts(adviser: Adviser, judgement: Judgement, ensemble: Ensemble, at: int, advised: Flows) -> tuple[Notice, ...]:
    """What the outlook cannot vouch for. It is said when it bears on the advice."""
    holding, revision = judgement.holding, judgement.revision
    water, past = holding.water, holding.water.series[:at]
    forecast = holding.forecast_on(at)
    found = [*forecast.notices(water.dates[at])]
    rain = forecast.amounts("rain", 1, OUTLOOK_DAYS)[0]
    if np.isfinite(rain).any():
        found += reach.storm_beyond(past, rain)
    elif np.isnan(forecast.amounts("inflow", 1, OUTLOOK_DAYS)).all():
        found.append(Notice(Code.NO_FORECAST))
    if revision.alarm.raised[0] or revision.needed[0] > 0:
        for notice in ensemble.physics.notices:
            has_no_gates = adviser.by_flow and notice.code is Code.GATES_EFFECT_UNKNOWN
            found.append(Notice(Code.POOL_UNKNOWN) if has_no_gates else notice)
        found += reach.gates_held(past, ensemble.physics)
        if not adviser.by_flow and not adviser.record.settings.gate_count and revision.release[0] > 0:
            found += reach.gates_beyond(past, revision.release)
        if advised.outflow is not None:
            found += reach.release_beyond(past, ensemble.level, np.array([advised.outflow]), ensemble.physics.capacity)
    safe_flow = adviser.record.settings.safe_flow
    if safe_flow and advised.outflow and advised.outflow > safe_flow:
        is_needed = np.any(revision.water.limit == Limit.SAFE_FLOW_PASSED)
        code = Code.SAFE_FLOW_WILL_NOT_DO if is_needed else Code.OVER_SAFE_FLOW
        found.insert(0, Notice(code, outflow=advised.outflow, safe=safe_flow))
    return tuple(found)


def _forecast_left_out(holding: Holding, ensemble: Ensemble, at: int) -> Iterator[Notice]:
    """Whoever gives a forecast will trust that it was weighed."""
    rain, inflow = (holding.forecast_on(at).amounts(quantity, 1, MAX_DAYS)[0] for quantity in ("rain", "inflow"))
    brings_water = np.fmax(rain, inflow) > 0
    if np.isnan(ensemble.level[0]) and brings_water.any():
        yield Notice(Code.NO_OUTLOOK)
    elif not ensemble.physics.balanced and (inflow > 0).any():
        yield Notice(Code.INFLOW_FORECAST_UNUSED)
    elif brings_water[OUTLOOK_DAYS:].any():
        yield Notice(Code.FORECAST_CUT_SHORT, days=OUTLOOK_DAYS)


def _risk_left(judgement: Judgement, worth: float, with_advice: np.ndarray) -> Iterator[Notice]:
    """Whatever limited the release. Where the advice is to hold, the alarm gives that chance already."""
    holding, revision = judgement.holding, judgement.revision
    danger = holding.settings.danger_level
    if danger is None or revision.concerns[Code.ABOVE_DANGER][0] or worth == judgement.worth_now[0]:
        return
    for chance in with_advice[with_advice > holding.accepted_chance + HAIR]:
        yield Notice(Code.RISK_REMAINS, chance=float(chance), danger=danger)


def known(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
