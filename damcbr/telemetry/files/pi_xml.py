"""The series in a Delft-FEWS PI-XML file of time series."""

import math
import re
from dataclasses import dataclass, field
from xml.parsers import expat

from damcbr.errors import InputError, _
from damcbr.telemetry.files.text import too_many_rows
from damcbr.telemetry.limits import MAX_ROWS

_ROOT = re.compile(rb"<(\w+:)?TimeSeries[\s>]")
_DEEPEST, _LONGEST_TEXT, _MOST_SERIES = 20, 64, 200_000  # the schema allows an id 64 letters
_ISO = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
_MOMENTS = ("startDate", "forecastDate")
_FIELDS = ("type", "locationId", "parameterId", "qualifierId", "stationName", "units", "missVal")
_OF_ENSEMBLES = ("ensembleId", "ensembleMemberIndex", "ensembleMemberId")
# Flags 0 to 2 are reliable, 3 to 5 doubtful, 6 to 8 unreliable, and 9 is missing.
_VERDICTS = dict.fromkeys("345", "suspect") | dict.fromkeys("678", "bad")


@dataclass(eq=False)
class PiSeries:
    """`header` is by the schema's names. Each event is its line, and its time, value and flag as a row of CSV."""

    header: dict[str, str] = field(default_factory=dict)
    lines: list[int] = field(default_factory=list)
    events: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> str:
        return self.header.get(name, "")


def is_pi_xml(content: bytes) -> bool:
    opening = content[:8000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return opening.startswith(b"<") and bool(_ROOT.search(opening))


def series_in(content: bytes) -> list[PiSeries]:
    """The series that have events. A document type is refused, so no entity is expanded and nothing is fetched."""
    reader = _Reader()
    try:
        reader.parser.Parse(content, True)
    except expat.ExpatError as error:
        raise InputError(
            _("The XML is damaged or cut short on line {lineno}. Export it again.").format(lineno=error.lineno)
        ) from None
    except InputError:
        raise
    except (ValueError, LookupError):
        raise InputError(_("The XML is in an encoding that cannot be read. Export it as UTF-8.")) from None
    if not (filled := [series for series in reader.series if series.events]):
        raise InputError(_("The PI-XML has no events. If its values are in a .bin file, export them within the XML."))
    return filled


class _Reader:
    def __init__(self) -> None:
        self.series: list[PiSeries] = []
        self._path: list[str] = []
        self._text, self._offset, self._count = "", "", 0
        self.parser = expat.ParserCreate(namespace_separator=" ")
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = self._refuse_document_type
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._add_text

    def _refuse_document_type(self, *_declared: object) -> None:
        raise InputError(_("The XML declares a document type, which PI-XML never does. Remove its DOCTYPE."))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._path.append(tag.rpartition(" ")[2])
        self._text = ""
        match self._path[1:]:
            case ["series", "event"]:
                self._add_event(self.series[-1], attributes)
            case ["series"]:
                self.series.append(PiSeries())
            case ["series", "header", name] if name in _MOMENTS:
                self.series[-1].header[name] = self._moment(attributes)
            case ["series", "header", "timeStep"]:
                step = f"{attributes.get('multiplier', '')} {attributes.get('unit', '')}"
                self.series[-1].header["timeStep"] = _one_line(step)
        if len(self._path) > _DEEPEST or len(self.series) > _MOST_SERIES:
            raise InputError(
                _("The XML is nested too deeply, or has over {most_series:,} series. Export less.").format(
                    most_series=_MOST_SERIES
                )
            )

    def _end(self, _tag: str) -> None:
        match self._path[1:]:
            case ["timeZone"]:
                self._offset = _offset_of(self._text)
            case ["series", "header", name] if name in _FIELDS or name in _OF_ENSEMBLES:
                series = self.series[-1]
                series.header[name] = _one_line(f"{series[name]} {self._text}")  # qualifiers may repeat
        self._path.pop()

    def _add_text(self, text: str) -> None:
        self._text = (self._text + text).lstrip()[:_LONGEST_TEXT]

    def _add_event(self, series: PiSeries, attributes: dict[str, str]) -> None:
        self._count += 1
        if self._count > MAX_ROWS:
            raise too_many_rows(MAX_ROWS)
        text, flag = attributes.get("value", "").strip() or "NaN", attributes.get("flag", "")
        if not math.isfinite(value := self._number(text)) or value == self._number(series["missVal"]) or flag == "9":
            text = ""
        series.lines.append(self.parser.CurrentLineNumber)
        series.events.append(f"{self._moment(attributes)},{text and repr(value)},{_VERDICTS.get(flag, '')}")

    def _number(self, text: str) -> float:
        try:
            return float(text or "NaN")
        except ValueError:
            line = self.parser.CurrentLineNumber
            raise InputError(
                _('"{text}", at or before line {line}, is not a number. Correct it.').format(text=text[:60], line=line)
            ) from None

    def _moment(self, attributes: dict[str, str]) -> str:
        """The time to the second, with the file's offset if it states one."""
        if not (moment := _ISO.match(f"{attributes.get('date')} {attributes.get('time')}")):
            line = self.parser.CurrentLineNumber
            raise InputError(
                _('Line {line} has no date and time like date="2019-04-20" time="06:00:00". Correct it.').format(
                    line=line
                )
            )
        return moment[0] + self._offset


def _offset_of(hours: str) -> str:
    """Decimal hours from GMT, such as "5.5", as "+05:30"."""
    if not re.fullmatch(r"[-+]?(1[0-4]|0?\d)(\.\d*)?", hours.strip()):
        raise InputError(
            _('The timeZone "{hours}" is not a number of hours from GMT, such as 7.0. Correct it.').format(
                hours=hours.strip()
            )
        )
    minutes = round(float(hours) * 60)
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def _one_line(text: str) -> str:
    return " ".join(text.replace('"', "'").split())[:_LONGEST_TEXT]
