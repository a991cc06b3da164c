"""The example notebook runs from top to bottom, and each cell has something to show."""

import ast
import json
from pathlib import Path

NOTEBOOK = Path(__file__).parents[1] / "examples" / "from_csv_to_replay.ipynb"


def shown(source, names):
    """Run a cell, and show its last expression as a notebook does."""
    *statements, last = ast.parse(source).body
    exec(compile(ast.Module(statements, []), NOTEBOOK.name, "exec"), names)
    value = eval(compile(ast.Expression(last.value), NOTEBOOK.name, "eval"), names)
    return value._repr_png_() if hasattr(value, "savefig") else value._repr_html_()


def test_the_notebook_runs_and_holds_no_outputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells, names = [cell for cell in json.loads(NOTEBOOK.read_text("utf-8"))["cells"] if "outputs" in cell], {}
    for cell in cells:
        assert (cell["outputs"], cell["execution_count"]) == ([], None)
        assert len(shown("".join(cell["source"]), names)) > 500
    assert names["advice"].gates > 0
    assert set(names["result"].summary.model) == {"adaptive", "paper", "boosting", "same as yesterday"}
    assert names["replay"].days.level.notna().sum() == 15
