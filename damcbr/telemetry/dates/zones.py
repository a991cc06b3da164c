"""Times that state their offset from UTC, turned into the dam's own."""

import re
from collections.abc import Sequence
from datetime import timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from damcbr.errors import InputError, _
from damcbr.telemetry.dates.zone_names import are_of_one_unknown_zone, offset_of
from damcbr.telemetry.observations import run_starts

UNKNOWN_OFFSET = 86_400  # of times under a name that several zones share; no clock is so far ahead
_OFFSET = r"\s?([-+])\s?(1[0-4]|0?\d)(?::?([0-5]\d))?(?!\d)"
_FIXED = re.compile(rf"(?:UTC|GMT)?{_OFFSET}", re.IGNORECASE)
_IN_HEADER = re.compile(rf"(?<![a-z])(?:UTC|GMT)(?![a-z])(?:(?: offset)?{_OFFSET})?", re.IGNORECASE)
_SUMMER_TIME = 3600
_MOST_SPANS = 600  # summer time makes two a year


class ClockSpan(NamedTuple):
    """A run of readings whose times have one offset from UTC. All is in seconds, and the ends are since 1970 in UTC."""

    offset: int
    first: int
    last: int

    def overlaps(self, other: "ClockSpan") -> bool:
        return self.first <= other.last and other.first <= self.last


def zone_named(name: str) -> tzinfo | None:
    """For a name such as Asia/Manila or an offset such as +08:00; None for anything else."""
    if fixed := _FIXED.fullmatch(name):
        return timezone(timedelta(seconds=_seconds(fixed)))
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def offset_name(seconds: int) -> str:
    return str(timezone(timedelta(seconds=seconds)))


def offset_in_header(header: str) -> int | None:
    """The seconds ahead of UTC that a header such as "Time (UTC+7)" states."""
    stated = _IN_HEADER.search(header)
    return _seconds(stated) if stated else None


def with_named_offsets(offsets: np.ndarray, names: np.ndarray, zone: str | None) -> np.ndarray:
    """The offsets, with those that are NaN filled in from the names of their zones."""
    names = np.where(np.isnan(offsets), names, "")
    distinct = set(names) - {""}
    if not zone and np.isnan(offsets).all() and are_of_one_unknown_zone(distinct):
        return np.full(len(offsets), float(UNKNOWN_OFFSET))
    for name in sorted(distinct):
        if (offset := offset_of(name, zone_named(zone) if zone else None)) is None:
            raise InputError(
                _(
                    '"{name}" stands for several time zones, so its times cannot be put on the dam\'s clock. Set the '
                    'time zone if it is the dam\'s own, or give the offset in the header, as in "Time (UTC+8)".'
                ).format(name=name)
            )
        offsets = np.where(names == name, offset, offsets)
    return offsets


def on_one_clock(
    day: np.ndarray, seconds: np.ndarray, offsets: np.ndarray, zone: str | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, tuple[ClockSpan, ...]]:
    """The days and seconds in the zone, each row's second since 1970 in UTC, and the spans as they then stand.

    With no zone the times stay as written, unless they mix clocks. Then the first row's is taken.
    """
    is_stated, written = ~np.isnan(offsets), day * 86_400 + seconds
    if not is_stated.any():
        return day, seconds, written, ()
    offsets = pd.Series(offsets).ffill().bfill().to_numpy(np.int64, copy=True)
    instants = written - offsets
    spans = _spans_of(offsets[is_stated], instants[is_stated])
    if not zone and (len(spans) > _MOST_SPANS or at_odds(spans, spans)):
        zone = offset_name(int(offsets[0]))
    if not zone:
        return day, seconds, instants, spans
    own = _offsets_in(zone, instants)
    is_turned = is_stated & (own != offsets)
    later_days, turned = np.divmod(seconds + own - offsets, 86_400)
    day, seconds = day + np.where(is_turned, later_days, 0).astype(np.int64), np.where(is_turned, turned, seconds)
    instants = day * 86_400 + seconds - own
    return day, seconds, instants, _spans_of(own, instants)


def _offsets_in(zone: str, instants: np.ndarray) -> np.ndarray:
    """The seconds by which the zone is ahead of UTC at each of these seconds since 1970."""
    in_utc = pd.DatetimeIndex(instants.astype(np.int64).astype("M8[s]"))
    local = in_utc.tz_localize("UTC").tz_convert(zone_named(zone)).tz_localize(None)
    return (local - in_utc).total_seconds().to_numpy(np.int64)


def _spans_of(offsets: np.ndarray, instants: np.ndarray) -> tuple[ClockSpan, ...]:
    order = np.argsort(instants, kind="stable")
    offsets, instants = offsets[order], instants[order]
    starts = run_starts(offsets)
    lasts = np.append(starts[1:], len(offsets)) - 1
    return tuple(
        ClockSpan(int(offsets[a]), int(instants[a]), int(instants[b])) for a, b in zip(starts, lasts, strict=False)
    )


def at_odds(spans: Sequence[ClockSpan], earlier: Sequence[ClockSpan]) -> ClockSpan | None:
    """The first earlier span that is on another clock than one of these. Summer time is the same clock."""
    for old in earlier:
        for new in spans:
            apart = abs(new.offset - old.offset)
            if apart > _SUMMER_TIME or (apart and new.overlaps(old)):
                return old
    return None


def _seconds(offset: re.Match[str]) -> int:
    sign, hours, minutes = offset.groups()
    return (int(hours or 0) * 3600 + int(minutes or 0) * 60) * (-1 if sign == "-" else 1)
