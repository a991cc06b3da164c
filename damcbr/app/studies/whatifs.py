"""The results of what-if."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from damcbr.app.output import reports
from damcbr.app.output.output_kinds import Picture
from damcbr.app.studies.plan_results import PlanResult
from damcbr.dam.studies.plan_outlook import PlanOutlook
from damcbr.dam.studies.scenario import Scenario
from damcbr.dam.studies.storm import Storm
from damcbr.notices import Notice
from damcbr.present.output.document import Block, Bullets, Document, Grid, Heading, Paragraph, Plot
from damcbr.present.studies import scenarios as wording
from damcbr.present.studies.labels import SCENARIO_LABEL
from damcbr.present.text.language import _, in_english
from damcbr.present.text.tables import Table, by_date, plain

if TYPE_CHECKING:
    from damcbr.present.plots.drawing import Chart


@dataclass(frozen=True, eq=False, repr=False)
class Trials(PlanResult):
    """Outcomes side by side, by name."""

    outcomes: dict[str, PlanOutlook]
    storms: dict[str, Scenario]  # by the same names
    futures: Storm | None = None  # where they all share them

    scenario = SCENARIO_LABEL

    @property
    def title(self) -> str:
        storm = self._shared
        return wording.storm_title(storm, self.dam.units) if storm else _("Saved scenarios")

    @property
    def _shared(self) -> Scenario | None:
        """The scenario, if all the outcomes are of one."""
        first, *others = self.storms.values()
        return first if all(other is first for other in others) else None

    def plan_table(self) -> Table:
        return wording.plan_table(self.outcomes, self.dam.settings, self._labels())

    def storm_table(self) -> Table:
        return wording.storm_table(self.storms, self.outcomes, self.dam.units)

    @in_english()
    def step_table(self, *, by_day: bool = False) -> Table:
        return wording.step_table(self.outcomes, self.dam.settings, self._labels(), by_day=by_day)

    @in_english()
    def as_json(self) -> dict[str, Any]:
        return {name: plain(wording.outcome_days(each, self.dam.settings)) for name, each in self.outcomes.items()}

    def chart(self) -> "Chart":
        from damcbr.present.plots.drawing import Chart  # loads matplotlib
        from damcbr.present.plots.scenario import draw_storm

        fails_after = self._shared.gate_fails_after if self._shared else None
        draw = partial(draw_storm, record=self.dam.record, outcomes=self.outcomes, gate_fails_after=fails_after)
        return Chart(_("Scenario: {storm}").format(storm=self.title), draw, self._caption())

    def save_report(self, skill: str, path: Path) -> None:
        """Write the PDF. `skill` says how well the outlook has done at this dam."""
        blocks: list[Block] = [
            Bullets(self.warnings),
            Plot(self.chart(), 380),
            Heading(_("Plans")),
            Grid.of(self.plan_table()),
            Paragraph(skill),
            Heading(_("The storm")),
            Grid.of(self.storm_table()),
        ]
        document = Document(self.dam.name, self.title, blocks, reports.footer(), stamp=_(SCENARIO_LABEL))
        reports.save_report(document, path, Picture.SCENARIO_REPORT, self.dam.path)

    def _outline(self) -> tuple[list[str], list[Table]]:
        tables = [self.step_table(by_day=True), self.plan_table()]
        return [SCENARIO_LABEL, wording.heading(self.dam.name, self.title)], tables

    def _notices_by_plan(self) -> dict[str, tuple[Notice, ...]]:
        return {name: outcome.notices for name, outcome in self.outcomes.items()}


class WhatIf(Trials):
    """One plan. Has an attribute for each key of its JSON."""

    @property
    def plan(self) -> str:
        return next(iter(self.outcomes))

    @property
    def days(self) -> pd.DataFrame:
        return by_date(wording.outcome_days(self._outcome, self.dam.settings)).astype({"gates": "Int64"})

    @property
    def steps(self) -> pd.DataFrame:
        """The columns of `days` for each of the record's own steps, by the `time` at which it ends."""
        return pd.DataFrame(wording.outcome_steps(self._outcome, self.dam.settings)).astype({"gates": "Int64"})

    @property
    def stages(self) -> pd.DataFrame:
        """For each stage that is set, the chance of passing it, and by when that is likely and possible."""
        return pd.DataFrame(wording.outcome_stages(self._outcome, self.dam.settings))

    @property
    def shortfall(self) -> float | None:
        """The metres by which the level to keep under is missed: 0 if it is held, and None if none was given."""
        return self._outcome.shortfall

    @property
    def _outcome(self) -> PlanOutlook:
        return self.outcomes[self.plan]

    @in_english()
    def as_json(self) -> dict[str, Any]:
        return {
            "scenario": self.scenario,
            "plan": self.plan,
            "days": super().as_json()[self.plan],
            "steps": plain(wording.outcome_steps(self._outcome, self.dam.settings)),
            "stages": plain(wording.outcome_stages(self._outcome, self.dam.settings)),
            "shortfall": plain(self.shortfall),
            "warnings": self.warnings,
            "notices": self.notices,
        }
