"""What the user can tell the reader, and how the reader asks for it."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from damcbr.errors import InputError, option
from damcbr.quantities import MEASURED, Across

ROLES = ("date", *(quantity.role for quantity in MEASURED), "issued", "lead", "member", "dam")
ONE_COLUMN_ONLY = (*(quantity.role for quantity in MEASURED if quantity.across is Across.ONE), "lead", "member", "dam")

CODE_PAGES = ("cp1252", "cp1251", "cp1254", "cp1256", "cp1258", "cp874", "cp932", "cp949", "cp950", "gb18030")

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]
MarkedRows = Literal["readings", "forecast"]


class Ambiguity(InputError):
    """The file can be read in more than one way. `option` is a field of ReadOptions, or a role that needs a column."""

    def __init__(self, option: str, choices: tuple[str, ...], prompt: str, file: str = "") -> None:
        super().__init__(option, choices, prompt, file)
        self.option = option
        self.choices = choices
        self.prompt = prompt
        self.file = file

    @property
    def is_about_column(self) -> bool:
        return self.option in ROLES and self.option != "dam"

    def __str__(self) -> str:
        name, role = ("column", f"{self.option}=") if self.is_about_column else (self.option, "")
        cures = [option(name, role + choice) for choice in self.choices]
        cure = " or ".join(cures[:12]) + (f" or one of {len(cures) - 12} more" if len(cures) > 12 else "")
        return f"{self.file}{': ' if self.file else ''}{self.prompt} Give {cure}."


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left at its default is detected. In `columns` a role may repeat, and "" gives it no column."""

    dam: str | None = None
    columns: tuple[tuple[str, str], ...] = ()
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    level_unit: str | None = None
    rain_unit: str | None = None
    sheet: str | None = None
    station: str | None = None  # of a file that holds only rain
    year: str | None = None  # of the first month in a yearbook's grid
    encoding: str | None = None  # of a text file
    # These two are for the columns that state no unit, or one that is not understood.
    flow_unit: str | None = None
    storage_unit: str | None = None
    time_zone: str | None = None  # the dam's setting, into which times with an offset are turned
    marked_rows: MarkedRows | None = None  # what the last rows are, if a mark such as "P" leaves it open

    def __post_init__(self) -> None:
        for name, known in (("date_order", DateOrder), ("decimal", DecimalMark), ("marked_rows", MarkedRows)):
            if (value := getattr(self, name)) not in (None, *get_args(known)):
                raise InputError(f'{option(name)} is "{value}". Give one of: {", ".join(get_args(known))}.')
        if self.year is not None and not re.fullmatch(r"[12]\d{3}", str(self.year)):
            raise InputError(f'{option("year")} is "{self.year}". Give four digits, such as 2021.')
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            cure = "Give a name such as utf-8, cp1252 or gb18030."
            raise InputError(f'{option("encoding")} is "{self.encoding}", which is no encoding. {cure}') from None
        for role, _ in self.columns:
            if role not in ROLES:
                raise InputError(f'"{role}" is not a role for a column. The roles are: {", ".join(ROLES)}.')

    def with_columns(self, columns: tuple[tuple[str, str], ...]) -> "ReadOptions":
        """These in place of any others of their roles."""
        roles = {role for role, _ in columns}
        return replace(self, columns=(*(pair for pair in self.columns if pair[0] not in roles), *columns))

    def answer(self, question: Ambiguity, choice: str) -> "ReadOptions":
        if question.is_about_column:
            return self.with_columns(((question.option, choice),))
        change: dict[str, Any] = {question.option: choice}
        return replace(self, **change)


DETECT_ALL = ReadOptions()
