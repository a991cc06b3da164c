import subprocess
import sys

import pytest

from damcbr.errors import InputError
from damcbr.present.intake.imports import assumptions
from damcbr.quantities import GATES, LEVEL, SPILL, STORAGE
from damcbr.telemetry.curves import parse_curve
from damcbr.telemetry.options import Ambiguity, ReadOptions
from tests.records import read_days

CFS, GALLON, ACRE_FOOT, DAY = 0.3048**3, 0.003785411784, 1233.48184e-6, 86_400
FLOWS = {
    1: "(m³/s)|(m3/sec)|(m^3/s)|[m3 s-1]|(m³·s⁻¹)|(cubic metres per second)",
    CFS: "(ft3/sec)|(ft^3/s)|(cu ft/s)|(cubic feet per second)|ft3_s|in cfs|(cusecs)",
    1000
    * CFS: "(kcfs)|kcfs|(1000 cfs)|(1,000 ft³/s)|(x1000 cfs)|(cfs x 1000)|(thousands of cfs)|('000 cusecs)|1000_cfs",
    1e5 * CFS: "(lakh cusecs)",
    100: "(100 m3/s)|(10² m³/s)",
    1 / 3600: "(m3/h)|m3_per_hour|(cubic meters per hour)",
    0.001: "(l/s)|(litres per second)|(dm3/s)",
    GALLON / 60: "(gpm)|(gal/min)|gallons per minute",
    1e6 * GALLON / DAY: "(MGD)|(Mgal/d)|(million gallons per day)",
    1e3 / DAY: "(ML/d)|(megalitres per day)|(10³ m³/day)|(dam3/day)",
    1e4 / DAY: "(万m³/d)",
    1e6 / DAY: "(hm3/día)|(million m3/day)|(GL/day)",
    1e6 * ACRE_FOOT / DAY: "(acre-ft/day)",
}
VOLUMES = {
    1: "(hm³)|(million m3)|(10^6 m3)|(10⁶ m³)|(106 m3)|(Mm3)|(百万m3)|(triệu m3)|(MCM)|(1e6 m3)",
    0.001: "(1000 m3)|(x10³ m³)|(千m³)|(dam³)|(thousand cubic metres)|(ML)",
    100: "(亿立方米)|(10^8 m3)",
    1e3 * ACRE_FOOT: "(TAF)|(1000 acre-feet)|(acre-feet, thousands)",
    1e6 * ACRE_FOOT: "(million acre-feet)|(MAF)",
    1e3 * CFS: "(TMC)|(thousand million cubic feet)",
}
LEVELS = {
    0.01: "(0.01 m)|(1/100 m)|(hundredths of a metre)",
    0.1: "(dm)|(0,1 m)",
    0.003048: "(0.01 ft)|in hundredths of feet",
    1: "(m above sea level)|(masl)|(Kenyir)|(08:00)|(am)|(NAVD88)|1000 m",
}
RAINS = {
    0.254: "(0.01 in)|(hundredths of an inch)|(100ths in)",
    0.1: "(1/10 mm)|(tenths of mm)",
    1: "(l/m²)|(kg m-2)|(KL01)|(3)",
}
CASES = [
    (name, header, spelling, size)
    for name, header, sizes in (
        ("outflow", "level (m),Outflow", FLOWS),
        ("storage", "level (m),Storage", VOLUMES),
        ("level", "rain (mm),Level", LEVELS),
        ("rain", "level (m),Rain", RAINS),
    )
    for size, spellings in sizes.items()
    for spelling in spellings.split("|")
]
CASES += [
    ("outflow", "level (m),Outflow", words, 1) for words in ("(m3/s, daily mean)", "(Kenyir) (cumecs)", "(total)")
]


@pytest.mark.parametrize(("name", "header", "spelling", "size"), CASES)
def test_spellings_and_multiples(read, name, header, spelling, size):
    text = f"date;{header.replace(',', ';')} {spelling}\n2019-04-20;5;7\n"
    assert read(text).days[name].iloc[0] == pytest.approx(7 * size, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    "head",
    [
        *(f"date;level (m);Outflow {unit}" for unit in ("(quinarias)", "(m3/s/km2)", "(mil m3/d)", "(kft3/s)", "tcfs")),
        *(
            f"date;level (m);Outflow{unit}"
            for unit in (" zz/s", ", zz", " (ftｳ/s)", " (9^9^9 l)", " (thousands) (cfs)")
        ),
        "date;level;Outflow\n;m;quinarias",
        "Outflow in quinarias\ndate;level (m);Outflow",
    ],
)
def test_a_flow_in_a_unit_that_is_not_understood_is_asked_about(write, head):
    path = write(f"{head}\n2019-04-20;5;7\n")
    with pytest.raises(Ambiguity) as asked:
        read_days(path)
    assert read_days(path, ReadOptions().answer(asked.value, "l/s")).days["outflow"].iloc[0] == pytest.approx(0.007)


@pytest.mark.parametrize(
    ("headers", "option"),
    [
        ("Level (varas);Rain (mm)", "level_unit"),
        ("Level (m x 100);Rain (mm)", "level_unit"),
        ("Level (m);Rain (points)", "rain_unit"),
        ("Level (m);Rain (0.2 mm)", "rain_unit"),
        ("Level (m);Rain (hundredths)", "rain_unit"),
        ("Level (m);Rain (x100)", "rain_unit"),
        ("Level (m);Rain (in/100)", "rain_unit"),
        ("Level (m);Rain (in s-1)", "rain_unit"),
        ("Level (m);Outflow TCM", "flow_unit"),
        ("Level (m);outflow_kl_day", "flow_unit"),
        ("Level (m);Storage (mil m3)", "storage_unit"),
    ],
)
def test_so_is_any_other_reading(read, headers, option):
    with pytest.raises(Ambiguity) as asked:
        read(f"date;{headers}\n2019-04-20;5;7\n")
    assert asked.value.option == option


@pytest.mark.parametrize(
    "text",
    [
        "date,variable,value,unit\n2019-04-20,level,5,m\n2019-04-20,outflow,7,{}\n",
        "date,level (m),outflow,outflow unit\n2019-04-20,5,7,{}\n",
        "Flows in {}\ndate,level (m),outflow\n2019-04-20,5,7\n",
        "Name,level,outflow\nStep,1DAY,1DAY\nKind,OBS,OBS\nSite,12,14\nBy,A,B\nUnits,M,{}\nType,X,Y\n2019-04-20,5,7\n",
        "Units,m,{}\nKind,OBS,OBS\ndate,level,outflow\n2019-04-20,5,7\n",
    ],
)
def test_wherever_the_unit_stands(read, text):
    assert read(text.format("kcfs")).days["outflow"].iloc[0] == pytest.approx(7000 * CFS)
    with pytest.raises(Ambiguity, match="quinarias"):
        read(text.format("quinarias"))
    assert read(text.format("quinarias"), flow_unit="cfs").days["outflow"].iloc[0] == pytest.approx(7 * CFS)


def test_the_answer_leaves_a_flow_in_a_known_unit_alone(read):
    days = read("date,level (m),inflow (m3/s),outflow (zz)\n2019-04-20,5,7,7\n", flow_unit="l/s").days
    assert days[["inflow", "outflow"]].iloc[0].tolist() == pytest.approx([7, 0.007])


def test_one_answer_does_not_stand_for_two_units(read):
    with pytest.raises(InputError, match='"yy" and "zz"'):
        read("date,level (m),inflow (yy),outflow (zz)\n2019-04-20,5,7,7\n", flow_unit="l/s")


def test_cubic_feet_in_a_windows_file_are_never_cubic_metres(write):
    path = write("Date,Level (m),Outflow (ft³/s)\n2019-04-20,5,1985\n", "cp1252")
    with pytest.raises(Ambiguity, match="encoding"):
        read_days(path)
    assert read_days(path, ReadOptions(encoding="cp1252")).days["outflow"].iloc[0] == pytest.approx(1985 * CFS)


def test_the_import_says_what_was_assumed(read):
    assert assumptions(read("date,level,rain (mm),inflow,outflow,gates\n2019-04-20,5,1,7,7,0\n").columns) == [
        'No unit is stated for "level", so m was assumed.',
        'No unit is stated for "inflow", "outflow", so m³/s was assumed.',
    ]


def test_the_commonest_units_do_not_load_pint(write):
    path = write(
        "date,Level (ft),Rain (Upper) (in),Inflow (m3/s),Outflow (cfs),Storage (MCM),T (°C)\n2019-04-20,5,1,7,7,3,9\n"
    )
    code = (
        "import sys, pathlib, damcbr.telemetry.reader as r; r.read_file(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=True)
    assert "pint" not in loaded.stdout.split()


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("Elevation (m),Area (km2),Storage (hm3)\n70,2,18", (70, 18)),
        ("Capacity,Area,Level\n18,2,70", (70, 18)),
        ("Area,H,V\nha,m,1000 m3\n200,70,18000", (70, 18)),
        ("Elevation (ft),Storage (million acre-feet)\n100,2", (30.48, 2e6 * ACRE_FOOT)),
        ("Storage in thousands of acre-feet\nElevation (ft),Storage\n100,2", (30.48, 2e3 * ACRE_FOOT)),
    ],
)
def test_a_storage_table_in_any_order_and_unit(text, row):
    assert parse_curve(text, [(LEVEL, STORAGE)]) == (pytest.approx(row, rel=1e-5),)


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("Discharge (kcfs),Area (acres),Elevation (ft)\n4,900,100", (30.48, 4000 * CFS)),
        ("Level,Gates,Flow\nft,,cfs\n100,2,4", (30.48, 2, 4 * CFS)),
    ],
)
def test_a_spillway_table_too(text, row):
    assert parse_curve(text, [(LEVEL, GATES, SPILL), (LEVEL, SPILL)]) == (pytest.approx(row),)


@pytest.mark.parametrize("header", ["Storage (zz)", "Area (km2)", "Area", "Storage (millions)"])
def test_a_table_in_an_unknown_unit_is_refused(header):
    with pytest.raises(InputError, match="should hold the storage"):
        parse_curve(f"Level (m),{header}\n70,18", [(LEVEL, STORAGE)])


@pytest.mark.parametrize(("around", "is_kept"), [(9000, True), (90, False)])
def test_a_flow_of_9999_among_its_like_is_a_value(read, around, is_kept):
    days = read(f"date,level,inflow\n2019-04-20,5,{around}\n2019-04-21,5,9999\n2019-04-22,5,{around}\n").days
    assert (days["inflow"].iloc[1] == 9999) == is_kept


@pytest.mark.parametrize("header", ["outflow (xyz)", "outflow [XYZ]", "outflow in xyz", "outflow_xyz/d"])
def test_a_strange_word_in_the_place_of_a_unit_is_asked_about(read, header):
    with pytest.raises(Ambiguity, match="not understood"):
        read(f"date,level,{header}\n2021-06-01,29,5\n")
