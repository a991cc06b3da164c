"""What the user can tell the reader, and how the reader asks for it."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from damcbr.errors import InputError

ROLES = ("date", "water_level", "rainfall", "gates", "inflow", "rule_curve", "dam")

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]


class Question(InputError):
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
        flag = f"--column {self.option}=" if self.is_about_column else f"--{self.option.replace('_', '-')} "
        cures = [f'{flag}"{choice}"' for choice in self.choices]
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

    def answer(self, question: Question, choice: str) -> "ReadOptions":
        if question.is_about_column:
            others = tuple(pair for pair in self.columns if pair[0] != question.option)
            return replace(self, columns=(*others, (question.option, choice)))
        change: dict[str, Any] = {question.option: choice}
        return replace(self, **change)
