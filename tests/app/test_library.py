"""The Python API."""

import json
import re
import subprocess
import sys
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

import damcbr
from damcbr.dam.setting_values import typed_form
from damcbr.dam.settings import HOLDS


@pytest.fixture
def frame(dam_file):
    return pd.read_csv(dam_file, parse_dates=["date"])


def test_importing_damcbr_loads_nothing_heavy():
    code = "import damcbr, sys; damcbr.InputError; print({'pandas', 'numpy', 'PySide6'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


FRAMES = {
    "a date column": lambda frame: frame,
    "dates as text": lambda frame: frame.astype({"date": str}),
    "Python's dates": lambda frame: frame.assign(date=frame.date.dt.date),
    "the index": lambda frame: frame.set_index("date"),
    "an index with no name, newest first": lambda frame: frame.set_index("date").rename_axis(None).iloc[::-1],
    "a time zone": lambda frame: frame.set_index("date").tz_localize("Asia/Manila"),
    "periods": lambda frame: frame.set_index("date").to_period("D"),
    "nullable numbers": lambda frame: frame.convert_dtypes(),
}


@pytest.mark.parametrize("form", FRAMES)
def test_a_dataframe_reads_as_its_file_does_and_is_never_changed(dam_file, frame, form):
    given = FRAMES[form](frame)
    before = given.copy()
    pd.testing.assert_frame_equal(damcbr.open_dam(given).readings, damcbr.open_dam(str(dam_file)).readings)
    pd.testing.assert_frame_equal(given, before)


def test_a_later_change_to_the_frame_does_not_reach_the_dam(frame):
    dam = damcbr.open_dam(frame)
    frame.loc[:, "water_level"] = 0.0
    assert (
        dam.readings.water_level.min() > 20 and dam.observations().query("quantity == 'water_level'").value.min() > 20
    )


def test_observations_are_as_given_and_readings_have_every_quantity():
    columns = {
        "water_level": [5, 290],
        "outflow": 2,
        "spill": 1,
        "gate_opening": 0.5,
        "storage_hm3": 7,
        "rain_a": [1, 3],
    }
    dam = damcbr.open_dam(pd.DataFrame(columns, pd.to_datetime(["2020-01-01 08:00", "2020-01-02 08:30"])))
    assert list(dam.readings) == [
        "water_level",
        "rainfall",
        "gates",
        "outflow",
        "spill",
        "gate_opening",
        "storage",
        "rain_a",
    ]
    assert dam.readings.water_level.isna().tolist() == [False, True]
    last = dam.observations().query("time > '2020-01-02 08:29'").set_index("quantity")
    assert (last.value["water_level"], last.series["rainfall"], last.value["storage"]) == (290, "rain_a", 7)


@pytest.mark.parametrize(
    "day",
    [
        "2020-11-02",
        date(2020, 11, 2),
        datetime(2020, 11, 2, 9),
        pd.Timestamp("2020-11-02"),
        np.datetime64("2020-11-02T00", "ns"),
    ],
)
def test_any_type_of_date(dam_file, day):
    assert damcbr.open_dam(dam_file).advise(day).date == date(2020, 11, 2)


def test_results_have_an_attribute_for_each_key_and_show_and_plot_themselves(dam_file):
    dam = damcbr.open_dam(dam_file, name="<b>Upper</b>", gate_discharge=10, pool_area=13.3)
    advice, storm = dam.advise(), dam.whatif("2020-11-01", rain=np.array([80, 120]), gates=[2, 4])
    replay = dam.replay("2020-11-01", date(2020, 11, 3), policy="hindsight")
    comparison = damcbr.compare([dam, dam_file], indexes=["exact"], models="paper")
    for result in (advice, storm, replay):
        assert [
            key for key in json.loads(json.dumps(result.as_json(), allow_nan=False)) if not hasattr(result, key)
        ] == []
    assert advice.precedents.weight.sum() == pytest.approx(1)
    assert storm.days.loc["2020-11-03", ["rain", "gates"]].tolist() == [120, 4]
    assert comparison.summary.dam.tolist() == ["<b>Upper</b>"] * 2 + ["river"] * 2
    for result in (dam, advice, storm, replay, comparison):
        assert "<b>Upper</b>" in repr(result) and "&lt;b&gt;Upper" in result._repr_html_()
        assert result.plot()._repr_png_().startswith(b"\x89PNG")


def test_the_backtests_are_by_date_and_equal_the_advice(dam_file):
    dam = damcbr.open_dam(dam_file)
    advice, row = dam.advise("2020-11-02"), dam.backtest().loc["2020-11-02"]
    assert (row.recommended, row.status) == (advice.gates, advice.status)
    assert dam.backtest_levels().loc["2020-11-02"].lead.tolist() == [1, 2, 3]


def test_keywords_also_say_how_to_read_a_file(tmp_path):
    (path := tmp_path / "odd.csv").write_text("date,H,A,B\n03/05/2019,100,1,3\n")
    with pytest.raises(damcbr.InputError, match=re.escape("columns={'water_level': 'H'}")):
        damcbr.open_dam(path)
    columns = {"water_level": "H", "rainfall": ["A", "B"]}
    dam = damcbr.open_dam(path, columns=columns, date_order="day-first", file_level_unit="ft", file_rain_unit="mm")
    assert dam.readings.loc["2019-05-03", ["water_level", "rainfall"]].tolist() == [30.48, 2]


SETTINGS = {
    "gate_count": ("6", 6),
    "settings_in_use": ("4,0,2", (0, 2, 4)),
    "danger_level": ("29,6", 29.6),
    "lowest_level": ("27,5", 27.5),
    "crest_level": ("27", 27),
    "gate_width": ("12", 12),
    "gate_height": ("3.5", 3.5),
    "gate_coefficient": ("2.1", 2.1),
    "at_least": ("29.5:4, 29.3:2", ((29.3, 2), (29.5, 4))),
    "rule_curve": ("03-15:28.9,9-1:29.2", ((3, 15, 28.9), (9, 1, 29.2))),
    "rain_limits": ("11; 32,5; 62", (11, 32.5, 62)),
}


def test_every_setting_can_be_text_or_a_value_and_its_printed_form_reads_back(dam_file):
    typed = damcbr.open_dam(dam_file, **{name: text for name, (text, _) in SETTINGS.items()}).settings
    assert typed == damcbr.open_dam(dam_file, **{name: value for name, (_, value) in SETTINGS.items()}).settings
    assert {name: getattr(typed, name) for name in SETTINGS} == {name: value for name, (_, value) in SETTINGS.items()}
    assert damcbr.open_dam(dam_file, **{name: typed_form(typed, name) for name in HOLDS}).settings == typed


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"dangerlevel": 30}, 'no setting "dangerlevel". Is danger_level meant'),
        ({"danger_level": "high"}, "danger_level cannot be"),
        ({"danger_level": np.nan}, "danger_level cannot be"),
        ({"danger_level": 97}, r"danger_level .* feet \(ft\).* 29.57"),
        ({"danger_level": 2960}, r"danger_level .*\(cm\)"),
        ({"at_least": [(97, 2)]}, "at_least .* feet"),
        ({"gate_count": 2.5}, "gate_count cannot be"),
        ({"gate_count": True}, "gate_count cannot be"),
        ({"gate_count": 0}, "gate_count has 0"),
        ({"alert_level": 30, "danger_level": 29}, "danger_level must be above alert_level"),
        ({"pool_area": -1}, "pool_area must be above zero"),
        ({"lowest_level": 30, "danger_level": 29}, "lowest_level must be below danger_level"),
        ({"gate_width": 12}, "gate_width means nothing without crest_level"),
        ({"gate_coefficient": 2}, "gate_coefficient means nothing without crest_level"),
        ({"gate_coefficient": 3.9, "crest_level": 27}, "gate_coefficient .* for feet"),
        ({"gate_height": 0}, "gate_height must be above zero"),
        ({"gate_height": 850}, "gate_height .* in metres"),
        ({"at_most": "29.3"}, "at_most cannot be"),
        ({"rule_curve": "02-30:29"}, "rule_curve cannot be used"),
        ({"level_unit": "yd"}, "level_unit must be"),
    ],
)
def test_an_unknown_or_impossible_setting_is_named(dam_file, settings, words):
    with pytest.raises(damcbr.InputError, match=words):
        damcbr.open_dam(dam_file, **settings)


def test_a_far_stage_is_a_warning_beside_the_advice(dam_file):
    assert any("far from the levels" in text for text in damcbr.open_dam(dam_file, danger_level=400).advise().warnings)


@pytest.mark.parametrize(("under", "is_far"), [(16, False), (50, True)])
def test_a_crest_may_lie_a_gates_height_under_the_record(dam_file, under, is_far):
    dam = damcbr.open_dam(dam_file)
    warnings = dam.with_settings(crest_level=dam.readings.water_level.min() - under).advise().warnings
    assert any("far from the levels" in text for text in warnings) == is_far


@pytest.mark.parametrize(
    "call",
    [
        lambda dam: damcbr.open_dam(7),
        lambda dam: damcbr.open_dam(pd.DataFrame()),
        lambda dam: damcbr.open_dam(pd.DataFrame({"water_level": [1, 2]})),
        lambda dam: damcbr.open_dam(dam.readings.drop(columns="water_level")),
        lambda dam: damcbr.open_dam(dam.path, date_order="backwards"),
        lambda dam: dam.advise("soon"),
        lambda dam: dam.advise(pd.NaT),
        lambda dam: dam.advise(index="tree"),
        lambda dam: dam.advise(changes={"wind": 3}),
        lambda dam: dam.whatif(rain=["a"]),
        lambda dam: dam.whatif(rain=[1], keep_under="high"),
        lambda dam: damcbr.compare([]),
        lambda dam: damcbr.compare(dam, k=0),
    ],
)
def test_bad_input_raises_input_error(dam_file, call):
    dam = damcbr.open_dam(dam_file)
    with pytest.raises(damcbr.InputError):
        call(dam)
