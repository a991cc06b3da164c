"""Whether a file is an earlier output of the kind that is to replace it."""

import re
from enum import StrEnum
from pathlib import Path

# How the header of each kind of table starts, without units. Any other table may be a file of readings.
_RESULT_HEADERS = (
    r"date,actual,recommended\b|date,lead,level,level_low\b",  # a backtest
    r"(Dam,)?Model,Index,Protocol,",
    r"Plan,(Gates,)?Peak,",
    r"Plan,Date,Rain,",
    r"Date,Alike,|Date,Level,Rise,\w+,Next day,What was done",
    r"Date,Level,ΔWL,",
    r"Date,Reading,Value,Verdict,",
    r"Time,Reading,Value,Source,Stored,",
    r"Figure,Done,",
    r"Flood,(Dates|Days),Done,|flood,start,end,(part_start|peak_level_done),",
    r"Release,Floods,",
)
_UNIT = re.compile(r" \([^)]*\)")
_LARGEST_PICTURE = 50_000_000  # bytes
# By how a file starts, where it names the program that made it.
_CREATOR = {
    b"%PDF": rb"/Creator \((.*?)\)",
    b"\x89PNG": rb"tEXt(?:Creator|Software)\0(.{,40})",
    b"<?xml": rb"<cc:Agent>\s*<dc:title>(.*?)<",
}
_FIRST_INK = bytes.fromhex("1c2128")  # the colour of a chart's title in version 0.1


class Picture(StrEnum):
    """Each is saved with this as its creator."""

    CHART = "damcbr chart"
    SHIFT_REPORT = "damcbr shift report"
    SCENARIO_REPORT = "damcbr scenario report"
    FLOOD_REPORT = "damcbr flood report"
    FLOOD_SCENARIO = "damcbr flood scenario"
    TRACK_RECORD = "damcbr track record"


def is_earlier_table(path: Path, text: str) -> bool:
    """Exported readings look like anyone's, so they, like the log, replace only a file whose every line they repeat."""
    header = text.partition("\n")[0]
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        old_header = file.readline(100_000).rstrip("\n")
        for start in _RESULT_HEADERS:
            if re.match(start, _UNIT.sub("", header)):
                return bool(re.match(start, _UNIT.sub("", old_header)))
        return old_header == header and set(re.split(r"\r\n?|\n", text)).issuperset(line.rstrip("\n") for line in file)


def is_earlier_picture(path: Path, kind: Picture) -> bool:
    content = path.read_bytes() if path.stat().st_size <= _LARGEST_PICTURE else b""
    pattern = next((pattern for start, pattern in _CREATOR.items() if content.startswith(start)), None)
    creators = re.findall(pattern, content) if pattern else []
    if not creators:
        return False
    # A document's own creator comes after those of the figures in it.
    is_matplotlibs = creators[-1].startswith(b"Matplotlib")
    return creators[-1].startswith(kind.encode()) or (is_matplotlibs and _unsigned_kind(path, content) is kind)


def _unsigned_kind(path: Path, content: bytes) -> Picture | None:
    """Version 0.1 did not sign its pictures. Their size and style tell them from others that matplotlib made."""
    if content.startswith(b"%PDF"):
        if not re.search(rb"/CIDFontType2\s+/BaseFont /\S*DejaVuSans-Bold", content):
            return None
        if b"/MediaBox [ 0 0 595 842 ]" in content:
            titles = {b"/Title (Up to ": Picture.SHIFT_REPORT, b"/Title (Scenario: ": Picture.SCENARIO_REPORT}
            letters = content.replace(b"\0", b"").replace(b"\xfe\xff", b"")  # a title may be in UTF-16
            return next((kind for title, kind in titles.items() if title in letters), None)
        is_chart = b"/MediaBox [ 0 0 720 432 ]" in content
    elif content.startswith(b"<?xml"):
        is_chart = b'viewBox="0 0 720 432"' in content and _FIRST_INK.hex().encode() in content
    else:
        is_chart = content[16:24] == (2000).to_bytes(4) + (1200).to_bytes(4) and _has_first_ink(path)
    return Picture.CHART if is_chart else None


def _has_first_ink(path: Path) -> bool:
    from matplotlib.image import imread

    with path.open("rb") as file:
        return _FIRST_INK + b"\xff" in (imread(file, "png")[:100] * 255).round().astype("u1").tobytes()
