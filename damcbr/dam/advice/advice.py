"""One day's advice, without words."""

from dataclasses import dataclass
from datetime import date

from damcbr.dam.settings import Stage
from damcbr.notices import Notice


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


@dataclass(frozen=True)
class Advice:
    date: date
    gates: int | None
    shares: dict[int, float]
    status: str
    notices: tuple[Notice, ...]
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
    stage: Stage | None


def may_open_more(gates: float | None, before: float) -> bool:
    """Any opening that is, or may be, an increase needs a warning downstream."""
    return bool(gates and gates > 0 and not gates <= before)
