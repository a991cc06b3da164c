"""The manual's commands and code run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from damcbr.dam.settings import HOLDS

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL))


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/operator-guide.md",
        "docs/analyst-guide.md",
        "docs/settings.md",
        "docs/commands.md",
        "docs/a-flood.md",
        "docs/hand-over.md",
        "docs/floods.md",
    ],
)
def test_the_commands_run(page, damcbr, tmp_path):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    commands = [shlex.split(line)[1:] for line in blocks(page, "sh").splitlines() if line.startswith("damcbr ")]
    assert commands
    for words in commands:
        done = damcbr(*words)
        assert (tmp_path / words[words.index("--output") + 1]).stat().st_size if "--output" in words else done.stdout


def test_the_library_page_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(blocks("docs/library.md", "python"), names := {})
    assert len(names["advice"].outlook) == 5 and len(names["flood"].days) == 10


def test_every_setting_is_in_the_manual():
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    assert [name for name in HOLDS if f"`{name}`" not in page] == []


def test_the_library_example_runs():
    names = {}
    exec(blocks("docs/analyst-guide.md", "python"), names)
    assert names["ids"][:, 0].tolist() == [0, 1, 2]


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
