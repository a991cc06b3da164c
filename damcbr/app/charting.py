"""The dam's charts, to show or to save."""

from datetime import date
from functools import partial
from pathlib import Path

import pandas as pd

from damcbr.app.exporting import result_file
from damcbr.app.opening import Dam
from damcbr.app.reviewing import Review
from damcbr.dam.advice.advice import Advice
from damcbr.dam.advice.coverage import Coverage
from damcbr.dam.advice.variation import VariedDay
from damcbr.dam.scenarios.floods import Flood
from damcbr.dam.scenarios.scenario import SCENARIO_LABEL
from damcbr.dam.units import day_text
from damcbr.errors import InputError
from damcbr.present.plots import drawing
from damcbr.present.plots.drawing import FORMATS, Chart, Drawing, Point
from damcbr.present.plots.heat import draw_buckets, draw_matrix
from damcbr.present.plots.hydrograph import draw_hydrograph
from damcbr.present.plots.scenario import draw_decision_map, draw_storm

__all__ = ["FORMATS", "Chart", "Drawing", "Point"]
RECENT_DAYS = 30


def save_chart(chart: Chart, path: Path) -> None:
    drawing_format = checked_format(path.suffix)
    with result_file(path) as draft:
        drawing.save_chart(chart, draft, drawing_format)


def checked_format(name: str) -> str:
    if (plain := name.lower().lstrip(".")) not in FORMATS:
        raise InputError(f'A figure cannot be saved as "{name}". Choose from {", ".join(FORMATS)}.')
    return plain


def recent_chart(dam: Dam, advice: Advice) -> Chart:
    days = dam.record.days.loc[: pd.Timestamp(advice.date)].iloc[-RECENT_DAYS:]
    draw = partial(draw_hydrograph, days=days, settings=dam.settings, marked=advice.date, advised=advice.gates)
    return Chart(f"Up to {day_text(advice.date)}", draw, dam.name)


def record_chart(dam: Dam) -> Chart:
    return Chart("The whole record", partial(draw_hydrograph, days=dam.record.days, settings=dam.settings), dam.name)


def flood_chart(dam: Dam, flood: Flood, advice: Advice) -> Chart:
    days = dam.record.days.loc[pd.Timestamp(flood.start) : pd.Timestamp(flood.end)]
    draw = partial(draw_hydrograph, days=days, settings=dam.settings, marked=advice.date, advised=advice.gates)
    return Chart(f"Replay of the flood of {day_text(flood.peak)}", draw, dam.name)


def storm_chart(dam: Dam, review: Review) -> Chart:
    draw = partial(draw_storm, record=dam.record, outcomes=review.outcomes)
    return Chart(f"Scenario: {review.title}", draw, " ".join([f"{dam.name}.", *review.warnings]))


def map_chart(dam: Dam, day: date, varied: VariedDay) -> Chart:
    draw = partial(draw_decision_map, found=varied.decision_map(), settings=dam.settings)
    return Chart(f"Decision map for {day_text(day)}", draw, f"{dam.name}. {SCENARIO_LABEL}.")


def coverage_charts(dam: Dam, day: date, coverage: Coverage) -> tuple[Chart, Chart]:
    caption = f"{dam.name}, cases before {day_text(day)}"
    return (
        Chart("Hash buckets", partial(draw_buckets, coverage=coverage), caption),
        Chart("D-HS matrix", partial(draw_matrix, coverage=coverage), caption),
    )
