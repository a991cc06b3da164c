"""What a bundle leaves out. Windows unpacks slowly, file by file, and refuses a path of over 260 characters."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from bundle.systems import System

_RUNTIME = (
    "conda-meta", "include", "libs", "Library", "Scripts", "Tools", "etc", "man", "ssl", "share/doc", "share/info",
    "share/man", "lib/pkgconfig", "lib/*.a", "lib/libpython*", "bin/[!p]*", "**/*.pdb", "**/__pycache__",
    "compiler_compat",
    "CACHEDIR.TAG",  # which tells backup programs to skip the folder
)  # fmt: skip
_STANDARD_LIBRARY = ("config-*", "ensurepip", "idlelib", "lib2to3", "test", "tkinter", "turtledemo")
_PACKAGES = (
    "bin", "*/**/tests", "**/*.pyi",
    "*.dist-info/direct_url.json",  # which names the builder's folder
    "PySide6/*140*.dll", "shiboken6/*140*.dll",  # so that the only Visual C++ runtime is the newest, beside python.exe
)  # fmt: skip
# The window is made of widgets, so it needs neither Qt Quick nor Qt's tools. Some of these are under the GPL alone.
_QT = (
    "**/*[Qq]ml*", "**/*[Qq]uick*", "**/*Labs*", "**/*[Dd]esigner*", "**/*[Ll]ottie*", "**/*[Cc]ompositor*",
    "**/*virtualkeyboard*", "**/sqldrivers", "**/metatypes", "**/libexec", "*.exe", "opengl32sw.dll", "assistant",
    "linguist", "lrelease", "lupdate", "doc", "glue", "include", "scripts", "typesystems",
)  # fmt: skip


def trim(system: System, runtime: Path) -> None:
    site_packages = runtime / system.site_packages
    _remove(runtime, _RUNTIME)
    _remove(site_packages.parent, _STANDARD_LIBRARY)
    _remove(site_packages, _PACKAGES)
    _remove(site_packages / "PySide6", _QT)


def _remove(folder: Path, patterns: Iterable[str]) -> None:
    for pattern in patterns:
        for path in list(folder.glob(pattern)):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
