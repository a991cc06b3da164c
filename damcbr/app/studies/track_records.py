"""The advice's track record: every flood of a dam under what was done, the advice and hindsight."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.app.output import exports, reports
from damcbr.app.output.output_kinds import Picture
from damcbr.app.studies.plan_results import PlanResult
from damcbr.app.studies.reviews import PART_KEY, PLAN_KEYS
from damcbr.dam.precedents.voter import Progress
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.policies import POLICIES
from damcbr.dam.studies.track_record import FloodRow, flood_rows, notices_of, totals
from damcbr.notices import Notice
from damcbr.present.output.document import Document
from damcbr.present.studies import track_record as wording
from damcbr.present.studies.flood_report import track_record_blocks
from damcbr.present.studies.labels import FLOODS_LABEL
from damcbr.present.text.language import N_, _, in_english
from damcbr.present.text.sentences import texts_of
from damcbr.present.text.tables import Table, plain

if TYPE_CHECKING:
    from damcbr.present.plots.drawing import Chart

_FIGURES = ("peak_level", "peak_outflow", "water_kept")
_DATES = ("flood", "start", "end", "part_start", "part_end")
_KEYS = (PLAN_KEYS[Plan.HAPPENED], PART_KEY, *(PLAN_KEYS[plan] for plan in POLICIES))
_AMOUNTS = [f"{name}_{key}" for name in _FIGURES for key in _KEYS]
_COLUMNS = [*_DATES, *_AMOUNTS, "reason", "days_caught"]


@dataclass(frozen=True, eq=False, repr=False)
class TrackRecord(PlanResult):
    """Every flood under each policy, with an attribute for each key of its JSON."""

    rows: Sequence[FloodRow]

    scenario = FLOODS_LABEL
    title = N_("Scenario: every flood on record")

    @property
    def floods(self) -> pd.DataFrame:
        """The floods by the day of their peak, newest first. `reason` says why one could not be replayed."""
        floods = pd.DataFrame(map(self._flood_row, self.rows), columns=_COLUMNS)
        return floods.astype(dict.fromkeys(_DATES, "datetime64[us]")).set_index("flood")

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each plan, over the floods that were replayed."""
        rows = self._summary_rows()
        return pd.DataFrame(rows).set_index("plan") if rows else pd.DataFrame()

    def flood_table(self) -> Table:
        return wording.flood_table(self.rows, self.dam.units, self._labels())

    def summary_table(self) -> Table:
        return wording.summary_table(totals(self.rows), self.dam.units, self._labels())

    def columns_line(self) -> str:
        return wording.columns_line(self.dam.record, self.dam.units)

    @in_english()
    def as_json(self) -> dict[str, Any]:
        floods = [self._flood_row(row) | {"warnings": self._texts(row.notices)} for row in self.rows]
        parts = {"scenario": self.scenario, "floods": floods, "summary": self._summary_rows()}
        return plain(parts) | {"warnings": self.warnings, "notices": self.notices}

    def chart(self) -> "Chart":
        from damcbr.present.plots.drawing import Chart  # loads matplotlib
        from damcbr.present.plots.track_record import draw_track_record

        return Chart(_(self.title), partial(draw_track_record, rows=self.rows, record=self.dam.record), self._caption())

    def save(self, path: "str | os.PathLike[str]") -> list[Notice]:
        """Write a report if the name ends in .pdf, and else `floods` as CSV. Returns notices about the file."""
        if (path := Path(path)).suffix.lower() != ".pdf":
            with in_english():
                table = self.floods.round(dict.fromkeys(_AMOUNTS, 6)).reset_index().assign(**self._labels())
            exports.save_table(table, path, self.dam.path)
            return []
        tables = self.summary_table(), self.flood_table()
        blocks = track_record_blocks(*tables, self.columns_line(), self.warnings, self.chart())
        document = Document(self.dam.name, _("Every flood on record"), blocks, reports.footer(), stamp=_(self.scenario))
        reports.save_report(document, path, Picture.TRACK_RECORD, self.dam.path)
        return reports.notices_about(document)

    def _flood_row(self, row: FloodRow) -> dict[str, Any]:
        plans = row.whole, row.part, *map(row.figures.get, POLICIES)
        figures = [getattr(plan, name, float("nan")) for name in _FIGURES for plan in plans]
        part = (row.part.start, row.part.end) if row.part else (None, None)
        reason = row.refusal and self._texts([row.refusal])[0]
        caught = getattr(row.figures.get(Plan.FOLLOW), "days_caught", float("nan"))
        values = [row.flood.peak, row.whole.start, row.whole.end, *part, *figures, reason, caught]
        return dict(zip(_COLUMNS, values, strict=True))

    def _texts(self, notices: Sequence[Notice]) -> list[str]:
        return texts_of(notices, self.dam.units)

    def _summary_rows(self) -> list[dict[str, Any]]:
        return [{"plan": PLAN_KEYS[plan], **asdict(total)} for plan, total in totals(self.rows).items()]

    def _outline(self) -> tuple[list[str], list[Table]]:
        tables = [table for table in (self.flood_table(), self.summary_table()) if not table.values.empty]
        return [self.scenario, f"{self.dam.name}: {self.columns_line()}"], tables

    def _notices_by_plan(self) -> dict[str, list[Notice]]:
        return {"": list(notices_of(self.dam.record, self.rows))}


def track_record(dam: DamState, progress: Progress | None = None) -> TrackRecord:
    return TrackRecord(dam, flood_rows(dam.adviser(), progress))
