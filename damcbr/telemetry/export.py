"""What one file, or several as one, says before the quality checks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.errors import InputError
from damcbr.telemetry.options import DateOrder
from damcbr.telemetry.parts import with_parts_joined
from damcbr.telemetry.readings import FIELDS, ORIGIN, Finding
from damcbr.telemetry.words import without

GIVEN_TWICE = "given more than once, with different values"
SAME = 1e-6  # values no further apart than this are one value


@dataclass(frozen=True)
class Column:
    """A column of the file, the role that it was given, and the unit that it was read in."""

    role: str
    header: str
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Export:
    """FIELDS in SI units, one row a day. Cells that could not be used are blank, and quoted in `findings`."""

    days: pd.DataFrame
    findings: tuple[Finding, ...] = ()
    columns: tuple[Column, ...] = ()
    headers: tuple[str, ...] = ()
    dam: str | None = None
    notes: tuple[str, ...] = ()
    date_order: DateOrder | None = None


def agreed(values: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One value for each run of rows, and the runs that are blank because their values differ. Blanks never do."""
    if len(starts) == len(values):
        return values, starts[:0]
    lowest, highest = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    differ = highest - lowest > SAME
    return np.where(differ, np.nan, highest), np.flatnonzero(differ)


def combine(exports: Iterable[Export]) -> Export:
    """Many files as one. A value for a whole day replaces one for part of it, as in yesterday morning's export."""
    exports = list(exports)
    if not exports:
        raise InputError("No file was given. Choose at least one.")
    if len(exports) == 1:
        return exports[0]
    dams = {without(export.dam, "dam"): export.dam for export in exports if export.dam}
    if len(dams) > 1:
        raise InputError(f"The files hold different dams: {', '.join(dams.values())}. Import one dam at a time.")
    rows = with_parts_joined(pd.concat([export.days for export in exports]).sort_index(kind="stable"))
    starts = np.flatnonzero(~rows.index.duplicated())
    sizes = np.diff(starts, append=len(rows))
    is_part = rows["part_day"].to_numpy() > 0
    days = pd.DataFrame(0.0, rows.index[starts], list(FIELDS))
    findings = [finding for export in exports for finding in export.findings]
    for field in FIELDS[: FIELDS.index("part_day")]:
        values = rows[field].to_numpy(float)
        # A peak goes the way of its reading, which a daily file gives without one.
        is_known = rows[field.removeprefix("peak_")].notna().to_numpy()
        has_whole = np.logical_or.reduceat(is_known & ~is_part, starts)
        values = np.where(is_part & np.repeat(has_whole, sizes), np.nan, values)
        if field.startswith("peak_"):
            days[field] = np.fmax.reduceat(values, starts)
            continue
        days[field], conflicts = agreed(values, starts)
        days.loc[np.logical_or.reduceat(is_known, starts) & ~has_whole, "part_day"] = 1.0
        for at in conflicts:
            given = values[starts[at] : starts[at] + sizes[at]]
            quoted = " / ".join(dict.fromkeys(f"{value:.10g}" for value in given[~np.isnan(given)]))
            findings.append(Finding(days.index[at].date(), field, quoted, GIVEN_TWICE, "set aside"))
    for field in ORIGIN:
        days[field] = (np.fmin if field == "first_hour" else np.fmax).reduceat(rows[field].to_numpy(float), starts)
    orders = {export.date_order for export in exports} - {None}
    return Export(
        days,
        tuple(sorted(dict.fromkeys(findings), key=lambda finding: finding.day)),
        tuple(dict.fromkeys(column for export in exports for column in export.columns)),
        tuple(dict.fromkeys(header for export in exports for header in export.headers)),
        next(iter(dams.values()), None),
        tuple(dict.fromkeys(note for export in exports for note in export.notes)),
        orders.pop() if len(orders) == 1 else None,
    )
