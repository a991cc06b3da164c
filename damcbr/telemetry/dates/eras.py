"""Years that count from an era: Minguo in Taiwan, and Reiwa, Heisei and Showa in Japan."""

import re
from collections.abc import Sequence

MINGUO = 1911
_YEAR_BEFORE = {"民國": MINGUO, "民国": MINGUO, "minguo": MINGUO, "roc": MINGUO}
_YEAR_BEFORE |= {"令和": 2018, "reiwa": 2018, "平成": 1988, "heisei": 1988, "昭和": 1925, "showa": 1925}
_INITIALS = {"r": 2018, "h": 1988, "s": 1925, "令": 2018, "平": 1988, "昭": 1925}
_NAME = re.compile(rf"(?<![a-z])(?:{'|'.join(_YEAR_BEFORE)})(?![a-z])", re.IGNORECASE)
_INITIAL = re.compile(r"\s*([rhs令平昭])\s*\d", re.IGNORECASE)
_SEVEN_DIGITS = re.compile(r"\s*1[0-4]\d[01]\d[0-3]\d\b")  # 1120903
_SHORT_YEAR = re.compile(r"(?<!\d)1[0-4]\d(?=年)")
_FIRST_NUMBER = re.compile(r"\s*(\d+)\D")
_YEAR = re.compile(rf"({_NAME.pattern})\s*(\d{{1,3}}(?!\d)|元)", re.IGNORECASE)


def era_named_in(text: str) -> int:
    """The year before the first of the era that the text names, or 0."""
    name = _NAME.search(text)
    return _YEAR_BEFORE[name[0].lower()] if name else 0


def era_of_years(header: str, title: str, cells: Sequence[str]) -> int:
    """The era of a column's short years: by its header, a year in the title, or their running on from 99 to 100."""
    in_title = _YEAR.search(title)
    ends = "/".join(sorted(found[1] for cell in (cells[0], cells[-1]) if (found := _FIRST_NUMBER.match(cell))))
    is_minguo = re.fullmatch(r"1[0-4]\d/[4-9]\d", ends) or _SEVEN_DIGITS.match(cells[0])
    return era_named_in(header) or (era_named_in(in_title[1]) if in_title else MINGUO if is_minguo else 0)


def era_of_date(cell: str) -> int:
    """As `era_named_in`, where an initial will do: R5.8.14."""
    initial = _INITIAL.match(cell)
    return _INITIALS[initial[1].lower()] if initial else era_named_in(cell)


def with_common_years(text: str) -> str:
    """The text with 2023 in place of 令和5, 民國112 or the 112 of 112年."""
    text = _YEAR.sub(lambda year: str(era_named_in(year[1]) + int(year[2].replace("元", "1"))), text)
    return _SHORT_YEAR.sub(lambda year: str(MINGUO + int(year[0])), text)
