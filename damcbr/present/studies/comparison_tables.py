"""A comparison as tables. Each export carries the command that repeats it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from damcbr.evaluation import HOLDOUT, Sweep
from damcbr.evaluation.comparison import Comparison, MethodRun
from damcbr.evaluation.differences import Verdict, differences
from damcbr.evaluation.scoring import RATES
from damcbr.present.studies.comparison_rows import sweep_points
from damcbr.present.studies.comparison_words import (
    FIGURES,
    SHARE,
    SWEEPS,
    VERDICTS,
    protocol_name,
    protocol_of,
    summary_figures,
)
from damcbr.present.text.language import in_english
from damcbr.present.text.tables import Table

DIFFERENCES, SWEPT, BY_SIZE = "Paired differences", "Sweeps", "Against case-base size"
_NOT_FOR_EVERY_RUN = (
    "Build (ms)",
    "Query (µs)",
    "± (µs)",
    "× k-NN",
    "Cases examined",
    "Recall",
    "Known patterns",
    "Reduction",
)
_ENDS = ("", " from", " to")
_CLASS_ACCURACY = "Accuracy against the rest"

Cells = dict[str, Any]  # by title, a text or (number, format)


@in_english()
def summary_table(result: Comparison) -> Table:
    def cells(run: MethodRun) -> Cells:
        timed = run.retrieval
        return _figures(run.scores.figures, summary_figures(result)) | {
            "Build (ms)": (timed and timed.build_seconds * 1e3, "{:.2f}"),
            "Query (µs)": (timed and timed.microseconds, "{:.2f}"),
            "± (µs)": (timed and timed.microseconds_spread, "{:.2f}"),
            "× k-NN": (run.speedup, "{:.2f}"),
            "Cases examined": (timed and timed.examined, "{:,.0f}"),
            "Recall": (timed and timed.recall, SHARE),
            "Known patterns": (run.reuse_share, SHARE),
            "Reduction": (timed and timed.reduction, SHARE),
        }

    return _of_rows(result, [(run, cells(run)) for run in result.runs])


@in_english()
def by_dam_table(results: Sequence[Comparison]) -> Table:
    """The summaries, one below the other."""
    tables, names = [summary_table(result) for result in results], [result.name for result in results]
    values = pd.concat([table.values for table in tables], keys=names, names=["Dam"]).reset_index("Dam")
    labels = pd.DataFrame(map(_labels, results), names).drop(columns="Source")
    return replace(tables[0], values=values, labels={title: partial(_by_dam, labels[title]) for title in labels})


def _by_dam(labels: pd.Series, shown: pd.DataFrame) -> pd.Series:
    return shown["Dam"].map(labels)


def _labels(result: Comparison) -> dict[str, Any]:
    """What an export needs to be understood without the warnings that stood beside it."""
    labels = {"Source": result.name, "Command": result.command}
    return labels if result.danger_level is None else labels | {"Danger level (m)": result.danger_level}


@in_english()
def interval_table(result: Comparison) -> Table:
    def cells(run: MethodRun) -> Cells:
        return {
            FIGURES[name][0] + end: (value, FIGURES[name][1])
            for name in summary_figures(result)
            for end, value in zip(_ENDS, (run.scores.figures[name], *run.scores.intervals[name]), strict=True)
        }

    return _of_rows(result, [(run, cells(run)) for run in result.runs])


@in_english()
def difference_table(result: Comparison) -> Table:
    """The paired differences. Shares differ by percentage points."""
    rows = []
    for each in differences(result):
        title, form = FIGURES[each.figure]
        scale, unit = (100, ", % points") if form == SHARE else (1, "")
        values = {"Difference": each.value, "95% from": each.low, "95% to": each.high}
        cells: Cells = {"Against": each.reference.name, "Figure": title + unit, "Verdict": VERDICTS[each.verdict]}
        cells |= {name: (value * scale, "{:+.3f}") for name, value in values.items()}
        if each.parts:
            cells |= {f"{v.capitalize()} on": (each.count(v), "{:.0f}") for v in (Verdict.BETTER, Verdict.WORSE)}
        rows.append((each.run, cells))
    return _of_rows(result, rows)


@in_english()
def skill_table(result: Comparison) -> Table:
    names = {"POD": "pod", "FAR": "far", "CSI": "csi", "Heidke": "heidke", "ROC area": "auc"}
    names[FIGURES["exact_share"][0]] = "exact_share"
    table = _of_figures(result, {title: (name, "{:.3f}") for title, name in names.items()})
    return _also_exported_as(table, {"Exactly right": FIGURES["exact_share"][0]})


@in_english()
def change_table(result: Comparison) -> Table:
    figures = {
        "Days changed": ("changed_days", "{:.0f}"),
        "Moved the same way": ("moves", SHARE),
        "Exactly right": ("changed_right", SHARE),
        "Mean error (gates)": ("changed_mae", "{:.2f}"),
        "Openings flagged": ("rises", SHARE),
        "Needless moves": ("needless_moves", SHARE),
        "Error ratio, all days": ("mae_ratio", "{:.3f}"),
    }
    return _of_figures(result, figures)


@in_english()
def class_table(result: Comparison) -> Table:
    rows = []
    for run in result.runs:
        counts = np.zeros(0) if run.scores.confusion is None else run.scores.confusion.sum(axis=1)
        for place in np.flatnonzero(counts):
            cells: Cells = {"Class": (result.problem.labels or ())[place], "Count": (counts[place], "{:.0f}")}
            for name in RATES:
                values = zip(_ENDS, run.scores.by_class[name][:, place], strict=True)
                cells |= {rate_title(name) + end: (value, SHARE) for end, value in values}
            rows.append((run, cells))
    return _also_exported_as(_of_rows(result, rows), {f"Accuracy{end}": _CLASS_ACCURACY + end for end in _ENDS})


@in_english()
def confusion_table(result: Comparison) -> Table:
    labels, rows = result.problem.labels or (), []
    for run in result.runs:
        counts = np.asarray(run.scores.confusion)
        for actual, predicted in np.argwhere(counts):
            cells = {"Actual": labels[actual], "Predicted": labels[predicted]}
            rows.append((run, cells | {"Count": (counts[actual, predicted], "{:.0f}")}))
    return _of_rows(result, rows)


def rate_title(name: str) -> str:
    """The title of a rate of one class against the rest."""
    return _CLASS_ACCURACY if name == "accuracy" else FIGURES[name][0]


@in_english()
def sweep_table(result: Comparison) -> Table:
    shown, rows = [*summary_figures(result), "microseconds", "recall"], []
    for sweep, run, value, figures in sweep_points(result):
        if sweep is not Sweep.SIZE:
            cells: Cells = {"Protocol": protocol_name(result, protocol_of(run, sweep)), "Varied": SWEEPS[sweep][0]}
            cells |= {"Value": str(value)} | _figures(figures, shown)
            rows.append((run, cells))
    return _also_exported_as(_of_rows(result, rows), {"Mae": FIGURES["mae"][0]})


@in_english()
def partition_table(result: Comparison) -> Table:
    rows = []
    for sweep, run, value, figures in sweep_points(result):
        if sweep is Sweep.PARTITION:
            cells: Cells = {"Protocol": protocol_name(result, HOLDOUT), "Training share": (value, "{:.0%}")}
            for name in summary_figures(result):
                title, form = FIGURES[name]
                keys = (name, f"{name}_low", f"{name}_high")
                cells |= {title + end: (figures[key], form) for end, key in zip(_ENDS, keys, strict=True)}
            rows.append((run, cells))
    return _of_rows(result, rows)


@in_english()
def size_table(result: Comparison) -> Table:
    shown = ["cases", "microseconds", "examined", "recall"]
    points = [(run, figures) for sweep, run, _, figures in sweep_points(result) if sweep is Sweep.SIZE]
    return _of_rows(result, [(run, {"Protocol": None} | _figures(figures, shown)) for run, figures in points])


@in_english()
def tables_of(result: Comparison) -> dict[str, Table]:
    """The tables that suit this kind of problem, by title."""
    scores = result.runs[0].scores
    offered = {
        "Summary": (summary_table, True),
        "By dam" if result.is_of_dams else "By table": (lambda mean: by_dam_table(mean.parts), bool(result.parts)),
        DIFFERENCES: (difference_table, True),
        "95% intervals": (interval_table, True),
        "By setting" if result.is_daily else "By class": (class_table, bool(scores.by_class)),
        "Confusion counts": (confusion_table, scores.confusion is not None),
        "POD, FAR, CSI, Heidke": (skill_table, "heidke" in scores.figures),
        "Days on which the gates changed": (change_table, result.is_daily),
        SWEPT: (sweep_table, bool(set(result.sweeps) - {Sweep.SIZE})),
        "95% intervals over the partitions": (partition_table, Sweep.PARTITION in result.sweeps),
        BY_SIZE: (size_table, Sweep.SIZE in result.sweeps),
    }
    return {title: make(result) for title, (make, suits) in offered.items() if suits}


def _figures(figures: dict[str, float], names: Iterable[str]) -> Cells:
    return {FIGURES[name][0]: (figures.get(name), FIGURES[name][1]) for name in names}


def _of_figures(result: Comparison, wanted: dict[str, tuple[str, str]]) -> Table:
    def cells(run: MethodRun) -> Cells:
        return {title: (run.scores.figures[name], form) for title, (name, form) in wanted.items()}

    return _of_rows(result, [(run, cells(run)) for run in result.runs])


def _of_rows(result: Comparison, rows: list[tuple[MethodRun, Cells]]) -> Table:
    """A row's label is the place of its run."""
    named: list[Cells] = [
        {"Model": run.model, "Index": run.index, "Protocol": protocol_name(result, run.protocol)} | cells
        for run, cells in rows
    ]
    columns: dict[str, Any] = {}
    for title, first in named[0].items() if named else ():
        cells = [row[title] for row in named]
        columns[title] = (np.array([cell[0] for cell in cells], float), first[1]) if isinstance(first, tuple) else cells
    table = Table.of(columns, labels=_labels(result))
    table.values.index = [result.runs.index(run) for run, _ in rows]
    table = replace(table, undefined=[title for title in table.formats if title not in _NOT_FOR_EVERY_RUN])
    accuracy = FIGURES["event_accuracy" if result.is_daily else "exact_share"][0]
    return _also_exported_as(table, {f"Accuracy{end}": accuracy + end for end in _ENDS})


def _also_exported_as(table: Table, titles: dict[str, str]) -> Table:
    """Scripts that read the exports rely on these columns."""
    kept = {old: new for old, new in titles.items() if new in table.values}
    return replace(table, aliases={**table.aliases, **kept})
