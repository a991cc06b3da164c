import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.app.output.exports import csv_text, observations_table, readings_table
from damcbr.errors import InputError
from damcbr.telemetry.options import Ambiguity, ReadOptions
from damcbr.telemetry.reader import headers_of
from tests.records import read_days

RIGHT = [("2019-04-20", 30.48, 50.8, 2), ("2019-04-21", 33.528, 0, 0)]


def long(header, row, names, values=(("30.48", "50.8", "2"), ("33.528", "0", "0")), units=("m", "mm", "")):
    lines = [
        row.format(day=f"2019-04-2{day}", name=name, value=value, unit=unit, hour=7 + 2 * place)
        for day, of_day in enumerate(values)
        for place, (name, value, unit) in enumerate(zip(names, of_day, units, strict=True))
    ]
    return "\n".join([header, *lines]) + "\n"


ENGLISH = ("Water level", "Rainfall", "Gates open")
IMPERIAL = {"values": (("100", "2", "2"), ("110", "0", "0")), "units": ("FEET", "INCHES", "count")}
COMMAS = {"values": (("30,48", "50,8", "2"), ("33,528", "0", "0"))}
PLAIN = long("date,variable,value", "{day},{name},{value}", ENGLISH)
FILES = {
    "plain": PLAIN,
    "in blocks": "date,variable,value\n" + "".join(sorted(PLAIN.splitlines(True)[1:], key=lambda line: line[11])),
    "staggered": long("time,parameter,reading", "{day} {hour}:15,{name},{value}", ENGLISH),
    "units": long("value,unit,date,sensor", "{value},{unit},{day},{name}", ENGLISH, **IMPERIAL),
    "units first": long(
        "Site,UOM,Date,Sensor no,Sensor,Value", "Upper,{unit},{day},{hour},{name},{value}", ENGLISH, **IMPERIAL
    ),
    "units in names": long("date,what,x", "{day},{name} ({unit}),{value}", ("Pool", "Precip", "Gates"), **IMPERIAL),
    "Spanish": long(
        "Fecha;Variable;Valor;Unidad", "{day};{name};{value};{unit}", ("Cota", "Lluvia", "Compuertas"), **COMMAS
    ),
    "German": long(
        "Datum;Zeit;Messgröße;Wert", "{day};{hour}:00;{name};{value}", ("Wasserstand", "Niederschlag", "Tore"), **COMMAS
    ),
    "Chinese": long(
        "日期,要素,值,单位", "{day},{name},{value},{unit}", ("库水位", "降雨量", "闸门数"), units=("米", "毫米", "")
    ),
    "other variables": PLAIN + "2019-04-21,Air temperature,21.5\n2019-04-21,Tailwater level,3\n2019-04-21,Note,calm\n",
    "site details": long("elevation,date,variable,value", "120,{day},{name},{value}", ENGLISH),
    "pasted": PLAIN + PLAIN,
    "letter case": PLAIN.replace("21,Water level", "21,water level "),
}


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_a_row_for_each_variable(read, rows, text):
    assert rows(read(text)) == RIGHT


def test_remarks_do_not_make_a_file_long(read):
    export = read("date,H,weather\n2019-04-20,5,rain\n2019-04-21,6,sun\n", columns=(("water_level", "H"),))
    assert export.days.level.tolist() == [5, 6]


def test_a_long_data_frame(write):
    frame = pd.read_csv(write(FILES["units"]), parse_dates=["date"])
    assert open_dam(frame).readings.water_level.tolist() == pytest.approx([30.48, 33.528])


def test_coded_variables_are_asked_for_by_name(write, rows):
    path = write(long("date,parameter,value", "{day},{name},{value}", ("00062", "00045", "70001")))
    with pytest.raises(Ambiguity) as asked:
        read_days(path)
    assert asked.value.choices == ("00062", "00045", "70001")
    options = ReadOptions(columns=tuple(zip(("water_level", "rainfall", "gates"), asked.value.choices, strict=True)))
    export = read_days(path, options)
    assert (rows(export), export.headers) == (RIGHT, headers_of(path))


def test_variables_under_an_unknown_header_can_be_named(read, rows):
    text = long("date,tag,x", "{day},{name},{value}", ("H", "P", "N"))
    assert rows(read(text, columns=(("water_level", "H"), ("rainfall", "P"), ("gates", "N")))) == RIGHT


def test_the_column_of_values_is_never_read_as_one_variable(read):
    with pytest.raises(Ambiguity) as asked:
        read(PLAIN, columns=(("water_level", "value"),))
    assert "Water level" in asked.value.choices


def test_each_row_has_its_own_unit_and_flag(read, rows):
    text = "date,variable,value,unit,flag\n2019-04-20,level,100,ft,ok\n2019-04-21,level,30.5,m,ok\n"
    export = read(text + "2019-04-22,level,44,psi,ok\n2019-04-23,level,30.9,m,invalid\n")
    assert [row[1] for row in rows(export)] == [30.48, 30.5, None, None]
    assert [found.value for found in export.findings] == ["44", "30.9"]


def test_stations_of_one_dam_are_averaged_and_dams_are_asked_for(read, rows):
    text = "station,date,variable,value\nDam,2019-04-20,level,5\nEast,2019-04-20,rain,10\nWest,2019-04-20,rain,20\n"
    assert rows(read(text)) == [("2019-04-20", 5, 15, None)]
    with pytest.raises(Ambiguity, match="several dams"):
        read(text + "West,2019-04-20,level,9\n")
    assert rows(read(text + "West,2019-04-20,level,9\n", dam="West")) == [("2019-04-20", 9, 20, None)]


def test_rain_with_a_row_for_each_station(read, rows):
    export = read("date,station,rain (mm)\n2019-04-20,East,10\n2019-04-20,West,20\n", need_level=False)
    assert rows(export) == [("2019-04-20", None, 15, None)]
    assert {key.name for key in export.observations} == {"rain_east", "rain_west"}


def test_a_long_forecast(read):
    text = "issued,date,variable,value\n2019-04-20,2019-04-21,rain,10\n2019-04-20,2019-04-21,inflow,70\n"
    assert read(text, need_level=False).forecasts.value.tolist() == [10, 70]


@pytest.mark.parametrize(("count", "limit"), [(2_100, "2,000 variables"), (5_100, "5,000 names")])
def test_too_many_variables(read, count, limit):
    with pytest.raises(InputError, match=limit):
        read(PLAIN + "".join(f"2019-04-22,v{number},1\n" for number in range(count)))


def test_a_file_for_each_variable_does_not_inherit_a_unit(write, tmp_path):
    project = tmp_path / "dam.damcbr"
    for role, value, unit in (("water_level", 100, "ft"), ("rainfall", 7, None), ("inflow", 9, None)):
        options = ReadOptions(columns=((role, "value"),), level_unit=unit)
        imports.carry_out(imports.preview(project, [write(f"date,value\n2019-04-20,{value}\n")], options), "desk")
    assert open_dam(project).readings.iloc[0][["water_level", "rainfall", "inflow"]].tolist() == pytest.approx(
        [30.48, 7, 9]
    )
    with pytest.raises(Ambiguity):
        imports.preview(project, [write("date,value\n2019-04-21,5\n")])


HOURS = pd.date_range("2021-10-30 01:00", periods=72, freq="h")
SOURCES = [
    "time,level,cumulative rain east,Gate 1,Gate 2,inflow\n"
    + "".join(f"{hour},{28 + at % 30 / 100},{200 + at // 4},{at % 2},1,{at}\n" for at, hour in enumerate(HOURS)),
    "time,rain west (mm/h)\n2021-10-30 00:00,1\n2021-10-30 12:00,2\n2021-10-30 24:00,0.5\n",
    "time,rain north\n2021-10-31 01:00,1\n2021-10-31 02:00,2\n2021-10-31 02:00,4\n2021-10-31 03:00,1\n",
    "date,level,rain south,storage (hm3)\n2021-10-28,,,\n2021-10-29,28.1,5,40\n",
    "issued,date,rainfall\n2021-10-29 06:00,2021-10-30,12\n2021-10-30 06:00,2021-10-31,3\n",
]


@pytest.fixture
def dam(write, tmp_path):
    files = [write(text, name=f"{at}.csv") for at, text in enumerate(SOURCES)]
    imports.carry_out(imports.preview(tmp_path / "dam.damcbr", files), "desk", confirmed=True)
    return open_dam(tmp_path / "dam.damcbr")


def test_printed_observations_read_back(dam, write):
    again = open_dam(write(csv_text(observations_table(dam))))
    pd.testing.assert_frame_equal(again.record.readings.days, dam.record.readings.days)
    pd.testing.assert_frame_equal(again.readings, dam.readings)


def test_printed_days_read_back(dam, write):
    printed = readings_table(dam, everything=True)
    again = readings_table(open_dam(write(csv_text(printed))), everything=True)
    pd.testing.assert_frame_equal(again, printed.drop(columns="rainfall_forecast"))
