"""A file's content as text, whether it is plain, gzipped or a workbook."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from charset_normalizer import from_bytes

from damcbr.errors import N_, InputError, _, option
from damcbr.telemetry.files.text import PIECE, Text, separated
from damcbr.telemetry.files.workbook import WORKBOOK_SIGNATURES, sheet_text
from damcbr.telemetry.limits import MAX_BYTES
from damcbr.telemetry.options import CODE_PAGES, Ambiguity

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", *CODE_PAGES]
_OTHER_KINDS = {
    b"%PDF": N_("a PDF document"),
    b"\x89PNG": N_("a picture"),
    b"\xff\xd8\xff": N_("a picture"),
    b"SQLite format": N_("a database or a project file"),
    b"<": N_("a web page or XML"),
    b"{": "JSON",
    b"[{": "JSON",
}
_CURE = N_("Export the readings as CSV or Excel.")


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Put the file's name in front of each refusal, so that no other module needs to know it."""
    try:
        yield
    except Ambiguity as question:
        raise Ambiguity(question.option, question.choices, question.prompt, str(path)) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@contextmanager
def doubting_code_page(text: Text) -> Iterator[None]:
    """Name the guessed code page in each refusal, as it may have garbled a header."""
    try:
        yield
    except InputError as error:
        if not text.code_page:
            raise
        doubt = _("(The text was read as {code_page}. If its headers look garbled, give {option}.)").format(
            code_page=text.code_page, option=option("encoding")
        )
        if isinstance(error, Ambiguity):
            raise Ambiguity(error.option, error.choices, f"{error.prompt} {doubt}") from None
        raise InputError(f"{error} {doubt}") from None


def text_of(path: Path, sheet: str | None = None, encoding: str | None = None) -> Text:
    return text_in(content_of(path), sheet, encoding)


def text_in(content: bytes, sheet: str | None, encoding: str | None) -> Text:
    if content.startswith(WORKBOOK_SIGNATURES):
        return sheet_text(content, sheet)
    if not encoding and _needs_no_decoding(content):
        return separated(Text(content))
    used = encoding or encoding_of(content)
    text = separated(Text(decoded(content, used)))
    return replace(text, code_page=used) if not encoding and used in CODE_PAGES else text


def encoding_of(content: bytes) -> str:
    """The likeliest encoding. One header has too few letters to prove a code page."""
    _refuse_other_kinds(content)
    # The letters are in the header; further down there are only digits to judge by.
    if (match := from_bytes(content, steps=1, chunk_size=512, cp_isolation=_ENCODINGS).best()) is None:
        raise InputError(
            _("The file is binary, or text in an unknown encoding. Give {option}. {cure}").format(
                option=option("encoding"), cure=_(_CURE)
            )
        )
    return match.encoding


def decoded(content: bytes, encoding: str) -> bytes:
    """As UTF-8, with "\\n" for each line end."""
    _refuse_other_kinds(content)
    try:
        return _tidied(io.TextIOWrapper(io.BytesIO(content), encoding, "replace"))
    except UnicodeError:
        raise InputError(
            _("The file is not text in {encoding}. Give another {option}.").format(
                encoding=encoding, option=option("encoding")
            )
        ) from None


def _needs_no_decoding(content: bytes) -> bool:
    """Whether it is just what `decoded` would return, which spares a long file three copies."""
    is_plain = content.isascii() and not any(sign in content for sign in (b"\r", b"\0", b"\x1a"))
    return is_plain and content[:1].isalnum() and not content.startswith(tuple(_OTHER_KINDS))


def _refuse_other_kinds(content: bytes) -> None:
    for signature, kind in _OTHER_KINDS.items():
        if content.startswith(signature):
            raise InputError(_("The file is {kind}, not a table. {cure}").format(kind=_(kind), cure=_(_CURE)))


def _tidied(text: io.TextIOWrapper) -> bytes:
    """A piece at a time: one call on a long text would hold up the window."""
    tidy, has_text, has_ended = list[bytes](), False, False
    piece = text.read(PIECE).removeprefix("\ufeff")
    while piece:
        # A logger that loses power pads its file with zeros; DOS ended one with Ctrl-Z.
        used = piece.rstrip("\0\x1a")
        if "\0" in used or (has_ended and used):
            raise InputError(_("The file is binary, or text in an unknown encoding. {cure}").format(cure=_(_CURE)))
        tidy.append(used.encode(errors="replace"))
        has_text = has_text or bool(used.strip())
        has_ended, piece = piece.endswith("\0"), text.read(PIECE)
    if not has_text:
        raise InputError(_("The file is empty. Export the readings again."))
    return b"".join(tidy)


def content_of(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(_("This is a folder. Choose the files in it."))
        _check_size(size := path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(size or MAX_BYTES + 1)  # a pipe has no size
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(_("The gzip file is damaged or cut short. Copy it again.")) from None
    except OSError as error:
        raise InputError(
            _("The file cannot be opened: {strerror}. Check its name and permissions.").format(strerror=error.strerror)
        ) from None
    _check_size(len(content))
    return content


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            _("The file holds more than the limit of {max_bytes} MB. Split it by years.").format(
                max_bytes=MAX_BYTES // 10**6
            )
        )
