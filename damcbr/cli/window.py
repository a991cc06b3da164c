"""Starting the window, or saying why it cannot start."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from damcbr.cli.arguments import Settings, assignments, opened, show, warn
from damcbr.errors import InputError


def gui(
    source: Annotated[Path | None, typer.Argument(help="A telemetry file or a project.")] = None,
    settings: Settings = None,
) -> None:
    """Open the window, on the last project or else the sample."""
    if not _has_display():
        raise InputError("There is no display for the window. Run it on a desktop, or use: damcbr advise FILE")
    from damcbr.gui.launch import run

    raise typer.Exit(run(source, assignments(settings)))


def window_or_sample_advice() -> None:
    if _has_display():
        gui()
    from damcbr.app.project.projects import SAMPLE_FILE

    show(opened(SAMPLE_FILE).advise(), as_json=False)
    warn(["There is no display, so no window. See damcbr --help."])


def _has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(os.environ.get(name) for name in names)
