"""Turns one day's judgement into advice that an operator can check: precedents, notices and the watch."""

import math
from collections.abc import Mapping
from datetime import date
from functools import lru_cache

import numpy as np

from damcbr.dam.advice.advice import Advice, Precedent, Watch, may_open_more
from damcbr.dam.advice.adviser import Adviser, Judgement
from damcbr.dam.advice.cases import variations
from damcbr.dam.advice.concerns import describe
from damcbr.dam.advice.retrieve import fitted_on
from damcbr.dam.advice.watch import calibrate
from damcbr.notices import Code, Notice, Severity

_ATTRIBUTES_NAMED = 3
_calibrated = lru_cache(maxsize=8)(calibrate)


def advise(adviser: Adviser, day: date, changes: Mapping[str, float] | None = None) -> Advice:
    """The advice for a day; with `changes`, for that day had its level, rise, rain or yesterday's gates differed."""
    at = adviser.record.position(day)
    judgement = adviser.judge(np.array([at]), variations(adviser.windows, at, changes) if changes else None)
    target, revision = judgement.targets.iloc[0], judgement.revision
    learned = int(fitted_on(adviser.cases_before(np.array([at])))[0])
    precedents, missing = _precedents(adviser, judgement, at, learned)
    concerns = [concern for concern, found in revision.concerns.items() if found[0]]
    shares = {setting: float(judgement.shares[0, setting]) for setting in adviser.known_counts(at)}
    gates = None if np.isnan(revision.gates[0]) else int(revision.gates[0])
    last_known = float(np.nan_to_num(target.gates_before, nan=adviser.reviser.extremes.last_gates[at]))
    watch = _watch(adviser, judgement, learned) if precedents and Code.NO_OPENING not in concerns else None
    notices = [notice for concern in concerns for notice in describe(concern, adviser, judgement, at, missing)]
    if watch and watch.raised:
        notices.insert(sum(notice.severity is Severity.ALARM for notice in notices), Notice(Code.WATCH))
    if may_open_more(gates, last_known):
        notices.append(Notice(Code.WARN_DOWNSTREAM))
    return Advice(
        date=day,
        gates=gates,
        shares=shares if precedents else {},
        status=str(revision.status[0]),
        notices=tuple(notices),
        precedents=precedents,
        model=adviser.model_name,
        index=adviser.index_name,
        voted=int(judgement.voted[0]) if precedents else None,
        own_procedure=bool(revision.own_procedure[0]),
        watch=watch,
        level=float(target.level),
        rise=float(target.rise),
        rain=float(target.rain),
        rain_before=float(target.rain_1),
        inflow=float(target.inflow),
        gates_before=float(target.gates_before),
        gates_last_known=last_known,
        stage=adviser.record.settings.stage_at(target.level),
    )


def _watch(adviser: Adviser, judgement: Judgement, learned: int) -> Watch | None:
    share = float(judgement.share_for_more[0])
    if math.isnan(share) or (threshold := _calibrated(adviser, learned)) is None:
        return None
    return Watch(share > threshold.share, share, threshold.share, threshold.hit_rate, threshold.rises)


def _precedents(
    adviser: Adviser, judgement: Judgement, at: int, learned: int
) -> tuple[tuple[Precedent, ...], list[str]]:
    """The precedents, and the attributes that the day lacks."""
    if not learned:
        return (), []
    neighbours = judgement.neighbours
    cases = neighbours.cases[0, neighbours.cases[0] >= 0]
    names, savings, missing = adviser.case_base(learned).likeness(judgement.targets, cases)
    rows = adviser.case_rows[cases]
    days = adviser.windows.iloc[rows][["gates", "level", "rise", "rain", "inflow", "gates_before"]].to_dict("records")
    next_rises = adviser.windows.rise.to_numpy()[rows + 1]
    next_gates = np.where(rows + 1 < at, adviser.record.days.gates.to_numpy()[rows + 1], np.nan)
    precedents = tuple(
        Precedent(
            date=adviser.record.day_at(rows[place]),
            similarity=float(neighbours.similarities[0, place]),
            vote=int(neighbours.votes[0, place]),
            weight=float(neighbours.weights[0, place]),
            next_rise=float(next_rises[place]),
            next_gates=float(next_gates[place]),
            alike_in=alike,
            differs_in=differs,
            **day | {"gates": int(day["gates"])},
        )
        for place, (day, (alike, differs)) in enumerate(zip(days, _standing_out(names, savings), strict=True))
    )
    return precedents, missing


def _standing_out(names: list[str], all_savings: np.ndarray) -> list[tuple[tuple[str, ...], str | None]]:
    """For each precedent: the attributes that save most distance against a random day, and the one that adds most."""
    found = []
    for savings in all_savings.tolist():
        order = sorted(range(len(names)), key=savings.__getitem__, reverse=True)
        alike = tuple(names[column] for column in order[:_ATTRIBUTES_NAMED] if savings[column] > 0)
        found.append((alike, names[order[-1]] if order and savings[order[-1]] < 0 else None))
    return found
