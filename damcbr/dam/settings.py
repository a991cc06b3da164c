"""What the operator has said about the dam. Everything is optional."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from datetime import date
from enum import Enum, StrEnum, auto
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from damcbr.cbr import BucketLimits
from damcbr.dam.control.procedure_table import Article
from damcbr.dam.reservoir.hydraulics import FlowTiming, Hydraulics
from damcbr.errors import InputError, setting
from damcbr.quantities import GATE_OPENING, GATES, LEVEL, MAX_GATES, MAX_LIFT, SPILL, STORAGE, Quantity
from damcbr.telemetry.dates.zones import zone_named

MOST_RAIN_LAGS = 30
FINEST_STEP = 0.01  # m, of a gate's lift
LONGEST_LEAD = 48 * 60  # minutes
LONGEST_TRAVEL = 72  # hours
LEAST_RISK, MOST_RISK = 0.01, 0.5
SHOWN_LEVEL_UNITS = ("m", "ft")
SHOWN_RAIN_UNITS = ("mm", "in")
_LARGEST_POOL = 100_000  # km²
_LEAP_YEAR = 2000
# The columns that each table may have.
TABLE_COLUMNS: dict[str, list[tuple[Quantity, ...]]] = {
    "storage_table": [(LEVEL, STORAGE)],
    "spillway_table": [(LEVEL, GATES, SPILL), (LEVEL, SPILL)],
    "opening_table": [(LEVEL, GATE_OPENING, SPILL)],
}


class Holds(Enum):
    """What a setting's value is, which says how it is typed and shown."""

    TEXT = auto()
    COUNT = auto()
    NUMBER = auto()
    LEVEL = auto()
    LENGTH = auto()
    FLOW = auto()
    FLOW_AN_HOUR = auto()
    LENGTH_A_DAY = auto()
    AREA = auto()
    CHANCE = auto()
    COUNTS = auto()
    ORDER = auto()
    NUMBERS = auto()
    GATES_BY_LEVEL = auto()
    LEVEL_BY_DAY = auto()
    TABLE = auto()
    PROCEDURE = auto()
    CONTACTS = auto()


_ABOVE_ZERO = (Holds.FLOW, Holds.AREA, Holds.FLOW_AN_HOUR, Holds.LENGTH_A_DAY)


def _setting(holds: Holds, default: Any) -> Any:
    return field(default=default, metadata={"holds": holds})


class Stage(StrEnum):
    ALERT = "Alert"
    WARNING = "Warning"
    DANGER = "Danger"


@dataclass(frozen=True)
class DamSettings:
    """Levels are metres, whatever the display units."""

    name: str = _setting(Holds.TEXT, "")
    level_unit: str = _setting(Holds.TEXT, "m")
    rain_unit: str = _setting(Holds.TEXT, "mm")
    time_zone: str | None = _setting(Holds.TEXT, None)  # into which times with an offset are turned
    gate_count: int | None = _setting(Holds.COUNT, None)
    settings_in_use: tuple[int, ...] = _setting(Holds.COUNTS, ())  # the numbers of gates that may be open
    alert_level: float | None = _setting(Holds.LEVEL, None)
    warning_level: float | None = _setting(Holds.LEVEL, None)
    danger_level: float | None = _setting(Holds.LEVEL, None)
    lowest_level: float | None = _setting(Holds.LEVEL, None)  # to which the pool may be drawn for a coming flood
    safe_flow: float | None = _setting(Holds.FLOW, None)  # the most that the river below takes without harm
    downstream_limit: float | None = _setting(Holds.NUMBER, None)  # at the gauge below: m, or m³/s if it has no level
    travel_hours: float | None = _setting(Holds.NUMBER, None)  # to that gauge
    upstream_hours: float | None = _setting(Holds.NUMBER, None)  # from a dam above
    accepted_risk: float = _setting(Holds.CHANCE, 0.1)  # of passing the danger level by tomorrow
    rule_curve: tuple[tuple[int, int, float], ...] = _setting(Holds.LEVEL_BY_DAY, ())  # month, day, level
    gate_discharge: float | None = _setting(Holds.FLOW, None)
    pool_area: float | None = _setting(Holds.AREA, None)
    storage_table: tuple[tuple[float, ...], ...] = _setting(Holds.TABLE, ())
    spillway_table: tuple[tuple[float, ...], ...] = _setting(Holds.TABLE, ())
    opening_table: tuple[tuple[float, ...], ...] = _setting(Holds.TABLE, ())
    crest_level: float | None = _setting(Holds.LEVEL, None)
    gate_width: float | None = _setting(Holds.LENGTH, None)
    gate_height: float | None = _setting(Holds.LENGTH, None)  # the largest lift
    gate_coefficient: float | None = _setting(Holds.NUMBER, None)
    outlet_capacity: float | None = _setting(Holds.FLOW, None)
    flow_timing: str | None = _setting(Holds.TEXT, None)
    at_least: tuple[tuple[float, int], ...] = _setting(Holds.GATES_BY_LEVEL, ())  # from this level
    at_most: tuple[tuple[float, int], ...] = _setting(Holds.GATES_BY_LEVEL, ())  # up to this level
    largest_step: int | None = _setting(Holds.COUNT, None)
    out_of_service: int = _setting(Holds.COUNT, 0)
    failed_gates: tuple[int, ...] = _setting(Holds.COUNTS, ())  # the numbers of those that are stuck shut
    gate_order: tuple[int, ...] = _setting(Holds.ORDER, ())  # in which they are raised
    opening_step: float | None = _setting(Holds.LENGTH, None)  # of a lift
    largest_rise: float | None = _setting(Holds.FLOW_AN_HOUR, None)  # of the outflow
    largest_fall: float | None = _setting(Holds.FLOW_AN_HOUR, None)
    largest_drawdown: float | None = _setting(Holds.LENGTH_A_DAY, None)  # of the level
    procedure: tuple[Article, ...] = _setting(Holds.PROCEDURE, ())
    # Whom to warn downstream, how to reach them, and how many minutes before.
    warning_list: tuple[tuple[str, str, int], ...] = _setting(Holds.CONTACTS, ())
    rain_lags: int = _setting(Holds.COUNT, 2)
    intervals: int = _setting(Holds.COUNT, 10)
    rain_limits: tuple[float, ...] = _setting(Holds.NUMBERS, ())  # hash bucket edges; empty for the record's own
    change_limits: tuple[float, ...] = _setting(Holds.NUMBERS, ())

    def __post_init__(self) -> None:
        for name, demand in self._faults():
            raise InputError(f"The setting {setting(name)} {demand}.")
        self.hydraulics()  # refuses a table that falls, and gates that cannot be

    def hydraulics(self) -> Hydraulics:
        return Hydraulics(**{each.name: getattr(self, each.name) for each in fields(Hydraulics)})

    def _faults(self) -> Iterator[tuple[str, str]]:
        for name, known in (("level_unit", SHOWN_LEVEL_UNITS), ("rain_unit", SHOWN_RAIN_UNITS)):
            if getattr(self, name) not in known:
                yield name, f"must be {' or '.join(known)}"
        if self.time_zone and zone_named(self.time_zone) is None:
            yield "time_zone", "must be a name such as Asia/Manila, or an offset such as +08:00"
        if self.flow_timing not in (None, *FlowTiming):
            yield "flow_timing", f"must be {' or '.join(FlowTiming)}"
        if not LEAST_RISK <= self.accepted_risk <= MOST_RISK:
            yield "accepted_risk", f"must be from {LEAST_RISK:.0%} to {MOST_RISK:.0%}, written as 10% or as 0.1"
        most = self.gate_count or MAX_GATES
        for name, values, low, high in (
            ("gate_count", [self.gate_count], 1, MAX_GATES),
            ("largest_step", [self.largest_step], 1, math.inf),
            ("rain_lags", [self.rain_lags], 1, MOST_RAIN_LAGS),
            ("travel_hours", [self.travel_hours], 0, LONGEST_TRAVEL),
            ("upstream_hours", [self.upstream_hours], 0, LONGEST_TRAVEL),
            ("intervals", [self.intervals], 2, 100),
            ("out_of_service", [self.out_of_service], 0, most),
            ("failed_gates", self.failed_gates, 1, most),
            ("gate_order", self.gate_order, 1, most),
            ("settings_in_use", self.settings_in_use, 0, most),
            ("warning_list", [lead for *_, lead in self.warning_list], 0, LONGEST_LEAD),
            ("at_least", [gates for _, gates in self.at_least], 0, most),
            ("at_most", [gates for _, gates in self.at_most], 0, most),
        ):
            for value in values:
                if value is not None and not low <= value <= high:
                    yield (
                        name,
                        f"has {value}, but must be " + (f"from {low} to {high}" if high < math.inf else "above 0"),
                    )
        for name, holds in HOLDS.items():
            if holds in _ABOVE_ZERO and (value := getattr(self, name)) is not None and not value > 0:
                yield name, "must be above zero"
        if (self.pool_area or 0) > _LARGEST_POOL:
            yield "pool_area", "is larger than any reservoir. Give it in km², and not in m²"
        for (lower, start), (higher, end) in pairwise(self.stages):
            if start >= end:
                order = "the alert, warning and danger levels must rise in that order"
                yield f"{higher.lower()}_level", f"must be above {setting(f'{lower.lower()}_level')}: {order}"
        if self.lowest_level is not None and self.danger_level is not None and self.lowest_level >= self.danger_level:
            yield "lowest_level", f"must be below {setting('danger_level')}"
        for name in ("out_of_service", "failed_gates"):
            if getattr(self, name) and self.gate_count is None:
                yield name, f"means nothing without {setting('gate_count')}. Give that too"
        if len(set(self.gate_order)) < len(self.gate_order):
            yield "gate_order", "gives a gate twice"
        if self.opening_step is not None and not FINEST_STEP <= self.opening_step <= (self.gate_height or MAX_LIFT):
            yield "opening_step", f"must be from {FINEST_STEP} m to a gate's largest lift"
        if len({name.casefold() for name, *_ in self.warning_list if name}) < len(self.warning_list):
            yield "warning_list", "needs a name for each row, and no name twice"
        if len({point[:2] for point in self.rule_curve}) < len(self.rule_curve):
            yield "rule_curve", "gives a day twice"
        for name, try_out in (
            ("rain_limits", lambda: BucketLimits(rain=self.rain_limits or BucketLimits.rain)),
            ("change_limits", lambda: BucketLimits(change=self.change_limits or BucketLimits.change)),
            ("rule_curve", lambda: [date(_LEAP_YEAR, month, day) for month, day, _ in self.rule_curve]),
        ):
            try:
                try_out()
            except (ValueError, OverflowError) as error:
                yield name, f"cannot be used: {error}"

    @property
    def levels(self) -> list[tuple[str, float]]:
        """Each level that the settings name, with the setting that holds it. Of a table, only the ends that matter."""
        named = [(name, getattr(self, name)) for name, holds in HOLDS.items() if holds is Holds.LEVEL]
        named += [(name, level) for name in ("at_least", "at_most") for level, _ in getattr(self, name)]
        named += [("rule_curve", level) for *_, level in self.rule_curve]
        starts = [row.level_from for row in self.procedure if row.level_from is not None]
        ends = [row.level_to for row in self.procedure if row.level_to is not None]
        named += [("procedure", max(starts, default=None) or None), ("procedure", min(ends, default=None))]
        named += [(name, max(table)[0]) for name in TABLE_COLUMNS if (table := getattr(self, name))]
        return [(name, level) for name, level in named if level is not None]

    @property
    def stages(self) -> list[tuple[Stage, float]]:
        """The stages that are set, lowest first."""
        named = zip(Stage, (self.alert_level, self.warning_level, self.danger_level), strict=True)
        return [(name, level) for name, level in named if level is not None]

    def stage_at(self, level: float) -> Stage | None:
        return next((name for name, start in reversed(self.stages) if level >= start), None)

    @property
    def gates_out(self) -> int:
        """How many gates cannot be used. The failed ones count among those that are out of service."""
        return max(self.out_of_service, len(self.failed_gates))

    @property
    def gates_in_service(self) -> int:
        return (self.gate_count or MAX_GATES) - self.gates_out

    @property
    def has_flow_rules(self) -> bool:
        """Whether any rule limits the release in m³/s."""
        return bool(self.procedure or self.largest_rise or self.largest_fall or self.largest_drawdown)

    def bucket_limits(self, own: BucketLimits) -> BucketLimits:
        return BucketLimits(self.rain_limits or own.rain, self.change_limits or own.change)

    def curve_at(self, hours: np.ndarray) -> np.ndarray:
        """The rule curve on the days of these moments, which are in hours since 1970."""
        return self.curve_on(pd.DatetimeIndex((hours // 24).astype(np.int64).astype("M8[D]").astype("M8[s]")))

    def curve_on(self, dates: pd.DatetimeIndex) -> np.ndarray:
        """The rule curve, straight between its points and round the turn of the year; NaN if there is none."""
        if not self.rule_curve:
            return np.full(len(dates), np.nan)
        points = [date(_LEAP_YEAR, month, day).timetuple().tm_yday for month, day, _ in self.rule_curve]
        days = dates.day_of_year + (~dates.is_leap_year & (dates.month > 2))
        return np.interp(days, points, [level for *_, level in self.rule_curve], period=366)


HOLDS: dict[str, Holds] = {each.name: each.metadata["holds"] for each in fields(DamSettings)}
