"""Change a day's readings, and see what the advice does."""

import math
from collections.abc import Callable, Mapping
from datetime import date

from damcbr.app.choices import DEFAULT_INDEX, DEFAULT_MODEL
from damcbr.app.opening import Dam
from damcbr.dam.advice.variation import VariedDay
from damcbr.dam.units import gates_text

__all__ = ["VariedDay"]


def varied_day(dam: Dam, day: date, changes: Mapping[str, float]) -> VariedDay:
    return VariedDay(dam.adviser(DEFAULT_MODEL, DEFAULT_INDEX), day, changes)


def turning_text(dam: Dam, varied: VariedDay) -> str:
    """The smallest change of level, and of rain or inflow, that would alter the advice."""
    readings: list[tuple[str, float, Callable[[float], str], tuple[str, str]]] = [
        ("level", 0.01, dam.units.level, ("higher", "lower"))
    ]
    if varied.water == "rain":
        readings.append(("rain", 1.0, dam.units.rain, ("more", "less")))
    else:
        readings.append(("inflow", 1.0, "{:,.0f} m³/s".format, ("more", "less")))
    lines = []
    for name, precision, text, (up, down) in readings:
        if math.isnan(varied.values[name]):
            lines.append(f"The {name} is unknown.")
        elif turn := varied.turn(name, precision):
            way = up if turn.change > 0 else down
            result = (
                "the dam's own procedure comes first"
                if turn.gates is None
                else f"the advice becomes {gates_text(turn.gates)}"
            )
            lines.append(f"With the {name} {text(abs(turn.change))} {way}, {result}.")
        else:
            lines.append(f"No change of {name} alone, within the slider's range, alters the advice.")
    return "\n".join(lines)
