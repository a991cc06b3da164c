"""The log in words. An entry keeps its summary as it was shown."""

import math
import textwrap
from collections.abc import Iterable
from datetime import datetime

import pandas as pd

from damcbr.dam.advice.advice import Advice
from damcbr.dam.settings import DamSettings
from damcbr.notices import Notice
from damcbr.present.advice import Words, advice_lines
from damcbr.present.advice_tables import precedent_table
from damcbr.present.formats import Units, gates_text, name_text
from damcbr.present.sentences import text_of, texts_of
from damcbr.present.settings import settings_text
from damcbr.present.tables import Table
from damcbr.store.log import Entry
from damcbr.store.sources import Source
from damcbr.telemetry.findings import Finding

CONFIRMED_WHEN_TYPED = "confirmed when typed"


def decision_summary(gates: int, status: str, words: Words, corrected: Entry | None) -> str:
    summary = f"Set {gates_text(gates)}. Advice ({status}): {words.headline}. {words.subline}"
    return f"Corrects {gates_text(corrected.gates or 0)}. {summary}" if corrected else summary


def overruling_summary(finding: Finding, units: Units) -> str:
    verdict = "doubtful" if finding.is_kept else "set aside"
    return f'{name_text(finding.field)} "{finding.value}" is kept. It was {verdict}: {text_of(finding.reason, units)}'


def typed_by(operator: str) -> str:
    return f"typed by {operator}"


def restoring_summary(name: str) -> str:
    return f"{name_text(name)} is checked again"


def leaving_out_summary(is_left_out: bool) -> str:
    return "Not used as a precedent" if is_left_out else "A precedent again"


def undoing_summary(source: Source) -> str:
    return f"{source.name}, imported {source.time}"


def restored_summary(made: datetime, damaged: str | None) -> str:
    kept = f" The damaged file is kept as {damaged}." if damaged else ""
    return f"The project is as it was at {made.astimezone():%Y-%m-%d %H:%M}. Enter any later change again.{kept}"


def clashes_summary(clashes: Iterable[Notice], units: Units, *, typed_stand: bool) -> str:
    return " ".join(
        [*texts_of(clashes, units), "The typed values stand." if typed_stand else "The file's values stand."]
    )


def decision_line(entry: Entry | None, gates: float) -> str:
    if entry:
        when = entry.time[:16].replace("T", " at ")
        by = f"Decision: {gates_text(entry.gates or 0)}, recorded by {entry.operator} on {when}."
        return f"{by} Reason: {entry.reason}" if entry.reason else by
    return "No decision recorded." + ("" if math.isnan(gates) else f" The readings show {gates_text(gates)} open.")


def log_view(log: pd.DataFrame) -> Table:
    """Newest first. Row labels are positions in the log."""
    table = log.iloc[::-1].drop(columns="version").rename(columns=str.capitalize)
    table["Time"] = table["Time"].astype(str).str[:16].str.replace("T", " ")
    return Table(table, {"Gates": "{:.0f}", "Advised": "{:.0f}"})


def entry_text(entry: Entry, settings: DamSettings | None, shown: tuple[Advice, Words] | None) -> str:
    lines = [f"{entry.time}, {entry.operator}, damcbr {entry.version}: {entry.kind.value}", entry.summary]
    lines += [f"Reason: {entry.reason}"] if entry.reason else []
    if settings and shown:
        (advice, words), units = shown, Units.of(settings)
        lines += ["", "As it was shown:", *advice_lines(advice, words, units), *words.warnings]
        lines += ["", precedent_table(advice, units).as_text(), ""]
    if settings:
        lines.append(f"Settings and rules: {settings_text(settings)}")
    return "\n".join(line if "\n" in line else textwrap.fill(line, 140) for line in lines)
