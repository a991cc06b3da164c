from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from damcbr.errors import InputError
from damcbr.telemetry.dates.stamps import read_stamps
from damcbr.telemetry.options import Ambiguity, ReadOptions
from tests.records import read_days


def file_of(*dates, header="date"):
    return f"{header};level\n" + "".join(f"{cell};28.5\n" for cell in dates)


def days_of(export):
    return [str(day.date()) for day in export.days.index]


SPELLINGS = """2019-04-20|2019/4/20|2019.04.20|2019. 4. 20.|20190420|20190420.0|20042019|04202019|20/04/2019|4/20/2019
20.4.19|20-04-2019|43575|43575.0|43575.75|2019042007|201904200700|20190420T070000|20190420T070000Z|1555743600
1555743600000|2019-04-20 24:00|2019-04-20 2400|2019-04-20T23:30:00-08:00|2019-04-20T00:30:00+0800
2019-04-20T07:00:00Z
2019-04-20 07:00:00.123+05:30|2019-04-20 07:00:00.5-03|2019-04-20 07:00 UTC+8|2019-04-20 07:00 WIB
20/04/2019 07.00
4/20/2019 12:00:00 AM|4/20/2019 7 pm|20/04/2019 07h30|07:00 20/04/2019|20 Apr 2019|20-APR-19|20Apr2019
20APR2019:07:00:00
April 20, 2019|Apr 20 19|2019-Apr-20|Saturday, 20th April 2019|Sat Apr 20 07:00:00 2019|20 de abril de 2019
20 avril 2019|20. April 2019|20 aprile 2019|20 Nisan 2019|20 апреля 2019 г.|20 เม.ย. 2562|20 เมษายน 2562|20 เม.ย. 62
20/04/2562|20 अप्रैल 2019|२०/०४/२०१९|2019年4月20日|2019年4月20日 7時|2019년 4월 20일|ngày 20 tháng 4 năm 2019
２０１９/０４/２０|'2019-04-20|2019–04–20|20 04 2019
H31.4.20|平成31年4月20日|108/04/20|民國108年4月20日|中華民國108年04月20日 07:00"""


@pytest.mark.parametrize("cell", SPELLINGS.replace("\n", "|").split("|"))
def test_spellings(read, cell):
    assert days_of(read(file_of(cell))) == ["2019-04-20"]


@pytest.mark.parametrize(
    "names",
    [
        "Januari Februari Mac April Mei Jun Julai Ogos September Oktober November Disember",
        "Jan Feb Maret Apr Mei Juni Juli Agustus Sep Okt Nov Des",
        "ene feb mar abr may jun jul ago sept oct nov dic",
        "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "gen feb mar apr mag giu lug ago set ott nov dic",
        "Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık",
        "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
        "ม.ค. ก.พ. มี.ค. เม.ย. พ.ค. มิ.ย. ก.ค. ส.ค. ก.ย. ต.ค. พ.ย. ธ.ค.",
        "जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्टूबर नवंबर दिसंबर",
    ],
)
def test_month_names(read, names):
    export = read(file_of(*(f"3 {name} 2019" for name in names.split())))
    assert days_of(export) == [f"2019-{month:02}-03" for month in range(1, 13)]


@given(
    st.dates(date(1900, 1, 1), date(2100, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%d %b %Y", "%Y%m%d", "%B %d, %Y"]),
    st.integers(2, 60),
)
def test_a_daily_series_is_read_back_in_any_format(first, form, count):
    days = [first + timedelta(step) for step in range(count)]
    stamps = read_stamps([day.strftime(form) for day in days], None)
    assert stamps.day.tolist() == [(day - date(1970, 1, 1)).days for day in days]


@pytest.mark.parametrize(
    ("cells", "order"),
    [
        (("01/05/2019", "02/05/2019"), "day-first"),
        (("5/1/2019", "5/2/2019"), "month-first"),
        (("19-05-01", "19-05-02"), None),
    ],
)
def test_the_order_that_makes_a_daily_series_wins(read, cells, order):
    export = read(file_of(*cells))
    assert (days_of(export), export.date_order) == (["2019-05-01", "2019-05-02"], order)


def test_true_ambiguity_is_a_question_that_can_be_answered(write):
    path = write(file_of("03/05/2019"))
    with pytest.raises(Ambiguity, match=r"readings\.csv.*03/05/2019.*date_order='day-first'") as asked:
        read_days(path)
    assert "--" not in asked.value.prompt
    assert days_of(read_days(path, ReadOptions().answer(asked.value, "month-first"))) == ["2019-03-05"]


def test_a_given_order_leaves_iso_dates_alone(read):
    export = read(file_of("2019-03-05"), date_order="day-first")
    assert (days_of(export), export.date_order) == (["2019-03-05"], None)


def test_days_that_a_spreadsheet_swapped_are_put_back(read):
    cells = [f"05/{day:02}/2019" for day in range(1, 13)] + [f"{day}/05/2019" for day in range(13, 32)]
    export = read(file_of(*cells))
    assert days_of(export) == [f"2019-05-{day:02}" for day in range(1, 32)]
    assert "swapped back" in export.notes[0]


def test_dates_in_both_orders_are_refused(read):
    with pytest.raises(InputError, match="mix day-first and month-first"):
        read(file_of("13/05/2019", "14/05/2019", "05/15/2019", "05/16/2019"))


@pytest.mark.parametrize("cell", ["20/04", "yesterday", "2019-02-30", "2019-04", "2019-04-20 25:00"])
def test_what_is_no_date_is_quoted(read, cell):
    with pytest.raises(InputError, match=f'"{cell}" on line 2'):
        read(file_of(cell))


@pytest.mark.parametrize("wrong", ["2019-04-31", "2091-04-21"])
def test_one_wrong_date_costs_one_row(read, wrong):
    export = read(file_of("2019-04-20", wrong, "2019-04-22"))
    assert days_of(export) == ["2019-04-20", "2019-04-22"]
    assert f'line 3: "{wrong}"' in export.notes[0]


@pytest.mark.parametrize(
    ("header", "early", "late"),
    [
        ("Date;Time", "2019-04-20;9:00", "2019-04-20;24:00"),
        ("Time;Date", "11:00 AM;20 Apr 2019", "1:00 PM;20 Apr 2019"),
        ("Tarikh;Masa", "20/04/2019;900", "20/04/2019;1300"),
        ("Date;Hour", "2019-04-20 00:00:00;9", "2019-04-20 00:00:00;13"),
        ("Date;Time (UTC)", "43575;09:00", "43575;13:00"),
        ("Año;Mes;Día;Hora", "2019;4;20;9", "2019;4;20;13"),
        ("Day;Month;Year;Hour;Minute", "20;Apr;2019;9;5", "20;Apr;2019;9;30"),
        ("time", "2019-04-20 12:30 AM", "2019-04-20 11:00 AM"),
        ("time", "2019/4/20 上午11:00", "2019/4/20 下午1:00"),
        ("time", "2019-04-20T02:30+02:00", "2019-04-20T02:00+01:00"),
    ],
)
def test_the_time_orders_the_rows_of_a_day(read, rows, header, early, late):
    assert rows(read(f"{header};level;rain\n{late};28.6;2\n{early};28.5;1\n")) == [("2019-04-20", 28.6, 3, None)]


def test_a_date_written_once_serves_the_hours_under_it(read, rows):
    export = read("date,time,level,rain\n2019-04-20,06:00,28.5,1\n,18:00,28.6,2\n,,,3\n")
    assert rows(export) == [("2019-04-20", 28.6, 3, None)]


def test_the_observation_date_wins_over_the_retrieval_date(read):
    assert days_of(read("Date retrieved,Observed,level\n2019-04-22,2019-04-20 08:00,28.5\n")) == ["2019-04-20"]


def test_two_different_date_columns_are_a_question(read):
    with pytest.raises(Ambiguity) as asked:
        read("Start date,End date,level\n2019-04-20,2019-04-21,28.5\n")
    assert (asked.value.option, asked.value.choices) == ("date", ("Start date", "End date"))


@pytest.mark.parametrize("last", ["2019-07-20 24:00", "20/07/2019", "2019-07-20T23:00-08:00"])
def test_another_spelling_far_down_a_column_of_iso_dates(read, last):
    cells = [str(date(2019, 7, 20) - timedelta(back)) for back in range(300, 0, -1)]
    assert days_of(read(file_of(*cells, last))) == [*cells, "2019-07-20"]
