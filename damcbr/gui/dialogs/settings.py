"""The dam's settings and rules. All are optional."""

from dataclasses import asdict, replace
from typing import Any

from PySide6.QtWidgets import QVBoxLayout, QWidget

from damcbr.app.project import settings
from damcbr.app.shift import decisions
from damcbr.dam.settings import SHOWN_LEVEL_UNITS, SHOWN_RAIN_UNITS
from damcbr.errors import InputError
from damcbr.gui.dialogs.form import FormDialog, operator_field, operator_in
from damcbr.gui.dialogs.procedure_chart import ProcedureChartDialog
from damcbr.gui.dialogs.procedure_field import Procedure
from damcbr.gui.dialogs.settings_tabs import SettingsTabs
from damcbr.gui.session import Session
from damcbr.gui.widgets.basics import STRETCH, choice, label, row
from damcbr.gui.widgets.tab_order import follow_layout
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of


class SettingsDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, first: str = "name") -> None:
        super().__init__(parent, _("Dam settings"), _("Save"))
        dam = session.dam
        self._session, self._dam, self._doubted = session, dam, ""
        self.level_unit = choice(_("Level unit"), SHOWN_LEVEL_UNITS, self._convert)
        self.rain_unit = choice(_("Rain unit"), SHOWN_RAIN_UNITS)
        self.level_unit.setCurrentText(dam.settings.level_unit)
        self.rain_unit.setCurrentText(dam.settings.rain_unit)
        self.tabs, self._holder = SettingsTabs(dam.settings, self._show_chart), QVBoxLayout()
        self._holder.addWidget(self.tabs)
        self.operator = operator_field(decisions.usual_operator(dam))
        self.arrange(
            row(
                label(_("Show levels in"), wrap=False),
                self.level_unit,
                label(_("and rain in"), wrap=False),
                self.rain_unit,
                STRETCH,
                label(_("Leave blank what you do not know."), "muted", wrap=False),
            ),
            (self._holder, 1),
            row(label(_("Your name, for the log"), wrap=False), self.operator),
        )
        self.tabs.show_setting(first)
        self.resize(max(940, self.tabs.tabBar().sizeHint().width() + 60), 620)

    def values(self) -> tuple[dict[str, Any], str]:
        new = asdict(self.tabs.settings()) | {"rain_unit": self.rain_unit.currentText()}
        doubt = " ".join(texts_of(settings.doubts_about(self._dam, new), self.tabs.units))
        if doubt and doubt != self._doubted:
            self._doubted = doubt
            raise InputError(" ".join([doubt, _("Check it and its unit, or press Save again to keep it.")]))
        return new, operator_in(self.operator)

    def _show_chart(self, procedure: Procedure) -> None:
        ProcedureChartDialog(self, self._session, procedure).open()

    def _convert(self) -> None:
        """Show what has been typed so far in the other unit."""
        try:
            in_other_unit = replace(self.tabs.settings(), level_unit=self.level_unit.currentText())
        except InputError as error:
            self.level_unit.setCurrentText(self.tabs.units.level_unit)
            self.fail(error)
            return
        converted = SettingsTabs(in_other_unit, self._show_chart)
        converted.setCurrentIndex(self.tabs.currentIndex())
        self._holder.replaceWidget(self.tabs, converted)
        self.tabs.deleteLater()
        self.tabs = converted
        follow_layout(self)
