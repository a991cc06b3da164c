"""Each gate's own series, whatever its sources called it."""

from collections import defaultdict

from damcbr.notices import Code, Notice
from damcbr.quantities import GATE_OPENING, GATES, QUANTITIES
from damcbr.series.merging import latest
from damcbr.telemetry.columns.series_names import gate_key, gate_number
from damcbr.telemetry.observations import Observations, SeriesKey, TimeSeries

_SENSOR_ERROR = 1.02  # a gate that is fully raised may read this much of its height


def lifts_of(observations: Observations) -> dict[int, TimeSeries]:
    """Each gate's lift in m, by its number from 1. A gate whose name has no number is left out."""
    lifts = one_series_a_gate({key: each for key, each in observations.items() if key.quantity == GATE_OPENING.name})
    numbered = {number: series.known() for key, series in lifts.items() if (number := number_of(key))}
    return {number: numbered[number] for number in sorted(numbered) if len(numbered[number])}


def lifts_beyond(observations: Observations, height: float) -> list[Notice]:
    """A notice for each gate that is read at more than this height in m."""
    highest = {gate: float(series.values.max()) for gate, series in lifts_of(observations).items()}
    return [
        Notice(Code.LIFT_BEYOND_GATE, gate=gate, lift=lift, height=height)
        for gate, lift in highest.items()
        if lift > height * _SENSOR_ERROR
    ]


def number_of(key: SeriesKey) -> int | None:
    """The number of the gate whose lift or state this series is, or None for any other series."""
    is_of_a_gate = key.quantity in (GATES.name, GATE_OPENING.name) and key.is_reading
    return gate_number(key.name) if is_of_a_gate else None


def one_series_a_gate(observations: Observations) -> Observations:
    """The observations, with those of "Gate 2" and "Gate 2 lift" as one series, so that no gate counts twice."""
    names: dict[SeriesKey, list[SeriesKey]] = defaultdict(list)
    for key in observations:
        number = number_of(key)
        names[gate_key(QUANTITIES[key.quantity], number) if number else key].append(key)
    merged = {}
    for plain, keys in names.items():
        if len(keys) == 1:
            merged[keys[0]] = observations[keys[0]]
        else:  # lifts are typed under the plain name, so it comes last and stands
            layers = [observations[key] for key in sorted(keys, key=lambda key: (key == plain, key))]
            merged[plain] = latest(layers)[0]
    return merged
