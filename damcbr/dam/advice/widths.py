"""A gate may be raised a little or a lot. The worth of some gates is the number of usual ones that pass as much."""

import numpy as np

from damcbr.dam.advice.adviser import Judgement
from damcbr.dam.operations.amounts import Amounts
from damcbr.dam.rating import Rating

_CLEARLY_WIDER = 1.05


def worth_of(judgement: Judgement, counts: np.ndarray) -> np.ndarray:
    """For the judgement's one day. More gates never pass less than those that are open now, nor fewer more."""
    open_now, worth = judgement.revision.open_now[0], judgement.worth_now[0]
    if not abs(worth - open_now) > 0:
        return counts
    more, fewer = counts + max(worth - open_now, 0), counts * min(worth / open_now, 1)
    return np.select([counts > open_now, counts < open_now], [more, fewer], worth)


def advised_worth(judgement: Judgement, rating: Rating, at: int) -> float:
    """More than the worth of the advised gates, where the water needs them raised further than they are."""
    holding, revision = judgement.holding, judgement.revision
    release, worth = revision.release[0], worth_of(judgement, revision.release)[0]
    if holding.by_flow or not holding.decided or not release > 0:
        return worth
    widest = release
    if release == holding.settings.gates_in_service:  # there is no other gate to open
        past = holding.water.series[: at + 1]
        highest_lift = np.fmax.reduce(past.gate_opening / np.where(past.gates > 0, past.gates, np.nan))
        if highest_lift > 0:
            widest = np.fmax(release, rating.gates(rating.outflow(Amounts(opening=highest_lift * release))))
    wanted = np.minimum(revision.needed[0], widest)
    return wanted if wanted > _CLEARLY_WIDER * worth else worth
