"""The help that F1 shows. Each line of it is one message in the catalogues."""

import re

from damcbr.bundled import RESOURCES
from damcbr.present.text.language import _, is_english

_IN_ENGLISH = ("## Cases", "## Compare", "## What-if")  # as those pages are


def help_text() -> str:
    """The help as Markdown, in the chosen language. What is left in English comes last."""
    if is_english():
        return "".join(_sections())
    lines = [_(line) if line else line for line in translated_lines()]
    english = [section for section in _sections() if section.startswith(_IN_ENGLISH)]
    return "\n".join([*lines, "", _("The pages for study are in English, and so is their help."), "", *english])


def translated_lines() -> list[str]:
    return "".join(section for section in _sections() if not section.startswith(_IN_ENGLISH)).splitlines()


def _sections() -> list[str]:
    return re.split(r"(?m)^(?=## )", (RESOURCES / "help.md").read_text("utf-8"))
