"""A file's content as text, whether it is plain, gzipped or a workbook."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from damcbr.errors import InputError
from damcbr.quantities import BY_ROLE
from damcbr.telemetry.files.text import PIECE, Text, separated
from damcbr.telemetry.files.workbook import WORKBOOK_SIGNATURES, sheet_text
from damcbr.telemetry.limits import MAX_BYTES
from damcbr.telemetry.options import Question
from damcbr.telemetry.words import mentions

_CODE_PAGES = ("cp1252", "cp1251", "cp1254", "cp1256", "cp1258", "cp874", "cp932", "cp949", "gb18030", "big5")
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", *_CODE_PAGES]
_MIXED_SCRIPTS = re.compile(r"[a-z][\u0370-\u1dff\u2e80-\ud7ff]|[\u0370-\u1dff\u2e80-\ud7ff][a-z]")
_OTHER_KINDS = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format": "a database or a project file",
    b"<": "a web page or XML",
    b"{": "JSON",
    b"[{": "JSON",
}
_OPENING = 2_000_000  # bytes that show the encoding
_CURE = "Export the readings as CSV or Excel."


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Put the file's name in front of each refusal, so that no other module needs to know it."""
    try:
        yield
    except Question as question:
        raise Question(question.option, question.choices, question.prompt, str(path)) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def text_of(path: Path, sheet: str | None = None) -> Text:
    content = content_of(path)
    if content.startswith(WORKBOOK_SIGNATURES):
        return sheet_text(content, sheet)
    return separated(Text(decoded(content)))


def decoded(content: bytes) -> bytes:
    """As UTF-8, with "\\n" for each line end."""
    for signature, kind in _OTHER_KINDS.items():
        if content.startswith(signature):
            raise InputError(f"The file is {kind}, not a table. {_CURE}")
    # The letters are in the header; further down there are only digits to judge by.
    match = from_bytes(_opening(content), steps=1, chunk_size=512, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise InputError(f"The file is binary, or text in an unknown encoding. {_CURE}")
    encoding = match.encoding.replace("ascii", "utf_8")  # a letter with an accent may come further down
    if not match.encoding.startswith("utf") and not content.isascii():
        first = int((np.frombuffer(content, np.int8) < 0).argmax())
        passage = content[max(first - 100, 0) : first + 2000]
        encoding = max((encoding, *_CODE_PAGES), key=lambda each: _legibility(passage.decode(each, "replace")[:-1]))
    return _tidied(io.TextIOWrapper(io.BytesIO(content), encoding, "replace"))


def _legibility(text: str) -> tuple[int, int, int]:
    """A header has too few letters to show its code page by their frequencies, but the right one spells our words."""
    cells = {cell for cell in re.split(r"[\t;|,\r\n]", text) if not cell.isascii()}
    known = sum(mentions(cell, "date", "time", "level", "dam", *BY_ROLE) for cell in cells)
    return -text.count("\ufffd"), known, -len(_MIXED_SCRIPTS.findall(text))


def _opening(content: bytes) -> bytes:
    """It ends after a separator or a line end, and so between two letters."""
    ends = range(_OPENING, min(len(content), 2 * _OPENING), 4)
    return content[: next((end for end in ends if content[end - 1] < ord("0")), 2 * _OPENING)]


def _tidied(text: io.TextIOWrapper) -> bytes:
    """A piece at a time: one call on a long text would hold up the window."""
    tidy, has_text, has_ended = list[bytes](), False, False
    piece = text.read(PIECE).removeprefix("\ufeff")
    while piece:
        # A logger that loses power pads its file with zeros; DOS ended one with Ctrl-Z.
        used = piece.rstrip("\0\x1a")
        if "\0" in used or (has_ended and used):
            raise InputError(f"The file is binary, or text in an unknown encoding. {_CURE}")
        tidy.append(used.encode(errors="replace"))
        has_text = has_text or bool(used.strip())
        has_ended, piece = piece.endswith("\0"), text.read(PIECE)
    if not has_text:
        raise InputError("The file is empty. Export the readings again.")
    return b"".join(tidy)


def content_of(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError("This is a folder. Choose the files in it.")
        _check_size(size := path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(size or MAX_BYTES + 1)  # a pipe has no size
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}. Check its name and permissions.") from None
    _check_size(len(content))
    return content


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file holds more than the limit of {MAX_BYTES // 10**6} MB. Split it by years.")
