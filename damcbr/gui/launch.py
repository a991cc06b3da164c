"""Starts Qt and the window."""

import logging
import re
import subprocess
import sys
from contextlib import suppress
from ctypes import CDLL
from logging.handlers import RotatingFileHandler
from os import environ
from pathlib import Path

from platformdirs import user_log_path

from damcbr.errors import InputError, as_field, option_style

_DEBIAN_PACKAGES = (
    "libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0"
)


def run(source: Path | None, settings: dict[str, str]) -> int:
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise missing_libraries(str(error)) from None
    _check_x11_plugin()
    from damcbr.gui.window import MainWindow

    application = QApplication(["damcbr"])
    option_style.set(as_field)
    window = MainWindow(source, start_log(), settings)
    sys.excepthook = lambda _kind, error, _trace: window.report(error)
    if window.height() >= window.screen().availableSize().height():  # its frame would not fit
        window.showMaximized()
    else:
        window.show()
    return application.exec()


def missing_libraries(cause: str) -> InputError:
    if sys.platform == "win32":
        return InputError(
            f"The window needs 64-bit Windows 10 (version 1809) or later, and all of damcbr's files ({cause}). "
            "If Windows is new enough, unpack or install damcbr again."
        )
    names = ", ".join(dict.fromkeys(re.findall(r"lib[\w+.-]+\.so[\d.]*(?=: cannot open| => not found)", cause)))
    return InputError(
        f"The window needs a system library that is missing: {names or cause}. On Debian or Ubuntu, run:\n"
        f"  sudo apt-get install {_DEBIAN_PACKAGES}"
    )


def _check_x11_plugin() -> None:
    """Qt aborts the process if its X11 plugin does not load, so try it first."""
    from PySide6.QtCore import QLibraryInfo

    platform = environ.get("QT_QPA_PLATFORM") or ("wayland" if environ.get("WAYLAND_DISPLAY") else "xcb")
    if sys.platform == "linux" and platform == "xcb":
        plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")
        try:
            CDLL(str(plugin))
        except OSError as error:
            listing = ""
            with suppress(OSError):  # the loader names only the first that it misses
                listing = subprocess.run(["ldd", plugin], capture_output=True, text=True).stdout
            raise missing_libraries(f"{error}\n{listing}") from None


def start_log() -> Path | None:
    """Where unexpected errors are logged. With no folder to write to, they go to standard error."""
    try:
        path = user_log_path("damcbr", appauthor=False, ensure_exists=True) / "errors.log"
        handler = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8")
    except OSError:
        return None
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(message)s")
    return path
