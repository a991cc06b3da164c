"""What the reader hands on: daily values, and what is wrong with them."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import pandas as pd

# The float columns of every daily table. Levels are metres, rain is the mean of the stations that reported in
# millimetres, inflow is m³/s, and part_day is 1 where readings of less than a day cover only some of it.
# ORIGIN says what a row was made of: the hours of its first and last reading, and how many stations gave its rain.
ORIGIN = ("first_hour", "last_hour", "stations")
FIELDS = ("level", "rain", "gates", "inflow", "rule_curve", "peak_level", "peak_gates", "part_day", *ORIGIN)

Verdict = Literal["set aside", "doubtful"]


@dataclass(frozen=True)
class Finding:
    """A value that was set aside (it is blank in the readings) or is doubtful (it is kept)."""

    day: date
    field: str
    value: str
    reason: str
    verdict: Verdict

    def __str__(self) -> str:
        return f'{self.day}: {self.field} "{self.value}" {self.verdict}: {self.reason}'


@dataclass(frozen=True, eq=False)
class Readings:
    """Checked values: FIELDS on a unique, ascending DatetimeIndex named "date". Days with no row are left out."""

    days: pd.DataFrame
    findings: tuple[Finding, ...] = ()
