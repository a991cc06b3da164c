"""Several dams, paired differences, sweeps and peers, through the library."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import damcbr
from damcbr.dam.simulation import simulate
from damcbr.evaluation import BASELINE, protocols, timing
from damcbr.evaluation.comparison import Comparison, MethodRun
from damcbr.evaluation.dam_problem import DamProblem
from damcbr.evaluation.differences import differences
from damcbr.evaluation.problem import Predictions
from damcbr.evaluation.scoring import score
from damcbr.evaluation.study import Method, Study
from tests.records import with_days

UPPER, LOWER = simulate(800, seed=4), simulate(1100, seed=5)
NEVER_OPENED = UPPER.assign(gates=0)
FLOWS_ONLY = UPPER.drop(columns="gates").assign(outflow=UPPER.gates * 10.0)
PAPER = {"models": "paper", "indexes": "exact"}
FIGURES = ["sensitivity", "specificity", "event_accuracy", "exact_share", "mae", "rps_ratio"]


def opened(frame, name="Upper", **settings):
    return damcbr.open_dam(frame, name=name, **settings)


def test_each_dam_counts_once_in_the_mean_wherever_its_figure_is_defined():
    dams = [opened(UPPER), opened(LOWER, "Lower"), opened(NEVER_OPENED, "Dry")]
    result = damcbr.compare(dams, **PAPER, sweeps={"k": [3]})
    by_dam, mean, alone = result.summary.set_index("dam"), result.mean, damcbr.compare(dams[1], **PAPER).summary
    np.testing.assert_equal(by_dam.loc["Lower", FIGURES].values, alone[FIGURES].values)
    assert by_dam.sensitivity["Dry"].isna().all() and set(mean.dam) == {"mean of 3 dams"}
    np.testing.assert_allclose(mean[FIGURES], by_dam.groupby("model")[FIGURES].mean(), atol=1e-9)
    assert mean.scored.tolist() == by_dam.groupby("model").scored.sum().tolist()
    in_the_mean, *each = result.sweeps.mae
    assert in_the_mean == pytest.approx(np.mean(each))
    in_the_mean, *each = result.differences().query("figure == 'rps_ratio'").itertuples()
    assert in_the_mean.difference == pytest.approx(np.nanmean([row.difference for row in each]))
    assert in_the_mean.dams_better == sum(row.high < 0 for row in each) > 0 == in_the_mean.dams_worse
    assert in_the_mean.low < in_the_mean.difference < in_the_mean.high


def test_a_dam_that_cannot_be_compared_is_named_and_the_others_go_on(tmp_path):
    dams = [opened(FLOWS_ONLY, "Flows"), UPPER, tmp_path / "gone.csv", opened(UPPER[:5], "New"), LOWER]
    result = damcbr.compare(iter(dams), **PAPER)
    assert result.summary.dam.unique().tolist() == ["DataFrame", "DataFrame (2)"] and result.command == ""
    assert list(result.left_out) == ["Flows", str(tmp_path / "gone.csv"), "New"]
    assert result.warnings[0].startswith("Flows is left out: it has outflows but no gates")
    assert result.as_json()[0]["warnings"][:3] == result.warnings[:3]
    with pytest.raises(damcbr.InputError, match=r"(?s)Flows: .*New: "):
        damcbr.compare(dams[::3])


def test_progress_only_rises_and_cancels_all_the_dams():
    seen, options = [], PAPER | {"sweeps": {"k": [1, 3]}, "protocols": ["walk-forward", "holdout"]}
    damcbr.compare([UPPER, FLOWS_ONLY, UPPER], **options, progress=seen.append)
    assert (seen[0], seen[-1]) == (0, 1) and np.diff(seen).min() > -1e-9 and len(set(seen)) > 30

    def cancel(share):
        seen.append(share)
        if share > 0.1:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        damcbr.compare([UPPER, UPPER], **options, progress=cancel)
    assert seen[-1] < 0.2


def test_each_accuracy_has_its_own_name():
    dam = opened(UPPER)
    result = damcbr.compare(dam, **PAPER)
    row = result.summary.iloc[0]
    days = dam.backtest(model="paper").loc[result.overall.problem.dates[-row.scored :]]
    assert row.event_accuracy == row.accuracy == pytest.approx(((days.actual > 0) == (days.recommended > 0)).mean())
    assert row.exact_share == pytest.approx((days.actual == days.recommended).mean()) != row.accuracy
    assert "Open/shut accuracy  Exact accuracy" in result.as_text()
    table = damcbr.compare(UPPER.drop(columns="date"), target="gates", indexes="exact")
    assert table.summary.event_accuracy.isna().all() and table.summary.accuracy.equals(table.summary.exact_share)
    assert "Exact accuracy" in table.as_text() and "Open/shut" not in table.as_text()


def test_every_method_is_its_backtest_also_where_the_water_overrules():
    dam = opened(UPPER, danger_level=29.3, gate_discharge=10, pool_area=13.3)
    result = damcbr.compare(dam, indexes=["hash-rain", "dhs", "dhs-psr3"], k=3).overall
    for run in result.runs[:-1]:
        days = dam.backtest(model=run.model, index=run.index, k=3).loc[result.problem.dates[run.predictions.rows]]
        assert run.predictions.predicted.tolist() == days.recommended.clip(upper=UPPER.gates.max()).tolist()
        np.testing.assert_allclose(run.predictions.shares, days.filter(like="p_"), atol=1e-9)


@pytest.mark.parametrize(
    ("sweep", "value", "index", "settings", "options"),
    [
        ("k", 12, "dhs", {}, {"k": 12}),
        ("rain-lags", 6, "exact", {"rain_lags": 6}, {}),
        ("intervals", 3, "dhs-psr2", {"intervals": 3}, {}),
        ("bucket-limits", 2, "hash-combined", {"rain_limits": (2, 4, 8), "change_limits": (2e-4, 1e-3)}, {}),
        ("bucket-limits", "paper", "hash-combined", {"rain_limits": (11, 32, 62), "change_limits": (34e-4, 61e-4)}, {}),
    ],
)
def test_a_point_of_a_sweep_is_the_comparison_under_that_value(sweep, value, index, settings, options):
    dam = opened(UPPER, rain_limits=(1, 2, 4), change_limits=(1e-4, 5e-4))
    swept = damcbr.compare(dam, models="paper", indexes=index, sweeps={sweep: [value]})
    point = swept.sweeps.iloc[0]
    alone = damcbr.compare(dam.with_settings(**settings), models="paper", indexes=index, **options).summary.iloc[0]
    assert point[FIGURES].tolist() == pytest.approx(alone[FIGURES].tolist())
    assert (point.protocol, point.value) == (alone.protocol, value)
    assert point.rps_ratio != pytest.approx(swept.summary.rps_ratio[0])


def test_a_partition_is_five_holdouts_with_an_interval_that_their_repeats_do_not_narrow():
    point = damcbr.compare(UPPER, **PAPER, sweeps={"partition": [0.1]}).sweeps.iloc[0]
    splits = [damcbr.compare(UPPER, **PAPER, protocols="holdout", train_share=0.1, seed=seed) for seed in range(5)]
    rows = [split.as_json()[0] for split in splits]
    assert point.mae == pytest.approx(np.mean([row["mae"] for row in rows]))
    assert point.mae_low < point.mae < point.mae_high
    widths = [np.ptp(row["intervals"]["mae"]) for row in rows]
    assert point.mae_high - point.mae_low == pytest.approx(np.mean(widths), rel=0.25)


def test_the_hashing_papers_experiment_has_its_limits_whatever_the_dams():
    own = opened(UPPER, rain_lags=5, rain_limits=(1, 2, 4), change_limits=(1e-4, 5e-4))
    result = damcbr.compare(own, paper="hashing")
    indexes = ["sequential", "hash-rain", "hash-dwl", "hash-combined"]
    papers = opened(UPPER, rain_limits=(11, 32, 62), change_limits=(34e-4, 61e-4))
    by_hand = damcbr.compare(papers, models="paper", indexes=indexes, protocols="holdout")
    shown = ["model", "index", "protocol", "examined", *FIGURES]
    pd.testing.assert_frame_equal(result.summary[shown], by_hand.summary[shown])
    assert set(result.sweeps.sweep) == {"partition"}


def test_the_dhs_papers_experiment_has_ten_folds_and_ten_intervals():
    result = damcbr.compare(opened(UPPER, intervals=3), paper="dhs")
    indexes = ["sequential", "dhs", "dhs-psr2", "dhs-psr3"]
    by_hand = damcbr.compare(UPPER, models="paper", indexes=indexes, protocols="kfold", folds=10, k=5)
    shown = ["model", "index", "protocol", "reduction", *FIGURES]
    pd.testing.assert_frame_equal(result.summary[shown], by_hand.summary[shown])


def test_the_ratio_to_knn_counts_the_build_and_the_queries_of_a_fold():
    rows = damcbr.compare(UPPER, paper="dhs", protocols="holdout").summary[:-1]
    fold = rows.build_seconds + rows.query_seconds / rows.targets * rows.cases / 9
    assert rows.speedup.tolist() == pytest.approx((fold[0] / fold).tolist(), rel=1e-3)
    assert rows.examined[0] == rows.cases[0] > rows.examined[1]
    assert damcbr.compare(UPPER, **PAPER).summary.speedup[0] > 0  # though `sequential` was not chosen


@pytest.mark.parametrize("period", [19, 29, 31, 47])
def test_a_run_lasts_its_time_and_no_interruption_decides_it(monkeypatch, period):
    work, readings = DamProblem("", opened(UPPER).record).workload(Method("paper", "exact")), []

    def clock():
        readings.append(readings[-1] + (0.5 if len(readings) % period == 0 else 0.001) if readings else 0)
        return readings[-1]

    monkeypatch.setattr(timing, "RUN_SECONDS", 0.02)
    monkeypatch.setattr(timing, "perf_counter", clock)
    timed = timing.time_retrieval(work)
    assert len(readings) > period
    assert (timed.build_seconds, timed.query_seconds, timed.query_high) == pytest.approx([0.001] * 3)


def test_a_sweep_takes_only_the_methods_that_it_can_change():
    sweeps = ["rain_lags=1", "intervals=4", "bucket-limits=1"]
    result = damcbr.compare(UPPER, indexes=["exact", "dhs"], sweeps=sweeps)
    assert result.sweeps[["sweep", "model", "index"]].values.tolist() == [
        ["rain-lags", "paper", "exact"],
        ["rain-lags", "paper", "dhs"],
        ["intervals", "adaptive", "dhs"],
        ["intervals", "paper", "dhs"],
    ]
    assert any('"bucket-limits" changes none' in note for note in result.notes)
    alone = damcbr.compare(UPPER, models="adaptive", indexes="dhs", sweeps="intervals=2,20").sweeps
    assert alone.rps_ratio.nunique() == alone.recall.nunique() == 2


def paired(actual, ours, theirs):
    problem = SimpleNamespace(actual=actual, labels=None, block_rows=30, dates=None)
    rows, methods = np.arange(len(actual)), (Method("paper", "exact"), Method(BASELINE))
    made = [Predictions(rows, predicted, None, rows < 0) for predicted in (ours, theirs)]
    runs = [MethodRun(m, m.model, "walk-forward", p, score(problem, p, 0)) for m, p in zip(methods, made, strict=True)]
    (found,) = differences(Comparison("", problem, Study(("paper",), ("exact",)), tuple(runs), ()))
    return found


def test_pairing_finds_a_small_steady_gain_that_separate_intervals_hide():
    errors = np.repeat(np.random.default_rng(0).exponential(size=40), 30)
    found = paired(np.zeros(1200), errors, errors + np.random.default_rng(1).normal(0.02, 0.01, 1200))
    assert found.verdict == "better" and (found.low, found.high) == pytest.approx((-0.02, -0.02), abs=0.002)
    assert found.run.scores.intervals["mae"][1] > found.reference.scores.figures["mae"]
    assert paired(np.zeros(1200), errors, errors).verdict == "same"


def test_equal_methods_whose_errors_come_in_runs_are_seldom_told_apart():
    def errors(seed):
        return np.repeat(np.random.default_rng(seed).random(150), 8)

    verdicts = [paired(np.zeros(1200), errors(seed), errors(1000 + seed)).verdict for seed in range(300)]
    assert 0.9 < verdicts.count("unclear") / 300 < 0.98


def test_any_method_can_be_the_reference():
    result = damcbr.compare(UPPER, indexes=["exact", "dhs"])
    mae = dict(zip((run.name for run in result.overall.runs), result.summary.mae, strict=True))
    to_one = result.differences("paper/dhs").query("figure == 'mae'")
    reference = mae.pop("paper · dhs")
    assert to_one.difference.tolist() == pytest.approx([value - reference for value in mae.values()])
    by_model = result.differences("exact").query("figure == 'mae'")
    assert by_model.against.tolist() == ["adaptive · exact", "paper · exact"]
    assert by_model.difference.iloc[0] == pytest.approx(mae["adaptive · dhs"] - mae["adaptive · exact"])


def test_the_peers_are_scored_on_the_same_days_and_learn_something():
    runs = damcbr.compare(UPPER, **PAPER, peers=["forest", "boosting"]).overall.runs
    assert [run.name for run in runs[1:3]] == ["forest", "boosting"]
    for run in runs[1:3]:
        assert run.predictions.rows.tolist() == runs[0].predictions.rows.tolist()
        assert run.scores.figures["rps_ratio"] < 1


def test_a_peer_sees_neither_the_days_own_gates_nor_later_days():
    record, study = opened(UPPER).record, Study(peers=("boosting",))
    last = record.days.index[record.days.gates.diff() > 0][-1]
    past = record.days[:last].copy()
    past.loc[last, "gates"] = 0
    whole, cut = (
        protocols.predictions_of(DamProblem("", each), Method("boosting"), "walk-forward", study, lambda _: None)
        for each in (record, with_days(record, past))
    )
    np.testing.assert_equal(cut.shares[-50:], whole.shares[whole.rows <= cut.rows[-1]][-50:])


def test_on_a_table_the_forest_is_scikit_learns():
    table = pd.DataFrame(np.random.default_rng(0).random((60, 3)))
    run = damcbr.compare(table, target="2", regression=True, peers="forest", protocols="holdout").overall.runs[-2]
    train = table.drop(run.predictions.rows)
    forest = RandomForestRegressor(200, random_state=0).fit(train[[0, 1]], train[2])
    np.testing.assert_allclose(run.predictions.predicted, forest.predict(table.loc[run.predictions.rows, [0, 1]]))


def test_without_scikit_learn_all_else_works_and_the_cure_is_named(dam_file):
    script = """
import sys
sys.modules["sklearn"] = None
import damcbr
print(len(damcbr.compare(sys.argv[1], indexes="exact").summary))
for attempt in (lambda: damcbr.compare(sys.argv[1], peers="forest"), lambda: __import__("damcbr.cbr.estimators")):
    try:
        attempt()
    except (damcbr.InputError, ImportError) as error:
        print(type(error).__name__, "pip install" in str(error))
"""
    done = subprocess.run([sys.executable, "-c", script, dam_file], capture_output=True, text=True, timeout=300)
    assert done.stdout.splitlines() == ["3", "InputError True", "ImportError True"], done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sweeps": "depth"}, "rain-lags"),
        ({"sweeps": "k=1,x"}, "whole number"),
        ({"sweeps": {"intervals": [2.5]}}, "whole number"),
        ({"sweeps": {"partition": 70}}, "0.95"),
        ({"paper": "knn"}, "hashing"),
        ({"peers": "svm"}, "forest"),
        ({"against": "forest"}, "not among"),
        ({"regression": True}, "target"),
    ],
)
def test_a_bad_choice_is_refused_before_any_work(options, cause):
    with pytest.raises(damcbr.InputError, match=cause):
        damcbr.compare([UPPER, LOWER], **options, progress=lambda _: pytest.fail("work began"))
