"""Arrays in, neighbours and votes out. Knows no dam, file or window."""

from damcbr.cbr.buckets import CHANGE_BUCKETS, RAIN_BUCKETS, BucketLimits, bucket_of
from damcbr.cbr.registry import DEFAULT_INDEX, INDEX_NAMES, index_class, make_index

__all__ = [
    "CHANGE_BUCKETS",
    "DEFAULT_INDEX",
    "INDEX_NAMES",
    "RAIN_BUCKETS",
    "BucketLimits",
    "bucket_of",
    "index_class",
    "make_index",
]
