"""Which flood is reviewed, and which policies are laid over it."""

from datetime import date

from PySide6.QtCore import QLocale, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QDateEdit, QWidget

from damcbr.app.dam import Dam
from damcbr.dam.studies.floods import Flood
from damcbr.dam.studies.plans import Plan
from damcbr.gui.widgets.basics import STRETCH, choice, field, label, row
from damcbr.gui.widgets.moment_fields import qt_date
from damcbr.gui.widgets.numbers import number_in
from damcbr.present.studies.labels import PLAN_NAMES
from damcbr.present.studies.replays import flood_line
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _
from damcbr.quantities import LEVEL

_DAYS_WITH_NO_FLOOD = 13


class FloodForm(QWidget):
    days_changed = Signal()
    policies_changed = Signal()

    def __init__(self, *actions: QWidget) -> None:
        super().__init__()
        self._floods: list[Flood] = []
        self._units, self._has_days = Units(), False
        self.flood = choice(_("Flood"), changed=lambda: self.choose(self._floods[self.flood.currentIndex()]))
        self.flood.setPlaceholderText(_("Other days"))
        self.flood.setMinimumWidth(220)
        self.flood.setSizeAdjustPolicy(self.flood.SizeAdjustPolicy.AdjustToContents)
        self.first, self.last = self._day_box(_("The first day")), self._day_box(_("The last day"))
        self.policies = {plan: QCheckBox(_(PLAN_NAMES[plan])) for plan in (Plan.FOLLOW, Plan.PROCEDURE, Plan.HINDSIGHT)}
        self.keep_under = field(_("Hindsight's level"), _("the real peak"))
        self.keep_under.setFixedWidth(100)
        self.keep_under.editingFinished.connect(self.policies_changed)
        for plan, box in self.policies.items():
            box.setChecked(plan is not Plan.PROCEDURE)
            box.toggled.connect(self.policies_changed)
        self.policies[Plan.HINDSIGHT].toggled.connect(self.keep_under.setEnabled)
        self._under = label(wrap=False)
        days = self.flood, self.first, label("–", wrap=False), self.last
        self.setLayout(row(*days, STRETCH, *self.policies.values(), self._under, self.keep_under, STRETCH, *actions))

    @property
    def days(self) -> tuple[date, date]:
        first, last = (date(*box.date().getDate()) for box in (self.first, self.last))
        return first, last

    def level(self) -> float | None:
        """In metres, for hindsight to stay under."""
        level = number_in(self.keep_under)
        return None if level is None else level * self._units.size(LEVEL)

    def clear(self) -> None:
        self._has_days = False
        self.keep_under.clear()

    def show_floods(self, floods: list[Flood], dam: Dam, day: date) -> None:
        """Chosen days stay. Until then they are those of this day's flood, or the newest, or the last two weeks."""
        on_newest = self.flood.currentIndex() == 0
        self._floods, self._units, record = floods, dam.units, dam.record
        self._under.setText(self._units.title(LEVEL, _("under")))
        self.policies[Plan.PROCEDURE].setVisible(dam.settings.has_procedure)
        self.flood.clear()
        self.flood.addItems([flood_line(flood, dam.units) for flood in floods])
        for box in (self.first, self.last):
            with QSignalBlocker(box):
                box.setDateRange(qt_date(record.first_day), qt_date(record.last_day))
        if self._has_days and not on_newest:
            self._set_days(*self.days)
        elif floods:
            self.choose(next((each for each in floods if each.start <= day <= each.end), floods[0]))
        else:
            self._set_days(record.day_at(max(0, len(record.days) - 1 - _DAYS_WITH_NO_FLOOD)), record.last_day)

    def choose(self, flood: Flood) -> None:
        self._set_days(flood.start, flood.end)

    def _set_days(self, first: date, last: date) -> None:
        for box, day in ((self.first, first), (self.last, last)):
            with QSignalBlocker(box):
                box.setDateRange(min(box.minimumDate(), qt_date(day)), max(box.maximumDate(), qt_date(day)))
                box.setDate(qt_date(day))
        self._on_days()

    def _on_days(self) -> None:
        self._has_days, spans = True, [(flood.start, flood.end) for flood in self._floods]
        self.flood.setCurrentIndex(spans.index(self.days) if self.days in spans else -1)
        self.days_changed.emit()

    def _day_box(self, name: str) -> QDateEdit:
        box = QDateEdit(calendarPopup=True, keyboardTracking=False, accessibleName=name, minimumWidth=118)
        box.setLocale(QLocale(QLocale.Language.English, QLocale.Country.UnitedKingdom))
        box.setDisplayFormat("yyyy-MM-dd")
        box.dateChanged.connect(self._on_days)
        return box
