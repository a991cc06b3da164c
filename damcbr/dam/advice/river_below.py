"""What the gauge below leaves for the release, what it will read, and what must be said of it."""

from collections.abc import Iterator

import numpy as np

from damcbr.dam.advice.outlook import Outlook
from damcbr.dam.advice.survey import Survey
from damcbr.dam.arrays import latest
from damcbr.dam.water import Period
from damcbr.notices import Code, Notice
from damcbr.quantities import DOWNSTREAM_FLOW, DOWNSTREAM_LEVEL

_LARGEST_RISE = 30.0  # m; a limit further than this from a river's level is of another gauge, or is a flow


def harmless_release(survey: Survey, limit: float | None) -> np.ndarray:
    """For each row, the m³/s that keep the gauge under its limit when they get there; NaN if that is unknown.

    It reckons with a wet future, as water that was held back for nothing can be released later.
    """
    period, state, held = survey.period, survey.state, survey.held
    if limit is None or (river := period.fit.river) is None:
        return np.full(len(state.row), np.nan)
    release = river.harmless_release(period.river_record, state.basis, held.edges, held.inflow_high, state.step, limit)
    return np.where(_is_far(survey, limit), np.nan, release)


def gauge_outlook(period: Period, row: int, outlook: Outlook) -> np.ndarray | None:
    """The gauge at each edge under this outlook's middle flows, in m or m³/s; None with no gauge."""
    if (river := period.fit.river) is None:
        return None
    return river.outlook(period.river_record, row, outlook.edges, outlook.outflow, outlook.inflow)


def river_notices(survey: Survey, limit: float | None, outflow: float, *, is_held_back: bool) -> Iterator[Notice]:
    """What to say of the river at the one moment of a survey."""
    river = survey.period.fit.river
    if river and river.owes_little:
        yield Notice(Code.RIVER_OWES_LITTLE)
    if limit is None:
        return
    harmless = float(harmless_release(survey, limit)[0])
    gauge = {"limit": limit, "quantity": (DOWNSTREAM_LEVEL if river and river.reach.is_level else DOWNSTREAM_FLOW).name}
    if river and _is_far(survey, limit)[0]:
        yield Notice(Code.RIVER_LIMIT_FAR, **gauge)
    elif np.isnan(harmless + outflow):
        yield Notice(Code.RIVER_LIMIT_IDLE)
    elif is_held_back:
        yield Notice(Code.HELD_FOR_RIVER, **gauge)
    elif outflow > harmless:
        yield Notice(Code.OVER_RIVER_LIMIT, harmless=harmless, **gauge)


def _is_far(survey: Survey, limit: float) -> np.ndarray:
    period, rows = survey.period, survey.state.basis
    if period.fit.river and period.fit.river.reach.is_level:
        return np.abs(latest(period.river_record.gauge)[rows] - limit) > _LARGEST_RISE
    return np.full(len(rows), limit <= 0)
