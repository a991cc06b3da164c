"""Brings the catalogues up to date with the source: python -m damcbr.present.text.catalogues"""

import re
from pathlib import Path
from string import Formatter

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file
from babel.messages.pofile import read_po, write_po

from damcbr.present.text.help import translated_lines
from damcbr.present.text.language import CATALOGUES, ENGLISH, LANGUAGES
from damcbr.present.text.messages import MESSAGES
from damcbr.store.log import EntryKind

TRANSLATED = [code for code in LANGUAGES if code != ENGLISH]
_PACKAGE = Path(__file__).parents[2]
_MARKS = re.compile(r"\b(N?_|[np]gettext)\(")
_FIELD = re.compile(r"\{.*?\}")


def template() -> Catalog:
    """Every marked message, every notice, the help, and the kinds of entry in the log."""
    found = Catalog()
    for path in sorted(_PACKAGE.rglob("*.py")):
        if _MARKS.search(path.read_text("utf-8")):
            place = [(path.relative_to(_PACKAGE).as_posix(), 0)]
            for _line, message, _comments, meaning in extract_from_file("python", path, DEFAULT_KEYWORDS):
                found.add(message, locations=place, context=meaning)
    for text in MESSAGES.values():
        if re.search(r"\w", _FIELD.sub("", text)):
            found.add(text, locations=[("present/text/messages.py", 0)])
    for line in translated_lines():
        if re.search(r"\w", line):
            found.add(line, locations=[("help.md", 0)])
    for kind in EntryKind:
        found.add(kind.value, locations=[("store/log.py", 0)])
    for entry in found:
        entry.flags.discard("python-format")  # "5% false" is no placeholder
    return found


def read(code: str) -> Catalog:
    if not (path := CATALOGUES / f"{code}.po").exists():
        comment = f"# damcbr in {LANGUAGES[code]}. The translations are model-made."
        return Catalog(code, header_comment=comment, project="damcbr", fuzzy=False)
    with path.open("rb") as file:
        return read_po(file)


def faults(catalogue: Catalog, source: Catalog) -> list[str]:
    """The messages that are missing, stale or fuzzy, or whose placeholders are not those of the English."""
    found = [f"stale: {each.id}" for each in catalogue if each.id and not source.get(each.id, each.context)]
    for wanted in (each for each in source if each.id):
        message = catalogue.get(wanted.id, wanted.context)
        english, texts = _forms(wanted.id)[-1], _forms(message.string if message else None)
        if message is None or not all(texts):
            found.append(f"missing: {english}")
        elif message.fuzzy:
            found.append(f"fuzzy: {english}")
        elif any(_placeholders(text) != _placeholders(english) for text in texts):
            found.append(f"placeholders: {english}")
    return found


def update() -> None:
    source = template()
    for code in TRANSLATED:
        catalogue = read(code)
        catalogue.update(source, no_fuzzy_matching=True, update_creation_date=False)  # a near match may say "close"
        with (CATALOGUES / f"{code}.po").open("wb") as file:
            write_po(file, catalogue, width=120, ignore_obsolete=True, include_lineno=False)
        for fault in faults(catalogue, source):
            print(f"{code}.po, {fault}")


def _forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def _placeholders(text: str) -> set[tuple[str, str | None]] | None:
    """The placeholders with their formats, or None if a brace is not closed."""
    try:
        return {(name, form) for _text, name, form, _conversion in Formatter().parse(text) if name is not None}
    except ValueError:
        return None


if __name__ == "__main__":
    update()
