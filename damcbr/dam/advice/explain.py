"""Turns one moment's judgement into advice that an operator can check."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import numpy as np

from damcbr.dam.advice import reach
from damcbr.dam.advice.advice import Advice, NextMove, OutlookDay, ScheduleStep, StandingOrder, may_open_more, or_none
from damcbr.dam.advice.adviser import Adviser, Judgement
from damcbr.dam.advice.choices import choices_of, outlook_under, release_for
from damcbr.dam.advice.concerns import notices_of
from damcbr.dam.advice.outlook import OUTLOOK_DAYS, Outlook
from damcbr.dam.advice.river_below import gauge_outlook, river_notices
from damcbr.dam.advice.ruling import DecidedBy, Ruling
from damcbr.dam.advice.similar_hours import SimilarHour, similar_hours
from damcbr.dam.advice.status import CAUTION, OK, own_procedure_first, status_of
from damcbr.dam.advice.survey import Question, Survey, chance_within_days
from damcbr.dam.advice.warning_time import next_to_run, warning_that_covers
from damcbr.dam.control.between_readings import SOONEST_READING
from damcbr.dam.control.optimiser import Goal
from damcbr.dam.control.schedule import schedule_of
from damcbr.dam.history.forecasts import MAX_DAYS, OLD_FORECAST_DAYS
from damcbr.dam.history.history import DAY, MOMENT, hours_of, moment_at
from damcbr.dam.history.state import TOLERANCE, Seen
from damcbr.dam.precedents.similar_days import similar_days, watch_of
from damcbr.dam.reservoir.outlets import Release
from damcbr.notices import Code, Notice, Severity

_CLEARLY_MORE = 1.05
_RISK_WORTH_SAYING = 2  # times the accepted risk


def advise(adviser: Adviser, row: int, question: Question) -> Advice:
    """The advice on one row of the history."""
    judgement = adviser.judge_one(row, question)
    survey, voted, ruling, voter = judgement.survey, judgement.voted, judgement.ruling, adviser.voter
    state, vote, days = survey.state.one(0), voted.ballot.vote, voted.ballot.days
    gates, outflow = ruling.gates[0], ruling.outflow[0]
    advised, moment = release_for(judgement, gates, outflow), moment_at(state.hours)
    wider = bool(gates > 0 and outflow > _CLEARLY_MORE * np.fmax(ruling.works.through(ruling.gates)[0], 0))
    plan, about_plan = _plan(adviser, judgement, advised)

    notices = [
        *_lost_level(judgement, plan),
        *notices_of(adviser, judgement),
        *about_plan,
        *_doubts(adviser, judgement, plan.get("standing_order")),
    ]
    status = str(status_of(judgement.concerns)[0])
    if status == OK and question.forecast and any(notice.severity > Severity.NOTE for notice in notices):
        status = CAUTION  # with the kept forecasts, the status must stay the backtest's
    notices.sort(key=lambda notice: -notice.severity)
    is_more_flow = voter.by_flow and may_open_more(or_none(outflow), state.now.outflow + days["margin"][0])
    is_more_gates = may_open_more(or_none(gates), state.now.gates)
    if np.isnan(state.now.gates) and outflow <= state.now.outflow:  # the flow shows that the valley gets no more
        wider = is_more_gates = False
    notices += _warnings(judgement, plan, is_rise=is_more_flow or wider or is_more_gates)
    room, has_vote = survey.alarm.level[0] - state.level, np.isfinite(vote.release[0]) and not voter.by_flow
    counts = sorted({*voter.known_counts(int(survey.day[0])), *np.flatnonzero(vote.shares[0]).tolist()})
    is_set_aside = state.basis != state.row  # then the state's rise and rain are of an earlier reading
    return Advice(
        date=moment.date(),
        time=moment if state.is_timed else None,
        gates=_count(gates),
        shares={count: float(vote.shares[0, count]) for count in counts} if has_vote else {},
        status=status,
        notices=tuple(dict.fromkeys(notices)),
        precedents=similar_days(voter, voted.ballot, np.nan if is_set_aside else state.rise),
        model=voter.model_name,
        index=voter.index_name,
        voted=_count(vote.release[0]) if has_vote else None,
        own_procedure=bool(own_procedure_first(judgement.concerns)[0]),
        watch=None if voted.has_no_opening[0] else watch_of(voter, voted.ballot),
        level=float(state.level),
        rise=float(state.rise),
        rain=float(survey.period.balance.rain[state.row] if is_set_aside else state.rain),
        rain_before=float(days["rain_1"][0]),
        inflow=float(days["inflow"][0]),
        gates_before=float(days["gates_before"][0]),
        gates_last_known=np.nan if voter.by_flow else float(voted.held[0]),
        stage=adviser.record.settings.stage_at(state.level),
        alarm=bool(survey.alarm.raised[0]),
        decided_by=DecidedBy(ruling.decided_by[0]) if np.isfinite([gates, outflow]).any() else None,
        goal=_goal(ruling),
        gates_now=None if voter.by_flow else _count(state.now.gates),
        outflow=or_none(outflow),
        spill=or_none(advised.spill[0]) if np.isfinite(outflow) else None,
        gate_opening=or_none(advised.opening[0]),
        openings=_lifts(advised),
        voted_outflow=or_none(vote.release[0]) if voter.by_flow else None,
        outflow_now=None if _has_no_flows(survey) else or_none(state.now.outflow),
        gate_opening_now=or_none(state.now.opening),
        openings_now=_lifts(survey.state.now),
        inflow_now=or_none(state.inflow if survey.futures else survey.period.balance.history.inflow[state.basis]),
        danger_level=adviser.record.settings.danger_level,
        rule_curve=or_none(survey.curve[0]),
        alarm_level=or_none(survey.alarm.level[0]),
        chance_of_danger=or_none(survey.stated_chance[0]),
        room=or_none(room),
        present_rise=or_none(state.present_rise) if np.isfinite(state.level) else None,
        hours_left=or_none(DAY * room / state.present_rise) if room > 0 and state.present_rise > TOLERANCE else None,
        water_weighed=ruling.goal[0] is not None and adviser.record.settings.danger_level is not None,
        for_now=question.seen is Seen.NOW,
        wider=wider,
        gate_flow_known=bool(ruling.works.physics.outlets.can_plan_gates),
        whole_gates=not voter.by_flow and bool(ruling.works.physics.outlets.are_whole(survey.state.now)[0]),
        choices=choices_of(adviser, judgement),
        announcement=ruling.announcement,
        similar_hours=_similar_hours(judgement),
        doubted_level=or_none(state.doubted_level),
        **plan,
    )


def _goal(ruling: Ruling) -> Goal | None:
    """What decided the release. A floor that takes all that the outlets pass is their most."""
    works = ruling.works
    is_all = ruling.goal[0] is Goal.LEAST and ruling.outflow[0] >= works.widest(works.in_service)[0]
    return Goal.MOST if is_all else ruling.goal[0]


def _plan(adviser: Adviser, judgement: Judgement, advised: Release) -> tuple[dict[str, Any], list[Notice]]:
    """What following the advice would do, as the advice's fields, and what must be said of it."""
    survey, ruling, settings = judgement.survey, judgement.ruling, adviser.record.settings
    state, held, now = survey.state.one(0), survey.held[0], moment_at(survey.state.hours[0])
    wait = SOONEST_READING if state.may_be_higher and survey.alarm.raised[0] else float(state.step)
    plan: dict[str, Any] = {"read_again": now + timedelta(hours=wait)}
    if np.isnan(state.level):
        return plan, []
    followed, notices = outlook_under(judgement, advised) or held, []
    if ruling.problem:
        schedule = schedule_of(*ruling.problem, float(ruling.outflow[0]), ruling.put_off)
        followed = Outlook(held.edges, schedule.levels, held.inflows, schedule.outflows)
        plan["read_again"] = now + timedelta(minutes=round(60 * min(wait, schedule.read_again)))
        plan["standing_order"] = schedule.standing_order and StandingOrder(*schedule.standing_order)
        if schedule.next_move:
            plan["next_move"] = NextMove(now + timedelta(hours=schedule.next_move[0]), schedule.next_move[1])
        if ruling.put_off and (warning := ruling.announcement):
            plan["next_move"] = NextMove(warning.time, ruling.put_off)
        if ruling.put_off and (first := next_to_run(survey, float(ruling.outflow[0]))):
            plan["next_move"] = NextMove(moment_at(first.ready), min(ruling.put_off, first.outflow))
            plan["read_again"] = min(plan["read_again"], moment_at(first.ready))
        danger = settings.danger_level
        if danger is not None and state.level < danger and ruling.outflow[0] != state.now.outflow:
            chance = float(chance_within_days(followed, danger + 0.01))
            if chance > _RISK_WORTH_SAYING * settings.accepted_risk and not state.may_be_higher:
                notices.append(Notice(Code.RISK_REMAINS, chance=chance, danger=danger))
    top = reach.top_of_dam(settings.danger_level, np.array([survey.highs.level[0], state.level]))
    shown = held.up_to(top)
    if survey.alarm.raised[0] and (is_at_top := shown.level >= top).any():
        when = now + timedelta(hours=float(held.edges[is_at_top.argmax()]))
        notices.append(Notice(Code.OVERFLOW_LIKELY, level=top, when=when if state.is_timed else when.date()))
    elif survey.alarm.raised[0] and max(held.high.max(), followed.high.max()) > top:
        notices.append(Notice(Code.OVERTOPS, level=top))
    held, followed = shown, followed.up_to(top)

    flows = followed.outflow, followed.inflow, followed.inflow_low, followed.inflow_high
    steps = np.array([held.edges, *flows, *_band(followed), *_band(held), _told(survey, "rain", held.edges)]).T.tolist()
    if (gauge := gauge_outlook(survey.period, int(state.basis), followed)) is not None:
        steps = np.column_stack([steps, gauge]).tolist()
    plan["schedule"] = tuple(ScheduleStep(now + timedelta(hours=hours), *values) for hours, *values in steps)
    followed, held = followed.by_day(), held.by_day()
    days = np.array(
        [*_band(followed), *_band(held), _told(survey, "rain", held.edges), followed.inflow, followed.outflow]
    )
    plan["outlook"] = tuple(
        OutlookDay(now.date() + timedelta(lead), *row) for lead, row in enumerate(days.T.tolist(), 1)
    )
    return plan, notices


def _lost_level(judgement: Judgement, plan: dict[str, Any]) -> Iterator[Notice]:
    """When the schedule passes the danger level for want of a release that the limits allow, and what would hold it."""
    ruling, state = judgement.ruling, judgement.survey.state.one(0)
    danger = ruling.works.settings.danger_level
    if danger is None or ruling.goal[0] is None or np.isnan(ruling.needed[0]) or not state.level < danger:
        return
    if over := next((step for step in plan.get("schedule", ()) if step.level > danger), None):
        when = over.time if state.is_timed else over.time.date()
        yield Notice(Code.LIMITS_LOSE_LEVEL, danger=danger, when=when, needed=float(ruling.needed[0]))


def _warnings(judgement: Judgement, plan: dict[str, Any], *, is_rise: bool) -> Iterator[Notice]:
    """When to warn the valley of this rise or the next, for the longest lead on the list to run first."""
    survey, ruling, valley = judgement.survey, judgement.ruling, judgement.survey.question.valley
    lead, coming = ruling.works.settings.longest_lead if survey.state.is_timed[0] else 0, ruling.announcement
    soonest = valley.now + lead / 60 + MOMENT if valley else 0.0  # no new warning would be ready before that
    is_overruled = any(
        each.rule.code is Code.RULE_WARNING and ruling.outflow[0] > _CLEARLY_MORE * each.release[0]
        for each in ruling.bounds
    )
    if is_overruled or (coming and ruling.cannot_wait):
        yield Notice(Code.WARNING_CANNOT_WAIT, lead=lead)
    if coming and not coming.is_given:
        yield Notice(Code.WARN_NOW, outflow=coming.outflow, lead=lead)
    elif coming:
        yield Notice(Code.WARNED, outflow=coming.outflow, when=coming.time)
    elif is_rise and valley and (warned := _warned_of(survey, ruling.outflow[0], valley.now)):
        yield warned
    elif is_rise:
        running = _warned_of(survey, ruling.outflow[0], soonest) if lead else None
        yield running or Notice(Code.WARN_DOWNSTREAM)
        if lead and not is_overruled:
            cannot_wait = ruling.cannot_wait or _passes_danger_within(judgement, lead / 60)
            yield Notice(Code.WARNING_CANNOT_WAIT if cannot_wait else Code.WARNING_FIRST, lead=lead)
    elif lead and (move := plan.get("next_move")) and move.outflow > ruling.outflow[0]:
        if warned := _warned_of(survey, move.outflow, max(hours_of(move.time), soonest)):
            yield warned
        else:
            yield Notice(Code.WARN_BY, when=max(move.time - timedelta(minutes=lead), moment_at(survey.state.hours[0])))


def _warned_of(survey: Survey, outflow: float, hours: float) -> Notice | None:
    """The notice of the warning that covers so many m³/s at this moment, if one does."""
    given = warning_that_covers(survey, outflow, hours)
    return Notice(Code.WARNED, outflow=given.outflow, when=moment_at(given.ready)) if given else None


def _passes_danger_within(judgement: Judgement, hours: float) -> bool:
    held, settings = judgement.survey.held[0], judgement.ruling.works.settings
    chances = held.chance_of_passing(settings.danger_level or np.inf)
    return bool(chances[np.searchsorted(held.edges, hours)] > settings.accepted_risk)


def _doubts(adviser: Adviser, judgement: Judgement, order: StandingOrder | None) -> Iterator[Notice]:
    """What the futures cannot vouch for. It is said when it bears on the advice."""
    survey, ruling, safe_flow = judgement.survey, judgement.ruling, adviser.record.settings.safe_flow
    state, physics, outflow = survey.state.one(0), survey.period.physics, float(ruling.outflow[0])
    rain, inflow = (_told(survey, quantity, DAY * np.arange(1.0, MAX_DAYS + 1)) for quantity in ("rain", "inflow"))
    brings_water, past = np.fmax(rain, inflow) > 0, adviser.record.history[: survey.period.first + state.row + 1]
    if np.isnan(state.level):
        if brings_water.any():
            yield Notice(Code.NO_OUTLOOK)
        return
    limit = adviser.record.settings.downstream_limit
    yield from river_notices(survey, limit, outflow, is_held_back=ruling.goal[0] is Goal.RIVER)
    if safe_flow and outflow > safe_flow:
        yield Notice(Code.OVER_SAFE_FLOW, outflow=outflow, safe=safe_flow)
    if not physics.balanced and ((inflow > 0).any() or "upstream" in survey.forecasts):
        yield from (Notice(Code.INFLOW_FORECAST_IDLE), physics.request)
    elif brings_water[OUTLOOK_DAYS:].any() and survey.question.forecast:
        yield Notice(Code.FORECAST_CUT_SHORT, days=OUTLOOK_DAYS)
    if (
        np.isfinite(issued := survey.forecasts.issued(survey.asked)[0])
        and state.hours // DAY - issued // DAY >= OLD_FORECAST_DAYS
    ):
        yield Notice(Code.OLD_FORECAST, issued=moment_at(issued).date())
    if np.isfinite(rain[:OUTLOOK_DAYS]).any():
        yield from reach.storm_beyond(past, rain[:OUTLOOK_DAYS])
    elif np.isnan(inflow).all():
        yield Notice(Code.NO_FORECAST)
    if survey.alarm.raised[0] or ruling.decided_by[0] == DecidedBy.WATER:
        beyond = list(reach.release_beyond(past, float(state.level), outflow, physics.outlets.capacity))
        yield from (*beyond, *physics.notices)
        if survey.futures:
            yield from reach.simulated_futures(survey.futures.precedents[0])
        if order and not beyond and np.isinf(ruling.works.widest_curve()).any():  # no known outlets bound the order
            yield from reach.release_beyond(past, order.level, order.outflow, np.inf)


def _similar_hours(judgement: Judgement) -> tuple[SimilarHour, ...]:
    survey = judgement.survey
    is_flood = survey.alarm.raised[0] or judgement.ruling.goal[0] is Goal.DANGER
    if not (is_flood and survey.futures and survey.state.is_timed[0]):
        return ()
    return similar_hours(survey.period.fit.balance, survey.futures.precedents[0], float(survey.state.inflow[0]))


def _told(survey: Survey, quantity: str, edges: np.ndarray) -> np.ndarray:
    """The forecast's mean for the interval that ends at each edge, in hours from now; NaN where it has none."""
    now = survey.period.balance.history.hours[survey.state.basis]
    return survey.forecasts.expected(quantity, now, survey.asked, edges)[0].mean(axis=0)


def _band(outlook: Outlook) -> tuple[np.ndarray, ...]:
    return outlook.level, outlook.low, outlook.high


def _has_no_flows(survey: Survey) -> bool:
    physics = survey.period.physics
    return not physics.has_outflow and not physics.outlets.can_plan_gates and not survey.state.now.outflow[0] > 0


def _lifts(release: Release) -> tuple[float, ...] | None:
    lifts = release.lifts[0]
    return tuple(lifts.round(2).tolist()) if len(lifts) and np.isfinite(lifts).all() else None


def _count(gates: float) -> int | None:
    return int(gates) if np.isfinite(gates) else None
