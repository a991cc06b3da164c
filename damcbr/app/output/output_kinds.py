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
    r"Time,Inflow,Next peak,",
    r"Date,Level,ΔWL,",
    r"Date,Reading,Value,Verdict,",
    r"Time,Reading,Value,Source,Stored,",
    r"Figure,(Yours,)?Done,",
    r"Flood,(Dates|Days),Done,|flood,start,end,(part_start|peak_level_done),",
    r"Release,Floods,",
)
_UNIT = re.compile(r" \([^)]*\)")
_LARGEST_PICTURE = 50_000_000  # bytes
# By how a file starts, where it names the program that made it.
_CREATOR = {
    b"%PDF": rb"/Creator \((.*?)\)",
    b"\x89PNG": rb"tEXtCreator\0(.{,40})",
    b"<?xml": rb"<cc:Agent>\s*<dc:title>(.*?)<",
}


class Picture(StrEnum):
    """The kinds of chart and report. Each is saved with its value as the creator."""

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
    # A document's own creator comes after those of the figures in it.
    return bool(creators) and creators[-1].startswith(kind.encode())
