"""The types and small helpers that the commands and the window share with the layers below."""

from damcbr.dam.advice.advice import WATCH_RAISED, Advice, reminder_for
from damcbr.dam.advice.adviser import Progress
from damcbr.dam.advice.revise import OK
from damcbr.dam.settings import SHOWN_LEVEL_UNITS, SHOWN_RAIN_UNITS, DamSettings
from damcbr.dam.units import Units, day_text, gates_text
from damcbr.telemetry import ROLES, Column, Finding, Question, ReadOptions, parse_number

__all__ = [
    "OK",
    "ROLES",
    "SHOWN_LEVEL_UNITS",
    "SHOWN_RAIN_UNITS",
    "WATCH_RAISED",
    "Advice",
    "Column",
    "DamSettings",
    "Finding",
    "Progress",
    "Question",
    "ReadOptions",
    "Units",
    "day_text",
    "gates_text",
    "parse_number",
    "reminder_for",
]
