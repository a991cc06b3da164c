"""The columns that make a table a forecast: its issue, its lead and its member."""

import re
from collections.abc import Sequence

from damcbr.quantities import LEVEL
from damcbr.telemetry.cells import looks_like_date
from damcbr.telemetry.columns.labels import has_numbers, is_one_column_a_gate, role_of
from damcbr.telemetry.dates.columns import date_columns, holds_dates, interval_ends, time_beside
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.options import Ambiguity
from damcbr.telemetry.words import fold, is_word, mentions, without

FORECAST_LABELS = ("issued", "lead", "member")
_SIGNS = ("issued", "lead", "valid")
_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_NUMBERED = re.compile(r"\b(?:m|e|en|pf|mem) ?0*(\d+)\b(?! s)")


def forecast_labels(
    free: Sequence[ColumnHeading], named: dict[str, list[ColumnHeading]]
) -> dict[str, list[ColumnHeading]]:
    """The columns of each of FORECAST_LABELS, and of the date where they settle it. `named` are the user's."""
    others = [each for each in free if each.sample and not role_of(each, is_forecast=True)]
    has_sign = any(mentions(each.name, *_SIGNS) or _counts_steps(each) for each in others)
    if not named.get("issued") and not named.get("lead") and not has_sign:
        return {role: [] for role in FORECAST_LABELS}
    dates = [each for each in others if _is_date(each)]
    labels = [each for each in others if each not in dates]
    issued = named.get("issued", _issue_columns(dates, labels))
    valid = named.get("date") or interval_ends([each for each in dates if each not in issued])
    in_parts = any(is_word(each.name, "month") for each in labels)
    leads = named.get(
        "lead", _lead_columns([each for each in labels if each not in issued], issued, bool(valid) or in_parts)
    )
    members = named.get("member", [each for each in labels if each not in leads and _is_only(each, "member")][:1])
    found = {"issued": issued, "lead": leads, "member": members}
    if leads and not (issued and valid):
        issued = issued or named.get("date") or date_columns([each for each in free if each not in leads + members])
        return found | {"issued": issued, "date": issued}
    if issued and (valid or in_parts):
        is_end = len(valid) == 1 and len(dates) > 2
        return found | ({"date": valid} if is_end else {})
    if issued and not named.get(LEVEL.role) and not any(role_of(each) == LEVEL.role for each in free):
        prompt = "The file says when it was issued, but has no date or lead for a forecast. Does it hold readings?"
        raise Ambiguity("date", (issued[0].name,), prompt)
    return {role: [] for role in FORECAST_LABELS}


def names_a_time(heading: ColumnHeading) -> bool:
    """Whether 00:00 in this column is the end of an interval, and not the stamp of a whole date."""
    is_time = mentions(heading.name, "time") and not mentions(heading.name, "date")
    return is_time and any(":" in cell for cell in heading.sample[:1])


def members_in(headings: Sequence[ColumnHeading]) -> dict[ColumnHeading, str]:
    """The member of each of one quantity's columns, or nothing if they are not a column for each member."""
    members = {heading: _member_in(heading) for heading in headings if has_numbers(heading)}
    if not any(members.values()) and is_one_column_a_gate(headings) and not mentions(headings[0].name, "station"):
        numbers = [int(["-1", *re.findall(r"\d+", each.name)][-1]) for each in members]  # "rain 1", "rain 2", …
        if sorted(numbers) in (list(range(len(numbers))), list(range(1, len(numbers) + 1))):
            members = dict(zip(members, map(str, numbers), strict=True))
    if len(set(members.values()) - {""}) < 2:
        return {}
    return {
        each: member or "control" for each, member in members.items() if member or not mentions(each.name, "summary")
    }


def _is_date(heading: ColumnHeading) -> bool:
    is_vouched_for = mentions(heading.name, "issued", "date", "time", "day")
    return (is_vouched_for or looks_like_date(heading.sample[0])) and holds_dates(heading)


def _issue_columns(dates: list[ColumnHeading], labels: list[ColumnHeading]) -> list[ColumnHeading]:
    """The date of the issue and its time. A "forecast date" is the issue only beside a valid date or a lead."""
    issued = [each for each in dates if mentions(each.name, "issued")]
    if not issued and any(mentions(each.name, "valid", "lead") for each in dates + labels):
        issued = [each for each in dates if mentions(each.name, "forecast", "member")]
        issued = [each for each in issued if not mentions(each.name, "valid")]
    if not issued and any(mentions(each.name, "valid") for each in dates):
        # Whatever it is called, a stamp that stands still beside the valid times is their issue.
        still = [each for each in dates if len(set(each.sample[:2])) < len(each.sample[:2]) and ":" in each.sample[0]]
        issued = [each for each in still if not mentions(each.name, "valid", "retrieved")]
    if not issued:
        return []
    return [issued[0], *time_beside(issued[0], [each for each in labels if mentions(each.name, "issued")])]


def _lead_columns(labels: list[ColumnHeading], issued: list[ColumnHeading], has_date: bool) -> list[ColumnHeading]:
    """With no issue in the file a lead must name its unit, as lead is also a metal."""
    counts = [each for each in labels if any(map(str.isdigit, "".join(each.sample[:20])))]
    if not issued:
        leads = [each for each in counts if mentions(each.name, "lead") or _counts_steps(each)]
        return [each for each in leads if mentions(each.name, "lead_units")][:1]
    leads = [each for each in counts if mentions(each.name, "lead") or _is_only(each, "step", "time", "lead_units")]
    if not leads and not has_date:
        leads = [each for each in counts if _is_only(each, "lead_units") and ":" not in each.sample[0]]
    return leads[:1]


def _counts_steps(heading: ColumnHeading) -> bool:
    """Such as "step (h)" over 6, 12, 18. The length of each step, or an offset from UTC, would repeat."""
    first = heading.sample[:3]
    return mentions(heading.name, "step") and mentions(heading.name, "lead_units") and len(set(first)) == 3


def _member_in(heading: ColumnHeading) -> str:
    words = fold(_BRACKETED.sub(" ", heading.name))
    if mentions(words, "member") and (numbers := re.findall(r"\b0*(\d+)\b", words)):
        return numbers[-1]
    return found[1] if (found := _NUMBERED.search(words)) else ""


def _is_only(heading: ColumnHeading, kind: str, *beside: str) -> bool:
    """Whether the header is a word of this list, with at most a unit or a word such as "name" beside it."""
    rest = without(_BRACKETED.sub(" ", heading.name), kind, *beside, "name", "forecast")
    return mentions(heading.name, kind) and not rest
