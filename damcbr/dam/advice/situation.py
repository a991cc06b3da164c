"""How one dam stands, in brief, and which of several needs attention first."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from enum import StrEnum
from pathlib import Path

from damcbr.dam.advice.advice import Advice
from damcbr.dam.operations.alarms import AlarmEvent
from damcbr.dam.operations.freshness import Freshness
from damcbr.dam.settings import DamSettings, Stage
from damcbr.notices import Code, Notice, Severity

_ON_ITS_WAY = timedelta(hours=1)  # a reading may take so long to arrive


class Urgency(StrEnum):
    """The worst first. A dam of which nothing recent is known is never taken for calm."""

    DANGER = "danger"
    ALARM = "alarm"
    WARNING = "warning"
    OPEN_MORE = "open-more"
    NO_PRECEDENT = "no-precedent"
    ALERT = "alert"
    WATCH = "watch"
    UNREADABLE = "unreadable"
    NO_RECENT_LEVEL = "no-recent-level"
    CALM = "calm"


@dataclass(frozen=True)
class Situation:
    path: Path
    name: str
    as_of: datetime
    stamp: tuple[int, int] | None  # of the file that it was read from
    settings: DamSettings = field(default_factory=DamSettings)
    advice: Advice | None = None
    level: float = math.nan  # the last known
    freshness: Freshness | None = None  # None with no level, and for the sample, whose time stands still
    problem: str | None = None  # why the file was refused
    alarm_events: tuple[AlarmEvent, ...] = ()  # as the log has them
    operator: str = ""  # who is on shift, if they have given their name
    stamps_above: tuple[tuple[Path, tuple[int, int] | None], ...] = ()  # of the projects up the river

    @property
    def stage(self) -> Stage | None:
        return self.settings.stage_at(self.level)

    @property
    def room(self) -> float:
        """The metres up to the danger level; NaN if either is unknown."""
        return math.nan if (danger := self.settings.danger_level) is None else danger - self.level

    @property
    def alarms(self) -> tuple[Notice, ...]:
        """The causes of the alarm, if it is raised."""
        notices = self.advice.notices if self.advice and self.advice.alarm else ()
        return tuple(each for each in notices if each.severity is Severity.ALARM and each.code is not Code.ALARM)

    def misses_flood_reading(self, now: datetime) -> bool:
        """Whether a flood is on, and the level that its advice asked for has not come."""
        advice, freshness = self.advice, self.freshness
        if not (advice and advice.read_again and freshness):
            return False
        is_spilling_and_rising = bool(advice.gates_now) and advice.rise > 0
        if not (advice.alarm or self.stage or (advice.watch and advice.watch.raised) or is_spilling_and_rising):
            return False
        wait = advice.read_again - (advice.time or datetime.combine(advice.date, time.min))
        # A level with no time may have been read at the end of its day.
        read = freshness.moment if freshness.age(now) is not None else freshness.moment + timedelta(days=1)
        return now > read + wait + _ON_ITS_WAY

    def urgency(self, now: datetime) -> Urgency:
        advice = self.advice
        holds = {
            Urgency.DANGER: self.stage is Stage.DANGER,
            Urgency.ALARM: advice and advice.alarm,
            Urgency.WARNING: self.stage is Stage.WARNING,
            Urgency.OPEN_MORE: advice
            and (advice.announcement or any(each.code is Code.WARN_DOWNSTREAM for each in advice.notices)),
            Urgency.NO_PRECEDENT: advice and advice.own_procedure,
            Urgency.ALERT: self.stage is Stage.ALERT,
            Urgency.WATCH: advice and advice.watch and advice.watch.raised,
            Urgency.UNREADABLE: self.problem,
            Urgency.NO_RECENT_LEVEL: math.isnan(self.level) or (self.freshness and self.freshness.is_doubtful(now)),
        }
        return next((urgency for urgency, does_hold in holds.items() if does_hold), Urgency.CALM)


def worst_first(situations: Iterable[Situation], now: datetime) -> list[Situation]:
    """The dams by urgency; then by the time that is left at the present rise; then by the room."""

    def rank(each: Situation) -> tuple[int, float, float, str]:
        room = math.inf if math.isnan(each.room) else each.room
        hours = each.advice.hours_left if each.advice else None
        return list(Urgency).index(each.urgency(now)), math.inf if hours is None else hours, room, each.name.casefold()

    return sorted(situations, key=rank)
