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
_ABOUT_GATES = (
    *("gate_width", "spillway_table", "opening_table", "opening_step", "failed_gates", "out_of_service"),
    *("at_least", "at_most", "largest_step"),
)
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
    """Values are in m, m³/s and km², whatever the display units. The manual quotes the docstring of each field."""

    name: str = _setting(Holds.TEXT, "")
    """The dam's name, on pages and reports."""
    level_unit: str = _setting(Holds.TEXT, "m")
    """The unit of levels and lifts in the window: `m` or `ft`."""
    rain_unit: str = _setting(Holds.TEXT, "mm")
    """The unit of rain in the window: `mm` or `in`."""
    time_zone: str | None = _setting(Holds.TEXT, None)
    """The zone into which times with an offset are turned, such as `Asia/Manila` or `+08:00`."""
    gate_count: int | None = _setting(Holds.COUNT, None)
    """How many gates there are."""
    settings_in_use: tuple[int, ...] = _setting(Holds.COUNTS, ())
    """The numbers of gates that may be open, such as `0,2,4,6`."""
    alert_level: float | None = _setting(Holds.LEVEL, None)
    """The lowest stage. A record level below it is only filling, and raises no alarm."""
    warning_level: float | None = _setting(Holds.LEVEL, None)
    """The stage between alert and danger."""
    danger_level: float | None = _setting(Holds.LEVEL, None)
    """The level that the advice holds."""
    lowest_level: float | None = _setting(Holds.LEVEL, None)
    """No release for a coming flood draws the pool under this level. By default it is the lowest on record."""
    safe_flow: float | None = _setting(Holds.FLOW, None)
    """The most that the river below takes without harm."""
    downstream_limit: float | None = _setting(Holds.NUMBER, None)
    """The harmless reading of the gauge below: its level in m if that is recorded, and else its flow in m³/s."""
    travel_hours: float | None = _setting(Holds.NUMBER, None)
    """The hours that water takes to the gauge below, in place of the learned time."""
    upstream_hours: float | None = _setting(Holds.NUMBER, None)
    """The hours that water takes from a dam above, until they are learned. The default is 6."""
    dam_above: str | None = _setting(Holds.TEXT, None)
    """The project of the dam above, by its path from this one's folder. Its release and its schedule are taken."""
    accepted_risk: float = _setting(Holds.CHANCE, 0.1)
    """From 1% to 50%, and by default 10%. A lower risk releases more, and earlier. It is a weight, not a promise."""
    rule_curve: tuple[tuple[int, int, float], ...] = _setting(Holds.LEVEL_BY_DAY, ())  # month, day, level
    """The target level through the year, such as `03-15:28.9,09-01:29.2`."""
    gate_discharge: float | None = _setting(Holds.FLOW, None)
    """The flow through one open gate."""
    pool_area: float | None = _setting(Holds.AREA, None)
    """The area of the pool."""
    storage_table: tuple[tuple[float, ...], ...] = _setting(Holds.TABLE, ())
    """Rows of level and storage in hm³."""
    spillway_table: tuple[tuple[float, ...], ...] = _setting(Holds.TABLE, ())
    """Rows of level, gates and flow. Rows of only level and flow are those of one gate."""
    opening_table: tuple[tuple[float, ...], ...] = _setting(Holds.TABLE, ())
    """Rows of level, opening summed over the gates, and flow."""
    crest_level: float | None = _setting(Holds.LEVEL, None)
    """The level below which nothing spills."""
    gate_width: float | None = _setting(Holds.LENGTH, None)
    """One gate's width. It needs `crest_level`."""
    gate_height: float | None = _setting(Holds.LENGTH, None)
    """A gate's largest lift."""
    gate_coefficient: float | None = _setting(Holds.NUMBER, None)
    """C in the gates' law, which is about 2. It needs `crest_level`."""
    outlet_capacity: float | None = _setting(Holds.FLOW, None)
    """The most that all outlets together can pass."""
    flow_timing: str | None = _setting(Holds.TEXT, None)
    """`mean` if a recorded flow is the mean since the reading before, or `spot`. By default it is learned."""
    at_least: tuple[tuple[float, int], ...] = _setting(Holds.GATES_BY_LEVEL, ())
    """Rules as `LEVEL:GATES`: at least so many gates from that level on."""
    at_most: tuple[tuple[float, int], ...] = _setting(Holds.GATES_BY_LEVEL, ())
    """Rules as `LEVEL:GATES`: at most so many gates up to that level."""
    largest_step: int | None = _setting(Holds.COUNT, None)
    """The most gates that may be opened or closed in any 24 hours."""
    out_of_service: int = _setting(Holds.COUNT, 0)
    """How many gates cannot be used. It needs `gate_count`."""
    failed_gates: tuple[int, ...] = _setting(Holds.COUNTS, ())
    """The numbers of the gates that are stuck shut. They count among those out of service."""
    gate_order: tuple[int, ...] = _setting(Holds.ORDER, ())
    """The order in which gates are raised, such as `3,2,4,1`. By default it is from the middle outwards."""
    opening_step: float | None = _setting(Holds.LENGTH, None)
    """The step of a lift. With none, all open gates get the same lift."""
    largest_rise: float | None = _setting(Holds.FLOW_AN_HOUR, None)
    """How fast the outflow may rise, in m³/s an hour."""
    largest_fall: float | None = _setting(Holds.FLOW_AN_HOUR, None)
    """How fast the outflow may fall, in m³/s an hour."""
    largest_drawdown: float | None = _setting(Holds.LENGTH_A_DAY, None)
    """How fast the pool may be drawn down, in m a day."""
    procedure: tuple[Article, ...] = _setting(Holds.PROCEDURE, ())
    """The dam's rule book, as a table of the least and the most release."""
    warning_list: tuple[tuple[str, str, int], ...] = _setting(Holds.CONTACTS, ())  # the lead is kept in minutes
    """Whom to warn downstream, how, and how long before, such as `Police|radio 4|30 min; Ferry|555 0100|2 h`."""
    rain_lags: int = _setting(Holds.COUNT, 2)
    """The days of earlier rain that the `paper` model compares. The default is 2."""
    intervals: int = _setting(Holds.COUNT, 10)
    """The intervals of each attribute in the D-HS indexes. The default is 10."""
    rain_limits: tuple[float, ...] = _setting(Holds.NUMBERS, ())
    """The edges of the hash buckets of rain. By default they come from the record."""
    change_limits: tuple[float, ...] = _setting(Holds.NUMBERS, ())
    """The edges of the hash buckets of ΔWL. By default they come from the record."""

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
    def describes_gates(self) -> bool:
        """Whether it gives the number of gates and what they pass."""
        flows = self.gate_width, self.gate_discharge, self.spillway_table, self.opening_table
        return bool(self.gate_count and any(flows))

    @property
    def about_gates(self) -> tuple[str, ...]:
        """The names of the settings that are given and that limit the gates."""
        return tuple(name for name in _ABOUT_GATES if getattr(self, name))

    @property
    def longest_lead(self) -> int:
        """The minutes of warning that the valley needs."""
        return max((lead for *_, lead in self.warning_list), default=0)

    @property
    def has_procedure(self) -> bool:
        """Whether any rule would by itself move the release."""
        return bool(self.procedure or self.at_least or self.at_most)

    @property
    def has_goal(self) -> bool:
        """Whether a level to steer by was entered. A rule curve in an imported bulletin is no such request."""
        return self.danger_level is not None or bool(self.rule_curve)

    @property
    def has_flow_rules(self) -> bool:
        """Whether any rule limits the release in m³/s."""
        return bool(self.procedure or self.largest_rise or self.largest_fall or self.largest_drawdown)

    def bucket_limits(self, own: BucketLimits) -> BucketLimits:
        return BucketLimits(self.rain_limits or own.rain, self.change_limits or own.change)

    def curve_at(self, hours: np.ndarray) -> np.ndarray:
        """The rule curve on the days of these moments, which are in hours since 1970."""
        if not self.rule_curve:
            return np.full(len(hours), np.nan)
        return self.curve_on(pd.DatetimeIndex((hours // 24).astype(np.int64).astype("M8[D]").astype("M8[s]")))

    def curve_on(self, dates: pd.DatetimeIndex) -> np.ndarray:
        """The rule curve, straight between its points and round the turn of the year; NaN if there is none."""
        if not self.rule_curve:
            return np.full(len(dates), np.nan)
        points = [date(_LEAP_YEAR, month, day).timetuple().tm_yday for month, day, _ in self.rule_curve]
        days = dates.day_of_year + (~dates.is_leap_year & (dates.month > 2))
        return np.interp(days, points, [level for *_, level in self.rule_curve], period=366)


HOLDS: dict[str, Holds] = {each.name: each.metadata["holds"] for each in fields(DamSettings)}
