"""Look through the readings and the cases."""

from datetime import date

import numpy as np
import pandas as pd

from damcbr.app.choices import DEFAULT_INDEX
from damcbr.app.correcting import history_of
from damcbr.app.opening import Dam
from damcbr.cbr import CHANGE_BUCKETS, RAIN_BUCKETS, BucketLimits
from damcbr.dam.advice.cases import hash_keys
from damcbr.dam.advice.coverage import Coverage, buckets_of, coverage_on
from damcbr.present.tables import Table
from damcbr.telemetry import FIELDS

__all__ = ["Coverage"]
KEPT = "kept"
PAPER_LIMITS = BucketLimits()
CASE_FILTERS = ("All days", "A gate was open", "The gates changed", "More gates were opened", "Left out")


def readings_table(dam: Dam) -> Table:
    """Newest first. A column that the dam does not record is left out."""
    days = dam.record.readings.days.iloc[::-1]
    notes = pd.Series("", days.index).mask(days.part_day > 0, "part of the day. ")
    flagged = pd.Series(
        {pd.Timestamp(f.day): f"{f.field} {f.verdict}. " for f in dam.record.readings.findings}, dtype=str
    )
    notes += flagged.reindex(days.index, fill_value="")
    return Table.of({"Date": days.index, **_value_columns(dam, days), "Notes": notes}, labels={"Dam": dam.name})


def findings_table(dam: Dam) -> Table:
    """The flagged values, then the checks that were overruled. Row labels are positions in that order."""
    rows: list[tuple] = [(f.day, f.field, f.value, f.verdict, f.reason) for f in dam.record.readings.findings]
    rows += [(day, name, "", KEPT, "the check was overruled") for day, name in sorted(dam.overruled)]
    table = pd.DataFrame(rows, columns=["Date", "Reading", "Value", "Verdict", "Reason"])
    return Table(table.sort_values("Date", ascending=False, kind="stable"))


def history_table(dam: Dam, day: date) -> Table:
    """Every value that the day has had. A cleared value shows as inf in the store, and as blank here."""
    rows = history_of(dam, day)
    cleared = np.isinf(rows[list(FIELDS)])
    notes = [
        "undone" if undone else ", ".join(f"{name} cleared" for name in cleared.columns[row])
        for undone, row in zip(rows.undone, cleared.to_numpy(), strict=True)
    ]
    columns = _value_columns(dam, rows[list(FIELDS)].mask(cleared))
    return Table.of(
        {"Stored": rows.time.str[:16].str.replace("T", " "), "Source": rows.source, **columns, "Notes": notes}
    )


def coverage(dam: Dam, day: date, model: str) -> Coverage:
    return coverage_on(dam.adviser(model, DEFAULT_INDEX), day)


def case_table(dam: Dam, model: str, limits: BucketLimits, show: str = CASE_FILTERS[0], text: str = "") -> Table:
    """The cases and the days left out, newest first. Each word of `text` must be in the date or a bucket's name."""
    adviser, units = dam.adviser(model, DEFAULT_INDEX), dam.units
    windows = adviser.windows.assign(gates=dam.record.days.gates, left_out=dam.record.marks(dam.record.left_out))
    days = windows[adviser.model.is_case(adviser.windows) | windows.left_out].iloc[::-1]
    step = days.gates - days.gates_before
    days = days[(days.index.notna(), days.gates > 0, step.abs() > 0, step > 0, days.left_out)[CASE_FILTERS.index(show)]]
    rain, change = buckets_of(hash_keys(days), limits)
    rain_format = f"{{:.{units.rain_decimals}f}}"
    table = Table.of(
        {
            "Date": days.index,
            f"Level ({units.level_unit})": (units.shown_level(days.level), "{:.2f}"),
            "ΔWL": (days.change, "{:+z.4f}"),
            **{
                f"R{lag} ({units.rain_unit})": (units.shown_rain(days[f"rain_{lag}"]), rain_format)
                for lag in range(1, dam.settings.rain_lags + 1)
            },
            "Gates before": (days.gates_before, "{:.0f}"),
            "Gates": (days.gates, "{:.0f}"),
            "Rain bucket": np.array([*RAIN_BUCKETS, "unknown"])[rain],
            "ΔWL bucket": np.array([*CHANGE_BUCKETS, "unknown"])[change],
            "Used": np.where(days.left_out, "left out", "yes"),
        },
        labels={"Dam": dam.name},
    )
    values = table.values
    for word in text.lower().split():
        searched = values["Date"].astype(str) + " " + values["Rain bucket"] + " " + values["ΔWL bucket"]
        values = values[searched.str.lower().str.contains(word, regex=False)]
    return Table(values, table.formats, labels=table.labels)


def _value_columns(dam: Dam, days: pd.DataFrame) -> dict[str, tuple[pd.Series, str]]:
    units = dam.units
    columns = {
        f"Level ({units.level_unit})": (units.shown_level(days.level), "{:.2f}"),
        f"Rain ({units.rain_unit})": (units.shown_rain(days.rain), f"{{:.{units.rain_decimals}f}}"),
        "Gates": (days.gates, "{:.0f}"),
        "Inflow (m³/s)": (days.inflow, "{:,.0f}"),
        f"Rule curve ({units.level_unit})": (units.shown_level(days.rule_curve), "{:.2f}"),
        f"Peak level ({units.level_unit})": (units.shown_level(days.peak_level), "{:.2f}"),
        "Peak gates": (days.peak_gates, "{:.0f}"),
    }
    return {title: column for title, column in columns.items() if column[0].notna().any()}
