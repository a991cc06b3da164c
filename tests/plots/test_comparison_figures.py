"""The figures of a comparison, by the data that they draw."""

import numpy as np
import pytest
from sklearn import metrics

import damcbr
from damcbr.cbr import INDEX_NAMES
from damcbr.dam.simulation import simulate
from damcbr.present.studies.comparison_charts import charts_by_file
from damcbr.present.studies.comparison_tables import tables_of

HEADLINE = {
    "Sensitivity": "sensitivity",
    "Specificity": "specificity",
    "Open/shut accuracy": "event_accuracy",
    "Exact accuracy": "exact_share",
}
PAIRED = ["event_accuracy", "exact_share", "mae", "rps_ratio"]
BASELINE = "same as yesterday"
SWEEPS = ["partition=0.5,0.8", "k=1,9", "rain-lags=1,4", "intervals=3,20", "bucket-limits=0.5,2,paper", "size=0.25,1"]


@pytest.fixture(scope="module")
def one():
    return damcbr.compare(simulate(700, seed=4), sweeps=SWEEPS)


@pytest.fixture(scope="module")
def two():
    dams = [damcbr.open_dam(simulate(700, seed), name=name) for seed, name in ((4, "Upper"), (5, "_Lower"))]
    return damcbr.compare(dams, indexes=["exact", "dhs"])


def lines(axes):
    return {line.get_label(): line for line in axes.lines if not line.get_label().startswith("_")}


def bars(axes):
    """The ends of each row's interval."""
    return [collection.get_segments()[0][:, 0] for collection in axes.collections]


@pytest.mark.parametrize(
    ("title", "sweep", "indexes"),
    [
        ("partitions", "partition", INDEX_NAMES),
        ("k", "k", INDEX_NAMES),
        ("rain lags", "rain-lags", INDEX_NAMES),
        ("intervals", "intervals", INDEX_NAMES[5:]),
        ("bucket limits", "bucket-limits", INDEX_NAMES[2:5]),
    ],
)
def test_a_sweep_draws_all_its_indexes_together(one, title, sweep, indexes):
    plots, points = one.plot(title).axes[-5:], one.sweeps.query("sweep == @sweep and model == 'paper'")
    assert [axes.get_title().split(",")[0] for axes in one.plot(title).axes[:5]] == [*HEADLINE, "Query (µs)"]
    for axes, name in zip(plots, [*HEADLINE.values(), "microseconds"], strict=True):
        assert (BASELINE in lines(axes)) == (name != "microseconds")
        for index in indexes:
            own, line = points[points["index"] == index], lines(axes)[index]
            assert line.get_ydata().tolist() == own[name].tolist()[:2]
            assert line.get_xdata().tolist() == ([0, 1] if sweep == "bucket-limits" else own.value.tolist())
            assert min(axes.get_ylim()) <= own[name].min() <= own[name].max() <= max(axes.get_ylim())


def test_each_model_has_its_row_of_plots(one):
    drawn = lines(one.plot("k").axes[0])["dhs"].get_ydata()
    points = one.sweeps.query("sweep == 'k' and model == 'adaptive' and index == 'dhs'")
    assert drawn.tolist() == points.sensitivity.tolist()


def test_the_papers_limits_stand_apart_from_the_multiples(one):
    axes = one.plot("bucket limits").axes[5]
    papers = one.sweeps.query("value == 'paper' and model == 'paper'")
    assert [label.get_text() for label in axes.get_xticklabels()] == ["×0.5", "×2", "paper"]
    assert [line.get_ydata()[0] for line in axes.lines if list(line.get_xdata()) == [2]] == papers.sensitivity.tolist()


def test_the_partitions_are_timed_on_their_own_cases_and_called_holdout(one):
    half, most = one.sweeps.query("sweep == 'partition' and model == 'paper' and index == 'exact'").cases
    assert half / most == pytest.approx(0.5 / 0.8, abs=0.01)
    (name,) = (name for name in charts_by_file(one.overall) if "partitions" in name)
    assert name.startswith("holdout") and one.chart("partitions").caption.startswith("DataFrame, holdout (optimistic)")
    assert "walk-forward" in one.chart("k").caption


def test_the_partitions_have_intervals_and_the_times_their_quartiles(one):
    points, plots = one.sweeps.query("sweep == 'partition' and model == 'paper'"), one.plot("partitions").axes[5:]
    for axes, name in zip(plots, [*HEADLINE.values(), "microseconds"], strict=True):
        drawn = [bar[:, 1] for collection in axes.collections[:8] for bar in collection.get_segments()]
        np.testing.assert_allclose(drawn, points[[f"{name}_low", f"{name}_high"]])


def test_the_cost_of_each_index(one):
    rows, (times, speedups, examined) = one.summary[:-1], one.plot("cost").axes
    np.testing.assert_allclose(
        bars(times), rows[["query_low", "query_high"]].div(rows.targets, axis=0) * 1e6, rtol=1e-4
    )
    for axes, name in ((speedups, "speedup"), (examined, "examined")):
        np.testing.assert_allclose([line.get_xdata()[0] for line in lines(axes).values()], rows[name], rtol=1e-5)


def test_each_index_has_its_confusion_matrix(one):
    plots, table = one.plot("by index, paper").axes, tables_of(one.overall)["Confusion counts"].values
    assert [axes.get_title() for axes in plots] == [*INDEX_NAMES, BASELINE]
    for axes, (place, run) in zip(plots, list(enumerate(one.overall.runs))[8:], strict=True):
        counts = metrics.confusion_matrix(one.overall.problem.actual[run.predictions.rows], run.predictions.predicted)
        assert [int(text.get_text()) for text in axes.texts] == counts[counts > 0].tolist()
        assert table.Count.loc[[place]].tolist() == counts[counts > 0].tolist()


def test_a_caption_names_no_folder_and_can_be_left_off(dam_file):
    result = damcbr.compare(dam_file, models="paper", indexes="exact")
    assert str(dam_file.parent) in result.command
    assert "damcbr compare river.csv --model paper" in result.plot().get_supxlabel()
    assert result.plot(caption=False).get_supxlabel() == ""


def test_retrieval_against_size(one):
    points = one.sweeps.query("sweep == 'size' and model == 'paper'")
    for axes, name in zip(one.plot("size").axes[3:], ("microseconds", "examined", "recall"), strict=True):
        drawn = np.concatenate([lines(axes)[index].get_xydata() for index in INDEX_NAMES])
        assert drawn.tolist() == points[["cases", name]].values.tolist()


def test_roc_and_reliability_draw_every_index(one):
    result, roc, reliability = one.overall, one.plot("ROC").axes[1], one.plot("reliability").axes[1]
    curves = {label.split(":")[0]: line for label, line in lines(roc).items()}
    assert list(curves) == list(lines(reliability)) == [*INDEX_NAMES, BASELINE]
    for run in (run for run in result.runs if run.model == "paper"):
        opened, chance = result.problem.actual[run.predictions.rows] > 0, run.predictions.shares[:, 1:].sum(axis=1)
        expected = metrics.roc_curve(opened, chance.round(9), drop_intermediate=False)[:2]
        np.testing.assert_allclose(curves[run.index].get_data(), expected)
        assert curves[run.index].get_label().endswith(f"{metrics.roc_auc_score(opened, chance.round(9)):.3f}")
        np.testing.assert_allclose(lines(reliability)[run.index].get_data(), run.scores.reliability[:2])


def test_the_scores_with_their_intervals(one):
    rows = one.as_json()
    for axes, (title, name) in zip(one.plot().axes, HEADLINE.items(), strict=True):
        assert axes.get_title() == title
        np.testing.assert_allclose([line.get_xdata()[0] for line in lines(axes).values()], [row[name] for row in rows])
        np.testing.assert_allclose(bars(axes), [row["intervals"][name] for row in rows])


def test_accuracy_against_speed(one):
    drawn, rows = lines(one.plot("speed").axes[1]), one.summary.query("model == 'paper'")
    expected = np.c_[rows.query_seconds / rows.targets * 1e6, rows.exact_share]
    np.testing.assert_allclose([drawn[index].get_xydata()[0] for index in INDEX_NAMES], expected, rtol=1e-5)


def test_the_figures_of_one_run_count_its_days(one):
    made = one.overall.runs[0].predictions
    actual = one.overall.problem.actual[made.rows]
    counts = metrics.confusion_matrix(actual, made.predicted)
    assert [int(text.get_text()) for text in one.plot("confusion").axes[0].texts] == counts[counts > 0].tolist()
    recall = metrics.recall_score(actual, made.predicted, labels=np.unique(actual), average=None)
    np.testing.assert_allclose(one.plot("gate setting").axes[0].lines[0].get_ydata(), recall)
    done, fewer, more = one.plot("timeline").axes[0].lines
    assert done.get_ydata().tolist() == actual.tolist()
    assert fewer.get_ydata().tolist() == made.predicted[made.predicted < actual].tolist()
    assert list(more.get_xdata()) == list(one.overall.problem.dates[made.rows][made.predicted > actual].to_numpy())


@pytest.mark.parametrize("dam", ["mean of 2 dams", "Upper"])
def test_paired_differences(two, dam):
    for axes, name in zip(two.plot("differences", dam).axes, PAIRED, strict=True):
        rows = two.differences().query(f"dam == '{dam}' and figure == '{name}'")
        np.testing.assert_allclose(bars(axes), rows[["low", "high"]])
        marks = [(line.get_xdata()[0], line.get_label()) for line in axes.lines[:-1]]
        assert marks == list(zip(rows.difference, rows.verdict.replace("unclear", "no clear difference"), strict=True))


def test_by_dam_draws_each_dam_and_the_mean(two):
    figure = two.plot("by dam")
    for axes, name in zip(figure.axes, PAIRED, strict=True):
        upper, lower, mean = (line.get_xdata() for line in axes.lines)
        np.testing.assert_allclose([*upper, *lower], two.summary[name])
        np.testing.assert_allclose(mean, (upper + lower) / 2)
    assert [text.get_text() for text in figure.subfigs[0].legends[0].texts] == ["Upper", "_Lower", "mean of 2 dams"]
    with pytest.raises(damcbr.InputError, match="Paired differences"):
        two.plot("ROC")
