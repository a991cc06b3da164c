"""Rain gauges that report a running total."""

import numpy as np

from damcbr.telemetry.columns.roles import hours_covered, label_of
from damcbr.telemetry.files.layout import Heading
from damcbr.telemetry.limits import MAX_RAIN
from damcbr.telemetry.words import mentions


def is_running_total(numbers: np.ndarray, heading: Heading) -> bool:
    """Rain falls off about as often as it picks up. A total only climbs or stands, until it is reset."""
    known = numbers[numbers >= 0]
    steps = np.diff(known)[known[:-1] > 0]
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    if hours_covered(heading):
        return False
    # In several languages "accumulated" also describes a single day's rain, so the values have the last word.
    if mentions(label_of(heading), "cumulative"):
        return falls < 2 or falls <= 0.25 * len(steps)
    stands = len(steps) - rises - falls
    return rises >= max(4, 3 * falls) and stands >= max(3, 0.1 * len(steps)) and falls <= 0.1 * len(steps)


def amounts(totals: np.ndarray, day: np.ndarray) -> np.ndarray:
    """The rain since the reading before. It is unknown after a gap of days, because nobody knows when it fell."""
    rain = np.full(len(totals), np.nan)
    known = np.flatnonzero(totals >= 0)
    before, now = totals[known[:-1]], totals[known[1:]]
    # A gauge that is emptied starts again from nothing; a slight fall is evaporation or noise.
    since = np.where(now >= before, now - before, np.where(now < 0.9 * before, now, 0))
    is_placed = (np.diff(day[known]) <= 1) | (now == before)
    rain[known[1:]] = np.where(is_placed & (since <= MAX_RAIN), since, np.nan)
    return rain
