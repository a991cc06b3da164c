import pandas as pd
import pytest

from damcbr.bundled import SAMPLE_DATA
from damcbr.errors import InputError
from damcbr.telemetry.export import Column
from damcbr.telemetry.options import Ambiguity, ReadOptions
from damcbr.telemetry.tables import read_table
from tests.records import read_days

RIGHT = [("2019-04-20", 28.61, 9.9, 2)]


@pytest.mark.parametrize(
    "header",
    [
        "Date;Reservoir Water Level (RWL) (m);Daily Rainfall in mm;No. of Gates Open",
        "ObsDate;WaterLevel_m;Precip_mm;GatesOpen",
        "DAY;WL;RF;GATE",
        "Date;Level above sea level;Rain in Kuala Lipis;Spillway gates",
        "Date;Storage elevation [m];Total rain;Total gates open",
        "Tarikh;Paras Air Empangan (m);Jumlah Hujan (mm);Bilangan Pintu Dibuka",
        "Tanggal;TMA (mdpl);Curah Hujan;Pintu",
        "Fecha;Cota (msnm);Precipitación;Compuertas abiertas",
        "Data;Nível montante (m);Chuva acumulada 24h (mm);Comportas",
        "Jour;Cote du plan d'eau (m NGF);Pluie;Vannes ouvertes",
        "Datum;Wasserstand [m ü. NN];Niederschlagshöhe;Offene Schütze",
        "Data;Quota invaso (m s.l.m.);Pioggia;Paratoie aperte",
        "Ngày;Mực nước hồ (m);Lượng mưa (mm);Số cửa xả",
        "TARİH;SU SEVİYESİ;YAĞIŞ;AÇIK KAPAK SAYISI",
        "วันที่;ระดับน้ำ (ม.รทก.);ปริมาณฝน (มม.);จำนวนบานที่เปิด",
        "日期;库水位（米）;降雨量（毫米）;开启闸门数",
        "年月日;貯水位(m);日雨量(mm);ゲート数",
        "일자;저수위;강우량;수문",
        "दिनांक;जल स्तर (मीटर);वर्षा (मिमी);खुले गेट",
        "Дата;Уровень воды, м;Осадки, мм;Открыто затворов",
    ],
)
def test_languages(read, rows, header):
    assert rows(read(f"{header}\n2019-04-20;28.61;9.9;2\n")) == RIGHT


DECOYS = """Tailwater level|Tail Water Level (m)|Downstream water level|Normal High Water Level (m)
Water level deviation
Full Reservoir Level|Max level|Level change (m)|Level (%)|Level flag|Battery level|Aras Air Hilir|Nível jusante
Mực nước hạ lưu
下游水位|Уровень нижнего бьефа|Unterwasserpegel|Level (ft)|Rule curve level|Cumulative rain|Rain YTD|Rain rate (mm/h)
Forecast rain|Rain 7 days|Rain (t-1)|Chuva acumulada|Gate opening (m)|Gate opening|Gate position|Gate discharge
Gate opening %|Bukaan pintu (cm)|Drainage area|Total gates|Storage (MCM)"""


@pytest.mark.parametrize("decoy", DECOYS.replace("\n", "|").split("|"))
def test_lookalike_columns_are_left_alone(read, rows, decoy):
    assert rows(read(f"date,{decoy},level (m),rain (mm),gates open\n2019-04-20,7,28.61,9.9,2\n")) == RIGHT


@pytest.mark.parametrize(
    "text",
    [
        "date,level (ft),rain (in)\n2019-04-20,100,2\n",
        "date,level_ft,rain_in\n2019-04-20,100,2\n",
        "date,Level in feet,Rain in inches\n2019-04-20,100,2\n",
        "date,level,rain\n,FEET,INCHES\n2019-04-20,100,2\n",
        "date,level,rain\n2019-04-20,100 ft,2in\n",
        ",ft,in\ndate,level,rain\n2019-04-20,100,2\n",
        "date,level [cm],rain (0.1 mm)\n2019-04-20,3048,508\n",
        "date,level (m),rain (cm)\n2019-04-20,3048 cm,5.08\n",
    ],
)
def test_units(read, rows, text):
    assert rows(read(text)) == [("2019-04-20", 30.48, 50.8, None)]


def test_the_export_shows_what_became_what(read):
    export = read("Day,Pool (ft),Inflow (cfs),Guide curve,Wind\n2019-04-20,100,1000,200,3\n")
    assert export.columns == (
        Column("date", "Day"),
        Column("water_level", "Pool (ft)", "ft"),
        Column("inflow", "Inflow (cfs)", "ft³/s"),
        Column("rule_curve", "Guide curve", "ft", is_assumed=True),
    )
    assert export.headers[-1] == "Wind"
    assert export.days.iloc[0][["inflow", "rule_curve"]].tolist() == pytest.approx([28.3168, 60.96], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "option", "choice", "level", "rain"),
    [
        ("date,level (ft),rain\n2019-04-20,100,2\n", "rain_unit", "in", 30.48, 50.8),
        ("Crest at 120 feet\ndate,level,rain (mm)\n2019-04-20,100,2\n", "level_unit", "ft", 30.48, 2),
        ("date;level;rain\n2019-04-20;1,234;2\n", "decimal", "comma", 1.234, 2),
        ("date;level;rain\n2019-04-20;1.234;2\n", "decimal", "comma", 1234, 2),
        ('date,level,rain\n2019-04-20,"1,234",2\n', "decimal", "point", 1234, 2),
        ("date,level A,level B,rain\n2019-04-20,5,6,2\n", "water_level", "level B", 6, 2),
        ("date,H,rain\n2019-04-20,5,2\n", "water_level", "H", 5, 2),
        ("date,tailwater level,rain\n2019-04-20,5,2\n", "water_level", "tailwater level", 5, 2),
        ("date,dam,level,rain\n2019-04-20,Upper,5,2\n2019-04-20,Lower,6,3\n", "dam", "Lower", 6, 3),
        ("date,dam,level,rain\n2019-04-20,1,5,2\n2019-04-20,2,6,3\n", "dam", "2", 6, 3),
        (
            "date,Upper level,Lower level,Upper rain,Lower rain\n2019-04-20,5,6,2,3\n",
            "water_level",
            "Lower level",
            6,
            3,
        ),
    ],
)
def test_ambiguity_is_asked_and_the_answer_settles_it(write, rows, text, option, choice, level, rain):
    path = write(text)
    with pytest.raises(Ambiguity) as asked:
        read_days(path)
    assert asked.value.option == option
    assert choice in asked.value.choices
    assert rows(read_days(path, ReadOptions().answer(asked.value, choice))) == [("2019-04-20", level, rain, None)]


@pytest.mark.parametrize("columns", [(), (("water_level", "Level"),)])
def test_pressure_is_not_taken_for_metres(read, columns):
    with pytest.raises(InputError, match="psi"):
        read("date,Level\n,psi\n2019-04-20,13.1\n", columns=columns)


def test_a_dam_is_found_by_the_heart_of_its_name(read):
    export = read("Dam Name,date,level\nUpper Dam,2019-04-20,5\nLower Dam,2019-04-20,6\nTotal,,11\n", dam="upper")
    assert (export.dam, export.days["level"].tolist()) == ("Upper Dam", [5])


def test_several_dams_under_an_unknown_header_are_refused(read):
    body = "".join(f"2019-04-{day},{name},{level}\n" for day in range(10, 20) for name, level in (("A", 5), ("B", 9)))
    with pytest.raises(InputError, match="several dams"):
        read("date,unit,level\n" + body)


def test_named_columns_repeat_and_decline(read, rows):
    text = "date,level,rain,A,B,left,right\n2019-04-20,28.61,1,9.8,10,1,1\n"
    columns = (("rainfall", "A"), ("rainfall", "b"), ("gates", "left"), ("gates", "right"))
    assert rows(read(text, columns=columns)) == RIGHT
    assert rows(read(text, columns=(("rainfall", ""),))) == [("2019-04-20", 28.61, None, None)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": (("depth", "level"),)}, "not a role"),
        ({"columns": (("gates", "doors"),)}, 'no column "doors"'),
        ({"level_unit": "furlong"}, "furlong"),
    ],
)
def test_a_wrong_option_is_named(read, options, cause):
    with pytest.raises(InputError, match=cause):
        read("date,level\n2019-04-20,5\n", **options)


def test_a_file_of_rain_alone_is_only_for_merging(read, rows):
    text = "date,rain\n2019-04-20,9.9\n"
    assert rows(read(text, need_level=False)) == [("2019-04-20", None, 9.9, None)]
    with pytest.raises(InputError, match="no water level column"):
        read(text)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Gate 1,Gate 2,Gate 3", "1,0,1"),
        ("Gate 1 (m),Gate 2 (m),Gate 3 (m)", "0.5,0,3"),
        ("Gate A,Gate B,Gate C", "Open,Closed,open"),
        ("Gate No. 1,Gate No. 2,Gate No. 3", "30,0,50"),
    ],
)
def test_gates_with_a_column_each_are_counted(read, header, cells):
    assert read(f"date,level,{header}\n2019-04-20,5,{cells}\n").days["gates"].tolist() == [2]


@pytest.mark.parametrize(
    ("header", "cells"), [("gate opening (m)", (1, 2)), ("gates", (0.5, 1.5)), ("gates", (400, 900))]
)
def test_an_opening_is_not_a_count(read, header, cells):
    text = f"date,level,{header}\n2019-04-20,5,{cells[0]}\n2019-04-21,5,{cells[1]}\n"
    export = read(text)
    assert export.days["gates"].isna().all()
    assert header in export.notes[0]
    with pytest.raises(InputError, match="not a count"):
        read(text, columns=(("gates", header),))


def test_a_unit_word_inside_a_place_name_is_no_unit(read, rows):
    export = read("date,Aras Kaki Bukit,rain_kaki_bukit,Rain Bar Harbor,rain_tasoh\n2020-01-01,29,3,6,12\n")
    assert rows(export) == [("2020-01-01", 29, 7, None)]
    assert rows(read("date,Aras air kaki\n2020-01-01,100\n"))[0][1] == 30.48


def test_a_rain_column_that_is_not_counted_is_named(read):
    assert read("date,level,rain,rain forecast\n2020-01-01,29,3,60\n").notes == (
        'Not counted as a rain station: "rain forecast".',
    )


def test_the_samples_rain_is_the_mean_of_all_six_stations():
    path = SAMPLE_DATA / "simulated_dam.csv"
    stations = pd.read_csv(path).filter(like="rain_")
    assert stations.shape[1] == 6
    assert read_days(path).days.rain.tolist() == pytest.approx(stations.mean(axis=1).tolist(), nan_ok=True)


@pytest.mark.parametrize("header", ["Gates closed", "Closed gates", "gates planned", "Compuertas cerradas"])
def test_gates_that_are_not_open_are_not_read_as_open(read, rows, header):
    export = read(f"date,level,rain,{header}\n2020-01-01,29,3,6\n")
    assert rows(export) == [("2020-01-01", 29, 3, None)] and header in export.notes[0]


def test_a_unit_under_the_table_counts(read, rows):
    export = read("date,level,rain\n2020-01-01,100,1\nNote: levels in feet; rain in inches\n")
    assert rows(export) == [("2020-01-01", 30.48, 25.4, None)]


@pytest.mark.parametrize("lost", [0, 1002])
def test_a_lost_last_sample_does_not_stand_for_the_day(read, lost):
    export = read("date,level\n" + "".join(f"2020-01-01 {h:02}:00,{lost if h == 23 else 100.2}\n" for h in range(24)))
    assert export.days[["level", "peak_level"]].to_numpy().tolist() == [[100.2, 100.2]]
    assert [finding.value for finding in export.findings] == [str(lost)]


def test_a_stray_word_among_a_tables_numbers_is_named(write):
    with pytest.raises(InputError, match='"x" holds numbers, but also "oops"'):
        read_table(write("x,y\n" + "".join(f"{n / 7},a\n" for n in range(40)) + "oops,b\n"))
