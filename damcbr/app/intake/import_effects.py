"""What a file's observations would do to a project, worked out from the days around them alone."""

from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

import numpy as np
import pandas as pd

from damcbr.app.intake.import_doubts import clock_doubts, date_doubts, level_doubts, name_doubts, rain_doubts
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.timed import TimedReadings
from damcbr.dam.precedents.retain import contradictions
from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.present.text.language import _
from damcbr.quantities import LEVEL
from damcbr.series.changes import Change, Held, change_by
from damcbr.series.daily import day_numbers, days_of, notices_of
from damcbr.series.difference import DaysCompared, clash_notice, days_in, difference
from damcbr.series.lifts import lifts_beyond
from damcbr.series.merging import overlaid
from damcbr.series.midnight import at_held_midnights
from damcbr.series.quality import check
from damcbr.series.totals import doubts_about_totals, running_totals, steps_after
from damcbr.store import clocks, days, documents, log, observations, sources
from damcbr.store.moves import moves_in
from damcbr.telemetry.export import Export
from damcbr.telemetry.findings import Finding, by_day
from damcbr.telemetry.limits import MAX_YEARS
from damcbr.telemetry.options import Ambiguity


@dataclass(frozen=True, eq=False)
class ImportEffect:
    revision: tuple[int, int]  # of the project that it was worked out for
    digest: str
    change: Change
    days: pd.DatetimeIndex  # the file's
    difference: DaysCompared
    notices: tuple[Notice, ...]
    findings: tuple[Finding, ...]
    doubts: tuple[Notice, ...]

    @property
    def clashes(self) -> tuple[Notice, ...]:
        return tuple(map(clash_notice, self.change.clashes))


def effect_of(
    db: Connection | None, export: Export, file: Path, *, keep_typed: bool = False, unattended: bool = False
) -> ImportEffect:
    """What an import would do; with no `db`, to a new project. If it is `unattended`, nobody answers a clash."""
    held = observations.held(db, observations.around(observations.blocks_of(export.observations))) if db else Held()
    incoming, digest = at_held_midnights(export.observations, held.from_files), sources.digest_of(export.observations)
    before, vouched = (days.current(db).table, log.vouched(db)) if db else (days_of({}).table, {})
    steps = steps_after(days.steps(db) if db else {}, held.in_force, overlaid(held.in_force, incoming))
    totals = running_totals(steps)
    is_sent_again = db is not None and sources.is_known(db, digest)
    if db and unattended and sources.is_rewritten(db, digest, file.name):
        is_sent_again = False
    change = change_by({} if is_sent_again else incoming, held, totals, keep_typed=keep_typed, unattended=unattended)
    if unattended and change.clashes:  # so that the file as a whole is not yet known
        digest = sources.digest_of(change.given)
    nearby, own_days = days_of(overlaid(held.in_force, change.given), totals), days_in(incoming)
    after = nearby.table[np.isin(day_numbers(nearby.table), own_days)]
    merged = pd.concat([before[~before.index.isin(after.index)], after]).sort_index()
    if len(merged) and merged.index[-1].year - merged.index[0].year > MAX_YEARS:
        raise InputError(
            _("{file}: the project would span over {max_years} years. Check the file's dates.").format(
                file=file, max_years=MAX_YEARS
            )
        )
    dates = set(after.index.date)
    judged = check(merged, vouched).with_gate_count(documents.settings(db).gate_count if db else None)
    flagged = [found for found in (*nearby.findings, *judged.findings) if found.day in dates]
    differs = difference(incoming, change, held.in_force, before, after)
    notices = [*export.notices, *notices_of(after, totals.intersection(incoming)), *differs.notices]
    notices += doubts_about_totals({key: counts for key, counts in steps.items() if key in incoming})
    if db and (height := documents.settings(db).gate_height):
        notices += lifts_beyond(incoming, height)
    if not merged.level.notna().any():
        _ask_for_level(export, file)
        notices.append(Notice(Code.NO_LEVEL_YET))
    names = [documents.settings(db).name, *(options.dam for _, options in documents.layouts(db))] if db else []
    doubts = (
        *name_doubts(export.dam, [name for name in names if name]),
        *level_doubts(incoming, held.in_force, check(before, vouched).days),
        *rain_doubts(change.given, held.in_force),
        *clock_doubts(export.clocks_of_readings, clocks.in_force(db) if db and export.clocks else []),
        *date_doubts(after.index, merged.index),
    )
    moves = moves_in(log.entries(db, after.index[0].date())) if db and len(after) else ()
    notices += _kept_decisions(moves, after.gates, TimedReadings(incoming))
    revision, findings = sources.revision(db) if db else (0, 0), by_day([*export.findings, *flagged])
    return ImportEffect(revision, digest, change, after.index, differs, tuple(notices), findings, doubts)


def _ask_for_level(export: Export, file: Path) -> None:
    """Levels may come in a later file, but a column that was not understood may just as well be them."""
    for notice in export.notices:
        if notice.code is Code.NOT_RECOGNISED and LEVEL.role in notice.values["roles"]:
            prompt = _("The project has no water level yet, and no header names one. Which column holds it?")
            raise Ambiguity(LEVEL.role, notice.values["headers"], prompt, str(file))


def _kept_decisions(moves: tuple[Move, ...], filed: pd.Series, timed: TimedReadings) -> list[Notice]:
    return [
        Notice(Code.DECISION_KEPT, day=found.day, filed=float(found.value), **found.reason.values)
        for found in contradictions(filed, [move for move in moves if move.gates is not None], timed)
        if not found.is_kept
    ]
