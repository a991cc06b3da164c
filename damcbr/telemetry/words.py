"""The word lists in resources/, and how text is matched against them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from damcbr.bundled import RESOURCES

_ACCENTS = re.compile("[\u0300-\u036f]")
_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
# \w lacks the vowel signs of Indian scripts and Thai.
_TOKEN = re.compile(r"(?:[^\W_]|[\u0900-\u0e7f])+|%")
_LETTERS_THEN_DIGITS = re.compile(r"(?<=[^\W\d_]{3})(?=\d)|(?<=\d)(?=[^\W\d])")
_FIRST_UNSPACED_LETTER = "\u0e00"


def plain(text: str) -> str:
    """Lower case, with no accents and no typographic forms."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).replace("đ", "d").replace("ı", "i")


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Plain words with one space between them: "Nível_daÁgua (m)" and "nivel daagua m" fold alike."""
    return " ".join(_TOKEN.findall(_LETTERS_THEN_DIGITS.sub(" ", plain(_CAMEL_CASE.sub(" ", text)))))


@cache
def _lists() -> dict[str, dict[str, str]]:
    files = (RESOURCES / name for name in ("header_words.toml", "cell_words.toml"))
    return {kind: words for file in files for kind, words in tomllib.loads(file.read_text("utf-8")).items()}


def _needle(word: str) -> str:
    """The word as it must appear in folded text that has a space at each end."""
    folded = fold(word)
    if folded[0] >= _FIRST_UNSPACED_LETTER:
        return folded
    return f" {folded}" if word.endswith("*") else f" {folded} "


@cache
def _needles(kind: str, key: str | None = None) -> tuple[str, ...]:
    if not (lists := _lists().get(kind)):
        return ()
    words = lists[key] if key else ",".join(lists.values())
    return tuple(_needle(word.strip()) for word in words.split(","))


@lru_cache(maxsize=4096)
def _haystack(text: str) -> str:
    return f" {fold(text[:200])} "


@lru_cache(maxsize=4096)
def mentions(text: str, *kinds: str) -> bool:
    """Whether the text holds a word of any of these lists."""
    haystack = _haystack(text)
    return any(needle in haystack for kind in kinds for needle in _needles(kind))


@lru_cache(maxsize=4096)
def is_word(text: str, kind: str) -> bool:
    """Whether the whole text is one entry of the list."""
    haystack = _haystack(text)
    return haystack in _needles(kind) or haystack.strip() in _needles(kind)


@lru_cache(maxsize=4096)
def without(text: str, *kinds: str) -> str:
    """The folded text, less the words of these lists."""
    return _less(text, [needle for kind in kinds for needle in _needles(kind)])


def without_key(text: str, kind: str, key: str) -> str:
    return _less(text, _needles(kind, key))


def around(text: str, kind: str, key: str) -> tuple[str, str]:
    """The folded words before and after the longest of this key's words that the text holds."""
    haystack = _haystack(text)
    needle = max((needle for needle in _needles(kind, key) if needle in haystack), key=len)
    before, _, after = haystack.partition(needle)
    is_stem = needle.startswith(" ") and not needle.endswith(" ")
    return before.strip(), (after.partition(" ")[2] if is_stem else after).strip()


def cut_start(words: str, kind: str) -> tuple[str, str] | None:
    """Of a keyed list: the key whose word these folded words start with, and the words after it."""
    for key in _lists()[kind]:
        for needle in _needles(kind, key):
            if f"{words} ".startswith(needle.lstrip()):
                return key, words[len(needle.strip()) :].strip()
    return None


def cut_end(words: str, kind: str) -> tuple[str, str] | None:
    """Of a keyed list: the key whose word these folded words end with, and the words before it."""
    for key in _lists()[kind]:
        for needle in _needles(kind, key):
            if f" {words}".endswith(needle.rstrip()):
                return key, words[: -len(needle.strip())].strip()
    return None


def _less(text: str, needles: Iterable[str]) -> str:
    haystack = _haystack(text)
    for needle in sorted((needle for needle in needles if needle in haystack), key=len, reverse=True):
        is_stem = needle.startswith(" ") and not needle.endswith(" ")
        haystack = re.sub(re.escape(needle) + (r"\S*" if is_stem else ""), " ", haystack)
    return " ".join(haystack.split())


@lru_cache(maxsize=4096)
def keys_mentioned(text: str, kind: str) -> tuple[str, ...]:
    """For a list that is keyed by meaning, such as months or units: the keys whose words the text holds."""
    haystack = _haystack(text)
    return tuple(key for key in _lists()[kind] if any(needle in haystack for needle in _needles(kind, key)))
