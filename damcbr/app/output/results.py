"""What the library's results share: each prints, shows in a notebook, plots itself and gives its JSON."""

from abc import ABC, abstractmethod
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from damcbr.present.plots.drawing import Chart
    from damcbr.present.text.tables import Table


class Result(ABC):
    @property
    @abstractmethod
    def warnings(self) -> list[str]:
        """All that the window, the commands and the reports warn of."""

    @property
    def further_warnings(self) -> list[str]:
        """The warnings that its text has not said already."""
        return self.warnings

    @abstractmethod
    def as_json(self) -> Any:
        """What the command prints with --json."""

    def as_text(self) -> str:
        """What the command prints, bar the warnings."""
        lines, tables = self._outline()
        return "\n\n".join(["\n".join(lines), *(table.as_text() for table in tables)])

    @abstractmethod
    def chart(self) -> "Chart": ...

    @abstractmethod
    def _outline(self) -> "tuple[list[str], list[Table]]":
        """The lines and the tables that a notebook shows."""

    def plot(self) -> "Figure":
        from damcbr.present.plots.drawing import figure_of  # loads matplotlib

        return figure_of(self.chart())

    def __repr__(self) -> str:
        return "\n".join([self.as_text(), *(f"Warning: {text}" for text in self.further_warnings)])

    def _repr_html_(self) -> str:
        (first, *others), tables = self._outline()
        lines = "<br>".join([f"<b>{escape(first)}</b>", *map(escape, others)])
        warnings = "".join(f"<li>⚠ {escape(text)}</li>" for text in self.further_warnings)
        return f"<p>{lines}</p><ul>{warnings}</ul>{''.join(table.as_html() for table in tables)}"
