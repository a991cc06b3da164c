"""What one file, or several as one, says before the quality checks."""

from dataclasses import dataclass

import pandas as pd

from damcbr.telemetry.options import DateOrder
from damcbr.telemetry.readings import Finding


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
