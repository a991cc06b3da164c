"""An import's preview in words."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from damcbr.notices import Notice
from damcbr.present.text.formats import Units, count_text, short_day_text, some_of
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of
from damcbr.series.difference import MOST_LISTED, DaysCompared
from damcbr.telemetry.export import Column
from damcbr.telemetry.findings import Finding


def column_line(column: Column) -> str:
    return f"{column.role}: {column.header}" + (f", read as {column.unit}" if column.unit else "")


def assumptions(columns: Sequence[Column]) -> list[str]:
    """A line for each unit that was assumed, with the columns that were read in it."""
    headers = defaultdict(list)
    for column in columns:
        if column.is_assumed:
            headers[column.unit].append(f'"{column.header}"')
    line = _("No unit is stated for {headers}, so {unit} was assumed.")
    return [line.format(headers=some_of(names, 12), unit=unit) for unit, names in headers.items()]


def summary_line(difference: DaysCompared) -> str:
    counts = {
        _("{count} new"): difference.new,
        _("{count} the same"): difference.same,
        _("{count} changed"): difference.changed,
    }
    rarer = {_("{count} added to"): difference.added_to, _("{count} outdated"): difference.outdated}
    counts |= {what: days for what, days in rarer.items() if days}
    days = _("Days: {counts}").format(counts=", ".join(what.format(count=count_text(n)) for what, n in counts.items()))
    if not difference.forecasts:
        return days
    forecasts = _("Forecasts: {count} new values").format(count=count_text(difference.forecasts))
    return f"{days}. {forecasts}" if any(counts.values()) else forecasts


def details(
    dam: str | None,
    days: pd.DatetimeIndex,
    difference: DaysCompared,
    notices: Sequence[Notice],
    findings: Sequence[Finding],
    units: Units,
) -> list[str]:
    span = [", ".join(filter(None, [dam, _span(days)]))] if len(days) else []
    return [
        *span,
        *shortened(notices, units),
        *shortened(difference.replacements, units, difference.replaced),
        *shortened([finding.notice for finding in findings[:MOST_LISTED]], units, len(findings)),
    ]


def shortened(notices: Sequence[Notice], units: Units, total: int = 0) -> list[str]:
    more = max(total, len(notices)) - MOST_LISTED
    rest = [_("… and {count} more").format(count=count_text(more))] if more > 0 else []
    return [*texts_of(notices[:MOST_LISTED], units), *rest]


def _span(days: pd.DatetimeIndex) -> str:
    return _("{first} to {last}").format(first=short_day_text(days[0]), last=short_day_text(days[-1]))
