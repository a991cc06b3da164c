"""Turns one day's judgement into advice that an operator can check: precedents, notices and the watch."""

import math
from collections.abc import Mapping
from datetime import date

import numpy as np

from damcbr.dam.advice.advice import Advice, may_open_more
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.alarm import HAIR
from damcbr.dam.advice.concerns import notices_of
from damcbr.dam.advice.inputs import Now, WaterNeeds
from damcbr.dam.advice.prospect import known, prospect_of
from damcbr.dam.advice.revise import CAUTION, OK, Step
from damcbr.dam.precedents.cases import variations
from damcbr.dam.precedents.similar_days import similar_days, watch_of
from damcbr.dam.projection import Forecast
from damcbr.notices import Code, Notice, Severity


def advise(
    adviser: Adviser,
    day: date,
    changes: Mapping[str, float] | None = None,
    *,
    now: Now | None = None,
    forecast: Forecast | None = None,
    water: WaterNeeds | None = None,
) -> Advice:
    """The advice for a day; with `changes`, for that day had its readings or yesterday's gates differed."""
    at, by_flow = adviser.record.position(day), adviser.by_flow
    targets = variations(adviser.windows, at, changes) if changes else None
    judgement = adviser.judge(np.array([at]), targets, now=now, forecast=forecast, water=water)
    target, vote, revision = judgement.targets.iloc[0], judgement.vote, judgement.revision
    precedents = similar_days(adviser, judgement.ballot)
    releases = [known(each[0]) for each in (revision.release, vote.release, revision.open_now)]
    prospect = prospect_of(adviser, judgement, at)
    gates, voted, gates_now = (None if by_flow or each is None else int(each) for each in releases)
    counts = sorted({*adviser.known_counts(at), *np.flatnonzero(vote.shares[0]).tolist()})
    notices = sorted([*notices_of(adviser, judgement, at), *prospect.notices], key=lambda notice: -notice.severity)
    if prospect.meets_need:
        notices = [notice for notice in notices if notice.code is not Code.SHORT_OF_NEED]
    if prospect.wider or may_open_more(releases[0], revision.open_now[0] + target.margin):
        notices.append(Notice(Code.WARN_DOWNSTREAM_OUTFLOW if by_flow else Code.WARN_DOWNSTREAM))
    status = str(revision.status[0])
    if status == OK and forecast is not None and any(notice.severity > Severity.NOTE for notice in prospect.notices):
        status = CAUTION  # with the kept forecasts, the status must stay the backtest's
    room, pace = revision.alarm.level[0] - target.level, revision.alarm.present_rise[0]
    return Advice(
        date=day,
        gates=gates,
        shares={} if voted is None else {count: float(vote.shares[0, count]) for count in counts},
        status=status,
        notices=tuple(notices),
        precedents=precedents,
        model=adviser.model_name,
        index=adviser.index_name,
        voted=voted,
        own_procedure=bool(revision.own_procedure[0]),
        watch=None if revision.concerns[Code.NO_OPENING][0] else watch_of(adviser, judgement.ballot),
        level=float(target.level),
        rise=float(target.rise),
        rain=float(target.rain),
        rain_before=float(target.rain_1),
        inflow=float(target.inflow),
        gates_before=float(target.gates_before),
        gates_last_known=math.nan if by_flow else float(target.held),
        stage=adviser.record.settings.stage_at(target.level),
        alarm=bool(revision.alarm.raised[0]),
        decided_by=None if releases[0] is None else Step.WATER if prospect.wider else Step(revision.decided_by[0]),
        gates_now=gates_now,
        outflow=prospect.advised.outflow,
        spill=prospect.advised.spill,
        gate_opening=prospect.advised.gate_opening,
        voted_outflow=releases[1] if by_flow else None,
        outflow_now=prospect.now.outflow,
        gate_opening_now=prospect.now.gate_opening,
        alarm_level=known(revision.alarm.level[0]),
        chance_of_danger=known(np.ravel(revision.water.chance_of_danger)[0]),
        room=known(room),
        present_rise=known(pace),
        hours_left=known(24 * room / pace) if room > 0 and pace > HAIR else None,
        water_weighed=bool(np.all(revision.water.is_weighed)),
        for_now=now is not None,
        wider=prospect.wider,
        outlook=prospect.outlook,
        choices=prospect.choices,
    )
