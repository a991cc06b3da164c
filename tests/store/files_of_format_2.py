"""The files that damcbr 0.2 imported, in this order, into version_2.damcbr and version_2_hours.damcbr."""

from datetime import datetime, timedelta

_HEAD = "date,level,rain,gates,inflow\n"


def _days(first, last, clock=""):
    rows = (f"2020-03-{day:02}{clock},{29 + day / 100:.2f},{day % 4},0,{10 + day}\n" for day in range(first, last + 1))
    return _HEAD + "".join(rows)


def _hours(hours, head=_HEAD, rest=",1,0,50"):
    start = datetime(2020, 3, 4)
    return head + "".join(f"{start + timedelta(hours=hour)},{29 + hour / 100:.2f}{rest}\n" for hour in hours)


DAILY = {
    "days.csv": _days(1, 15),
    "stamped.csv": _days(16, 21, " 00:00:00"),
    "stamped_and_grown.csv": _days(16, 22, " 00:00:00"),
}
HOURLY = {
    "days.csv": _days(1, 4),
    "logger.csv": _hours([*range(47), *range(48, 72)]),  # the row before one midnight is missing
    "one_level.csv": _hours([72], "date,level\n", ""),
}
