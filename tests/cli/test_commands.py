"""The installed command."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from damcbr.cli import main


def test_with_no_display_the_bare_command_prints_the_samples_advice(damcbr):
    if sys.platform != "linux":
        pytest.skip("there is always a display")
    headless = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    title, advice = damcbr(env=headless).stdout.splitlines()[:2]
    assert title == "Sample dam (simulated), 14 Nov 2005" and advice.startswith("Open 6 gates")
    assert "no display" in damcbr("gui", status=2, env=headless).stderr


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [(["--help"], "pandas"), (["readings", "river.csv"], "numba"), (["advise", "river.csv"], "matplotlib")],
)
def test_commands_load_only_what_they_need(dam_file, words, unwanted):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "damcbr", *words],
        capture_output=True,
        text=True,
        cwd=dam_file.parent,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "typer" in loaded
    assert not loaded & {unwanted, "PySide6"}


def test_advise_and_backtest_agree(damcbr, dam_file, tmp_path):
    damcbr("backtest", dam_file, "--output", "out.csv", "--index", "dhs")
    table = pd.read_csv(tmp_path / "out.csv", index_col="date")
    day = table.index[table.recommended.diff() > 0][-1]
    advice = json.loads(damcbr("advise", dam_file, "--date", day, "--index", "dhs", "--json").stdout)
    assert list(table.columns[:4]) == ["actual", "recommended", "p_0", "p_1"]
    assert (advice["date"], advice["gates"], advice["model"], advice["index"]) == (
        day,
        table.recommended[day],
        "adaptive",
        "dhs",
    )
    assert advice["shares"] == pytest.approx({gates: table[f"p_{gates}"][day] for gates in advice["shares"]})
    assert {"date", "gates", "similarity", "vote", "weight"} <= advice["precedents"][0].keys()
    assert {"status", "warnings", "watch"} <= advice.keys()


def test_a_time_that_is_given_with_the_day_is_kept(damcbr, dam_file, tmp_path):
    damcbr("import", "a.damcbr", dam_file)
    damcbr("record", "a.damcbr", "--date", "2020-12-31 6:30", "--gates", 5)
    assert pd.read_csv(io.StringIO(damcbr("log", "a.damcbr").stdout)).move_time.tolist() == ["06:30"]
    damcbr("report", "a.damcbr", "--date", "2020-12-30 14:30", "--output", "shift.pdf")
    assert "14:30" in PdfReader(tmp_path / "shift.pdf").pages[0].extract_text()
    damcbr("report", "a.damcbr", "--date", "2020-12-31 00:00", "--output", "shift.pdf")
    assert "06:30" not in PdfReader(tmp_path / "shift.pdf").pages[0].extract_text()
    assert "14:30" in damcbr("warn", "a.damcbr", "--date", "2020-12-31 14:30", "--gates", 6).stdout
    damcbr("record", "a.damcbr", "--date", "2020-12-31 06:30", "--withdraw")


def test_a_project_from_import_to_report(damcbr, dam_file, tmp_path):
    reason = "=cmd|' /C calc'!A0'); DROP TABLE log; $x^$ <b>"
    assert "0 the same" in damcbr("import", "Đập.damcbr", dam_file).stdout
    assert damcbr("readings", "Đập.damcbr").stdout == damcbr("readings", dam_file).stdout
    assert "no reason was given" in damcbr("record", "Đập.damcbr", "--date", "2020-12-31", "--gates", 5).stderr
    damcbr("record", "Đập.damcbr", "--date", "2020-12-31", "--gates", 6, "--reason", reason, "--operator", "@night")
    log = pd.read_csv(io.StringIO(damcbr("log", "Đập.damcbr").stdout))
    assert log.gates.tolist() == [5, 6]
    assert (log.reason[1], log.operator[1]) == (f"'{reason}", "'@night")
    damcbr("report", "Đập.damcbr", "--output", "shift.pdf")
    (page,) = PdfReader(tmp_path / "shift.pdf").pages
    assert reason in " ".join(page.extract_text().split())
    assert "Old readings" in page.extract_text() and "downstream" in page.extract_text()


def test_settings_are_changed_logged_and_printed_and_set_lasts_for_one_run(damcbr, dam_file):
    damcbr("import", "a.damcbr", dam_file)
    printed = damcbr("settings", "a.damcbr", "gate_count=6", "at_least=20:4", "--operator", "night shift").stdout
    assert {"gate_count=6", "at_least=20:4", "danger_level="} <= set(printed.splitlines())
    assert json.loads(damcbr("advise", "a.damcbr", "--json", "--set", "at_least=20:6").stdout)["gates"] == 6
    assert json.loads(damcbr("settings", "a.damcbr", "--json").stdout)["at_least"] == [[20, 4]]
    assert (
        "night shift,,gate count: none → 6; at least: none → 4 gates from 20.00 m" in damcbr("log", "a.damcbr").stdout
    )


def test_readings_lists_every_quantity_each_station_and_each_observation(damcbr, tmp_path):
    header = "date,level (m),rain N (mm),rain S (mm),Outflow (cfs),Storage (TAF)"
    (tmp_path / "a.csv").write_text(f"{header}\n2020-01-01 08:00,5,1,3,1000,2\n")
    assert damcbr("readings", "a.csv", "--all").stdout == (
        "date,water_level,rainfall,gates,outflow,storage,rain_n,rain_s\n2020-01-01,5.0,2.0,,28.3168,2.467,1.0,3.0\n"
    )
    assert "2020-01-01 08:00:00,rainfall,rain_s,3.0,a.csv," in damcbr("readings", "a.csv", "--observations").stdout


PHYSICS = ("--set", "gate_discharge=10", "--set", "pool_area=13.3")


def test_physics_in_a_project_serves_keep_under_and_replay(damcbr, dam_file, tmp_path):
    (tmp_path / "pool.csv").write_text("level,storage\n27,10\n31,63.2\n")
    damcbr("import", "dam.damcbr", dam_file)
    printed = damcbr(
        "settings", "dam.damcbr", "storage_table=pool.csv", "spillway_table=27:10,31:10", "gate_count=6"
    ).stdout
    assert "storage_table=27:10,31:63.2" in printed
    best = damcbr("whatif", "dam.damcbr", "--forecast", "300,200", "--keep-under", "29", "--json")
    assert f"fails by {json.loads(best.stdout)['shortfall']:.2f} m" in best.stderr
    span = ("--from", "2020-11-01", "--to", "2020-11-03")
    first, _, last = json.loads(damcbr("replay", "dam.damcbr", *span, "--outflow", "90,90", "--json").stdout)["days"]
    assert first["level"] == first["observed_level"] and last["level"] < last["observed_level"]
    assert (last["date"], last["outflow"], last["gates"]) == ("2020-11-03", 90, None)


def test_a_flood_is_reviewed_and_so_is_the_whole_record(damcbr, dam_file, tmp_path):
    floods = json.loads(damcbr("floods", dam_file, *PHYSICS, "--json", "--output", "floods.csv").stdout)["floods"]
    flood = next(each for each in floods if not each["reason"])
    done = damcbr("review", dam_file, *PHYSICS, "--date", flood["flood"], "--json", "--output", "flood.pdf")
    peaks = {f"peak_level_{each['plan']}": each["peak_level"] for each in json.loads(done.stdout)["figures"]}
    assert len(peaks) == 3 and peaks.items() <= flood.items() and "No danger level" in done.stderr
    assert (
        (tmp_path / "floods.csv")
        .read_text("utf-8-sig")
        .startswith("flood,start,end,part_start,part_end,peak_level_done,")
    )
    assert (tmp_path / "flood.pdf").read_bytes().startswith(b"%PDF")


def test_whatif_and_the_level_backtest(damcbr, dam_file, tmp_path):
    before = dam_file.read_bytes()
    found = json.loads(
        damcbr(
            "whatif", dam_file, "--date", "2020-11-01", "--rain", "80,120", "--gates", "2,4", "--json", *PHYSICS
        ).stdout
    )
    assert [(day["date"], day["rain"], day["gates"]) for day in found["days"]] == [
        ("2020-11-02", 80, 2),
        ("2020-11-03", 120, 4),
    ]
    assert all(day["level_low"] < day["level"] < day["level_high"] for day in found["days"])
    assert damcbr("whatif", dam_file, "--rain", "80,120").stdout.startswith("Scenario")
    assert "the level stays" in damcbr("backtest", dam_file, "--levels", "--output", "levels.csv").stderr
    assert (tmp_path / "levels.csv").read_text().startswith("date,lead,level,level_low,level_high\n")
    assert dam_file.read_bytes() == before


def test_compare_writes_what_repeats_it(damcbr, dam_file, tmp_path):
    rows = json.loads(
        damcbr("compare", dam_file, "--index", "dhs-psr2", "--model", "paper", "--json", "--plots", "out").stdout
    )
    assert [(row["model"], row["index"]) for row in rows] == [("paper", "dhs-psr2"), ("same as yesterday", None)]
    assert all(0 <= rows[0][key] <= 1 for key in ("accuracy", "sensitivity", "specificity", "reuse_share", "reduction"))
    assert rows[1]["build_seconds"] is rows[1]["query_seconds"] is None
    assert len(list((tmp_path / "out").glob("*.png"))) == 15
    again = json.loads(damcbr(*pd.read_csv(tmp_path / "out" / "summary.csv").Command[0].split()[1:], "--json").stdout)
    assert [row["intervals"] for row in again] == [row["intervals"] for row in rows]


def run_here(monkeypatch, capsys, *words):
    """The command in this process, which is quick enough to try many inputs."""
    monkeypatch.setattr(sys, "argv", ["damcbr", *map(str, words)])
    with pytest.raises(SystemExit) as ended:
        main()
    return ended.value.code, capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("advise missing.csv", "missing.csv"),
        ("advise .", "folder"),
        ("advise river.csv --date 2031-01-01", "to 2020-12-31"),
        ("advise river.csv --date 3/5/2020", "year-month-day"),
        ("advise river.csv --index tree", "dhs-psr2"),
        ("advise river.csv --model forest", "adaptive"),
        ("readings river.csv --column depth=x", "ROLE"),
        ("backtest river.csv --output river.csv", "being read"),
        ("backtest river.csv --output nowhere/out.csv", "cannot write"),
        ("report river.csv --output a.damcbr", "project's name"),
        ("import river.csv river.csv", ".damcbr"),
        ("import nowhere/a.damcbr river.csv", "folder exists"),
        ("record river.csv --date 2020-12-31 --gates 2", "Import it"),
        ("record a.damcbr --date 2020-12-31T15:00 --time 16:00 --gates 2", "Two times"),
        ("log missing.damcbr", "no such project"),
        ("whatif river.csv --rain -5", "negative"),
        ("whatif river.csv --rain 12,5,3;30", "decimals"),
        ("compare river.csv --target gates --dam x", "only --sheet"),
        ("whatif river.csv --rain 5,x", "not a number"),
        ("whatif river.csv --rain 5,5 --gates 2", "differ in length"),
        ("whatif river.csv --rain 5 --gates 3", "pool_area"),
        ("whatif river.csv", "--forecast"),
        ("replay river.csv --from 2020-11-01 --to 2020-11-03", "--policy"),
        ("whatif river.csv --rain 5 --keep-under 30", "discharge"),
        ("advise river.csv --set depth=3", "no setting"),
        ("advise river.csv --set danger_level", "NAME=VALUE"),
        ("backtest river.csv --output o.csv --set danger_level=97", "feet"),
        ("settings river.csv", "Import it"),
        ("compare river.csv --regression", "--target"),
        ("compare river.csv --protocol random", "walk-forward"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(dam_file, monkeypatch, capsys, line, cause):
    monkeypatch.chdir(dam_file.parent)
    status, message = run_here(monkeypatch, capsys, *line.split())
    assert status == 2
    assert cause in message


CELLS = st.sampled_from(
    ["", "0", "0", "1", "2", "2.5", "29.1", "29.3", "-4", "1e308", "1e9", "-9999", "nan", "inf", "x", "150"]
)
ROWS = st.lists(st.tuples(st.integers(1, 28), CELLS, CELLS, CELLS), max_size=25, unique_by=lambda row: row[0])
FILES = ROWS.map(
    lambda rows: ("date,level,rain,gates\n" + "".join(f"2020-01-{d:02},{a},{b},{c}\n" for d, a, b, c in rows)).encode()
)
COMMANDS = [
    "readings",
    "advise",
    "advise --model paper --index hash-combined",
    "backtest --output out.csv",
    "backtest --levels --output out.csv",
    "whatif --rain 9,0",
    "compare --index dhs",
    "compare --target gates --index exact --folds 2",
]


@pytest.mark.filterwarnings("error")
@settings(max_examples=250, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.one_of(st.binary(max_size=200), FILES, FILES, FILES), st.sampled_from(COMMANDS))
def test_any_bytes_give_an_answer_or_a_refusal(tmp_path, monkeypatch, capsys, content, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_bytes(content)
    status, message = run_here(monkeypatch, capsys, *command.split(), "in.csv")
    assert status == 0 or (status == 2 and message.strip())


@pytest.mark.parametrize("name", ["ambuklao", "bilancino", "folsom", "kallarkutty", "magat", "tuyen_quang"])
def test_real_dams_get_advice_with_no_option(damcbr, reference_data, name):
    assert json.loads(damcbr("advise", reference_data / "dams" / f"{name}.csv", "--json").stdout)["precedents"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_read_only_install_and_folder_still_advise(dam_file, tmp_path):
    install = tmp_path / "install"
    for part in ("damcbr", "resources", "sample_data"):
        shutil.copytree(Path(__file__).parents[2] / part, install / part, ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run([sys.executable, "-B", "-m", "damcbr", "import", "a.damcbr", dam_file], cwd=install, check=True)
    # Root writes anywhere unless it gives up that right.
    unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    env = os.environ | {"HOME": str(install), "XDG_CACHE_HOME": str(install), "NUMBA_CACHE_DIR": ""}
    subprocess.run(["chmod", "-R", "a-w", install], check=True)
    try:
        command = [
            *unprivileged,
            sys.executable,
            "-m",
            "damcbr",
            "record",
            "a.damcbr",
            "--date",
            "2020-12-31",
            "--gates",
            "2",
        ]
        refused = subprocess.run(command, cwd=install, env=env, capture_output=True, text=True)
        advised = subprocess.run(
            [*command[:-6], "advise", "a.damcbr"], cwd=install, env=env, capture_output=True, text=True
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", install], check=True)
    assert refused.returncode == 2 and "read-only" in refused.stderr
    assert advised.returncode == 0 and "Similar days" in advised.stdout
    assert not list(install.rglob("__pycache__"))
