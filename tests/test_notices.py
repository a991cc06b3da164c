"""Each notice has its words, and each warning reaches every interface."""

import json
import re
from pathlib import Path

import pytest
from pypdf import PdfReader

from damcbr import InputError, open_dam
from damcbr.app.intake import imports
from damcbr.app.studies import scenarios
from damcbr.dam.studies.scenario import Scenario
from damcbr.notices import Code
from damcbr.present.text.messages import MESSAGES
from damcbr.telemetry.typed import parse_number, parse_numbers, parse_time
from tests.results import all_trials

PACKAGE = Path(__file__).parents[1] / "damcbr"


def test_every_code_has_a_sentence_and_is_raised_somewhere():
    raising = (path for path in PACKAGE.rglob("*.py") if "messages" not in path.with_suffix("").parts)
    used = {name for path in raising for name in re.findall(r"\bCode\.(\w+)", path.read_text("utf-8"))}
    assert set(MESSAGES) == set(Code)
    assert {code.name for code in Code} == used


def test_the_command_the_json_and_the_report_give_the_same_warnings(damcbr, dam_file, tmp_path):
    dam_file.write_text(
        dam_file.read_text() + "2021-02-30,29" + "," * (dam_file.read_text().partition("\n")[0].count(",") - 1) + "\n"
    )
    done = damcbr("advise", dam_file, "--json", "--set", "alert_level=-90")
    found = json.loads(done.stdout)
    assert found["warnings"] == re.findall("Warning: (.*)", done.stderr)
    assert {"old-readings", "not-a-date", "far-stage"} <= {notice["code"] for notice in found["notices"]}
    damcbr("report", dam_file, "--output", "shift.pdf", "--set", "alert_level=-90")
    printed = "".join("".join(page.extract_text() for page in PdfReader(tmp_path / "shift.pdf").pages).split())
    assert all("".join(text.split()) in printed for text in found["warnings"])


def test_a_notice_is_worded_in_the_dams_units(tmp_path):
    (path := tmp_path / "dam.csv").write_text("date,level,rain\n2020-01-01,30.48,0\n2020-01-02,60.96,0\n")
    assert any(
        "100.00 ft above the last good level" in text for text in open_dam(path, level_unit="ft").advise().warnings
    )


def test_comparing_saved_scenarios_keeps_each_ones_warnings(dam_file, tmp_path):
    imports.carry_out(imports.preview(path := tmp_path / "dam.damcbr", [dam_file]), "day shift")
    hopeless = Scenario(open_dam(path).record.last_day, (200.0,), keep_under=20.0)
    scenarios.save_scenario(open_dam(path), "Hopeless", hopeless)
    dam = open_dam(path, gate_discharge=10, pool_area=13.3)
    (warning,) = (text for text in all_trials(dam, hopeless).warnings if "under 20.00 m" in text)
    assert warning == '"Least release": ' + scenarios.compare_saved(dam, ["Hopeless"]).warnings[0]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("80, 120", [80, 120]),
        ("70,20,0", [70, 20, 0]),
        ("12.5,30", [12.5, 30]),
        ("12,5; 30", [12.5, 30]),
        ("12,5 30,5", [12.5, 30.5]),
        ("12,5\n30\n", [12.5, 30]),
        ("12,5;", [12.5]),
        ("", []),
    ],
)
def test_a_list_reads_its_numbers_as_a_field_does(text, numbers):
    assert parse_numbers(text, "Rain") == numbers


@pytest.mark.parametrize("text", ["12,5", "80,120, 30", "80,120 30"])
def test_a_comma_that_may_be_either_is_a_question_in_a_list(text):
    assert parse_number("12,5") == 12.5
    with pytest.raises(InputError, match="may mark decimals or part two values"):
        parse_numbers(text, "Rain")


def test_typed_times():
    assert {str(parse_time(text)) for text in ("8:30", "0830", "830", "08.30", " 8h30 ")} == {"08:30:00"}
    with pytest.raises(InputError, match="not a time"):
        parse_time("25:00")
