"""A flood's levels are the ones most often doubted. A scenario takes them as read, and says so."""

from dataclasses import replace
from datetime import date
from functools import lru_cache

from damcbr.dam.record import Record
from damcbr.notices import Code, Notice
from damcbr.quantities import LEVEL


@lru_cache(maxsize=3)  # the record keeps its fit of the water, which a slider's next step needs
def trusting(record: Record, first: date, last: date) -> tuple[Record, tuple[Notice, ...]]:
    """The record with no doubt about the levels of these days, and a notice for each doubt dropped."""
    findings = record.readings.findings
    dropped = [each for each in findings if each.is_kept and each.field == LEVEL.name and first <= each.day <= last]
    if not dropped:
        return record, ()
    readings = replace(record.readings, findings=tuple(each for each in findings if each not in dropped))
    return replace(record, readings=readings), tuple(Notice(Code.FLAGGED, finding=each.notice) for each in dropped)
