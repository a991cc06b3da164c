"""Review a flood: one figure, the inquiry's figures beside it, and other releases laid over both."""

from collections.abc import Callable
from datetime import date

from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QTabWidget

from damcbr.app.studies.flood_choice import floods_to_review
from damcbr.app.studies.reviews import FloodReview
from damcbr.dam.studies.plans import Plan
from damcbr.errors import InputError
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.flows.flood_reports import ask_to_save_report
from damcbr.gui.jobs import Cancelled
from damcbr.gui.pages.flood_form import FloodForm
from damcbr.gui.pages.morning_card import MorningCard
from damcbr.gui.pages.page import Page
from damcbr.gui.pages.release_form import ReleaseForm
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, column, label, panel, row
from damcbr.gui.widgets.files import CSV, PDF
from damcbr.gui.widgets.table_view import TableView
from damcbr.gui.widgets.time_chart import TimeChart
from damcbr.gui.widgets.warning_list import WarningList
from damcbr.present.text.language import N_, _
from damcbr.present.text.tables import Table

_LEAST_WIDTH, _FRAME = 550, 24  # of the figures, in pixels
_CANCELLED = N_("The replay was cancelled, so only what happened is shown. Choose the flood again to replay it.")


class ReplayPage(Page):
    follows_live = False

    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(session, session.dam_changed)
        self._whole: FloodReview | None = None  # with every policy
        self.review: FloodReview | None = None  # as shown: with the policies that are ticked, and the user's release
        self.report = button(
            _("Flood report…"), lambda: self._save_report(PDF), name=_("Save what happened as a PDF to sign")
        )
        self.readings = button(
            _("Readings…"), lambda: self._save_report(CSV), name=_("Save each reading for a spreadsheet")
        )
        self.scenario = button("PDF…", self._save_scenario, "quiet", _("Save the report with the other releases shown"))
        self.choice, self.form, self.warnings = FloodForm(self.readings, self.report), ReleaseForm(flows), WarningList()
        self.choice.days_changed.connect(self._load)
        self.choice.policies_changed.connect(self._show)
        self.form.edited.connect(self._show)
        self.chart, self.morning = TimeChart(session, _("There is no flood to show."), spans={}), MorningCard(session)
        self.chart.mark_clicked.connect(self._go_to)
        self.morning.moved.connect(self._draw)
        self.figures, self.highest = TableView(session, _("Figures"), self.scenario), label(role="muted")
        self.figures.grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
        self.figures.grid.horizontalHeader().setSectionsClickable(False)
        self.figures.grid.horizontalHeader().setSortIndicatorShown(False)
        self.events = QPlainTextEdit(
            readOnly=True, tabChangesFocus=True, accessibleName=_("Moves, warnings and alarms")
        )
        self.events.setPlaceholderText(_("No move, warning or alarm is recorded for these days."))
        self.tabs = QTabWidget(documentMode=True, accessibleName=_("More of the flood"))
        for part, title in ((self.form, _("Your release")), (self.morning, _("Mornings")), (self.events, _("Events"))):
            part.setContentsMargins(0, 4, 0, 0)
            self.tabs.addTab(part, title)
        self.tabs.currentChanged.connect(self._draw)
        left = column((self.chart, 1), self.warnings, spacing=6)
        self._right = panel(column(self.figures, self.highest, (self.tabs, 1), spacing=4), width=_LEAST_WIDTH)
        self.setLayout(column(self.choice, (row((left, 1), self._right, spacing=10), 1), spacing=6))

    def clear(self) -> None:
        self.session.jobs.drop(self)
        self.choice.clear()
        self._show_nothing()

    def refresh(self) -> None:
        dam = self.session.dam
        self.choice.setEnabled(not dam.is_empty)
        if dam.is_empty:
            self.clear()
        else:
            self.session.jobs.run(
                self,
                lambda _progress: floods_to_review(dam),
                lambda it: self.choice.show_floods(it, dam, self.session.day),
            )

    def _load(self) -> None:
        """What happened is shown at once. The advice takes some seconds to follow."""
        dam, days = self.session.dam, self.choice.days

        def as_it_was(_progress: object) -> FloodReview:
            return dam.review(*days, policies=()).made_ready()

        def replayed(progress: Callable[[float], None]) -> FloodReview:
            policies = ("advice", "procedure", "hindsight") if dam.settings.has_procedure else ("advice", "hindsight")
            return dam.review(*days, policies=policies, progress=progress).made_ready()

        def show_first(review: FloodReview) -> None:
            self._whole = review
            self.form.setEnabled(False)
            self.morning.show_days(*days)
            self._show()
            self.session.jobs.run(
                self.chart.area, replayed, self._show_replayed, self._refuse, _("Replaying the flood")
            )

        self._whole = None
        for each in (self.report, self.readings, self.scenario):
            each.setEnabled(False)
        self.session.jobs.run(self.chart.area, as_it_was, show_first, self._refuse)

    def _show_replayed(self, review: FloodReview) -> None:
        self._whole = review
        advice = next((course for course in review.courses if course.plan is Plan.FOLLOW), None)
        self.form.setEnabled(True)
        self.form.show_flood(review.flood, advice, lacks_physics=not review.story.physics.balanced)
        self._show()

    def _refuse(self, error: BaseException) -> None:
        if self._whole is None:
            self._show_nothing()
        self.form.show_flood(None)
        if isinstance(error, Cancelled):
            self.warnings.show_texts([_(_CANCELLED), *(self.review.warnings if self.review else ())])
        else:
            self.warnings.show_error(error)

    def _show_nothing(self) -> None:
        self.session.jobs.drop(self.chart.area)
        self._whole = None
        self.morning.clear()
        self.form.show_flood(None)
        self._show()

    def _show(self) -> None:
        self.review = review = self._whole and self._as_ticked(self._whole)
        try:
            self.review = review = review and self._as_typed(review)
        except InputError as error:
            self.warnings.show_error(error)
            self.scenario.setEnabled(False)
        else:
            self.warnings.show_texts(review.warnings if review else [])
            self.scenario.setEnabled(bool(review and review.courses))
        for each in (self.report, self.readings):
            each.setEnabled(review is not None)
        self._show_figures(review.figures_table() if review else None)
        self.highest.setText(review.readings_line() if review else "")
        events = self._whole.event_table().rows()[1:] if self._whole else []
        self.events.setPlainText("\n".join(f"{line} ⚠ {faults}" if faults else line for _kind, line, faults in events))
        self._draw()

    def _show_figures(self, table: Table | None) -> None:
        """All of them, with no scrolling."""
        self.figures.show_table(table)
        if table:
            header = self.figures.grid.horizontalHeader()
            header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
            needed = sum(
                max(self.figures.grid.sizeHintForColumn(at), header.sectionSizeHint(at)) for at in range(header.count())
            )
            self._right.setFixedWidth(max(_LEAST_WIDTH, needed + _FRAME))
            header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            self.figures.fit_height()

    def _as_ticked(self, review: FloodReview) -> FloodReview:
        for plan, box in self.choice.policies.items():
            review = review if box.isChecked() else review.without(plan)
        return review

    def _as_typed(self, review: FloodReview) -> FloodReview:
        if review.flood is None:
            return review
        if self.choice.policies[Plan.HINDSIGHT].isChecked() and (level := self.choice.level()) is not None:
            review = review.keeping_under(level)
        return review.with_own(own) if (own := self.form.plan()) else review

    def _draw(self) -> None:
        marked = self.morning.day if self.tabs.currentWidget() is self.morning else None
        self.chart.show_chart(self.review.chart(marked) if self.review else None)

    def _go_to(self, day: date) -> None:
        self.tabs.setCurrentWidget(self.morning)
        self.morning.go_to(day)

    def _save_report(self, kind: str) -> None:
        if review := self.review:
            name = f"flood {'report' if kind == PDF else 'readings'} {review.story.start}"
            ask_to_save_report(self, self.session, review.as_it_happened(), name, [kind])

    def _save_scenario(self) -> None:
        if review := self.review:
            ask_to_save_report(self, self.session, review, f"flood scenario {review.story.start}", [PDF])
