"""Lays the advice and hindsight over as much of a flood as can be replayed, and says why that is not all."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np

from damcbr.dam.precedents.voter import Progress
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.replay import Course, PastFlood
from damcbr.dam.studies.story import FloodStory
from damcbr.notices import Code, Notice

POLICIES = (Plan.FOLLOW, Plan.HINDSIGHT)
_FEWEST_DAYS = 3  # a shorter piece of a flood says nothing about a policy


@dataclass(frozen=True, eq=False)
class Overlay:
    flood: PastFlood | None = None  # the days that can be replayed
    courses: tuple[Course, ...] = ()
    notices: tuple[Notice, ...] = ()  # of what could not be replayed


def overlay(
    story: FloodStory,
    peak: date | None,
    policies: Collection[Plan] = POLICIES,
    keep_under: float | None = None,
    progress: Progress | None = None,
) -> Overlay:
    """On the unbroken days around the `peak`; with none, on the longest run of them."""
    if not story.physics.balanced:
        return Overlay(notices=(Notice(Code.REPLAY_NEEDS_POOL),))
    spans = [
        (start, end)
        for start, end in story.unbroken_spans()
        if start <= (peak or start) <= end and (end - start).days >= min(_FEWEST_DAYS, len(story.inflow))
    ]
    if not spans:
        return Overlay(notices=(Notice(Code.GAP_AT_PEAK),))
    flood = PastFlood(story.record, *max(spans, key=lambda span: span[1] - span[0]))
    courses, notices = [], list(_left_out(story, flood))
    if Plan.FOLLOW in policies and flood.can_follow:
        courses.append(flood.follow(progress))
    elif Plan.FOLLOW in policies:
        notices.append(Notice(Code.ADVICE_NEEDS_GATES))
    if Plan.HINDSIGHT in policies:
        courses.append(flood.hindsight(keep_under))
    return Overlay(flood, tuple(courses), tuple(notices))


def _left_out(story: FloodStory, flood: PastFlood) -> Iterator[Notice]:
    if (flood.start, flood.end) == (story.start, story.end):
        return
    yield Notice(Code.REPLAY_CUT_SHORT, gap=story.first_gap, first=flood.start, last=flood.end)
    level = story.days.level.to_numpy()
    if (highest := float(np.nanmax(level))) > flood.peak_level:
        yield Notice(Code.PEAK_LEFT_OUT, level=highest, day=story.day(int(np.nanargmax(level))))
