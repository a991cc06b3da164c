"""A table whose numbers stay numbers, for sorting and export, and that knows how each column is shown."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial, wraps
from typing import Any, ParamSpec

import pandas as pd

from damcbr.present.text.formats import moment_text, short_day_text
from damcbr.present.text.language import current, in_english, is_english, own_digits, speaking

_P = ParamSpec("_P")


@dataclass(frozen=True, eq=False)
class Table:
    values: pd.DataFrame
    formats: Mapping[str, str] = field(default_factory=dict)  # of the numeric columns
    undefined: Collection[str] = ()  # the columns in which a blank is an empty denominator
    labels: Mapping[str, Any] = field(default_factory=dict)  # columns that only an export carries, as for `assign`
    aliases: Mapping[str, str] = field(default_factory=dict)  # more names, under which an export repeats a column
    moments: Collection[str] = ()  # the columns of ISO text that are shown as days and times
    english: "Callable[[], Table] | None" = None  # makes the same table in English, if this one is not
    language: str = field(default_factory=lambda: current().code)  # of its words, and so of its numbers and dates

    @classmethod
    def of(
        cls, columns: Mapping[str, Any], undefined: Collection[str] = (), labels: Mapping[str, str] | None = None
    ) -> "Table":
        """The table of these columns, each given as values or as (values, format)."""
        pairs = {name: column if isinstance(column, tuple) else (column, "") for name, column in columns.items()}
        values = pd.DataFrame({name: pd.Series(column).reset_index(drop=True) for name, (column, _) in pairs.items()})
        return cls(values, {name: form for name, (_, form) in pairs.items() if form}, undefined, labels or {})

    def text(self, column: str, value: Any) -> str:
        with speaking(self.language):
            return self._text(column, value)

    def _text(self, column: str, value: Any) -> str:
        if pd.isna(value):
            return "undefined" if column in self.undefined else "–" * (column in self.formats)
        if isinstance(value, date):
            return short_day_text(value)
        if column in self.moments:
            return moment_text((datetime if ":" in value else date).fromisoformat(value))
        text = self.formats.get(column, "{}").format(value)
        return own_digits(text) if column in self.formats and not isinstance(value, str) else text

    def rows(self, most: int | None = None) -> list[list[str]]:
        """The header, then the rows, as shown."""
        names = list(self.values.columns)
        body = self.values.iloc[:most].itertuples(index=False)
        return [names, *([self.text(name, value) for name, value in zip(names, row, strict=True)] for row in body)]

    def as_text(self, most: int | None = None) -> str:
        rows = self.rows(most)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        aligns = [">" if name in self.formats else "<" for name in rows[0]]
        lines = ("  ".join(f"{cell:{a}{w}}" for cell, a, w in zip(row, aligns, widths, strict=True)) for row in rows)
        return "\n".join(line.rstrip() for line in lines)

    def as_html(self) -> str:
        header, *body = self.rows()
        return pd.DataFrame(body, columns=header).to_html(index=False, max_rows=40)

    def sorted_by(self, column: int, ascending: bool) -> "Table":
        return replace(
            self, values=self.values.sort_values(self.values.columns[column], ascending=ascending, kind="stable")
        )

    def without_blank_columns(self) -> "Table":
        values = self.values.dropna(axis="columns", how="all")
        return replace(
            self, values=values, formats={name: self.formats[name] for name in values if name in self.formats}
        )

    def for_export(self) -> pd.DataFrame:
        if self.english:
            table = self.english()
            return replace(table, values=table.values.loc[self.values.index], labels=self.labels).for_export()
        values = self.values.round(dict.fromkeys(self.formats, 9))
        return values.assign(**{alias: values[name].array for alias, name in self.aliases.items()}, **self.labels)


def exported_in_english(make: Callable[_P, Table]) -> Callable[_P, Table]:
    """Make a table that is shown in the chosen language give the same CSV in every language."""

    @wraps(make)
    def made(*args: _P.args, **options: _P.kwargs) -> Table:
        table = make(*args, **options)
        return table if is_english() else replace(table, english=in_english()(partial(make, *args, **options)))

    return made


def rows_of(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def by_date(rows: list[dict[str, Any]]) -> pd.DataFrame:
    days = pd.DataFrame(rows)
    return days.set_index(pd.DatetimeIndex(days.pop("date")).as_unit("us"))


def plain(value: Any) -> Any:
    """The same value in JSON's types: ISO dates, text keys, and null for NaN."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return None if math.isnan(value) else round(float(value), 12)
    return value.isoformat() if isinstance(value, date) else value
