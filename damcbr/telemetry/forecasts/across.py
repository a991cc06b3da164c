"""A forecast with a row for each issue and a column for each lead, as one with a row for each lead."""

import csv
import io
import re
from collections import defaultdict
from itertools import zip_longest

from damcbr.errors import InputError
from damcbr.telemetry.cells import looks_like_date, looks_like_value
from damcbr.telemetry.files.text import Text, too_many_rows
from damcbr.telemetry.limits import MAX_BYTES, MAX_ROWS
from damcbr.telemetry.words import mentions

_LEADS = (  # "day 2" or "D+2", then "+6 h", then "2 days"
    (re.compile(r"(?<![a-z])(?:day|d)[ _]?\+?[ _]?(\d+)\b", re.IGNORECASE), "d"),
    (re.compile(r"(?:lead[ _]?|t?\+ ?)?(?<![\d.])(\d+)[ _]?(?:h|hrs?|hours?)\b", re.IGNORECASE), "h"),
    (re.compile(r"(?:lead[ _]?|t?\+ ?)?(?<![\d.])(\d+)[ _]?d(?:ays?)?\b", re.IGNORECASE), "d"),
)


def with_leads_down(text: Text) -> Text:
    """The same text, unless its header names an issue and several leads, such as "rain +6 h" or "rain day 2"."""
    rows, ends = text.head_rows
    at = next((at for at, row in enumerate(rows[:20]) if any(mentions(cell, "issued") for cell in row)), len(rows))
    first = next((row for row in range(at + 1, len(rows)) if any(map(looks_like_value, rows[row]))), None)
    if first is None or sum(map(looks_like_date, rows[first])) != 1:
        return text
    header = [" ".join(cells).strip() for cells in zip_longest(*rows[at:first], fillvalue="")]  # with rows of units
    places: dict[str, dict[str, int]] = defaultdict(dict)  # by lead and by what it holds, the column
    labels = []
    for place, cell in enumerate(header):
        if lead := _lead_in(cell):
            places[lead[0]][lead[1]] = place
        else:
            labels.append(place)
    if len(places) < 2:
        return text
    if len(labels) + sum(map(len, places.values())) < len(header):
        raise InputError("Two columns of the forecast have the same header. Give each a name of its own.")
    body = text.after(text.head[: ends[first - 1]])
    count = (body.count(b"\n", MAX_ROWS) + 1) * len(places)
    if count > MAX_ROWS:
        raise too_many_rows(MAX_ROWS)
    return _folded_out(body, header, labels, places, "".join(text.head[: ends[at] - 1]))


def _lead_in(header: str) -> tuple[str, str] | None:
    """The lead, such as "6 h", and the rest of the header."""
    for pattern, unit in _LEADS:
        if found := pattern.search(header):
            rest = " ".join(pattern.sub(" ", header).replace("_", " ").replace("( )", "").split())
            return f"{int(found[1])} {unit}", rest or "value"
    return None


def _folded_out(
    body: Text, header: list[str], labels: list[int], places: dict[str, dict[str, int]], title: str
) -> Text:
    names = list(dict.fromkeys(name for of_lead in places.values() for name in of_lead))
    table, lines = io.StringIO(), list[int]()
    writer = csv.writer(table, delimiter=body.separator, lineterminator="\n")
    writer.writerow([*(header[place] for place in labels), "lead", *names])
    reader = csv.reader(
        io.StringIO(body.content[body.start :].decode()), delimiter=body.separator, skipinitialspace=True
    )
    try:
        for row in filter(any, reader):
            line, cells = body.first_line + reader.line_num - 1, dict(enumerate(row))
            if any(row[len(header) :]) or table.tell() > MAX_BYTES:
                raise InputError(f"Line {line} is wider than the header, or the file is too large. Export it again.")
            for lead, of_lead in places.items():
                values = (cells.get(of_lead.get(name, -1), "") for name in names)
                writer.writerow([*(cells.get(place, "") for place in labels), lead, *values])
                lines.append(line)
    except csv.Error as error:
        raise InputError(f"The rows cannot be split into cells ({error}). Export the file again.") from None
    return Text(table.getvalue().encode(), body.separator, title=title, lines=lines)
