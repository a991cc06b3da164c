"""A project's observations, packed by blocks of days so that a change reads and writes only the blocks around it."""

import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import groupby, takewhile
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from msgspec import msgpack

from damcbr.quantities import QUANTITIES
from damcbr.series.changes import Held
from damcbr.series.merging import latest, nonempty
from damcbr.telemetry.observations import DAY, Form, Observations, SeriesKey, TimeSeries, run_starts

DAYS_A_BLOCK = 32  # part of the format
_BLOCK = DAYS_A_BLOCK * DAY

Blocks = frozenset[int]


class Layer(NamedTuple):
    """What one source gave for one series in one block."""

    source: int
    is_typed: bool
    is_undone: bool
    is_declined: bool
    series: TimeSeries


def blocks_of(given: Observations) -> Blocks:
    return frozenset(block for series in given.values() for block, _ in _by_block(series))


def blocks_from(db: Connection, source: int) -> Blocks:
    return frozenset(block for (block,) in db.execute("SELECT block FROM observations WHERE source = ?", (source,)))


def spans(db: Connection, after: int) -> Iterator[tuple[int, str, int, int, int]]:
    """For what later sources than this gave: the source, the quantity, how many values, and the first and last time."""
    # Rows are only ever added, so those of the latest sources are found without reading the rest.
    named, rows = keys(db), db.execute("SELECT source, series, declined, packed FROM observations ORDER BY rowid DESC")
    for source, series, declined, packed in takewhile(lambda row: row[0] > after, rows):
        if named[series].is_reading and not declined:
            times = _unpacked(packed).times
            yield source, named[series].quantity, len(times), int(times[0]), int(times[-1])


def around(blocks: Blocks, margin: int = 1) -> Blocks:
    return frozenset(block + step for block in blocks for step in range(-margin, margin + 1))


def keys(db: Connection) -> dict[int, SeriesKey]:
    rows = db.execute("SELECT id, quantity, name, form FROM series")
    return {number: SeriesKey(quantity, name, Form(form)) for number, quantity, name, form in rows}


def add(db: Connection, source: int, given: Observations, *, declined: bool = False) -> None:
    db.executemany("INSERT OR IGNORE INTO series (quantity, name, form) VALUES (?, ?, ?)", given)
    numbers = {key: number for number, key in keys(db).items()}
    rows = (
        (block, source, numbers[key], declined, _packed(part))
        for key, series in given.items()
        for block, part in _by_block(series)
    )
    db.executemany("INSERT INTO observations VALUES (?, ?, ?, ?, ?)", rows)


def rewrite(db: Connection, key: SeriesKey, layer: Layer) -> None:
    """For a migration: put this in the place of all that the layer's source gave for the series."""
    number = next(number for number, named in keys(db).items() if named == key)
    where = "source = ? AND series = ? AND declined = ? AND block BETWEEN ? AND ?"
    first, last = (layer.series.times[[0, -1]] // _BLOCK).tolist()
    db.execute(f"DELETE FROM observations WHERE {where}", (layer.source, number, layer.is_declined, first, last))
    add(db, layer.source, {key: layer.series}, declined=layer.is_declined)


def layers(
    db: Connection, blocks: Blocks | None = None, quantities: Container[str] = QUANTITIES
) -> dict[SeriesKey, list[Layer]]:
    """All that was ever given in these blocks, or in all. Within a block, later sources come later."""
    return defaultdict(list, each_series(db, blocks, quantities))


def each_series(
    db: Connection, blocks: Blocks | None = None, quantities: Container[str] = QUANTITIES
) -> Iterator[tuple[SeriesKey, list[Layer]]]:
    """The layers are unpacked one series at a time, as all of a long record's would fill the memory."""
    query = """SELECT series, source, typed, undone, declined, packed FROM observations JOIN sources ON source = id
               WHERE block BETWEEN ? AND ? ORDER BY block, source"""
    named, found = keys(db), defaultdict(list)
    for span in [(-(2**62), 2**62)] if blocks is None else _spans(blocks):
        for series, source, typed, undone, declined, packed in db.execute(query, span):
            if named[series].quantity in quantities:
                found[named[series]].append((source, bool(typed), bool(undone), bool(declined), packed))
    for key, rows in found.items():
        yield (
            key,
            [
                Layer(source, typed, undone, declined, _unpacked(packed))
                for source, typed, undone, declined, packed in rows
            ],
        )


def standing(of_series: list[Layer]) -> tuple[TimeSeries, np.ndarray]:
    """The value that stands for each time, NaN where it was taken back, and its layer's place."""
    places = np.array([at for at, layer in enumerate(of_series) if not layer.is_undone and not layer.is_declined], int)
    if not len(places):
        return of_series[0].series[:0], places
    series, which = latest([of_series[at].series for at in places])
    return series, places[which]


def in_force(db: Connection, blocks: Blocks | None = None, quantities: Container[str] = QUANTITIES) -> Observations:
    found, times = {}, np.empty(0, np.int64)
    for key, of_series in each_series(db, blocks, quantities):
        series = standing(of_series)[0].known()
        times = times if np.array_equal(times, series.times) else series.times  # a logger's series share theirs
        found[key] = TimeSeries(times, series.values)
    return nonempty(found)


def held(db: Connection, blocks: Blocks) -> Held:
    current, from_files, typed = {}, {}, {}
    for key, of_series in layers(db, blocks).items():
        series, places = standing(of_series)
        current[key] = series.known()
        typed[key] = series[np.array([layer.is_typed for layer in of_series], bool)[places]]
        if filed := [layer.series.known() for layer in of_series if not layer.is_typed and not layer.is_undone]:
            from_files[key] = latest(filed)[0]
    return Held(nonempty(current), nonempty(from_files), nonempty(typed))


def bundled(given: Observations) -> dict[int, bytes]:
    """For each block, all these series in one value."""
    by_block = defaultdict(list)
    for key, series in given.items():
        for block, part in _by_block(series):
            by_block[block].append((key, _packed(part)))
    return {block: msgpack.encode(parts) for block, parts in by_block.items()}


def unbundled(bundles: Iterable[bytes]) -> Observations:
    """The series in what `bundled` gave for some blocks, in their order."""
    parts = defaultdict(list)
    for bundle in filter(None, bundles):
        for key, packed in msgpack.decode(bundle, type=list[tuple[SeriesKey, bytes]]):
            parts[key].append(_unpacked(packed))
    return {key: latest(series)[0] for key, series in parts.items()}


def _by_block(series: TimeSeries) -> Iterator[tuple[int, TimeSeries]]:
    starts = run_starts(series.times // _BLOCK).tolist()
    for start, stop in zip(starts, [*starts[1:], len(series)], strict=False):
        yield int(series.times[start] // _BLOCK), series[start:stop]


def _spans(blocks: Iterable[int]) -> Iterator[tuple[int, int]]:
    for _, run in groupby(enumerate(sorted(blocks)), key=lambda pair: pair[1] - pair[0]):
        members = [block for _, block in run]
        yield members[0], members[-1]


def _packed(series: TimeSeries) -> bytes:
    """The steps between the times, which are mostly alike, and then the values."""
    steps = series.times.astype("<i8")
    steps[1:] -= series.times[:-1]
    return zlib.compress(steps.tobytes() + series.values.astype("<f8").tobytes(), 1)


def _unpacked(packed: bytes) -> TimeSeries:
    steps, values = np.frombuffer(zlib.decompress(packed), "<i8").reshape(2, -1)
    return TimeSeries(steps.cumsum(), values.view("<f8"))
