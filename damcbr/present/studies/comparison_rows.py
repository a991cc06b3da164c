"""A comparison as plain rows, for JSON and DataFrames."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from damcbr.evaluation import WALK_FORWARD, Sweep
from damcbr.evaluation.comparison import Comparison, MethodRun
from damcbr.evaluation.differences import Difference, Verdict, differences
from damcbr.evaluation.study import Value
from damcbr.evaluation.sweeps import WHATEVER_THE_PROTOCOL
from damcbr.present.studies.comparison_words import notice_texts, protocol_of
from damcbr.present.text.tables import plain

NESTED = ["intervals", "differences", "sweeps", "warnings", "command"]  # or the same in every row


def comparison_json(result: Comparison, more_warnings: Sequence[str] = ()) -> list[dict[str, Any]]:
    paired, rows = differences(result), []
    shared = {"warnings": [*more_warnings, *notice_texts([result], warnings=True)], "command": result.command or None}
    for run in result.runs:
        row = _names(result, run, run.protocol) | dict.fromkeys(["sensitivity", "specificity", "event_accuracy"])
        row |= run.scores.figures | dict.fromkeys(["build_seconds", "query_seconds", "reduction"])
        if run.retrieval:
            row |= asdict(run.retrieval) | {"query_spread": run.retrieval.query_spread}
        row |= {"reuse_share": run.reuse_share, "speedup": run.speedup}
        row |= {"scored": result.scored(run), "optimistic": result.is_optimistic(run.protocol)}
        row["danger_level"] = result.danger_level if run.protocol == WALK_FORWARD else None
        row |= {"seed": result.study.seed, "intervals": run.scores.intervals}
        row["differences"] = {each.figure: _difference(each) for each in paired if each.run is run}
        if result.study.sweeps:
            row["sweeps"] = {
                sweep: [{"protocol": protocol_of(run, sweep), "value": value} | curve[value].figures for value in curve]
                for sweep, curve in run.sweeps.items()
            }
        rows.append(plain(row | shared))
    return rows


def difference_rows(result: Comparison) -> list[dict[str, Any]]:
    return [
        _names(result, each.run, each.run.protocol) | {"figure": each.figure} | _difference(each)
        for each in differences(result)
    ]


def sweep_rows(result: Comparison) -> list[dict[str, Any]]:
    return [
        _names(result, run, protocol_of(run, sweep)) | {"sweep": sweep.value, "value": value} | figures
        for sweep, run, value, figures in sweep_points(result)
    ]


def sweep_points(result: Comparison) -> Iterator[tuple[Sweep, MethodRun, Value, dict[str, float]]]:
    """Each point once, although all the runs of a method carry the sweeps that no protocol changes."""
    for sweep in result.sweeps:
        runs = [run for run in result.runs if sweep in run.sweeps]
        for run in {run.method: run for run in runs}.values() if sweep in WHATEVER_THE_PROTOCOL else runs:
            yield from ((sweep, run, value, point.figures) for value, point in run.sweeps[sweep].items())


def _names(result: Comparison, run: MethodRun, protocol: str | None) -> dict[str, Any]:
    return {"dam": result.name, "index": run.index, "model": run.model, "protocol": protocol}


def _difference(each: Difference) -> dict[str, Any]:
    row = {"against": each.reference.name, "difference": each.value, "low": each.low, "high": each.high}
    counts = {f"dams_{verdict}": each.count(verdict) for verdict in (Verdict.BETTER, Verdict.WORSE) if each.parts}
    return row | {"verdict": each.verdict.value} | counts
