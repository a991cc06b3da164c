"""Every flood on record under what was done, the advice and hindsight."""

import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from damcbr.cbr.kernels.compiling import CORES
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.history.history import DAY, hours_of
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.record import Record
from damcbr.dam.settings import Stage
from damcbr.dam.studies.floods import Flood, find_floods
from damcbr.dam.studies.inquiry import FloodFigures, figures_of
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.policies import POLICIES, overlay
from damcbr.dam.studies.story import FloodStory
from damcbr.notices import Code, Notice
from damcbr.quantities import SAME

PLANS = (Plan.HAPPENED, *POLICIES)
_SAME_PEAK = 0.05  # of the real peak outflow; flows are not known more closely
_WORTH_SHARING = 1000  # readings to replay; a worker takes some seconds to start
_MOST_WORKERS = 4  # each holds the whole record
_workers_adviser: Adviser  # set only in a worker's process
_COUNTED = {
    Code.CAUGHT_AT_DANGER: Code.FLOODS_CAUGHT_AT_DANGER,
    Code.FOLLOWED_WITHOUT_BALANCE: Code.FLOODS_WITHOUT_BALANCE,
    Code.FOLLOWED_WITHOUT_RELEASES: Code.FLOODS_WITHOUT_RELEASES,
    Code.FOLLOWED_WITHOUT_FORECAST: Code.FLOODS_WITHOUT_FORECAST,
    Code.REPLAY_CUT_SHORT: Code.FLOODS_CUT_SHORT,
}
_OF_ONE_FLOOD = (Code.ADVICE_PASSES_DANGER, Code.GAP_AT_PEAK, Code.PEAK_LEFT_OUT, Code.LEVEL_IS_A_SLIP)
_OF_THE_DAM = (Code.ADVICE_NEEDS_GATES, Code.FOLLOWED_WITHOUT_DANGER_LEVEL)


@dataclass(frozen=True, eq=False)
class FloodRow:
    flood: Flood
    whole: FloodFigures  # of what happened
    figures: dict[Plan, FloodFigures]  # on the days that were replayed, without the policies that could not be
    refusal: Notice | None  # why one could not
    notices: tuple[Notice, ...]

    @property
    def part(self) -> FloodFigures | None:
        """What happened on the days that were replayed, if a gap made them fewer than the flood's."""
        real = self.figures[Plan.HAPPENED]
        return None if (real.start, real.end) == (self.whole.start, self.whole.end) else real


@dataclass(frozen=True)
class Total:
    """One plan over the floods that were replayed."""

    floods: int
    in_part: int  # floods that count with only the days that were replayed
    highest_level: float
    above_danger: float  # floods; NaN with no danger level
    caught: int  # other floods, which only opening at the danger level kept from passing it
    peak_outflow_share: float  # the sum of its peaks, as a share of the real ones'
    lower_peaks: int  # floods with a lower peak outflow than the real one
    higher_peaks: int
    more_water_kept: float  # hm³ a flood, beside what was really kept


def flood_rows(
    adviser: Adviser, progress: Progress | None = None, *, keeps_standing_order: bool = True
) -> list[FloodRow]:
    """A row for each flood, newest first. Each starts from its real level."""
    floods, rows = find_floods(adviser.record), list[FloodRow]()

    def report(share: float) -> None:
        if progress and len(rows) < len(floods):
            progress((len(rows) + share) / len(floods))

    report(0)
    if CORES > 1 and _readings_in(floods, adviser.record) >= _WORTH_SHARING:
        replayed = _shared_out(adviser, floods, keeps_standing_order)
    else:
        replayed = (_row(adviser, flood, report, keeps_standing_order) for flood in floods)
    with closing(replayed):
        for row in replayed:
            rows.append(row)
            report(0)
    return sorted(rows, key=lambda row: row.flood.peak, reverse=True)


def totals(rows: Sequence[FloodRow]) -> dict[Plan, Total]:
    """Each plan's total, over the same floods. It is empty if none could be replayed."""
    plans = [plan for plan in PLANS if any(plan in row.figures for row in rows)]
    replayed = [row for row in rows if len(row.figures) == len(plans)]
    return {plan: _total(replayed, plan) for plan in plans if len(plans) > 1}


def notices_of(record: Record, rows: Sequence[FloodRow]) -> Iterator[Notice]:
    """What a reader must know before trusting the rows: first what holds for all of them."""
    if not rows:
        yield Notice(Code.NO_FLOODS)
    physics = record.water.in_hindsight.physics
    if rows and rows[0].refusal and not physics.balanced:
        yield rows[0].refusal
    every = [notice for row in rows for notice in row.notices]
    yield from dict.fromkeys(notice for notice in every if notice.code in _OF_THE_DAM)
    for row in rows:
        for notice in row.notices:
            if notice.code in _OF_ONE_FLOOD:
                yield Notice(Code.OF_FLOOD, day=row.flood.peak, notice=notice)
    for code, counted in _COUNTED.items():
        if count := sum(notice.code is code for notice in every):
            yield Notice(counted, count=count, total=len(rows))
    if physics.balanced:
        yield from physics.notices


def _readings_in(floods: Sequence[Flood], record: Record) -> int:
    spans = [(hours_of(flood.start), hours_of(flood.end) + DAY) for flood in floods]
    return int(np.diff(record.history.row_at(np.array(spans))).sum())


def _shared_out(
    adviser: Adviser, floods: Sequence[Flood], keeps_standing_order: bool
) -> Generator[FloodRow, None, None]:
    """The rows as they are finished. The advice is mostly Python, so threads would only take turns."""
    from joblib import Parallel, delayed  # unlike multiprocessing, it does not run the caller's script again

    workers = Parallel(
        min(CORES, _MOST_WORKERS),
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,
        idle_worker_timeout=1,
        initializer=_start_worker,
        initargs=(type(adviser), adviser.record.portable(), adviser.voter.model_name, adviser.voter.index_name),
    )
    longest_first = sorted(floods, key=lambda flood: flood.start - flood.end)
    warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning, "joblib")  # of the floods that a cancel leaves undone
    yield from workers(delayed(_workers_row)(flood, keeps_standing_order) for flood in longest_first)


def _start_worker(kind: type[Adviser], record: Record, model: str, index: str) -> None:
    global _workers_adviser
    _workers_adviser = kind(record, model, index)


def _workers_row(flood: Flood, keeps_standing_order: bool) -> FloodRow:
    return _row(_workers_adviser, flood, None, keeps_standing_order)


def _row(adviser: Adviser, flood: Flood, progress: Progress | None, keeps_standing_order: bool) -> FloodRow:
    record, story = adviser.record, FloodStory(adviser, flood.start, flood.end)
    laid = overlay(story, flood.peak, progress=progress, keeps_standing_order=keeps_standing_order)
    span, whole = laid.flood or story, figures_of(story, story.happened)
    figures = {course.plan: figures_of(span, course) for course in (span.happened, *laid.courses)}
    notices = [*story.slips, *laid.notices, *(notice for course in laid.courses for notice in course.notices)]
    advised, real = figures.get(Plan.FOLLOW), figures[Plan.HAPPENED]
    if advised and advised.days_above.get(Stage.DANGER) and advised.peak_level > real.peak_level + SAME:
        danger = record.settings.danger_level
        notices.append(
            Notice(Code.ADVICE_PASSES_DANGER, level=advised.peak_level, danger=danger, real=whole.peak_level)
        )
    refusal = laid.notices[-1] if len(figures) < len(PLANS) else None
    return FloodRow(flood, whole, figures, refusal, tuple(dict.fromkeys(notices)))


def _total(rows: Sequence[FloodRow], plan: Plan) -> Total:
    figures, real = ([row.figures[side] for row in rows] for side in (plan, Plan.HAPPENED))
    peaks, real_peaks = (np.array([each.peak_outflow for each in side]) for side in (figures, real))
    kept = np.array([own.water_kept - its.water_kept for own, its in zip(figures, real, strict=True)])
    days_above = np.array([each.days_above.get(Stage.DANGER, np.nan) for each in figures])
    return Total(
        floods=len(figures),
        in_part=sum(row.part is not None for row in rows),
        highest_level=max(each.peak_level for each in figures),
        above_danger=float(np.sign(days_above).sum()),
        caught=sum(each.days_caught > 0 and not each.days_above[Stage.DANGER] for each in figures),
        peak_outflow_share=float(peaks.sum() / real_peaks.sum()) if real_peaks.any() else np.nan,
        lower_peaks=int((peaks < (1 - _SAME_PEAK) * real_peaks).sum()),
        higher_peaks=int((peaks > (1 + _SAME_PEAK) * real_peaks).sum()),
        more_water_kept=float(kept.mean()),
    )
