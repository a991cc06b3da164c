"""A flood that is played for practice, in words and tables."""

from collections.abc import Mapping

import numpy as np

from damcbr.dam.history.history import DAY, moment_at
from damcbr.dam.settings import Stage
from damcbr.dam.studies.inquiry import FloodFigures
from damcbr.dam.studies.loop import LivedStep
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.story import FloodStory
from damcbr.present.shift.moves import when_text
from damcbr.present.studies.inquiry import CAUGHT_NAME, SHORT_NAMES, caught_text, names_of_peaks
from damcbr.present.text.formats import Units, rounded_flow
from damcbr.present.text.language import N_, _, own_digits
from damcbr.present.text.tables import Table, exported_in_english
from damcbr.quantities import LEVEL, OUTFLOW

PRACTICE_LABEL = N_("PRACTICE on a past flood. This is not advice for now, and nothing is recorded.")
_PLANS = (Plan.OWN, Plan.HAPPENED, Plan.FOLLOW, Plan.HINDSIGHT)
_SHORT_OF = 0.98  # of the release that was set


def last_step_line(step: LivedStep, is_timed: bool, units: Units) -> str:
    """What was released up to the last reading, and whether that fell short of what was set."""
    line = _("Since {when}, {flow} went out.")
    if step.outflow < _SHORT_OF * step.wanted:
        line = _("Since {when}, only {flow} could go out, of the {wanted} that was set.")
    elif step.is_caught:
        line = _("Since {when}, {flow} went out, as {wanted} did not hold the danger level.")
    start = moment_at(step.hours)
    when = when_text(start if is_timed else start.date())
    return line.format(when=when, flow=units.flow(step.outflow), wanted=units.flow(step.wanted))


@exported_in_english
def result_table(
    by_plan: Mapping[Plan, FloodFigures], story: FloodStory, units: Units, labels: dict[str, str]
) -> Table:
    """A column for each plan, the user's first."""
    outflow = names_of_peaks(story.physics)[1]
    titles = [units.title(OUTFLOW, outflow), units.title(LEVEL, _("Peak level")), units.title(LEVEL, _("Last level"))]
    if story.record.settings.danger_level is not None:
        titles.append(_("Above danger (h)"))
    cells = {plan: _cells(by_plan[plan], units) for plan in _PLANS}
    if any(figures.days_caught for figures in by_plan.values()):
        titles.append(_(CAUGHT_NAME))
        cells = {plan: [*texts, caught_text(by_plan[plan])] for plan, texts in cells.items()}
    columns = {_(SHORT_NAMES[plan]): (texts, "{}") for plan, texts in cells.items()}
    return Table.of({_("Figure"): titles} | columns, labels=labels)


def _cells(figures: FloodFigures, units: Units) -> list[str]:
    levels = units.shown_level(np.array([figures.peak_level, figures.last_level]))
    cells = [f"{rounded_flow(figures.peak_outflow):,g}", *(f"{level:.2f}" for level in levels)]
    if (days := figures.days_above.get(Stage.DANGER)) is not None:
        cells.append("<1" if 0 < DAY * days < 1 else f"{DAY * days:.0f}")
    return [own_digits(cell) for cell in cells]
