"""`damcbr-gui`: the window alone, started with a double click. There is no console to say why it did not open."""

import ctypes
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

from damcbr.cli import BAD_INPUT, app
from damcbr.errors import InputError
from damcbr.gui.launch import start_log

_WINDOWS_ERROR_ICON = 0x10
_LINUX_MESSAGE_BOXES = {
    "zenity": ["--error", "--no-markup", "--title=damcbr", "--text"],
    "kdialog": ["--title", "damcbr", "--error"],
    "xmessage": ["-center"],
}


def main() -> None:
    if sys.stderr is None:  # as on Windows, where a library that printed would raise
        sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    try:
        sys.exit(app(["gui", *sys.argv[1:]], prog_name="damcbr", standalone_mode=False))
    except InputError as error:
        _alert(str(error))
        sys.exit(BAD_INPUT)
    except Exception as error:
        log = start_log()
        logging.getLogger("damcbr").exception("The window did not open")
        _alert(f"The window did not open ({error})." + (f" The details are in {log}." if log else ""))
        sys.exit(1)


def _alert(message: str) -> None:
    """Shown without Qt, which may be what failed."""
    print(f"damcbr: {message}", file=sys.stderr)
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, "damcbr", _WINDOWS_ERROR_ICON)
    elif not sys.stderr.isatty() and (program := next(filter(shutil.which, _LINUX_MESSAGE_BOXES), None)):
        subprocess.run([program, *_LINUX_MESSAGE_BOXES[program], message], stderr=subprocess.DEVNULL)
