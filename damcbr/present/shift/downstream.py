"""The downstream warning in words."""

from datetime import datetime, timedelta

from damcbr.dam.operations.downstream import Contact
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.settings import DamSettings
from damcbr.present.text.formats import Units, clock_text, day_text, gates_text, minutes_text
from damcbr.present.text.language import _


def message_text(
    name: str,
    release: StatedRelease,
    outflow: float | None,
    starts: datetime,
    has_begun: bool,
    settings: DamSettings,
    travel_hours: float | None = None,
    more_now: float | None = None,
) -> str:
    """The message to pass on. `outflow` is the one given or expected, and `more_now` a larger one in the river."""
    values = {"dam": name, "time": clock_text(starts.time()), "day": day_text(starts.date())}
    lines = [_("Warning from {dam}.")]
    if outflow is not None:
        values["flow"] = Units.of(settings).flow(outflow)
        future = _("From {time} on {day}, the dam will release up to about {flow}.")
        lines.append(_("Since {time} on {day}, the dam has been releasing about {flow}.") if has_begun else future)
    else:
        future = _("From {time} on {day}, the dam will release more water.")
        lines.append(_("Since {time} on {day}, the dam has been releasing more water.") if has_begun else future)
    if more_now:
        values["now"] = Units.of(settings).flow(more_now)
        lines.append(_("It is releasing about {now} now."))
    if release.gates:
        values["gates"] = gates_text(release.gates)
        lines.append(_("The spillway has {gates} open.") if has_begun else _("The spillway will have {gates} open."))
    if settings.safe_flow and max(outflow or 0, more_now or 0) > settings.safe_flow:
        lines.append(_("This is more than the river carries safely. Expect flooding."))
    if travel_hours:
        arrives = starts + timedelta(hours=travel_hours)
        values |= {"arrival": clock_text(arrives.time()), "arrival_day": day_text(arrives.date())}
        lines.append(
            _("The water reaches the gauge below at about {arrival} on {arrival_day}, and nearer places sooner.")
        )
    lines.append(_("The river may rise quickly. Keep people, animals and boats away from it."))
    return " ".join(line.format(**values) for line in lines)


def contact_text(contact: Contact) -> str:
    return f"{contact.name} ({contact.reach})" if contact.reach else contact.name


def deadline_line(contact: Contact, starts: datetime) -> str:
    by = starts - timedelta(minutes=contact.lead)
    line = _("{contact}: tell by {time}, {lead} before") if contact.lead else _("{contact}: tell by {time}")
    return line.format(contact=contact_text(contact), time=clock_text(by.time()), lead=minutes_text(contact.lead))
