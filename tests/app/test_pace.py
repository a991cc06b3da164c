"""The time left at the present rise, beside an outlook that expects less."""

import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.app.project.projects import open_sample
from damcbr.present.shift.room import danger_room_text, pace_line, room_line
from damcbr.present.text.formats import Units, chance_text
from tests.results import gives, numbers


def after_calm_weeks(*rows):
    calm = [(f"2020-03-{day:02} 08:00", 28.0 + day % 2 / 100) for day in range(1, 29)]
    return pd.DataFrame([*calm, *rows], columns=["date", "water_level"]).assign(gates=0)


def test_a_typhoon_whose_outlook_falls(reference_data):
    dam = open_dam(reference_data / "dams/magat.csv", danger_level=193)
    advice = dam.advise("2025-11-10", forecast=[36, 0, 0])
    line = room_line(advice.facts, dam.units)
    assert advice.outlook.held_level.max() < 193 and advice.chance_of_danger >= 0.1 and line in advice.as_text()
    before, now = dam.record.days.level["2025-11-09":"2025-11-10"]
    assert numbers(line) == [pytest.approx(193 - now), pytest.approx(24 * (193 - now) / (now - before), abs=1)]
    assert gives(line, "hours", "ease") and pace_line(advice.facts) is None
    assert pace_line(dam.advise("2025-11-10").facts).startswith("There is no forecast")
    assert pace_line(dam.advise("2025-11-09").facts) is None  # the level fell


def test_no_hours_are_counted_beside_a_chance_of_nearly_none(tmp_path):
    advice = open_sample(tmp_path).advise()
    assert advice.hours_left < 24 and advice.chance_of_danger < 0.1
    assert room_line(advice.facts, advice.dam.units).endswith("is expected to stop short.")


def test_an_outlook_that_cannot_see_a_sudden_rise_gives_no_comfort():
    dam = open_dam(after_calm_weeks(("2020-03-29 08:00", 28.1), ("2020-03-29 14:00", 28.4)), danger_level=31)
    advice = dam.advise()
    assert advice.chance_of_danger < 0.1 and room_line(advice.facts, dam.units).endswith("in about 2 days.")
    assert pace_line(advice.facts).endswith("may be too low.") and "Chance of passing" not in advice.as_text()


@pytest.mark.parametrize(
    ("room", "words"),
    [(0.004, "At the"), (0, "At the"), (-0.004, "At the"), (0.01, "0.01 m below"), (-1, "1.00 m above")],
)
def test_no_room_is_not_called_above_or_below(room, words):
    assert danger_room_text(room, Units()).startswith(words)


def test_a_few_futures_are_no_certainty():
    assert [chance_text(share) for share in (0, 0.005, 0.02, 0.98, 0.995)] == [
        "under 2%",
        "under 2%",
        "2%",
        "98%",
        "over 98%",
    ]
