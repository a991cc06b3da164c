"""A storm to try, and what each gate plan would bring."""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, auto

import numpy as np

from damcbr.dam.projection import MAX_DAYS
from damcbr.errors import InputError
from damcbr.notices import Notice
from damcbr.quantities import MAX_RAIN


class Plan(Enum):
    FOLLOW = auto()
    HOLD = auto()
    OWN = auto()
    LEAST = auto()


@dataclass(frozen=True)
class Scenario:
    day: date
    rain: tuple[float, ...]  # mm on each following day
    gates: tuple[int, ...] = ()  # the user's own plan
    keep_under: float | None = None  # m

    def __post_init__(self) -> None:
        if not 1 <= len(self.rain) <= MAX_DAYS:
            raise InputError(f"The storm has {len(self.rain)} days of rain. Give from 1 to {MAX_DAYS}.")
        for number, rain in enumerate(self.rain, 1):
            if not 0 <= rain <= MAX_RAIN:
                cause = "negative" if rain < 0 else "impossible"
                raise InputError(f"The rain on day {number}, {rain:g} mm, is {cause}. Give from 0 to {MAX_RAIN:g} mm.")
        if self.gates and len(self.gates) != len(self.rain):
            raise InputError(
                f"The lists differ in length: {len(self.rain)} days of rain, but {len(self.gates)} of gates. "
                "Give one of each for every day."
            )
        if self.keep_under is not None and not math.isfinite(self.keep_under):
            raise InputError("The level to keep under must be a number.")

    @property
    def dates(self) -> list[date]:
        return [self.day + timedelta(ahead) for ahead in range(1, len(self.rain) + 1)]


@dataclass(frozen=True, eq=False)
class Outcome:
    """One plan under one storm. The band from `low` to `high` holds four outcomes in five."""

    plan: Plan
    scenario: Scenario
    gates: np.ndarray  # NaN where nothing is known of the gates
    level: np.ndarray
    low: np.ndarray
    high: np.ndarray
    notices: tuple[Notice, ...]
    trusted: bool  # the record or the settings can show what this storm and these gates do

    def first_day_above(self, level: float, values: np.ndarray) -> date | None:
        above = np.flatnonzero(values >= level)
        return self.scenario.dates[above[0]] if len(above) else None
