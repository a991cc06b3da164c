"""Where a dam has experience: how full the hash buckets are, and the D-HS matrix, as they stood on one day."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from damcbr.cbr import CHANGE_BUCKETS, RAIN_BUCKETS, BucketLimits, bucket_of
from damcbr.dam.precedents.cases import hash_keys
from damcbr.dam.precedents.columns import columns_of
from damcbr.dam.precedents.retrieve import fitted_on
from damcbr.dam.precedents.voter import Voter
from damcbr.errors import InputError


@dataclass(frozen=True, eq=False)
class Coverage:
    limits: BucketLimits
    buckets: np.ndarray  # cases in each (rain, ΔWL) bucket; the last row and column are for an unknown key
    own_bucket: tuple[int, int]
    attributes: tuple[str, ...]
    matrix: np.ndarray  # cases in each (attribute, interval)
    own_intervals: np.ndarray  # -1 where the day lacks the attribute
    same_pattern: int


def buckets_of(keys: np.ndarray, limits: BucketLimits) -> tuple[np.ndarray, np.ndarray]:
    return bucket_of(keys[:, 0], limits.rain), bucket_of(keys[:, 1], limits.change)


def coverage_on(voter: Voter, day: date) -> Coverage:
    from damcbr.cbr.intervals import interval_numbers  # loads numba

    at, settings = voter.record.position(day), voter.record.settings
    count = voter.cases_before(np.array([at]))
    if not count[0]:
        raise InputError("There are no cases before this day. A case needs a day's level and gates.")
    base, target = voter.case_base(int(fitted_on(count)[0])), columns_of(voter.windows.iloc[[at]])
    limits = base.bucket_limits
    buckets = np.zeros((len(RAIN_BUCKETS) + 1, len(CHANGE_BUCKETS) + 1), int)
    np.add.at(buckets, buckets_of(base.keys[: count[0]], limits), 1)
    rain, change = (int(places[0]) for places in buckets_of(hash_keys(target), limits))

    vectors, own = base.vectors[: count[0], base.usual], base.fit.vectors(target)[:, base.usual]
    whole = ~np.isnan(vectors).any(axis=1)
    learned = vectors[: base.learn_from][whole[: base.learn_from]]
    if not learned.size:
        raise InputError("No earlier day has all the readings that this model compares.")
    numbers = interval_numbers(learned, np.vstack([vectors[whole], np.nan_to_num(own)]), settings.intervals)
    cases, own_intervals = numbers[:-1], np.where(np.isnan(own[0]), -1, numbers[-1])
    matrix = np.array([np.bincount(column, minlength=settings.intervals) for column in cases.T])
    same = int(((cases == own_intervals) | (own_intervals < 0)).all(axis=1).sum())
    attributes = tuple(np.array(base.fit.attributes)[base.usual].tolist())
    return Coverage(limits, buckets, (rain, change), attributes, matrix, own_intervals, same)
