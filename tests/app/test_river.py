"""Moves and warnings are checked against the readings, whatever was recorded."""

from datetime import datetime, timedelta

import pytest

from damcbr.app.project import settings
from damcbr.app.shift import decisions, downstream, logbook
from damcbr.notices import Code
from damcbr.present.output.document import Bullets
from tests.desk import Desk
from tests.results import gives

DAY, MIDNIGHT = "2020-03-04", datetime(2020, 3, 4)


@pytest.fixture
def night(tmp_path, set_clock):
    """Makes a project whose logger gives these outflows from 01:00 on, after two days at 500 m³/s."""

    def make(*flows, gates=True, usual=(500,)):
        desk, outflows = Desk(tmp_path), [*(usual * 49)[:49], *flows]
        rows = [
            f"{MIDNIGHT + timedelta(hours=hour - 48)},{100 + hour / 100:.2f},{flow + 100},{flow}"
            + (f",{flow // 500}" if gates else "")
            for hour, flow in enumerate(outflows)
        ]
        set_clock.time = MIDNIGHT + timedelta(hours=len(flows), minutes=50)
        desk.bring("\n".join(["time,level,inflow,outflow" + (",gates" if gates else ""), *rows, ""]), confirmed=True)
        settings.change_settings(desk.dam, {"warning_list": "Ferry|555 0100|2 h", "pool_area": 36}, "night shift")
        return desk

    return make


def warn(desk, at, starts, outflow):
    warning = desk.dam.downstream_warning(DAY, starts, outflow=outflow, told="Ferry", told_at=at)
    desk.dam.record_warning(warning, "night shift")


def codes(faults):
    return [fault.code for fault in faults]


def flagged(desk):
    return [(f"{rise.began:%H:%M}", rise.outflow, codes(rise.faults)) for rise in desk.dam.hand_over().shift.rises]


@pytest.mark.parametrize(("clock", "release"), [("01:00", {"gates": 4}), ("03:50", {"outflow": 2000})])
def test_a_move_that_the_logger_showed_first_still_needs_its_warning(night, clock, release):
    desk = night(2000, 2000, 2000)
    done = desk.dam.record_move(DAY, clock, **release)
    assert Code.NOT_WARNED in codes(done.notices)
    assert (Code.READ_BEFORE_MOVE in codes(done.notices)) == (clock == "03:50")
    assert logbook.log_table(desk.dam).warning.iloc[-1] == "none on record"
    advice = decisions.logged_advice(desk.dam, MIDNIGHT.date())
    assert (advice.time, advice.outflow_now) == (MIDNIGHT, 500)
    assert flagged(desk) == []  # the move says it
    assert Code.NOT_WARNED not in codes(desk.dam.record_move(DAY, "03:55", **release).notices)


def test_a_move_that_is_recorded_late_keeps_the_advice_of_its_time(night):
    desk = night(500, 2000, 2000)
    desk.dam.record_move(DAY, "01:30", gates=4)
    advice, then = decisions.logged_advice(desk.dam, MIDNIGHT.date()), desk.dam.advise(f"{DAY} 01:29")
    assert (advice.time, advice.outflow_now, advice.headline) == (MIDNIGHT + timedelta(hours=1), 500, then.headline)


def test_a_release_beyond_its_warning_is_flagged_with_no_move_recorded(night):
    desk = night(2000, 3000, 4200, 4309)
    warn(desk, "22:00", "01:00", 2000)
    assert flagged(desk) == [("02:00", 4309, [Code.MORE_THAN_TOLD])]
    told = "The valley was told of about 2,000 m³/s, but this is 4,309 m³/s."
    blocks = desk.dam.hand_over().document.blocks
    assert any(told in str(block) for block in blocks if isinstance(block, Bullets))
    review = desk.dam.review("2020-03-03", DAY, policies=())
    assert told in review.event_table().values.Faults.iloc[-1]
    assert told in review.as_json()["unwarned_rises"][0]["faults"]


def test_a_move_within_its_warning_does_not_hide_a_larger_flow(night):
    desk = night(4309, 4309)
    warn(desk, "22:00", "00:30", 2000)
    desk.dam.record_move(DAY, "00:30", outflow=2000)
    assert flagged(desk) == [("01:00", 4309, [Code.MORE_THAN_TOLD])]


@pytest.mark.parametrize(("starts", "faults"), [("01:00", []), ("04:00", [("01:00", 2000, [Code.EARLIER_THAN_TOLD])])])
def test_a_release_that_came_early_is_flagged(night, starts, faults):
    desk = night(2000, 2000)
    warn(desk, "22:00", starts, 2000)
    assert flagged(desk) == faults


@pytest.mark.parametrize("gates", [True, False])
def test_the_turbines_need_no_warning(night, gates):
    desk = night(100, 400, 100, 400, gates=gates, usual=(100, 400))
    assert flagged(desk) == []
    column, value = (",gates", ",4") if gates else ("", "")
    desk.bring(f"time,level,outflow{column}\n{DAY} 04:30,100.53,2000{value}\n", confirmed=True)
    assert flagged(desk) == [("04:30", 2000, [Code.NOT_WARNED])]


def test_turbines_that_start_beside_a_steady_spill_need_no_warning(night):
    desk = night(500)
    read = [(10, 480, 400), (20, 800, 400), (30, 480, 400), (40, 1200, 1120), (45, 1300, 1220)]
    rows = "".join(f"{DAY} 01:{minute},100.5,{flow},{spill},1\n" for minute, flow, spill in read)
    desk.bring(f"time,level,outflow,spill,gates\n{rows}", confirmed=True)
    assert flagged(desk) == [("01:40", 1300, [Code.NOT_WARNED])]


def test_a_draft_cannot_announce_for_later_what_is_in_the_river(night):
    dam = night(2000, 2000, 2000).dam
    same, less, more = (dam.downstream_warning(DAY, "05:50", outflow=flow, told="Ferry") for flow in (2000, 900, 3000))
    assert gives(same.message, "Since 01:00", "4 Mar 2020", "2,000 m³/s") and "05:50" not in same.message
    assert codes(same.faults) == [Code.WARNED_AFTER]
    assert gives(less.message, "From 05:50", "900 m³/s", "2,000 m³/s now")
    assert gives(more.message, "From 05:50", "3,000 m³/s", "2,000 m³/s now")  # of which nobody was warned
    release, starts = downstream.to_announce(dam, dam.advise(f"{DAY} 00:00"), downstream.present_moment(dam))
    assert (release.outflow, starts) == (2000, MIDNIGHT + timedelta(hours=1))


def test_a_release_that_was_warned_of_is_not_told_again_beside_the_next(night):
    desk = night(2000, 2000, 2000)
    warn(desk, "22:00", "01:00", 2000)
    message = desk.dam.downstream_warning(DAY, "05:50", outflow=3000).message
    assert "From 05:50" in message and "now" not in message


@pytest.mark.parametrize("flows", [(2000, 3000, 4000), (6000, 5000, 4000)])
def test_a_message_does_not_date_the_present_flow_from_when_the_rise_began(night, flows):
    dam = night(*flows).dam
    same, more = (dam.downstream_warning(DAY, "01:00", outflow=flow).message for flow in (4000, 7000))
    assert gives(same, "Since 01:00", "releasing more water", "4,000 m³/s now")
    assert gives(more, "Since 01:00", "releasing more water", "Expect up to about 7,000 m³/s")


def test_a_reading_does_not_belie_a_release_that_began_with_it(night):
    message = night(500, 500).dam.downstream_warning(DAY, "02:00", outflow=2000).message
    assert gives(message, "Since 02:00", "has been releasing about 2,000 m³/s")


def test_an_old_rise_is_not_told_as_if_it_were_flowing(night, set_clock):
    desk = night(2000, 2000)
    set_clock.time += timedelta(days=42)
    assert desk.dam.downstream_warning().starts == set_clock.time + timedelta(hours=2)


def test_a_flow_beyond_the_turbines_leaves_the_gates_unknown_and_not_shut(night):
    desk = night(400, 100, usual=(100, 400))
    desk.dam.record_move(DAY, "02:10", outflow=400)
    assert desk.dam.open_now.gates == 0
    desk.dam.record_move(DAY, "02:20", outflow=1100)
    assert desk.dam.open_now.gates is desk.dam.advise().gates_now is None
    desk.dam.record_move(DAY, "02:30", gates=2, outflow=1000, despite_doubts=True)
    assert not desk.dam.moves[-1].is_increase


def test_a_move_records_who_ordered_it_and_a_correction_keeps_that(night, damcbr):
    desk = night(500)
    damcbr("record", desk.path, "--date", DAY, "--time", "01:10", "--gates", "2", "--ordered-by", "the duty engineer")
    assert "ordered by the duty engineer" in desk.dam.record_move(DAY, "01:10", gates=3).summary
    assert logbook.log_table(desk.dam).ordered_by.iloc[-1] == desk.dam.moves[0].ordered_by == "the duty engineer"


def test_a_later_rise_counts_from_where_the_earlier_one_left_the_river(night):
    desk = night(2000, 2200, 2400, *[2300] * 7, 3000)
    rises = desk.dam.hand_over().shift.rises
    assert [(rise.before.outflow, rise.outflow) for rise in rises] == [(500, 2400), (2300, 3000)]


def test_the_hand_over_of_a_past_day_of_hours_stands_at_its_last_reading(night):
    dam = night(*[2000] * 30).dam
    report = dam.hand_over(DAY).shift
    assert dam.advise(DAY).outflow == dam.backtest().outflow.iloc[-2]
    assert (report.advice.time, report.advice.outflow_now) == (MIDNIGHT + timedelta(hours=23), 2000)


@pytest.mark.parametrize(("last", "rises"), [(2300, []), (2800, [("05:00", 2300, 2800)])])
def test_a_warning_does_not_turn_the_creep_before_it_into_an_early_rise(night, last, rises):
    desk = night(2000, 2400, 2300, 2300, last)
    warn(desk, "03:30", "05:30", 4000)
    later = desk.dam.hand_over().shift.rises[1:]
    assert [(f"{rise.began:%H:%M}", rise.before.outflow, rise.outflow) for rise in later] == rises


@pytest.fixture
def sized(night):
    """Eight gates pass 4,000 m³/s after a rise that was never recorded. Their size is known, but no lift is read."""
    desk = night(4000, 4000)
    size = {"gate_count": 8, "crest_level": 88, "gate_width": 12, "gate_height": 12}
    settings.change_settings(desk.dam, size, "night shift")
    return desk


def test_wider_lifts_are_a_new_increase_where_only_the_flow_was_read(sized):
    shown = sized.dam.advise()
    done = sized.dam.record_move(DAY, "02:50", openings=[8] * 8)
    assert codes(done.notices)[0] == Code.NOT_WARNED and Code.READ_BEFORE_MOVE not in codes(done.notices)
    logged = decisions.logged_advice(sized.dam, MIDNIGHT.date())
    assert (logged.time, logged.headline) == (MIDNIGHT + timedelta(hours=2), shown.headline)
    assert "8 gates, lifts of 8 × 8 m" in done.summary


@pytest.mark.parametrize(("outflow", "is_increase"), [(3000, False), (12000, True)])
def test_a_flow_is_weighed_against_the_lifts_before_it(sized, outflow, is_increase):
    sized.dam.record_move(DAY, "02:40", openings=[6] * 8)
    sized.dam.record_move(DAY, "02:50", gates=8, outflow=outflow)
    assert sized.dam.moves[-1].is_increase == is_increase


def test_the_log_page_says_what_happened_before_the_columns_of_a_move(sized):
    sized.dam.record_move(DAY, "02:50", openings=[8] * 8)
    assert list(logbook.log_view(sized.dam).values)[:7] == [
        "Time",
        "Kind",
        "Operator",
        "Summary",
        "Date",
        "At",
        "Warning",
    ]
