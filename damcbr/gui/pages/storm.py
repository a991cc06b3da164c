"""Try a storm: the projected level under each plan, and saved scenarios."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QTabWidget

from damcbr.app.dam import Dam
from damcbr.app.output.exports import save_table
from damcbr.app.studies import scenarios
from damcbr.app.studies.whatifs import Trials
from damcbr.dam.history.history import hours_of
from damcbr.dam.studies.plans import Plan, ReleaseKind
from damcbr.errors import InputError
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.pages.page import Page
from damcbr.gui.pages.storm_form import StormForm
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import button, column, label, panel, row
from damcbr.gui.widgets.files import CSV, PDF, ask_to_save
from damcbr.gui.widgets.plan_chart import PlanChart
from damcbr.gui.widgets.table_view import TableView
from damcbr.gui.widgets.warning_list import WarningList
from damcbr.present.studies.labels import PLAN_NAMES
from damcbr.present.text.language import _

_PAUSE_MS = 250  # waits for the typing to stop
_PLANS_IN_VIEW = 4


class StormPage(Page):
    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(session, session.view_changed)
        self.trials: Trials | None = None
        self._tried: Trials | None = None  # of the storm in the form, whatever has become of the plan since
        self._followed: Dam | None = None
        self._tested: Dam | None = None
        self.form, self.pause = (
            StormForm(session, flows),
            QTimer(self, objectName="pause", singleShot=True, interval=_PAUSE_MS),
        )
        self.form.edited.connect(self._on_edit)
        self.form.scaled.connect(self._on_scale)
        self.form.ready.connect(self._project)
        self.pause.timeout.connect(self._project)
        self.saved = QListWidget(accessibleName=_("Saved scenarios"))
        self.saved.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.saved.itemSelectionChanged.connect(self._offer)
        self.saved.itemActivated.connect(self._open_saved)
        self.save = button(
            _("Save as…"), lambda: flows.save_scenario(self.form.scenario()), name=_("Save this scenario")
        )
        self.open = button(_("Open"), self._open_saved, name=_("Open the selected scenario"))
        self.compare = button(_("Compare"), self._compare_saved, name=_("Compare the selected scenarios"))
        self.delete = button(_("Delete…"), lambda: flows.delete_scenario(self._selected()[0]))
        self.skill, self.warnings = label(role="muted"), WarningList()
        self.chart = PlanChart(session, _("Type the rain or the inflow on the left."))
        self.chart.dragged.connect(self._drag)
        self.chart.dropped.connect(self._replan)
        self.form.plan.edited.connect(self._replan)
        self.as_csv = button(_("As CSV…"), self._export_days, "quiet")
        self.as_pdf = button("PDF…", self._export_page, "quiet", _("Save the scenario as a PDF page"))
        self.plans = TableView(session, _("Plans"), self.as_csv, self.as_pdf)
        self.plans.fit_height(_PLANS_IN_VIEW)  # the chart does not move when a drag adds a plan
        self.tabs = QTabWidget(documentMode=True, accessibleName=_("Your own plan, or the saved scenarios"))
        saved = panel(column((self.saved, 1), row(self.open, self.compare, self.delete, spacing=4), spacing=5))
        for part, title in ((self.form.plan, _("Your own plan")), (saved, _("Saved"))):
            part.setContentsMargins(0, 4, 0, 0)
            self.tabs.addTab(part, title)
        self.chart.dragged.connect(lambda: self.tabs.setCurrentWidget(self.form.plan))
        left = column(self.form, (self.tabs, 1), self.save, self.skill, spacing=5)
        right = column((self.chart, 1), self.plans, self.warnings, spacing=6)
        self.setLayout(row(panel(left, width=290), (right, 1), spacing=12))
        self._show(None)

    def clear(self) -> None:
        self._followed = self._tested = None
        self.form.reset()
        self.skill.clear()
        self.session.jobs.drop(self.skill)
        self._on_edit()
        self._show(None)

    def refresh(self) -> None:
        dam = self.session.dam
        self.setEnabled(not dam.is_empty)
        if dam.is_empty:
            self.clear()
            return
        self._drop()
        if self._followed is not dam:
            if self._followed is None or self._followed.units != dam.units:
                self.form.reset()
            self._followed = dam
            self.saved.clear()
            self.saved.addItems(list(dam.scenarios))
            self._test_projection(dam)
        self.form.follow_dam()

    def _test_projection(self, dam: Dam) -> None:
        """It walks the whole record, so today's readings wait until their day is over."""

        def show(text: str) -> None:
            self._tested = dam
            self.skill.setText(text)

        old, jobs = self._tested, self.session.jobs
        if old and old.settings == dam.settings and old.record.days.iloc[:-1].equals(dam.record.days.iloc[:-1]):
            jobs.drop(self.skill)
        else:
            jobs.run(
                self.skill,
                lambda progress: scenarios.skill_text(dam, dam.backtest_levels(progress)),
                show,
                label=_("Testing the projection"),
            )

    def _drop(self) -> None:
        self.pause.stop()
        for key in (self, self.plans):
            self.session.jobs.drop(key)
        self.trials = self._tried = None
        self.chart.kinds, self.chart.frames = (), {}
        self._offer()

    def _on_edit(self) -> None:
        self._drop()
        self.pause.start()

    def _on_scale(self) -> None:
        """The quick plans' numbers follow the slider. The rest waits until it stops."""
        self._on_edit()
        self._start(
            self.plans, lambda dam, scenario, _progress: scenarios.quick_trials(dam, scenario), self._show_numbers
        )

    def _project(self) -> None:
        self._drop()
        self._start(
            self,
            lambda dam, scenario, _progress: scenarios.quick_trials(dam, scenario),
            self._follow,
            _("Projecting the level"),
        )

    def _follow(self, quick: Trials) -> None:
        """The advice is asked at every step, which takes a while, so the other plans are shown first."""
        self._keep(quick)
        scenario = next(iter(quick.storms.values()))
        work = partial(scenarios.with_advice, quick, scenario)
        self.session.jobs.run(self, work, self._keep, self._fail, _("Following the advice"))

    def _keep(self, tried: Trials) -> None:
        self._tried = tried
        self.form.plan.cover(next(iter(tried.storms.values())).hours)
        self._replan()

    def _drag(self, kind: ReleaseKind, since: float, until: float, value: float) -> None:
        if self._tried:
            start = hours_of(next(iter(self._tried.outcomes.values())).start)
            self.form.plan.set_between(kind, since - start, until - start, value)

    def _replan(self) -> None:
        """The futures and the other plans stay. Under the pointer, only the plan's lines and numbers follow."""
        if self._tried is None:
            self._on_edit()
            return
        try:
            self.trials = trials = scenarios.with_own_plan(self._tried, self.form.scenario())
        except InputError as error:
            self.trials = None
            self._show_numbers(None)
            self.warnings.show_error(error)
            self._offer()
            return
        self.chart.kinds = self.form.plan.kinds_to_drag
        if self.chart.is_dragging and (own := trials.outcomes.get(PLAN_NAMES[Plan.OWN])):
            self._show_numbers(trials)
            self.chart.trace(own)
        else:
            self._show(trials, is_replanned=True)

    def _start(self, key: object, work: Callable[..., Trials], done: Callable[[Trials], None], label: str = "") -> None:
        if not self.session.has_readings or not self.isVisible():
            return
        try:
            dam, scenario = self.session.dam, self.form.scenario()
        except InputError as error:
            self._fail(error)
        else:
            self.session.jobs.run(key, lambda progress: work(dam, scenario, progress), done, self._fail, label)

    def _fail(self, error: BaseException) -> None:
        self._drop()
        self._show(None)
        self.warnings.show_error(error)

    def _show_numbers(self, trials: Trials | None) -> None:
        self.plans.show_table(trials.plan_table() if trials else None)

    def _show(self, trials: Trials | None, *, is_replanned: bool = False) -> None:
        self.trials = trials
        self.plans.show_table(None)  # so that the columns are fitted anew
        self._show_numbers(trials)
        self.warnings.show_texts(trials.warnings if trials else [])
        if trials and is_replanned:
            self.chart.show_same_span(trials.chart())
        else:
            self.chart.show_chart(trials.chart() if trials else None)
        self._offer()

    def _offer(self) -> None:
        for tool in (self.save, self.as_csv, self.as_pdf):
            tool.setEnabled(self.trials is not None)
        for tool in (self.open, self.delete):
            tool.setEnabled(len(self._selected()) == 1)
        self.compare.setEnabled(len(self._selected()) > 1)

    def _selected(self) -> list[str]:
        return sorted(item.text() for item in self.saved.selectedItems())

    def _open_saved(self) -> None:
        for name in self._selected()[:1]:
            scenario = self.session.dam.scenarios[name]
            self.session.set_day(scenario.when)
            self.form.show_scenario(scenario)

    def _compare_saved(self) -> None:
        dam, names = self.session.dam, self._selected()
        self._drop()
        self.session.jobs.run(
            self, lambda progress: scenarios.compare_saved(dam, names, progress), self._show, self._fail, _("Comparing")
        )

    def _export_days(self) -> None:
        def export(path: Path) -> None:
            self.session.save(lambda: save_table(table.for_export(), path, dam.path), path)

        if self.trials:
            dam = self.session.dam
            table = self.trials.step_table()
            ask_to_save(self, _("Export the scenario"), "scenario", [CSV], export)

    def _export_page(self) -> None:
        def export(path: Path) -> None:
            self.session.save(lambda: trials.save_report(skill, path), path)

        if self.trials:
            trials, skill = self.trials, self.skill.text()
            ask_to_save(self, _("Save the scenario"), "scenario", [PDF], export)
