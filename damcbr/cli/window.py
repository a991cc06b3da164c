"""Starting the window, or saying why it cannot start."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from damcbr.errors import InputError


def gui(source: Annotated[Path | None, typer.Argument(help="A telemetry file or a project.")] = None) -> None:
    """Open the window, on the last project or else the sample."""
    if not _has_display():
        raise InputError("There is no display for the window. Run it on a desktop, or use: damcbr advise FILE")
    from damcbr.gui.launch import run

    raise typer.Exit(run(source))


def window_or_sample_advice() -> None:
    if _has_display():
        gui()
    from damcbr.app import advising, opening, wording

    dam = opening.open_dam(opening.SAMPLE_FILE)
    advice = advising.advise(dam)
    typer.echo(wording.advice_text(dam, advice))
    notes = [*(f"Warning: {text}" for text in advice.warnings), "There is no display, so no window. See damcbr --help."]
    typer.echo("\n".join(notes), err=True)


def _has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(os.environ.get(name) for name in names)
