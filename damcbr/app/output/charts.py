"""The dam's charts, to show or to save."""

from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from damcbr.app.dam_state import DamState
from damcbr.app.intake.observations import latest_forecasts
from damcbr.app.output.exports import picture_file
from damcbr.app.output.output_kinds import Picture
from damcbr.dam.advice.variation import VariedDay
from damcbr.dam.precedents.coverage import Coverage
from damcbr.errors import InputError
from damcbr.present.plots import drawing
from damcbr.present.plots.decision_map import draw_decision_map
from damcbr.present.plots.drawing import FORMATS, Chart
from damcbr.present.plots.heat import draw_buckets, draw_matrix
from damcbr.present.plots.hydrograph import draw_record
from damcbr.present.studies.labels import SCENARIO_LABEL
from damcbr.present.text.formats import day_text
from damcbr.present.text.language import _

_DAYS_BY_THE_HOUR = 30


def save_chart(chart: Chart, path: Path) -> None:
    drawing_format = checked_format(path.suffix)
    with picture_file(path, Picture.CHART) as draft:
        drawing.save_chart(chart, draft, drawing_format, Picture.CHART)


def checked_format(name: str) -> str:
    if (plain := name.lower().lstrip(".")) not in FORMATS:
        raise InputError(f'A figure cannot be saved as "{name}". Choose from {", ".join(FORMATS)}.')
    return plain


def record_chart(dam: DamState) -> Chart:
    forecasts = latest_forecasts(dam.record.readings.forecasts)
    draw = partial(draw_record, days=dam.record.days, forecasts=forecasts, settings=dam.settings)
    return Chart(_("The whole record"), draw, dam.name)


def map_chart(dam: DamState, day: date, varied: VariedDay) -> Chart:
    draw = partial(draw_decision_map, found=varied.decision_map(), settings=dam.settings)
    return Chart(_("Decision map for {day}").format(day=day_text(day)), draw, f"{dam.name}. {_(SCENARIO_LABEL)}.")


def coverage_charts(dam: DamState, day: date, coverage: Coverage) -> tuple[Chart, Chart]:
    caption = f"{dam.name}, cases before {day_text(day)}"
    return (
        Chart("Hash buckets", partial(draw_buckets, coverage=coverage), caption),
        Chart("D-HS matrix", partial(draw_matrix, coverage=coverage), caption),
    )


def hours_chart(dam: DamState, rows: pd.DataFrame) -> Chart:
    """The last weeks of these timed readings."""
    rows = rows[rows.index > rows.index[-1] - pd.Timedelta(days=_DAYS_BY_THE_HOUR)]
    rows = rows.assign(level=rows.level.mask(rows.is_slip), peak_level=np.nan, rule_curve=np.nan)
    draw = partial(draw_record, days=rows, forecasts=rows.iloc[:0, :0], settings=dam.settings, by_day=False)
    return Chart(_("The last {count} days, reading by reading").format(count=_DAYS_BY_THE_HOUR), draw, dam.name)
