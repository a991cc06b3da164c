"""What one file, or several as one, says before the quality checks."""

from dataclasses import dataclass

from damcbr.notices import Notice
from damcbr.quantities import QUANTITIES
from damcbr.telemetry.dates.zones import ClockSpan
from damcbr.telemetry.findings import Finding
from damcbr.telemetry.observations import Observations
from damcbr.telemetry.options import DateOrder


@dataclass(frozen=True)
class Column:
    """A column of the file, the role that it was given, and the unit that it was read in."""

    role: str
    header: str
    unit: str = ""
    is_assumed: bool = False  # neither the file nor the user stated the unit


@dataclass(frozen=True, eq=False)
class Export:
    """Values are in m, mm and m³/s. Cells that could not be used are left out, and quoted in `findings`."""

    observations: Observations
    findings: tuple[Finding, ...] = ()
    columns: tuple[Column, ...] = ()
    headers: tuple[str, ...] = ()
    dam: str | None = None
    notices: tuple[Notice, ...] = ()
    date_order: DateOrder | None = None
    clocks: tuple[ClockSpan, ...] = ()

    @property
    def clocks_of_readings(self) -> tuple[ClockSpan, ...]:
        """None for a file of forecasts, which is often in UTC whatever the dam's clock."""
        has_readings = any(not QUANTITIES[key.quantity].forecast_of for key in self.observations)
        return self.clocks if has_readings else ()
