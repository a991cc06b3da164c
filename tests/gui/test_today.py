"""What an operator reads on Today, in a flood and out of one."""

from datetime import timedelta

import numpy as np
import pytest
from matplotlib.figure import Figure

from benchmarks.driving import press, settle
from damcbr import open_dam
from damcbr.app import imports, settings
from damcbr.dam.simulation import simulate
from damcbr.present.plots.theme import LIGHT

JARGON = ("vote", "threshold", "false alarm", "hit rate", "bucket", "ensemble")


@pytest.fixture
def flood(tmp_path):
    """A project whose last day is 0.25 m under the danger level, after a rise of 0.5 m."""
    days = simulate(900, seed=1, flows=True).set_index("date")
    days = days[: days.index[(days.gates.rolling(5).max() == 0) & (days.water_level > 28.7)][-1]].copy()
    last = days.index[-1]
    days.loc[last, ["water_level", "inflow"]] = days.water_level.iloc[-2] + 0.5, 80
    days.to_csv(tmp_path / "river.csv")
    imports.carry_out(imports.preview(path := tmp_path / "river.damcbr", [tmp_path / "river.csv"]), "day shift")
    settings.change_settings(open_dam(path), {"danger_level": days.water_level[last] + 0.25}, "day shift")
    return path


def test_the_answer_leads_and_the_room_and_time_follow(start, flood):
    window = start(flood)
    today, advice = window.workspace.page("Today"), window.workspace.session.advice
    card = today.card
    assert advice.gates > 1 and card.headline.text() == f"Open {advice.gates} gates"
    assert f"about {advice.outflow:.0f} m³/s" in card.release.text() and "m of opening" in card.release.text()
    assert card.subline.text().startswith(f"{advice.gates} more than now\nNow: all gates shut")
    assert today.room.text().startswith("⚠ Alarm: the dam's own procedure comes first.")
    assert today.room.text().endswith("0.25 m below the danger level. At this rise it is reached in about 12 hours.")
    assert [row[0] for row in card.choices.rows if row[-1] == "◀ advice"] == [str(advice.gates)]
    assert card.worry.isVisible() and not card.notes.isVisible() and not today.past.isVisible()

    press(window, card.unfold)
    shown = " ".join(part.text() for part in (today.banner, today.room, card.worry, card.notes, card.step))
    assert [text for text in advice.warnings if text not in shown and "within a day" not in text] == []
    assert not any(word in shown.lower() for word in JARGON) and not today.reasons.isVisible()
    press(window, today.why)
    assert "Vote:" in today.reasons.text() and "Weight" in today.precedents.table.values


def test_a_past_day_cannot_be_taken_for_now(start, flood):
    window = start(flood)
    session, today = window.workspace.session, window.workspace.page("Today")
    session.set_day(session.day - timedelta(3))
    settle(window)
    assert today.past.isVisible() and "not advice for now" in today.past.text()
    assert today.card.caption.text().startswith("Past advice") and "now" not in today.card.subline.text()
    press(window, today.back)
    assert session.advice.for_now and not today.past.isVisible()


def test_the_chart_draws_both_courses_and_the_forecast(flood):
    advice = open_dam(flood).advise(forecast=[30, 10])
    advice.chart().draw(figure := Figure(), LIGHT)
    level, rain, flows, _ = figure.axes
    lines = {line.get_label(): line.get_ydata() for line in level.lines}
    np.testing.assert_allclose(lines["With the advice"], [advice.level, *advice.outlook.level])
    np.testing.assert_allclose(lines["If nothing changes"], [advice.level, *advice.outlook.held_level])
    assert [bar.get_height() for bar in rain.containers[0]][:2] == [30, 10]
    assert next(line for line in flows.lines if line.get_label() == "Inflow").get_ydata()[-1] == 80
