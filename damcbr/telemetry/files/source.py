"""A file's content as text, whether it is plain, gzipped or a workbook."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from damcbr.errors import InputError
from damcbr.telemetry.files.workbook import WORKBOOK_SIGNATURES, sheet_text
from damcbr.telemetry.limits import MAX_BYTES
from damcbr.telemetry.options import Question

_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1252", "cp1251", "cp1254", "cp1256", "cp1258", "cp874", "cp932", "cp949", "gb18030", "big5"),
]
_OTHER_KINDS = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format": "a database or a project file",
    b"<": "a web page or XML",
    b"{": "JSON",
    b"[{": "JSON",
}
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


def text_of(path: Path, sheet: str | None = None) -> str:
    """The text, with "\\n" for each line end."""
    content = content_of(path)
    if content.startswith(WORKBOOK_SIGNATURES):
        return sheet_text(content, sheet)
    for signature, kind in _OTHER_KINDS.items():
        if content.startswith(signature):
            raise InputError(f"The file is {kind}, not a table. {_CURE}")
    # The letters are in the header; further down there are only digits to judge by.
    match = from_bytes(content, steps=1, chunk_size=512, cp_isolation=_ENCODINGS).best()
    # A logger that loses power pads its file with zeros; DOS ended one with Ctrl-Z.
    text = "\0" if match is None else str(match).rstrip("\0\x1a")
    if "\0" in text:
        raise InputError(f"The file is binary, or text in an unknown encoding. {_CURE}")
    if not text or text.isspace():
        raise InputError("The file is empty. Export the readings again.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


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
