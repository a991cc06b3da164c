"""Whatever the file holds, the outcome is readings or an InputError."""

import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damcbr.errors import InputError
from damcbr.series.daily import COLUMNS
from damcbr.series.quality import check
from damcbr.telemetry.options import ROLES, ReadOptions
from damcbr.telemetry.reader import headers_of
from damcbr.telemetry.tables import read_table
from tests.records import read_days

pytestmark = pytest.mark.filterwarnings("error")

HEADERS = ["date", "time", "year", "month", "day", "level", "level (ft)", "rain", "rain 24h", "cumulative rain"]
HEADERS += ["gates", "gate 1", "gate 2", "dam", "inflow", "rule curve", "", "水位"]
HEADERS += ["variable", "value", "unit", "flag", "rain (mm/h)", "Jan", "Feb", "Mar"]
CELLS = ["2019-04-20", "2019-04-21 07:00", "03/05/19", "20 Apr 2019", "99999", "24:00", "2019", "4", "28.5", "1,234"]
CELLS += ["-9999", "1e308", "9" * 30, "", " ", "NA", "T", "True", "Closed", "m", '"', '"a\nb"', "٣", "²", "\x0c"]
CELLS += ["level", "rain", "ft", "bad", "today", "0", "30000", "Jun"]
GOOD = b"Title\ndate,time,dam,level,rain,gates\n,,,m,mm,\n" + b"".join(
    b"2%d/04/2019,0%d:00,Upper,28.%d,1.5,2\n" % (row // 3, row % 3, row) for row in range(9)
)
LONG = b"station,date,variable,value,unit,flag\n" + b"".join(
    b"%s,2021-10-31 0%d:00,%s,%d.5,%s,%s\n" % (station, hour, name, hour, unit, b"bad" if hour == 3 else b"ok")
    for hour in (1, 2, 2, 3)
    for station, name, unit in ((b"Dam", b"level", b"ft"), (b"East", b"rain", b"mm/h"), (b"Dam", b"gates", b""))
)
DAYS_DOWN = b"Level (m) 2020-21\nDay,Nov,Dec,Jan\n1,28.1,28.2,28.3\n2,28.1,,28.3\n31,,28.2,28.3\nMean,1,2,3\n"
DAYS_ACROSS = b"Level\nYear,Month,%s\n2021,Feb%s\n2021,3%s\n" % (
    b",".join(b"%d" % day for day in range(1, 32)),
    b",5" * 28,
    b",6" * 31,
)
PASTED = b"date,level,rain,flag\n2019-04-20,5,1\n2019-04-21,5,2,ok\ndate,rain,level,flag\n2019-04-22,0,6,bad\n"
LISTING = (
    b"time,quantity,series,value,source,issued,form\n2019-04-20,water_level,,5,a,,\n"
    b"2019-04-20 24:00:00,rainfall,rain,2,a,,rate\n2019-04-21,rainfall_forecast,,2,a,2019-04-20,\n"
)
WHOLE = [GOOD, gzip.compress(GOOD, mtime=0), LONG, DAYS_DOWN, DAYS_ACROSS, PASTED, LISTING]


@st.composite
def tables(draw):
    header = ["date", "level", *draw(st.lists(st.sampled_from(HEADERS), max_size=4))][draw(st.integers(0, 1)) :]
    cell = st.sampled_from(CELLS) | st.text(max_size=4)
    row = st.tuples(st.sampled_from(CELLS[:4]) | cell, *[cell] * (len(header) - 1)) | st.lists(cell, max_size=6)
    separator = draw(st.sampled_from(",;\t "))
    return "\n".join(map(separator.join, [header, *draw(st.lists(row, max_size=8))])).encode()


@st.composite
def damaged(draw):
    content = bytearray(draw(st.sampled_from(WHOLE)))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(content)))
        content[at : at + draw(st.integers(0, 9))] = draw(
            st.binary(max_size=3) | st.sampled_from(CELLS).map(str.encode)
        )
    return bytes(content)


OPTIONS = st.just(ReadOptions()) | st.builds(
    ReadOptions,
    dam=st.sampled_from([None, "Upper", "4"]),
    columns=st.lists(st.tuples(st.sampled_from(ROLES), st.sampled_from([*HEADERS[:8], ""])), max_size=3).map(tuple),
)


@pytest.mark.parametrize("content", WHOLE, ids=range(len(WHOLE)))
def test_the_files_that_get_damaged_are_read_when_whole(read, content):
    assert read(content).days.level.notna().any()


def unless_refused(read, path, *arguments, **keywords):
    try:
        return read(path, *arguments, **keywords)
    except InputError as error:
        assert str(error).startswith(str(path))
        return None


@settings(max_examples=400)
@given(st.binary(max_size=200) | tables() | damaged() | damaged(), OPTIONS, st.booleans())
def test_any_bytes(tmp_path_factory, content, options, need_level):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content)
    if export := unless_refused(read_days, path, options, need_level=need_level):
        days = export.days
        assert tuple(days) == COLUMNS
        assert days.index.is_unique and days.index.is_monotonic_increasing
        assert not np.isinf(days.to_numpy()).any()
        assert check(days).days.index.equals(days.index)
    if headers := unless_refused(headers_of, path):
        assert len(set(headers)) == len(headers)
    if (table := unless_refused(read_table, path)) is not None:
        assert set(map(str, table.dtypes)) <= {"float64", "str"}
