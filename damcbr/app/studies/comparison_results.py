"""What `compare` gives: the comparison on each dam, and their mean."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from damcbr.app.output.exports import file_name, save_table
from damcbr.app.output.results import Result
from damcbr.errors import InputError
from damcbr.evaluation.comparison import Comparison, command_for
from damcbr.evaluation.mean import mean_of
from damcbr.evaluation.progress import Tick, ignore, steps
from damcbr.notices import Code, Notice
from damcbr.present.studies.comparison_rows import NESTED, comparison_json, difference_rows, sweep_rows
from damcbr.present.studies.comparison_tables import by_dam_table, summary_table, tables_of
from damcbr.present.studies.comparison_words import mean_name, notice_texts
from damcbr.present.text.language import in_english
from damcbr.present.text.sentences import texts_of
from damcbr.present.text.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from damcbr.present.plots.drawing import Chart


@dataclass(frozen=True, eq=False, repr=False)
class Comparisons(Result):
    each: tuple[Comparison, ...]  # one for each dam
    left_out: dict[str, str] = field(default_factory=dict)  # the sources that could not be compared, and why

    @cached_property
    def overall(self) -> Comparison:
        """The mean over the dams; or the only one."""
        return mean_of(self.each, mean_name(self.each)) if len(self.each) > 1 else self.each[0]

    @property
    def views(self) -> list[Comparison]:
        """The mean, if there is one, and then each dam."""
        return list(dict.fromkeys([self.overall, *self.each]))

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each dam, model, index and protocol, with the keys of the JSON."""
        return pd.DataFrame(self.as_json()).drop(columns=NESTED, errors="ignore")

    @property
    def mean(self) -> pd.DataFrame:
        """The rows of `summary` in the mean over the dams."""
        return self.in_the_mean().summary

    @property
    def sweeps(self) -> pd.DataFrame:
        """A row for each value of each sweep, in the mean and by dam."""
        return pd.DataFrame([row for view in self.views for row in sweep_rows(view)])

    def differences(self, against: str | None = None) -> pd.DataFrame:
        """Each method's figures less those of one, such as "forest" or "paper/dhs", in the mean and by dam."""
        return pd.DataFrame([row for view in self.views for row in difference_rows(view.against(against))])

    @property
    def command(self) -> str:
        """The command that repeats it; empty if some of the data is in no file, or the dams' options differ."""
        return command_for(self.overall.sources, self.overall.study.words)

    @property
    def notes(self) -> list[str]:
        return notice_texts(self.each, warnings=False)

    @property
    def warnings(self) -> list[str]:
        return [*self.about_left_out, *notice_texts(self.each, warnings=True)]

    @property
    def about_left_out(self) -> list[str]:
        return texts_of(Notice(Code.NOT_COMPARED, source=name, cause=cause) for name, cause in self.left_out.items())

    def in_the_mean(self) -> "Comparisons":
        return replace(self, each=(self.overall,))

    @in_english()
    def as_json(self) -> list[dict[str, Any]]:
        return [row for result in self.each for row in comparison_json(result, self.about_left_out)]

    def as_text(self) -> str:
        return "\n\n".join(table.as_text() for table in self._outline()[1])

    @property
    def figures(self) -> list[str]:
        """The titles that `plot` takes. With several dams, each dam has more."""
        return list(self._charts(None))

    def chart(self, figure: str = "", dam: str | None = None) -> "Chart":
        charts = self._charts(dam)
        for title, chart in charts.items():
            if f" {_words(figure)} " in f" {_words(title)} " or not figure:
                return chart
        raise InputError(f'There is no figure "{figure}" here. Choose from: {"; ".join(charts)}.')

    def plot(self, figure: str = "", dam: str | None = None, *, caption: bool = True) -> "Figure":
        """The figure with these words in its title, such as "partitions" or "ROC"; in the mean, or on one dam."""
        from damcbr.present.plots.drawing import figure_of  # loads matplotlib

        return figure_of(self.chart(figure, dam).captioned(caption))

    @in_english()
    def save(
        self,
        folder: "str | os.PathLike[str]",
        file_format: str = "png",
        progress: Tick = ignore,
        *,
        caption: bool = True,
    ) -> None:
        """Every table and figure. With several dams, the mean is in the folder, and each dam in one below it."""
        from damcbr.app.output.charts import checked_format, save_chart  # loads matplotlib
        from damcbr.present.studies.comparison_charts import charts_by_file

        file_format = checked_format(file_format)
        for (number, view), tick in steps(list(enumerate(self.views)), progress):
            place = Path(folder, file_name(f"{number} {view.name}") if number else "")
            place.mkdir(parents=True, exist_ok=True)
            for title, table in tables_of(view).items():
                save_table(table.for_export(), place / f"{file_name(title)}.csv")
            for (name, chart), _ in steps(list(charts_by_file(view).items()), tick):
                save_chart(chart.captioned(caption), place / f"{file_name(name)}.{file_format}")

    def _charts(self, dam: str | None) -> "dict[str, Chart]":
        from damcbr.present.studies.comparison_charts import charts_of  # loads matplotlib

        views = {None: self.overall} | {view.name: view for view in self.views}
        if dam not in views:
            raise InputError(f'"{dam}" was not compared. Choose from {", ".join(each.name for each in self.each)}.')
        return charts_of(views[dam], views[dam].runs[0])

    def _outline(self) -> tuple[list[str], list[Table]]:
        names = [", ".join(result.name for result in self.each)]
        if len(self.each) == 1:
            return names, [summary_table(self.overall)]
        return names, [by_dam_table(self.each), by_dam_table([self.overall])]


def _words(title: str) -> str:
    return file_name(title).replace("-", " ")
