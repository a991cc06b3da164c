"""What was done in a flood, and what was amiss: its moves, warnings, alarms and departures from the dam's rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from damcbr.dam.history.history import start_of
from damcbr.dam.operations.alarms import AlarmEvent
from damcbr.dam.operations.downstream import WarningGiven
from damcbr.dam.operations.moves import Move
from damcbr.dam.operations.river import Rise
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.studies.departures import Departure
from damcbr.notices import Notice
from damcbr.present.project.log import warning_standing
from damcbr.present.shift.moves import amounts_text, move_line, rise_line, warning_line, when_text
from damcbr.present.text.formats import Units
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of
from damcbr.present.text.tables import Table


@dataclass(frozen=True)
class FloodLog:
    moves: Mapping[Move, str]  # each with the advice that was shown for it
    warnings: Sequence[WarningGiven]
    rises: Sequence[Rise]  # that the readings show, and that were not rightly warned of
    alarms: Sequence[tuple[AlarmEvent, str]]  # each with its words in the log
    departures: Sequence[Departure]
    units: Units

    def event_table(self) -> Table:
        """Everything in the order of time, each with what was wrong with it."""
        units = self.units
        events = [
            *(
                (move.latest_moment, "Move", f"{move_line(move, units)} {_('Advice')}: {advice}", move.faults)
                for move, advice in self.moves.items()
            ),
            *((warning.given, "Warning", warning_line(warning, units), warning.faults) for warning in self.warnings),
            *((rise.began, "Readings", rise_line(rise, units), rise.faults) for rise in self.rises),
            *((alarm.at, "Alarm", words, ()) for alarm, words in self.alarms),
            *(
                (start_of(each.first), "Departure", self._departure_line(each), [each.fault])
                for each in self.departures
            ),
        ]
        events.sort(key=lambda event: event[0])
        return Table.of(
            {
                "Kind": [event[1] for event in events],
                "Recorded": [event[2] for event in events],
                "Faults": [self._said(event[3]) for event in events],
            }
        )

    def move_table(self) -> Table:
        moves = list(self.moves)
        return Table.of(
            {
                _("Time"): [when_text(move.moment) for move in moves],
                _("Set"): [amounts_text(move, self.units) for move in moves],
                _("Order"): [_order_text(move) for move in moves],
                _("Advice shown"): list(self.moves.values()),
                _("Downstream warning"): [self._warning_text(move) for move in moves],
            }
        )

    def fault_lines(self, *kinds: str) -> list[str]:
        """The events of these kinds, each followed by its faults."""
        events = self.event_table().values.itertuples(index=False)
        return [f"{line} {faults}".strip() for kind, line, faults in events if kind in kinds]

    def departure_lines(self) -> list[str]:
        """The departures by the recorded moves, and then those by the readings."""
        by_moves = [
            _("{when}: {release} was set. {faults}").format(
                when=when_text(move.moment),
                release=amounts_text(move, self.units),
                faults=self._said(move.rules_broken),
            )
            for move in self.moves
            if move.rules_broken
        ]
        return by_moves + self.fault_lines("Departure")

    def as_json(self) -> dict[str, list[dict[str, Any]]]:
        def amounts(release: StatedRelease) -> dict[str, Any]:
            return {"gates": release.gates, "gate_opening": release.opening, "outflow": release.outflow}

        def faults(notices: Sequence[Notice]) -> dict[str, Any]:
            return {"faults": texts_of(notices, self.units)}

        return {
            "moves": [
                {"time": move.moment, **amounts(move), "operator": move.operator, "reason": move.reason}
                | {"ordered_by": move.ordered_by, "advice": advice, **faults(move.faults)}
                for move, advice in self.moves.items()
            ],
            "warnings_given": [
                {"time": warning.given, "starts": warning.starts, **amounts(warning), "operator": warning.operator}
                | {"told": [contact.name for contact in warning.told], **faults(warning.faults)}
                for warning in self.warnings
            ],
            "unwarned_rises": [
                {"time": rise.began, "reached": rise.reached, **amounts(rise), **faults(rise.faults)}
                for rise in self.rises
            ],
            "alarms": [
                {"time": alarm.at, "kind": alarm.turn.value, "operator": alarm.operator, "summary": words}
                for alarm, words in self.alarms
            ],
            "departures": [
                {"time": each.first, "until": each.last, **amounts(each.release), **faults([each.fault])}
                for each in self.departures
            ],
        }

    def _said(self, faults: Sequence[Notice]) -> str:
        return " ".join(texts_of(faults, self.units))

    def _warning_text(self, move: Move) -> str:
        if (standing := warning_standing(move)) is None:
            return _("None was needed.")
        given = [_("Given {when}.").format(when=when_text(warning.given)) for warning in move.warnings]
        return " ".join(
            [*given, self._said(move.warning_faults) or _("It was {standing}.").format(standing=_(standing))]
        )

    def _departure_line(self, departure: Departure) -> str:
        line = _("{first} to {last}: the first of these readings shows {release}.")
        if departure.last == departure.first:
            line = _("{first}: the reading shows {release}.")
        release = amounts_text(departure.release, self.units)
        return line.format(first=when_text(departure.first), last=when_text(departure.last), release=release)


def _order_text(move: Move) -> str:
    order = _("Ordered by {name}.").format(name=move.ordered_by) if move.ordered_by else _("No order is on record.")
    reason = [_("Reason: {reason}").format(reason=move.reason)] if move.reason else []
    return " ".join([order, _("Recorded by {name}.").format(name=move.operator), *reason])
