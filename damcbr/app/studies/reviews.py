"""Review a past flood: what happened, and other releases laid over it. Nothing here changes the dam."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.app.output import exports, reports
from damcbr.app.output.output_kinds import Picture
from damcbr.app.shift.advice import day_or_moment
from damcbr.app.shift.decisions import advice_shown
from damcbr.app.shift.river import unwarned_rises
from damcbr.app.studies.flood_choice import floods_to_review
from damcbr.app.studies.own_plans import own_course
from damcbr.app.studies.plan_results import PlanResult
from damcbr.dam.operations.alarms import AlarmTurn
from damcbr.dam.operations.downstream import WarningGiven
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.river import Rise
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.studies.departures import departures_of
from damcbr.dam.studies.floods import find_floods, flood_around
from damcbr.dam.studies.inquiry import FloodFigures, done_figures, figures_of
from damcbr.dam.studies.plans import Plan, ReleaseKind
from damcbr.dam.studies.policies import overlay
from damcbr.dam.studies.replay import PastFlood
from damcbr.dam.studies.story import FloodStory, PlanCourse
from damcbr.errors import InputError, option
from damcbr.notices import Code, Notice
from damcbr.present.output.document import Document
from damcbr.present.shift.alarms import alarm_line
from damcbr.present.studies import flood_readings, inquiry, replays
from damcbr.present.studies.flood_log import FloodLog
from damcbr.present.studies.flood_report import flood_blocks
from damcbr.present.studies.labels import PLAN_NAMES, REPLAY_LABEL
from damcbr.present.text.language import _, in_english, is_english
from damcbr.present.text.sentences import text_of
from damcbr.present.text.tables import Table, by_date, plain, rows_of
from damcbr.telemetry.typed import as_date, as_number

if TYPE_CHECKING:
    from damcbr.present.plots.drawing import Chart

POLICIES = {"advice": Plan.FOLLOW, "procedure": Plan.PROCEDURE, "hindsight": Plan.HINDSIGHT}
PLAN_KEYS = {Plan.HAPPENED: "done", Plan.OWN: "own"} | {plan: name for name, plan in POLICIES.items()}
PART_KEY = "done_part"


@dataclass(frozen=True, eq=False, repr=False)
class FloodReview(PlanResult):
    """What happened is of the whole flood. Other releases are of the days that could be replayed."""

    story: FloodStory
    flood: PastFlood | None = None  # the days that can be replayed
    courses: tuple[PlanCourse, ...] = ()
    limits: tuple[Notice, ...] = ()  # what cannot be replayed, and why

    @property
    def scenario(self) -> str:
        """The label that marks a scenario; empty if the review holds only what happened."""
        return REPLAY_LABEL if self.courses else ""

    @property
    def start(self) -> date:
        return self.story.start

    @property
    def end(self) -> date:
        return self.story.end

    @property
    def figures(self) -> pd.DataFrame:
        """A row for each plan: done, advice, hindsight and own. If a gap cuts the replay short, also done_part."""
        return pd.DataFrame(self._figure_rows()).set_index("plan")

    @property
    def mornings(self) -> pd.DataFrame:
        """The real days, with each morning's advice and alarm."""
        return by_date(flood_readings.morning_rows(self.story))

    @property
    def readings(self) -> pd.DataFrame:
        """Each real reading by its `time`, with its flows, each gate's lift, and the advice and the alarm."""
        return pd.DataFrame(flood_readings.reading_columns(self.story))

    @property
    def replays(self) -> dict[str, pd.DataFrame]:
        """The days under each other release, as `Dam.replay` gives them."""
        return {name: by_date(days) for name, days in self._days_by_plan().items()}

    @property
    def moves(self) -> list[Move]:
        return [move for move in self.dam.moves if self._holds(move.day)]

    @property
    def warnings_given(self) -> list[WarningGiven]:
        """The flood's warnings, and any earlier one that announced one of its moves."""
        announcing = {warning for move in self.moves for warning in move.warnings}
        return [each for each in self.dam.warnings_given if self._holds(each.given.date()) or each in announcing]

    @cached_property
    def unwarned_rises(self) -> list[Rise]:
        """The increases that the readings show, and that came early, went beyond their warning or had none."""
        return unwarned_rises(self.dam, datetime.combine(self.start, time.min), datetime.combine(self.end, time.max))

    @cached_property
    def log(self) -> FloodLog:
        """Its moves, warnings, alarms and departures from the dam's rules."""
        dam = self.dam
        shown = {move: advice_shown(dam, move).words for move in self.moves}
        moves = {move: f"{words.headline}. {words.subline}".strip() for move, words in shown.items()}
        summaries = (entry.summary for entry in dam.log if entry.kind.value in set(AlarmTurn))
        if not is_english():  # the log's own words are English
            summaries = (alarm_line(event, units=dam.units) for event in dam.alarm_events)
        alarms = [each for each in zip(dam.alarm_events, summaries, strict=True) if self._holds(each[0].day)]
        return FloodLog(moves, self.warnings_given, self.unwarned_rises, alarms, departures_of(self.story), dam.units)

    @cached_property
    def by_plan(self) -> dict[Plan, FloodFigures]:
        others = {course.plan: figures_of(self._replayable(), course) for course in self.courses}
        return {Plan.HAPPENED: done_figures(self.story, self.story)} | others

    @cached_property
    def part(self) -> FloodFigures | None:
        """What happened on the days that are replayed, if a gap makes them fewer than the flood's."""
        if self.flood and self.courses and (self.flood.first, self.flood.last) != (self.story.first, self.story.last):
            return done_figures(self.story, self.flood)
        return None

    def made_ready(self) -> Self:
        """Works out the advice at each reading and the log now, so that a window need not wait for them later."""
        _advice, _log = self.story.advice, self.log
        return self

    def as_it_happened(self) -> Self:
        """The review without any release that was not made."""
        return replace(self, flood=None, courses=(), limits=())

    def with_own(self, plans: Mapping[ReleaseKind, Any]) -> Self:
        return self._with(own_course(self._replayable(), plans))

    def keeping_under(self, level: float) -> Self:
        return self._with(self._replayable().hindsight(level))

    def without(self, plan: Plan) -> Self:
        return replace(self, courses=tuple(course for course in self.courses if course.plan is not plan))

    def figures_table(self) -> Table:
        return inquiry.figures_table(self.by_plan, self.part, self.story, self.dam.units, self._labels())

    def readings_line(self) -> str:
        return inquiry.highest_readings_line(self.story, self.by_plan[Plan.HAPPENED], self.dam.units)

    def event_table(self) -> Table:
        return self.log.event_table()

    @in_english()
    def as_json(self) -> dict[str, Any]:
        parts = {
            "scenario": self.scenario or None,
            "start": self.start,
            "end": self.end,
            "figures": self._figure_rows(),
            "mornings": flood_readings.morning_rows(self.story),
            "readings": rows_of(flood_readings.reading_columns(self.story)),
            "replays": self._days_by_plan(),
            **self.log.as_json(),
        }
        return plain(parts) | {"warnings": self.warnings, "notices": self.notices}

    def chart(self, marked: date | None = None) -> "Chart":
        title = _("Scenario: the flood of {days}") if self.scenario else _("The flood of {days}")
        return self._chart(title, log=(self.moves, self.warnings_given), marked=marked)

    def save(self, path: "str | os.PathLike[str]") -> list[Notice]:
        """The report as a PDF in the chosen language, or `readings` as CSV. Returns notices about the file.

        A scenario never replaces a report of what happened.
        """
        if Path(path).suffix.lower() == ".csv":
            readings = self.readings.set_index("time").round(6).reset_index()
            exports.save_table(readings.assign(dam=self.dam.name), Path(path), self.dam.path)
            return []
        if Path(path).suffix.lower() != ".pdf":
            raise InputError(
                f'A flood cannot be saved as "{Path(path).name}". End the name in .pdf for its report, or in .csv for '
                "its readings."
            )
        blocks = flood_blocks(
            self.story,
            self.flood,
            self.courses,
            self.by_plan,
            self.part,
            self.log,
            self.warnings,
            self.chart(),
        )
        subtitle = _("Flood report, {days}").format(days=replays.replay_title(self.story))
        document = Document(self.dam.name, subtitle, blocks, reports.footer(), stamp=_(self.scenario))
        kind = Picture.FLOOD_SCENARIO if self.scenario else Picture.FLOOD_REPORT
        reports.save_report(document, Path(path), kind, self.dam.path)
        return reports.notices_about(document)

    def _chart(self, title: str, **more: Any) -> "Chart":
        from damcbr.present.plots.drawing import Chart  # loads matplotlib
        from damcbr.present.plots.flood import draw_flood

        draw = partial(draw_flood, story=self.story, replayed=self.flood, courses=self.courses, **more)
        readout = flood_readings.readout(self.story, self.dam.units)
        return Chart(title.format(days=replays.replay_title(self.story)), draw, self._caption(), readout=readout)

    def _holds(self, day: date) -> bool:
        return self.start <= day <= self.end

    def _replayable(self) -> PastFlood:
        if self.flood is None:
            raise InputError(" ".join(text_of(notice, self.dam.units) for notice in self.limits))
        return self.flood

    def _with(self, course: PlanCourse) -> Self:
        return replace(self, courses=(*self.without(course.plan).courses, course))

    def _figure_rows(self) -> list[dict[str, Any]]:
        named = inquiry.side_by_side(self.by_plan, self.part, PLAN_KEYS, PART_KEY)
        return [{"plan": name, **inquiry.figures_row(figures)} for name, figures in named.items()]

    def _days_by_plan(self) -> dict[str, list[dict[str, Any]]]:
        return {PLAN_KEYS[course.plan]: replays.course_days(self._replayable(), course) for course in self.courses}

    def _heading(self) -> list[str]:
        title = f"{self.dam.name}: {replays.replay_title(self.story)}"
        return [*filter(None, [self.scenario]), title, self.readings_line()]

    def _outline(self) -> tuple[list[str], list[Table]]:
        tables = [self.figures_table(), flood_readings.morning_table(self.story, self.dam.units), self.event_table()]
        return self._heading(), [table for table in tables if not table.values.empty]

    def _notices(self) -> list[Notice]:
        story, notices = self.story, [*self.story.slips, *super()._notices()]
        if story.last == len(story.record.history) - 1 and story.ends_rising:
            return [Notice(Code.FLOOD_NOT_OVER), *notices]
        return notices

    def _notices_by_plan(self) -> dict[str, tuple[Notice, ...]]:
        if self.courses:
            return {PLAN_NAMES[course.plan]: (*self.limits, *course.notices) for course in self.courses}
        story = self.story
        gaps = [Notice(Code.FLOOD_HAS_GAP, gap=story.first_gap)] if story.first_gap else []
        refusals = () if self.flood else self.limits
        about_inflow = story.physics.notices if story.physics.balanced else ()
        return {PLAN_NAMES[Plan.HAPPENED]: (*refusals, *gaps, *about_inflow)}


def review(
    dam: DamState,
    start: Any,
    end: Any,
    policies: Any,
    plans: Mapping[ReleaseKind, Any],
    keep_under: float | None,
    progress: Progress | None = None,
) -> FloodReview:
    wanted = [policy_named(name) for name in ([policies] if isinstance(policies, str) else policies or ())]
    has_own, limit = any(plan is not None for plan in plans.values()), level_to_keep_under(keep_under, wanted)
    first, last, peak = _span(dam, start, end)
    found = FloodReview(dam, FloodStory(dam.adviser(), first, last, dam.warnings_given))
    if wanted or has_own:
        laid = overlay(found.story, peak, wanted, limit, progress)
        found = replace(found, flood=laid.flood, courses=laid.courses, limits=laid.notices)
    return found.with_own(plans) if has_own else found


def policy_named(name: Any) -> Plan:
    if not isinstance(name, str) or name not in POLICIES:
        *others, last = POLICIES
        raise InputError(f'There is no policy "{name}". Choose {", ".join(others)} or {last}.')
    return POLICIES[name]


def level_to_keep_under(level: Any, policies: list[Plan]) -> float | None:
    if level is not None and Plan.HINDSIGHT not in policies:
        raise InputError(f"{option('keep_under')} goes only with {option('policy', 'hindsight')}.")
    return None if level is None else as_number(level, "The level to keep under")


def _span(dam: DamState, start: Any, end: Any) -> tuple[date, date, date | None]:
    """The first day or time, the last, and the peak if they are those of a flood that was found."""
    if end is None:
        newest = floods_to_review(dam)[:1] if start is None else []
        flood = newest[0] if newest else flood_around(dam.record, None if start is None else as_date(start))
        return flood.start, flood.end, flood.peak
    if start is None:
        raise InputError("The flood's last day is given, but not its first. Give both, or only a day of the flood.")
    first, last = day_or_moment(dam, start), day_or_moment(dam, end)
    floods = floods_to_review(dam) if (dam.record.last_day - as_date(last)).days < 1 else find_floods(dam.record)
    peaks = (flood.peak for flood in floods if (flood.start, flood.end) == (first, last))
    return first, last, next(peaks, None)
