"""Joins the parts of a day that came in different files, such as a logger's morning and afternoon."""

import numpy as np
import pandas as pd

_WHOLE_DAY_HOURS = 22  # from the first reading to the last
_LONGEST_PAUSE_HOURS = 2


def joined(earlier: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """`new`, row by row, completed by `earlier` where it holds only some of the day's hours.

    As within one file, a day gets its last level and gates and its summed rain. Where the parts overlap, the larger
    rain is the best that is known. A new row that covers all the earlier hours stays as it is.
    """
    has_hours = (new.last_hour > new.first_hour) | (earlier.last_hour > earlier.first_hour)
    covers = (
        (new.first_hour <= earlier.first_hour)
        & (new.last_hour >= earlier.last_hour)
        & (_is_whole(new) >= _is_whole(earlier))
    )
    rows = has_hours & new.last_hour.notna() & earlier.part_day.notna() & ~_is_whole(new) & ~covers
    if not rows.any():
        return new
    old, part = earlier[rows], new[rows]
    is_older = part.last_hour < old.last_hour
    both = part.mask(is_older, old, axis=0).fillna(part).fillna(old)
    pause = np.maximum(part.first_hour - old.last_hour, old.first_hour - part.last_hour)
    both["rain"] = np.fmax(old.rain, part.rain).mask(
        (pause > 0) & ~_is_whole(old), old.rain.add(part.rain, fill_value=0)
    )
    for name in ("level", "gates"):
        both[f"peak_{name}"] = np.fmax.reduce([day[field] for day in (old, part) for field in (name, f"peak_{name}")])
    both["first_hour"], both["last_hour"] = (
        np.fmin(old.first_hour, part.first_hour),
        np.fmax(old.last_hour, part.last_hour),
    )
    fills_the_day = (both.last_hour - both.first_hour >= _WHOLE_DAY_HOURS) & pause.between(0, _LONGEST_PAUSE_HOURS)
    both["part_day"] = 1.0 - (fills_the_day | _is_whole(old))
    new = new.copy()
    new.loc[rows] = both
    return new


def with_parts_joined(rows: pd.DataFrame) -> pd.DataFrame:
    """Of rows in the order of their days: one row for each day that came in several runs of hours."""
    repeated = rows[rows.index.duplicated(keep=False)]
    if not (repeated.last_hour > repeated.first_hour).any():
        return rows
    hours = repeated[["first_hour", "last_hour"]].groupby("date")
    in_parts = (hours.nunique().max(axis=1) > 1) & (hours.count().last_hour == hours.size())
    in_parts &= (repeated.last_hour > repeated.first_hour).groupby("date").any()
    is_part = rows.index.isin(in_parts.index[in_parts])
    parts = rows[is_part].sort_values(["date", "first_hour", "last_hour"])
    turn = parts.groupby("date").cumcount()
    days = parts[turn == 0].copy()
    for number in range(1, int(turn.to_numpy().max(initial=0)) + 1):
        following = parts[turn == number]
        days.loc[following.index] = joined(days.loc[following.index], following)
    return pd.concat([rows[~is_part], days]).sort_index(kind="stable")


def _is_whole(days: pd.DataFrame) -> pd.Series:
    """A lone reading with a time may be a day's bulletin or one hour's, so it is not known to be whole."""
    return (days.part_day == 0) & (days.last_hour != days.first_hour)
