"""The colours of the window and the figures: calm greys, with warm colours kept for alarm."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    window: str
    surface: str
    field: str  # of boxes to tick or type in
    ink: str
    muted: str
    line: str
    accent: str
    selection: str
    caution: str
    caution_surface: str
    alarm: str
    alarm_surface: str
    series: tuple[str, ...]  # after Okabe and Ito's palette for colour-blind readers


_SERIES = ("#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
LIGHT = Theme(
    window="#f1f2f4",
    surface="#ffffff",
    field="#ffffff",
    ink="#1c2128",
    muted="#59636e",
    line="#d5d9de",
    accent="#2b5f8a",
    selection="#d9e5f0",
    caution="#8a5a00",
    caution_surface="#fdf3d7",
    alarm="#b3261e",
    alarm_surface="#fce6e3",
    series=("#0072B2", *_SERIES, "#1c2128", "#8c6d31"),
)
DARK = Theme(
    window="#1b1e23",
    surface="#262a31",
    field="#3b414b",
    ink="#e8eaed",
    muted="#a3acb7",
    line="#424953",
    accent="#8ab8e0",
    selection="#35485c",
    caution="#f0c05a",
    caution_surface="#40361c",
    alarm="#ff9a8f",
    alarm_surface="#4a2624",
    series=("#4d96e0", *_SERIES, "#e8eaed", "#F0E442"),
)
