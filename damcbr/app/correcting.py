"""Mend the record: type a reading, overrule a check, leave a day out. Each is logged."""

import math
from collections.abc import Mapping
from datetime import date, timedelta

import pandas as pd

from damcbr.app.deciding import check_gates
from damcbr.app.opening import Dam
from damcbr.dam.advice.revise import far_more_gates
from damcbr.dam.units import day_text
from damcbr.errors import InputError
from damcbr.series.quality import check
from damcbr.store import log, readings
from damcbr.store.log import Entry, EntryKind
from damcbr.telemetry import FIELDS, Finding

_EARLIEST = date(1800, 1, 1)


class Doubt(InputError):
    """A typed value fails a quality check. The operator may insist on it."""


def day_to_add(dam: Dam) -> date:
    """Today; on the sample, whose time stands still, the day after its last."""
    return dam.record.last_day + timedelta(days=1) if dam.simulated else date.today()


def held_values(dam: Dam, day: date) -> dict[str, float]:
    """The day's values as they are shown; NaN where unknown."""
    return dam.record.readings.days.reindex([pd.Timestamp(day)]).iloc[0].to_dict()


def last_level_text(dam: Dam, day: date) -> str:
    earlier = dam.record.readings.days.level.loc[: pd.Timestamp(day - timedelta(days=1))].dropna()
    if earlier.empty:
        return "There is no earlier level."
    return f"The level before this day was {dam.units.level(earlier.iloc[-1])}, on {day_text(earlier.index[-1])}."


def _doubts_about(dam: Dam, day: date, values: Mapping[str, float]) -> list[Finding]:
    """What the quality checks would say of these typed values."""
    _refuse_impossible(dam, day, values)
    days = dam.record.readings.days
    days = days.reindex(days.index.union([pd.Timestamp(day)])).rename_axis("date").loc[: pd.Timestamp(day)]
    days.loc[pd.Timestamp(day), list(values)] = list(values.values())
    doubts = [finding for finding in check(days).findings if finding.day == day and finding.field in values]
    if "gates" in values and far_more_gates(days.gates.iloc[-1], most := days.gates.iloc[:-1].max()):
        doubts.append(Finding(day, "gates", f"{values['gates']:g}", f"the most on record is {most:g}", "doubtful"))
    return doubts


def type_reading(
    dam: Dam, day: date, values: Mapping[str, float], operator: str, *, despite_doubts: bool = False
) -> None:
    """Add or correct some of a day's values, in metres and millimetres. NaN makes one unknown."""
    doubts = _doubts_about(dam, day, values)
    if doubts and not despite_doubts:
        raise Doubt(
            " ".join(f"The {found.field} reading looks wrong: {found.reason}." for found in doubts) + " Check it."
        )
    held = held_values(dam, day)
    stored = {name: readings.UNKNOWN_AGAIN if math.isnan(value) else value for name, value in values.items()}
    summary = "; ".join(
        f"{name} {_text(dam, name, held[name])} → {_text(dam, name, new)}" for name, new in values.items()
    )
    with dam.stored().changing() as db:
        readings.add(db, f"typed by {operator}", pd.DataFrame([stored], pd.DatetimeIndex([day]), list(FIELDS)))
        log.append(db, Entry(EntryKind.TYPED, operator, summary, day))
        for finding in doubts:
            log.append(db, _overruling(finding, operator, "confirmed when typed"), {"value": values[finding.field]})


def history_of(dam: Dam, day: date) -> pd.DataFrame:
    with dam.stored().reading() as db:
        return readings.history(db, day)


def overrule(dam: Dam, finding: Finding, operator: str, reason: str = "") -> None:
    """Keep a value that a check set aside or doubted."""
    with dam.stored().changing() as db:
        days = readings.current(db)
        if finding not in check(days, log.vouched_for(db, days)).findings:
            cure = "Record a new decision" if finding.day in dam.decisions else "Type the right value"
            raise InputError(f"{finding}. No check can be overruled here. {cure} for that day instead.")
        log.append(
            db, _overruling(finding, operator, reason), {"value": days[finding.field][pd.Timestamp(finding.day)]}
        )


def restore_check(dam: Dam, day: date, name: str, operator: str, reason: str = "") -> None:
    with dam.stored().changing() as db:
        log.append(db, Entry(EntryKind.RESTORED, operator, f"{name} is checked again", day, name, reason=reason))


def leave_out(dam: Dam, day: date, left_out: bool, operator: str, reason: str = "") -> None:
    """Stop a day being a precedent, or let it be one again. Its readings stay."""
    dam.record.position(day)
    kind, summary = (
        (EntryKind.LEFT_OUT, "Not used as a precedent") if left_out else (EntryKind.TAKEN_BACK, "A precedent again")
    )
    with dam.stored().changing() as db:
        log.append(db, Entry(kind, operator, summary, day, reason=reason))


def _overruling(finding: Finding, operator: str, reason: str) -> Entry:
    summary = f'{finding.field} "{finding.value}" is kept. It was {finding.verdict}: {finding.reason}'
    return Entry(EntryKind.OVERRULED, operator, summary, finding.day, finding.field, reason=reason)


def _refuse_impossible(dam: Dam, day: date, values: Mapping[str, float]) -> None:
    if not _EARLIEST <= day <= date.today() + timedelta(days=1):
        raise InputError(f"{day} is not a day that can have readings. To try a future day, use What-if.")
    for name in ("rain", "inflow"):
        if values.get(name, 0) < 0:
            raise InputError(f"The {name} cannot be negative. Leave it blank if it is unknown.")
    if not math.isnan(values.get("gates", math.nan)):
        check_gates(dam, values["gates"])
    if "gates" in values and day in dam.decisions:
        raise InputError(f"The gates of {day} are a recorded decision. Record a new decision to correct them.")


def _text(dam: Dam, name: str, value: float) -> str:
    if name in ("level", "rain"):
        return getattr(dam.units, name)(value)
    return "unknown" if math.isnan(value) else f"{value:g}"
