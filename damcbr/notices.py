"""All that damcbr has to say, without words. `present.messages` has the sentence for each code."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any, Self


class Severity(IntEnum):
    NOTE = 0
    CAUTION = 1
    ALARM = 2


_NOTE, _CAUTION, _ALARM = Severity


class Code(StrEnum):
    """The values are stored in projects and printed in JSON, so they never change."""

    severity: Severity

    def __new__(cls, value: str, severity: Severity = _NOTE) -> Self:
        code = str.__new__(cls, value)
        code._value_, code.severity = value, severity
        return code

    # Words that an earlier release showed and stored.
    AS_SHOWN = "as-shown", _CAUTION

    # The advice

    # The water

    # Reading a file


@dataclass(frozen=True, init=False)
class Notice:
    """Values are numbers in m, mm and m³/s, dates, users' own names, other notices, or tuples of these."""

    code: Code
    values: dict[str, Any]

    def __init__(self, code: Code, /, **values: Any) -> None:
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "values", values)

    def __hash__(self) -> int:
        return hash((self.code, *sorted(self.values.items())))

    @property
    def severity(self) -> Severity:
        return self.code.severity
