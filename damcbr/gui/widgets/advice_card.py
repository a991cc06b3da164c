"""The answer, first and largest, with its reason and what is to follow; then one worry, and the choices."""

from collections.abc import Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from damcbr.app.shift.advice import DayAdvice
from damcbr.dam.advice.status import OK
from damcbr.gui.widgets.basics import STRETCH, Part, button, column, label, notice, row, say, scrolling, set_tone
from damcbr.gui.widgets.choice_grid import ChoiceGrid
from damcbr.gui.widgets.lift_grid import LiftGrid
from damcbr.notices import Code, Severity
from damcbr.present.shift import answer, plan
from damcbr.present.shift.advice import STATUS_WORDS
from damcbr.present.shift.advice_tables import choices_note
from damcbr.present.shift.worries import one_for_each_cause, other_notices
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _, ngettext
from damcbr.present.text.sentences import texts_of


class AdviceCard(QWidget):
    def __init__(self, *footer: Part) -> None:
        super().__init__(objectName="card")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.caption, self.status = label(role="muted"), label(role="heading", wrap=False)
        self.headline, self.release, self.subline = label(role="headline"), label(role="title"), label(role="lead")
        self.lifts, self.reason, self.plan = LiftGrid(), label(role="lead"), label(role="choice")
        self.worry, self.reminder = notice(), notice()
        self.choices, self.notes, self._notes = ChoiceGrid(), label(), list[str]()
        self.about_choices = label(role="muted")
        self.unfold = button("", self._show_notes, "quiet", _("Show or hide the other notes"))
        self.unfold.setCheckable(True)
        details = column(
            self.lifts,
            self.reason,
            self.reminder,
            self.plan,
            self.worry,
            row(self.choices, STRETCH),
            self.about_choices,
            row(self.unfold, STRETCH),
            self.notes,
            STRETCH,
            spacing=6,
        )
        top = column(row((self.caption, 1), self.status), self.headline, self.release, self.subline, spacing=2)
        self.setLayout(column(top, (scrolling(details, _("About the advice")), 1), *footer, spacing=6))
        self.setContentsMargins(14, 8, 14, 10)

    def show_message(self, headline: str, text: str = "") -> None:
        for part in (self.caption, self.status, self.release, self.reason, self.plan, self.worry, self.reminder):
            say(part, "")
        set_tone(self, "")
        say(self.headline, headline)
        say(self.subline, text)
        self.lifts.show_lifts({}, Units())
        self.choices.show_advice(None, Units())
        say(self.about_choices, "")
        self._notes = []
        self._show_notes()

    def show_advice(self, advice: DayAdvice, caption: str = "", but: Collection[Code] | None = None) -> None:
        """With all its notices, `but` those that the page shows elsewhere, beside the room that is left."""
        facts, units = advice.facts, advice.dam.units
        alarm = "alarm" if facts.own_procedure else ""
        set_tone(self, alarm)
        say(self.caption, caption)
        say(self.status, _(STATUS_WORDS[facts.status]), alarm or ("" if facts.status == OK else "caution"))
        say(self.headline, advice.headline, "procedure" if advice.headline == _(answer.OWN_PROCEDURE) else alarm)
        say(self.release, answer.release_line(facts, units))
        say(self.subline, "\n".join(filter(None, [advice.subline, answer.now_line(facts, units)])))
        say(self.reminder, advice.reminder, "caution" if answer.must_warn_now(facts) else "")
        self.lifts.show_lifts(answer.lift_rows(facts), units)
        say(self.reason, advice.reason)
        say(self.plan, "\n".join(plan.plan_lines(facts, units)))
        self.choices.show_advice(facts, units)
        say(self.about_choices, choices_note(facts) if self.choices.rows else "")
        if but is None:
            unsaid = [each for each in one_for_each_cause(facts.notices) if each != plan.deciding_notice(facts)]
            worries, lesser = [each for each in unsaid if each.severity > Severity.NOTE], unsaid
        else:
            worries, lesser = ([each for each in part if each.code not in but] for part in other_notices(facts))
        tone = "alarm" if worries and worries[0].severity is Severity.ALARM else "caution"
        # Under the alarm, it matters that nothing is being done to hold the level.
        first = [*worries[:1], *(each for each in facts.notices if facts.alarm and each.code is Code.NO_DANGER_LEVEL)]
        say(self.worry, "\n".join(f"△ {text}" for text in texts_of(first, units)), tone)
        notes = [each for each in (*worries, *lesser) if each not in first]
        self._notes = [text for text in texts_of(notes, units) if text not in (advice.reminder or "")]
        self._show_notes()

    def _show_notes(self) -> None:
        count, is_open = len(self._notes), self.unfold.isChecked()
        title = ngettext("{count} more note", "{count} more notes", count).format(count=count)
        self.unfold.setText(f"{'▾' if is_open else '▸'} {title}")
        self.unfold.setVisible(bool(count))
        self.notes.setText("\n".join(f"• {text}" for text in self._notes))
        self.notes.setVisible(is_open and bool(count))
