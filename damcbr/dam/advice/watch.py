"""The watch: "more gates may be needed", raised as often as 5% false alarms allow."""

from dataclasses import dataclass

import numpy as np

from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.retrieve import fitted_on

FALSE_ALARMS = 0.05
_MOST_TRIAL_DAYS = 1825
_FEWEST_QUIET_DAYS = 20  # with fewer, 5% is less than a day


@dataclass(frozen=True)
class Threshold:
    share: float
    rises: int  # days of the trial on which more gates were opened
    caught: int

    @property
    def hit_rate(self) -> float | None:
        return self.caught / self.rises if self.rises else None


def calibrate(adviser: Adviser, cases: int) -> Threshold | None:
    """Try the latest of these cases, each advised from those before it under a fit that has seen none of them."""
    start = int(fitted_on(np.array([max(cases // 3, cases - _MOST_TRIAL_DAYS)]))[0])
    if cases - start < _FEWEST_QUIET_DAYS:
        return None
    tried = np.arange(max(start, cases - _MOST_TRIAL_DAYS), cases)
    targets = adviser.cases.iloc[tried]
    neighbours = adviser.case_base(start, cases).retrieve(targets, tried)
    more = adviser.conclude(adviser.case_rows[tried], targets, neighbours).share_for_more
    rose = (targets.gates > targets.gates_before).to_numpy()
    quiet = more[~rose & ~np.isnan(more)]
    if len(quiet) < _FEWEST_QUIET_DAYS:
        return None
    share = float(np.quantile(quiet, 1 - FALSE_ALARMS, method="higher"))
    return Threshold(share, int(rose.sum()), int((more[rose] > share).sum()))
