"""What an operator reads on Today, in a flood and out of one."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pytest
from matplotlib.figure import Figure

from benchmarks.driving import choose, dialog, fill, press, settle
from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.app.project import settings
from damcbr.app.shift import decisions
from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.simulation import simulate
from damcbr.notices import Code
from damcbr.present.plots.theme import LIGHT
from tests.desk import Desk
from tests.results import gives, sentence

JARGON = ("vote", "threshold", "false alarm", "hit rate", "bucket", "ensemble")


@pytest.fixture
def flood(tmp_path):
    """A project whose last day is 0.25 m under the danger level, after a rise of 0.5 m."""
    days = simulate(900, seed=1, flows=True).set_index("date")
    days = days[: days.index[(days.gates.rolling(5).max() == 0) & (days.water_level > 28.7)][-1]].copy()
    last = days.index[-1]
    days.loc[last, ["water_level", "inflow"]] = days.water_level.iloc[-2] + 0.5, 120
    days.to_csv(tmp_path / "river.csv")
    imports.carry_out(imports.preview(path := tmp_path / "river.damcbr", [tmp_path / "river.csv"]), "day shift")
    rules = {"danger_level": days.water_level[last] + 0.25, "accepted_risk": 0.05}
    settings.change_settings(open_dam(path), rules, "day shift")
    return path


def test_the_answer_leads_and_the_room_and_time_follow(start, flood):
    window = start(flood)
    today, advice = window.workspace.page("Today"), window.workspace.session.advice
    card = today.card
    assert advice.gates > 1 and card.headline.text() == f"Open {advice.gates} gates" and advice.whole_gates
    assert f"about {advice.outflow:.0f} m³/s" in card.release.text() and "m of opening" in card.release.text()
    assert card.subline.text().startswith(f"{advice.gates} more than now\nNow: all gates shut")
    assert card.reason.text() == advice.reason and "Look again within" in card.plan.text()
    assert today.room.text().startswith(f"⚠ {sentence(Code.ALARM)}")
    assert gives(today.room.text(), "0.25 m below", "danger", "12 hours")  # at 0.5 m a day
    assert [row[0] for row in card.choices.rows if row[-1] == "◀ advice"] == [str(advice.gates)]
    assert card.worry.isVisible() and not card.notes.isVisible() and not today.past.isVisible()

    press(window, card.unfold)
    shown = " ".join(part.text() for part in (today.banner, today.room, card.worry, card.notes, card.reason))
    given = [each["code"] for each in advice.notices if each["text"] in shown]
    assert {"rise-to-danger", "danger-likely", "raised-by-water"} <= {each["code"] for each in advice.notices}
    assert "alarm" in given and not {"rise-to-danger", "danger-likely", "raised-by-water"} & set(given)  # said once
    assert not any(word in shown.lower() for word in JARGON) and not today.reasons.isVisible()
    press(window, today.why)
    assert "The chance of each setting" in today.reasons.text() and "Means today" in today.precedents.table.values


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
    assert next(line for line in flows.lines if line.get_label() == "Inflow").get_ydata()[-1] == 120


def test_the_last_move_and_its_missing_warning_outlast_midnight(start, tmp_path, set_clock):
    rows = "date,level,inflow (m3/s),gates\n2020-03-02 07:00,29.0,40,0\n2020-03-03 07:00,29.6,40,0\n"
    (desk := Desk(tmp_path)).bring(rows)
    set_clock.time = datetime(2020, 3, 3, 15, 35)
    decisions.record_move(desk.dam, date(2020, 3, 3), time(15, 30), StatedRelease(gates=2), "Ana", "storm")
    set_clock.time = datetime(2020, 3, 4, 3, 5)
    desk.bring("date,level,inflow (m3/s)\n2020-03-04 01:00,29.2,40\n2020-03-04 03:00,29.3,60\n")
    today = start(desk.path).workspace.page("Today")
    assert gives(today.decision.text(), "3 Mar, 15:30", "2 gates")
    assert "No downstream warning" in today.unwarned.text()
    assert "▲ 0.05 m an hour" in today.level.text()
    assert today.day_rise.text() == "▼ 0.20 m in a day"
    assert today.water.text().startswith("Inflow 60 m³/s (5 min ago)")


def test_the_reason_is_never_called_optional(start):
    choose(window := start(), "Record a move…")
    move = dialog(window)
    fill(window, move.release.gates, "")
    assert gives(move.reason.placeholderText(), "needed if", "advice")
    fill(window, move.release.gates, "0")
    assert move.reason.placeholderText() == "needed: this differs from the advice"


@pytest.mark.parametrize("hourly", [False, True])
def test_the_chart_keeps_its_zoom_until_it_has_something_new_to_show(start, hourly):
    window = start(hourly=hourly)
    session, chart = window.workspace.session, window.workspace.page("Today").chart
    chart.zoom(2)
    settle(window)
    zoomed, advice = chart.image, session.advice
    session.show(open_dam(session.dam.path))
    settle(window)
    assert session.advice is not advice and chart.image == zoomed
    session.show(session.dam.with_settings(danger_level=session.dam.settings.danger_level + 0.1))
    settle(window)
    assert chart.image != zoomed
