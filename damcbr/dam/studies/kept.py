"""The dam's kept forecasts, as scenarios."""

import numpy as np

from damcbr.dam.history.forecasts import MAX_DAYS
from damcbr.dam.history.history import DAY, moment_at
from damcbr.dam.studies.scenario import Scenario
from damcbr.dam.studies.start import Start


def kept_scenarios(start: Start) -> list[Scenario]:
    """The forecasts that are known at the start and not yet dropped, the inflow's first."""
    kept, found = start.record.water.kept(start.is_timed), []
    for quantity in ("inflow", "rain") if start.physics.balanced else ("rain",):
        members = kept.expected(quantity, np.array([start.hours]), start.asked, start.edges(MAX_DAYS * DAY))[0]
        members = members[:, np.logical_and.accumulate(np.isfinite(members).all(axis=0))]
        if members.size:
            issues = kept.issue_times(quantity)
            issued = moment_at(issues[issues <= start.asked].max()).date()
            found.append(
                Scenario.of(start.until.date(), quantity, members, start.step, is_forecast=True, issued=issued)
            )
    return found
