"""Every figure is drawn, as one that is not hides its errors."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pypdf import PdfReader

from damcbr import open_dam
from damcbr.app.dam import Dam
from damcbr.app.output import charts
from damcbr.app.project.projects import SAMPLE_SETTINGS
from damcbr.app.studies import cases, comparisons, physics, variations
from damcbr.dam.settings import DamSettings
from damcbr.dam.studies.scenario import Scenario
from damcbr.evaluation.study import Study, sweeps_of
from damcbr.notices import Code
from damcbr.present.plots.drawing import Drawing
from damcbr.present.plots.theme import DARK, LIGHT
from damcbr.present.shift.advice_tables import choices_note
from damcbr.present.shift.worries import other_notices
from damcbr.present.studies.comparison_charts import charts_of
from damcbr.present.studies.labels import SCENARIO_LABEL
from tests.hours import real
from tests.records import record_of, simulated
from tests.results import all_trials

AWKWARD_NAME = r"$\frac{1 & <b>Đập</b>$"
RECORDS = {
    "simulated": simulated(500, settings=SAMPLE_SETTINGS),
    "three days": record_of(level=[5, 5.1, 5.3], rain=[0, 9, 3], gates=[0, 1, 1]),
    "never opened, constant": record_of(
        level=[-3] * 40, gates=[0] * 40, settings=DamSettings(name=AWKWARD_NAME, level_unit="ft")
    ),
}


def assert_drawn(chart, theme=LIGHT):
    pixels = Drawing(chart, theme).pixels(700, 380, 1)
    assert pixels.shape == (380, 700, 4)
    assert len(np.unique(pixels.view(np.uint32))) > 20


@pytest.mark.parametrize("name", RECORDS)
def test_a_dams_figures(name, tmp_path):
    dam = Dam(tmp_path / "dam.csv", RECORDS[name])
    day, advice = dam.record.last_day, dam.advise()
    review = all_trials(dam, Scenario(day, (30.0, 0.0)))
    for chart in (
        advice.chart(),
        charts.record_chart(dam),
        review.chart(),
        charts.map_chart(dam, day, variations.varied_day(dam, day, {})),
        *charts.coverage_charts(dam, day, cases.coverage(dam, day, "adaptive")),
        dam.review(day).chart(day),
        *([dam.floods().chart()] if name != "simulated" else []),
        physics.overview(dam).chart,
    ):
        assert_drawn(chart, DARK)
    dam.hand_over().save(tmp_path / "shift.pdf")
    review.save_report("", tmp_path / "scenario.pdf")
    for file, words in (("shift.pdf", advice.headline), ("scenario.pdf", SCENARIO_LABEL)):
        page = PdfReader(tmp_path / file).pages[0]
        assert words in page.extract_text() and dam.name in page.extract_text()


@pytest.mark.parametrize("name", ["simulated", "never opened, constant"])
def test_a_dams_comparison_figures(name, tmp_path):
    study = Study(indexes=("dhs", "hash-rain"), sweeps=sweeps_of("all"))
    result = comparisons.compare_dam(Dam(tmp_path / "dam.csv", RECORDS[name]), study)
    drawn = charts_of(result, result.runs[0 if name == "simulated" else -1])
    assert len(drawn) == 17
    for chart in drawn.values():
        assert_drawn(chart)


@pytest.mark.parametrize("regression", [False, True])
def test_a_tables_comparison_figures(regression, tmp_path):
    pd.DataFrame({"x": np.arange(60), "y": np.arange(60) // 20}).to_csv(tmp_path / "t.csv", index=False)
    study = Study(indexes=("exact",), sweeps=sweeps_of("all"))
    result = comparisons.compare_table(tmp_path / "t.csv", "y", regression, study)
    for chart in charts_of(result, result.runs[0]).values():
        assert_drawn(chart)


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_a_figure_saves(suffix, start, tmp_path):
    charts.save_chart(charts.record_chart(Dam(tmp_path, RECORDS["never opened, constant"])), tmp_path / f"a.{suffix}")
    assert (tmp_path / f"a.{suffix}").read_bytes().startswith(start)


def test_the_level_to_keep_under_is_in_view(tmp_path):
    dam, figure = Dam(tmp_path, RECORDS["simulated"]), Figure()
    review = all_trials(dam, Scenario(dam.record.last_day, (5.0,), keep_under=31))
    review.chart().draw(figure, LIGHT)
    assert figure.axes[0].get_ylim()[1] > 31


def test_a_great_flood_is_told_and_drawn_whole(reference_data):
    rows = real(reference_data, "ban_ve")
    dam, figure = open_dam(rows, danger_level=200, pool_area=42, gate_count=6), Figure()
    advice = dam.advise(rows.time[rows.inflow.idxmax()] - pd.Timedelta(hours=3))
    (overflow,) = (each for each in other_notices(advice.facts)[0] if each.code is Code.OVERFLOW_LIKELY)
    steps, ceiling = advice.schedule, overflow.values["level"]
    assert overflow.values["when"] == steps.time[steps.held_level >= ceiling].iloc[0]
    assert choices_note(advice.facts) or steps.level_high.max() > dam.settings.danger_level

    advice.chart(240).draw(figure, LIGHT)
    level, flows = figure.axes[:2]
    assert flows.get_ylim()[1] >= steps.inflow_high.max() and level.get_ylim()[1] == ceiling
    assert all((np.asarray(line.get_ydata()) >= ceiling).sum() <= 1 for line in level.lines)
