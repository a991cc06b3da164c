"""Write results to files."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.app.intake.observations import FIRST_COLUMNS, observations_frame, readings_frame
from damcbr.app.output.output_kinds import Picture, is_earlier_picture, is_earlier_table
from damcbr.errors import InputError
from damcbr.present.text.language import _
from damcbr.quantities import BY_ROLE, GATES
from damcbr.store.files import drafted
from damcbr.store.project import is_project

_ROWS_A_PIECE = 100_000
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


@contextmanager
def replacing(path: Path, source: Path | None = None) -> Iterator[Path]:
    """A path to write to, which replaces `path` only once it is whole. It never replaces the `source` of the data."""
    if source and path.exists() and source.exists() and path.samefile(source):
        raise InputError(
            _("{path}: that is the file being read. Choose another name for the result.").format(path=path)
        )
    try:
        if path.exists() and not path.is_file():  # a pipe or device is written to; a folder gives its error
            yield path
            return
        with drafted(path.resolve()) as draft:
            yield draft
    except OSError as error:
        raise InputError(
            _("{path}: cannot write it ({strerror}). Choose another place.").format(path=path, strerror=error.strerror)
        ) from error


@contextmanager
def picture_file(path: Path, kind: Picture, source: Path | None = None) -> Iterator[Path]:
    """A path to write a chart or a report to, which must be saved with `kind` as its creator."""
    with _result_file(path, source, partial(is_earlier_picture, path, kind)) as draft:
        yield draft


@contextmanager
def _result_file(path: Path, source: Path | None, is_own_kind: Callable[[], bool]) -> Iterator[Path]:
    """As `replacing`, but only an empty file or an earlier result of the same kind is replaced."""
    if is_project(path):
        raise InputError(_("{path}: that is a project's name. Choose another name for the result.").format(path=path))
    with replacing(path, source) as draft:
        if path.is_file() and path.stat().st_size and not is_own_kind():
            raise InputError(
                _(
                    "{path} was left as it is, because it is not an earlier result of this kind, or holds more. Choose "
                    "another name, or delete that file first."
                ).format(path=path)
            )
        yield draft


def csv_pieces(table: pd.DataFrame) -> Iterator[str]:
    """As `csv_text`, some rows at a time, as the text of a long table would fill the memory."""
    for start in range(0, max(len(table), 1), _ROWS_A_PIECE):
        yield csv_text(table.iloc[start : start + _ROWS_A_PIECE], header=not start)


def csv_text(table: pd.DataFrame, *, header: bool = True) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    inert = table.rename(columns=_inert)
    for column in inert.select_dtypes(exclude=["number", "datetime", "bool"]):
        codes, texts = pd.factorize(inert[column], use_na_sentinel=False)  # each text once, however often it occurs
        inert[column] = np.array([_inert(text) for text in texts], object)[codes]
    return inert.to_csv(index=False, header=header, lineterminator="\n")


def save_table(table: pd.DataFrame, path: Path, source: Path | None = None) -> None:
    text = csv_text(table)
    with _result_file(path, source, partial(is_earlier_table, path, text)) as draft:
        # Excel reads a file as UTF-8 only if it starts with a byte-order mark.
        draft.write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig", newline="")


def readings_table(dam: DamState, *, everything: bool = False) -> pd.DataFrame:
    """date,water_level,rainfall,gates, and with `everything` the other quantities and each station."""
    readings = dam.record.readings
    if everything:
        table = readings_frame(readings, dam.sourced())
    else:
        table = readings.days[[BY_ROLE[role].name for role in FIRST_COLUMNS]].set_axis(FIRST_COLUMNS, axis="columns")
    table = table.round(4).assign(**{GATES.role: table[GATES.role].round().astype("Int64")})
    return table.set_axis(pd.Index(np.datetime_as_string(table.index.to_numpy(), unit="D"), name="date")).reset_index()


def observations_table(dam: DamState) -> pd.DataFrame:
    """The observations, with times and forms written so that the table reads back as the same days."""
    return observations_frame(dam.sourced(), exact=True)


def file_name(text: str) -> str:
    return re.sub(r"\W+", "-", text).strip("-").lower()[:80] or "dam"


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA) else value
