"""What `damcbr readings --all` and `--observations` print, read back as the same days."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.quantities import BY_ROLE, GATES, LEVEL, MEASURED, RAIN, Across
from damcbr.telemetry.columns.labels import role_of, unit_of
from damcbr.telemetry.columns.measures import Measure, plain_measure
from damcbr.telemetry.columns.values import distinct_texts
from damcbr.telemetry.dates.rows import DatedRows, dated_rows
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.limits import MAX_COLUMNS
from damcbr.telemetry.observations import Form, SeriesKey
from damcbr.telemetry.options import ReadOptions
from damcbr.telemetry.words import mentions

FIRST_HEADERS = ("date", LEVEL.role, RAIN.role, GATES.role)
LISTING_HEADERS = ("time", "quantity", "series", "value")
FORM_NAMES = {form: form.name.lower().replace("_", " ") for form in Form} | {Form.PLAIN: ""}
_CLOCKS = {"00:00:00.000": "", "00:00:00.001": "00:00:00", "23:59:59.999": "24:00:00"}
_FORMS = {name: form for form, name in FORM_NAMES.items()}
_PEAKS = {
    f"peak_{quantity.role}": SeriesKey(quantity.name, form=Form.PEAK) for quantity in MEASURED if quantity.has_peak
}


def details_of_days(headings: Sequence[ColumnHeading]) -> dict[ColumnHeading, SeriesKey]:
    """In a table of days as damcbr prints it: the columns for a peak, a station or a gate, and the dam's own rain."""
    if tuple(heading.name for heading in headings[:4]) != FIRST_HEADERS:
        return {}
    others = [each for each in headings[4:] if each.name not in BY_ROLE]
    details = {heading: key for heading in others if (key := _detail(heading))}
    if len(details) < len(others):
        return {}
    has_stations = any(key.quantity == RAIN.name for key in details.values())
    return details | ({headings[2]: SeriesKey(RAIN.name)} if has_stations else {})


def _detail(heading: ColumnHeading) -> SeriesKey | None:
    if heading.name in _PEAKS:
        return _PEAKS[heading.name]
    is_plain = not unit_of(heading) and not mentions(heading.name, "cumulative", "flag", "derived", "forecast")
    if re.fullmatch(r"rain(_\D\w*|_\d+)?", heading.name):
        return SeriesKey(RAIN.name, heading.name) if is_plain and role_of(heading) == RAIN.role else None
    parted = (each for each in MEASURED if each.across is Across.SUM and heading.name.startswith(f"{each.name}_"))
    return next((SeriesKey(each.name, heading.name) for each in parted if is_plain and role_of(heading)), None)


def time_texts(times: np.ndarray) -> list[str]:
    """A date alone for a whole day, 24:00 for its end, and milliseconds only for an hour that the clocks repeat."""
    texts = []
    for text in np.datetime_as_string(times.view("M8[ms]")).tolist():
        day, clock = text.split("T")
        clock = _CLOCKS.get(clock, clock.removesuffix(".000"))
        texts.append(f"{day} {clock}" if clock else day)
    return texts


def is_listing(headings: Sequence[ColumnHeading]) -> bool:
    """Whether it has a row for each observation, as damcbr prints it."""
    names = tuple(heading.name for heading in headings[:4])
    return names == LISTING_HEADERS and all(cell in BY_ROLE for cell in headings[1].sample)


def listed_measures(
    headings: Sequence[ColumnHeading], table: dict[int, pd.Series], lines: np.ndarray, options: ReadOptions
) -> list[Measure]:
    named = {heading.name: heading for heading in headings}
    labels = [named[name].position for name in ("quantity", "series", "form") if name in named]
    rows = dated_rows(table, [named["time"]], lines, options.date_order, are_repeated=True)
    codes, texts = zip(*(distinct_texts(table[position]) for position in labels), strict=True)
    sizes = [len(each) + 1 for each in texts]
    groups = np.asarray(np.ravel_multi_index(codes, sizes, mode="wrap"))[rows.places]
    if len(distinct := np.unique(groups)) > MAX_COLUMNS:
        raise InputError(f"The file has more than the limit of {MAX_COLUMNS:,} series. Export fewer.")
    measures = []
    for group in distinct:
        own = rows.where(groups == group)
        role, name, *form = (
            [*each, ""][code] for each, code in zip(texts, np.unravel_index(group, sizes), strict=True)
        )
        if role not in BY_ROLE or "".join(form) not in _FORMS:
            raise InputError(f"Line {lines[own.places[0]]} names no quantity or form that damcbr knows. Correct it.")
        key = SeriesKey(BY_ROLE[role].name, name.removeprefix("'"), _FORMS["".join(form)])
        own = replace(
            own, is_timed=_are_timed(own, table[named["time"].position]) & key.is_reading, has_bare_dates=False
        )
        cells = own.of(table[named["value"].position])
        measures.append(plain_measure(key, named["value"], cells, own, options.decimal or "point"))
    return measures


def _are_timed(rows: DatedRows, times: pd.Series) -> np.ndarray:
    """A value for a whole day has a date alone, and one for midnight has a time."""
    is_timed = rows.seconds > 0
    if times.dtype.kind != "M":
        is_timed[~is_timed] = [":" in cell for cell in times.to_numpy()[rows.places[~is_timed]]]
    return is_timed
