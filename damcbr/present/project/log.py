"""The log in words. An entry keeps its summary as it was shown, in English whatever the language."""

import textwrap
from collections.abc import Iterable, Sequence
from datetime import datetime

import pandas as pd

from damcbr.dam.advice.advice import Advice
from damcbr.dam.operations.downstream import WarningGiven, not_told
from damcbr.dam.operations.moves import Move
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code, Notice
from damcbr.present.project.settings import settings_text
from damcbr.present.shift.advice import Words, advice_lines
from damcbr.present.shift.advice_tables import precedent_table
from damcbr.present.shift.downstream import contact_text
from damcbr.present.shift.moves import amounts_text, warning_line
from damcbr.present.text.formats import Units, moment_text, name_text
from damcbr.present.text.language import N_, _, in_english, is_english
from damcbr.present.text.sentences import text_of, texts_of
from damcbr.present.text.tables import Table, exported_in_english
from damcbr.store.ledger import Lost
from damcbr.store.log import Entry
from damcbr.store.sources import Source
from damcbr.telemetry.findings import Finding

CONFIRMED_WHEN_TYPED = "confirmed when typed"
_TITLES = {
    "time": N_("Time"),
    "kind": N_("Kind"),
    "date": N_("Date"),
    "move_time": N_("At"),
    "gates": N_("Gates"),
    "opening": N_("Opening (m)"),
    "openings": N_("Lifts (m)"),
    "outflow": N_("Outflow (m³/s)"),
    "advised": N_("Gates advised"),
    "warning": N_("Warning"),
    "operator": N_("Operator"),
    "ordered_by": N_("Ordered by"),
    "reason": N_("Reason"),
    "summary": N_("Summary"),
}
_FORMATS = {"gates": "{:.0f}", "advised": "{:.0f}", "opening": "{:.1f}", "outflow": "{:,.10g}"}


@in_english()
def move_summary(
    move: Move, status: str, words: Words, old: Iterable[Notice], corrected: Move | None, units: Units
) -> str:
    """What is amiss comes before the advice, so that it shows in a narrow column."""
    parts = [f"Corrects {_timed_amounts(corrected, units)}."] if corrected else []
    order = f", ordered by {move.ordered_by}" if move.ordered_by else ""
    parts += [f"Set {_timed_amounts(move, units)}{order}.", *texts_of(move.faults, units)]
    return " ".join([*parts, *texts_of(old, units), f"Advice ({status}): {words.headline}. {words.subline}"])


@in_english()
def withdrawal_summary(move: Move, units: Units) -> str:
    return f"Withdraws {_timed_amounts(move, units)}, which was never made."


@in_english()
def warning_summary(warning: WarningGiven, units: Units) -> str:
    told, release = ", ".join(map(contact_text, warning.told)), amounts_text(warning, units)
    summary = f"Told {told} at {moment_text(warning.given)} of {release} from {moment_text(warning.starts)}."
    return " ".join([summary, *texts_of([*warning.faults, *not_told([warning])]), f"Message: {warning.message}"])


def warning_standing(move: Move) -> str | None:
    """How a move was warned of, in a word. It is None for one that needed no warning."""
    codes = {fault.code for fault in move.warning_faults}
    if not move.is_increase:
        return None
    if Code.NOT_WARNED in codes:
        return N_("none on record")
    if codes & {Code.MORE_THAN_TOLD, Code.BEYOND_WARNING}:
        return N_("of less water")
    if codes - {Code.NOT_TOLD, Code.WARNING_UNCLEAR}:
        return N_("late")
    return N_("not to all") if Code.NOT_TOLD in codes else N_("unclear") if codes else N_("in time")


def _timed_amounts(move: Move, units: Units) -> str:
    return amounts_text(move, units) + (f" at {move.time:%H:%M}" if move.time else "")


@in_english()
def overruling_summary(finding: Finding, units: Units) -> str:
    verdict = "doubtful" if finding.is_kept else "set aside"
    return f'{name_text(finding.field)} "{finding.value}" is kept. It was {verdict}: {text_of(finding.reason, units)}'


def typed_by(operator: str) -> str:
    return f"typed by {operator}"


def restoring_summary(name: str) -> str:
    return _("{reading} is checked again").format(reading=name_text(name))


def leaving_out_summary(is_left_out: bool) -> str:
    return _("Not used as a precedent") if is_left_out else _("A precedent again")


def undoing_summary(source: Source) -> str:
    return f"{source.name}, imported {source.time}"


@in_english()
def restored_summary(made: datetime, lost: list[Lost] | None, replaced: str | None) -> str:
    """`lost` is None if nothing is known of what came after the backup."""
    when = f"{made.astimezone():%Y-%m-%d %H:%M}"
    if lost is None:
        parts = [f"The project is as it was at {when}. Enter any later change again."]
    elif lost:
        parts = [
            "Every log entry, setting and scenario is back.",
            f"These readings came after the backup of {when} and were lost: {'; '.join(map(_lost_text, lost))}.",
            "Import or type them again.",
        ]
    else:
        parts = ["Every log entry, setting and scenario is back, and no reading was lost."]
    if replaced:
        parts.append(f"The file that was replaced is kept as {replaced}.")
    return " ".join(parts)


def _lost_text(lost: Lost) -> str:
    values = "1 value" if lost.values == 1 else f"{lost.values:,} values"
    if lost.span:
        first, last = (f"{at:%Y-%m-%d %H:%M}" if isinstance(at, datetime) else f"{at}" for at in lost.span)
        values += f" of {first}" if first == last else f" from {first} to {last}"
    return f"{name_text(lost.quantity)}, {values} ({lost.source})"


@in_english()
def clashes_summary(clashes: Iterable[Notice], units: Units, *, typed_stand: bool) -> str:
    return " ".join(
        [*texts_of(clashes, units), "The typed values stand." if typed_stand else "The file's values stand."]
    )


@exported_in_english
def log_view(log: pd.DataFrame, retold: Sequence[str]) -> Table:
    """The log, newest first, with each entry's position as its label. `retold` are its summaries in another language.

    A column of moves shows only once it has a value.
    """
    of_moves = ["move_time", "warning", "gates", "advised", "outflow", "opening", "openings", "ordered_by"]
    shown = ["time", "kind", "operator", "summary", "date", *(name for name in of_moves if log[name].notna().any())]
    table = log.assign(
        time=log.time.astype(str).str[:16].str.replace("T", " "),
        kind=log.kind.map(_).mask(log.standing == "replaced", _("decision, replaced")),
        warning=log.warning.map(_, na_action="ignore"),
        summary=log.summary if is_english() else retold,
    )
    titles = {name: _(title) for name, title in _TITLES.items()}
    table = table.iloc[::-1][[*shown, "reason"]].rename(columns=titles)
    formats = {titles[name]: form for name, form in _FORMATS.items() if name in shown}
    return Table(table, formats, moments=[titles["time"]])


def entry_text(
    entry: Entry, retold: str, settings: DamSettings | None, shown: tuple[Advice, Words] | None, move: Move | None
) -> str:
    """An entry in full. In another language, it is first `retold` in that one."""
    lines = []
    if not is_english():
        units = Units.of(settings) if settings else Units()
        lines += [retold, *(warning_line(warning, units) for warning in (move.warnings if move else ()))]
        lines += [_("The log is kept in English, with English numbers:"), ""]
    lines += _as_recorded(entry, settings, shown, move.warnings if move else ())
    return "\n".join(line if "\n" in line else textwrap.fill(line, 140) for line in lines)


@in_english()
def _as_recorded(
    entry: Entry, settings: DamSettings | None, shown: tuple[Advice, Words] | None, warnings: Iterable[WarningGiven]
) -> list[str]:
    lines = [f"{entry.time}, {entry.operator}, damcbr {entry.version}: {entry.kind.value}", entry.summary]
    lines += [f"Reason: {entry.reason}"] if entry.reason else []
    lines += [warning_line(warning, Units()) for warning in warnings]
    if settings and shown:
        (advice, words), units = shown, Units.of(settings)
        lines += ["", "As it was shown:", *advice_lines(advice, words, units), *words.warnings]
        lines += ["", precedent_table(advice, units).as_text(), ""]
    if settings:
        lines.append(f"Settings and rules: {settings_text(settings)}")
    return lines
