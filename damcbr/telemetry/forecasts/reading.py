"""From the columns of a table of forecasts to observations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damcbr.errors import InputError, option
from damcbr.notices import Code, Notice
from damcbr.quantities import FORECASTS, RAIN
from damcbr.telemetry.columns.measures import Measure
from damcbr.telemetry.columns.values import distinct_texts
from damcbr.telemetry.dates.rows import DatedRows
from damcbr.telemetry.forecasts.intervals import RUN, in_intervals
from damcbr.telemetry.forecasts.labels import members_in
from damcbr.telemetry.forecasts.leads import seconds_of
from damcbr.telemetry.forecasts.packing import is_within_reach, length_and_member, packed
from damcbr.telemetry.limits import MAX_LEAD, MAX_MEMBERS, MAX_TIMED_LEAD
from damcbr.telemetry.observations import DAY, Observations
from damcbr.telemetry.options import Ambiguity

_INTERVAL = ["quantity", *RUN, "by_day", "start", "end"]


@dataclass(frozen=True, eq=False)
class Issues:
    """What a table says of its rows beside their times and values."""

    rows: DatedRows  # at their times of issue
    members: pd.Series | None = None  # a whole column of the grid
    spare_headers: tuple[str, ...] = ()  # of the columns that have no role

    def times_of(self, rows: DatedRows) -> np.ndarray:
        """When these rows were issued, in milliseconds; NaN where a row does not say."""
        return pd.Series(seconds_of(self.rows) * 1000, self.rows.places).reindex(rows.places).to_numpy(float)


def forecast_rows(rows: DatedRows, issues: Issues, *, has_level: bool) -> np.ndarray:
    """Which rows are a forecast. Readings are issued too, but they do not look beyond their issue."""
    issued, times = issues.times_of(rows), seconds_of(rows) * 1000
    has_times = rows.is_timed and (issues.rows.is_timed or not has_level)
    ahead = times - issued if has_times else times // DAY - issued // DAY
    if has_level and ((ahead < 0).any() or not (ahead > 0).any()):
        return ahead > 0
    is_bulletin = issues.members is None and not (ahead > 0).any() and (ahead == 0).any()
    return np.full(len(ahead), not is_bulletin)


def read_forecasts(
    measures: Sequence[Measure], issues: Issues, *, is_rain_named: bool
) -> tuple[Observations, list[Notice]]:
    """Each member's values, with the stations averaged, and what the user should know of how they were read."""
    tables, notices = [], []
    for quantity in FORECASTS:
        columns = [each for each in measures if each.quantity is quantity]
        members = members_in([each.heading for each in columns]) if issues.members is None else {}
        for column in (each for each in columns if each.heading in members or not members):
            rows = _rows_of(column, issues, members.get(column.heading, ""))
            rows = _without_repeats(rows[~_is_for_others(column, measures)].dropna(subset="issued"), issues)
            table, found = in_intervals(rows.astype({"issued": np.int64}), column, is_named=is_rain_named)
            tables.append(table.assign(quantity=quantity.name).dropna(subset="value"))
            notices += found
    if not sum(map(len, tables)):
        raise InputError("The file holds no forecast of rain or inflow. Choose the column that holds it.")
    values = pd.concat(tables, ignore_index=True)
    is_usable = usable(values)
    if refused := sum(len(rows) for each in measures for rows in each.values.refused.values()):
        notices.append(Notice(Code.FORECAST_UNREADABLE, count=refused))
    is_start = (values.end == values.issued) & ((values.quantity != RAIN.name) | (values.value == 0))  # a run's step 0
    if skipped := int((~is_usable & ~is_start).sum()):
        days = MAX_LEAD if values.by_day.all() else MAX_TIMED_LEAD
        notices.append(Notice(Code.FORECASTS_SKIPPED, count=skipped, days=days))
    first_of_each = {notice.code: notice for notice in reversed(notices)}  # every member would say the same
    return packed(values[is_usable].groupby(_INTERVAL, as_index=False).value.mean()), list(first_of_each.values())


def listed_forecasts(measures: Sequence[Measure], issues: Issues) -> Observations:
    """The forecasts in damcbr's own list of observations, whose series say how long their intervals are."""
    tables = []
    for measure in measures:
        length, member = length_and_member(measure.key.name)
        rows = _rows_of(measure, issues, member).dropna().astype({"issued": np.int64})
        start, end = (
            (rows.time - length, rows.time) if length else (rows.time // DAY * DAY, (rows.time // DAY + 1) * DAY)
        )
        tables.append(rows.assign(quantity=measure.quantity.name, by_day=not length, start=start, end=end))
    values = pd.concat(tables, ignore_index=True)
    return packed(values[is_within_reach(values)])


def usable(values: pd.DataFrame) -> pd.Series:
    """Which values, as `packed` takes them, can be kept. Raises InputError if the newest issue has none."""
    if values.member.nunique() > MAX_MEMBERS:
        raise InputError(f"The forecast has more than the limit of {MAX_MEMBERS} members. Give fewer.")
    is_usable = is_within_reach(values)
    newest = values[values.issued == values.issued.max()]
    if (newest.end <= newest.issued).all():
        issued, end = (f"{pd.Timestamp(time, unit='ms'):%Y-%m-%d %H:%M}" for time in newest[["issued", "end"]].max())
        raise InputError(
            f"The forecast ends in the past: it was issued at {issued}, but ends at {end}. Correct one of the two."
        )
    if not is_usable.any():
        raise InputError(
            f"The forecast has no value for the {MAX_LEAD} days after its issue, or {MAX_TIMED_LEAD} if it has times "
            "of day. Check its dates."
        )
    return is_usable


def _rows_of(measure: Measure, issues: Issues, member: str) -> pd.DataFrame:
    rows, members = measure.rows, np.full(len(measure.rows.places), member, object)
    if issues.members is not None:
        codes, texts = distinct_texts(rows.of(issues.members))
        members = np.array([*(text.strip().removeprefix("'").removesuffix(".0") for text in texts), ""], object)[codes]
    times = {"issued": issues.times_of(rows), "time": seconds_of(rows) * 1000, "is_timed": rows.is_timed}
    return pd.DataFrame(times | {"member": members, "value": measure.values.numbers})


def _is_for_others(measure: Measure, measures: Sequence[Measure]) -> np.ndarray:
    """The rows that are blank because they are another quantity's, which may come at shorter steps."""
    others = [each for each in measures if each.quantity is not measure.quantity and each.rows is measure.rows]
    is_blank = np.isnan(measure.values.numbers)
    for rows in measure.values.refused.values():
        is_blank[rows] = False
    return is_blank & np.any([~np.isnan(each.values.numbers) for each in others], axis=0)


def _without_repeats(rows: pd.DataFrame, issues: Issues) -> pd.DataFrame:
    """A later row revises an earlier one. But where most times have several values, those are members."""
    moment = [*RUN, "time"]
    if not rows.duplicated(moment).any():
        return rows
    counts = rows.groupby(moment).value.nunique()
    if (counts > 1).sum() > max(1, (counts > 0).sum() / 4):
        prompt = "The forecast gives several values for the same time."
        if issues.spare_headers and issues.members is None:
            raise Ambiguity("member", issues.spare_headers, f"{prompt} Which column names the member?")
        raise InputError(f'{prompt} Tell them apart in a column "member", or choose one with {option("column")}.')
    return rows.groupby(moment, as_index=False).last()
