from datetime import date, timedelta

import numpy as np
import pytest

from damcbr.app.intake import imports, readings
from damcbr.app.intake.doubts import Doubt
from damcbr.app.project import projects, settings
from damcbr.app.shift import logbook
from damcbr.errors import InputError
from damcbr.notices import Code
from damcbr.telemetry.options import Ambiguity
from tests.desk import DAYS, HEAD, SECOND, Desk, hours
from tests.results import day_counts, gives, sentence


def test_the_same_file_twice_changes_nothing(desk):
    before = desk.path.read_bytes()
    assert day_counts(desk.bring(HEAD + DAYS).summary) == {"same": 3}
    assert desk.path.read_bytes() == before


def test_a_changed_value_keeps_the_old_one_and_can_be_undone(desk):
    done = desk.bring(HEAD + DAYS.replace("29.1", "29.12") + "2020-03-04,29,0,0\n")
    assert day_counts(done.summary) == {"new": 1, "same": 2, "changed": 1}
    assert desk.on(SECOND) == [29.12, 20, 2]
    assert [given.value for given in readings.history_of(desk.dam, SECOND) if given.key.quantity == "level"] == [
        29.1,
        29.12,
    ]
    imports.undo_last_import(desk.dam, "day shift")
    assert (desk.on(SECOND), desk.dam.record.last_day) == ([29.1, 20, 2], date(2020, 3, 3))
    imports.undo_last_import(desk.dam, "day shift")
    assert desk.dam.is_empty
    desk.bring(HEAD + DAYS)
    assert desk.on(SECOND) == [29.1, 20, 2]


def test_one_row_or_only_rain_merges_and_a_blank_erases_nothing(desk):
    desk.bring("date,level\n2020-03-04,29.07\n")
    desk.bring("date,rain\n2020-03-02,\n2020-03-04,12\n")
    np.testing.assert_equal([desk.on(SECOND), desk.on("2020-03-04")], [[29.1, 20, 2], [29.07, 12, np.nan]])


def test_a_new_project_asks_for_levels_and_a_failed_import_leaves_no_file(tmp_path):
    with pytest.raises(Ambiguity, match="level"):
        Desk(tmp_path).bring("date,rain,H\n2020-03-04,12,29.1\n")
    assert not Desk(tmp_path).path.exists()
    assert "no water level yet" in " ".join(Desk(tmp_path).bring("date,rain\n2020-03-04,12\n").details)


def test_columns_and_date_order_are_remembered(desk):
    with pytest.raises(Ambiguity):
        desk.bring("when,level,B\n04/03/2020,29.06,7\n")
    desk.bring("when,level,B\n04/03/2020,29.06,7\n", columns=(("rainfall", "B"),), date_order="day-first")
    desk.bring("when,level,B\n05/03/2020,29.08,9\n")
    assert desk.on("2020-03-05")[:2] == [29.08, 9]


def test_another_dams_file_needs_confirmation(desk):
    settings.change_settings(desk.dam, {"name": "Upper Dam"}, "day shift")
    desk.bring("date,level,dam\n2020-03-04,29.06,UPPER\n")
    for text, words in (
        ("date,level,dam\n2020-03-05,29,Lower\n", '"Lower"'),
        ("date,level\n2020-03-05,112\n", "near 112.00 m"),
    ):
        with pytest.raises(InputError, match=words):
            desk.bring(text)
    assert desk.dam.record.last_day == date(2020, 3, 4)
    desk.bring("date,level,dam\n2020-03-05,29,Lower\n", confirmed=True)
    assert desk.dam.record.last_day == date(2020, 3, 5)


def test_the_sample_never_mixes_with_real_data(desk, tmp_path):
    sample = projects.open_sample(tmp_path)
    for project, file in ((sample.path, tmp_path / "in.csv"), (desk.path, projects.SAMPLE_FILE)):
        with pytest.raises(InputError, match="never mixes"):
            imports.preview(project, [file])


def test_an_import_never_overrides_a_decision_and_says_so(desk):
    desk.dam.record_move(SECOND, gates=4, operator="day shift", reason="forecast")
    done = desk.bring(HEAD + "2020-03-02,29.1,20,6\n")
    assert sentence(Code.DECISION_KEPT, day=SECOND, filed=6, gates=4) in done.details
    assert desk.on(SECOND)[2] == 4
    assert [precedent.gates for precedent in desk.dam.advise().facts.precedents if precedent.date == SECOND] == [4]


def test_a_correction_outlasts_a_file_that_repeats_the_mistake(desk):
    readings.type_reading(desk.dam, SECOND, None, {"level": 29.08, "rain": np.nan}, "day shift", replace=True)
    desk.bring(HEAD + DAYS + "2020-03-04,29,0,0\n")
    np.testing.assert_equal(desk.on(SECOND), [29.08, np.nan, 2])


def test_a_value_set_aside_by_the_reader_is_reported_until_it_is_given(desk):
    desk.bring(HEAD + "2020-03-04,29.0,oops,0\n2020-03-05,29.0,1,0\n2020-03-06,29.0,2,0\n")
    assert [finding.value for finding in desk.dam.record.readings.findings] == ["oops"]
    readings.type_reading(desk.dam, date(2020, 3, 4), None, {"rain": 3}, "day shift")
    assert desk.dam.record.readings.findings == ()


def test_a_check_can_be_overruled_and_restored(tmp_path, dam_file):
    desk, day = Desk(tmp_path), date(2021, 1, 1)
    desk.bring(dam_file.read_text())
    with pytest.raises(Doubt):
        readings.type_reading(desk.dam, day, None, {"level": 292.0}, "day shift")
    desk.bring("date,level,rain\n2021-01-01,292,0\n", confirmed=True)
    assert np.isnan(desk.on(day)[0])
    finding = next(found for found in desk.dam.record.readings.findings if found.day == day)
    readings.overrule(desk.dam, finding, "day shift", "new datum")
    assert desk.on(day)[0] == 292
    readings.restore_check(desk.dam, day, "level", "day shift")
    assert np.isnan(desk.on(day)[0])
    assert logbook.log_table(desk.dam).kind.tolist() == ["check overruled", "check restored"]


def test_two_copies_keep_each_others_settings(desk):
    one, other = desk.dam, desk.dam
    settings.change_settings(one, {"danger_level": 30.0}, "day shift")
    settings.change_settings(other, {"gate_count": 6}, "night shift")
    assert (desk.dam.settings.danger_level, desk.dam.settings.gate_count) == (30, 6)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    ("runs", "level", "rain", "part_day"),
    [
        ([(0, 11), (12, 23)], 29.23, 24, 0),
        ([(12, 23), (0, 11)], 29.23, 24, 0),
        ([(-16, 7), (8, 31), (32, 55)], 29.23, 24, 0),
        ([(7, 7), (12, 19)], 29.19, 9, 1),
        ([(12, 19), (20, 20)], 29.2, 9, 1),
        ([(0, 7), (0, 11), (0, 5)], 29.11, 12, 1),
        ([(0, 23), (3, 9)], 29.23, 24, 0),
        ([(0, 9), (5, 17)], 29.17, 18, 1),
    ],
)
def test_parts_of_a_day_give_the_last_level_and_the_summed_rain(desk, together, runs, level, rain, part_day):
    files = [desk.folder / f"part{number}.csv" for number in range(len(runs))]
    for file, run in zip(files, runs, strict=True):
        file.write_text(hours(*run, day=6))
    for batch in [files] * 2 if together else [[file] for file in files * 2]:
        imports.carry_out(imports.preview(desk.path, batch), "day shift")
    day = desk.dam.record.days.loc["2020-03-06"]
    assert (day.level, day.peak_level, day.rain, day.part_rain) == (level, level, rain, part_day)


def test_a_days_rain_is_not_replaced_by_part_of_it_but_the_level_moves_on(desk):
    desk.bring("date,rain\n2020-03-04,40\n")
    desk.bring(hours(0, 11))
    desk.bring(hours(12, 20))
    assert desk.on("2020-03-04") == [29.2, 40, 0]


def test_an_older_file_sent_again_is_called_outdated(desk):
    desk.bring(HEAD + "2020-03-02,29.12,20,2\n")
    assert day_counts(desk.bring(HEAD + DAYS).summary) == {"same": 2, "outdated": 1}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("date,level\n2220-03-04,29\n", "in the future"),
        ("date,level\n2020-03-03,30.5\n", "differ by 1.45 m"),
        ("date,rain\n2020-03-02,508\n", "25.4 times"),
        ("date,rain\n2020-03-05,2\n", "names no rain station"),
    ],
)
def test_what_does_not_fit_needs_confirmation(desk, text, words):
    desk.bring("date,rain_a,rain_b\n2020-03-05,100,0\n")
    with pytest.raises(InputError, match=words):
        desk.bring(text)


def test_rows_that_run_on_past_tomorrow_need_confirmation(desk):
    days = [date.today() + timedelta(days=ahead) for ahead in range(-1, 5)]
    with pytest.raises(InputError, match="in the future"):
        desk.bring("date,level\n" + "".join(f"{day},29\n" for day in days))


def test_undoing_an_import_forgets_its_choices(desk):
    two_dams = "date,level,dam\n2020-03-04,29,Upper\n2020-03-04,29.2,Lower\n"
    desk.bring(two_dams, dam="Lower")
    imports.undo_last_import(desk.dam, "day shift")
    with pytest.raises(Ambiguity):
        desk.bring(two_dams)


def test_the_preview_says_which_unit_was_assumed(desk):
    assert any(
        gives(line, '"outflow"', "m³/s", "assumed") for line in desk.bring("date,outflow\n2020-03-04,4\n").details
    )


def test_a_project_in_inches_asks_about_rain_with_no_unit(desk):
    settings.change_settings(desk.dam, {"rain_unit": "in"}, "day shift")
    with pytest.raises(Ambiguity, match="inches"):
        desk.bring("date,rain\n2020-03-04,4\n")


def test_an_overruled_check_covers_only_the_value_that_was_seen(desk):
    readings.type_reading(desk.dam, date(2020, 3, 4), None, {"level": 45.0}, "day shift", despite_doubts=True)
    assert desk.on("2020-03-04")[0] == 45
    desk.bring("date,level\n2020-03-04,1789\n", confirmed=True, keep_typed=False)
    assert np.isnan(desk.on("2020-03-04")[0])


def test_a_day_typed_by_mistake_goes_when_it_is_cleared(desk):
    for rain in (5.0, np.nan):
        readings.type_reading(desk.dam, date(2020, 12, 4), None, {"rain": rain}, "day shift", replace=True)
    assert desk.dam.record.last_day == date(2020, 3, 3)


def test_advice_in_a_flood_says_that_more_gates_are_open_already(desk):
    desk.bring(HEAD + "2020-03-04,29.3,30,6\n")
    morning, now = desk.dam.advise(desk.dam.record.last_day), desk.dam.advise()
    assert any(text.startswith("6 gates open already") for text in morning.warnings)
    assert now.gates >= now.gates_now == 6
