"""The kernels' cache never runs old or spoilt code, and never stops a run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from damcbr.cbr import kernels
from damcbr.cbr.kernels.compiling import kernel

PART = "from damcbr.cbr.kernels.compiling import inlined\n@inlined\ndef part(x): return x + {}\n"
WHOLE = """from damcbr.cbr.kernels.compiling import kernel
from damcbr.cbr.part import part
@kernel
def whole(x): return part(x)
print(whole(1), len(whole.stats.cache_hits))
"""


def double(x):
    return 2 * x


def answer_and_hits():
    compiled = kernel(double)
    return compiled(21), len(compiled.stats.cache_hits)


def zero_the_middle(file):
    content = file.read_bytes()
    file.write_bytes(content[: len(content) // 4] + bytes(32) + content[len(content) // 4 + 32 :])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    assert [answer_and_hits(), answer_and_hits()] == [(42, 0), (42, 1)]
    return tmp_path


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "spoil", [lambda file: os.truncate(file, 0), lambda file: os.truncate(file, 60), zero_the_middle]
)
def test_a_spoilt_file_is_rebuilt(folder, pattern, spoil):
    (file,) = folder.rglob(pattern)
    spoil(file)
    assert [answer_and_hits(), answer_and_hits()] == [(42, 0), (42, 1)]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_file_that_cannot_be_read_or_written_stops_nothing(folder, pattern):
    (file,) = folder.rglob(pattern)
    file.unlink()
    file.mkdir()
    assert answer_and_hits() == (42, 0)


def test_a_change_to_an_inlined_function_in_another_file_takes_effect(tmp_path):
    package = tmp_path / "damcbr" / "cbr"
    shutil.copytree(Path(kernels.__file__).parent, package / "kernels")
    (package.parent / "__init__.py").touch()
    (package / "whole.py").write_text(WHOLE)

    def run(step):
        (package / "part.py").write_text(PART.format(step))
        return subprocess.check_output([sys.executable, "-c", "import damcbr.cbr.whole"], cwd=tmp_path).split()

    assert [run(1), run(1), run(10)] == [[b"2", b"0"], [b"2", b"1"], [b"11", b"0"]]
