import gzip
import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest

from damcbr.errors import InputError
from damcbr.present.text.sentences import text_of
from damcbr.telemetry.options import Ambiguity, ReadOptions
from damcbr.telemetry.reader import headers_of
from tests.records import read_days

HEADER = "date,level,rain,gates\n"
BODY = "2019-04-20,28.61,9.9,0\n2019-04-21,28.771,47.8,2\n"
PLAIN = HEADER + BODY
RIGHT = [("2019-04-20", 28.61, 9.9, 0), ("2019-04-21", 28.771, 47.8, 2)]

LAYOUTS = {
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", " | "),
    "spaces": PLAIN.replace(",", " "),
    "aligned": PLAIN.replace(",", "    ").replace("level", "water level"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": HEADER + '2019-04-20,"28,61","9,9",0\n2019-04-21,"28,771","47,8",2\n',
    "declared separator": "sep=;\n" + PLAIN.replace(",", ";"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "title": "Daily water level and rain, Upper dam\nExported,2019-05-01\nStation,12,Lat,4.5\n\n" + PLAIN,
    "padded title": "Water level,,,\n,,,\n" + PLAIN,
    "commented header": "# logger 7\n# " + PLAIN,
    "unit row": HEADER + ",m,mm,\n" + BODY,
    "group row": ",Readings,,Action\n" + PLAIN,
    "logger": '"TOA5","7","CR6","7","D"\n"TIMESTAMP","Lvl","Rain_Tot","Gates"\n"TS","m","mm",""\n"","Smp","Tot",""\n'
    + BODY,
    "totals and footer": PLAIN + ",,,\nTotal,,57.7,\nSource: the dam's office\n",
    "repeated header": PLAIN + PLAIN,
    "trailing separators": HEADER + BODY.replace("\n", ",\n"),
    "remarks left off": "date,level,rain,gates,remark\n" + BODY.replace(",0\n", ',0,"calm,\nclear"\n'),
    "cut off": PLAIN + "2019-04-22,28.",
    "zero padding": PLAIN + "\0" * 40,
    "markdown": "|date|level|rain|gates|\n|---|---|---|---|\n|2019-04-20|28.61|9.9|0|\n|2019-04-21|28.771|47.8|2|\n",
    "merged headers": "Date,Level,Rain,,Gates\n,,East,West,\n2019-04-20,28.61,9.8,10,0\n2019-04-21,28.771,47.8,,2\n",
    "grouped rain": ",,Rain,,\nDate,Level,East,West,Gates\n2019-04-20,28.61,9.8,10,0\n2019-04-21,28.771,47.8,,2\n",
    "grouped levels": ",Reservoir,Tailwater,,\n"
    "Date,Level,Level,Rain,Gates\n2019-04-20,28.61,3,9.9,0\n2019-04-21,28.771,3,47.8,2\n",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(read, rows, text):
    assert rows(read(text)) == RIGHT


@pytest.mark.parametrize("repeats", [1, 500])
@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("utf-8-sig", "Ngày,Mực nước,Lượng mưa,Số cửa"),
        ("utf-16", "Date,Level,Rain,Gates"),
        ("utf-16-le", "Date,Level,Rain,Gates"),
        ("cp1252", "Data,Nível (m),Precipitação (mm),Comportas"),
        ("cp1252", "Datum,Stauhöhe,Niederschlag,Schütze"),
        ("cp1252", "Date,Niveau,Précipitations,Vannes"),
        ("cp1251", "Дата,Уровень воды,Осадки,Затворы"),
        ("cp932", "日付,貯水位,雨量,ゲート数"),
        ("gbk", "日期,库水位,降雨量,闸门数"),
        ("cp950", "日期,水位,雨量,閘門數"),
    ],
)
def test_encodings(read, rows, encoding, header, repeats):
    assert rows(read(f"{header}\n{BODY * repeats}", encoding=encoding)) == RIGHT


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("gbk", "日期,水位,雨量,gates"),
        ("cp1254", "Tarih,Su seviyesi,Yağış,gates"),
        ("cp874", "วันที่,ระดับน้ำ,ฝน,gates"),
        ("cp1251", "date,level,Осадки,gates"),
    ],
)
def test_a_code_page_that_is_guessed_wrongly_is_named_and_can_be_given(read, write, rows, encoding, header):
    content = f"{header}\n{BODY}".encode(encoding)
    try:
        said = " ".join(text_of(notice) for notice in read(content).notices)
    except Ambiguity as question:
        said = question.prompt
    assert "encoding" in said
    assert rows(read_days(write(content), ReadOptions(encoding=encoding))) == RIGHT


@pytest.mark.parametrize("encoding", ["klingon", "hex", "utf-16"])
def test_an_encoding_that_cannot_be_meant_is_refused(write, encoding):
    with pytest.raises(InputError, match=encoding):
        read_days(write(PLAIN), ReadOptions(encoding=encoding))


@pytest.mark.parametrize("name", ["São João", "Três Marias", "Peñitas", "Möhne", "Génissiat"])
def test_a_name_in_the_western_code_page_keeps_its_accents(write, name):
    path = write(f"date,level,dam\n2019-04-20,5,{name}\n", "cp1252")
    assert read_days(path, ReadOptions(encoding="cp1252")).dam == name


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_the_first_accent_may_come_after_megabytes(read, encoding):
    blank = f"2019-04-20,5,,{'x' * 1000}\n" * 2100
    assert read(f"date,level,dam,note\n{blank}2019-04-21,5,Três,\n", encoding=encoding).dam == "Três"


@pytest.mark.parametrize("header", ["Lượng mưa", "雨量", "降雨量", "강수량"])
def test_no_part_of_the_word_for_rainfall_is_taken_for_a_station(read, header):
    assert read(PLAIN).observations.keys() == read(f"date,level,{header},gates\n{BODY}").observations.keys()


def test_a_header_too_far_down_is_named_as_the_cause(read):
    with pytest.raises(InputError, match="first 200 lines"):
        read("# note\n" * 250 + PLAIN)


def test_gzip(read, rows):
    assert rows(read(gzip.compress(PLAIN.encode()))) == RIGHT


def test_skipped_rows_are_noted_by_line(read):
    assert read("Title\n" + PLAIN + "Total,,57.7,\n").notes == ("Skipped line 5: no date.",)


@pytest.mark.parametrize("row", ["2019-04-22,28.7,2\n", "2019-04-22,28,7,0.0,2\n", "2019-04-22,28,7,0.0,\n"])
def test_a_row_of_another_width_is_never_shifted(read, row):
    with pytest.raises(InputError, match=r"line 4 has [35]"):
        read(PLAIN + row + BODY)


def test_rows_that_are_all_wider_than_the_header_are_refused(read):
    with pytest.raises(InputError, match="line 1 has 4, line 2 has 6"):
        read(PLAIN.replace(".", ","))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (HEADER, "no rows"),
        (bytes(range(256)) * 9, "binary"),
        (b"%PDF-1.7\n", "PDF"),
        ("<html><body>Not found</body></html>", "web page"),
        ('{"level": 28.5}', "JSON"),
        ("Dear colleague\nthe readings follow tomorrow\n", "no rows"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-12], "damaged"),
        (b"PK\x03\x04 and no more", "damaged"),
        (HEADER + '2019-04-19,"28.6,0,0\n' + BODY, "quotation mark"),
        ("date,level\n2019-04-20,\n", "empty"),
        ("date,level\n2019-04-20,high\n", "high"),
        ("date,level\n1700-01-01,5\n2100-01-01,5\n", "300 years"),
        ("a," * 3000 + "\n", "2,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_file_is_named_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=rf"readings\.csv: .*({cause})"):
        read(content)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        read_days(tmp_path / "none.csv")
    with pytest.raises(InputError, match="folder"):
        read_days(tmp_path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_size_limit_also_holds_after_unpacking(read, monkeypatch, pack):
    monkeypatch.setattr("damcbr.telemetry.files.source.MAX_BYTES", 5000)
    with pytest.raises(InputError, match="limit"):
        read(pack((PLAIN * 200).encode()))


def test_the_row_limit(read, monkeypatch):
    monkeypatch.setattr("damcbr.telemetry.files.grid.MAX_ROWS", 3)
    with pytest.raises(InputError, match="limit of 3 rows"):
        read(PLAIN + BODY)


def test_a_file_without_a_header_is_read_once_its_columns_are_named(write, rows):
    path = write(BODY)
    assert headers_of(path) == ("column 1", "column 2", "column 3", "column 4")
    columns = tuple(zip(("water_level", "rainfall", "gates"), headers_of(path)[1:], strict=True))
    assert rows(read_days(path, ReadOptions(columns=columns))) == RIGHT


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    book.save(path / "book.xlsx")
    return path / "book.xlsx"


SHEET = [
    ["Daily record"],
    [],
    ["Date", "Time", "Level\n(m)", "Rain", "Gates"],
    [date(2019, 4, 20), time(7), 28.61, "9,9", "Closed"],
    [datetime(2019, 4, 21), time(7), 28.771, 47.8, 2],
]


def test_the_one_sheet_with_values_is_read(tmp_path, rows):
    assert rows(read_days(workbook(tmp_path, About=[["Kept by the office"]], Daily=SHEET))) == RIGHT


def test_several_sheets_are_a_question(tmp_path, rows):
    path = workbook(tmp_path, Upper=SHEET[:4], Lower=SHEET)
    with pytest.raises(Ambiguity) as asked:
        read_days(path)
    assert asked.value.choices == ("Upper", "Lower")
    assert rows(read_days(path, ReadOptions().answer(asked.value, "Lower"))) == RIGHT


def test_a_stray_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZ40000"] = "date", "x"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="ZZ40000"):
        read_days(tmp_path / "book.xlsx")


def test_an_empty_formatted_cell_far_below_is_no_reason_to_refuse(tmp_path, rows):
    book = openpyxl.Workbook()
    book.active.append(["date", "level"])
    book.active.append(["2019-04-20", 28.61])
    book.active["AZ1048576"].number_format = "0.00"
    book.save(tmp_path / "book.xlsx")
    assert rows(read_days(tmp_path / "book.xlsx")) == [("2019-04-20", 28.61, None, None)]


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_a_sheets_numbers_stay_numbers_beside_a_text_cell(read_sheet, decimal):
    table = [["date", "level"], ["2019-04-20", 29.345], ["2019-04-21", "29,41"], ["2019-04-22", 29.425]]
    assert read_sheet(table, decimal=decimal).days["level"].tolist() == [29.345, 29.41, 29.425]


def test_an_archive_is_not_a_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "files.zip", "w") as archive:
        archive.writestr("readings.csv", PLAIN)
    with pytest.raises(InputError, match="archive"):
        read_days(tmp_path / "files.zip")
