"""What is news to someone who has heard the alarm."""

from datetime import datetime

from damcbr.dam.operations.alarms import AlarmEvent, AlarmTurn, Grounds, next_turn

NOW = datetime(2020, 3, 4)


def test_a_flood_with_two_crests_sounds_at_each_worsening_and_at_no_easing():
    steps = [
        (Grounds((), -3), None),
        (Grounds(("danger-likely",), -2), AlarmTurn.RAISED),
        (Grounds(("rise-to-danger", "danger-likely"), -1), AlarmTurn.WORSE),
        (Grounds(("rise-to-danger",), -0.6), None),
        (Grounds(("rise-to-danger",), -0.5), AlarmTurn.WORSE),
        (Grounds(("rise-to-danger",), -0.3), None),
        (Grounds(("above-danger",), 0.05), AlarmTurn.WORSE),
        (Grounds(("rise-to-danger",), -0.02), None),
        (Grounds(("above-danger",), 0.2), None),
        (Grounds(("above-danger",), 0.4), AlarmTurn.WORSE),
        (Grounds(("above-danger",), 0.4, NOW), AlarmTurn.WORSE),
        (Grounds(("above-danger",), 0.4, NOW), None),
        (Grounds(("danger-likely",), -0.5), AlarmTurn.EASED),
        (Grounds(("above-danger",), 0.01), AlarmTurn.WORSE),
        (Grounds(("alarm-lingers",), -0.1), None),
        (Grounds((), -0.3), AlarmTurn.ENDED),
        (Grounds((), -0.3), None),
    ]
    events = []
    for grounds, expected in steps:
        assert next_turn(events, grounds) is expected, grounds
        if expected:
            events.append(AlarmEvent(expected, NOW, grounds))
