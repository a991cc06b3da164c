import re
import string
import subprocess
import sys
from datetime import date, time, timedelta
from functools import partial

import pytest
from pypdf import PdfReader

import damcbr as library
from damcbr.app.intake import forecasts, imports, readings
from damcbr.app.output.exports import csv_text
from damcbr.app.project import settings
from damcbr.app.shift import decisions, logbook
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.present.intake.readings import readings_table
from damcbr.present.shift.advice_tables import precedent_table, similar_days_table
from damcbr.present.text import catalogues, language
from damcbr.present.text.formats import Units, day_text, gates_text, name_text


@pytest.fixture(scope="module")
def template():
    return catalogues.template()


@pytest.mark.parametrize("code", catalogues.TRANSLATED)
def test_each_catalogue_matches_the_source(template, code):
    assert catalogues.faults(catalogues.read(code), template) == [], "Run: python -m damcbr.present.text.catalogues"


def test_each_kind_of_fault_is_found(template):
    catalogue = catalogues.read("vi")
    catalogue.delete("Close all gates")
    catalogue.add("Long gone", "x")
    catalogue["Keep all gates shut"].flags.add("fuzzy")
    catalogue["Open {gates}"].string = "Mở {gate}"
    assert set(catalogues.faults(catalogue, template)) == {
        "missing: Close all gates",
        "stale: Long gone",
        "fuzzy: Keep all gates shut",
        "placeholders: Open {gates}",
    }


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("en", ["1,400 m³/s", "29.42 m", "9 Aug 2024", "1 gate"]),
        ("ms", ["1,400 m³/s", "29.42 m", "9 Ogo 2024", "1 pintu"]),
        ("vi", ["1.400 m³/s", "29,42 m", "9 thg 8, 2024", "1 cửa xả"]),
    ],
)
def test_numbers_and_dates_are_the_languages_own(code, texts):
    with language.speaking(code):
        assert [Units().flow(1400), Units().level(29.42), day_text(date(2024, 8, 9)), gates_text(1)] == texts
        assert name_text("Today") == "Today"  # a station may be called anything


def test_what_is_stored_and_exported_is_the_same_in_every_language(tmp_path, dam_file, set_clock):
    def shift(code):
        language.choose(code)
        imports.carry_out(imports.preview(path := tmp_path / f"{code}.damcbr", [dam_file]), "Lan")
        settings.change_settings(dam := library.open_dam(path), {"safe_flow": 1400.5}, "Lan")
        day = dam.record.last_day
        readings.type_reading(library.open_dam(path), day, None, {"rain": 12.5}, "Lan", despite_doubts=True)
        release = StatedRelease(gates=2, outflow=1500)
        decisions.record_move(library.open_dam(path), day, time(9), release, "Lan", despite_doubts=True)
        advice = (dam := library.open_dam(path)).advise()
        tables = [
            readings_table(dam.record.readings, dam.units, "river").sorted_by(1, ascending=False),
            similar_days_table(advice.facts, dam.units),
            precedent_table(advice.facts, dam.units),
            logbook.log_view(dam),
        ]
        exports = [csv_text(table.for_export()) for table in tables]
        kept = exports, advice.as_json(), decisions.logged_advice(dam, day).words, [t.values.shape for t in tables]
        return kept, advice.headline, [table.rows(1)[0] for table in tables]

    kept, headline, headers = shift("en")
    for code in catalogues.TRANSLATED:
        other = shift(code)
        assert other[0] == kept
        assert other[1] != headline
        assert all(shown != english for shown, english in zip(other[2], headers, strict=True))


def test_the_command_writes_the_report_in_the_language(damcbr, dam_file, tmp_path):
    damcbr("report", dam_file, "--output", "ca.pdf", "--language", "vi")
    text = " ".join(PdfReader(tmp_path / "ca.pdf").pages[0].extract_text().split())
    assert all(words in text for words in ("Giao ca", "Số cửa đang mở", "31 thg 12, 2020", "mô hình AI"))


def test_a_review_and_a_storm_show_the_languages_own_numbers_and_export_english(dam_file, tmp_path):
    dam = library.open_dam(dam_file, danger_level=30.5, pool_area=13.3, gate_discharge=10)
    review, storm = dam.review(policies=()), dam.whatif(rain=[20], gates=[1])

    def tables():
        return review.figures_table(), storm.plan_table()

    english = tables()
    with language.speaking("vi"):
        for shown, table in zip(tables(), english, strict=True):
            assert shown.rows()[1][1] == table.rows()[1][1].replace(".", ",") and shown.rows()[0] != table.rows()[0]
            assert csv_text(shown.for_export()) == csv_text(table.for_export())
        review.save(tmp_path / "lũ.pdf")
    text = " ".join(PdfReader(tmp_path / "lũ.pdf").pages[0].extract_text().split())
    assert "Báo cáo trận lũ" in text and f"{english[0].rows()[1][1].replace('.', ',')} m" in text


def test_english_never_loads_babel():
    code = "import sys, damcbr.cli, damcbr.app.dam; sys.exit('babel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_no_catalogue_holds_the_sentences_of_another():
    malay, vietnamese = ({each.id: each.string for each in catalogues.read(code)} for code in ("ms", "vi"))
    assert [text for text in malay if " " in text and malay[text] == vietnamese[text] != text] == []


def test_the_log_is_retold_in_the_language_and_stays_english(tmp_path, dam_file, set_clock):
    imports.carry_out(imports.preview(path := tmp_path / "river.damcbr", [dam_file]), "Lan")
    opened, day = partial(library.open_dam, path), set_clock.time.date()
    with language.speaking("vi"):
        settings.change_settings(opened(), {"safe_flow": 1400.5, "warning_list": "Lan|4|30"}, "Lan")
        readings.type_reading(opened(), day, time(8), {"rain": 12.5}, "Lan", despite_doubts=True)
        forecasts.type_forecast(opened(), set_clock.time, {"rain_forecast": [1.5] * 30}, "Lan", timedelta(hours=1))
        readings.leave_out(opened(), day - timedelta(9), True, "Lan")
        opened().record_warning(opened().downstream_warning(day, "10:00", gates=2, told="Lan"), "Lan")
        opened().record_move(day, "08:30", gates=2, outflow=1500, operator="Lan", despite_doubts=True)
        decisions.withdraw_move(dam := opened(), dam.moves[-1], "Lan")
        opened().hand_over(outgoing="Lan", incoming="Minh").record()
        shown = logbook.log_view(dam := opened())
    stored, retold = [entry.summary for entry in dam.log], shown.values.iloc[::-1, 3].tolist()
    assert len(stored) == 8 and shown.for_export().Summary.tolist() == stored[::-1]
    stored = [summary.partition("Message:")[0] for summary in stored]  # which is kept as it was passed on
    assert all(set(summary) <= {*string.printable, *"³→"} for summary in stored)
    english = {word for summary in stored for word in re.findall(r"\b[a-z]{3,}\b", summary)}
    assert english.isdisjoint(word for text in retold for word in text.split())
    assert "1400,5" in retold[0] and "12,5" in retold[1] and "1.500" in retold[5]


def test_all_floods_are_shown_in_the_language_and_exported_in_english(dam_file, tmp_path):
    floods = library.open_dam(dam_file, danger_level=30.5, pool_area=13.3, gate_discharge=10).floods()
    english = floods.flood_table(), floods.summary_table()
    floods.save(tmp_path / "en.csv")
    with language.speaking("vi"):
        for shown, table in zip((floods.flood_table(), floods.summary_table()), english, strict=True):
            assert set(shown.rows()[0]).isdisjoint(table.rows()[0]) and shown.values.shape == table.values.shape
            assert csv_text(shown.for_export()) == csv_text(table.for_export())
        floods.save(tmp_path / "vi.csv")
    assert (tmp_path / "vi.csv").read_bytes() == (tmp_path / "en.csv").read_bytes()
