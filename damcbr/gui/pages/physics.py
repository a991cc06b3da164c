"""Physics: the pool and the spillway as the outlook uses them, and the way to enter them."""

from functools import partial

from PySide6.QtWidgets import QWidget

from damcbr.app.studies.physics import PhysicsOverview, overview
from damcbr.gui.flows.editing import EditFlows
from damcbr.gui.pages.page import Page
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, button, column, label, panel, row
from damcbr.gui.widgets.figure_view import FigureView
from damcbr.gui.widgets.warning_list import WarningList
from damcbr.present.text.formats import name_text
from damcbr.present.text.language import N_, _

_BUTTONS_A_ROW = 3
# Each part, with the settings that enter it.
_PARTS = {
    N_("Pool"): {"pool_area": N_("Area…"), "storage_table": N_("Table…"), "lowest_level": N_("Lowest…")},
    N_("Spillway, by gates"): {"gate_discharge": N_("Discharge…"), "spillway_table": N_("Table…")},
    N_("Spillway, by opening"): {
        "opening_table": N_("Table…"),
        "crest_level": N_("Crest…"),
        "gate_width": N_("Width…"),
        "gate_height": N_("Height…"),
        "gate_coefficient": N_("Coefficient…"),
    },
    N_("Other outflow"): {"outlet_capacity": N_("Capacity…"), "flow_timing": N_("Timing…")},
}


class PhysicsPage(Page):
    def __init__(self, session: Session, flows: EditFlows) -> None:
        super().__init__(session, session.dam_changed)
        self.warnings, self.chart = WarningList(), FigureView(session, _("Import some readings first."))
        self.texts = {title: label() for title in _PARTS}
        self.enter = {
            name: button(
                _(text), partial(flows.edit_settings, name), name=_("Enter the {name}").format(name=name_text(name))
            )
            for settings in _PARTS.values()
            for name, text in settings.items()
        }
        self.setLayout(column(self.warnings, (self.chart, 1), row(*((self._card(title), 1) for title in _PARTS))))

    def clear(self) -> None:
        self.session.jobs.drop(self)
        self.warnings.show_texts([])
        self.chart.show_chart(None)
        for text in self.texts.values():
            text.clear()

    def refresh(self) -> None:
        dam = self.session.dam
        self.clear()
        if not dam.is_empty:
            self.session.jobs.run(self, lambda _: overview(dam), self._show, self.warnings.show_error)

    def _card(self, title: str) -> QWidget:
        buttons = [self.enter[name] for name in _PARTS[title]]
        tools = [row(*buttons[at : at + _BUTTONS_A_ROW], STRETCH) for at in range(0, len(buttons), _BUTTONS_A_ROW)]
        return panel(column(label(_(title), "heading"), self.texts[title], STRETCH, *tools, spacing=4), 10, name="card")

    def _show(self, found: PhysicsOverview) -> None:
        self.warnings.show_texts(found.warnings)
        self.chart.show_chart(found.chart)
        for shown, text in zip(self.texts.values(), found.parts, strict=True):
            shown.setText(text)
