"""What a project keeps as JSON: the dam's settings, how each kind of file is read, and scenarios."""

import json
from dataclasses import asdict
from sqlite3 import Connection
from typing import Any

from damcbr.dam.settings import DamSettings
from damcbr.store.project import now
from damcbr.telemetry import ReadOptions


def settings(db: Connection) -> DamSettings:
    return DamSettings.from_json(json.loads(db.execute("SELECT settings FROM dam").fetchone()[0]))


def save_settings(db: Connection, new: DamSettings) -> None:
    db.execute("UPDATE dam SET settings = ?", (json.dumps(new.as_json()),))


def is_simulated(db: Connection) -> bool:
    return bool(db.execute("SELECT simulated FROM dam").fetchone()[0])


def layouts(db: Connection) -> list[tuple[tuple[str, ...], ReadOptions]]:
    """Headers and the options that a file with them was read with, the latest first."""
    found = []
    for headers, options in db.execute("SELECT headers, options FROM layouts ORDER BY rowid DESC"):
        stored = json.loads(options)
        stored["columns"] = tuple(map(tuple, stored["columns"]))
        found.append((tuple(json.loads(headers)), ReadOptions(**stored)))
    return found


def save_layout(db: Connection, headers: tuple[str, ...], options: ReadOptions, source: int | None) -> None:
    if (headers, options) not in layouts(db):
        db.execute(
            "INSERT OR REPLACE INTO layouts VALUES (?, ?, ?)",
            (json.dumps(headers), json.dumps(asdict(options)), source),
        )


def scenarios(db: Connection) -> dict[str, dict[str, Any]]:
    return {name: json.loads(text) for name, text in db.execute("SELECT name, scenario FROM scenarios ORDER BY name")}


def save_scenario(db: Connection, name: str, scenario: dict[str, Any]) -> None:
    db.execute("INSERT INTO scenarios VALUES (?, ?, ?)", (name, now(), json.dumps(scenario)))


def delete_scenario(db: Connection, name: str) -> None:
    db.execute("DELETE FROM scenarios WHERE name = ?", (name,))
