"""Cases: the days that can be precedents, the hash buckets, and the D-HS matrix."""

from damcbr.app.output import charts
from damcbr.app.studies import cases
from damcbr.app.studies.cases import CaseFilter
from damcbr.cbr import BucketLimits
from damcbr.dam.precedents.coverage import Coverage
from damcbr.errors import InputError
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, button, choice, column, field, label, notice, row, say
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.numbers import numbers_in, numbers_text
from damcbr.gui.widgets.table_view import TableView

_PAPERS_LIMITS = BucketLimits()
# A name for each `CaseFilter`, in its order.
_GATE_FILTERS = ("All days", "A gate was open", "The gates changed", "More gates were opened", "Left out")
_FLOW_FILTERS = ("All days", "Water was released", "The outflow changed", "The outflow was raised", "Left out")


class CasesPage(Page):
    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(session, session.view_changed)
        self._flows, self._limits = flows, _PAPERS_LIMITS
        self.problem, self.buckets, self.matrix = notice(), FigureView(session), FigureView(session)
        self.rain_limits, self.change_limits = field("Rain limits in mm"), field("ΔWL limits")
        self.whose = label(role="muted", wrap=False)
        self.apply = button("Apply", self._apply, name="Use these bucket limits")
        limits = row(
            label("Bucket limits: rain (mm)", wrap=False),
            self.rain_limits,
            label("ΔWL", wrap=False),
            self.change_limits,
            self.apply,
            button("From the record", lambda: self._set_limits((), ())),
            button("The paper's", lambda: self._set_limits(_PAPERS_LIMITS.rain, _PAPERS_LIMITS.change)),
            self.whose,
            STRETCH,
        )
        self.which = choice("Which cases", _GATE_FILTERS, self._list_cases)
        self.search = field("Filter the cases", "Filter: 2005-11, heavy…")
        self.search.textChanged.connect(self._list_cases)
        self.leave_out = button("Leave out…", self._switch, "quiet", "Leave the day out of the advice, or take it back")
        self.cases = TableView(session, "Cases", self.which, self.search, self.leave_out, empty_text="No case matches.")
        self.cases.selection_changed.connect(self._offer)
        self.cases.activated.connect(lambda: session.go_to_day(self.cases.selected()["Date"].date()))
        self.setLayout(column(self.problem, (row((self.buckets, 2), (self.matrix, 3)), 6), limits, (self.cases, 5)))
        self._offer()

    def clear(self) -> None:
        for key in (self, self.cases):
            self.session.jobs.drop(key)
        for figure in (self.buckets, self.matrix):
            figure.show_chart(None)
        self.cases.show_table(None)

    def refresh(self) -> None:
        dam, day, model = self.session.dam, self.session.day, self.session.model
        self.session.jobs.run(
            self, lambda _: cases.coverage(dam, day, model), self._show, self._fail, "Counting the cases"
        )

    def _show(self, coverage: Coverage) -> None:
        dam, self._limits = self.session.dam, coverage.limits
        say(self.problem, "")
        buckets, matrix = charts.coverage_charts(dam, self.session.day, coverage)
        self.buckets.show_chart(buckets)
        self.matrix.show_chart(matrix)
        self.rain_limits.setText(numbers_text(coverage.limits.rain, 4))
        self.change_limits.setText(numbers_text(coverage.limits.change, 3))
        self.whose.setText("Set by hand" if dam.settings.rain_limits else "From this dam's record")
        for place, text in enumerate(_FLOW_FILTERS if dam.by_flow else _GATE_FILTERS):
            self.which.setItemText(place, text)
        self._list_cases()

    def _fail(self, error: BaseException) -> None:
        self.clear()
        say(self.problem, str(error))

    def _list_cases(self) -> None:
        if self.session.has_readings:
            show = list(CaseFilter)[self.which.currentIndex()]
            asked = self.session.dam, self.session.model, self._limits, show, self.search.text()
            self.session.jobs.run(self.cases, lambda _: cases.cases(*asked), self.cases.show_table)

    def _offer(self) -> None:
        case = self.cases.selected()
        self.cases.heading.setText(f"Cases: {len(self.cases.table.values):,}")
        self.leave_out.setEnabled(case is not None)
        is_left_out = case is not None and case["Date"].date() in self.session.dam.record.left_out
        self.leave_out.setText("Take back…" if is_left_out else "Leave out…")

    def _switch(self) -> None:
        self._flows.switch_day(self.cases.selected()["Date"].date())

    def _apply(self) -> None:
        try:
            self._set_limits(numbers_in(self.rain_limits), numbers_in(self.change_limits))
        except InputError as error:
            say(self.problem, str(error), "alarm")

    def _set_limits(self, rain: tuple[float, ...], change: tuple[float, ...]) -> None:
        self._flows.apply_settings({"rain_limits": rain, "change_limits": change})
