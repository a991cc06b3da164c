"""One moment's advice, without words."""

from dataclasses import dataclass
from datetime import date, datetime
from math import isfinite, nan

from damcbr.dam.advice.ruling import Announcement, DecidedBy
from damcbr.dam.advice.similar_hours import SimilarHour
from damcbr.dam.control.optimiser import Goal
from damcbr.dam.precedents.similar_days import Precedent, Watch
from damcbr.dam.settings import Stage
from damcbr.notices import Notice


@dataclass(frozen=True)
class OutlookDay:
    """Medians, and the band that holds four outcomes in five. Numbers that are unknown are NaN."""

    date: date
    level: float  # with the advised release; where its effect is unknown, as if nothing changed
    level_low: float
    level_high: float
    held_level: float  # with the release as it is now
    held_level_low: float
    held_level_high: float
    rain: float  # as forecast
    inflow: float
    outflow: float


@dataclass(frozen=True)
class ScheduleStep:
    """The interval that ends at its time. Flows are its means, and levels are those at its end."""

    time: datetime
    outflow: float  # with the advice and its later corrections, as are the first three levels
    inflow: float
    inflow_low: float
    inflow_high: float
    level: float
    level_low: float
    level_high: float
    held_level: float  # with the release as it is now
    held_level_low: float
    held_level_high: float
    rain: float = nan  # mm, as forecast
    downstream: float = nan  # the gauge below: its level if that is recorded, and else its flow


@dataclass(frozen=True)
class NextMove:
    """The change that is likely to follow."""

    time: datetime
    outflow: float


@dataclass(frozen=True)
class StandingOrder:
    """The outflow to set if the pool gets to this level before the next reading."""

    level: float
    outflow: float


@dataclass(frozen=True)
class Choice:
    """One release that could be made."""

    gates: int | None
    outflow: float | None
    share: float | None  # the chance that the dam's operators would make it, by the model
    chance_of_danger: float | None  # of passing the alarm level within three days
    similar_days: int | None = None  # how many of the listed precedents vote for it


@dataclass(frozen=True)
class Advice:
    """The fields with a default are absent from advice that an earlier release stored."""

    date: date
    gates: int | None
    shares: dict[int, float]
    status: str
    notices: tuple[Notice, ...]
    precedents: tuple[Precedent, ...]
    model: str
    index: str
    voted: int | None  # before the water, the floors and the rules
    own_procedure: bool  # it comes first, and the advice second
    watch: Watch | None
    level: float
    rise: float
    rain: float
    rain_before: float
    inflow: float
    gates_before: float
    gates_last_known: float  # at the latest reading: what the vote counts from
    stage: Stage | None
    alarm: bool = False
    decided_by: DecidedBy | None = None  # None where there is no advice
    gates_now: int | None = None  # with any move recorded since the reading
    outflow: float | None = None  # m³/s in all, until the next advice
    spill: float | None = None
    gate_opening: float | None = None
    voted_outflow: float | None = None  # at a dam with no gates
    outflow_now: float | None = None
    gate_opening_now: float | None = None
    alarm_level: float | None = None  # the danger level, or what stands in for it
    chance_of_danger: float | None = None  # of passing it within three days, with the release as it is now
    room: float | None = None  # m under it; negative above
    present_rise: float | None = None  # m a day, by the last hours if they were read
    hours_left: float | None = None  # until it is reached, at the present rise
    water_weighed: bool = False  # the water balance worked out what the danger level needs
    for_now: bool = False  # and not for the morning of a past day
    wider: bool = False  # the gates are to be raised further: to `gate_opening`, or to pass `outflow`
    outlook: tuple[OutlookDay, ...] = ()
    choices: tuple[Choice, ...] = ()
    time: datetime | None = None  # of the reading, where it has one
    goal: Goal | None = None  # that decided, where the optimiser chose the release
    gate_flow_known: bool = True  # else `gates` is only the fewest that `outflow` may need
    whole_gates: bool = False  # the dam's gates are always shut or fully open
    openings: tuple[float, ...] | None = None  # m, each gate's lift from gate 1 on
    openings_now: tuple[float, ...] | None = None
    inflow_now: float | None = None
    schedule: tuple[ScheduleStep, ...] = ()
    next_move: NextMove | None = None
    announcement: Announcement | None = None
    read_again: datetime | None = None
    standing_order: StandingOrder | None = None
    danger_level: float | None = None  # at which the operator is to open until the rise stops, whatever was advised
    rule_curve: float | None = None  # m, on this day
    similar_hours: tuple[SimilarHour, ...] = ()  # in a flood on a timed record
    doubted_level: float | None = None  # m; it is set aside, and `level` is the last good one

    @property
    def may_be_higher(self) -> bool:
        """Whether a higher level has been read, and is in doubt."""
        return self.doubted_level is not None and self.doubted_level > self.level


def or_none(value: float) -> float | None:
    return float(value) if isfinite(value) else None


def may_open_more(release: float | None, before: float) -> bool:
    """Any release that is, or may be, an increase needs a warning downstream."""
    return bool(release and release > 0 and not release <= before)
