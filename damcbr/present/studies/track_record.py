"""Every flood on record, in tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from damcbr.dam.record import Record
from damcbr.dam.studies.inquiry import FloodFigures
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.track_record import PLANS, FloodRow, Total
from damcbr.notices import Code
from damcbr.present.studies.inquiry import SHORT_NAMES, dates_text, names_of_peaks, volume_format
from damcbr.present.text.formats import Units
from damcbr.present.text.language import N_, _
from damcbr.present.text.tables import Table, exported_in_english
from damcbr.quantities import LEVEL, OUTFLOW

# The first that holds is shown. The warnings say it in full.
_NOTES = {
    Code.GAP_AT_PEAK: N_("not replayed: gap at the peak"),
    Code.ADVICE_NEEDS_GATES: N_("no advice: gate flow unknown"),
    Code.ADVICE_PASSES_DANGER: N_("advice passes danger"),
    Code.CAUGHT_AT_DANGER: N_("had to open at danger"),
    Code.PEAK_LEFT_OUT: N_("misses the peak"),
    Code.LEVEL_IS_A_SLIP: N_("a mistyped level is left out"),
}


def of_whole_flood(row: FloodRow) -> dict[Plan, FloodFigures]:
    return {Plan.HAPPENED: row.whole} if row.part else row.figures


def values_of(lines: Sequence[Mapping[Plan, FloodFigures]], plan: Plan, figure: str) -> np.ndarray:
    """One figure of a plan in each line, or NaN where a line lacks the plan."""
    return np.array([getattr(line.get(plan), figure, np.nan) for line in lines], float)


def columns_line(record: Record, units: Units) -> str:
    outflow = names_of_peaks(record.water.in_hindsight.physics)[1].lower()
    over = _("between two readings") if record.history.is_timed.any() else _("over 24 hours")
    line = _("Peak level ({unit}), {outflow} (m³/s, {over}) and water kept (hm³) in each flood")
    return line.format(unit=units.level_unit, outflow=outflow, over=over)


@exported_in_english
def flood_table(rows: Sequence[FloodRow], units: Units, labels: dict[str, str]) -> Table:
    """A flood that was replayed in part has a second line, for those days."""
    floods, lines, notes = [], [], []
    for row in rows:
        floods += [row.flood.peak] * (2 if row.part else 1)
        lines += [of_whole_flood(row), row.figures] if row.part else [row.figures]
        notes += [_("whole"), _note(row) or _("part")] if row.part else [_note(row)]
    columns: dict[str, object] = {_("Flood"): floods, _("Dates"): [dates_text(line[Plan.HAPPENED]) for line in lines]}
    is_large = (values_of(lines, Plan.HAPPENED, "peak_outflow") >= 100).any()
    volume = volume_format(values_of(lines, Plan.HAPPENED, "water_kept"))
    for plan in PLANS:
        columns[units.title(LEVEL, _(SHORT_NAMES[plan]))] = units.column(LEVEL, values_of(lines, plan, "peak_level"))
    for plan in PLANS:
        peaks = values_of(lines, plan, "peak_outflow")
        columns[units.title(OUTFLOW, _(SHORT_NAMES[plan]))] = (peaks, "{:,.0f}" if is_large else "{:.1f}")
    for plan in PLANS:
        columns[f"{_(SHORT_NAMES[plan])} (hm³)"] = (values_of(lines, plan, "water_kept"), volume)
    return Table.of(columns | {_("Note"): notes}, labels=labels).without_blank_columns()


@exported_in_english
def summary_table(totals: Mapping[Plan, Total], units: Units, labels: dict[str, str]) -> Table:
    def column(name: str) -> np.ndarray:
        return np.array([getattr(total, name) for total in totals.values()], float)

    def unless_none(name: str) -> np.ndarray:
        return np.where(column(name), column(name), np.nan)

    kept = column("more_water_kept")
    columns = {
        _("Release"): [_(SHORT_NAMES[plan]) for plan in totals],
        _("Floods"): (column("floods"), "{:.0f}"),
        _("Of them in part"): (unless_none("in_part"), "{:.0f}"),
        _("Above danger"): (column("above_danger"), "{:.0f}"),
        _("Held only by opening at danger"): (unless_none("caught"), "{:.0f}"),
        units.title(LEVEL, _("Highest level")): units.column(LEVEL, column("highest_level")),
        _("Peak outflow (% of done)"): (column("peak_outflow_share"), "{:.0%}"),
        _("Lower peaks"): (column("lower_peaks"), "{:.0f}"),
        _("Higher peaks"): (column("higher_peaks"), "{:.0f}"),
        _("Mean extra water kept (hm³)"): (kept, volume_format(kept)),
    }
    return Table.of(columns, labels=labels).without_blank_columns()


def _note(row: FloodRow) -> str:
    codes = {notice.code for notice in row.notices}
    return next(
        (_(note) for code, note in _NOTES.items() if code in codes),
        _("not replayed: physics unknown") if row.refusal else "",
    )
