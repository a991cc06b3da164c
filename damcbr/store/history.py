"""Every value that one day has had."""

from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from sqlite3 import Connection

from damcbr.quantities import QUANTITIES
from damcbr.store import observations
from damcbr.store.observations import DAYS_A_BLOCK
from damcbr.store.sources import Source, sources
from damcbr.telemetry.observations import Form, SeriesKey, day_number


class Standing(Enum):
    IN_FORCE = auto()
    REPLACED = auto()
    UNDONE = auto()
    DECLINED = auto()


@dataclass(frozen=True)
class Given:
    key: SeriesKey
    time: int
    value: float  # NaN where an earlier value was taken back
    source: Source
    standing: Standing


def history(db: Connection, day: date) -> list[Given]:
    """By series and time, and then oldest first."""
    named, number, found = sources(db), day_number(day), []
    for key, layers in observations.layers(db, frozenset([number // DAYS_A_BLOCK])).items():
        if key.form in (Form.LISTED, Form.PART):
            continue
        series, places = observations.standing(layers)
        is_of_day = series.days == number
        in_force = set(zip(series.times[is_of_day].tolist(), places[is_of_day].tolist(), strict=True))
        for place, layer in enumerate(layers):
            of_day = layer.series[layer.series.days == number]
            other = (
                Standing.UNDONE if layer.is_undone else Standing.DECLINED if layer.is_declined else Standing.REPLACED
            )
            for time, value in zip(of_day.times.tolist(), of_day.values.tolist(), strict=True):
                standing = Standing.IN_FORCE if (time, place) in in_force else other
                found.append(Given(key, time, value, named[layer.source], standing))
    order = list(QUANTITIES)
    return sorted(found, key=lambda given: (order.index(given.key.quantity), given.key, given.time, given.source.id))
