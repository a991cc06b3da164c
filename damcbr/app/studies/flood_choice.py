"""The floods that a review offers: the one under way, and the largest on record."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.app.shift.advice import advise
from damcbr.dam.advice.survey import Question
from damcbr.dam.history.history import DAY, moment_at
from damcbr.dam.history.state import Seen
from damcbr.dam.studies.floods import Flood, days_in_hindsight, find_floods, flood_around

_STILL_UNDER_WAY = 8  # days after an alarm; as long as a flood's days run on after its peak


def floods_to_review(dam: DamState) -> list[Flood]:
    """The floods, newest first. The one under way is added, as it does not yet rank among the largest."""
    floods, day = find_floods(dam.record), recent_alarm(dam)
    if day is None or any(flood.start <= day <= flood.end for flood in floods):
        return floods
    under_way = flood_around(dam.record, day)
    if floods and days_in_hindsight(dam.record).level[pd.Timestamp(under_way.start)] >= under_way.highest_level:
        return floods  # the alarm is that of a pool which the last flood has left full
    if floods and floods[0].start <= under_way.start <= floods[0].end:
        return [replace(floods[0], end=under_way.end), *floods[1:]]
    return [under_way, *floods]


def recent_alarm(dam: DamState) -> date | None:
    """The last day with the alarm, if its flood is still under way."""
    if dam.latest_level is None:
        return None
    if advise(dam).alarm:
        return dam.present.record.last_day
    history = dam.present.record.history
    rows = np.flatnonzero(history.hours // DAY >= history.hours[-1] // DAY - _STILL_UNDER_WAY)
    question = Question(Seen.READING if history.is_timed[-1] else Seen.MORNING)
    alarms = [rows[each.places][each.alarm.raised] for each in dam.present.adviser().surveys(rows, question)]
    last = np.concatenate(alarms).max(initial=-1)
    return moment_at(history.hours[last] // DAY * DAY).date() if last >= 0 else None
