"""What a report is made of. Every text is plain text, of any length and in any script."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from damcbr.present.text.tables import Table

if TYPE_CHECKING:
    from damcbr.present.plots.drawing import Chart

Tone = Literal["ink", "muted", "caution", "alarm"]


@dataclass(frozen=True)
class Heading:
    """Stays on one page with what follows it."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "ink"
    bold: bool = False


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Banner:
    """A framed headline, with lesser lines under it."""

    text: str
    lines: Sequence[str] = ()
    tone: Tone = "ink"


@dataclass(frozen=True)
class Fact:
    label: str
    value: str
    note: str = ""
    tone: Tone = "ink"


@dataclass(frozen=True)
class Facts:
    """A few values side by side, in large type."""

    facts: Sequence[Fact]


@dataclass(frozen=True)
class Grid:
    """A table. Its first row is the header, which is repeated on each page."""

    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()  # the columns that are aligned right

    @classmethod
    def of(cls, table: Table, most: int | None = None) -> "Grid":
        return cls(table.rows(most), [at for at, name in enumerate(table.values.columns) if name in table.formats])


@dataclass(frozen=True)
class Plot:
    """A chart across the page, without its title and caption."""

    chart: "Chart"
    height: float = 250  # points


@dataclass(frozen=True)
class Signatures:
    """Side by side, a line to sign on for each (role, name)."""

    signers: Sequence[tuple[str, str]]


Block = Heading | Paragraph | Bullets | Banner | Facts | Grid | Plot | Signatures


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    blocks: Sequence[Block]
    footer: str = ""  # on every page, beside its number
    stamp: str = ""  # across the top of every page, for what no reader may miss
