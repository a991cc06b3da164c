"""The log in words. An entry keeps its summary as it was shown."""

import textwrap
from collections.abc import Iterable
from datetime import datetime

import pandas as pd

from damcbr.dam.advice.advice import Advice
from damcbr.dam.downstream import WarningGiven, not_told
from damcbr.dam.moves import Move
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code, Notice
from damcbr.present.advice import Words, advice_lines
from damcbr.present.advice_tables import precedent_table
from damcbr.present.downstream import contact_text
from damcbr.present.formats import Units, moment_text, name_text
from damcbr.present.moves import amounts_text, warning_line
from damcbr.present.sentences import text_of, texts_of
from damcbr.present.settings import settings_text
from damcbr.present.tables import Table
from damcbr.store.log import Entry
from damcbr.store.sources import Source
from damcbr.telemetry.findings import Finding

CONFIRMED_WHEN_TYPED = "confirmed when typed"


def move_summary(move: Move, status: str, words: Words, corrected: Move | None, units: Units) -> str:
    """What is amiss comes before the advice, so that it shows in a narrow column."""
    parts = [f"Corrects {_timed_amounts(corrected, units)}."] if corrected else []
    parts += [f"Set {_timed_amounts(move, units)}.", *texts_of([*move.rules_broken, *move.warning_faults], units)]
    return " ".join([*parts, f"Advice ({status}): {words.headline}. {words.subline}"])


def withdrawal_summary(move: Move, units: Units) -> str:
    return f"Withdraws {_timed_amounts(move, units)}, which was never made."


def warning_summary(warning: WarningGiven, units: Units) -> str:
    told, release = ", ".join(map(contact_text, warning.told)), amounts_text(warning, units)
    summary = f"Told {told} at {moment_text(warning.given)} of {release} from {moment_text(warning.starts)}."
    return " ".join([summary, *texts_of([*warning.faults, *not_told([warning])]), f"Message: {warning.message}"])


def warning_standing(move: Move) -> str | None:
    """In a word, for a column. None for a move that needed no warning."""
    codes = {fault.code for fault in move.warning_faults}
    if not move.is_increase:
        return None
    if Code.NOT_WARNED in codes:
        return "none on record"
    return "late" if codes - {Code.NOT_TOLD} else "not to all" if codes else "in time"


def _timed_amounts(move: Move, units: Units) -> str:
    return amounts_text(move, units) + (f" at {move.time:%H:%M}" if move.time else "")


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


def log_view(log: pd.DataFrame) -> Table:
    """Newest first. Row labels are positions in the log. A column of moves shows only once it has a value."""
    titles = {"move_time": "At", "opening": "Opening (m)", "outflow": "Outflow (m³/s)"}
    of_moves = ["move_time", "gates", "opening", "outflow", "advised", "warning"]
    shown = ["time", "kind", "date", *(name for name in of_moves if log[name].notna().any())]
    table = log.assign(kind=log.kind.mask(log.standing == "replaced", "decision, replaced"))
    table = table.iloc[::-1][[*shown, "operator", "reason", "summary"]]
    table = table.rename(columns=lambda name: titles.get(name, name.capitalize()))
    table["Time"] = table["Time"].astype(str).str[:16].str.replace("T", " ")
    formats = {"Gates": "{:.0f}", "Advised": "{:.0f}", titles["opening"]: "{:.1f}", titles["outflow"]: "{:,.10g}"}
    return Table(table, {title: form for title, form in formats.items() if title in table})


def entry_text(
    entry: Entry, settings: DamSettings | None, shown: tuple[Advice, Words] | None, warnings: Iterable[WarningGiven]
) -> str:
    lines = [f"{entry.time}, {entry.operator}, damcbr {entry.version}: {entry.kind.value}", entry.summary]
    lines += [f"Reason: {entry.reason}"] if entry.reason else []
    lines += [warning_line(warning, Units()) for warning in warnings]
    if settings and shown:
        (advice, words), units = shown, Units.of(settings)
        lines += ["", "As it was shown:", *advice_lines(advice, words, units), *words.warnings]
        lines += ["", precedent_table(advice, units).as_text(), ""]
    if settings:
        lines.append(f"Settings and rules: {settings_text(settings)}")
    return "\n".join(line if "\n" in line else textwrap.fill(line, 140) for line in lines)
