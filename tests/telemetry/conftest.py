import openpyxl
import pytest

from damcbr.telemetry.options import ReadOptions
from tests.records import read_days


@pytest.fixture
def write(tmp_path):
    def write(content, encoding="utf-8", name="readings.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read(write):
    def read(content, *, encoding="utf-8", need_level=True, **options):
        return read_days(write(content, encoding), ReadOptions(**options), need_level=need_level)

    return read


@pytest.fixture
def read_sheet(tmp_path):
    def read_sheet(table, merged=(), **options):
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(tmp_path / "sheet.xlsx")
        return read_days(tmp_path / "sheet.xlsx", ReadOptions(**options))

    return read_sheet


@pytest.fixture
def rows():
    """An export as (date, level, rain, gates) rows, with None for a blank."""

    def rows(export):
        table = export.days[["level", "rain", "gates"]].round(3)
        return [(str(day.date()), *(v if v == v else None for v in values)) for day, *values in table.itertuples()]

    return rows
