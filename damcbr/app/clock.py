"""The computer's time. Call it as `clock.now()`, so that a test can set it."""

from datetime import datetime


def now() -> datetime:
    return datetime.now()


def same_hour(one: datetime, other: datetime) -> bool:
    return (one.date(), one.hour) == (other.date(), other.hour)
