"""A logger whose clock was reset: its rows run on in time, and the last of them begin again earlier."""

import numpy as np

from damcbr.notices import Code, Notice
from damcbr.telemetry.dates.rows import DatedRows
from damcbr.telemetry.observations import HOUR, moment_of, times_of


def clock_reset(rows: DatedRows, lines: np.ndarray) -> list[Notice]:
    """A notice of the last rows, if they lie behind earlier ones by more than the hour of summer time."""
    if rows.are_all or not np.any(rows.is_timed):
        return []
    as_filed = np.argsort(rows.places)
    times = times_of(rows.day, rows.seconds, rows.is_timed)[as_filed]
    back = np.flatnonzero(np.diff(times) < -HOUR)
    if not len(back) or 2 * np.count_nonzero(np.diff(times) < 0) >= len(times) - 1:
        return []
    # Two rows must be ahead, as one may just be misdated.
    start = back[-1] + 1
    if start < 2 or times[start] >= times[start - 2] or times[-1] >= times[start - 1]:
        return []
    line, first, last = int(lines[rows.places[as_filed[start]]]), times[start:].min(), times[start:].max()
    return [Notice(Code.CLOCK_WENT_BACK, line=line, first=moment_of(first), last=moment_of(last))]
