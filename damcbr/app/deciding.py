"""Record what was done, and read the log."""

import getpass
import textwrap
from datetime import date
from typing import Any

import pandas as pd

from damcbr.app import wording
from damcbr.app.opening import Dam
from damcbr.dam.advice.advice import Advice, plain
from damcbr.dam.settings import DamSettings
from damcbr.dam.units import Units, gates_text
from damcbr.errors import InputError
from damcbr.present.tables import Table
from damcbr.store import log
from damcbr.store.log import Entry, EntryKind
from damcbr.telemetry.limits import MAX_GATES

LOG_COLUMNS = ["time", "kind", "date", "gates", "advised", "operator", "reason", "summary", "version"]


def usual_operator(dam: Dam) -> str:
    """Whoever made the last entry, or else the computer's user."""
    return dam.log[-1].operator if dam.log else login_name()


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # an account with no name
        return "unknown"


def needs_reason(advice: Advice, gates: int) -> bool:
    return advice.gates is not None and gates != advice.gates


def check_gates(dam: Dam, gates: float) -> None:
    most = dam.settings.gate_count or MAX_GATES
    if gates != int(gates) or not 0 <= gates <= most:
        raise InputError(f"The number of gates must be a whole number from 0 to {most}, not {gates:g}.")


def record_decision(dam: Dam, advice: Advice, gates: int, operator: str, reason: str = "") -> Entry:
    """Keep the decision with the advice as it was shown. A second one for the same day corrects the first."""
    check_gates(dam, gates)
    summary = f"Set {gates_text(gates)}. Advice ({advice.status}): {advice.headline}. {advice.subline}"
    if earlier := dam.decisions.get(advice.date):
        summary = f"Corrects {gates_text(earlier.gates or 0)}. {summary}"
    entry = Entry(EntryKind.DECISION, operator.strip(), summary, advice.date, None, gates, advice.gates, reason.strip())
    shown = {
        "advice": advice.as_json(),
        "readings": plain(dam.record.days.iloc[dam.record.position(advice.date)].to_dict()),
        "settings": dam.settings.as_json(),
    }
    with dam.stored().changing() as db:
        log.append(db, entry, shown)
    return entry


def log_table(dam: Dam) -> pd.DataFrame:
    """One row for each entry, oldest first."""
    rows = [
        (e.time, e.kind.value, e.day, e.gates, e.advised, e.operator, e.reason, e.summary, e.version) for e in dam.log
    ]
    return pd.DataFrame(rows, columns=LOG_COLUMNS).astype({"gates": "Int64", "advised": "Int64"})


def log_view(dam: Dam) -> Table:
    """Newest first. Row labels are positions in the log."""
    table = log_table(dam).iloc[::-1].drop(columns="version").rename(columns=str.capitalize)
    table["Time"] = table["Time"].astype(str).str[:16].str.replace("T", " ")
    return Table(table, {"Gates": "{:.0f}", "Advised": "{:.0f}"})


def entry_text(dam: Dam, entry: Entry) -> str:
    """An entry with all that was kept with it."""
    lines = [f"{entry.time}, {entry.operator}, damcbr {entry.version}: {entry.kind.value}", entry.summary]
    lines += [f"Reason: {entry.reason}"] if entry.reason else []
    shown = shown_with(dam, entry)
    if "advice" in shown:
        advice, settings = Advice.from_json(shown["advice"]), DamSettings.from_json(shown["settings"])
        lines += ["", "As it was shown:", *wording.advice_lines(advice, Units.of(settings)), *advice.warnings]
        lines += ["", wording.precedent_table(advice, Units.of(settings)).as_text(), ""]
    if "settings" in shown:
        settings = DamSettings.from_json(shown["settings"])
        given = (name for name, value in shown["settings"].items() if value)
        texts = (f"{name.replace('_', ' ')}: {wording.setting_text(settings, name)}" for name in given)
        lines.append(f"Settings and rules: {'; '.join(texts)}")
    return "\n".join(line if "\n" in line else textwrap.fill(line, 140) for line in lines)


def shown_with(dam: Dam, entry: Entry) -> dict[str, Any]:
    with dam.stored().reading() as db:
        return log.shown_with(db, entry)


def logged_advice(dam: Dam, day: date) -> Advice | None:
    """The advice that was shown when the day's decision was recorded."""
    entry = dam.decisions.get(day)
    return Advice.from_json(shown_with(dam, entry)["advice"]) if entry else None
