"""A file in, checked daily readings out."""

from damcbr.telemetry.cells import parse_number
from damcbr.telemetry.export import Column, Export, combine
from damcbr.telemetry.options import ROLES, Question, ReadOptions
from damcbr.telemetry.reader import headers_of, read_file
from damcbr.telemetry.readings import FIELDS, Finding, Readings
from damcbr.telemetry.tables import read_table, readings_csv
from damcbr.telemetry.units import LEVEL_UNITS, RAIN_UNITS

__all__ = [
    "FIELDS",
    "LEVEL_UNITS",
    "RAIN_UNITS",
    "ROLES",
    "Column",
    "Export",
    "Finding",
    "Question",
    "ReadOptions",
    "Readings",
    "combine",
    "headers_of",
    "parse_number",
    "read_file",
    "read_table",
    "readings_csv",
]
