"""A comparison as figures, and all of it as files."""

import re
from functools import partial
from pathlib import Path

from damcbr.app.charting import checked_format, save_chart
from damcbr.app.exporting import save_table
from damcbr.evaluation.comparison import Comparison, Run
from damcbr.present.comparison_tables import protocol_name, tables_of
from damcbr.present.plots import comparison as plots
from damcbr.present.plots.drawing import Chart

TIMELINE = "Timeline of advice against what was done"


def charts_of(result: Comparison, run: Run) -> dict[str, Chart]:
    """The figures that suit this kind of problem, by title, with this run in focus."""
    classes, daily, curves = result.problem.labels is not None, result.problem.dates is not None, result.study.curves
    offered = {
        "Sensitivity, specificity and accuracy" if classes else "Mean error": (plots.draw_rates, True),
        "For each gate setting" if daily else "For each class": (plots.draw_by_class, classes),
        "Against the split ratio": (plots.draw_against_split, curves),
        "Against k": (plots.draw_against_k, curves),
        "ROC": (plots.draw_roc, classes),
        "Confusion matrix": (plots.draw_confusion, classes),
        "Reliability of the shares": (plots.draw_reliability, classes),
        "Retrieval against case-base size": (plots.draw_against_size, curves),
        "Accuracy against speed": (plots.draw_against_speed, True),
        TIMELINE: (plots.draw_timeline, daily),
    }
    caption = f"{result.problem.name}, {protocol_name(result, run)}. {result.command}"
    return {
        title: Chart(title, partial(draw, result=result, run=run), caption)
        for title, (draw, suits) in offered.items()
        if suits
    }


def save_all(result: Comparison, folder: Path, file_format: str) -> None:
    """Every table, and every figure for the first run of each protocol."""
    file_format = checked_format(file_format)
    folder.mkdir(parents=True, exist_ok=True)
    for title, table in tables_of(result).items():
        save_table(table.for_export(), folder / f"{_file_name(title)}.csv")
    for protocol in result.study.protocols:
        run = next(run for run in result.runs if run.protocol == protocol)
        for title, chart in charts_of(result, run).items():
            save_chart(chart, folder / f"{protocol}-{_file_name(title)}.{file_format}")


def _file_name(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")
