"""One day's vote as an operator can check it: the similar days, and the watch."""

import math
from dataclasses import dataclass
from datetime import date
from math import nan

import numpy as np

from damcbr.dam.precedents.retrieve import fitted_on
from damcbr.dam.precedents.voter import Ballot, Voter

_ATTRIBUTES_NAMED = 3


@dataclass(frozen=True)
class Precedent:
    """A similar day. Numbers that are unknown are NaN."""

    date: date
    gates: int | None  # None at a dam with no gates
    similarity: float
    vote: int | float  # what it means today: gates, or m³/s at a dam with none
    weight: float  # its part of the count: the same for all
    level: float
    rise: float
    rain: float
    inflow: float
    gates_before: float
    next_rise: float
    next_gates: float
    alike_in: tuple[str, ...]
    differs_in: str | None
    outflow_before: float = nan  # these two at a dam with no gates
    outflow: float = nan


@dataclass(frozen=True)
class Watch:
    raised: bool
    share: float  # for more than is being released
    threshold: float
    hit_rate: float | None
    rises: int  # the earlier increases that the hit rate rests on


def watch_of(voter: Voter, ballot: Ballot) -> Watch | None:
    """The watch on the ballot's first day; None where the record is too short to set one."""
    share, threshold = float(ballot.vote.for_more[0]), voter.watch_threshold(int(fitted_on(ballot.cases)[0]))
    if math.isnan(share) or threshold is None:
        return None
    return Watch(share > threshold.share, share, threshold.share, threshold.hit_rate, threshold.rises)


def similar_days(voter: Voter, ballot: Ballot, own_rise: float) -> tuple[Precedent, ...]:
    """The precedents of the ballot's first day, nearest first. Its `own_rise` is what followed the day before."""
    at, learned = int(ballot.at[0]), int(fitted_on(ballot.cases)[0])
    if not learned:
        return ()
    neighbours, days, by_flow = ballot.vote.neighbours, voter.days, voter.by_flow
    cases = neighbours.cases[0, neighbours.cases[0] >= 0]
    names, savings = voter.case_base(learned).likeness(ballot.days, cases)
    rows, gates = voter.case_rows[cases].tolist(), voter.record.days.gates.to_numpy()
    return tuple(
        Precedent(
            date=voter.record.day_at(row),
            gates=None if by_flow else int(gates[row]),
            similarity=float(neighbours.similarities[0, place]),
            vote=(float if by_flow else int)(neighbours.votes[0, place]),
            weight=1 / len(cases),
            next_rise=float(days["rise"][row + 1] if row + 1 < at else own_rise),
            next_gates=float(gates[row + 1]) if row + 1 < at else math.nan,
            alike_in=alike,
            differs_in=differs,
            outflow_before=float(days["held"][row]) if by_flow else math.nan,
            outflow=float(days["release"][row]) if by_flow else math.nan,
            **{name: float(days[name][row]) for name in ("level", "rise", "rain", "inflow", "gates_before")},
        )
        for place, (row, (alike, differs)) in enumerate(zip(rows, _standing_out(names, savings), strict=True))
    )


def _standing_out(names: list[str], all_savings: np.ndarray) -> list[tuple[tuple[str, ...], str | None]]:
    """For each precedent: the attributes that save most distance against a random day, and the one that adds most."""
    found = []
    for savings in all_savings.tolist():
        order = sorted(range(len(names)), key=savings.__getitem__, reverse=True)
        alike = tuple(names[column] for column in order[:_ATTRIBUTES_NAMED] if savings[column] > 0)
        found.append((alike, names[order[-1]] if order and savings[order[-1]] < 0 else None))
    return found
