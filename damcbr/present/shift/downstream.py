"""The downstream warning in words."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from damcbr.dam.operations.downstream import Contact
from damcbr.dam.settings import DamSettings
from damcbr.present.text.formats import Units, clock_text, day_text, gates_text, minutes_text
from damcbr.present.text.language import _


@dataclass(frozen=True, kw_only=True)
class Telling:
    """The facts of a message. Flows are in m³/s."""

    gates: int | None
    outflow: float | None  # as given or expected
    starts: datetime
    has_begun: bool
    is_steady: bool  # no other release has been read or set since it began
    outflow_now: float | None  # where that is to be said as well
    travel_hours: float | None


def message_text(name: str, telling: Telling, settings: DamSettings) -> str:
    """The message to pass on."""
    starts, has_begun, outflow, now = telling.starts, telling.has_begun, telling.outflow, telling.outflow_now
    values = {"dam": name, "time": clock_text(starts.time()), "day": day_text(starts.date())}
    lines, units = [_("Warning from {dam}.")], Units.of(settings)
    if outflow is not None:
        values["flow"] = units.flow(outflow)
    if outflow is not None and telling.is_steady:
        future = _("From {time} on {day}, the dam will release up to about {flow}.")
        lines.append(_("Since {time} on {day}, the dam has been releasing about {flow}.") if has_begun else future)
    else:
        future = _("From {time} on {day}, the dam will release more water.")
        lines.append(_("Since {time} on {day}, the dam has been releasing more water.") if has_begun else future)
    if now:
        values["now"] = units.flow(now)
        lines.append(_("It is releasing about {now} now."))
    elif outflow is not None and not telling.is_steady:
        lines.append(_("Expect up to about {flow}."))
    if telling.gates:
        values["gates"] = gates_text(telling.gates)
        lines.append(_("The spillway has {gates} open.") if has_begun else _("The spillway will have {gates} open."))
    if settings.safe_flow and max(outflow or 0, now or 0) > settings.safe_flow:
        lines.append(_("This is more than the river carries safely. Expect flooding."))
    if telling.travel_hours:
        arrives = starts + timedelta(hours=telling.travel_hours)
        values |= {"arrival": clock_text(arrives.time()), "arrival_day": day_text(arrives.date())}
        lines.append(
            _("The water reaches the gauge below at about {arrival} on {arrival_day}, and nearer places sooner.")
        )
    lines.append(_("The river may rise quickly. Keep people, animals and boats away from it."))
    return " ".join(line.format(**values) for line in lines)


def contact_text(contact: Contact) -> str:
    return f"{contact.name} ({contact.reach})" if contact.reach else contact.name


def deadline_line(contact: Contact, starts: datetime, now: datetime) -> str:
    """By when to tell this contact. A release that is long past is only being logged, and keeps its deadline."""
    lead = timedelta(minutes=contact.lead)
    by = starts - lead
    if by < now - timedelta(minutes=1) < starts + lead:
        line = _("{contact}: tell at once, as there is no time for {lead} of warning")
        return line.format(contact=contact_text(contact), lead=minutes_text(contact.lead))
    line = _("{contact}: tell by {time}, {lead} before") if contact.lead else _("{contact}: tell by {time}")
    return line.format(contact=contact_text(contact), time=clock_text(by.time()), lead=minutes_text(contact.lead))
