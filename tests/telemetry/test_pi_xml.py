"""Delft-FEWS PI-XML."""

import gzip

import pytest

from damcbr.errors import InputError
from damcbr.telemetry.files import pi_xml
from damcbr.telemetry.options import Ambiguity, ReadOptions
from damcbr.telemetry.reader import headers_of, read_file
from tests.records import read_days

ISSUE = '<forecastDate date="2021-06-02" time="06:00:00"/>'
TIMES = ("2021-06-01 12:00", "2021-06-02 00:00", "2021-06-02 06:00")
AHEAD = ("2021-06-02 12:00", "2021-06-02 18:00")


def series(parameter, unit, values, times=TIMES, location="DAM", kind="instantaneous", more="", flags="000"):
    events = "".join(
        f'<event date="{time[:10]}" time="{time[11:]}:00" value="{value}" flag="{flag}"/>\n'
        for time, value, flag in zip(times, values, flags, strict=False)
    )
    return (
        f"<series><header><type>{kind}</type><locationId>{location}</locationId><parameterId>{parameter}</parameterId>"
        f'{more}<timeStep unit="nonequidistant"/><startDate date="{times[0][:10]}" time="{times[0][11:]}:00"/>'
        f"<missVal>-999.0</missVal><units>{unit}</units></header>\n{events}</series>\n"
    )


def member(index, parameter, unit, values):
    more = f"<ensembleId>EPS</ensembleId><ensembleMemberIndex>{index}</ensembleMemberIndex>{ISSUE}"
    return series(parameter, unit, values, AHEAD, kind="accumulative", more=more)


def document(*parts, before=""):
    root = '<TimeSeries xmlns="http://www.wldelft.nl/fews/PI" version="1.10">'
    return f'<?xml version="1.0"?>{before}\n{root}\n{"".join(parts)}</TimeSeries>\n'


LEVELS = series("H.obs", "m", [29.1, 29.2, 29.3])


@pytest.fixture
def file(tmp_path):
    def write(text, encode=str.encode):
        (path := tmp_path / "export.xml").write_bytes(encode(text))
        return path

    return write


@pytest.mark.parametrize(
    "encode", [str.encode, lambda text: text.encode("utf-16"), lambda text: gzip.compress(text.encode("utf-8-sig"))]
)
def test_readings_and_an_ensemble_in_one_file(file, encode):
    text = document(
        "<timeZone>7.0</timeZone>",
        LEVELS,
        series("P.obs", "mm", [4, 6, 1], location="North", kind="accumulative"),
        series("P.obs", "mm", [2, 0, 3], location="South", kind="accumulative"),
        series("Q.in", "CFS", [1000] * 3),
        series("T.obs", "oC", [20] * 3),
        member(0, "P.fcst", "mm", [5, 7]),
        member(1, "P.fcst", "mm", [9, 2]),
    )
    made = read_days(file(text, encode))
    assert made.days.level.tolist() == [29.1, 29.3]
    assert made.days.rain.tolist() == [6, 2]  # what was gathered at midnight fell the day before
    assert made.days.inflow.tolist() == pytest.approx([28.317] * 2, abs=0.001)
    assert [(row.member, row.start.hour, row.end.hour, row.value) for row in made.forecasts.itertuples()] == [
        ("0", 6, 12, 5),
        ("0", 12, 18, 7),
        ("1", 6, 12, 9),
        ("1", 12, 18, 2),
    ]
    assert "T.obs DAM" in " ".join(made.notes) and made.headers == headers_of(file(text, encode))


@pytest.mark.parametrize(("value", "flag"), [("-999", "0"), ("NaN", "0"), ("31", "9"), ("31", "6")])
def test_a_missing_or_unreliable_value_is_left_out(file, value, flag):
    made = read_days(file(document(series("Water level", "m", [29.1, 29.2, value], flags=f"02{flag}"))))
    assert made.days.level.tolist() == [29.1, 29.2]


def test_a_flow_that_may_be_any_is_asked_about(file):
    path = file(document(member(1, "Q.sim", "m3/s", [100, 200]), member(2, "Q.sim", "m3/s", [150, 300])))
    with pytest.raises(Ambiguity, match="Which of the forecast flows is the inflow"):
        read_file(path, need_level=False)
    made = read_days(path, ReadOptions(columns=(("inflow", "Q.sim"),)), need_level=False)
    assert made.forecasts.value.tolist() == [100, 200, 150, 300] and made.days.empty


def test_one_dam_is_chosen_among_several(file):
    other = series("H.obs", "m", [80] * 3, location="Upper") + series("Q.in", "m3/s", [5] * 3, location="Upper")
    with pytest.raises(Ambiguity, match="Several series hold the water level"):
        read_file(path := file(document(LEVELS, other)))
    for options in (ReadOptions(dam="dam"), ReadOptions(columns=(("water_level", "H.obs DAM (m)"),))):
        days = read_days(path, options).days
        assert days.level.tolist() == [29.1, 29.3] and days.inflow.isna().all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (document(LEVELS.replace("DAM", "&a;"), before='<!DOCTYPE t [<!ENTITY a "DAM">]>'), "DOCTYPE"),
        (document(LEVELS, before='<!DOCTYPE t SYSTEM "other.dtd">'), "DOCTYPE"),
        (document(LEVELS)[:-40], "cut short"),
        (document("<a>" * 50), "nested too deeply"),
        (document(series("H.obs", "m", [])), "no events"),
        (document(series("H.obs", "m", ["high"])), "is not a number"),
        (document(LEVELS.replace('date="2021-06-02"', "")), "Line 5 has no date"),
        (document("<timeZone>east</timeZone>", LEVELS), "hours from GMT"),
        (document(LEVELS, series("P", "mm", [1, 2], more=ISSUE)), "ends in the past"),
        (document(LEVELS).replace("?>", ' encoding="nonsense"?>'), "encoding"),
        ("<html><body>TimeSeries</body></html>", "a web page or XML"),
    ],
)
def test_what_is_unsafe_or_damaged_is_refused(file, text, cause):
    with pytest.raises(InputError, match=cause):
        read_file(file(text))


def test_the_limit_on_rows_holds(file, monkeypatch):
    monkeypatch.setattr(pi_xml, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="limit of 2 rows"):
        read_file(file(document(LEVELS)))
