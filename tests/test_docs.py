"""The manual's commands and code run, its reference is current, and its links lead somewhere."""

import gc
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from damcbr.cli import app
from docs import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


def commands(page):
    return [shlex.split(line)[1:] for line in blocks(page, "sh").splitlines() if line.startswith("damcbr ")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_run(page, tmp_path, monkeypatch):
    """In this process, as a start of the installed command takes longer than most of them."""
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gc, "set_threshold", lambda _: None)  # which would outlast the command
    for words in commands(page):
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        assert (tmp_path / words[words.index("--output") + 1]).stat().st_size if "--output" in words else done.stdout


def test_the_library_page_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(blocks(ROOT / "docs/library.md", "python"), names := {})
    assert len(names["advice"].outlook) == 5 and len(names["flood"].days) == 10
    assert names["ids"][:, 0].tolist() == [0, 1, 2]


@pytest.mark.parametrize("page", reference.PAGES)
def test_the_reference_is_current(page):
    assert (ROOT / "docs" / page).read_text("utf-8") == reference.current(page), "Run python -m docs.reference"


def test_links_lead_somewhere():
    for page in [*PAGES, *ROOT.glob("[a-z]*/README.md"), ROOT / "benchmarks/accuracy.md"]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {file}#{anchor}"
