"""Protocols, metrics and timing; one result object for all views."""

WALK_FORWARD = "walk-forward"
PROTOCOLS = (WALK_FORWARD, "holdout", "kfold", "loo")
