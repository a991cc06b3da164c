"""Today at a dam that is read by the hour."""

from datetime import datetime, timedelta

import pandas as pd
import pytest
from PySide6.QtCore import Qt, QTime

from benchmarks.driving import choose, dialog, press, settle
from damcbr.app.intake import forecasts, readings
from damcbr.app.studies import variations
from damcbr.present.output.document import Banner
from tests.results import gives

LAST = datetime(2023, 11, 7, 3)


def test_a_flood_is_told_in_flow_and_can_be_read_and_called_up_by_the_hour(start, qtbot):
    window = start(hourly=True)
    session, today, header = window.workspace.session, window.workspace.page("Today"), window.workspace.header
    advice, card, dam = session.advice, today.card, session.dam
    flow, read = f"{advice.outflow:,.0f} m³/s", f"{dam.record.history.outflow[-1]:.0f}"
    assert gives(card.headline.text(), flow) and "7 Nov 2023, 03:00" in card.caption.text()
    assert card.lifts.rows[1:] == [
        ["Now (m)", *["1.50"] * 5],
        ["Set to (m)", *(f"{lift:.2f}" for lift in advice.openings)],
    ]
    assert card.reason.text() == advice.as_json()["reason"]
    assert f"Look again by {advice.read_again:%H:%M}." in card.plan.text()
    assert [row[0] for row in card.choices.rows if row[-1] == "◀ advice"] == [flow]
    assert f"Outflow {read} m³/s (03:00)" in today.water.text()
    assert advice.as_text().startswith("Hourly sample dam (simulated), 7 Nov 2023, 03:00\n")
    assert (readings.moment_to_add(dam), forecasts.moment_of_issue(dam)) == (LAST + timedelta(hours=1), LAST)

    history, hours = dam.record.history, advice.similar_hours
    assert today.precedents.heading.text() == "Similar hours" and 0 < hours.futures.sum() <= 200
    times = pd.to_datetime(history.hours, unit="h").round("min")
    inflow, outflow = pd.Series(history.inflow, times), pd.Series(history.outflow, times)
    for hour in hours.itertuples():
        assert hour.time < LAST and hour.peak_outflow == outflow[hour.time : hour.time + timedelta(1)].iloc[1:].max()
        read = inflow[hour.time : hour.time + timedelta(1)]
        assert (hour.inflow, hour.peak_inflow) == (read.iloc[0], read.iloc[1:].max())

    press(window, today.chart.spans[24])
    assert min(today.chart.chart.readout) == LAST - timedelta(hours=12)
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Left):
        qtbot.keyClick(today.chart, key)
    assert today.chart.readout.text().startswith(f"02:00: {history.level[-2]:.2f} m")

    banner = [block for block in dam.hand_over().document.blocks if isinstance(block, Banner)][-1]
    assert flow in repr(banner) and advice.reason in repr(banner) and "Look again" in repr(banner)

    header.time.setTime(QTime(1, 0))
    settle(window)
    assert session.advice.as_json() == dam.advise("2023-11-07 01:00").as_json()
    assert today.past.isVisible() and today.past.text().startswith("PAST TIME: 7 Nov 2023, 01:00.")
    choose(window, "An hour earlier")
    assert session.advice.time == datetime(2023, 11, 7)
    assert gives(card.headline.text(), f"{session.advice.outflow:,.0f} m³/s", f"up from {history.outflow[-4]:.0f}")
    assert gives(card.reason.text(), "hold", "152.00 m")
    choose(window, "Hand-over…")
    assert not dialog(window).can_log
    dialog(window).reject()
    session.go_to_day(LAST.date() - timedelta(1))
    settle(window)
    assert session.advice.time == datetime(2023, 11, 6) == datetime.combine(session.day, session.hour)
    press(window, today.back)
    assert session.advice.for_now and header.time.time() == QTime(3, 0)

    press(window, window.workspace.page("Dams").daily_sample)
    assert session.dam.name == "Sample dam (simulated)" and today.isVisible()
    assert not header.time.isVisible() and not today.chart.spans[24].isVisible()


def test_change_a_day_starts_from_what_today_shows(start):
    window = start(hourly=True)
    session, whatif = window.workspace.session, window.workspace.page("What-if")
    whatif.setCurrentWidget(page := whatif.change_day)
    for when in (LAST, LAST - timedelta(hours=5)):
        session.set_day(when)
        settle(window)
        today = session.advice
        assert page.advice.headline == today.headline
        shown = [page.dials[name].box.value() for name in ("level", "rise", "water")]
        assert shown == pytest.approx([today.level, today.rise, today.rain], abs=0.051)
        turn = variations.varied_day(session.dam, session.advised_day, {}).turn("level", 0.01)
        turned = session.dam.advise(session.advised_day, changes={"level": today.level + turn.change})
        assert turned.outflow == pytest.approx(turn.outflow) and abs(turn.outflow / today.outflow - 1) > 0.1
