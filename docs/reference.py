"""Rewrites the parts of the manual that come from the code: python -m docs.reference"""

import ast
import inspect
import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import typer.main

import damcbr
from damcbr.app.dam import Dam
from damcbr.cli import app
from damcbr.dam.settings import HOLDS, DamSettings

DOCS = Path(__file__).parent
_GENERATED = re.compile(r"(?<=<!-- Made by python -m docs.reference -->\n).*(?=<!-- End -->)", re.DOTALL)


def _table(header: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    lines = ["|".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) for row in [header, *rows]]
    return "".join(f"|{line}|\n" for line in [lines[0], "---|---", *lines[1:]])


def _options(command: Any) -> dict[str, str]:
    """Each option's help, by its flag with the values that it takes."""
    context = command.context_class(command)
    records = [each.get_help_record(context) for each in command.params if each.param_type_name == "option"]
    return {re.sub(r" <[^|]*>", "", flag): about for flag, about in records}


def commands() -> str:
    """Each command with its options. An option that means the same in several commands is explained once."""
    by_name = typer.main.get_command(app).commands
    of_advise = _options(by_name["advise"]).items()
    reading = [option for option in _options(by_name["readings"]).items() if option in of_advise]
    text = "### Options for reading a file\n\nThe commands that read a file share these.\n\n"
    text += _table(("Option", "Meaning"), [(f"`{a}`", b) for a, b in reading])
    explained = set()
    for name, command in by_name.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        usage = " ".join([name, *(each.metavar or each.name.upper() for each in arguments)])
        options = [option for option in _options(command).items() if option not in reading]
        text += f"\n### `{usage}`\n\n{' '.join(command.help.split())}\n"
        if new := [(f"`{flag}`", about) for flag, about in options if (flag, about) not in explained]:
            text += "\n" + _table(("Option", "Meaning"), new)
        if again := [f"`{flag.split()[0]}`" for flag, about in options if (flag, about) in explained]:
            text += f"\nAs above: {', '.join(again)}.\n"
        explained.update(options)
    return text


def settings() -> str:
    """Each setting with the docstring under its field."""
    body = ast.parse(inspect.getsource(DamSettings)).body[0].body
    meanings = {
        field.target.id: below.value.value
        for field, below in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }
    return _table(("Setting", "Meaning"), [(f"`{name}`", meanings[name]) for name in HOLDS])


def _call(name: str, function: Any) -> tuple[str, str]:
    if isinstance(function, property):
        return f"`{name}`", inspect.getdoc(function)
    forms = {inspect.Parameter.KEYWORD_ONLY: "{}=", inspect.Parameter.VAR_KEYWORD: "**{}"}
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    words = [forms.get(each.kind, "{}").format(each.name) for each in parameters]
    return f"`{name}({', '.join(words)})`", inspect.getdoc(function)


def library() -> str:
    """The package's functions and the dam's methods, with their docstrings."""
    calls = [_call(f"damcbr.{name}", getattr(damcbr, name)) for name in ("open_dam", "compare")]
    calls += [_call(f"dam.{name}", member) for name, member in vars(Dam).items() if not name.startswith("_")]
    return _table(("Call", "Result"), calls)


PAGES = {"commands.md": commands, "settings.md": settings, "library.md": library}


def current(page: str) -> str:
    """The page as it should be for today's code."""
    return _GENERATED.sub(lambda _: f"\n{PAGES[page]()}\n", (DOCS / page).read_text("utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(current(page), "utf-8")
