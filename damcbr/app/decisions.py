"""Record what was done, and read the log."""

import getpass
import math
from dataclasses import asdict, fields, replace
from datetime import date
from typing import Any

import msgspec
import pandas as pd

from damcbr.app.advice import DayAdvice
from damcbr.app.dam import Dam
from damcbr.app.doubts import Doubt, doubts_text
from damcbr.dam.advice.advice import Advice, OutlookDay, Precedent, may_open_more
from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.present import log as wording
from damcbr.present.advice import Words
from damcbr.present.tables import plain
from damcbr.quantities import GATES, MAX_GATES
from damcbr.series.quality import check
from damcbr.store import log
from damcbr.store.log import Entry, EntryKind

LOG_COLUMNS = ["time", "kind", "date", "gates", "advised", "operator", "reason", "summary", "version"]


def usual_operator(dam: Dam) -> str:
    """Whoever made the last entry, or else the computer's user."""
    return dam.log[-1].operator if dam.log else login_name()


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # an account with no name
        return "unknown"


def needs_reason(advice: DayAdvice, gates: int) -> bool:
    return advice.gates is not None and gates != advice.gates


def reminders(advice: DayAdvice, gates: int | None) -> list[Notice]:
    return [Notice(Code.WARN_DOWNSTREAM)] if may_open_more(gates, advice.gates_last_known) else []


def check_gates(dam: Dam, gates: float) -> None:
    most = dam.settings.gate_count or MAX_GATES
    if gates != int(gates) or not 0 <= gates <= most:
        raise InputError(f"The number of gates must be a whole number from 0 to {most}, not {gates:g}.")


def _refuse_doubtful(dam: Dam, day: date, gates: int) -> None:
    """By the check that a file's gates and typed ones get. What was recorded before has been confirmed."""
    readings = dam.record.readings
    days = dam.record.days.loc[: pd.Timestamp(day)].copy()
    vouched = {(kept, name): days[name].get(pd.Timestamp(kept), math.nan) for kept, name in readings.overruled}
    vouched |= {(decided, GATES.name): entry.gates for decided, entry in dam.decisions.items()}
    days.loc[pd.Timestamp(day), [GATES.name, GATES.peak]] = gates
    findings = check(days, vouched).with_gate_count(dam.settings.gate_count).findings
    if doubts := [found for found in findings if found.day == day and found.field == GATES.name]:
        raise Doubt(doubts_text(dam, doubts))


def record_decision(
    dam: Dam, advice: DayAdvice, gates: int, operator: str, reason: str = "", *, despite_doubts: bool = False
) -> Entry:
    """Keep the decision with the advice as it was shown. A second one for the same day corrects the first."""
    check_gates(dam, gates)
    if not despite_doubts:
        _refuse_doubtful(dam, advice.date, gates)
    summary = wording.decision_summary(gates, advice.status, advice.words, dam.decisions.get(advice.date))
    entry = Entry(EntryKind.DECISION, operator.strip(), summary, advice.date, None, gates, advice.gates, reason.strip())
    shown = {
        "advice": advice.as_json(),
        "readings": plain(dam.record.days.iloc[dam.record.position(advice.date)].to_dict()),
        "settings": asdict(dam.settings),
    }
    with dam.stored().changing() as db:
        log.append(db, entry, shown)
    return entry


def decision_line(dam: Dam, day: date) -> str:
    return wording.decision_line(dam.decisions.get(day), dam.record.days.gates.iloc[dam.record.position(day)])


def log_table(dam: Dam) -> pd.DataFrame:
    """One row for each entry, oldest first."""
    rows = [
        (e.time, e.kind.value, e.day, e.gates, e.advised, e.operator, e.reason, e.summary, e.version) for e in dam.log
    ]
    return pd.DataFrame(rows, columns=LOG_COLUMNS).astype({"gates": "Int64", "advised": "Int64"})


def entry_text(dam: Dam, entry: Entry) -> str:
    """An entry with all that was kept with it."""
    shown = _shown_with(dam, entry)
    settings = msgspec.convert(shown["settings"], DamSettings) if "settings" in shown else None
    return wording.entry_text(entry, settings, _as_shown(shown["advice"]) if "advice" in shown else None)


def logged_advice(dam: Dam, day: date) -> DayAdvice | None:
    """The advice that was shown when the day's decision was recorded."""
    entry = dam.decisions.get(day)
    return DayAdvice(dam, *_as_shown(_shown_with(dam, entry)["advice"])) if entry else None


def _shown_with(dam: Dam, entry: Entry) -> dict[str, Any]:
    with dam.stored().reading() as db:
        return log.shown_with(db, entry)


def _as_shown(stored: dict[str, Any]) -> tuple[Advice, Words]:
    """In its own words, whatever they would be today."""
    words = msgspec.convert(stored, Words)
    parts = {"notices": (), "precedents": [_with_nan(Precedent, precedent) for precedent in stored["precedents"]]}
    parts["outlook"] = [_with_nan(OutlookDay, day) for day in stored.get("outlook", ())]
    advice = msgspec.convert(_with_nan(Advice, stored) | parts, Advice, str_keys=True)
    return replace(advice, notices=tuple(Notice(Code.AS_SHOWN, text=text) for text in words.warnings)), words


def _with_nan(kind: type, stored: dict[str, Any]) -> dict[str, Any]:
    """JSON has null for an unknown reading."""
    return stored | {
        each.name: math.nan for each in fields(kind) if each.type is float and stored.get(each.name) is None
    }
