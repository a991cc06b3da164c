"""Several dams in words, a table and JSON."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from damcbr.dam.advice.situation import Situation, Urgency
from damcbr.dam.operations.freshness import Freshness
from damcbr.dam.settings import Stage
from damcbr.notices import Code
from damcbr.present.shift import answer, room
from damcbr.present.shift.worries import one_for_each_cause
from damcbr.present.text.formats import Units, moment_text
from damcbr.present.text.language import N_, _, in_english, ngettext
from damcbr.present.text.sentences import notices_json, texts_of
from damcbr.present.text.tables import Table, plain

_ABOUT_ABOVE = (Code.DAM_ABOVE_UNREADABLE, Code.DAM_ABOVE_SILENT, Code.DAMS_IN_A_CIRCLE)
COLUMNS = (N_("Dam"), N_("State"), N_("Level, and its rise in a day"), N_("Advice"), N_("Last level read"))
_STATES = {
    Urgency.DANGER: N_("⚠ Alarm: danger level"),
    Urgency.ALARM: N_("⚠ Alarm"),
    Urgency.WARNING: N_("△ Warning stage"),
    Urgency.OPEN_MORE: N_("△ Release more"),
    Urgency.NO_PRECEDENT: N_("△ No precedent"),
    Urgency.ALERT: N_("△ Alert stage"),
    Urgency.WATCH: N_("△ Watch"),
    Urgency.UNREADABLE: N_("△ Cannot be read"),
    Urgency.NO_RECENT_LEVEL: N_("△ No recent level"),
    Urgency.CALM: N_("No alarm"),
}
_LEVELS = {
    None: "{level}",
    Stage.ALERT: N_("{level}, alert stage"),
    Stage.WARNING: N_("{level}, warning stage"),
    Stage.DANGER: N_("{level}, danger stage"),
}
_HOURS_COUNTED = timedelta(hours=48)
_MINUTES_COUNTED = timedelta(hours=2)


def age_text(freshness: Freshness, now: datetime) -> str:
    """The age of the last level, such as "3 hours ago"."""
    age, days = freshness.age(now), freshness.days_old(now)
    if days < 0:
        return _("dated in the future")
    if age is None or age >= _HOURS_COUNTED:
        if days < 2:
            return _("yesterday") if days else _("today")
        return ngettext("{count} day ago", "{count} days ago", days).format(count=days)
    if age >= _MINUTES_COUNTED:
        hours = age // timedelta(hours=1)
        return ngettext("{count} hour ago", "{count} hours ago", hours).format(count=hours)
    if (minutes := age // timedelta(minutes=1)) > 0:
        return ngettext("{count} minute ago", "{count} minutes ago", minutes).format(count=minutes)
    return _("just now") if age > -_MINUTES_COUNTED else _("dated in the future")


def age_line(freshness: Freshness, now: datetime) -> str:
    line = _("△ Last level: {age}") if freshness.is_doubtful(now) else _("Last level: {age}")
    return line.format(age=age_text(freshness, now))


def cells(situation: Situation, now: datetime) -> list[tuple[str, str]]:
    """A cell for each of COLUMNS: what matters, and a lesser line."""
    units, advice, freshness = Units.of(situation.settings), situation.advice, situation.freshness
    level = advised = age = ("", "")
    if advice:
        stands = _(_LEVELS[situation.stage]).format(level=units.level(situation.level))
        level = f"{stands}   {units.rise(advice.rise)}", room.room_line(advice, units) or ""
        advised = answer.headline(advice, units), answer.subline(advice, units)
    if freshness:
        mark = "△ " if freshness.is_doubtful(now) else ""
        age = mark + age_text(freshness, now), moment_text(freshness.latest)
    return [(situation.name, ""), (_(_STATES[situation.urgency(now)]), ""), level, advised, age]


def reasons(situation: Situation) -> list[str]:
    """Why it cannot be read, or why its alarm is raised."""
    causes = texts_of(one_for_each_cause(situation.alarms), Units.of(situation.settings))
    return [situation.problem] if situation.problem else causes


def dam_above_line(situation: Situation) -> str:
    """Which project feeds it, and any fault in that."""
    if not situation.settings.dam_above:
        return ""
    faults = (each for each in situation.advice.notices if each.code in _ABOUT_ABOVE) if situation.advice else ()
    return " ".join([_("The dam above: {project}.").format(project=situation.settings.dam_above), *texts_of(faults)])


def dams_table(situations: Sequence[Situation], now: datetime) -> Table:
    """The dams as a table, with two lines for each."""
    rows = [line for situation in situations for line in zip(*cells(situation, now), strict=True)]
    return Table.of({_(title): [row[place] for row in rows] for place, title in enumerate(COLUMNS)})


@in_english()
def situation_json(situation: Situation, now: datetime) -> dict[str, Any]:
    """Every row has every key. What is unknown is null, so an unreadable dam's `alarm` is null and not false."""
    advice, freshness, units = situation.advice, situation.freshness, Units.of(situation.settings)
    of_advice = ("date", "alarm", "status", "rise", "gates", "gates_now", "outflow", "outflow_now", "chance_of_danger")
    return plain(
        {
            "project": str(situation.path),
            "dam": situation.name,
            "urgency": situation.urgency(now),
            "problem": situation.problem,
            "level": situation.level,
            "stage": situation.stage,
            "danger_level": situation.settings.danger_level,
            "room": situation.room,
            "hours_left": advice and advice.hours_left,
            **{name: getattr(advice, name) if advice else None for name in of_advice},
            "headline": advice and answer.headline(advice, units),
            "last_reading": freshness and freshness.latest,
            "days_old": freshness and freshness.days_old(now),
            "overdue": freshness and freshness.is_overdue(now),
            "notices": notices_json(advice.notices if advice else (), units),
        }
    )
