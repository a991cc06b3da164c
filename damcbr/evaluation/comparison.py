"""Runs a study, and holds the one result behind every table and figure."""

import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path

from damcbr.cbr import index_class
from damcbr.evaluation import BASELINE, LEAVE_ONE_OUT, WALK_FORWARD, Sweep
from damcbr.evaluation.problem import Predictions, Problem
from damcbr.evaluation.progress import Tick, steps
from damcbr.evaluation.protocols import predictions_of
from damcbr.evaluation.scoring import Scores, score
from damcbr.evaluation.study import Method, Study
from damcbr.evaluation.sweeps import WHATEVER_THE_PROTOCOL, Curve, curve_of, moves, variants_of
from damcbr.evaluation.timing import Retrieval, time_retrieval
from damcbr.notices import Notice

_WORK_OF_A_PEER = 40  # in runs of a model, roughly
_PLAIN_SEARCH = "sequential"  # the k-NN of the papers


@dataclass(frozen=True)
class Origin:
    """The words of the command line that open a dam or a table again."""

    path: str
    options: tuple[str, ...]  # those that it was read with
    changed: tuple[str, ...] = ()  # the settings that were changed for this run, as NAME=VALUE
    saved: tuple[str, ...] = ()  # a project's own settings, as they were
    in_force: frozenset[str] = frozenset()  # every setting, also those that are not set


def command_for(sources: Sequence[Origin], words: Sequence[str]) -> str:
    """Empty if no one command opens them all as they were: its options hold for every source."""
    changed = dict.fromkeys(setting for source in sources for setting in source.changed)
    if len({source.options for source in sources}) != 1 or any(changed.keys() - each.in_force for each in sources):
        return ""
    saved = sources[0].saved if len({source.saved for source in sources}) == 1 else ()
    settings = (word for setting in (*changed, *saved) for word in ("--set", setting))
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quoted(["damcbr", "compare", *(source.path for source in sources), *sources[0].options, *settings, *words])


@dataclass(frozen=True, eq=False)
class MethodRun:
    method: Method
    model: str  # as it is shown: the baseline has the problem's name for it
    protocol: str
    predictions: Predictions  # empty in a mean over dams
    scores: Scores
    retrieval: Retrieval | None = None
    reuse_share: float | None = None
    speedup: float | None = None  # build and query together: how many times as fast as `sequential`
    sweeps: dict[Sweep, Curve] = field(default_factory=dict)  # those that can change this method

    @property
    def index(self) -> str | None:
        return self.method.index

    @property
    def name(self) -> str:
        return self.model if self.index is None else f"{self.model} · {self.index}"


@dataclass(frozen=True, eq=False)
class Comparison:
    """On one dam or table; or the mean of its `parts`, with the first one's problem to tell their kind."""

    name: str
    problem: Problem
    study: Study
    runs: tuple[MethodRun, ...]
    sources: tuple[Origin, ...]  # empty if any is in no file
    notices: tuple[Notice, ...] = ()
    parts: tuple["Comparison", ...] = ()

    @property
    def command(self) -> str:
        """It gives these very figures."""
        return command_for(self.sources, self._words)

    @property
    def public_command(self) -> str:
        """The command with bare file names, which tell nothing of the user's folders."""
        return command_for([replace(each, path=Path(each.path).name) for each in self.sources], self._words)

    @property
    def _words(self) -> list[str]:
        return [*self.study.words, "--mean"] if self.parts else self.study.words

    @property
    def danger_level(self) -> float | None:
        """The one that the scored advice holds. Only walk-forward heeds it, and a mean has none of its own."""
        return self.problem.danger_level if WALK_FORWARD in self.study.protocols and not self.parts else None

    @property
    def is_daily(self) -> bool:
        return self.problem.dates is not None

    @property
    def is_of_dams(self) -> bool:
        return self.is_daily or self.study.hourly

    @property
    def sweeps(self) -> list[Sweep]:
        """Those that were asked for and can change a method."""
        return [sweep for sweep in Sweep if any(sweep in run.sweeps for run in self.runs)]

    def against(self, name: str | None) -> "Comparison":
        """The same, with the paired differences taken from this method."""
        return replace(self, study=replace(self.study, against=name or self.study.against))

    def is_optimistic(self, protocol: str) -> bool:
        """At a dam tomorrow is a near copy of today, so any split that mixes the days flatters."""
        return self.is_of_dams and protocol != WALK_FORWARD

    def beside(self, run: MethodRun) -> list[MethodRun]:
        """The runs under the same protocol, the baseline last."""
        return [other for other in self.runs if other.protocol == run.protocol]

    def scored(self, run: MethodRun) -> int:
        """The number of days or rows."""
        place = self.runs.index(run)
        return sum(len(part.runs[place].predictions.rows) for part in self.parts or [self])


def run_study(problem: Problem, study: Study, progress: Tick) -> tuple[MethodRun, ...]:
    # Leave-one-out would fit a peer anew for every row.
    plan = [
        (protocol, method, [sweep for sweep in study.sweeps if moves(sweep, problem, method)])
        for protocol, method in product(study.protocols, study.methods)
        if not (protocol == LEAVE_ONE_OUT and method.model in study.peers)
    ]
    weights = [_work(study, method, sweeps) for _, method, sweeps in plan]
    runs: list[MethodRun] = []
    timed = cache(lambda method: time_retrieval(problem.workload(method)))
    walking = [
        variant
        for protocol, method, sweeps in plan
        if protocol == WALK_FORWARD and method.model not in (BASELINE, *study.peers)
        for variant in variants_of(method, sweeps, study)
    ]
    for entry, tick in steps([None, *plan], progress, [len(walking), *weights]):
        if entry:
            protocol, method, sweeps = entry
            runs.append(_run(problem, study, method, protocol, sweeps, runs, timed, tick))
        elif walking:
            problem.walk_together(walking, tick)
    problem.forget()
    return tuple(runs)


def _work(study: Study, method: Method, sweeps: list[Sweep]) -> int:
    return _WORK_OF_A_PEER if method.model in study.peers else 1 + sum(len(study.sweeps[sweep]) for sweep in sweeps)


def _run(
    problem: Problem,
    study: Study,
    method: Method,
    protocol: str,
    sweeps: list[Sweep],
    done: list[MethodRun],
    timed: Callable[[Method], Retrieval | None],
    tick: Tick,
) -> MethodRun:
    earlier = next((run for run in done if run.method == method), None)  # it has what no protocol changes
    curves = {}
    for sweep, part in steps([None, *sweeps], tick):
        if sweep is None:
            made = predictions_of(problem, method, protocol, study, part)
        elif earlier and sweep in WHATEVER_THE_PROTOCOL:
            curves[sweep] = earlier.sweeps[sweep]
        else:
            curves[sweep] = curve_of(sweep, problem, method, protocol, study, part)
    retrieval = reuse_share = speedup = None
    if method.index is not None:
        retrieval, plain = timed(method), timed(replace(method, index=_PLAIN_SEARCH))
        speedup = plain.fold_seconds / retrieval.fold_seconds if plain and retrieval else None
        reuse_share = float(made.reused.mean()) if index_class(method.index).reuses_patterns else None
    model = problem.baseline_name if method.model == BASELINE else method.model
    return MethodRun(
        method, model, protocol, made, score(problem, made, study.seed), retrieval, reuse_share, speedup, curves
    )
