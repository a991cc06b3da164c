"""An output replaces only an empty file, or an earlier one of its own kind."""

import pandas as pd
import pytest
from matplotlib.figure import Figure

from damcbr.app.output import charts, exports
from damcbr.app.project import projects
from damcbr.errors import InputError
from damcbr.present.plots.drawing import Chart

CHART = Chart("A chart", lambda figure, _: figure.add_subplot())


def is_refused(path, save):
    before = path.read_bytes()
    with pytest.raises(InputError, match="left as it is"):
        save(path)
    return path.read_bytes() == before


@pytest.mark.parametrize("command", ["backtest", "report"])
def test_a_file_of_readings_survives_the_commands(command, damcbr, dam_file, tmp_path):
    (other := tmp_path / "other.csv").write_bytes(before := dam_file.read_bytes())
    assert "other.csv was left as it is" in damcbr(command, dam_file, "--output", other, status=2).stderr
    assert other.read_bytes() == before


@pytest.mark.parametrize(
    "earlier", ["", "date,actual,recommended,p_0,p_1\n1997-01-01,0,,,\n", "date,lead,level,level_low,level_high\n"]
)
def test_a_backtest_replaces_one_of_version_0_1(earlier, dam_file, tmp_path):
    (path := tmp_path / "out.csv").write_text(earlier)
    exports.save_table(projects.open_dam(dam_file).backtest().reset_index(), path)
    assert len(pd.read_csv(path)) == 731
    scores = pd.DataFrame(columns=["Model", "Index", "Protocol", "Accuracy"])
    assert is_refused(path, lambda path: exports.save_table(scores, path))


def test_exported_readings_replace_only_what_they_repeat(dam_file, tmp_path):
    table, path = exports.readings_table(projects.open_dam(dam_file)), tmp_path / "out.csv"
    exports.save_table(table[:100], path)
    exports.save_table(table, path)
    assert len(pd.read_csv(path)) == 731
    assert is_refused(path, lambda path: exports.save_table(table[:100], path))
    assert is_refused(path, lambda path: exports.save_table(table.assign(rainfall=1), path))


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_chart_replaces_a_chart_but_no_one_elses_figure(suffix, tmp_path):
    path = tmp_path / f"chart.{suffix}"
    for _ in range(2):
        charts.save_chart(CHART, path)
        assert b"damcbr chart" in path.read_bytes()
    (figure := Figure((10, 6))).suptitle("Someone's own", fontweight="bold")
    figure.savefig(path, dpi=200)
    assert is_refused(path, lambda path: charts.save_chart(CHART, path))


def test_a_report_replaces_a_report_but_no_chart(dam_file, tmp_path):
    dam, path = projects.open_dam(dam_file), tmp_path / "shift.pdf"
    dam.hand_over().save(path)
    dam.hand_over().save(path)
    assert is_refused(path, lambda path: charts.save_chart(CHART, path))
    charts.save_chart(CHART, chart := tmp_path / "chart.pdf")
    assert is_refused(chart, lambda path: dam.hand_over().save(path))
