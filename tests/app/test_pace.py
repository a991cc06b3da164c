"""The time left at the present rise, beside an outlook that expects less."""

import pandas as pd

from damcbr import open_dam
from damcbr.present.shift.room import pace_line, room_line


def after_calm_weeks(*rows):
    calm = [(f"2020-03-{day:02} 08:00", 28.0 + day % 2 / 100) for day in range(1, 29)]
    return pd.DataFrame([*calm, *rows], columns=["date", "water_level"]).assign(gates=0)


def test_a_typhoon_whose_outlook_falls(reference_data):
    dam = open_dam(reference_data / "dams/magat.csv", danger_level=193)
    advice = dam.advise("2025-11-10", forecast=[36, 0, 0])
    assert room_line(advice.facts, dam.units).endswith("in about 19 hours.") and advice.outlook.held_level.max() < 193
    assert pace_line(advice.facts).endswith(f"within three days is {advice.chance_of_danger:.0%}.")
    assert pace_line(advice.facts) in advice.as_text()
    assert pace_line(dam.advise("2025-11-10").facts).endswith("but has no forecast.")
    assert pace_line(dam.advise("2025-11-09").facts) is None  # the level fell


def test_an_outlook_that_cannot_see_a_sudden_rise_gives_no_comfort():
    days = after_calm_weeks(("2020-03-29 08:00", 28.0), ("2020-03-29 10:00", 28.2))
    assert pace_line(open_dam(days, danger_level=30).advise().facts).endswith("so it may be too low.")
