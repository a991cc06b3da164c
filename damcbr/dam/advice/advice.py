"""One day's advice, as it is shown and as it is kept with a decision."""

import math
from dataclasses import asdict, dataclass, fields
from datetime import date
from typing import Any

from damcbr.dam.units import gates_text

OWN_PROCEDURE = "Follow the dam's own procedure"
WATCH_RAISED = "Watch: more gates may be needed."
DOWNSTREAM_REMINDER = "Warn people downstream before opening more gates."


@dataclass(frozen=True)
class Precedent:
    """A similar day. Numbers that are unknown are NaN."""

    date: date
    gates: int
    similarity: float
    vote: int  # the setting that it means today
    weight: float
    level: float
    rise: float
    rain: float
    inflow: float
    gates_before: float
    next_rise: float
    next_gates: float
    alike_in: tuple[str, ...]
    differs_in: str | None


@dataclass(frozen=True)
class Watch:
    raised: bool
    share: float  # for more gates than yesterday
    threshold: float
    hit_rate: float | None
    rises: int  # the earlier openings that the hit rate rests on

    @property
    def text(self) -> str:
        return f"{WATCH_RAISED if self.raised else 'No watch for more gates.'} {self.grounds}"

    @property
    def grounds(self) -> str:
        shares = f"{self.share:.0%} of the vote is for more; the watch starts above {self.threshold:.0%}."
        if self.hit_rate is None:
            return f"{shares} It has had no opening to prove itself on."
        return f"{shares} It caught {self.hit_rate:.0%} of {self.rises} earlier openings, at 5% false alarms."


@dataclass(frozen=True)
class Advice:
    date: date
    gates: int | None
    shares: dict[int, float]
    status: str
    warnings: tuple[str, ...]
    precedents: tuple[Precedent, ...]
    model: str
    index: str
    voted: int | None  # before the rules
    own_procedure: bool  # it comes first, and the vote second
    watch: Watch | None
    level: float
    rise: float
    rain: float
    rain_before: float
    inflow: float
    gates_before: float
    gates_last_known: float
    stage: str | None

    @property
    def setting_text(self) -> str:
        if self.gates is None:
            return "No advice"
        if self.gates == 0:
            return "Close all gates" if self.gates_before > 0 else "Keep all gates shut"
        if self.gates == self.gates_before:
            return f"Keep {gates_text(self.gates)} open"
        if self.gates < self.gates_before:
            return f"Reduce to {gates_text(self.gates)}"
        return f"Open {gates_text(self.gates)}"

    @property
    def headline(self) -> str:
        return OWN_PROCEDURE if self.own_procedure else self.setting_text

    @property
    def subline(self) -> str:
        if self.gates is None:
            return "The record gives no number of gates"
        step = self.gates - self.gates_before
        if math.isnan(step):
            change = "yesterday's gates are unknown"
        elif step == 0:
            change = "the same as yesterday"
        else:
            change = f"{abs(step):.0f} {'more' if step > 0 else 'fewer'} than yesterday"
        if self.own_procedure:
            return f"For reference: {self.setting_text.lower()} ({change})"
        return change[0].upper() + change[1:]

    @property
    def reminder(self) -> str | None:
        return reminder_for(self.gates, self.gates_last_known)

    def as_json(self) -> dict[str, Any]:
        return plain(asdict(self)) | {"headline": self.headline, "subline": self.subline, "reminder": self.reminder}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Advice":
        parts = {
            "shares": {int(gates): share for gates, share in stored["shares"].items()},
            "precedents": tuple(_revived(Precedent, precedent) for precedent in stored["precedents"]),
            "watch": stored["watch"] and _revived(Watch, stored["watch"]),
        }
        return _revived(cls, stored | parts)


def _revived(kind: Any, stored: dict[str, Any]) -> Any:
    values = {}
    for field in fields(kind):
        value = stored[field.name]
        if field.name == "date":
            value = date.fromisoformat(value)
        elif value is None and field.type is float:
            value = math.nan
        values[field.name] = tuple(value) if isinstance(value, list) else value
    return kind(**values)


def reminder_for(gates: float | None, before: float) -> str | None:
    """Any opening that is, or may be, an increase needs a warning downstream."""
    return DOWNSTREAM_REMINDER if gates and gates > 0 and not gates <= before else None


def plain(value: Any) -> Any:
    """The same value in JSON's types: ISO dates, text keys, and null for NaN."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return None if math.isnan(value) else round(float(value), 12)
    return value.isoformat() if isinstance(value, date) else value
