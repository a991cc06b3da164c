"""A file in, checked daily readings out."""

from damcbr.telemetry.export import Column, Export
from damcbr.telemetry.first import UNITS, check, combine, headers_of, parse_number, read_file, read_table, readings_csv
from damcbr.telemetry.options import ROLES, Question, ReadOptions
from damcbr.telemetry.readings import FIELDS, Finding, Readings

__all__ = [
    "FIELDS",
    "ROLES",
    "UNITS",
    "Column",
    "Export",
    "Finding",
    "Question",
    "ReadOptions",
    "Readings",
    "check",
    "combine",
    "headers_of",
    "parse_number",
    "read_file",
    "read_table",
    "readings_csv",
]
