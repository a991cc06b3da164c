"""The downstream warning: whom to tell, who was told, and whether that was in time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from math import inf
from typing import NamedTuple

from damcbr.dam.history.history import hours_of
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.notices import Code, Notice

HOLDS_FOR = timedelta(hours=12)  # after the time that it names
ROUGH = 1.1  # an estimated flow or opening may be this much too small


class Contact(NamedTuple):
    name: str
    reach: str = ""  # a telephone number, a radio channel, a siren
    lead: int = 0  # the minutes of warning that they need


@dataclass(frozen=True, kw_only=True)
class WarningGiven(StatedRelease):
    """A warning to the valley. Its amounts are the release that was announced."""

    given: datetime
    starts: datetime
    told: tuple[Contact, ...]
    listed: tuple[str, ...] = ()  # the names on the dam's list at the time
    message: str = ""
    operator: str = ""
    equivalent: StatedRelease = field(
        default_factory=StatedRelease
    )  # the flow in the message, and what else would pass as much

    @property
    def faults(self) -> tuple[Notice, ...]:
        return lateness([self], self.starts)

    @property
    def most_outflow(self) -> float:
        """The m³/s that it covers. Where its flow is unknown, nothing shows that a release is more."""
        outflow = self._told(ROUGH).outflow
        return inf if outflow is None else outflow

    def is_for(self, earliest: datetime, latest: datetime) -> bool:
        """A move made between these moments. A warning given afterwards counts only if it speaks of that move."""
        return min(self.given, self.starts) <= latest and earliest <= self.starts + HOLDS_FOR

    def covers(self, release: StatedRelease) -> bool | None:
        """Whether the valley gets no more than it was told of. None if the two cannot be compared."""
        is_more = release.is_more_than(nearest_to_flow(self._told(ROUGH), release))
        return None if is_more is None else not is_more

    def goes_beyond(self, release: StatedRelease) -> bool:
        """Whether it told of clearly more than this."""
        return bool(nearest_to_flow(self._told(1 / ROUGH), release).is_more_than(release))

    def _told(self, margin: float) -> StatedRelease:
        """The amounts that it names, and estimates of the others."""
        opening, outflow = (each and each * margin for each in (self.equivalent.opening, self.equivalent.outflow))
        return filled(self, replace(self.equivalent, opening=opening, outflow=outflow))


class Warned(NamedTuple):
    """A release, in m³/s, that the whole list was told of. The times are in hours since 1970."""

    outflow: float
    ready: float  # everyone has had their lead

    @property
    def ends(self) -> float:
        return self.ready + HOLDS_FOR / timedelta(hours=1)


class WarningsInForce(NamedTuple):
    """What the valley has been told by a moment, in hours since 1970."""

    now: float
    warned: tuple[Warned, ...] = ()


def warnings_in_force(
    now: datetime, warnings: Iterable[WarningGiven], contacts: Sequence[tuple[str, str, int]]
) -> WarningsInForce:
    """Several warnings may between them reach the whole list."""
    flows, warned = {each: each.most_outflow for each in warnings if now <= each.starts + HOLDS_FOR}, []
    for warning, outflow in flows.items():
        as_large = [each for each in flows if flows[each] >= outflow]
        ready = [hours_of(warning.starts)]
        for name, _, lead in contacts:
            heard = [hours_of(each.given) for each in as_large if any(told.name == name for told in each.told)]
            ready.append(min(heard, default=inf) + lead / 60)
        if max(ready) < inf:
            warned.append(Warned(outflow, max(ready)))
    return WarningsInForce(hours_of(now), tuple(warned))


def filled(given: StatedRelease, others: StatedRelease) -> StatedRelease:
    """The release with the others' amounts where none is given."""
    return replace(others, **{name: value for name, value in vars(given.amounts).items() if value is not None})


def nearest_to_flow(release: StatedRelease, other: StatedRelease) -> StatedRelease:
    """The one amount to compare by. The valley feels the flow, which the opening tells better than the gates do."""
    for name in ("outflow", "opening", "gates"):
        if getattr(release, name) is not None and getattr(other, name) is not None:
            return StatedRelease(**{name: getattr(release, name)})
    return StatedRelease()


def lateness(warnings: Iterable[WarningGiven], start: datetime) -> tuple[Notice, ...]:
    """A fault for each person who first heard of a release later than they need."""
    first: dict[str, tuple[Contact, datetime]] = {}
    for warning in sorted(warnings, key=lambda warning: warning.given):
        for contact in warning.told:
            first.setdefault(contact.name, (contact, warning.given))
    faults = []
    for contact, given in first.values():
        minutes = (start - given) // timedelta(minutes=1)
        if minutes < 0:
            faults.append(Notice(Code.WARNED_AFTER, name=contact.name, minutes=-minutes))
        elif minutes < contact.lead:
            faults.append(Notice(Code.WARNED_LATE, name=contact.name, minutes=minutes, lead=contact.lead))
    return tuple(faults)


def not_told(warnings: Sequence[WarningGiven]) -> tuple[Notice, ...]:
    told = {contact.name for warning in warnings for contact in warning.told}
    missed = tuple(name for name in warnings[-1].listed if name not in told)
    return (Notice(Code.NOT_TOLD, names=missed),) if missed else ()
