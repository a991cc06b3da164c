"""Protocols, metrics and timing; one result object for all views."""

from enum import StrEnum

WALK_FORWARD, HOLDOUT, LEAVE_ONE_OUT = "walk-forward", "holdout", "loo"
PROTOCOLS = (WALK_FORWARD, HOLDOUT, "kfold", LEAVE_ONE_OUT)
PEERS = ("forest", "boosting")
PAPERS = ("hashing", "dhs")
BASELINE = "baseline"
LEAD_HOURS = 12  # over which the inflow of an hourly case is foreseen


class Sweep(StrEnum):
    """What can be varied while all else stays as it is."""

    PARTITION = "partition"  # the training share; always hold-out
    K = "k"
    RAIN_LAGS = "rain-lags"
    INTERVALS = "intervals"
    BUCKET_LIMITS = "bucket-limits"  # multiples of the dam's, or the paper's
    SIZE = "size"  # the share of the cases in the index; retrieval only
