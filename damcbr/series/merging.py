"""Observations from several sources as one. They merge by time, quantity and series, however files were cut."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from damcbr.errors import InputError
from damcbr.quantities import SAME
from damcbr.series.growing import appended
from damcbr.telemetry.export import Export
from damcbr.telemetry.findings import Finding, by_day, given_twice
from damcbr.telemetry.limits import MAX_FINDINGS
from damcbr.telemetry.observations import DAY, NOTHING, Observations, SeriesKey, TimeSeries, agreed, run_starts
from damcbr.telemetry.words import without


def latest(layers: Sequence[TimeSeries]) -> tuple[TimeSeries, np.ndarray]:
    """For each time, the value of the last layer that has one, and that layer's place."""
    if len(filled := [place for place, each in enumerate(layers) if len(each)]) == 1:
        return layers[filled[0]], np.broadcast_to(np.int32(filled[0]), len(layers[filled[0]]))
    joined, layer = _joined(layers)
    is_last = np.append(joined.times[1:] != joined.times[:-1], True)[: len(joined)]
    return (joined, layer) if is_last.all() else (joined[is_last], layer[is_last])


def overlaid(*layers: Observations) -> Observations:
    """What is in force: later layers replace or take back the values of earlier ones."""
    return nonempty({key: _in_force(series) for key, series in _by_key(layers).items()})


def news_in(incoming: Observations, known: Observations) -> Observations:
    """The observations that are not among the known ones, or have another value."""
    met = {key: new for key, new in incoming.items() if key in known}
    news = {key: new[~(np.abs(known[key].at(new.times) - new.values) <= SAME)] for key, new in met.items()}
    return nonempty(incoming | news)


def nonempty(observations: Observations) -> Observations:
    return {key: series for key, series in observations.items() if len(series)}


def combine(exports: Sequence[Export]) -> Export:
    """Files given together have no order. Where they differ, the value is left out, as within one file."""
    if not exports:
        raise InputError("No file was given. Choose at least one.")
    if len(exports) == 1:
        return exports[0]
    dams = {without(export.dam, "dam"): export.dam for export in exports if export.dam}
    if len(dams) > 1:
        raise InputError(f"The files hold different dams: {', '.join(dams.values())}. Import one dam at a time.")
    findings = [finding for export in exports for finding in export.findings]
    by_key = _by_key(export.observations for export in exports)
    observations = nonempty({key: _agreed(key, layers, findings) for key, layers in by_key.items()})
    orders = {export.date_order for export in exports} - {None}
    return Export(
        observations,
        by_day(dict.fromkeys(findings)),
        tuple(dict.fromkeys(column for export in exports for column in export.columns)),
        tuple(dict.fromkeys(header for export in exports for header in export.headers)),
        next(iter(dams.values()), None),
        tuple(dict.fromkeys(notice for export in exports for notice in export.notices)),
        orders.pop() if len(orders) == 1 else None,
        tuple(span for export in exports for span in export.clocks),
    )


def _in_force(layers: Sequence[TimeSeries]) -> TimeSeries:
    first, last = layers[0], layers[-1]
    if len(layers) == 2 and len(first) > len(last) > 0 and first.times[-1] < last.times[0]:
        return TimeSeries(appended(first.times, last.times), appended(first.values, last.values)).known()
    return latest(layers)[0].known()


def _by_key(layers: Iterable[Observations]) -> dict[SeriesKey, list[TimeSeries]]:
    by_key = defaultdict(list)
    for layer in layers:
        for key, series in layer.items():
            by_key[key].append(series)
    return by_key


def _joined(layers: Sequence[TimeSeries]) -> tuple[TimeSeries, np.ndarray]:
    """All readings in the order of time, and then of their layers. Times may repeat."""
    times, values = (np.concatenate(part) for part in zip(*((each.times, each.values) for each in layers), strict=True))
    joined, layer = TimeSeries(times, values), np.repeat(np.arange(len(layers), dtype=np.int32), list(map(len, layers)))
    if (times[1:] >= times[:-1]).all():
        return joined, layer
    order = np.argsort(times, kind="stable")
    return joined[order], layer[order]


def _agreed(key: SeriesKey, layers: Sequence[TimeSeries], findings: list[Finding]) -> TimeSeries:
    joined, _ = _joined(layers)
    starts = run_starts(joined.times)
    values, conflicts = agreed(joined.values, starts)
    stops = np.append(starts[1:], len(joined))
    for run in conflicts[: max(MAX_FINDINGS - len(findings), 0)]:
        given = (f"{value:.10g}" for value in joined.values[starts[run] : stops[run]])
        findings.append(given_twice(key, joined.times[starts[run]], given))
    return TimeSeries(joined.times[starts], values).known()


def first_day_unlike(old: Observations, new: Observations) -> float:
    """The number of the first day on which two sets of observations differ; infinite if there is none."""
    first = np.inf
    for key in old.keys() | new.keys():
        one, other = old.get(key, NOTHING), new.get(key, NOTHING)
        count = min(len(one), len(other))
        differs = (one.times[:count] != other.times[:count]) | (one.values[:count] != other.values[:count])
        same = int(differs.argmax()) if differs.any() else count
        first = min([first, *(int(series.times[same]) // DAY for series in (one, other) if same < len(series))])
    return first
