"""The watch: "more gates may be needed", raised as often as 5% false alarms allow."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.precedents.columns import rows_of
from damcbr.dam.precedents.retrieve import DailyCaseBase
from damcbr.dam.precedents.reuse import Tally, share_for_more

FALSE_ALARMS = 0.05
LEAST_SHARE = 0.05  # at a dam that seldom opens, 5% false alarms would be had at a share near zero
_MOST_TRIAL_DAYS = 1825
_FEWEST_QUIET_DAYS = 20  # with fewer, 5% is less than a day


@dataclass(frozen=True)
class Threshold:
    share: float
    rises: int  # days of the trial on which more was released
    caught: int

    @property
    def hit_rate(self) -> float | None:
        return self.caught / self.rises if self.rises else None


def calibrate(base: DailyCaseBase, tally: Tally, case_rows: np.ndarray) -> Threshold | None:
    """Try the fit on the latest of the cases that it has learned from."""
    if base.learn_from < _FEWEST_QUIET_DAYS:
        return None
    tried = slice(max(base.learn_from - _MOST_TRIAL_DAYS, 0), base.learn_from)
    targets = rows_of(base.cases, tried)
    releases, shares = base.shares(targets, np.arange(tried.start, tried.stop))
    more = share_for_more(targets, tally.settled(case_rows[tried], targets, releases), shares)
    rose = targets["release"] > targets["held"] + targets["margin"]
    quiet = more[~rose & ~np.isnan(more)]
    if len(quiet) < _FEWEST_QUIET_DAYS:
        return None
    share = max(float(np.quantile(quiet, 1 - FALSE_ALARMS, method="higher")), LEAST_SHARE)
    return Threshold(share, int(rose.sum()), int((more[rose] > share).sum()))
