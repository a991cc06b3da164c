"""The procedure's table: how it is given, what is refused, and what is doubted."""

import io

import pandas as pd
import pytest

from damcbr import InputError
from damcbr.dam.control.procedure import faults_of
from damcbr.dam.control.procedure_table import Article, as_procedure
from damcbr.dam.setting_values import changed, typed_form
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code

TEXT = 'from,to,level_from,trend,at_least,at_most,note\n9-1,12-15,151,Rising,80 %,,"Điều 9, =1+1; NA"\n,,,,,600,007\n'
ROWS = (
    Article("09-01", "12-15", 151.0, trend="rising", at_least="80%", note="Điều 9, =1+1; NA"),
    Article(at_most=600.0, note="007"),
)


def test_each_way_of_giving_the_table_gives_the_same_rows(tmp_path):
    frame = pd.read_csv(io.StringIO(TEXT), dtype={"note": str})
    (path := tmp_path / "rules.csv").write_text(TEXT, "utf-8-sig")
    typed = typed_form(DamSettings(procedure=ROWS), "procedure")
    for given in (TEXT, frame, frame.to_dict("records"), frame.to_csv(sep="\t", index=False), path, str(path), typed):
        assert changed(DamSettings(), {"procedure": given}).procedure == ROWS


@pytest.mark.parametrize(
    "cell",
    [
        *({"from": "02-30"}, {"to": "June"}, {"level_to": "high"}, {"inflow_from": "80%"}, {"trend": "up"}),
        *({"at_least": -1}, {"at_most": "1,200"}, {"at_most": float("inf")}, {"at_least": 9, "at_most": 8}),
    ],
)
def test_a_bad_cell_is_refused_with_its_row_and_column(cell):
    with pytest.raises(InputError, match=f"procedure cannot be read. Row 2, column {next(iter(cell))},"):
        changed(DamSettings(), {"procedure": [{"at_most": 5}, cell]})


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"procedure": "level,at_most\n1,2"}, 'no column "level"'),
        ({"procedure": "at_most,note\n1,two,three"}, "Row 1 has more cells"),
        ({"largest_rise": 0}, "above zero"),
        ({"largest_drawdown": -1}, "above zero"),
        ({"opening_step": 0}, "opening_step must be from"),
        ({"failed_gates": [2]}, "means nothing without gate_count"),
        ({"gate_count": 4, "failed_gates": "5"}, "from 1 to 4"),
        ({"gate_order": "2,1,2"}, "a gate twice"),
    ],
)
def test_settings_that_cannot_be_obeyed_are_refused(settings, words):
    with pytest.raises(InputError, match=words):
        changed(DamSettings(), settings)


@pytest.mark.parametrize(
    ("second", "fault"),
    [
        ({"level_from": 5, "level_to": 4, "at_most": 1}, Code.ROW_HAS_NO_BAND),
        ({"level_from": 5}, Code.ROW_HAS_NO_AMOUNT),
        ({"from": "01-05", "to": "01-20", "level_to": 9, "at_most": 600}, Code.ROW_COVERED),
        ({"at_least": 600}, Code.ROWS_CONTRADICT),
        ({"at_least": "10%"}, Code.ROWS_CONTRADICT),
        ({"at_least": 600, "level_from": 10}, None),
        ({"at_least": 600, "from": "03-01", "to": "10-31"}, None),
        ({"level_from": 10, "at_least": "30%", "at_most": 900}, Code.ROW_CROSSES),
        ({"level_from": 10, "inflow_from": 1000, "at_least": 900, "at_most": "95%"}, None),
        ({"at_most": 600}, None),
    ],
)
def test_rows_that_never_apply_or_contradict_are_named(second, fault):
    faults = faults_of(as_procedure([{"from": "11-01", "to": "02-29", "level_to": 10, "at_most": 500}, second]))
    assert [(each.code, each.values["row"]) for each in faults] == ([(fault, "2")] if fault else [])
