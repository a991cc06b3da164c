"""No rise is advised or planned before the valley has had its warning."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from typer.testing import CliRunner

from damcbr import open_dam
from damcbr.app import clock
from damcbr.app.intake import imports
from damcbr.app.project.settings import change_settings
from damcbr.app.shift import downstream
from damcbr.cli import app
from damcbr.dam.operations.downstream import Contact, WarningGiven
from damcbr.notices import Code
from tests import results
from tests.dam.advising import said
from tests.desk import Desk
from tests.hours import HOUR, RISING, SETTINGS, dam_of, readings, real, until

LIST = "Ferry|radio|2 h; Police|radio|30 min"
EARLY = RISING - 4 * HOUR  # the pool has room enough to wait


@pytest.fixture(scope="module")
def free():
    return dam_of(until(EARLY).tail(400))


@pytest.fixture(scope="module")
def listed(free):
    return free.with_settings(warning_list=LIST)


def warned(dam, hours_ago, outflow, told=("Ferry", "Police")):
    given = EARLY - hours_ago * HOUR
    warning = WarningGiven(given=given, starts=given + 2 * HOUR, told=tuple(map(Contact, told)), outflow=outflow)
    return replace(dam, warnings_given=(warning,)).advise()


def test_a_rise_waits_for_the_longest_lead_and_its_warning_is_asked_for(free, listed):
    advice, unlisted = listed.advise(), free.advise()
    now, planned = advice.outflow_now, advice.schedule.outflow
    assert unlisted.outflow > now and unlisted.announcement is None
    assert advice.outflow == now and advice.openings == advice.openings_now and said(advice, "2 h of warning")
    assert planned[:2].max() <= now + 1e-6 and unlisted.outflow <= planned[2] <= advice.announcement["outflow"]
    assert advice.announcement["time"] == EARLY + 2 * HOUR and "Warn people downstream now" in advice.reminder


def test_a_warning_counts_from_when_the_whole_list_heard_it_and_up_to_its_flow(free, listed):
    now, unlisted = free.advise().outflow_now, free.advise().outflow
    run, running = warned(listed, 2, 9000), warned(listed, 1, 9000)
    assert run.outflow == unlisted and "have been warned" in run.reminder
    assert running.outflow == now < running.schedule.outflow[1] and running.announcement["time"] == EARLY + HOUR
    too_small = warned(listed, 2, now + 20)
    assert too_small.outflow == now + 20 and not too_small.announcement["is_given"]
    assert warned(listed, 2, 9000, ["Police"]).outflow == warned(listed, 15, 9000).outflow == now


def test_a_least_release_that_cannot_wait_is_said_and_is_not_planned_to_fall_back(free, listed):
    least = 1.3 * free.advise().outflow_now
    row = {"level_to": free.advise().level + 0.01, "at_least": least, "note": "Article 9"}
    advice = listed.with_settings(procedure=[row]).advise()
    assert advice.outflow == least and "Article 9" in advice.reason and "release cannot wait" in advice.reminder
    assert advice.schedule.outflow[1] == pytest.approx(least)


def test_a_danger_level_that_cannot_wait_is_said_and_the_release_rises(listed):
    advice = listed.with_settings(danger_level=listed.advise().level + 0.2).advise()
    assert advice.outflow > advice.outflow_now and "cannot wait for 2 h" in advice.reminder
    assert downstream.to_announce(advice.dam, advice, advice.time)[1] == EARLY  # and not two hours after the water


def test_a_rise_that_cannot_wait_asks_for_its_warning_only_until_that_is_given(listed):
    urgent = listed.with_settings(danger_level=listed.advise().level + 0.2)
    before, after = urgent.advise(), warned(urgent, 0, 9000)
    assert results.said(before, Code.WARN_DOWNSTREAM) and not results.said(after, Code.WARN_DOWNSTREAM)
    assert results.said(after, Code.WARNED) and after.outflow == before.outflow


def test_a_smaller_warning_that_runs_out_first_is_the_next_move_and_the_time_to_look(listed):
    now = listed.advise().outflow_now
    advice = warned(listed, 1.5, now + 20)
    assert advice.outflow == now and not advice.announcement["is_given"]
    assert advice.next_move["outflow"] == now + 20 and advice.read_again == advice.next_move["time"] == EARLY + HOUR / 2


def test_the_command_says_how_to_log_the_very_message_that_it_printed(tmp_path, set_clock):
    until(EARLY).tail(400).to_csv(tmp_path / "hours.csv", index=False)
    set_clock.time = (EARLY + HOUR / 30).to_pydatetime()
    imports.carry_out(imports.preview(path := tmp_path / "dam.damcbr", [tmp_path / "hours.csv"]), "night shift")
    change_settings(open_dam(path), SETTINGS | {"warning_list": LIST}, "night shift")
    printed = CliRunner().invoke(app, ["warn", str(path)])
    set_clock.time += HOUR / 3
    options = printed.stderr.splitlines()[-1].rpartition(", and ")[2].split()
    logged = CliRunner().invoke(app, ["warn", str(path), "--told-all", *options])
    assert logged.stdout == printed.stdout == open_dam(path).warnings_given[0].message + "\n"


def test_the_advised_warning_frees_the_rise_when_the_clock_has_run(tmp_path, monkeypatch):
    until(EARLY).tail(400).to_csv(file := tmp_path / "hours.csv", index=False)
    imports.carry_out(imports.preview(path := tmp_path / "dam.damcbr", [file]), "night shift")
    change_settings(open_dam(path), SETTINGS | {"warning_list": "Police|radio|40 min"}, "night shift")

    def at(minutes):
        monkeypatch.setattr(clock, "now", lambda: (EARLY + minutes * HOUR / 60).to_pydatetime())
        return open_dam(path)

    dam = at(5)
    dam.record_warning(dam.downstream_warning(told="Police"), "night shift")
    waiting, freed = at(44).advise(), at(45).advise()
    assert waiting.outflow == waiting.outflow_now < freed.outflow and waiting.read_again == EARLY + 0.75 * HOUR
    assert not at(46).record_move(EARLY.date(), "23:46", openings=freed.openings).notices


@pytest.mark.parametrize("hours_ago", [None, 3])
def test_a_review_gives_the_advice_of_each_hour_with_the_warnings_then_on_record(free, listed, hours_ago):
    told, start = (Contact("Ferry"), Contact("Police")), EARLY - 4 * HOUR
    given = [EARLY - hours_ago * HOUR] if hours_ago else []
    warnings = tuple(WarningGiven(given=each, starts=each + 2 * HOUR, told=told, outflow=9000) for each in given)
    dam = replace(listed, warnings_given=warnings)
    readings = dam.review(start, EARLY, policies=()).readings
    assert readings.advised_outflow.tolist() == pytest.approx([dam.advise(each).outflow for each in readings.time])
    expected = free.advise().outflow if warnings else free.advise().outflow_now
    assert readings.advised_outflow.iloc[-1] == pytest.approx(expected)


@pytest.mark.parametrize("minute", [0, 20])
def test_the_warning_on_offer_covers_the_likely_next_rise(reference_data, tmp_path, set_clock, minute):
    set_clock.time = datetime(2025, 11, 19, 11, minute)
    desk = Desk(tmp_path)
    desk.bring(real(reference_data, "song_ba_ha").query("time <= @set_clock.time").to_csv(index=False), confirmed=True)
    limits = {"gate_count": 12, "danger_level": 105.8, "lowest_level": 102, "pool_area": 47, "warning_list": LIST}
    change_settings(desk.dam, limits, "day shift")
    advice, warning = desk.dam.advise(), desk.dam.downstream_warning(told=["Ferry", "Police"])
    assert results.said(advice, Code.WARN_BY) and warning.outflow >= advice.next_move["outflow"]
    assert results.gives(warning.message, f"From 13:{minute:02}", "12,370 m³/s now") and not warning.faults
    desk.dam.record_warning(warning)
    assert results.said(after := desk.dam.advise(), Code.WARNED) and not results.said(after, Code.WARN_BY)


def test_a_replay_warns_when_it_is_asked_to_and_holds_the_level():
    dam, span = dam_of(readings().tail(400)), (EARLY, RISING + 16 * HOUR)
    steps = dam.with_settings(warning_list=LIST).replay(*span, policy="advice").steps.tail(20)
    before, outflow = until(EARLY).outflow.iloc[-1], steps.outflow.to_numpy()
    assert np.allclose(outflow[:2], before, rtol=0.05) and outflow[2] > 1.2 * before
    assert steps.level.max() <= SETTINGS["danger_level"] + 0.01
