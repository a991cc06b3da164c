"""Compare models and indexes on a dam or on any table."""

import shlex
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from damcbr.app.choices import INDEX_NAMES, MODEL_NAMES, PROTOCOLS
from damcbr.app.opening import Dam, is_project
from damcbr.cbr import index_class
from damcbr.dam.advice.advice import plain
from damcbr.dam.advice.adviser import Progress
from damcbr.errors import InputError
from damcbr.evaluation import WALK_FORWARD
from damcbr.evaluation.comparison import Comparison, Run, run_study
from damcbr.evaluation.dam_problem import DamProblem
from damcbr.evaluation.problem import Problem
from damcbr.evaluation.study import Study
from damcbr.evaluation.table_problem import TableProblem
from damcbr.present.comparison_tables import summary_table
from damcbr.telemetry import ReadOptions, read_table

__all__ = ["Comparison", "Run", "Study"]
_DETECT_ALL = ReadOptions()
USUAL_FOR_A_DAM = Study(MODEL_NAMES, INDEX_NAMES, (WALK_FORWARD,))


def usual_for_a_table() -> Study:
    return Study(("paper",), tuple(name for name in INDEX_NAMES if not index_class(name).needs_keys), ("kfold",))


def compare_dam(dam: Dam, study: Study, progress: Progress | None = None) -> Comparison:
    study = _completed(study, USUAL_FOR_A_DAM)
    notes = ["An event is a day with any gate open. A day with no advice counts as the same as yesterday."]
    if set(study.protocols) != {WALK_FORWARD}:
        notes.append("Only walk-forward is fair here: the others are optimistic, as tomorrow is a near copy of today.")
    if dam.simulated:
        notes.append("This dam is simulated, so these figures say nothing about real dams.")
    words = [dam.path.name, *_option_words(dam.options)]
    return _compare(DamProblem(dam.name, dam.record), study, words, notes, progress)


def compare_table(
    path: Path,
    target: str,
    regression: bool,
    study: Study,
    progress: Progress | None = None,
    options: ReadOptions = _DETECT_ALL,
) -> Comparison:
    if replace(options, sheet=None, decimal=None) != _DETECT_ALL:
        raise InputError(f"{path}: with --target, only --sheet and --decimal say how to read the file.")
    if is_project(path):
        raise InputError(f"{path}: --target is for tables. Leave it out to compare on this project's dam.")
    general = usual_for_a_table().indexes
    study = _completed(study, usual_for_a_table())
    if keyed := [name for name in study.indexes if name not in general]:
        raise InputError(f"{keyed[0]} needs a dam's rain and level. For a table, choose from {', '.join(general)}.")
    problem = TableProblem(path.name, read_table(path, options.sheet, options.decimal), target, regression)
    notes = [f"{problem.skipped:,} rows with no {target} are left out."] if problem.skipped else []
    if problem.labels and problem.events is not None:
        notes.append(f'The event is "{problem.labels[1]}".')
    elif problem.labels:
        notes.append("Sensitivity and specificity are means over the classes, each against the rest.")
    words = [path.name, "--target", target, *["--regression"] * regression, *_option_words(options)]
    try:
        return _compare(problem, study, words, notes, progress)
    except InputError:
        raise
    except ValueError as error:  # the table is past a limit of an index
        raise InputError(f"{path}: {error}. Remove that column, or choose another index.") from error


def table_columns(path: Path) -> list[str]:
    return [str(column) for column in read_table(path).columns]


def as_json(result: Comparison) -> list[dict[str, Any]]:
    rows = []
    for run in result.runs:
        timed = asdict(run.retrieval) if run.retrieval else {}
        row: dict[str, Any] = {"index": run.index, "model": run.model, "protocol": run.protocol}
        row |= {"sensitivity": None, "specificity": None} | run.scores.figures
        row |= dict.fromkeys(["build_seconds", "query_seconds", "reduction"]) | timed | {"reuse_share": run.reuse_share}
        row |= {"scored": len(run.predictions.rows), "optimistic": result.is_optimistic(run), "seed": result.study.seed}
        rows.append(plain(row | {"intervals": run.scores.intervals}))
    return rows


def as_text(result: Comparison) -> str:
    return summary_table(result).as_text()


def _option_words(options: ReadOptions) -> list[str]:
    given = [(name.replace("_", "-"), value) for name, value in asdict(options).items() if value and name != "columns"]
    given += [("column", f"{role}={header}") for role, header in options.columns]
    return [word for name, value in given for word in (f"--{name}", value)]


def _completed(study: Study, usual: Study) -> Study:
    chosen = {}
    for name, known in (("models", MODEL_NAMES), ("indexes", INDEX_NAMES), ("protocols", PROTOCOLS)):
        if unknown := [value for value in getattr(study, name) if value not in known]:
            raise InputError(f"{unknown[0]!r} is not one of the {name}. Choose from {', '.join(known)}.")
        chosen[name] = tuple(dict.fromkeys(getattr(study, name))) or getattr(usual, name)
    return replace(study, **chosen)  # type: ignore[arg-type]


def _compare(
    problem: Problem, study: Study, words: list[str], notes: list[str], progress: Progress | None
) -> Comparison:
    runs = run_study(problem, study, progress or (lambda _: None))
    return Comparison(problem, study, runs, f"damcbr compare {shlex.join(words)} {study.options}", tuple(notes))
