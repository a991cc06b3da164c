"""What a project keeps as JSON: the dam's settings, how each kind of file is read, and scenarios."""

from dataclasses import asdict
from sqlite3 import Connection
from typing import Any, TypeVar

import msgspec

from damcbr.dam.settings import DamSettings
from damcbr.dam.studies.scenario import Scenario
from damcbr.telemetry.options import ReadOptions

T = TypeVar("T")
Layout = tuple[tuple[str, ...], ReadOptions]  # a file's headers, and the options that it was read with


def to_json(document: Any) -> str:
    return msgspec.json.encode(document).decode()


def from_json(text: str, kind: type[T]) -> T:
    return msgspec.json.decode(text, type=kind)


def settings(db: Connection) -> DamSettings:
    return from_json(db.execute("SELECT settings FROM dam").fetchone()[0], DamSettings)


def save_settings(db: Connection, new: DamSettings) -> None:
    """Only the settings that change are written, so that those of a later release stay as they are."""
    stored = msgspec.json.decode(db.execute("SELECT settings FROM dam").fetchone()[0])
    before, after = asdict(settings(db)), asdict(new)
    changes = {name: value for name, value in after.items() if value != before[name]}
    db.execute("UPDATE dam SET settings = ?", (to_json(stored | changes),))


def is_simulated(db: Connection) -> bool:
    return bool(db.execute("SELECT simulated FROM dam").fetchone()[0])


def layouts(db: Connection) -> list[Layout]:
    """The latest first."""
    rows = db.execute("SELECT headers, options FROM layouts ORDER BY rowid DESC")
    return [(from_json(headers, tuple[str, ...]), from_json(options, ReadOptions)) for headers, options in rows]


def save_layout(db: Connection, layout: Layout, source: int | None) -> None:
    if layout not in layouts(db):
        db.execute("INSERT OR REPLACE INTO layouts VALUES (?, ?, ?)", (*map(to_json, layout), source))


def scenarios(db: Connection) -> dict[str, Scenario]:
    rows = db.execute("SELECT name, scenario FROM scenarios ORDER BY name")
    return {name: from_json(text, Scenario) for name, text in rows}


def save_scenario(db: Connection, name: str, time: str, scenario: Scenario) -> None:
    db.execute("INSERT INTO scenarios VALUES (?, ?, ?)", (name, time, to_json(scenario)))


def delete_scenario(db: Connection, name: str) -> None:
    db.execute("DELETE FROM scenarios WHERE name = ?", (name,))
