"""A forecast whose title says when it was issued, as one with a column that does."""

import csv
import io
import re

from damcbr.telemetry.cells import looks_like_value
from damcbr.telemetry.columns.labels import role_of
from damcbr.telemetry.dates.stamps import share_of_dates
from damcbr.telemetry.files.layout import Layout, find_layout
from damcbr.telemetry.files.text import Text, split
from damcbr.telemetry.files.yearbook import check_size
from damcbr.telemetry.words import fold, mentions

_NUMBER = re.compile(r"\d+")


def with_titled_issue(layout: Layout) -> Layout:
    """The same layout, unless it is a forecast with one time of issue above it. A bulletin of readings has a level."""
    names, stamps = [each.name for each in layout.headings], set(map(_issue_in, layout.title.splitlines())) - {""}
    if len(stamps) != 1 or not layout.head or any(mentions(name, "issued") for name in names):
        return layout
    is_forecast = mentions(layout.title, "forecast") or any(mentions(name, "valid", "lead") for name in names)
    if not is_forecast or any(role_of(each) == "water_level" for each in layout.headings):
        return layout
    body, (stamp,) = layout.body, stamps
    check_size(body)
    rows, ends = split([line.decode() for line in body.reader()], body.separator)
    kept = [(end + body.first_line - 1, row) for end, row in zip(ends, rows, strict=True)]
    kept = [(line, row) for line, row in kept if any(map(looks_like_value, row))]
    table = io.StringIO()
    writer = csv.writer(table, delimiter=body.separator, lineterminator="\n")
    writer.writerows(["" if place else "issued", *row] for place, (_, row) in enumerate(layout.head))
    writer.writerows([stamp, *row] for _, row in kept)
    lines = [line for line, _ in kept]
    return find_layout(Text(table.getvalue().encode(), body.separator, title=layout.title, lines=lines))


def _issue_in(line: str) -> str:
    """The time at the end of such a line as "Issued: 2023-03-19 06:00" or "GFS run 19 Mar 2023", or ""."""
    for number in _NUMBER.finditer(line[:200]):
        words, stamp = line[: number.start()], line[number.start() : 200].rstrip(" .)\r")
        if mentions(words, "issued") or fold(words).endswith(" run"):
            return stamp if share_of_dates((stamp,)) else ""
    return ""
