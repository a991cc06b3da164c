"""The hourly sample keeps to its physics, and opens as a simulated dam in a flood."""

import shutil

import numpy as np
import pandas as pd
import pytest

from damcbr import open_dam
from damcbr.app.project import projects
from damcbr.app.shift.move_checks import moment_of_move
from damcbr.dam import hourly_simulation as simulated
from damcbr.dam.hourly_simulation import HOURLY_SAMPLE_SETTINGS as SETTINGS
from damcbr.dam.hourly_simulation import LIFT_COLUMNS, hourly_sample, simulate_hours
from damcbr.series.lifts import lifts_of

METRES_AN_HOUR = 3600 / (SETTINGS.pool_area * 1e6)  # of 1 m³/s


@pytest.fixture(scope="module")
def sample():
    return pd.read_csv(projects.HOURLY_SAMPLE_FILE, parse_dates=["time"])


def gates_flow(level, lifts):
    head = np.asarray(level)[..., None] - SETTINGS.crest_level
    return SETTINGS.gate_coefficient * SETTINGS.gate_width * (head**1.5 - (head - lifts).clip(0) ** 1.5).sum(axis=-1)


def test_the_shipped_files_are_what_the_generator_makes(sample):
    forecasts = pd.read_csv(projects.HOURLY_SAMPLE_FORECASTS, parse_dates=["issued", "time"])
    for shipped, made in zip((sample, forecasts), hourly_sample(), strict=True):
        pd.testing.assert_frame_equal(shipped, made, check_dtype=False, atol=0.11)
    assert sample.time.iloc[-1] - pd.Timedelta(hours=6) < forecasts.issued.max() <= sample.time.iloc[-1]


@pytest.mark.parametrize("minutes", [10, 60])
def test_the_flows_close_the_balance_and_follow_the_law_of_the_gates(minutes):
    record = simulate_hours(1500, simulated.SAMPLE_SEED, minutes=minutes)
    rise = (record.inflow - record.outflow) * METRES_AN_HOUR * minutes / 60
    assert (record.water_level.diff() - rise).abs().max() < 0.02
    assert np.ptp(record.water_level - rise.cumsum()) < 0.03
    assert record.spill.max() > 300
    by_law = gates_flow(record.water_level, record[LIFT_COLUMNS].to_numpy())
    np.testing.assert_allclose(record.spill, by_law, rtol=0.02, atol=0.1)


def test_a_seed_has_the_same_water_at_any_step():
    hours, minutes = (simulate_hours(1500, 3, minutes=step) for step in (60, 10))
    summed = minutes.groupby(minutes.time.dt.ceil("h")).agg({"rainfall": "sum", "inflow": "mean"})
    np.testing.assert_allclose(summed, hours[["rainfall", "inflow"]], atol=0.11)


def test_the_sample_ends_where_holding_the_lifts_fails_and_the_safe_flow_does_not(sample):
    to_come = simulate_hours(len(sample) + 48, simulated.SAMPLE_SEED).inflow[len(sample) :]
    last = sample.iloc[-1]
    held = [last.water_level]
    for inflow in to_come:
        outflow = gates_flow(held[-1], last[LIFT_COLUMNS].to_numpy(float)) + last.outflow - last.spill
        held.append(held[-1] + (inflow - outflow) * METRES_AN_HOUR)
    released = last.water_level + ((to_come - SETTINGS.safe_flow) * METRES_AN_HOUR).cumsum()
    assert released.max() < SETTINGS.danger_level < max(held)


def test_a_copy_and_the_project_are_simulated_and_have_the_settings_and_the_lifts(sample, tmp_path):
    copy = shutil.copy(projects.HOURLY_SAMPLE_FILE, tmp_path / "copy.csv")
    for dam in (open_dam(copy), projects.open_sample(tmp_path, hourly=True)):
        assert dam.simulated and dam.settings == SETTINGS
        assert moment_of_move(dam) == sample.time.iloc[-1]
        assert not dam.record.readings.findings
        lifts = lifts_of({key: each.series for key, each in dam.sourced().items()})
        np.testing.assert_array_equal([each.values for each in lifts.values()], sample[LIFT_COLUMNS].T)
