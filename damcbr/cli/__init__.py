"""The commands. Each imports what it needs when it runs, so that `--help` is instant and `readings` needs no numba."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

# Before NumPy loads. The fits are small, and on a busy PC their threads only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from damcbr.cli import analysis, moves, operation, reviewing, window
from damcbr.errors import InputError, as_flag, option_style
from damcbr.version import __version__

BAD_INPUT = 2
_OBJECTS_A_COLLECTION = 200_000

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (window.gui, operation.advise, operation.dams, operation.readings):
    app.command()(command)
app.command("import")(operation.import_files)
app.command("settings")(operation.change_settings)
app.command()(moves.record)
app.command("warn")(moves.warn_downstream)
for command in (
    moves.log,
    operation.report,
    operation.restore,
    analysis.whatif,
    reviewing.replay,
    reviewing.review,
    reviewing.floods,
    analysis.backtest,
    analysis.compare,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Spillway gate advice from the most similar days in a dam's own history. With no command, opens the window."""
    if version:
        typer.echo(f"damcbr {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        window.window_or_sample_advice()
    elif context.invoked_subcommand != "gui":
        # A command spends a fifth of its short life in collections that free nothing, the longest of them at its exit.
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        atexit.register(gc.freeze)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # on Windows, a pipe is not UTF-8 by default
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    style = option_style.set(as_flag)
    try:
        app(prog_name="damcbr", windows_expand_args=False)  # a reason or a name may hold ~, %NAME% or *
    except InputError as error:
        typer.echo(f"damcbr: {error}", err=True)
        sys.exit(BAD_INPUT)
    except OSError as error:
        typer.echo(f"damcbr: {error.filename or 'output'}: {error.strerror}. Check the path and the disk.", err=True)
        sys.exit(BAD_INPUT)
    finally:
        option_style.reset(style)
