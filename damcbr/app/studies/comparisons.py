"""Compare models and indexes on dams or on any table."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from damcbr.app.dam import Dam
from damcbr.app.project.projects import open_source
from damcbr.app.studies.comparison_results import Comparisons
from damcbr.app.studies.repeating import dam_origin, table_origin
from damcbr.cbr.registry import INDEX_NAMES, general_indexes
from damcbr.dam.precedents.models import DEFAULT_MODEL, MODEL_NAMES
from damcbr.errors import NEEDS_SKLEARN, InputError, option
from damcbr.evaluation import BASELINE, LEAD_HOURS, PEERS, PROTOCOLS, WALK_FORWARD
from damcbr.evaluation.caveats import caveats_of
from damcbr.evaluation.comparison import Comparison, Origin, run_study
from damcbr.evaluation.dam_problem import DamProblem
from damcbr.evaluation.hourly_problem import HourlyProblem
from damcbr.evaluation.peers import peers_installed
from damcbr.evaluation.problem import Problem
from damcbr.evaluation.progress import Tick, ignore, steps
from damcbr.evaluation.study import Study, experiment_of, sweeps_of
from damcbr.evaluation.table_problem import TableProblem
from damcbr.notices import Code, Notice
from damcbr.store.project import is_project
from damcbr.telemetry.options import DETECT_ALL, ReadOptions
from damcbr.telemetry.tables import read_table

_FRAME = "DataFrame"


def compare(
    dams: Any,
    *,
    paper: str | None = None,
    hourly: bool = False,
    indexes: Iterable[str] | str = (),
    models: Iterable[str] | str = (),
    peers: Iterable[str] | str = (),
    protocols: Iterable[str] | str = (),
    sweeps: Iterable[str] | str | Mapping[str, Any] = (),
    against: str = BASELINE,
    k: int | None = None,
    folds: int = Study.folds,
    train_share: float = Study.train_share,
    seed: int = Study.seed,
    target: str | None = None,
    regression: bool = False,
    progress: Tick | None = None,
) -> Comparisons:
    """A comparison on one dam or several, each open or as `open_dam` takes it; by default, of all methods.

    With `target`, on any tables instead. `peers` are "forest" and "boosting". `sweeps` are names, or names with
    values, as in {"k": [1, 5, 20]}. `progress` is called with the share that is done, and cancels by raising.
    `paper` is "hashing" or "dhs": that paper's own experiment, in all that is not chosen otherwise.
    `hourly` compares on a dam's hours, by the inflow that their precedents foresee.
    """
    is_one = isinstance(dams, str | pd.DataFrame) or not isinstance(dams, Iterable)
    chosen = _names(models), _names(indexes), _names(protocols)
    study = Study(*chosen, k, folds, train_share, seed, _names(peers), sweeps_of(sweeps), against, paper, hourly)
    return compare_sources([dams] if is_one else list(dams), study, progress or ignore, target, regression)


def compare_sources(
    sources: Sequence[Any],
    study: Study,
    progress: Tick = ignore,
    target: str | None = None,
    regression: bool = False,
    options: ReadOptions = DETECT_ALL,
    settings: Mapping[str, Any] | None = None,
) -> Comparisons:
    """A source that cannot be compared is named, and the others go on. If none can be, that is refused."""
    if not sources:
        raise InputError("There is no dam to compare on. Give at least one.")
    if target is None and regression:
        raise InputError(f"{option('regression')} is for tables. Name the column to predict with {option('target')}.")
    if target is not None and study.hourly:
        raise InputError(f"{option('hourly')} is for dams. Leave it out, or leave out {option('target')}.")
    study = _completed(study, usual_for_a_dam(study.hourly) if target is None else usual_for_a_table())

    def one(source: Any, tick: Tick) -> Comparison:
        if target is not None:
            return compare_table(source, str(target), regression, study, tick, options)
        dam = source if isinstance(source, Dam) else open_source(source, options)
        return compare_dam(dam.with_settings(**settings or {}), study, tick)

    return _each(sources, one, progress)


def usual_for_a_dam(hourly: bool) -> Study:
    return Study((DEFAULT_MODEL,) if hourly else MODEL_NAMES, INDEX_NAMES, (WALK_FORWARD,))


def usual_for_a_table() -> Study:
    return Study(("paper",), general_indexes(), ("kfold",))


def compare_dam(dam: Dam, study: Study, progress: Tick = ignore) -> Comparison:
    study = _completed(study, usual_for_a_dam(study.hourly))
    problem = HourlyProblem(dam.name, dam.record) if study.hourly else DamProblem(dam.name, dam.record)
    scored = Notice(Code.ERROR_IS_OF_INFLOW, count=LEAD_HOURS) if study.hourly else Notice(Code.EVENT_IS_OPEN_GATE)
    notices = [scored, *(each for each in dam.notices if not (study.hourly and each.code is Code.PART_DAYS))]
    if dam.simulated:
        notices.append(Notice(Code.SIMULATED_DAM))
    return _compare(problem, study, dam_origin(dam), notices, progress)


def compare_table(
    source: Any, target: str, regression: bool, study: Study, progress: Tick = ignore, options: ReadOptions = DETECT_ALL
) -> Comparison:
    study = _completed(study, usual_for_a_table())
    if isinstance(source, pd.DataFrame):
        problem, origin = TableProblem(_FRAME, source.rename(columns=str), target, regression), None
    else:
        path = _table_path(source, options)
        problem = TableProblem(
            path.name, read_table(path, options.sheet, options.decimal, options.encoding), target, regression
        )
        origin = table_origin(path, target, regression, options)
    notices = [Notice(Code.ROWS_LEFT_OUT, count=problem.skipped, target=target)] if problem.skipped else []
    if problem.labels and problem.events is not None:
        notices.append(Notice(Code.EVENT_IS, label=problem.labels[1]))
    elif problem.labels:
        notices.append(Notice(Code.MEAN_OVER_CLASSES))
    try:
        return _compare(problem, study, origin, notices, progress)
    except InputError:
        raise
    except ValueError as error:  # the table is past a limit of an index
        raise InputError(f"{problem.name}: {error}. Remove that column, or choose another index.") from error


def table_columns(path: Path) -> list[str]:
    return [str(column) for column in read_table(path).columns]


def _each(sources: Sequence[Any], one: Callable[[Any, Tick], Comparison], progress: Tick) -> Comparisons:
    results: list[Comparison] = []
    refusals: list[tuple[str, InputError]] = []
    for source, tick in steps(sources, progress):
        try:
            result = one(source, tick)
        except InputError as error:
            refusals.append((_label(source), error))
        else:
            results.append(replace(result, name=_unused(result.name, [other.name for other in results])))
    if not results:
        causes = dict.fromkeys(str(error) for _, error in refusals)
        raise refusals[0][1] if len(causes) == 1 else InputError("\n".join(causes))
    left_out: dict[str, str] = {}
    for label, refusal in refusals:
        cause = str(refusal).removeprefix(f"{label}: ").removeprefix(f"{Path(label).stem}: ")
        left_out[_unused(label, list(left_out))] = cause
    return Comparisons(tuple(results), left_out)


def _label(source: Any) -> str:
    return source.name if isinstance(source, Dam) else _FRAME if isinstance(source, pd.DataFrame) else str(source)


def _unused(name: str, taken: list[str]) -> str:
    """The name, numbered if it is taken: two files in different folders may share one."""
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
    return next(choice for choice in (name, *numbered) if choice not in taken)


def _names(given: Any) -> tuple[str, ...]:
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,) if given else ()


def _table_path(source: Any, options: ReadOptions) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"With {option('target')}, give a path or a DataFrame, not a {type(source).__name__}.")
    if replace(options, sheet=None, decimal=None) != DETECT_ALL:
        allowed = f"only {option('sheet')} and {option('decimal')}"
        raise InputError(f"{source}: with {option('target')}, {allowed} say how to read the file.")
    if is_project(path := Path(source)):
        raise InputError(f"{path}: {option('target')} is for tables. Leave it out to compare on this project's dam.")
    return path


def _completed(study: Study, usual: Study) -> Study:
    """The study with the usual choices for its empty ones. Whatever is wrong with it is refused before any work."""
    defaults = experiment_of(study.paper) if study.paper else usual
    chosen: dict[str, Any] = {"sweeps": study.sweeps or defaults.sweeps}
    for name, known in (("models", MODEL_NAMES), ("indexes", INDEX_NAMES), ("protocols", PROTOCOLS), ("peers", PEERS)):
        if unknown := [value for value in getattr(study, name) if value not in known]:
            raise InputError(f"{unknown[0]!r} is not one of the {name}. Choose from {', '.join(known)}.")
        chosen[name] = tuple(dict.fromkeys(getattr(study, name))) or getattr(defaults, name)
    study = replace(study, **chosen)
    if keyed := [name for name in study.indexes if name not in usual.indexes]:
        allowed = ", ".join(usual.indexes)
        raise InputError(f"{keyed[0]} needs a dam's rain and level. For a table, choose from {allowed}.")
    if study.peers and not peers_installed():
        raise InputError(f"The random forest and gradient boosting need {NEEDS_SKLEARN}")
    study.named(study.against)
    return study


def _compare(
    problem: Problem, study: Study, origin: Origin | None, notices: Sequence[Notice], progress: Tick
) -> Comparison:
    result = Comparison(problem.name, problem, study, run_study(problem, study, progress), (origin,) if origin else ())
    return replace(result, notices=(*notices, *caveats_of(result)))
