"""An import's preview in words."""

from collections.abc import Sequence

import pandas as pd

from damcbr.notices import Notice
from damcbr.present.formats import Units
from damcbr.present.sentences import texts_of
from damcbr.series.difference import MOST_LISTED, Difference
from damcbr.telemetry.export import Column
from damcbr.telemetry.findings import Finding


def column_line(column: Column) -> str:
    return f"{column.role}: {column.header}" + (f", read as {column.unit}" if column.unit else "")


def summary_line(difference: Difference) -> str:
    counts = {"new": difference.new, "the same": difference.same, "changed": difference.changed}
    rarer = {"added to": difference.added_to, "outdated": difference.outdated}
    counts |= {what: days for what, days in rarer.items() if days}
    days = "Days: " + ", ".join(f"{days:,} {what}" for what, days in counts.items())
    if not difference.forecasts:
        return days
    forecasts = f"Forecasts: {difference.forecasts:,} new values"
    return f"{days}. {forecasts}" if any(counts.values()) else forecasts


def details(
    dam: str | None,
    days: pd.DatetimeIndex,
    difference: Difference,
    notices: Sequence[Notice],
    findings: Sequence[Finding],
    units: Units,
) -> list[str]:
    span = [f"{dam + ', ' if dam else ''}{days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}"] if len(days) else []
    return [
        *span,
        *shortened(notices, units),
        *shortened(difference.replacements, units, difference.replaced),
        *shortened([finding.notice for finding in findings[:MOST_LISTED]], units, len(findings)),
    ]


def shortened(notices: Sequence[Notice], units: Units, total: int = 0) -> list[str]:
    more = max(total, len(notices)) - MOST_LISTED
    return [*texts_of(notices[:MOST_LISTED], units), *([f"… and {more:,} more"] if more > 0 else [])]
