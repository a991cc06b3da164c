"""The columns that make a table a forecast: its issue, its lead and its member."""

import re
from collections.abc import Sequence

from damcbr.quantities import LEVEL
from damcbr.telemetry.columns.labels import has_numbers, role_of
from damcbr.telemetry.dates.columns import date_columns, holds_dates, time_beside
from damcbr.telemetry.files.layout import Heading
from damcbr.telemetry.words import fold, mentions, without

FORECAST_LABELS = ("issued", "lead", "member")
_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_NUMBERED = re.compile(r"\b(?:m|e|mem) ?0*(\d+)\b(?! s)")


def forecast_labels(free: Sequence[Heading], named: dict[str, list[Heading]]) -> dict[str, list[Heading]]:
    """The columns of each of FORECAST_LABELS, and of the date where that is the issue. `named` are the user's."""
    others = [each for each in free if each.sample and not role_of(each, is_forecast=True)]
    dates = [each for each in others if mentions(each.name, "issued", "date", "time", "day") and holds_dates(each)]
    issued = named.get("issued", [each for each in dates if mentions(each.name, "issued")][:1])
    labels = [each for each in others if each not in dates]
    leads = [each for each in labels if mentions(each.name, "lead") or (issued and _is_only(each, "step", "time"))]
    leads = named.get("lead", [each for each in leads if any(map(str.isdigit, each.sample[0]))][:1])
    members = named.get("member", [each for each in labels if each not in leads and _is_only(each, "member")][:1])
    if issued and "issued" not in named:
        issued = issued + time_beside(issued[0], [each for each in labels if mentions(each.name, "issued")])
    has_date = "date" in named or any(holds_dates(each) for each in others if each not in issued + leads + members)
    if leads and not (issued and has_date):
        issued = issued or named.get("date") or date_columns([each for each in free if each not in leads + members])
        return {"issued": issued, "date": issued, "lead": leads, "member": members}
    has_level = named.get(LEVEL.role) or any(role_of(each) == LEVEL.role for each in free)
    if issued and ("issued" in named or (has_date and (leads or members or not has_level))):
        return {"issued": issued, "lead": leads, "member": members}
    return {role: [] for role in FORECAST_LABELS}


def members_in(headings: Sequence[Heading]) -> dict[Heading, str]:
    """The member of each of one quantity's columns, or nothing if they are not a column for each member."""
    members = {heading: _member_in(heading) for heading in headings if has_numbers(heading)}
    if len(set(members.values()) - {""}) < 2:
        return {}
    return {
        each: member or "control" for each, member in members.items() if member or not mentions(each.name, "summary")
    }


def _member_in(heading: Heading) -> str:
    words = fold(_BRACKETED.sub(" ", heading.name))
    if mentions(words, "member") and (numbers := re.findall(r"\b0*(\d+)\b", words)):
        return numbers[-1]
    return found[1] if (found := _NUMBERED.search(words)) else ""


def _is_only(heading: Heading, kind: str, *beside: str) -> bool:
    """Whether the header is a word of this list, with at most a unit or a word such as "name" beside it."""
    rest = without(_BRACKETED.sub(" ", heading.name), kind, *beside, "name", "forecast")
    return mentions(heading.name, kind) and not rest
