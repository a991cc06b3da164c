"""The cells of one column as numbers in SI units, and why some cannot be used."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from damcbr.errors import _
from damcbr.notices import Code, Notice
from damcbr.quantities import BY_ROLE, Quantity, Summary
from damcbr.telemetry.cells import marks_shown_by, reads_either_way, split_number, to_float
from damcbr.telemetry.options import Ambiguity, DecimalMark
from damcbr.telemetry.units import DAILY_UNITS, RATE_UNITS, size_of, unit_in
from damcbr.telemetry.words import fold, is_word, without

_LARGEST_NUMBER = 1e100  # sums of larger ones could overflow
MISSING_CODE, UNREADABLE = Notice(Code.MISSING_CODE), Notice(Code.UNREADABLE)

_NINES = (999.0, 999.9, 999.99, 9999.0, 9999.9, 9999.99, 99999.0, 999999.0)
_CODES = (
    *(-nines for nines in _NINES),
    *(-99.0, -99.9, -99.99, -777.0, -888.0, -901.0, -902.0, -6999.0, -7777.0, -7999.0, -8888.0, -9998.0, -32768.0),
    *_NINES[3:],
)
_CODES_OF_ROLE = {
    "water_level": (*_CODES, *_NINES[:3], 6999.0, 7999.0, 8888.0, 32767.0, 65535.0),
    "rainfall": (*_CODES, *_NINES[:3], 888.8, 8888.0),
    "gates": (*_CODES, 99.0),
}
_LIKE_WITHIN = {"m³/s": 2, "hm³": 1.1}  # by the stored unit: times the value before or after
_BELOW_A_TIP = re.compile(r"<\s*(?:0[.,]\d+|1)\s*(?:mm|in)?")
_MOST_WORDS = 2_000


@dataclass(frozen=True, eq=False)
class Values:
    numbers: np.ndarray
    refused: dict[Notice, np.ndarray]  # for each reason, the rows that it made blank
    doubted: dict[Notice, np.ndarray] = field(default_factory=dict)  # the same, of rows that are kept


def is_numeric(cells: pd.Series | pd.Index) -> bool:
    return cells.dtype.kind in "iuf"


def distinct_texts(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each text is read once, however often it occurs. The code of a blank is -1."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes, texts = cells.array.codes, cells.cat.categories
        is_used = np.bincount(codes + np.int32(1), minlength=len(texts) + 1)[1:] > 0
        if not is_used.all():
            codes, texts = np.append(is_used.cumsum() - 1, -1)[codes], texts[is_used]
        codes = codes.astype(np.int32)
    else:
        codes, texts = pd.factorize(cells)
    return codes, [str(text).strip() for text in texts.tolist()]


def sample_of(cells: np.ndarray | pd.api.extensions.ExtensionArray, count: int) -> tuple[str, ...]:
    """The first cells that are not blank, as a file would have them."""
    known = np.asarray(cells[~pd.isna(cells)][:count])
    if known.dtype.kind == "M":
        return tuple(text.replace("T", " ").removesuffix(" 00:00:00") for text in known.astype("M8[s]").astype(str))
    return tuple(f"{cell:.10g}" if isinstance(cell, float) else str(cell).strip() for cell in known.tolist())


def decimal_mark(texts: list[str], others: Iterable[DecimalMark], *, point_is_usual: bool) -> DecimalMark:
    """The mark of a column: by its own numbers, or else by those of the other columns."""
    shown = marks_shown_by(texts[:_MOST_WORDS])
    unsure = next((number for text in texts if reads_either_way(number := split_number(text)[0])), None)
    if len(shown) == 2 and unsure:
        commas = sum("," in text for text in texts)
        return "comma" if commas > sum("." in text for text in texts) else "point"
    if unsure is None or len(shown := shown or set(others)) == 1:
        return next(iter(shown), "point")
    if "." in unsure and point_is_usual and not shown:
        return "point"
    sign = "comma" if "," in unsure else "point"
    prompt = _(
        'In "{unsure}" the {sign} may mark decimals or thousands. Which sign marks the decimals in this file?'
    ).format(unsure=unsure, sign=sign)
    raise Ambiguity("decimal", ("point", "comma"), prompt)


def read_values(
    cells: pd.Series,
    role: str,
    factor: float | np.ndarray,
    mark: DecimalMark,
    *,
    is_one_gate: bool = False,
    may_be_opening: bool = False,
) -> Values:
    """`factor` converts the numbers that name no unit of their own."""
    coded_as = "gate_opening" if may_be_opening else role
    if is_numeric(cells):
        written = cells.to_numpy(float)
        numbers = written * factor if isinstance(factor, np.ndarray) or factor != 1 else written
        if np.fmin.reduce(written, initial=0) > -99 and np.fmax.reduce(written, initial=0) < _lowest_code(coded_as):
            return Values(numbers, {})
        refused = {
            UNREADABLE: (written > _LARGEST_NUMBER) | (written < -_LARGEST_NUMBER),
            MISSING_CODE: _is_code(written, coded_as),
        }
    else:
        codes, texts = distinct_texts(cells)
        read = [_read_text(text, role, mark, is_one_gate) for text in [*texts, ""]]
        written = np.array([number for number, _, _ in read])[codes]
        own_factor = np.array([size for _, size, _ in read])[codes]
        numbers = written * np.where(np.isnan(own_factor), factor, own_factor)
        refused = {why: np.array([reason is why for *_, reason in read])[codes] for why in (UNREADABLE, MISSING_CODE)}
        refused[UNREADABLE] |= np.abs(written) > _LARGEST_NUMBER
        refused[MISSING_CODE] |= _is_code(written, coded_as)
    if (unusable := refused[UNREADABLE] | refused[MISSING_CODE]).any():
        numbers = np.where(unusable, np.nan, numbers)
    return Values(numbers, {why: np.flatnonzero(rows) for why, rows in refused.items()})


def without_impossible(values: Values, quantity: Quantity) -> Values:
    numbers, refused = values.numbers, dict(values.refused)
    for reason, rows in quantity.impossible(numbers).items():
        # Only the merged series shows whether it is a running total, which may pass any limit.
        if rows.any() and (quantity.summary, reason.code) != (Summary.TOTAL, Code.TOO_HIGH):
            refused[reason] = np.flatnonzero(rows)
            numbers = np.where(rows, np.nan, numbers)
    return replace(values, numbers=numbers, refused=refused)


def _lowest_code(role: str) -> int:
    return 99 if role == "gates" else 888


def _is_code(written: np.ndarray, role: str) -> np.ndarray:
    is_code = np.zeros(len(written), bool)
    large = np.flatnonzero((written <= -99) | (written >= _lowest_code(role)))
    is_code[large] = np.isin(written[large], _CODES_OF_ROLE.get(role, _CODES))
    if role in ("water_level", "rule_curve") and is_code.any():
        # A pool can well stand at 999.9 m.
        others = written[~is_code & np.isfinite(written)]
        for code in np.unique(written[is_code]):
            if (np.abs(others - code) < 0.005 * abs(code)).any():
                is_code &= written != code
    elif is_code.any() and (within := _LIKE_WITHIN.get(BY_ROLE[role].unit)):
        # A flood can well pass through 9,999, but it does not leap there.
        known = np.flatnonzero(~np.isnan(written))
        plain = np.pad(np.where(is_code, np.nan, written)[known], 1, constant_values=np.nan)
        ratios = np.array([plain[:-2], plain[2:]]) / np.where(is_code & (written > 0), written, np.nan)[known]
        is_code[known[((ratios > 1 / within) & (ratios < within)).any(axis=0)]] = False
    return is_code


def _read_text(text: str, role: str, mark: DecimalMark, is_one_gate: bool) -> tuple[float, float, Notice | None]:
    """The number, the size of the unit that the cell names or else NaN, and the reason if there is no number."""
    number, rest = split_number(text)
    if number:
        value, unit = to_float(number, mark), unit_in(rest) if rest else ""
        size = None if unit in (*RATE_UNITS, *DAILY_UNITS) else size_of(unit, BY_ROLE[role])
        is_plain_unit = bool(size) and (unit != "ft" or not any(map(str.isdigit, rest))) and len(rest) <= 12
        is_plain_unit &= "?" not in rest
        is_count = role == "gates" and rest and fold(rest) and not without(rest, "gates", "open")
        if not math.isnan(value) and (not rest or is_plain_unit or is_count or (is_one_gate and unit)):
            return value, size or math.nan, None
        return math.nan, math.nan, UNREADABLE
    if not rest:
        return math.nan, math.nan, None
    if role == "rainfall" and (is_word(rest, "trace") or _BELOW_A_TIP.fullmatch(rest)):
        return 0.0, math.nan, None
    if role in ("gate_opening", "spill") and is_word(rest, "closed") and rest != "None":
        return 0.0, math.nan, None
    if role == "gates":
        if is_word(rest, "closed") and rest != "None":  # which is how Python writes a missing value
            return 0.0, math.nan, None
        if is_one_gate and is_word(rest, "open"):
            return 1.0, math.nan, None
        if len(count := without(rest, "gates", "open")) <= 3 and count.isdecimal() and " -" not in rest:
            return float(count), math.nan, None
    is_missing = not fold(rest) or is_word(rest, "missing")
    return math.nan, math.nan, MISSING_CODE if is_missing else UNREADABLE
