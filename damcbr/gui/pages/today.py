"""Today: the room that is left, the advice, the outlook, and the similar days or hours."""

import textwrap
from datetime import date, datetime, timedelta
from html import escape

from damcbr.app import clock
from damcbr.app.shift import decisions, downstream
from damcbr.app.shift.advice import DayAdvice
from damcbr.dam.operations.downstream import HOLDS_FOR
from damcbr.dam.settings import Stage
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.flows.handover import hand_over
from damcbr.gui.jobs import Cancelled
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.advice_card import AdviceCard
from damcbr.gui.widgets.basics import STRETCH, button, column, label, notice, panel, row, say
from damcbr.gui.widgets.table_view import TableView
from damcbr.gui.widgets.time_chart import TimeChart
from damcbr.notices import Code
from damcbr.present.shift import advice as wording
from damcbr.present.shift import room, worries
from damcbr.present.shift.advice_tables import (
    follows_vote,
    futures_line,
    precedent_table,
    similar_days_table,
    similar_hours_table,
)
from damcbr.present.shift.moves import last_move_line, move_line, rise_line, when_text
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of

_TABLE_SHARE = 5  # of the height, to the chart's 14
_IN_THE_BANNER = (
    *(Code.OLD_READINGS, Code.FUTURE_READINGS, Code.ALREADY_OPEN, Code.UNUSUAL_METHOD),
    *(Code.DAM_ABOVE_UNREADABLE, Code.DAMS_IN_A_CIRCLE, Code.GATES_NOT_READ),
)
_STAGE_TONES = {Stage.DANGER: "alarm", Stage.WARNING: "caution"}


class TodayPage(Page):
    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(session, session.advice_changed)
        self.past, self.banner, self.room, self.decision = label(role="past"), notice(), label(role="room"), label()
        self.pace = label()
        self.back = button(_("Back to now"), lambda: session.set_day(date.max))
        self._past_bar = panel(row((self.past, 1), self.back))
        self.record = button(_("Record a move…"), flows.record_move, "primary")
        self.warn = button(_("Warn downstream…"), flows.warn_downstream)
        self.correct, self.unwarned = button(_("Correct…"), flows.correct_move, "quiet", _("Correct a move")), notice()
        self.report = button(_("Hand-over…"), lambda: hand_over(self.window(), session))
        self.card = AdviceCard(
            row((self.decision, 1), self.correct), self.unwarned, row(self.record, self.warn, self.report, STRETCH)
        )
        self.card.setFixedWidth(500)
        self.level, self.water, self.reasons = label(role="title", wrap=False), label(role="lead"), label(role="muted")
        self.day_rise = label(role="lead")
        self.chart = TimeChart(session)
        self.chart.span_chosen.connect(self._show_chart)
        session.minute_passed.connect(self._show_water)
        self.why = button(_("Why?"), self._show_precedents, "quiet", _("Show how the similar days voted"))
        self.why.setCheckable(True)
        self.precedents = TableView(
            session, _("Similar days"), self.why, empty_text=_("No earlier day can be compared with this one.")
        )
        self.precedents.activated.connect(self._go_to_precedent)
        readings = column(row(self.level, (self.day_rise, 1), spacing=14), self.water, spacing=2)
        self._right = column(readings, (self.chart, 14), self.reasons, (self.precedents, _TABLE_SHARE), spacing=6)
        top = self._past_bar, self.banner, self.room, self.pace
        self.setLayout(column(*top, (row(self.card, (self._right, 1), spacing=12), 1)))
        self.clear()

    def clear(self) -> None:
        self.card.show_message(_("Working…"), _("The first start prepares the search, which takes some seconds."))
        for text in (
            self.banner,
            self.room,
            self.pace,
            self.decision,
            self.unwarned,
            self.level,
            self.day_rise,
            self.water,
            self.reasons,
        ):
            say(text, "")
        self.correct.hide()
        self._past_bar.hide()
        self.chart.show_chart(None)
        self.precedents.show_table(None, awaited=True)
        self._allow(False)

    def refresh(self) -> None:
        session = self.session
        if session.advice:
            self._show(session.advice)
        elif error := session.advice_error:
            self.clear()
            reason = _("Cancelled. Choose a day to try again.") if isinstance(error, Cancelled) else str(error)
            self.card.show_message(_("No advice"), reason)
        else:
            self._allow(False)

    def _allow(self, current: bool) -> None:
        """While the advice on show is for other inputs, it is greyed and cannot be acted on."""
        card = self.card
        for part in (
            self.record,
            self.warn,
            self.report,
            card.headline,
            card.release,
            card.subline,
            self.room,
            self.level,
        ):
            part.setEnabled(current)

    def _show(self, advice: DayAdvice) -> None:
        dam, facts, day = self.session.dam, advice.facts, when_text(advice.as_at or advice.moment)
        past = _("PAST TIME: {day}.") if advice.as_at else _("PAST DAY: {day}.")
        self.past.setText(" ".join([past.format(day=day), _("This is not advice for now.")]))
        self._past_bar.setVisible(not facts.for_now)
        pressing = texts_of((notice for notice in facts.notices if notice.code in _IN_THE_BANNER), dam.units)
        say(self.banner, "\n".join(f"⚠ {text}" for text in pressing), "caution")
        alarm = texts_of(each for each in facts.notices if each.code is Code.ALARM)
        lines = ["⚠", worries.lost_level_line(facts, dam.units), *alarm] if alarm else []
        lines += [room.room_line(facts, dam.units), worries.cause_line(facts, dam.units)]
        say(self.room, " ".join(filter(None, dict.fromkeys(lines))), "alarm" if facts.alarm else "")
        say(self.pace, room.pace_line(facts))
        caption = _("Advice, from the readings of {day}")
        if not facts.for_now:
            caption = (
                _("Past advice, from the readings of {day}")
                if advice.as_at
                else _("Past advice, on the morning of {day}")
            )
        self.card.show_advice(advice, caption.format(day=when_text(advice.moment)), but=_IN_THE_BANNER)
        self._show_moves(advice)
        say(self.level, wording.level_line(facts, dam.units), _STAGE_TONES.get(advice.stage, ""))
        say(self.day_rise, " ".join(wording.rise_lines(facts, dam.units)[1:]))
        self._show_water()
        self._show_precedents()
        self._show_chart()
        self._allow(True)

    def _show_water(self) -> None:
        if advice := self.session.advice:
            water = advice.water_line(None if advice.dam.simulated else clock.now())
            say(self.water, "   ".join(filter(None, [water, advice.peak_line()])))

    def _show_chart(self) -> None:
        """A warning or the turn of the hour seldom changes the chart. Then it stays, with its zoom."""
        if (advice := self.session.advice) and not (chart := advice.chart(self.chart.hours)).is_like(self.chart.chart):
            self.chart.show_chart(chart, at_once=True)

    def _show_moves(self, advice: DayAdvice) -> None:
        """The last one in full; all are in its tool tip."""
        dam = advice.dam  # at a past time, without the later moves
        # Yesterday's moves count for now too, because a shift runs through midnight.
        first, last = (advice.date - timedelta(1), date.max) if advice.for_now else (advice.date, advice.date)
        moves = [move for move in dam.moves if first <= move.day <= last]
        if moves:
            line = last_move_line(moves, dam.units, advice.date, dam.open_now.gates if advice.for_now else None)
        else:
            line = decisions.decision_line(dam, advice.date)
        say(self.decision, textwrap.shorten(line, 140, placeholder=" …"))
        every = (escape(move_line(move, dam.units, advice.date)) for move in moves)
        self.decision.setToolTip("".join(f"<p>{text}</p>" for text in every))
        is_recent = moves and not (advice.for_now and downstream.present_moment(dam) - moves[-1].began > HOLDS_FOR)
        faults = texts_of(moves[-1].warning_faults[:2] if is_recent else (), dam.units)
        rise = downstream.unwarned_at(dam, downstream.present_moment(dam)) if advice.for_now else None
        if rise and not (faults and moves[-1].began > rise.reached):
            faults = [" ".join([rise_line(rise, dam.units, advice.date), *texts_of(rise.faults[-1:], dam.units)])]
        say(self.unwarned, " ".join(f"⚠ {text}" for text in faults), "caution")
        self.correct.setVisible(bool(moves))

    def _show_precedents(self) -> None:
        if not self.session.advice:
            return
        facts, units, in_full = self.session.advice.facts, self.session.dam.units, self.why.isChecked()
        by_hours = not in_full and (facts.similar_hours or (facts.time and facts.alarm and not follows_vote(facts)))
        has_rows = bool(facts.similar_hours or not by_hours)
        self.precedents.grid.setVisible(has_rows)
        self._right.setStretchFactor(self.precedents, _TABLE_SHARE if has_rows else 0)
        if by_hours:
            say(self.reasons, futures_line(facts) if has_rows else "")
            self.precedents.heading.setText(_("Similar hours") if has_rows else futures_line(facts))
            self.precedents.show_table(similar_hours_table(facts, units), awaited=True)
            return
        say(self.reasons, " ".join(wording.vote_lines(facts)) if in_full else "")
        self.precedents.heading.setText(_("Similar days"))
        self.precedents.show_table((precedent_table if in_full else similar_days_table)(facts, units))

    def _go_to_precedent(self) -> None:
        when = self.precedents.selected().iloc[0]
        self.session.set_day(datetime.fromisoformat(when) if isinstance(when, str) else when.date())
