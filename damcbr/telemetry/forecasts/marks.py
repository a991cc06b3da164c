"""Rows in a table of readings that say they are a forecast."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from damcbr.errors import InputError, _
from damcbr.notices import Code, Notice
from damcbr.telemetry.columns.values import distinct_texts
from damcbr.telemetry.dates.rows import DatedRows
from damcbr.telemetry.files.layout import ColumnHeading, Layout
from damcbr.telemetry.files.text import Text
from damcbr.telemetry.limits import MAX_NAMES
from damcbr.telemetry.options import Ambiguity, MarkedRows
from damcbr.telemetry.words import fold, is_word, mentions, without

_FORECAST = ("forecast", "foreseen")
_BESIDE_A_MARK = ("value", "simulated", "weather_models", "lead_units", "official")
_LETTERS = ({"o", "f"}, {"a", "f"})  # observed or actual, and forecast
_WORD = re.compile(r"[^\W\d]{2}")
_MODEL = re.compile(r"\b[A-Z]{3,5}\b")  # such as GFS
_LEGEND = re.compile(r"(?:(?<!\S)([*†]+) ?[=:]?|\b([A-Z]) ?[=:]) ?([^,;\n]+)")  # "* forecast" or "F = forecast"
_MOST_KINDS = 20
_MOST_HEADINGS = 200


def is_question(heading: ColumnHeading) -> bool:
    """Whether the header asks what a row is, as "is_forecast" or "observed" does, and is answered by yes or no."""
    is_answered = all(is_word(cell, "yes") or is_word(cell, "no") for cell in set(heading.sample))
    return is_answered and (_is_mark(fold(heading.name).removeprefix("is ")) or _says_observed(heading.name))


def marked_rows(
    rows: DatedRows, columns: Mapping[int, pd.Series], lines: np.ndarray, layout: Layout, answer: MarkedRows | None
) -> np.ndarray:
    """Which rows have a cell that calls them a forecast, or stand under a line that does."""
    is_forecast = _under_a_heading(rows, lines, layout.body)
    signs = tuple(found[1] or found[2] for found in _LEGEND.finditer(layout.title) if _is_mark(found[3]))
    for heading in layout.headings:
        if (column := columns.get(heading.position)) is None or column.dtype.kind != "O":
            continue
        if not isinstance(column.dtype, pd.CategoricalDtype):  # such as dates, which all differ: the last will show
            column = column.iloc[-MAX_NAMES:]
        codes, texts = distinct_texts(column)
        if marks := _marks_among(texts, heading, signs):
            is_forecast |= np.isin(rows.places, column.index[np.isin(codes, marks)])
        elif answer != "readings" and (unclear := _unclear_among(texts, heading, layout.title)):
            is_marked = np.isin(rows.places, column.index[np.isin(codes, unclear)])
            if not _are_the_last(is_marked, rows):
                continue
            if not answer:
                prompt = _('The last rows are marked "{mark}" in the column "{name}". Are they readings or a forecast?')
                prompt = prompt.format(mark=texts[unclear[0]], name=heading.name)
                raise Ambiguity("marked_rows", ("readings", "forecast"), prompt)
            is_forecast |= is_marked
    return is_forecast


def without_forecasts(rows: DatedRows, is_forecast: np.ndarray, lines: np.ndarray) -> tuple[DatedRows, list[Notice]]:
    """The other rows, and a notice that names these."""
    if is_forecast.all():
        raise InputError('Every row is marked as a forecast. To import it, add a column "issued" that says when.')
    if not is_forecast.any():
        return rows, []
    marked = np.sort(lines[rows.places[is_forecast]])
    return rows.where(~is_forecast), [Notice(Code.FORECAST_ROWS, lines=tuple(marked.tolist()))]


def refuse_titled_forecast(title: str) -> None:
    """For a file with no level, whose rain or inflow would otherwise be taken for readings."""
    lines = [line for line in title.splitlines() if mentions(line, "forecast") and not mentions(line, "observed")]
    is_subject = any(
        mentions(_first_words(line), "forecast") and mentions(_first_words(line), "rainfall", "inflow")
        for line in lines
    )
    if is_subject or any(mentions(line, "issued") for line in lines):
        raise InputError('The title calls this a forecast. To import it, add a column "issued" that says when.')


def _marks_among(texts: list[str], heading: ColumnHeading, signs: tuple[str, ...]) -> list[int]:
    """`signs` are those that a legend explains as a forecast."""
    if is_question(heading):
        answer = "no" if _says_observed(heading.name) else "yes"
        return [code for code, text in enumerate(texts) if is_word(text, answer)]
    if signed := [code for code, text in enumerate(texts) if signs and text.lstrip("0123456789-/.: ") in signs]:
        return signed
    if len(texts) == 2 and {text.lower() for text in texts} in _LETTERS:
        return [code for code, text in enumerate(texts) if text.lower() == "f"]
    if len(texts) < _MOST_KINDS and any(is_word(text, "station") or _says_observed(text) for text in texts):
        # Beside rows that are called observed, a cell says what kind its row is, and is no remark.
        kinds = (*_FORECAST, "simulated", "weather_models")
        return [code for code, text in enumerate(texts) if mentions(text, *kinds) and not mentions(text, "observed")]
    return [code for code, text in enumerate(texts[: 10 * MAX_NAMES]) if _WORD.search(text) and _is_mark(text)]


def _unclear_among(texts: list[str], heading: ColumnHeading, title: str) -> list[int]:
    """Marks that no legend explains. P is as often provisional as predicted, and an estimate may fill a gap."""
    if len(texts) >= _MOST_KINDS or fold(heading.name).endswith(" cd"):  # the USGS's codes are all of readings
        return []
    marks = {code: text for code, text in enumerate(texts) if is_word(text, "perhaps_foreseen")}
    return [code for code, text in marks.items() if not re.search(rf"(?<!\w){re.escape(text)}(?: ?[=:]|  )", title)]


def _are_the_last(is_marked: np.ndarray, rows: DatedRows) -> bool:
    """Whether the marked rows follow all the others."""
    times = rows.day * 86_400 + rows.seconds
    return bool(is_marked.any() and not is_marked.all() and times[is_marked].min() >= times[~is_marked].max())


def _is_mark(text: str) -> bool:
    """A mark may name its model or its lead. A remark such as "more rain is forecast" is no mark."""
    rest = without(text if text.isupper() else _MODEL.sub(" ", text), *_FORECAST, *_BESIDE_A_MARK)
    return mentions(text, *_FORECAST) and not any(map(str.isalpha, rest))


def _says_observed(text: str) -> bool:
    return mentions(text, "observed") and not without(text, "observed")


def _first_words(line: str) -> str:
    words = [word for word in fold(line).split() if not word.isdigit()]
    return " ".join(without(" ".join(words), "lead_units", "daily", "hourly").split()[:2])


def _under_a_heading(rows: DatedRows, lines: np.ndarray, body: Text) -> np.ndarray:
    """Which rows follow a line such as "Forecast for the next days", with none such as "Observed" between."""
    is_forecast = np.zeros(len(rows.places), bool)
    if body.lines or not body.content:
        return is_forecast
    undated = [line for notice in rows.notices for line in notice.values.get("lines", ())]
    is_gapless = lines[-1] - lines[0] == len(lines) - 1
    between = [] if is_gapless else np.setdiff1d(np.arange(lines[0], lines[-1]), lines).tolist()
    if skipped := sorted(undated + between)[-_MOST_HEADINGS:]:
        ends = np.flatnonzero(np.frombuffer(body.content, np.uint8)[body.start :] == ord("\n")) + body.start
        for line in skipped:
            start = ends[line - body.first_line - 1] + 1 if line > body.first_line else body.start
            text = body.content[start : start + 200].partition(b"\n")[0].decode(errors="ignore")
            words = text if mentions(text, "following") or _is_mark(text) else _first_words(text)
            if mentions(words, *_FORECAST, "observed"):
                is_forecast[lines[rows.places] > line] = mentions(words, *_FORECAST)
    return is_forecast
