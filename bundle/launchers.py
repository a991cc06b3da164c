"""The two programs at the top of a bundle. Each finds Python from its own place, so the folder may be moved."""

import io
import shutil
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile

from bundle.systems import WINDOWS, System

COMMAND, WINDOW = "damcbr", "Start damcbr"
_ISOLATED = "-I -B"  # deaf to any other Python's settings and packages, and writing no bytecode


def write_launchers(system: System, folder: Path) -> None:
    shutil.copyfile(Path(__file__).with_name("start.py"), folder / "runtime" / system.site_packages / "damcbr_start.py")
    if system is WINDOWS:
        _write_exe(folder / f"{COMMAND}.exe", "t64.exe", "python.exe", "damcbr")
        _write_exe(folder / f"{WINDOW}.exe", "w64.exe", "pythonw.exe", "damcbr-gui")
    else:
        _write_script(folder / COMMAND, "damcbr")
        _write_script(folder / WINDOW, "damcbr-gui")


def _program(entry_point: str) -> str:
    return f'from damcbr_start import start; start("{entry_point}")'


def _write_exe(path: Path, stub: str, python: str, entry_point: str) -> None:
    """As pip makes them: distlib's stub, the line that names Python, and a zipped script."""
    script = io.BytesIO()
    with ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", _program(entry_point))
    shebang = f"#!<launcher_dir>\\runtime\\{python} {_ISOLATED}\n"
    path.write_bytes((files("distlib") / stub).read_bytes() + shebang.encode() + script.getvalue())


def _write_script(path: Path, entry_point: str) -> None:
    lines = [
        "#!/bin/sh",
        'folder=$(dirname "$(readlink -f "$0")")',
        f"""exec "$folder/runtime/bin/python3" {_ISOLATED} -c '{_program(entry_point)}' "$@\"""",
    ]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    path.chmod(0o755)
