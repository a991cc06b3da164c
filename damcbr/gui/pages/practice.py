"""Practice: a past flood is played forward with its future hidden, and the user makes the moves."""

from collections.abc import Callable

from damcbr.app.studies.practice import Practice, PracticeResult
from damcbr.dam.studies.floods import Flood, find_floods
from damcbr.dam.studies.plans import ReleaseKind
from damcbr.errors import InputError
from damcbr.gui.jobs import Cancelled
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.advice_card import AdviceCard
from damcbr.gui.widgets.basics import STRETCH, button, choice, column, field, label, notice, panel, row, say
from damcbr.gui.widgets.kind_choice import KindChoice
from damcbr.gui.widgets.numbers import number_in, number_text
from damcbr.gui.widgets.table_view import TableView
from damcbr.gui.widgets.time_chart import TimeChart
from damcbr.gui.widgets.warning_list import WarningList
from damcbr.present.shift import room, worries
from damcbr.present.shift.advice import level_line
from damcbr.present.shift.moves import when_text
from damcbr.present.studies.practice import PRACTICE_LABEL, last_step_line
from damcbr.present.text.formats import day_text, rounded_flow
from damcbr.present.text.language import N_, _

_SPANS = (0, 3, 6, 12, 24)  # hours; the first is one reading
_HOW = N_(
    "Choose a flood and start. At each reading you see only what was known by then, and you set the release. At the "
    "end, your peak and level stand beside the operators', the advice's and hindsight's."
)
_NO_FLOOD = N_("The record has no flood to practise on.")
_HINDSIGHT = N_(
    "Hindsight is the least peak outflow that stays under the real peak level. It knows the whole flood in advance, so "
    "no operator could match it."
)


class PracticePage(Page):
    """A new reading or setting of the dam does not disturb a flood that is being played."""

    follows_live = False

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.dam_changed)
        self.practice: Practice | None = None
        self.result: PracticeResult | None = None
        self._floods: list[Flood] = []
        self.flood, self.start = choice(_("Flood")), button(_("Start"), self._start)
        self.flood.setSizeAdjustPolicy(self.flood.SizeAdjustPolicy.AdjustToContents)
        self.banner, self.problem, self._how = label(_(PRACTICE_LABEL), "past"), notice(), label(role="lead")

        self.amount, self.kind = field(_("Your release")), KindChoice()
        self.amount.returnPressed.connect(self._move)
        self.kind.activated.connect(self._offer_release_now)
        spans = [_("for {count} hours").format(count=hours) if hours else _("to the next reading") for hours in _SPANS]
        self.span, self.last_step = choice(_("For how long"), spans), label()
        self.go_on = button(_("Go on"), self._move, "primary")
        self.follow = button(_("Follow the advice"), lambda: self._play(None))
        self.end = button(_("End"), self._end, name=_("End here, and compare"))
        self.card = AdviceCard(
            self.last_step,
            row(label(_("Your release"), "heading", wrap=False), (self.amount, 1), self.kind, self.span),
            row(self.go_on, self.follow, STRETCH, self.end),
        )
        self.card.setFixedWidth(500)
        self.room, self.level, self.water = label(role="room"), label(role="title", wrap=False), label(role="lead")
        self.chart = TimeChart(session)
        self.chart.span_chosen.connect(self._draw)
        water = column(self.room, self.level, self.water, (self.chart, 1), spacing=4)
        self._playing = panel(row(self.card, (water, 1), spacing=12))

        self.table, self.courses, self.warnings = (
            TableView(session, _("Result")),
            TimeChart(session, spans={}),
            WarningList(most_lines=18.6),
        )
        figures = column(self.table, label(_(_HINDSIGHT), "muted"), self.warnings, STRETCH, spacing=6)
        self._ended = panel(row(panel(figures, width=500), (self.courses, 1), spacing=12))

        self._waiting = panel(column(self._how, STRETCH))
        parts = ((part, 1) for part in (self._waiting, self._playing, self._ended))
        self.setLayout(column(row(self.flood, self.start, (self.banner, 1)), self.problem, *parts, spacing=6))
        self.clear()

    def clear(self) -> None:
        self.session.jobs.drop(self)
        self.session.jobs.drop(self.flood)
        self._show_floods([])
        self._how.clear()
        self._show_only(None, None)

    def refresh(self) -> None:
        dam = self.session.dam
        self.session.jobs.run(self.flood, lambda _: [] if dam.is_empty else find_floods(dam.record), self._show_floods)

    def _show_floods(self, floods: list[Flood]) -> None:
        """By their first day alone, as their peak would give them away."""
        chosen, self._floods = self.flood.currentText(), floods
        self.flood.clear()
        self.flood.addItems([_("From {day}").format(day=day_text(flood.start)) for flood in floods])
        self.flood.setCurrentText(chosen)
        self.start.setEnabled(bool(floods))
        self._how.setText(_(_HOW if floods else _NO_FLOOD))

    def _start(self) -> None:
        dam, flood = self.session.dam, self._floods[self.flood.currentIndex()]
        self._show_only(None, None)
        self._work(lambda _: Practice.of(dam, flood), self._begin)

    def _begin(self, practice: Practice) -> None:
        self.kind.offer(practice.kinds, practice.kinds[0])
        self.span.setCurrentIndex(0)
        self.span.setVisible(practice.flood.is_timed)
        self._show_advised(practice)

    def _move(self) -> None:
        try:
            amount, kind = number_in(self.amount), self.kind.kind
            if amount is None or kind is None:
                raise InputError(_("Type your release, or 0 for none."))
        except InputError as error:
            self._refuse(error)
        else:
            self._play((kind, amount))

    def _play(self, move: tuple[ReleaseKind, float] | None) -> None:
        if (practice := self.practice) and not self.session.jobs.is_running(self):
            hours, show = _SPANS[self.span.currentIndex()], self._show if move else self._show_advised
            self._work(lambda progress: practice.after(hours, move, progress), show)

    def _work(self, step: Callable[[Callable[[float], None]], Practice], done: Callable[[Practice], None]) -> None:
        def advised(progress: Callable[[float], None]) -> Practice:
            practice = step(progress)
            practice.advice  # noqa: B018 (it is worked out here, off the window's thread)
            return practice

        self.session.jobs.run(self, advised, done, self._refuse, _("Playing the flood"))

    def _end(self) -> None:
        if practice := self.practice:
            self.session.jobs.run(self, practice.result, self._show_result, self._refuse, _("Comparing"))

    def _refuse(self, error: BaseException) -> None:
        say(self.problem, "" if isinstance(error, Cancelled) else str(error), "alarm")

    def _show_advised(self, practice: Practice) -> None:
        self._show(practice)
        self._offer_release_now()

    def _show(self, practice: Practice) -> None:
        self._show_only(practice, None)
        advice, units, steps = practice.advice, practice.dam.units, practice.run.steps
        self.card.show_advice(
            advice, _("Practice, from the readings of {day}").format(day=when_text(advice.moment)), ()
        )
        lines = [room.room_line(advice.facts, units), worries.cause_line(advice.facts, units)]
        sign = "⚠ " if advice.alarm else ""
        say(self.room, sign + " ".join(filter(None, lines)), "alarm" if advice.alarm else "")
        say(self.level, level_line(advice.facts, units))
        say(self.water, advice.water_line())
        say(self.last_step, last_step_line(steps[-1], practice.flood.is_timed, units) if steps else "")
        self._draw()
        if not self.follow.hasFocus():
            self.amount.setFocus()
        self.amount.selectAll()
        if practice.run.is_over:
            self._end()

    def _offer_release_now(self) -> None:
        """So that Enter alone changes nothing."""
        if self.practice:
            facts = self.practice.advice.facts
            now = facts.gates_now if self.kind.kind is ReleaseKind.GATES else facts.outflow_now
            self.amount.setText(number_text(now and rounded_flow(now)))
            self.amount.selectAll()

    def _draw(self) -> None:
        if self.practice:
            self.chart.show_chart(self.practice.advice.chart(self.chart.hours), at_once=True)

    def _show_result(self, result: PracticeResult) -> None:
        self._show_only(None, result)
        self.table.show_table(result.table())
        self.table.fit_height()
        self.courses.show_chart(result.chart())
        self.warnings.show_texts(result.warnings)
        self.table.grid.setFocus()  # and not Start, which one more Enter or Space would press

    def _show_only(self, practice: Practice | None, result: PracticeResult | None) -> None:
        self.practice, self.result = practice, result
        say(self.problem, "")
        self._waiting.setVisible(not practice and not result)
        self._playing.setVisible(practice is not None)
        self._ended.setVisible(result is not None)
        if not practice:
            self.chart.show_chart(None)
        self.courses.show_chart(None)
