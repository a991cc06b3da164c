"""Lays the advice and hindsight over as much of a flood as can be replayed, and says why that is not all."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np

from damcbr.dam.history.history import DAY, hours_of
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import FloodStory, PlanCourse
from damcbr.notices import Code, Notice

POLICIES = (Plan.FOLLOW, Plan.HINDSIGHT)
_FEWEST_DAYS = 3  # a shorter piece of a flood says nothing about a policy


@dataclass(frozen=True, eq=False)
class Overlay:
    flood: PastFlood | None = None  # the days that can be replayed
    courses: tuple[PlanCourse, ...] = ()
    notices: tuple[Notice, ...] = ()  # of what could not be replayed


def overlay(
    story: FloodStory,
    peak: date | None,
    policies: Collection[Plan] = POLICIES,
    keep_under: float | None = None,
    progress: Progress | None = None,
    *,
    keeps_standing_order: bool = True,
) -> Overlay:
    """The policies on the unbroken days around the `peak`; with none, on the longest run of them."""
    if not story.physics.balanced:
        request = story.physics.request
        lacks_both = request.code is Code.GATES_EFFECT_UNKNOWN
        return Overlay(notices=(Notice(Code.REPLAY_NEEDS_POOL) if lacks_both else request,))
    if (flood := _replayable(story, peak)) is None:
        return Overlay(notices=(Notice(Code.GAP_AT_PEAK),))
    courses, notices = [], list(_left_out(story, flood))
    if Plan.FOLLOW in policies and flood.can_follow:
        courses.append(flood.follow(progress, keeps_standing_order=keeps_standing_order))
    elif not flood.can_follow and {Plan.FOLLOW, Plan.PROCEDURE} & set(policies):
        notices.append(Notice(Code.ADVICE_NEEDS_GATES))
    if Plan.PROCEDURE in policies and flood.can_follow:
        courses.append(flood.by_procedure(progress))
    if Plan.HINDSIGHT in policies:
        courses.append(flood.hindsight(keep_under))
    return Overlay(flood, tuple(courses), tuple(notices))


def _replayable(story: FloodStory, peak: date | None) -> PastFlood | None:
    lengths = {
        (start, end): hours_of(end) - hours_of(start)
        for start, end in story.unbroken_spans()
        if peak is None or hours_of(start) // DAY <= hours_of(peak) // DAY <= hours_of(end) // DAY
    }
    if not lengths:
        return None
    start, end = max(lengths, key=lengths.__getitem__)
    if (start, end) != (story.moment(0), story.moment(-1)) and lengths[start, end] < _FEWEST_DAYS * DAY:
        return None
    is_from_the_start = start == story.moment(0) and not story.starts_at_a_time
    return PastFlood(story.adviser, story.start if is_from_the_start else start, end)


def _left_out(story: FloodStory, flood: PastFlood) -> Iterator[Notice]:
    if (flood.first, flood.last) == (story.first, story.last):
        return
    yield Notice(Code.REPLAY_CUT_SHORT, gap=story.first_gap or story.end, first=flood.start, last=flood.end)
    level = story.levels
    if (highest := float(np.nanmax(level))) > flood.peak_level:
        yield Notice(Code.PEAK_LEFT_OUT, level=highest, day=story.day(int(np.nanargmax(level))))
