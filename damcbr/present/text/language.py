"""The language of the operator's pages and reports. Sentences are marked here and translated when they are shown.

One language is chosen for the whole process, so worker threads word things as the window does. What is stored or
exported is worded `in_english`. English needs no catalogue, and never loads Babel.
"""

import gettext
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial

from damcbr.bundled import RESOURCES
from damcbr.errors import N_ as N_
from damcbr.errors import InputError, Refusals

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "ms": "Bahasa Melayu", "vi": "Tiếng Việt"}  # each by its own name
CATALOGUES = RESOURCES / "languages"


@dataclass(frozen=True)
class Language:
    code: str
    catalogue: gettext.NullTranslations
    decimal_mark: str = "."
    thousands_mark: str = ","


@cache
def loaded(code: str) -> Language:
    """The .po file is read as it is, so a mended translation needs no build step."""
    if code not in LANGUAGES:
        raise InputError(f'There is no language "{code}". Choose from {", ".join(LANGUAGES)}.')
    if code == ENGLISH:
        return Language(code, gettext.NullTranslations())
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po
    from babel.numbers import get_decimal_symbol, get_group_symbol

    compiled = io.BytesIO()
    with (CATALOGUES / f"{code}.po").open("rb") as file:
        write_mo(compiled, read_po(file))
    compiled.seek(0)
    return Language(code, gettext.GNUTranslations(compiled), get_decimal_symbol(code), get_group_symbol(code))


_chosen = loaded(ENGLISH)
_for_a_while: ContextVar[Language | None] = ContextVar("language", default=None)


def choose(code: str) -> None:
    global _chosen
    _chosen = loaded(code)


def current() -> Language:
    return _for_a_while.get() or _chosen


def is_english() -> bool:
    return current().code == ENGLISH


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Use this language for a while, in this thread only."""
    token = _for_a_while.set(loaded(code))
    try:
        yield
    finally:
        _for_a_while.reset(token)


in_english = partial(speaking, ENGLISH)  # for a `with`, or as `@in_english()` on a function


def _(message: str) -> str:
    return message and current().catalogue.gettext(message)  # the empty message is a catalogue's header


def ngettext(singular: str, plural: str, count: int) -> str:
    return current().catalogue.ngettext(singular, plural, count)


def pgettext(meaning: str, message: str) -> str:
    """The translation of a word that English uses in two senses."""
    return current().catalogue.pgettext(meaning, message)


Refusals.translate = _


def own_digits(number: str) -> str:
    """A number as Python formats it, with the language's own marks: 1,400.5 is 1.400,5 in Vietnamese."""
    language = current()
    return number.translate({ord("."): language.decimal_mark, ord(","): language.thousands_mark})


def translation_note() -> str:
    """The note that the translation is model-made; empty in English."""
    return "" if is_english() else _("This translation is model-made. If in doubt, check the English.")
