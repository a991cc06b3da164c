"""The cells that the reader could not use. Each is reported until a later source gives that value."""

from collections.abc import Iterable
from functools import cache
from sqlite3 import Connection

import numpy as np
from msgspec import Raw, structs

from damcbr.notices import Notice
from damcbr.store.documents import from_json, to_json
from damcbr.telemetry.findings import Finding
from damcbr.telemetry.observations import DAY, Observations, day_number

_IN_FORCE = "SELECT refused.id, finding FROM refused JOIN sources ON source = sources.id WHERE NOT undone"


class _Stored(Finding, frozen=True):
    """Thousands of findings have the same few reasons. A notice for each would keep the garbage collector busy."""

    reason: Raw  # type: ignore[assignment]


def add(db: Connection, source: int, findings: Iterable[Finding]) -> None:
    rows = ((source, day_number(finding.day), to_json(finding)) for finding in findings)
    db.executemany("INSERT INTO refused (source, day, finding) VALUES (?, ?, ?)", rows)


def current(db: Connection) -> tuple[Finding, ...]:
    replaced = "SELECT refused FROM replacements JOIN sources ON source = id WHERE NOT undone"
    texts = dict.fromkeys(text for _, text in db.execute(f"{_IN_FORCE} AND refused.id NOT IN ({replaced})"))
    reason_of = cache(lambda text: from_json(text, Notice))
    stored = map(structs.astuple, from_json(f"[{','.join(texts)}]", list[_Stored]))
    return tuple(Finding(day, name, value, reason_of(bytes(why)), *rest) for day, name, value, why, *rest in stored)


def unreported(db: Connection, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """Of findings in the order of their days, those that no earlier import has brought."""
    known = set(_between(db, day_number(findings[0].day), day_number(findings[-1].day)).values()) if findings else set()
    known |= {structs.replace(each, clock=1) for each in known if not each.clock}  # 00:00, as format 2 stored it
    return tuple(finding for finding in findings if finding not in known)


def replace(db: Connection, source: int, given: Observations, *, is_typed: bool) -> None:
    """Note which refused cells this source gives a value for."""
    if not given:
        return
    first, last = min(each.times[0] for each in given.values()), max(each.times[-1] for each in given.values())
    known = {key: series if is_typed else series.known() for key, series in given.items() if key.is_reading}
    rows = (
        (number, source)
        for number, finding in _between(db, int(first // DAY), int(last // DAY)).items()
        if any(
            _gives(finding, series.times, is_for_whole_day=is_typed or (not key.name and bool(finding.series)))
            for key, series in known.items()
            if key.quantity == finding.field and (key.name == finding.series or not key.name or not finding.series)
        )
    )
    db.executemany("INSERT INTO replacements VALUES (?, ?)", rows)


def _between(db: Connection, first: int, last: int) -> dict[int, Finding]:
    rows = db.execute(f"{_IN_FORCE} AND day BETWEEN ? AND ?", (first, last))
    return {number: from_json(text, Finding) for number, text in rows}


def _gives(finding: Finding, times: np.ndarray, *, is_for_whole_day: bool) -> bool:
    start = day_number(finding.day) * DAY
    clocks = times[slice(*np.searchsorted(times, [start, start + DAY]))] - start
    return bool(len(clocks)) and (is_for_whole_day or not finding.clock or not clocks[0] or finding.clock in clocks)
