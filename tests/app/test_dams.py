"""Several dams, worst first, and the age of their readings."""

import json
from datetime import date, datetime, timedelta

import pytest

from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.app.project import dams, settings
from damcbr.dam.advice.situation import Urgency, worst_first
from damcbr.present.project.dams import age_text
from tests.desk import DAYS, HEAD, Desk, hours


def project_of(folder, name, last_levels, end=date(2020, 12, 31), **changes):
    """A pool that swings between 10 and 14 m, and then ends at these levels."""
    levels = [10, 14, *[10 + day % 2 / 10 for day in range(60)], *last_levels]
    rows = (f"{end - timedelta(len(levels) - 1 - day)},{level},0,0\n" for day, level in enumerate(levels))
    (file := folder / f"{name}.csv").write_text(HEAD + "".join(rows))
    imports.carry_out(imports.preview(path := folder / f"{name}.damcbr", [file]), "day shift")
    settings.change_settings(open_dam(path), changes, "day shift")
    return path


def test_the_worst_come_first_and_an_unknown_dam_is_not_calm(tmp_path, set_clock):
    (damaged := tmp_path / "damaged.damcbr").write_bytes(b"no project" * 999)
    expected = {
        project_of(tmp_path, "over", [10.3, 10.6], danger_level=10.5): Urgency.DANGER,
        project_of(tmp_path, "soon", [10.2, 10.6], danger_level=10.7): Urgency.ALARM,
        project_of(tmp_path, "later", [10.2, 10.6], danger_level=10.9): Urgency.ALARM,
        project_of(tmp_path, "high", [10.1, 10.1], warning_level=10, danger_level=15): Urgency.WARNING,
        damaged: Urgency.UNREADABLE,
        tmp_path / "missing.damcbr": Urgency.UNREADABLE,
    }
    found = worst_first(map(dams.situation_of, reversed(expected)), set_clock.time)
    assert [(each.path, each.urgency(set_clock.time)) for each in found] == list(expected.items())


def test_a_calm_dam_is_no_longer_called_so_when_its_readings_are_old(dam_file, set_clock):
    calm = dams.situation_of(dam_file)
    assert calm.urgency(set_clock.time) is Urgency.CALM and dams.situation_of(dam_file, calm) is calm
    set_clock.wait(days=2)
    old = dams.situation_of(dam_file, calm)
    assert old.urgency(set_clock.time) is Urgency.NO_RECENT_LEVEL and old.advice.status != "ok"


@pytest.mark.parametrize(
    ("rows", "now", "text", "is_overdue"),
    [
        (HEAD + DAYS, "03 23:59", "today", False),
        (HEAD + DAYS, "04 23:59", "yesterday", False),
        (HEAD + DAYS, "05 00:00", "2 days ago", True),
        (HEAD + DAYS, "01 12:00", "dated in the future", False),
        (hours(1, 8), "04 08:01", "1 minute ago", False),
        (hours(1, 8), "04 11:00", "3 hours ago", False),
        (hours(1, 8), "04 11:01", "3 hours ago", True),
        (hours(7, 8), "05 07:00", "23 hours ago", False),
    ],
)
def test_readings_are_overdue_by_their_own_rhythm(tmp_path, rows, now, text, is_overdue):
    (desk := Desk(tmp_path)).bring(rows)
    freshness, now = dams.freshness_of(desk.dam), datetime.fromisoformat(f"2020-03-{now}")
    assert (age_text(freshness, now), freshness.is_overdue(now)) == (text, is_overdue)
    assert dams.freshness_of(open_dam(tmp_path / "in.csv")) == freshness


def test_the_command_lists_every_dam_and_names_the_one_that_it_cannot_read(damcbr, tmp_path, dam_file):
    over = project_of(tmp_path, "over", [10.3, 10.6], date.today(), danger_level=10.5)
    done = damcbr("dams", dam_file, "gone.damcbr", over, "--json", status=2)
    first, *others = json.loads(done.stdout)
    advice = open_dam(over).advise()
    assert (first["dam"], first["stage"], first["alarm"], first["days_old"]) == ("over", "Danger", True, 0)
    assert (first["gates"], first["headline"], first["room"]) == (advice.gates, advice.headline, -0.1)
    assert [(row["dam"], row["alarm"], row["overdue"]) for row in others] == [
        ("gone", None, None),
        ("river", False, True),
    ]
    assert all(row.keys() == first.keys() for row in others) and "gone.damcbr: there is no such project" in done.stderr
    assert "0.10 m above the danger level" in damcbr("dams", over).stdout
