"""The dam's charts, to show or to save."""

from datetime import date
from functools import partial
from pathlib import Path

import pandas as pd

from damcbr.app.dam import Dam
from damcbr.app.exports import picture_file
from damcbr.app.observations import latest_forecasts
from damcbr.app.output_kinds import Picture
from damcbr.app.replays import FloodReplay
from damcbr.app.scenarios import Review
from damcbr.dam.advice.advice import Advice
from damcbr.dam.advice.coverage import Coverage
from damcbr.dam.advice.variation import VariedDay
from damcbr.dam.scenarios.floods import Flood
from damcbr.errors import InputError
from damcbr.present.formats import day_text
from damcbr.present.messages import SCENARIO_LABEL
from damcbr.present.plots import drawing
from damcbr.present.plots.decision_map import draw_decision_map
from damcbr.present.plots.drawing import FORMATS, Chart
from damcbr.present.plots.heat import draw_buckets, draw_matrix
from damcbr.present.plots.hydrograph import draw_hydrograph, draw_record
from damcbr.present.plots.outlook import draw_outlook
from damcbr.present.plots.scenario import draw_replay, draw_storm
from damcbr.present.replays import replay_title

RECENT_DAYS = 11


def save_chart(chart: Chart, path: Path) -> None:
    drawing_format = checked_format(path.suffix)
    with picture_file(path, Picture.CHART) as draft:
        drawing.save_chart(chart, draft, drawing_format, Picture.CHART)


def checked_format(name: str) -> str:
    if (plain := name.lower().lstrip(".")) not in FORMATS:
        raise InputError(f'A figure cannot be saved as "{name}". Choose from {", ".join(FORMATS)}.')
    return plain


def recent_chart(dam: Dam, advice: Advice) -> Chart:
    days = dam.record.days.loc[: pd.Timestamp(advice.date)].iloc[-RECENT_DAYS:]
    draw = partial(draw_outlook, days=days, advice=advice, settings=dam.settings)
    return Chart(f"The outlook from {day_text(advice.date)}", draw, dam.name, is_stack=True)


def record_chart(dam: Dam) -> Chart:
    forecasts = latest_forecasts(dam.record.readings.forecasts)
    draw = partial(draw_record, days=dam.record.days, forecasts=forecasts, settings=dam.settings)
    return Chart("The whole record", draw, dam.name)


def flood_chart(dam: Dam, flood: Flood, advice: Advice) -> Chart:
    days = dam.record.days.loc[pd.Timestamp(flood.start) : pd.Timestamp(flood.end)]
    draw = partial(draw_hydrograph, days=days, settings=dam.settings, marked=advice.date, advised=advice.gates)
    return Chart(f"Replay of the flood of {day_text(flood.peak)}", draw, dam.name)


def storm_chart(review: Review) -> Chart:
    dam = review.dam
    draw = partial(draw_storm, record=dam.record, outcomes=review.outcomes)
    return Chart(f"Scenario: {review.title}", draw, " ".join([f"{dam.name}.", *review.warnings]))


def replay_chart(replay: FloodReplay, marked: date | None) -> Chart:
    dam = replay.dam
    draw = partial(draw_replay, record=dam.record, flood=replay.flood, courses=replay.courses, marked=marked)
    return Chart(f"Replay of {replay_title(replay.flood)}", draw, " ".join([f"{dam.name}.", *replay.warnings]))


def map_chart(dam: Dam, day: date, varied: VariedDay) -> Chart:
    draw = partial(draw_decision_map, found=varied.decision_map(), settings=dam.settings)
    return Chart(f"Decision map for {day_text(day)}", draw, f"{dam.name}. {SCENARIO_LABEL}.")


def coverage_charts(dam: Dam, day: date, coverage: Coverage) -> tuple[Chart, Chart]:
    caption = f"{dam.name}, cases before {day_text(day)}"
    return (
        Chart("Hash buckets", partial(draw_buckets, coverage=coverage), caption),
        Chart("D-HS matrix", partial(draw_matrix, coverage=coverage), caption),
    )
