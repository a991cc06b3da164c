"""Each thing that is measured or forecast. One entry here makes it read, stored, typed, listed, plotted and exported.

The reader knows its column by the word list in resources/header_words.toml that has the name of its role, if there is
one; `--column ROLE=HEADER` works without.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from damcbr.notices import Code, Notice

LEVEL_UNITS = {"m": 1.0, "ft": 0.3048, "cm": 0.01, "mm": 0.001, "in": 0.0254}
RAIN_UNITS = {"mm": 1.0, "in": 25.4, "cm": 10.0, "0.1 mm": 0.1}
FLOW_UNITS = {"m³/s": 1.0, "ft³/s": 0.3048**3, "l/s": 0.001, "ML/day": 1e3 / 86_400, "hm³/day": 1e6 / 86_400}
VOLUME_UNITS = {
    "hm³": 1.0,
    "m³": 1e-6,
    "ML": 1e-3,
    "km³": 1e3,
    "acre-ft": 1233.48184e-6,
    "1000 acre-ft": 1.23348184,
    "million ft³": 0.3048**3,
    "TMC": 0.3048**3 * 1e3,
}

MAX_GATES = 150
MAX_LIFT = 50.0  # m, of one gate
SHUT_LIFT = 0.01  # m; the sensor of a shut gate reads less than this, either way
MAX_RAIN = 1_900.0  # the world record for a day is 1,825 mm
SAME = 1e-6  # values no further apart than this are one value
_LEVELS = (-450.0, 6_000.0)  # the Dead Sea lies at about -430 m
_AMAZON = 300_000.0  # m³/s in flood


class Summary(Enum):
    """How a day sums up its readings."""

    LAST = auto()
    TOTAL = auto()
    MEAN = auto()


class Across(Enum):
    """How the series of one quantity make the dam's value."""

    ONE = auto()  # there is only one
    MEAN = auto()  # of the stations that reported
    SUM = auto()  # over the gates


@dataclass(frozen=True, eq=False)
class Quantity:
    name: str  # its column among the days
    role: str  # what users call it
    units: Mapping[str, float] = field(default_factory=dict)  # with their sizes in the first, which is the one stored
    limits: tuple[float, float] = (-np.inf, np.inf)  # no dam has a value beyond them
    summary: Summary = Summary.LAST
    across: Across = Across.ONE
    has_peak: bool = False  # a day also keeps its highest reading
    forecast_of: "Quantity | None" = None

    @property
    def unit(self) -> str:
        return next(iter(self.units), "")

    @property
    def is_count(self) -> bool:
        return not self.units

    @property
    def peak(self) -> str:
        return f"peak_{self.name}"

    @property
    def part(self) -> str:
        """The column that is 1 where its readings cover only some of the day."""
        return f"part_{self.name}"

    def impossible(self, values: np.ndarray) -> dict[Notice, np.ndarray]:
        """For each reason, a mask of the values that it rules out. No value is ruled out twice."""
        low, high = self.limits
        below, above = values < low, values > high
        reasons = {
            Notice(Code.TOO_LOW, quantity=self.name, limit=low) if low else Notice(Code.NEGATIVE): below,
            Notice(Code.TOO_HIGH, quantity=self.name, limit=high): above,
        }
        if self.is_count:
            reasons[Notice(Code.NOT_A_COUNT)] = (values > np.floor(values)) & ~below & ~above
        return reasons


LEVEL = Quantity("level", "water_level", LEVEL_UNITS, _LEVELS, has_peak=True)
RAIN = Quantity("rain", "rainfall", RAIN_UNITS, (0, MAX_RAIN), Summary.TOTAL, Across.MEAN)
GATES = Quantity("gates", "gates", {}, (0, MAX_GATES), across=Across.SUM, has_peak=True)
# An inflow that is worked out from the water balance can be negative.
INFLOW = Quantity("inflow", "inflow", FLOW_UNITS, (-_AMAZON, _AMAZON), Summary.MEAN, has_peak=True)
OUTFLOW = Quantity("outflow", "outflow", FLOW_UNITS, (0, _AMAZON), Summary.MEAN)
SPILL = Quantity("spill", "spill", FLOW_UNITS, (0, _AMAZON), Summary.MEAN, Across.SUM)
GATE_OPENING = Quantity("gate_opening", "gate_opening", LEVEL_UNITS, (0, 2_000), across=Across.SUM)
STORAGE = Quantity("storage", "storage", VOLUME_UNITS, (0, 3_000_000))
RULE_CURVE = Quantity("rule_curve", "rule_curve", LEVEL_UNITS, _LEVELS)
UPSTREAM_OUTFLOW = Quantity("upstream_outflow", "upstream_outflow", FLOW_UNITS, (0, _AMAZON), Summary.MEAN)
DOWNSTREAM_LEVEL = Quantity("downstream_level", "downstream_level", LEVEL_UNITS, _LEVELS)
# A tide can turn the river below.
DOWNSTREAM_FLOW = Quantity("downstream_flow", "downstream_flow", FLOW_UNITS, (-_AMAZON, _AMAZON), Summary.MEAN)
RAIN_FORECAST = Quantity("rain_forecast", "rainfall_forecast", RAIN_UNITS, RAIN.limits, forecast_of=RAIN)
INFLOW_FORECAST = Quantity("inflow_forecast", "inflow_forecast", FLOW_UNITS, INFLOW.limits, forecast_of=INFLOW)
UPSTREAM_FORECAST = Quantity(
    "upstream_forecast", "upstream_forecast", FLOW_UNITS, UPSTREAM_OUTFLOW.limits, forecast_of=UPSTREAM_OUTFLOW
)

QUANTITIES = {quantity.name: quantity for quantity in list(globals().values()) if isinstance(quantity, Quantity)}
MEASURED = tuple(quantity for quantity in QUANTITIES.values() if not quantity.forecast_of)
FORECASTS = {quantity.forecast_of: quantity for quantity in QUANTITIES.values() if quantity.forecast_of}
BY_ROLE = {quantity.role: quantity for quantity in QUANTITIES.values()}
