"""One sheet of a workbook as tab-separated text, so that it is read like any other file."""

import csv
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import TYPE_CHECKING

from damcbr.errors import InputError, _
from damcbr.telemetry.cells import looks_like_value, reads_either_way
from damcbr.telemetry.files.text import Text
from damcbr.telemetry.limits import HEAD_LINES, MAX_BYTES, MAX_SHEET_CELLS
from damcbr.telemetry.options import Ambiguity

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_OPEN_DOCUMENT = b"opendocument.spreadsheet"
_DAYS_ONE = (date(1899, 12, 31), date(1900, 1, 1), date(1904, 1, 2))  # in the spreadsheets' calendars
_ZIP = b"PK\x03\x04"
WORKBOOK_SIGNATURES = (_ZIP, b"\xd0\xcf\x11\xe0")
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'\sr="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>\s*<(?!/)')


def sheet_text(content: bytes, sheet: str | None) -> Text:
    try:
        if content.startswith(_ZIP):
            _check_size(content)
        has_merges = _OPEN_DOCUMENT not in content[:200]  # that calamine can see
        cells = _chosen_sheet(content, sheet, has_merges)
        return _text_of(cells, cells.merged_cell_ranges if has_merges else [])
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # calamine reports some damage as a Rust panic, which is no Exception
        raise InputError(
            _(
                "The file is an archive, or a damaged or locked workbook ({error}). Unpack it, or save it again as CSV."
            ).format(error=error)
        ) from None


def _text_of(sheet: "CalamineSheet", merges: list[tuple[tuple[int, int], tuple[int, int]]]) -> Text:
    """A cell that is merged down several rows of values is written in each of them."""
    if not sheet.start:
        raise InputError(_("The sheet is empty. Choose another one."))
    ends_of_merges = defaultdict(list)
    for (top, left), (bottom, _unused) in merges:
        ends_of_merges[top].append((left, bottom))
    content, merged = io.BytesIO(), defaultdict(list)
    text = io.TextIOWrapper(content, "utf-8", "replace", newline="")
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    running: list[tuple[int, int, str]] = []
    for number, row in enumerate(_rows(sheet, sheet.start[1])):
        if (running := [merge for merge in running if merge[1] >= number]) and any(map(looks_like_value, row)):
            for position, _unused, cell in running:
                row[position] = cell
                merged[position].append(number + 1)
        running += [(at, bottom, row[at]) for at, bottom in ends_of_merges.get(number, ()) if at < len(row)]
        writer.writerow(row)
    text.flush()
    return Text(content.getvalue(), "\t", merged=merged)


def _rows(sheet: "CalamineSheet", empty_columns: int) -> Iterator[list[str]]:
    for row in sheet.iter_rows():
        yield [""] * empty_columns + [_written(cell) for cell in row]


def _check_size(content: bytes) -> None:
    """calamine allocates every cell up to the farthest one, so the size is checked before it sees the file."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(
                _("The workbook unpacks to over the limit of {max_bytes} MB. Save it as CSV.").format(
                    max_bytes=MAX_BYTES // 10**6
                )
            )
        for name in archive.namelist():
            with archive.open(name) as member:
                last = _LAST_CELL.search(member.read(4096))
            if not last or _column_number(last[1]) * int(last[2]) <= MAX_SHEET_CELLS:
                continue
            # The stated size takes in cells that are only formatted, which calamine skips.
            column, row = b"A", 1
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                column, row = max(column, cell[1], key=_column_number), max(row, int(cell[2]))
            if _column_number(column) * row > MAX_SHEET_CELLS:
                raise InputError(
                    _(
                        "A sheet reaches to cell {column}{row}, past the limit of {most:,} cells. Delete the stray"
                        " cells, or save the readings as CSV."
                    ).format(column=column.decode(), row=row, most=MAX_SHEET_CELLS)
                )


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _chosen_sheet(content: bytes, sheet: str | None, has_merges: bool) -> "CalamineSheet":
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum  # most files are text

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if sheet in book.sheet_names:
        return book.get_sheet_by_name(sheet, load_merged_cells=has_merges)
    shown = {
        about.name: book.get_sheet_by_name(about.name, load_merged_cells=has_merges)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    }
    filled = [name for name, cells in shown.items() if cells.end]
    if not filled:
        raise InputError(_("The workbook is empty. Export the readings again."))
    if sheet:
        raise Ambiguity(
            "sheet",
            tuple(filled),
            _('The workbook has no sheet "{sheet}". Which one holds the readings?').format(sheet=sheet),
        )
    tables = [name for name in filled if _holds_values(shown[name].to_python(nrows=HEAD_LINES))] or filled
    if len(tables) > 1:
        raise Ambiguity("sheet", tuple(tables), _("The workbook has several sheets. Which one holds the readings?"))
    return shown[tables[0]]


def _holds_values(rows: list[list]) -> bool:
    return any(sum(looks_like_value(_written(cell)) for cell in row) >= 2 for row in rows)


def _written(cell: object) -> str:
    if isinstance(cell, float):
        number = f"{cell:.15g}"
        return f"{number}0" if reads_either_way(number) else number  # 29.3450 cannot be taken for thousands
    if isinstance(cell, datetime) and cell.microsecond >= 999_000:  # as near to the second as a float gets
        cell = cell.replace(microsecond=0) + timedelta(seconds=1)
    if isinstance(cell, date) and date(cell.year, cell.month, cell.day) in _DAYS_ONE:  # a time of 24:00 or more
        return str(cell.time()) if isinstance(cell, datetime) and cell.time() != time() else "24:00"
    if isinstance(cell, timedelta):  # a time in the format [h]:mm
        minutes = round(cell.total_seconds() / 60)
        return f"{minutes // 60:02}:{minutes % 60:02}"
    return " ".join(str(cell).replace("\0", "").split())
