"""Each gate's lift is read, typed, stored and shown."""

import io
from datetime import date, time

import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.app.intake import readings
from damcbr.app.project import settings
from damcbr.notices import Code
from damcbr.series.lifts import lifts_of
from tests.desk import Desk

DAY = date(2020, 3, 2)


def file_with(headers, *cells):
    rows = (f"2020-03-0{day} 08:00,29.{day},{row}\n" for day, row in enumerate(cells, 1))
    return f"date,level (m),{headers}\n" + "".join(rows)


def lifts(dam):
    found = lifts_of({key: each.series for key, each in dam.sourced().items()})
    return {gate: series.values.round(4).tolist() for gate, series in found.items()}


def read(tmp_path, text):
    (path := tmp_path / "lifts.csv").write_text(text, encoding="utf-8")
    return open_dam(path)


@pytest.fixture
def gated(tmp_path):
    (desk := Desk(tmp_path)).bring(file_with("gate_1_lift,gate_2_lift", "0,0", "0.5,0"))
    settings.change_settings(desk.dam, {"gate_count": 4, "gate_height": 3}, "day shift")
    return desk


@pytest.mark.parametrize(
    ("headers", "cells", "expected"),
    [
        ("Gate 1 opening (m),Gate 2 opening (m)", ["0,0", "1.5,0"], {1: [0, 1.5], 2: [0, 0]}),
        ("gate_1_lift,gate_2_lift", ["0,0", "0,1"], {1: [0, 0], 2: [0, 1]}),
        ("Cửa 3 (cm),Cửa 4 (cm)", ["0,0", "99,0"], {3: [0, 0.99], 4: [0, 0]}),
        ("Độ mở cửa số 1 (m),Độ mở cửa số 2 (m)", ["0,0", "2,0"], {1: [0, 2], 2: [0, 0]}),
        ("Gate A (ft),Gate B (cm)", ["0,0", "10,0"], {1: [0, 3.048], 2: [0, 0]}),
        ("Gate 2 opening (m)", ["0", "2"], {2: [0, 2]}),
        ("Total gate opening (m),Gate 1 (m),Gate 2 (m)", ["0,0,0", "2,2,0"], {1: [0, 2], 2: [0, 0]}),
        ("Gate 1 (m),Gate 2 (m)", ["0.002,-0.003", "0.6,0.004"], {1: [0, 0.6], 2: [0, 0]}),
        ("Gate 1 opening (%),Gate 2 opening (%)", ["0,0", "40,0"], {}),
        ("gate_1_lift,gate_2_lift", ["0,0", "300,0"], {}),
        ("Gate 1 position,Gate 2 position", ["0,0", "1,0"], {}),
    ],
)
def test_a_file_gives_the_lifts_in_metres_and_the_count_of_open_gates(tmp_path, headers, cells, expected):
    dam = read(tmp_path, file_with(headers, *cells))
    assert lifts(dam) == expected
    assert dam.readings.gates.tolist() == [0, 1]
    assert not dam.record.readings.findings


@pytest.mark.parametrize(
    ("headers", "code"), [("Gate 1 (%),Gate 2 (%)", Code.LIFTS_IN_PERCENT), ("gate_1_lift,gate_2_lift", Code.NO_UNIT)]
)
def test_lifts_that_are_left_out_are_named(tmp_path, headers, code):
    assert code in {notice.code for notice in read(tmp_path, file_with(headers, "0,0", "80,0")).notices}


def test_a_file_with_a_lift_beyond_the_gate_is_remarked_on(gated):
    said = "Gate 2 is read at 9.00 m, but lifts only 3.00 m"
    done = gated.bring("date,level (m),Gate 1 (m),Gate 2 (m)\n2020-03-02 09:00,29.2,3.02,9\n", confirmed=True)
    assert said in " ".join(done.details) and "Gate 1 is" not in " ".join(done.details)
    assert [notice.code for notice in open_dam(gated.path, gate_height=4).notices] == [Code.LIFT_BEYOND_GATE]


def test_a_gate_is_one_series_whatever_its_files_call_it(gated):
    gated.bring("date,level (m),Gate 1 (cm),Gate 2 (cm)\n2020-03-02 09:00,29.2,70,0\n", confirmed=True)
    readings.type_reading(gated.dam, DAY, time(10), {"level": 29.2}, "day shift", lifts=[1, 0, 1.5])
    assert lifts(gated.dam) == {1: [0, 0.5, 0.7, 1], 2: [0, 0, 0, 0], 3: [1.5], 4: [0]}
    assert gated.dam.readings.loc[str(DAY), ["gates", "gate_opening"]].tolist() == [2, 2.5]


def test_lifts_typed_for_a_whole_day_replace_its_last_ones_only_when_agreed(gated):
    with pytest.raises(readings.Replacement):
        readings.type_reading(gated.dam, DAY, None, {}, "day shift", lifts=[1, 1])
    readings.type_reading(gated.dam, DAY, None, {}, "day shift", lifts=[1, 1], replace=True)
    assert lifts(gated.dam)[1] == [0, 1]
    assert gated.dam.readings.loc[str(DAY), ["gates", "gate_opening"]].tolist() == [2, 2]


def test_a_corrected_lift_is_checked_and_changes_the_count(gated):
    (given,) = (each for each in readings.history_of(gated.dam, DAY) if each.key.name == "gate_opening_2_lift")
    with pytest.raises(InputError, match="gate_height is 3 m"):
        readings.correct(gated.dam, given, 4, "day shift", replace=True)
    readings.correct(gated.dam, given, 1, "day shift", replace=True)
    assert gated.dam.readings.loc[str(DAY), ["gates", "gate_opening"]].tolist() == [2, 1.5]


@pytest.mark.parametrize(
    ("wrong", "beside", "words"),
    [
        ([2, 3.5], {}, "gate 2 is 3.5 m, but gate_height is 3 m"),
        ([2, -1], {}, "gate 2 is -1 m"),
        ([float("nan")], {}, "gate 1 is nan"),
        ([1] * 5, {}, "5 lifts are given, but the dam has at most 4 gates"),
        ([2, 2, 0], {"gates": 3}, "by the lifts it is 2"),
        ([2, 2, 0], {"opening": 5}, "the lifts add up to 4 m"),
    ],
)
def test_lifts_that_cannot_be_are_refused_wherever_they_are_given(gated, wrong, beside, words):
    typed = {name.replace("opening", "gate_opening"): value for name, value in beside.items()}
    dam = gated.dam
    for attempt in (
        lambda: dam.record_move(DAY, "09:00", openings=wrong, **beside, despite_doubts=True),
        lambda: dam.downstream_warning(DAY, "09:00", openings=wrong, **beside),
        lambda: readings.type_reading(dam, DAY, time(9), typed, "day shift", lifts=wrong, despite_doubts=True),
    ):
        with pytest.raises(InputError, match=words):
            attempt()
    assert gated.dam.log == dam.log


def test_a_correction_keeps_the_lifts_only_while_they_fit(gated):
    gated.dam.record_move(DAY, "09:00", openings=[0.5, 0.5])
    gated.dam.record_move(DAY, "09:00", outflow=20)
    assert gated.dam.moves[0].openings == (0.5, 0.5)
    done = gated.dam.record_move(DAY, "09:00", gates=1)
    assert (gated.dam.moves[0].gates, gated.dam.moves[0].openings) == (1, None)
    assert Code.AMOUNTS_NOT_KEPT in {notice.code for notice in done.notices}


def test_the_commands_take_lifts_and_the_log_and_the_hand_over_show_them(damcbr, gated):
    move = ("--date", str(DAY), "--time", "09:00", "--openings", "2,2,0,1.5")
    assert "3 gates open" in damcbr("warn", gated.path, *move, "--told", "Police").stdout
    assert "3 gates, lifts of 2 / 2 / 0 / 1.5 m" in damcbr("record", gated.path, *move, "--yes").stdout
    last = pd.read_csv(io.StringIO(damcbr("log", gated.path).stdout)).iloc[-1]
    assert last[["gates", "opening", "openings"]].tolist() == [3, 5.5, "2, 2, 0, 1.5"]
    assert gated.dam.warnings_given[0].openings == (2, 2, 0, 1.5)
    assert "Lifts: 2 / 2 / 0 / 1.5 m" in repr(gated.dam.hand_over().document)
