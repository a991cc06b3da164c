"""The downstream warning: whom to tell, who was told, and whether that was in time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from damcbr.dam.amounts import Amounts
from damcbr.notices import Code, Notice

HOLDS_FOR = timedelta(hours=12)  # after the time that it names


class Contact(NamedTuple):
    name: str
    reach: str = ""  # a telephone number, a radio channel, a siren
    lead: int = 0  # the minutes of warning that they need


@dataclass(frozen=True, kw_only=True)
class WarningGiven(Amounts):
    """Its amounts are the release that was announced."""

    given: datetime
    starts: datetime
    told: tuple[Contact, ...]
    listed: tuple[str, ...] = ()  # the names on the dam's list at the time
    message: str = ""
    operator: str = ""

    @property
    def faults(self) -> tuple[Notice, ...]:
        return lateness([self], self.starts)

    def announces(self, release: Amounts, earliest: datetime, latest: datetime) -> bool:
        """For a move made between these moments. A warning given afterwards counts only if it speaks of that move."""
        is_about_then = min(self.given, self.starts) <= latest and earliest <= self.starts + HOLDS_FOR
        return is_about_then and not release.is_more_than(self)


def lateness(warnings: Iterable[WarningGiven], start: datetime) -> tuple[Notice, ...]:
    """For each person who first heard of a release later than they need."""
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
