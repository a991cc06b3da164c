"""A dam is asked only for what it lacks."""

import pandas as pd
import pytest

from damcbr import InputError, open_dam
from damcbr.app.studies import physics, storms
from tests.hours import readings
from tests.rivers import GATES_ONLY


def new_dam(days, outflows, **settings):
    levels = [50 + day / 10 for day in range(days)]
    table = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=days), "water_level": levels, "outflow": 20.0})
    table.loc[: days - outflows - 1, "outflow"] = None
    return open_dam(table.assign(rainfall=5), danger_level=50.5, **settings)


@pytest.mark.parametrize(("settings", "words"), [({"pool_area": 8}, "outflow"), ({}, "pool_area")])
def test_every_request_names_what_is_lacking(settings, words):
    dam = new_dam(10, 2, **settings)
    results = dam.advise(inflow_forecast=[90]), dam.whatif(rain=[5]), dam.review(), dam.floods(), physics.overview(dam)
    said = [" ".join(result.warnings) for result in results] + [storms.offer(dam, dam.record.last_day).why_no_plans]
    for ask in (
        lambda: dam.whatif(rain=[5], outflow=[30]),
        lambda: dam.whatif(inflow=[50]),
        lambda: dam.replay("2020-01-02", "2020-01-08", policy="hindsight"),
    ):
        with pytest.raises(InputError) as refusal:
            ask()
        said.append(str(refusal.value))
    for text in said:
        assert words in text and "discharge" not in text and ("area" in text) != bool(settings)


def test_a_week_of_outflows_is_enough():
    assert new_dam(7, 7, pool_area=8).whatif(rain=[5], outflow=[30]).days.outflow.tolist() == pytest.approx([30])


@pytest.mark.parametrize(("entered", "asked"), [("pool_area", "discharge"), ("gate_discharge", "area")])
def test_a_gated_dam_is_not_asked_for_what_was_entered(entered, asked):
    dam = open_dam(GATES_ONLY[:200], **{entered: 10})
    results = dam.advise(inflow_forecast=[90]), dam.whatif(rain=[5]), dam.review(), physics.overview(dam)
    with pytest.raises(InputError) as refusal:
        dam.whatif(rain=[5], outflow=[30])
    for text in (*(" ".join(result.warnings) for result in results), str(refusal.value)):
        assert asked in text and entered.split("_")[1] not in text


def test_a_flood_that_begins_with_the_record_is_not_blamed_on_an_area_that_was_entered():
    dam = open_dam(readings().tail(90), pool_area=18, danger_level=152)
    for result in (dam.floods(), dam.review(policies="advice")):
        (text,) = (each for each in result.warnings if "no water balance" in each)
        assert "too few" in text and "pool_area" not in text
