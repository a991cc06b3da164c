"""The compare command on several dams, and the command that it prints to repeat a run."""

import json
import os
import shlex
import signal
import subprocess
import sys

import pandas as pd
import pytest

from damcbr import compare, open_dam
from damcbr.app.intake import imports
from damcbr.app.output.exports import save_table
from damcbr.app.project import settings
from damcbr.dam.simulation import simulate
from damcbr.present.studies.comparison_tables import tables_of

TIMES = ("build_", "query_", "microseconds", "speedup")
METHOD = {"models": "paper", "indexes": "hash-rain"}


def untimed(rows):
    return json.loads(
        json.dumps(rows), object_hook=lambda row: {key: row[key] for key in row if not key.startswith(TIMES)}
    )


def repeated(damcbr, result):
    return untimed(json.loads(damcbr(*shlex.split(result.command)[1:], "--json").stdout))


@pytest.mark.skipif(os.name == "nt", reason="the command is split as a POSIX shell does")
def test_the_printed_command_gives_the_same_figures_from_another_folder(damcbr, tmp_path, monkeypatch):
    (folder := tmp_path / "our data").mkdir()
    simulate(700, seed=4).rename(columns={"water_level": "h"}).to_csv(folder / "river.csv", index=False)
    monkeypatch.chdir(folder)
    rules = {"rain_lags": 4, "rain_limits": (1, 2.5, 4), "at_least": {29.2: 2}, "largest_step": 2}
    dam = open_dam("river.csv", columns={"water_level": "h"}, **rules)
    choices = {"sweeps": {"k": [2], "bucket-limits": [0.5, "paper"]}, "against": "paper", "seed": 7}
    result = compare(dam, **METHOD, **choices, protocols=["walk-forward", "holdout"], train_share=2 / 3)
    assert repeated(damcbr, result) == untimed(result.as_json())
    assert result.summary.mae[0] != compare(dam.with_settings(**dict.fromkeys(rules)), **METHOD).summary.mae[0]


@pytest.mark.skipif(os.name == "nt", reason="the command is split as a POSIX shell does")
def test_the_command_holds_a_projects_settings_as_they_were(damcbr, dam_file, tmp_path):
    imports.carry_out(imports.preview(path := tmp_path / "dam.damcbr", [dam_file]), "day shift")
    settings.change_settings(open_dam(path), {"rain_lags": 5, "largest_step": 2}, "day shift")
    result = compare(open_dam(path, largest_step=None), **METHOD)
    settings.change_settings(open_dam(path), {"rain_lags": 1}, "day shift")
    assert repeated(damcbr, result) == untimed(result.as_json())


def test_several_dams_by_dam_and_in_the_mean(damcbr, dam_file, tmp_path):
    simulate(500, seed=5).to_csv(tmp_path / "lake.csv", index=False)
    simulate(500, seed=5).rename(columns={"gates": "outflow"}).to_csv(tmp_path / "flows.csv", index=False)
    words = ["compare", dam_file, "flows.csv", "lake.csv", "--model", "paper", "--index", "exact"]
    done = damcbr(*words, "--against", "baseline", "--sweep", "k=2")
    assert "Warning: flows.csv is left out: it has outflows but no gates" in done.stderr
    assert [part.split()[0] for part in done.stdout.split("\n\n")] == ["Dam", "Dam", "Paired", "Sweeps:"]
    mean = json.loads(damcbr(*words, "--mean", "--json").stdout)
    by_dam = tables_of(compare([dam_file, tmp_path / "lake.csv"], models="paper", indexes="exact").overall)["By dam"]
    by_dam = by_dam.for_export()
    assert by_dam.Dam.tolist() == ["river"] * 2 + ["lake"] * 2 and by_dam.Accuracy.equals(by_dam["Open/shut accuracy"])
    assert [row["accuracy"] for row in mean] == pytest.approx(by_dam.groupby("Model").Accuracy.mean().tolist())
    assert mean[0]["command"].count(".csv") == 2 and "lake.csv" in by_dam.Command.iloc[3]


def test_several_sources_are_saved_in_the_mean_and_a_folder_each(tmp_path):
    tables = [pd.DataFrame({"x": range(30), "y": range(0, 30 * step, step)}) for step in (1, 3)]
    result = compare(tables, target="y", regression=True, indexes="exact")
    result.save(tmp_path, "svg")
    mean, first, second = (pd.read_csv(path)["Mean error"] for path in sorted(tmp_path.rglob("summary.csv"))[::-1])
    assert mean.tolist() == pytest.approx(((first + second) / 2).tolist()) and not first.equals(second)
    assert (tmp_path / "2-dataframe-2" / "kfold-mean-error.svg").is_file()
    save_table(pd.read_csv(tmp_path / "by-table.csv")[:1], tmp_path / "by-table.csv")  # a new run may replace it


@pytest.mark.skipif(os.name == "nt", reason="the command is split as a POSIX shell does")
def test_a_papers_experiment_is_repeated_by_its_command(damcbr, dam_file):
    result = compare(dam_file, paper="hashing", indexes="hash-rain", sweeps="partition=0.5")
    assert repeated(damcbr, result) == untimed(result.as_json())


def test_figures_can_be_written_without_captions(damcbr, tmp_path):
    pd.DataFrame({"x": range(30), "y": range(30)}).to_csv(tmp_path / "t.csv", index=False)
    table, drawn = ["t.csv", "--target", "y", "--regression"], ["--plots", "out", "--plot-format", "svg"]
    damcbr("compare", *table, "--paper", "dhs", *drawn, "--no-caption")
    assert "t.csv" not in (tmp_path / "out" / "kfold-the-cost-of-each-index.svg").read_text()


def test_backtest_takes_k(damcbr, dam_file, tmp_path):
    damcbr("backtest", dam_file, "--model", "paper", "--k", "2", "--output", "two.csv")
    assert set(pd.read_csv(tmp_path / "two.csv").p_0.dropna()) == {0, 0.5, 1}
    assert "--k is 0" in damcbr("backtest", dam_file, "--k", "0", "--output", "none.csv", status=2).stderr


@pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_cancels(dam_file):
    screen, terminal = os.openpty()
    words = [sys.executable, "-m", "damcbr", "compare", *[dam_file] * 5, "--sweep", "all"]

    def heed_ctrl_c():  # a test run in the background has been told to ignore it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=terminal, preexec_fn=heed_ctrl_c) as running:
        os.close(terminal)
        shown = b""
        while b" 2%" not in shown:
            shown += os.read(screen, 1000)
        running.send_signal(signal.SIGINT)
        assert running.stdout.read() == b"" and running.wait() == 130
    shown += os.read(screen, 10_000)
    os.close(screen)
    assert b"Comparing" in shown and b"Traceback" not in shown


def test_a_danger_level_behind_the_scores_is_named_and_a_mixed_mean_says_so(dam_file):
    plain, held = open_dam(dam_file), open_dam(dam_file, danger_level=29.3, name="held")
    result = compare([plain, held], **METHOD)
    assert result.overall.name == "mean of 2 dams (1 with a danger level)"
    assert result.warnings[0].startswith("The mean mixes") and "held: A danger level of 29.30 m" in result.warnings[1]
    assert [row["danger_level"] for row in result.as_json()] == [None, None, 29.3, 29.3]
    by_dam = tables_of(result.overall)["By dam"].for_export()
    assert by_dam["Danger level (m)"].dropna().tolist() == [29.3, 29.3]
    assert result.overall.command == "" and "danger_level=29.3" in by_dam.Command.iloc[3]
    assert compare(held.with_settings(danger_level=""), **METHOD).summary.mae[0] == result.summary.mae[0]
    voted = compare([plain, held], **METHOD, protocols="holdout")
    assert voted.summary.mae[0] == voted.summary.mae[2] and "danger" not in " ".join(voted.warnings)


@pytest.mark.skipif(os.name == "nt", reason="the command is split as a POSIX shell does")
def test_the_means_command_gives_the_mean_of_projects_with_different_settings(damcbr, dam_file, tmp_path):
    imports.carry_out(imports.preview(path := tmp_path / "dam.damcbr", [dam_file]), "day shift")
    settings.change_settings(open_dam(path), {"rain_lags": 5}, "day shift")
    mean = compare([path, dam_file], **METHOD).in_the_mean()
    assert repeated(damcbr, mean.overall) == untimed(mean.as_json())


@pytest.mark.skipif(os.name == "nt", reason="the command is split as a POSIX shell does")
def test_the_mean_has_a_command_though_a_setting_changes_only_one_dam(damcbr, dam_file, tmp_path):
    imports.carry_out(imports.preview(path := tmp_path / "dam.damcbr", [dam_file]), "day shift")
    settings.change_settings(open_dam(path), {"danger_level": 29.3}, "day shift")
    mean = compare([open_dam(path, danger_level=""), dam_file], **METHOD).in_the_mean()
    assert "--set danger_level= " in mean.overall.command
    assert repeated(damcbr, mean.overall) == untimed(mean.as_json())
