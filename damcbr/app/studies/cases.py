"""Look through the cases."""

from datetime import date
from enum import Enum, auto

from damcbr.app.dam import Dam
from damcbr.cbr import BucketLimits
from damcbr.dam.precedents.coverage import Coverage, coverage_on
from damcbr.present.studies.cases import case_table
from damcbr.present.text.tables import Table


class CaseFilter(Enum):
    ALL = auto()
    OPEN = auto()
    CHANGED = auto()
    RAISED = auto()
    LEFT_OUT = auto()


def coverage(dam: Dam, day: date, model: str) -> Coverage:
    return coverage_on(dam.adviser(model).voter, day)


def cases(dam: Dam, model: str, limits: BucketLimits, show: CaseFilter = CaseFilter.ALL, text: str = "") -> Table:
    """The cases and the days left out, newest first. Each word of `text` must be in the date or a bucket's name."""
    voter = dam.adviser(model).voter
    windows = voter.windows.assign(left_out=dam.record.marks(dam.record.left_out))
    before, done = (windows.held, windows.release) if dam.by_flow else (windows.gates_before, dam.record.days.gates)
    windows = windows.assign(before=before, done=done)
    days = windows[voter.model.is_case(voter.windows) | windows.left_out].iloc[::-1]
    step = days.done - days.before
    masks = {
        CaseFilter.ALL: days.index.notna(),
        CaseFilter.OPEN: days.done > 0,
        CaseFilter.CHANGED: step.abs() > days.margin,
        CaseFilter.RAISED: step > days.margin,
        CaseFilter.LEFT_OUT: days.left_out,
    }
    return case_table(days[masks[show]], limits, dam.record, dam.name, text)
