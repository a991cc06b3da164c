"""A comparison as tables. Each export carries the command that repeats it."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from damcbr.evaluation.comparison import Comparison, Run
from damcbr.evaluation.scoring import RATES
from damcbr.present.sentences import warnings_of
from damcbr.present.tables import Table, plain

_SHARE = "{:.1%}"


def summary_table(result: Comparison) -> Table:
    def timed(name: str, scale: float = 1) -> list[float]:
        return [np.nan if (v := getattr(run.retrieval, name, None)) is None else v * scale for run in result.runs]

    columns = _figures(
        result, {name.capitalize(): (name, _SHARE) for name in RATES} | {"Mean error": ("mae", "{:.3f}")}
    )
    columns |= _figures(result, {"RPS ratio": ("rps_ratio", "{:.3f}")})
    columns |= {
        "Build (ms)": (timed("build_seconds", 1e3), "{:.2f}"),
        "Query (µs)": (timed("microseconds"), "{:.2f}"),
        "± (µs)": (
            [r.query_spread / r.targets * 1e6 if (r := run.retrieval) else np.nan for run in result.runs],
            "{:.2f}",
        ),
        "Recall": (timed("recall"), _SHARE),
        "Known patterns": (np.array([run.reuse_share for run in result.runs], float), _SHARE),
        "Reduction": (timed("reduction"), _SHARE),
    }
    return _of_runs(result, columns)


def interval_table(result: Comparison) -> Table:
    columns: dict[str, Any] = {}
    for name in (*RATES, "mae"):
        if name in result.runs[0].scores.intervals:
            title, form = ("Mean error", "{:.3f}") if name == "mae" else (name.capitalize(), _SHARE)
            lows, highs = zip(*(run.scores.intervals[name] for run in result.runs), strict=True)
            columns |= _figures(result, {title: (name, form)})
            columns |= {f"{title} from": (list(lows), form), f"{title} to": (list(highs), form)}
    return _of_runs(result, columns)


def skill_table(result: Comparison) -> Table:
    names = {
        "POD": "pod",
        "FAR": "far",
        "CSI": "csi",
        "Heidke": "heidke",
        "ROC area": "auc",
        "Exactly right": "exact_share",
    }
    return _of_runs(result, _figures(result, {title: (name, "{:.3f}") for title, name in names.items()}))


def change_table(result: Comparison) -> Table:
    figures = {
        "Days changed": ("changed_days", "{:.0f}"),
        "Moved the same way": ("moves", _SHARE),
        "Exactly right": ("changed_right", _SHARE),
        "Mean error (gates)": ("changed_mae", "{:.2f}"),
        "Openings flagged": ("rises", _SHARE),
        "Needless moves": ("needless_moves", _SHARE),
        "Error ratio, all days": ("mae_ratio", "{:.3f}"),
    }
    return _of_runs(result, _figures(result, figures))


def class_table(result: Comparison) -> Table:
    rows = []
    for run in result.runs:
        counts = np.zeros(0) if run.scores.confusion is None else run.scores.confusion.sum(axis=1)
        for place in np.flatnonzero(counts):
            row = {"Class": (result.problem.labels or ())[place], "Count": counts[place]}
            for name in RATES:
                titles = (f"{name.capitalize()}{end}" for end in ("", " from", " to"))
                row |= dict(zip(titles, run.scores.by_class[name][:, place], strict=True))
            rows.append((run, row))
    return _of_rows(result, rows, lambda title: {"Class": "", "Count": "{:.0f}"}.get(title, _SHARE))


def curve_table(result: Comparison) -> Table:
    rows = [
        (
            run,
            {"Varied": varied, "Value": value}
            | {name.capitalize(): figures[name] for name in (*RATES, "mae") if name in figures},
        )
        for run in result.runs
        for varied, curve in (("k", run.by_k), ("training share (hold-out)", run.by_train_share))
        for value, figures in curve.items()
    ]
    return _of_rows(result, rows, lambda title: {"Varied": "", "Value": "{:g}", "Mae": "{:.3f}"}.get(title, _SHARE))


def size_table(result: Comparison) -> Table:
    rows = [
        (run, {"Cases": r.cases, "Query (µs)": r.microseconds, "Cases examined": r.examined, "Recall": r.recall})
        for run in result.beside(result.runs[0])
        for r in run.by_size
    ]
    return _of_rows(result, rows, lambda title: {"Recall": _SHARE, "Cases": "{:,.0f}"}.get(title, "{:,.2f}"))


def tables_of(result: Comparison) -> dict[str, Table]:
    """The tables that suit this kind of problem, by title."""
    problem = result.problem
    offered = {
        "Summary": (summary_table, True),
        "95% intervals": (interval_table, True),
        "By setting" if problem.dates is not None else "By class": (class_table, problem.labels is not None),
        "POD, FAR, CSI, Heidke": (skill_table, problem.events is not None),
        "Days on which the gates changed": (change_table, problem.dates is not None),
        "Against k and split ratio": (curve_table, result.study.curves),
        "Against case-base size": (size_table, result.study.curves),
    }
    return {title: make(result) for title, (make, suits) in offered.items() if suits}


def comparison_json(result: Comparison) -> list[dict[str, Any]]:
    rows = []
    for run in result.runs:
        timed = asdict(run.retrieval) if run.retrieval else {}
        row: dict[str, Any] = {"dam": result.problem.name, "index": run.index, "model": run.model}
        row |= {"protocol": run.protocol, "sensitivity": None, "specificity": None} | run.scores.figures
        row |= dict.fromkeys(["build_seconds", "query_seconds", "reduction"]) | timed | {"reuse_share": run.reuse_share}
        row |= {"scored": len(run.predictions.rows), "optimistic": result.is_optimistic(run), "seed": result.study.seed}
        rows.append(plain(row | {"intervals": run.scores.intervals, "warnings": warnings_of(result.notices)}))
    return rows


def protocol_name(result: Comparison, run: Run) -> str:
    return run.protocol + " (optimistic)" * result.is_optimistic(run)


def _figures(result: Comparison, wanted: dict[str, tuple[str, str]]) -> dict[str, Any]:
    known = result.runs[0].scores.figures
    return {
        title: ([run.scores.figures[name] for run in result.runs], form)
        for title, (name, form) in wanted.items()
        if name in known
    }


def _of_rows(result: Comparison, rows: list[tuple[Run, dict[str, Any]]], form: Callable[[str], str]) -> Table:
    titles = rows[0][1] if rows else {}
    columns = {title: ([row[title] for _, row in rows], form(title)) for title in titles}
    return _of_runs(result, columns, [run for run, _ in rows])


def _of_runs(result: Comparison, columns: dict[str, Any], runs: list[Run] | None = None) -> Table:
    listed = result.runs if runs is None else runs
    names = {
        "Model": [run.model for run in listed],
        "Index": [run.index for run in listed],
        "Protocol": [protocol_name(result, run) for run in listed],
    }
    labels = {"Source": result.problem.name, "Command": result.command}
    table = Table.of(names | columns, labels=labels, undefined=[t for t in columns if t not in _NOT_FOR_EVERY_RUN])
    table.values.index = [result.runs.index(run) for run in listed]
    return table


_NOT_FOR_EVERY_RUN = ("Build (ms)", "Query (µs)", "± (µs)", "Recall", "Known patterns", "Reduction")
