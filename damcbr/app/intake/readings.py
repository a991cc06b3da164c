"""Mend the record: type a reading or a forecast, overrule a check, leave a day out. Each is logged."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from itertools import islice
from sqlite3 import Connection

import numpy as np
import pandas as pd

from damcbr.app import clock as wall_clock
from damcbr.app.dam import Dam
from damcbr.app.intake.doubts import Doubt, doubts_text
from damcbr.app.intake.typed_lifts import following_a_lift, values_of_lifts
from damcbr.app.intake.typing_over import Typed, replaced
from damcbr.app.shift.move_checks import USUAL_READING_TIME, check_gates
from damcbr.dam.arrays import otherwise
from damcbr.dam.history.history import COLUMNS, moment_at
from damcbr.errors import InputError
from damcbr.notices import Code
from damcbr.present.intake.readings import typing_summary
from damcbr.present.project import log as wording
from damcbr.present.text.language import _, in_english
from damcbr.present.text.sentences import impossible_text, text_of, texts_of
from damcbr.quantities import GATE_OPENING, GATES, LEVEL, MEASURED, QUANTITIES, Summary
from damcbr.series.quality import Readings, check
from damcbr.series.slips import last_good_before, slip_notice
from damcbr.store import days, log, observations, sources
from damcbr.store.documents import to_json
from damcbr.store.history import Given, Standing, history
from damcbr.store.log import Entry, EntryKind
from damcbr.store.typed_values import TypedChange, TypedValues
from damcbr.telemetry.findings import Finding
from damcbr.telemetry.observations import DAY, NOTHING, Observations, SeriesKey, TimeSeries, date_of, time_of

_EARLIEST = date(1800, 1, 1)
_OF_MOVES = (Code.DECISION_STANDS, Code.READ_AFTER_MOVE)


class Replacement(InputError):
    """A typed value would replace one that is in force. The operator may agree to that."""


def moment_to_add(dam: Dam) -> datetime:
    """The time to offer for a reading: now, or on a sample, whose time stands still, when its next one is due."""
    history = dam.record.history
    if dam.simulated and history.is_timed[-2:].all() and history.span[-1] <= 1:
        return moment_at(history.hours[-1]) + timedelta(hours=1)
    if dam.simulated:
        return datetime.combine(dam.record.last_day + timedelta(days=1), USUAL_READING_TIME)
    return wall_clock.now().replace(second=0, microsecond=0)


def listed_readings(dam: Dam) -> Readings:
    """The days up to now. A later day is listed only if it has a value, so that it can be corrected."""
    present, days = dam.present.record.readings, dam.record.readings.days
    later = days[days.index > present.days.index[-1]].dropna(how="all", subset=[each.name for each in MEASURED])
    return Readings(pd.concat([present.days, later]), dam.record.readings.findings)


def timed_readings(dam: Dam) -> pd.DataFrame:
    """Each row of the history by its time. `is_slip` marks the levels that the flows could not explain."""
    history, believed = dam.record.history, dam.record.water.in_hindsight.level_in_hindsight
    columns = {name: getattr(history, name) for name in COLUMNS}
    columns["level"] = otherwise(history.level, history.lost_level)
    columns["is_slip"] = np.isfinite(columns["level"]) & np.isnan(believed)
    return pd.DataFrame(columns, pd.to_datetime(np.round(history.hours * 60), unit="m"))


def history_of(dam: Dam, day: date) -> list[Given]:
    with dam.stored().reading() as db:
        return history(db, day)


def held_values(dam: Dam, day: date, clock: time | None) -> dict[str, float]:
    """What typing at this time would replace, by quantity: with no time, the day's own values. NaN where none."""
    if clock is None:
        return dam.record.readings.days.reindex([pd.Timestamp(day)]).iloc[0].to_dict()
    held = {(given.key, given.time): given.value for given in in_force(history_of(dam, day))}
    return {each.name: held.get((SeriesKey(each.name), time_of(day, clock)), math.nan) for each in MEASURED}


def type_reading(
    dam: Dam,
    day: date,
    clock: time | None,
    values: Mapping[str, float],
    operator: str,
    *,
    lifts: Sequence[float] = (),
    despite_doubts: bool = False,
    replace: bool = False,
) -> None:
    """Values by quantity, in m, mm and m³/s; NaN makes one unknown. Rain is the day's so far, over the whole dam.

    With a time they are readings at that time. With none they correct the day as a whole. `lifts` are each
    gate's in m, gate 1 first, and also give the gates that are open.
    """
    last = next((move for move in reversed(dam.moves) if move.day == day and move.gates is not None), None)
    if (GATES.name in values or lifts) and last and not (clock and (last.time or last.made_by)):
        raise InputError(
            _("The gates of {day} are a recorded decision. Correct that move, or record another.").format(day=day)
        )
    old, typed = held_values(dam, day, clock), Typed()
    changes = [(SeriesKey(name), time_of(day, clock), old[name], new) for name, new in values.items()]
    if lifts:
        changes = [change for change in changes if change[0].quantity not in (GATES.name, GATE_OPENING.name)]
        changes += _changes_of_lifts(dam, day, clock, lifts, values)
    asked = {(key, when): value for key, when, _, value in changes}
    with typing(dam, day, asked, replace or despite_doubts, whole_day=clock is None) as db:
        held = in_force(history(db, day))
        for key, when, _old, value in changes:
            typed |= {(key, when): value} if clock else _for_whole_day(key, when, value, held)
        store_typed(db, dam, day, typed, typed_entry(dam, day, changes, operator), despite_doubts)


def correct(
    dam: Dam, given: Given, value: float, operator: str, *, despite_doubts: bool = False, replace: bool = False
) -> None:
    """One observation, such as one station's rain or one day of a forecast. NaN takes it back."""
    day, typed = date_of(given.time // DAY), {(given.key, given.time): value}
    entry = typed_entry(dam, day, [(given.key, given.time, given.value, value)], operator)
    with typing(dam, day, typed, replace or despite_doubts) as db:
        following = following_a_lift(dam.settings, given, value, in_force(history(db, day)))
        typed |= {(key, given.time): new for key, new in following.items()}
        store_typed(db, dam, day, typed, entry, despite_doubts)


def overrule(dam: Dam, finding: Finding, operator: str, reason: str = "") -> None:
    """Keep a value that a check set aside or doubted."""
    with dam.stored().changing() as db:
        table = days.current(db).table
        if finding not in check(table, log.vouched(db)).findings:
            cure = _("Type the right value for that day instead.")
            if finding.reason.code in _OF_MOVES:
                cure = _("Record or correct a move for that day instead.")
            refusal = _("{finding}. No check can be overruled here.").format(finding=text_of(finding.notice, dam.units))
            raise InputError(f"{refusal} {cure}")
        _vouch(db, dam, table, finding, operator, reason)


def restore_check(dam: Dam, day: date, name: str, operator: str, reason: str = "") -> None:
    with in_english():
        summary = wording.restoring_summary(name)
    with dam.stored().changing() as db:
        log.append(db, Entry(EntryKind.RESTORED, operator, summary, day, name, reason=reason))


def leave_out(dam: Dam, day: date, left_out: bool, operator: str, reason: str = "") -> None:
    """Stop a day being a precedent, or let it be one again. Its readings stay."""
    dam.record.position(day)
    kind = EntryKind.LEFT_OUT if left_out else EntryKind.TAKEN_BACK
    with in_english():
        summary = wording.leaving_out_summary(left_out)
    with dam.stored().changing() as db:
        log.append(db, Entry(kind, operator, summary, day, reason=reason))


@contextmanager
def typing(dam: Dam, day: date, typed: Typed, agreed: bool, *, whole_day: bool = False) -> Iterator[Connection]:
    """A change that is taken back if it replaces a value unasked. A doubt shows that too, so one answer serves both."""
    with dam.stored().changing() as db:
        lost = replaced(db, day, typed, in_force(history(db, day)), whole_day=whole_day)
        shown = texts_of(islice(lost, len(MEASURED)), dam.units)  # a forecast may replace thousands
        try:
            yield db
        except Doubt as doubt:
            raise Doubt(" ".join([*shown, str(doubt)])) from None
        if shown and not agreed:
            raise Replacement(" ".join([*shown, _("Confirm that, or check the day.")]))


def in_force(given: Iterable[Given]) -> list[Given]:
    return [each for each in given if each.standing is Standing.IN_FORCE and not math.isnan(each.value)]


def _changes_of_lifts(
    dam: Dam, day: date, clock: time | None, lifts: Sequence[float], beside: Mapping[str, float]
) -> list[TypedChange]:
    """Each series that the lifts give, with its time, its old value and its new one."""
    held, when = in_force(history_of(dam, day)), time_of(day, clock)
    in_order = sorted(held, key=lambda given: given.time)
    old = {given.key: given.value for given in in_order if clock is None or given.time == when}
    new = values_of_lifts(dam.settings, lifts, beside, held)
    return [(key, when, old.get(key, math.nan), value) for key, value in new.items()]


def _for_whole_day(key: SeriesKey, start: int, value: float, held: list[Given]) -> Typed:
    """What makes this the day's value. The day's earlier levels stay, and so do its stations and gates."""
    quantity, of_quantity = QUANTITIES[key.quantity], [given for given in held if given.key.quantity == key.quantity]
    if math.isnan(value):
        return {(key, start): value} | {(given.key, given.time): value for given in of_quantity}
    times = [given.time for given in of_quantity if given.key == key]
    if quantity.summary is Summary.LAST:
        return {(key, max(times, default=start)): value}
    return {(key, time): math.nan for time in times} | {(key, start): value}


@in_english()
def typed_entry(dam: Dam, day: date, changes: Sequence[TypedChange], operator: str) -> Entry:
    values = TypedValues.of(changes)
    return Entry(EntryKind.TYPED, operator, typing_summary(values, dam.units), day, details=to_json(values))


def store_typed(db: Connection, dam: Dam, day: date, typed: Typed, entry: Entry, despite_doubts: bool) -> None:
    """The checks judge the project as it then is. A doubt takes the whole change back."""
    _refuse_impossible(dam, day, typed)
    before, given = days.current(db).findings, {}
    for key in {key for key, _time in typed}:
        times = sorted(time for of_key, time in typed if of_key == key)
        given[key] = TimeSeries(np.array(times, np.int64), np.array([typed[key, time] for time in times], float))
    sources.add(db, wording.typed_by(entry.operator), given)
    log.append(db, entry)
    after, quantities = days.current(db), [QUANTITIES[key.quantity] for key in given]
    if lost := [found for found in after.findings if found.day == day and found not in before]:
        raise InputError(doubts_text(dam, lost))
    names = {name for quantity in quantities for name in (quantity.name, quantity.peak)}
    judged = check(after.table, log.vouched(db)).with_gate_count(dam.settings.gate_count)
    doubts = [found for found in judged.findings if found.day == day and found.field in names]
    if (asked := doubts or _slips_among(db, day, given)) and not despite_doubts:
        raise Doubt(doubts_text(dam, asked))
    for finding in doubts:
        _vouch(db, dam, after.table, finding, entry.operator, wording.CONFIRMED_WHEN_TYPED)


def _slips_among(db: Connection, day: date, given: Observations) -> list[Finding]:
    """The typed levels that do not follow from the readings just before them."""
    key = SeriesKey(LEVEL.name)
    if key not in given:
        return []
    blocks = observations.around(observations.blocks_of(given))
    levels = observations.in_force(db, blocks, [LEVEL.name]).get(key, NOTHING)
    last_good = last_good_before(levels, allow_floods=False)
    return [
        Finding(day, LEVEL.name, f"{levels.values[at]:.10g}", slip_notice(*levels.values[[at, last_good[at]]]), True)
        for at in np.flatnonzero(np.isin(levels.times, given[key].times) & (last_good >= 0))
    ]


def _vouch(db: Connection, dam: Dam, table: pd.DataFrame, finding: Finding, operator: str, reason: str) -> None:
    summary = wording.overruling_summary(finding, dam.units)
    entry = Entry(EntryKind.OVERRULED, operator, summary, finding.day, finding.field, reason=reason)
    log.vouch(db, entry, table[finding.field][pd.Timestamp(finding.day)])


def _refuse_impossible(dam: Dam, day: date, typed: Typed) -> None:
    if not _EARLIEST <= day <= wall_clock.now().date() + timedelta(days=1):
        raise InputError(
            _("{day} is not a day that can have readings. To try a future day, use What-if.").format(day=day)
        )
    for (key, _time), value in typed.items():
        quantity = QUANTITIES[key.quantity]
        if quantity is GATES and not math.isnan(value):
            check_gates(dam, value)
        for reason, is_ruled_out in quantity.impossible(np.array(value)).items():
            # One station's reading may be a running total, which passes any limit.
            if is_ruled_out and not (key.name and quantity.summary is Summary.TOTAL and value > 0):
                amount = dam.units.amount(quantity, value)
                raise InputError(impossible_text(quantity, amount, reason, dam.units))
