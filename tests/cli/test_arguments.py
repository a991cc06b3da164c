"""Users' text stays text, also on Windows."""

import os
import sys
from types import SimpleNamespace

import pytest

from damcbr import cli
from damcbr.app.project import projects


def run_as_on_windows(monkeypatch, *words):
    monkeypatch.setattr("typer.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["damcbr", *words])
    with pytest.raises(SystemExit, match="0"):
        cli.main()


def test_only_file_patterns_are_expanded(monkeypatch, tmp_path, dam_file):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "[2021]").mkdir()
    for day in (1, 2):
        (tmp_path / "[2021]" / f"{day}.csv").write_text(f"date,rain\n2021-01-0{day},{day}\n")
    run_as_on_windows(monkeypatch, "import", "a.damcbr", "*.csv", "[2021]/?.csv")
    run_as_on_windows(monkeypatch, "settings", "a.damcbr", "name=$HOME %HOME%", "--operator", "~")
    run_as_on_windows(monkeypatch, "record", "a.damcbr", "--date", "2020-05-01", "--gates", "2", "--reason", "*")
    dam = projects.open_dam("a.damcbr")
    assert dam.last_import == "river.csv, 1.csv, 2.csv"
    assert (dam.name, dam.log[0].operator, dam.log[-1].reason) == ("$HOME %HOME%", "~", "*")
