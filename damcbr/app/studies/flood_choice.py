"""The floods that a review offers: the one under way, and the largest on record."""

from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from damcbr.dam.studies.floods import Flood, find_floods, flood_around

if TYPE_CHECKING:
    from damcbr.app.dam import Dam

_STILL_UNDER_WAY = 8  # days after an alarm; as long as a flood's days run on after its peak


def floods_to_review(dam: "Dam") -> list[Flood]:
    """Newest first. A flood that has only just begun does not yet rank among the largest."""
    floods, day = find_floods(dam.record), recent_alarm(dam)
    if day is None or any(flood.start <= day <= flood.end for flood in floods):
        return floods
    return [flood_around(dam.record, day), *floods]


def recent_alarm(dam: "Dam") -> date | None:
    """The last day with the alarm, if its flood is still under way."""
    record = dam.record
    if dam.latest_level is None:
        return None
    if dam.advise().alarm:
        return record.last_day
    rows = np.arange(len(record.days))[-1 - _STILL_UNDER_WAY :]
    alarms = rows[dam.adviser().judge(rows).revision.alarm.raised]
    return record.day_at(alarms[-1]) if len(alarms) else None
