"""The columns of readings, each in its unit and checked to hold what its role means."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from damcbr.errors import InputError, _
from damcbr.notices import Code, Notice
from damcbr.quantities import (
    GATE_OPENING,
    GATES,
    LEVEL,
    MAX_GATES,
    MAX_LIFT,
    MEASURED,
    QUANTITIES,
    RAIN,
    SHUT_LIFT,
    Quantity,
    Summary,
)
from damcbr.telemetry.cells import marks_shown_by
from damcbr.telemetry.columns.column_units import row_factors, units_of
from damcbr.telemetry.columns.companions import without_flagged
from damcbr.telemetry.columns.labels import OPTIONAL, is_gate_travel, is_one_column_a_gate, unit_of
from damcbr.telemetry.columns.lift_columns import percent_columns
from damcbr.telemetry.columns.series_names import series_keys
from damcbr.telemetry.columns.stations import Gauge, by_values, moving_hours
from damcbr.telemetry.columns.values import (
    UNREADABLE,
    Values,
    decimal_mark,
    distinct_texts,
    is_numeric,
    read_values,
    without_impossible,
)
from damcbr.telemetry.dates.rows import DatedRows
from damcbr.telemetry.files.layout import ColumnHeading, Layout
from damcbr.telemetry.forecasts.labels import members_in
from damcbr.telemetry.observations import Form, SeriesKey, run_starts
from damcbr.telemetry.options import Ambiguity, DecimalMark, ReadOptions
from damcbr.telemetry.units import DAILY_UNITS, RATE_UNITS, size_of
from damcbr.telemetry.words import mentions

_SAMPLE = 40
_SHUT_PERCENT = 0.5  # of its travel; the sensor of a shut gate reads less


@dataclass(frozen=True, eq=False)
class Cells:
    """A column of readings on its dated rows, with what other columns say of each."""

    rows: DatedRows
    values: pd.Series
    units: pd.Series | None
    flags: pd.Series | None  # under the name of their header
    is_repeat: np.ndarray | None  # of a cell that is merged down several rows


@dataclass(frozen=True, eq=False)
class Measure:
    quantity: Quantity
    key: SeriesKey
    heading: ColumnHeading
    unit: str
    values: Values
    rows: DatedRows
    is_unit_assumed: bool = False


def marks_in_sample(headings: Iterable[ColumnHeading]) -> set[DecimalMark]:
    return marks_shown_by({cell for heading in headings for cell in heading.sample[:_SAMPLE]})


def read_measures(
    cells: Mapping[ColumnHeading, Cells], columns: dict[str, list[ColumnHeading]], layout: Layout, options: ReadOptions
) -> tuple[list[Measure], list[Notice]]:
    """The measures, and notices of any column that had to be left out."""
    used = [(quantity, heading) for quantity in MEASURED for heading in columns[quantity.role]]
    units, assumed = units_of(used, layout.title, options)
    keys = [key for quantity in MEASURED for key in series_keys(quantity, columns[quantity.role])]
    texts = {each: distinct_texts(own.values)[1] for each, own in cells.items() if not is_numeric(own.values)}
    shown = marks_in_sample(cells).union(*(marks_shown_by(_spread(each)) for each in texts.values())) if texts else ()
    per_gate, named = is_one_column_a_gate(columns[GATES.role]), {role for role, _ in options.columns}
    measures, notices = [], []
    for (quantity, heading), key in zip(used, keys, strict=True):
        unit, own = units.get((quantity, heading), ""), cells[heading]
        if quantity.units and not unit:
            notices.append(Notice(Code.NO_UNIT, header=heading.name, unit=quantity.unit))
            continue
        if unit in RATE_UNITS and not own.rows.is_timed:
            notices.append(Notice(Code.RATE_WITHOUT_TIMES, header=heading.name))
            continue
        try:
            point_is_usual = layout.body.separator != ";"
            mark = options.decimal or decimal_mark(texts.get(heading, []), shown, point_is_usual=point_is_usual)
        except Ambiguity:
            if quantity.role not in OPTIONAL or quantity.role in named:
                raise
            notices.append(Notice(Code.UNCLEAR_NUMBERS, header=heading.name))
            continue
        values = _values(quantity, heading, own, unit, mark, is_one_gate=per_gate and quantity is GATES)
        if quantity is LEVEL:
            _check_level(Measure(quantity, key, heading, unit, values, own.rows), own.values)
        if own.flags is not None:
            values, unknown = without_flagged(values, own.flags, str(own.flags.name), layout.title)
            notices += unknown
        measures.append(
            _as_rate(Measure(quantity, key, heading, unit, values, own.rows, (quantity, heading) in assumed))
        )
    measures = _with_stations(measures, notices, is_named=RAIN.role in named, are_forecast=bool(columns["issued"]))
    others = _with_lifts([measure for measure in measures if measure.quantity is not GATES], notices)
    gates = [measure for measure in measures if measure.quantity is GATES]
    gates = _counts_by_lifts(gates, others) or _as_counts(gates, others, GATES.role in named, notices)
    return [replace(each, values=without_impossible(each.values, each.quantity)) for each in others + gates], notices


def plain_measure(
    key: SeriesKey, heading: ColumnHeading, cells: pd.Series, rows: DatedRows, mark: DecimalMark
) -> Measure:
    """Of a column that is known to be this series, in the stored unit."""
    quantity = QUANTITIES[key.quantity]
    values = without_impossible(read_values(cells, quantity.role, 1, mark), quantity)
    if key.form in (Form.LISTED, Form.PART):  # these need no value
        values = Values(np.nan_to_num(values.numbers, nan=1), {})
    return Measure(quantity, key, heading, quantity.unit, values, rows)


def _spread(texts: list[str]) -> list[str]:
    return texts[:: len(texts) // 500 + 1]


def _values(
    quantity: Quantity, heading: ColumnHeading, cells: Cells, unit: str, mark: DecimalMark, *, is_one_gate: bool
) -> Values:
    factor: float | np.ndarray = size_of(unit, quantity) or 1.0
    misfits: dict[Notice, np.ndarray] = {}
    if cells.units is not None and unit:
        factor, misfits = row_factors(quantity, heading, unit, cells.units)
    # Among counts 99 is a code for a missing value, and among openings it is not.
    is_of_one = is_one_gate and not mentions(heading.name, "gate_plural") and not _is_open_or_shut(heading)
    may_be_opening = quantity is GATES and (
        is_of_one or is_gate_travel(heading) or mentions(heading.name, "gate_opening")
    )
    values = read_values(
        cells.values, quantity.role, factor, mark, is_one_gate=is_one_gate, may_be_opening=may_be_opening
    )
    numbers = values.numbers
    if cells.is_repeat is not None and quantity.summary is Summary.TOTAL:  # a merged amount fell only once
        numbers = np.where(cells.is_repeat & (numbers != 0), np.nan, numbers)
        days = cells.rows.day
        numbers[cells.is_repeat & np.isnan(numbers) & (np.diff(days, prepend=days[0] - 1) == 0)] = 0
    return replace(values, numbers=numbers, refused=values.refused | misfits)


def _is_open_or_shut(gate: ColumnHeading) -> bool:
    return {cell.removesuffix(".0") for cell in gate.sample} - {"0", "99"} == {"1"}


def _as_rate(measure: Measure) -> Measure:
    """So much a day is an amount where there is a row a day, and a rate where there are more."""
    days, numbers = measure.rows.day, measure.values.numbers
    if measure.unit in DAILY_UNITS and measure.rows.is_timed and len(days) > 1.5 * len(run_starts(days)):
        numbers = numbers / 24
    elif measure.unit not in RATE_UNITS:
        return measure
    return replace(measure, key=measure.key._replace(form=Form.RATE), values=replace(measure.values, numbers=numbers))


def _with_stations(
    measures: list[Measure], notices: list[Notice], *, is_named: bool, are_forecast: bool
) -> list[Measure]:
    """Less the columns of rain that are no stations, unless the user named them."""
    gauges = {
        each.heading: Gauge(each.heading, each.rows, each.values.numbers) for each in measures if each.quantity is RAIN
    }
    are_members = are_forecast and members_in(list(gauges))
    stations = list(gauges) if is_named or are_members else by_values(list(gauges.values()), are_forecast=are_forecast)
    if others := tuple(heading.name for heading in gauges if heading not in stations):
        notices.append(Notice(Code.NOT_A_STATION, headers=others))
    keys = dict(zip(stations, series_keys(RAIN, stations), strict=True))

    def as_station(measure: Measure) -> Measure:
        key = measure.key._replace(name=keys[measure.heading].name)
        if key.form is Form.PLAIN and not are_forecast and (hours := moving_hours(gauges[measure.heading])):
            mean_rate = replace(measure.values, numbers=measure.values.numbers / hours)
            return replace(measure, key=key._replace(form=Form.RATE), values=mean_rate)
        return replace(measure, key=key)

    kept = [each for each in measures if each.quantity is not RAIN or each.heading in keys]
    return [as_station(each) if each.quantity is RAIN else each for each in kept]


def _check_level(level: Measure, cells: pd.Series) -> None:
    """A fault in most cells is a fault of the column, and one message serves better than a finding for each day."""
    numbers, unreadable = level.values.numbers, level.values.refused.get(UNREADABLE, np.empty(0, int))
    count = np.count_nonzero(~np.isnan(numbers))
    # One word among numbers is a logger's mark for a failed sensor.
    if len(unreadable) > count and (not count or cells.iloc[unreadable].nunique() > 1):
        raise InputError(
            _(
                'The level column "{name}" holds text such as "{cell}", not numbers. Choose another column, or export'
                " plain numbers."
            ).format(name=level.heading.name, cell=str(cells.iloc[unreadable[0]])[:60])
        )
    if count > 1 and 2 * np.count_nonzero(numbers > LEVEL.limits[1]) > count:
        prompt = _(
            'The levels in "{name}" come to {level:,.0f} m, higher than any pool. If the column and the decimal mark'
            " are right, which unit is it in?"
        ).format(name=level.heading.name, level=np.nanmedian(numbers))
        raise Ambiguity("level_unit", tuple(unit for unit in ("ft", "cm", "mm") if unit != level.unit), prompt)


def _is_lift(measure: Measure) -> bool:
    return measure.quantity is GATE_OPENING and bool(measure.key.name)


def _with_lifts(measures: list[Measure], notices: list[Notice]) -> list[Measure]:
    """The measures, with shut gates at zero. Lifts that name no unit are left out if they cannot be in metres."""
    unitless = [each for each in measures if _is_lift(each) and not unit_of(each.heading)]
    if any(_usual_lift(each) > MAX_LIFT / 2 for each in unitless):
        notices += [Notice(Code.NO_UNIT, header=each.heading.name, unit=GATE_OPENING.unit) for each in unitless]
        measures = [each for each in measures if each not in unitless]
    return [_shut_at_zero(each) if _is_lift(each) else each for each in measures]


def _usual_lift(lift: Measure) -> float:
    opened = lift.values.numbers[lift.values.numbers > 0]
    return float(np.median(opened)) if len(opened) else 0.0


def _shut_at_zero(lift: Measure) -> Measure:
    numbers, shut = lift.values.numbers, _SHUT_PERCENT if percent_columns([lift.heading]) else SHUT_LIFT
    return replace(lift, values=replace(lift.values, numbers=np.where(np.abs(numbers) < shut, 0.0, numbers)))


def _counts_by_lifts(gates: list[Measure], others: list[Measure]) -> list[Measure]:
    """Each gate as open or shut, if the columns that stand for the gates are all read as lifts."""
    lifts = {each.heading: without_impossible(each.values, GATE_OPENING).numbers for each in others if _is_lift(each)}
    if not all(gate.heading in lifts for gate in gates):
        return []
    return [replace(gate, values=Values(np.sign(lifts[gate.heading]), {})) for gate in gates]


def _as_counts(gates: list[Measure], others: list[Measure], is_named: bool, notices: list[Notice]) -> list[Measure]:
    """How far gates are open is never taken for how many are, but a gate with a column of its own is open or shut."""
    opening = next((gate for gate in gates if _is_opening(gate)), None)
    # Small whole numbers are counts for several spillways if the user or the headers say so.
    said_to_count = is_named or all(mentions(gate.heading.name, "gate_plural") for gate in gates)
    are_counts = not opening and said_to_count and all(np.nanmax(each.values.numbers, initial=0) < 25 for each in gates)
    if is_one_column_a_gate([gate.heading for gate in gates]) and not are_counts:
        return [
            replace(gate, values=replace(gate.values, numbers=np.sign(_shut_at_zero(gate).values.numbers)))
            for gate in gates
        ]
    if not opening:
        return gates
    if is_named:
        raise InputError(
            _(
                'The column "{name}" is not a count of open gates, which is a whole number up to {max_gates}; it may '
                "be their opening or flow. Choose another column, or none."
            ).format(name=opening.heading.name, max_gates=MAX_GATES)
        )
    notices.append(Notice(Code.NOT_A_GATE_COUNT, header=opening.heading.name))
    if opening.heading.name == GATE_OPENING.role and not any(each.quantity is GATE_OPENING for each in others):
        return [replace(opening, quantity=GATE_OPENING, key=SeriesKey(GATE_OPENING.name), unit=GATE_OPENING.unit)]
    return []


def _is_opening(gate: Measure) -> bool:
    if is_gate_travel(gate.heading):
        return True
    opened = gate.values.numbers[gate.values.numbers > 0]
    misfits = int(((opened > np.floor(opened)) | (opened > MAX_GATES)).sum())
    return misfits >= 2 and misfits > 0.2 * len(opened)
