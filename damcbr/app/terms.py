"""The types and small helpers that the commands and the window share with the layers below."""

from damcbr.dam.advice import Advice, reminder_for
from damcbr.dam.adviser import Progress
from damcbr.dam.revise import CAUTION, NO_PRECEDENT, OK
from damcbr.dam.settings import LEVEL_UNITS, MOST_GATES, MOST_RAIN_LAGS, RAIN_UNITS, DamSettings
from damcbr.dam.units import Units, day_text, gates_text
from damcbr.store.log import Entry, Kind
from damcbr.store.project import SUFFIX
from damcbr.telemetry import ROLES, Column, Finding, Question, ReadOptions, parse_number

__all__ = [
    "CAUTION",
    "LEVEL_UNITS",
    "MOST_GATES",
    "MOST_RAIN_LAGS",
    "NO_PRECEDENT",
    "OK",
    "RAIN_UNITS",
    "ROLES",
    "SUFFIX",
    "Advice",
    "Column",
    "DamSettings",
    "Entry",
    "Finding",
    "Kind",
    "Progress",
    "Question",
    "ReadOptions",
    "Units",
    "day_text",
    "gates_text",
    "parse_number",
    "reminder_for",
]
