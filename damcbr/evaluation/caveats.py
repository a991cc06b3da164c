"""What a reader of a comparison might otherwise take for a finding, or for a fault."""

from collections.abc import Iterator, Sequence

from damcbr.evaluation import LEAVE_ONE_OUT, WALK_FORWARD, Sweep
from damcbr.evaluation.comparison import Comparison
from damcbr.notices import Code, Notice

_FEW_BLOCKS = 10  # to resample


def count_with_danger_level(results: Sequence[Comparison]) -> int:
    return sum(result.danger_level is not None for result in results)


def caveats_of_mean(results: Sequence[Comparison]) -> Iterator[Notice]:
    if 0 < (count := count_with_danger_level(results)) < len(results):
        yield Notice(Code.MIXED_MEAN, count=count, total=len(results))


def caveats_of(result: Comparison) -> Iterator[Notice]:
    study = result.study
    if result.danger_level is not None:
        yield Notice(Code.SCORED_WITH_DANGER_LEVEL, danger=result.danger_level)
    if result.problem.has_rules and WALK_FORWARD in study.protocols:
        yield Notice(Code.SCORED_WITH_RULES)
    if any(map(result.is_optimistic, study.protocols)):
        yield Notice(Code.OPTIMISTIC_PROTOCOL)
    if result.is_of_dams and (count := min(map(result.scored, result.runs))) < _FEW_BLOCKS * result.problem.block_rows:
        yield Notice(Code.FEW_DAYS_SCORED if result.is_daily else Code.FEW_HOURS_SCORED, count=count)
    if study.peers and LEAVE_ONE_OUT in study.protocols:
        yield Notice(Code.NO_PEERS_LEAVING_ONE_OUT)
    if len(study.sweeps) < len(Sweep):  # "all" means all that apply
        yield from (Notice(Code.IDLE_SWEEP, sweep=sweep.value) for sweep in study.sweeps if sweep not in result.sweeps)
