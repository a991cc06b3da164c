"""Short names of time zones, such as EST or KST, and the offsets that they stand for."""

import re
from collections import defaultdict
from datetime import date, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

_SECOND = timedelta(seconds=1)
# Names in common use for which the tz database has only a number, in hours ahead of UTC.
_UNLISTED = {"ICT": 7, "MYT": 8, "SGT": 8, "PHT": 8, "NPT": 5.75, "BRT": -3, "BST": 6, "AST": 3, "MST": 8, "SST": 8}
_WORD = re.compile(r"(?<![A-Za-z])[A-Z]{3,4}(?![A-Za-z])")


def name_in(text: str) -> str:
    """The last word in capitals that names a zone, or ""."""
    return next((word for word in reversed(_WORD.findall(text)) if word in _offsets()), "")


def offset_of(name: str, zone: tzinfo | None) -> int | None:
    """In seconds ahead of UTC. A name of several zones is the dam's own `zone` if it can be, and else unknown."""
    offsets = _offsets()[name]
    if len(offsets) > 1 and zone:
        own = _names_of(zone)
        offsets = {own[name]} if name in own else offsets & {min(own.values())}
    return min(offsets) if len(offsets) == 1 else None


def are_of_one_unknown_zone(names: set[str]) -> bool:
    """Summer time goes with its standard time, so that a logger's files keep to one clock all the year."""
    standard = {name.replace("DT", "ST") for name in names}
    return len(standard) == 1 and len(_offsets().get(min(standard), ())) > 1


@cache
def _offsets() -> dict[str, set[int]]:
    offsets = defaultdict(set, {name: {round(hours * 3600)} for name, hours in _UNLISTED.items()})
    for key in available_timezones():
        for name, offset in _names_of(ZoneInfo(key)).items():
            offsets[name].add(offset)
    return dict(offsets)


def _names_of(zone: tzinfo) -> dict[str, int]:
    seasons = (datetime(date.today().year, month, 15, tzinfo=zone) for month in (1, 7))
    return {each.tzname() or "": (each.utcoffset() or timedelta()) // _SECOND for each in seasons}
