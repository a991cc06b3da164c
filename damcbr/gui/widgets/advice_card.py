"""The answer, first and largest: how many gates, how the similar days voted, and what to be careful of."""

from collections.abc import Collection

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from damcbr.app.advice import DayAdvice
from damcbr.dam.advice.advice import Advice
from damcbr.dam.advice.revise import OK
from damcbr.gui.widgets.basics import STRETCH, Part, column, label, notice, row, say, scrolling, set_tone
from damcbr.present import advice as wording
from damcbr.present.formats import gates_text

_MOST_BARS = 10


class ShareBars(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="How the similar days voted")
        self._shares: dict[int, float] = {}
        self._chosen: int | None = None
        self.setFixedHeight(2 * self.fontMetrics().height() + 58)

    def show_advice(self, advice: Advice | None) -> None:
        shares = advice.shares if advice else {}
        largest = sorted(shares, key=lambda gates: -shares[gates])[:_MOST_BARS]
        self._shares, self._chosen = (
            {gates: shares[gates] for gates in sorted(largest)},
            advice.gates if advice else None,
        )
        self.setAccessibleDescription(wording.shares_line(advice) if advice else "")
        self.setVisible(bool(shares))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        line, palette, centre = self.fontMetrics().height(), self.palette(), Qt.AlignmentFlag.AlignCenter
        width, floor = min(self.width() / max(len(self._shares), 1), 100), self.height() - line - 2
        with QPainter(self) as painter:
            for place, (gates, share) in enumerate(self._shares.items()):
                left, height, chosen = place * width, max(1.0, share * (floor - line)), gates == self._chosen
                painter.fillRect(
                    QRectF(left + 3, floor - height, width - 6, height), palette.accent() if chosen else palette.mid()
                )
                font = self.font()
                font.setBold(chosen)
                painter.setFont(font)
                painter.setPen((palette.text() if chosen else palette.placeholderText()).color())
                painter.drawText(QRectF(left, floor - height - line, width, line), centre, f"{share:.0%}")
                painter.drawText(
                    QRectF(left, floor + 2, width, line), centre, gates_text(gates) if width > 56 else str(gates)
                )


class AdviceCard(QWidget):
    def __init__(self, *footer: Part) -> None:
        super().__init__(objectName="card")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.headline, self.subline, self.status = (
            label(role="headline"),
            label(role="lead"),
            label(role="heading", wrap=False),
        )
        self.bars, self.warnings, self.reminder, self.watch = ShareBars(), notice(), notice(), label(role="muted")
        notes = column(self.warnings, self.watch, STRETCH, spacing=4)
        top = row((self.subline, 1), self.status)
        self.setLayout(
            column(
                self.headline,
                top,
                self.bars,
                self.reminder,
                (scrolling(notes, "Notes on the advice"), 1),
                *footer,
                spacing=5,
            )
        )
        self.setContentsMargins(14, 8, 14, 10)

    def show_message(self, headline: str, text: str = "") -> None:
        self._show(None, headline, text, [])

    def show_advice(self, advice: DayAdvice, but: Collection[str] = ()) -> None:
        """With all its warnings, `but` those that the page shows elsewhere."""
        self._show(advice, advice.headline, advice.subline, [text for text in advice.warnings if text not in but])

    def _show(self, advice: DayAdvice | None, headline: str, subline: str, warnings: list[str]) -> None:
        alarm = "alarm" if advice and advice.own_procedure else ""
        tone = alarm or ("caution" if advice and advice.status != OK else "")
        watch = advice.watch if advice else None
        set_tone(self, alarm)
        say(self.headline, f"⚠ {headline}" if alarm else headline, alarm)
        say(self.subline, subline)
        say(self.status, wording.STATUS_WORDS[advice.status] if advice else "", tone)
        say(self.warnings, "\n".join(f"• {text}" for text in warnings), tone or "caution")
        say(self.reminder, advice.reminder if advice else "")
        say(self.watch, wording.watch_line(watch) if watch else "")
        self.bars.show_advice(advice.facts if advice else None)
