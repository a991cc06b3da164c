"""The parts of a bundle that need no download. This environment's Python stands in for the bundled one."""

import csv
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path
from zipfile import ZipFile

import pytest

from bundle.archives import pack
from bundle.launchers import write_launchers
from bundle.licences import embedded_components, wheel_components, write_licences
from bundle.manual import copy_manual
from bundle.systems import LINUX, WINDOWS
from bundle.trimming import trim

ROOT = Path(__file__).parents[2]


def touch(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.skipif(sys.platform != "linux", reason="runs a shell script")
def test_the_linux_command_runs_when_unpacked_elsewhere_and_through_a_link(tmp_path):
    built = tmp_path / "damcbr-1"
    touch(built / "runtime", ["bin/python3", f"{LINUX.site_packages}/damcbr_start.py"])
    python = built / "runtime/bin/python3"
    # Python's working folder is on its path without -I, which is the launcher's first word.
    python.write_text(
        f'#!/bin/sh\ncd "${{0%/*}}/../{LINUX.site_packages}"\nshift\nexec {shlex.quote(sys.executable)} "$@"\n'
    )
    python.chmod(0o700)
    write_launchers(LINUX, built)
    elsewhere = tmp_path / "Đập Sông $é"
    elsewhere.mkdir()
    archive = pack(LINUX, built, tmp_path, 1)
    subprocess.run(["tar", "xf", archive, "-C", elsewhere], check=True)
    (tmp_path / "link").symlink_to(elsewhere / "damcbr-1/damcbr")

    done = subprocess.run([tmp_path / "link", "readings", "no  such *.csv"], capture_output=True, encoding="utf-8")

    assert done.returncode == 2 and "no  such *.csv" in done.stderr
    assert files_in(elsewhere / "damcbr-1") == files_in(built)
    with tarfile.open(archive) as members:
        assert members.getmember("damcbr-1/runtime/bin/python3").mode == 0o755


@pytest.mark.parametrize(
    ("name", "python", "entry_point", "subsystem"),
    [("damcbr.exe", "python.exe", "damcbr", 3), ("Start damcbr.exe", "pythonw.exe", "damcbr-gui", 2)],
    ids=["with a console", "with none"],
)
def test_a_windows_launcher_finds_python_from_its_own_place(tmp_path, name, python, entry_point, subsystem):
    (tmp_path / "runtime" / WINDOWS.site_packages).mkdir(parents=True)
    write_launchers(WINDOWS, tmp_path)
    program = (tmp_path / name).read_bytes()
    assert program[program.index(b"PE\0\0") + 92] == subsystem
    assert f"#!<launcher_dir>\\runtime\\{python} -I".encode() in program
    with ZipFile(tmp_path / name) as script:
        assert f'start("{entry_point}")' in script.read("__main__.py").decode()


def test_trimming_spares_the_window_and_damcbrs_own_files(tmp_path):
    qt = ["Qt6Widgets.dll", "Qt6Svg.dll", "plugins/platforms/qwindows.dll", "translations/qtbase_de.qm"]
    own = [f"damcbr/resources/{name}" for name in files_in(ROOT / "resources")]
    packages = [*own, *(f"PySide6/{name}" for name in qt), "numpy/testing/__init__.py"]
    kept = {"python.exe", "msvcp140.dll", *(f"{WINDOWS.site_packages}/{name}" for name in packages)}
    touch(tmp_path, kept)
    touch(tmp_path / WINDOWS.site_packages, ["PySide6/Qt6Quick.dll", "PySide6/msvcp140.dll", "pandas/tests/io/a.py"])
    trim(WINDOWS, tmp_path)
    assert files_in(tmp_path) == kept


def test_each_package_is_listed_with_its_licence(tmp_path):
    folder = tmp_path / "licences"
    write_licences(wheel_components(Path(sysconfig.get_path("purelib"))), folder)
    rows = {row["name"]: row for row in csv.DictReader((folder / "contents.csv").read_text("utf-8").splitlines())}
    assert "BSD" in rows["pandas"]["licence"] and any(folder.glob("pandas-*/LICENSE*"))
    assert {path.name for path in folder.glob("PySide6_Essentials-*/*")} >= {"LGPL-3.0.txt", "GPL-3.0.txt"}


def test_the_parts_inside_other_files_have_their_notices(tmp_path):
    write_licences(embedded_components(WINDOWS), folder := tmp_path / "licences")
    holders = {
        "Libertinus": "The Libertinus Project Authors",
        "NewComputerModern": "Antonis Tsolomitis",
        "DejaVu": "Bitstream",
        "ICU": "Unicode, Inc.",
        "launchers": "Vinay Sajip",
    }
    for part, holder in holders.items():
        assert any(holder.encode() in text.read_bytes() for text in folder.glob(f"{part}-*/*")), part


@pytest.mark.skipif(sys.platform != "linux", reason="needs a system without a display")
def test_with_no_console_a_window_that_cannot_open_says_why_in_a_message_box(tmp_path):
    box = tmp_path / "zenity"
    box.write_text('#!/bin/sh\necho "$@" > shown.txt\n')
    box.chmod(0o755)
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    program = "import sys; sys.stdout = sys.stderr = None; from damcbr.cli.desktop import main; main()"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=env | {"PATH": str(tmp_path)})
    assert done.returncode == 2 and "no display" in (tmp_path / "shown.txt").read_text()


def test_the_manual_is_whole_and_has_no_dead_link(tmp_path):
    copy_manual(ROOT.resolve(), tmp_path)
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= files_in(tmp_path)
    for page in tmp_path.rglob("*.md"):
        text = page.read_text("utf-8")
        assert all((page.parent / link).exists() for link in re.findall(r"\]\((?!http)([^)#]*)", text)), page
        assert all((tmp_path / sample).exists() for sample in re.findall(r"sample_data/\w+\.csv", text)), page
