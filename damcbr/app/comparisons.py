"""Compare models and indexes on dams or on any table."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from damcbr.app.dam import Dam
from damcbr.app.projects import open_dam
from damcbr.app.results import Result
from damcbr.cbr import INDEX_NAMES, index_class
from damcbr.dam.advice.adviser import Progress
from damcbr.dam.advice.models import MODEL_NAMES
from damcbr.dam.setting_values import typed_form
from damcbr.errors import InputError, option
from damcbr.evaluation import PROTOCOLS, WALK_FORWARD
from damcbr.evaluation.comparison import Comparison, run_study
from damcbr.evaluation.dam_problem import DamProblem
from damcbr.evaluation.problem import Problem
from damcbr.evaluation.study import Study
from damcbr.evaluation.table_problem import TableProblem
from damcbr.notices import Code, Notice
from damcbr.present.comparison_tables import comparison_json, summary_table
from damcbr.present.sentences import warnings_of
from damcbr.present.tables import Table
from damcbr.store.project import is_project
from damcbr.telemetry.options import DETECT_ALL, ReadOptions
from damcbr.telemetry.tables import read_table

if TYPE_CHECKING:
    from damcbr.present.plots.drawing import Chart

USUAL_FOR_A_DAM = Study(MODEL_NAMES, INDEX_NAMES, (WALK_FORWARD,))


@dataclass(frozen=True, eq=False, repr=False)
class Comparisons(Result):
    each: tuple[Comparison, ...]  # one for each dam

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each dam, model, index and protocol, with the keys of the JSON."""
        return pd.DataFrame(self.as_json()).drop(columns=["intervals", "warnings"])

    @property
    def warnings(self) -> list[str]:
        return warnings_of(notice for result in self.each for notice in result.notices)

    def as_json(self) -> list[dict[str, Any]]:
        return [row for result in self.each for row in comparison_json(result)]

    def as_text(self) -> str:
        return self._outline()[1][0].as_text()

    def chart(self) -> "Chart":
        from damcbr.present.comparison_charts import overview_chart  # loads matplotlib

        return overview_chart(self.each)

    def _outline(self) -> tuple[list[str], list[Table]]:
        tables, names = [summary_table(result) for result in self.each], [result.problem.name for result in self.each]
        if len(tables) > 1:
            values = pd.concat([table.values for table in tables], keys=names, names=["Dam"]).reset_index("Dam")
            tables = [replace(tables[0], values=values)]
        return [", ".join(names)], tables


def compare(
    dams: Any,
    *,
    indexes: Iterable[str] | str = (),
    models: Iterable[str] | str = (),
    protocols: Iterable[str] | str = (),
    k: int | None = None,
    folds: int = Study.folds,
    train_share: float = Study.train_share,
    seed: int = Study.seed,
    curves: bool = False,
) -> Comparisons:
    """On a dam or a list of dams, each open or as `open_dam` takes it. By default, all indexes and models."""
    sources = dams if isinstance(dams, list | tuple) else [dams]
    if not sources:
        raise InputError("There is no dam to compare on. Give at least one.")
    chosen = ((names,) if isinstance(names, str) else tuple(names) for names in (models, indexes, protocols))
    study = Study(*chosen, k, folds, train_share, seed, curves)  # type: ignore[arg-type,call-arg]
    opened = [source if isinstance(source, Dam) else open_dam(source) for source in sources]
    return Comparisons(tuple(compare_dam(dam, study) for dam in opened))


def usual_for_a_table() -> Study:
    return Study(("paper",), tuple(name for name in INDEX_NAMES if not index_class(name).needs_keys), ("kfold",))


def compare_dam(dam: Dam, study: Study, progress: Progress | None = None) -> Comparison:
    study = _completed(study, USUAL_FOR_A_DAM)
    notices = [Notice(Code.EVENT_IS_OPEN_GATE), *dam.notices]
    if set(study.protocols) != {WALK_FORWARD}:
        notices.append(Notice(Code.OPTIMISTIC_PROTOCOL))
    if dam.simulated:
        notices.append(Notice(Code.SIMULATED_DAM))
    settings = (word for name in dam.overrides for word in ("--set", f"{name}={typed_form(dam.settings, name)}"))
    words = [dam.path.name, *_option_words(dam.options), *settings]
    return _compare(DamProblem(dam.name, dam.record), study, words, notices, progress)


def compare_table(
    path: Path,
    target: str,
    regression: bool,
    study: Study,
    progress: Progress | None = None,
    options: ReadOptions = DETECT_ALL,
) -> Comparison:
    if replace(options, sheet=None, decimal=None) != DETECT_ALL:
        allowed = f"only {option('sheet')} and {option('decimal')}"
        raise InputError(f"{path}: with {option('target')}, {allowed} say how to read the file.")
    if is_project(path):
        raise InputError(f"{path}: {option('target')} is for tables. Leave it out to compare on this project's dam.")
    general = usual_for_a_table().indexes
    study = _completed(study, usual_for_a_table())
    if keyed := [name for name in study.indexes if name not in general]:
        raise InputError(f"{keyed[0]} needs a dam's rain and level. For a table, choose from {', '.join(general)}.")
    problem = TableProblem(path.name, read_table(path, options.sheet, options.decimal), target, regression)
    notices = [Notice(Code.ROWS_LEFT_OUT, count=problem.skipped, target=target)] if problem.skipped else []
    if problem.labels and problem.events is not None:
        notices.append(Notice(Code.EVENT_IS, label=problem.labels[1]))
    elif problem.labels:
        notices.append(Notice(Code.MEAN_OVER_CLASSES))
    words = [path.name, "--target", target, *["--regression"] * regression, *_option_words(options)]
    try:
        return _compare(problem, study, words, notices, progress)
    except InputError:
        raise
    except ValueError as error:  # the table is past a limit of an index
        raise InputError(f"{path}: {error}. Remove that column, or choose another index.") from error


def table_columns(path: Path) -> list[str]:
    return [str(column) for column in read_table(path).columns]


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
    problem: Problem, study: Study, words: list[str], notices: Sequence[Notice], progress: Progress | None
) -> Comparison:
    runs = run_study(problem, study, progress or (lambda _: None))
    return Comparison(problem, study, runs, f"damcbr compare {shlex.join(words)} {study.options}", tuple(notices))
