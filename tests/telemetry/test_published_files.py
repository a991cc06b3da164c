import numpy as np
import pandas as pd
import pytest

from damcbr.errors import InputError
from damcbr.series.merging import combine
from damcbr.series.quality import check
from damcbr.telemetry.options import ReadOptions
from damcbr.telemetry.tables import read_table
from tests.records import Read, read_days


@pytest.mark.parametrize("dam", ["magat", "ambuklao", "tuyen_quang", "kallarkutty", "folsom", "bilancino"])
def test_real_dams_open_with_no_option_and_lose_almost_nothing(reference_data, dam):
    path = reference_data / "dams" / f"{dam}.csv"
    plain, export = pd.read_csv(path), read_days(path)
    metres, millimetres = (0.3048, 25.4) if "water_level_ft" in plain else (1, 1)
    np.testing.assert_allclose(export.days["level"], plain.iloc[:, 1] * metres)
    np.testing.assert_allclose(export.days["rain"], plain.filter(like="rain").mean(axis=1) * millimetres, atol=1e-6)
    np.testing.assert_array_equal(export.days["gates"], plain["gates"])
    assert len(check(export.days).findings) <= 0.002 * len(plain)


def test_day_first_dates_and_five_gauges(reference_data):
    right = read_days(reference_data / "dams/bilancino.csv").days[["level", "rain"]]
    days = read_days(reference_data / "exports/Lake_Bilancino.csv").days
    pd.testing.assert_frame_equal(days.loc[right.index, ["level", "rain"]], right)
    assert days["gates"].isna().all()


def test_daily_bulletins_of_nine_dams(reference_data):
    bulletins = sorted((reference_data / "exports/pagasa").glob("*.csv"))
    days = Read(combine([read_days(path, ReadOptions(dam="Magat")) for path in bulletins])).days
    right = read_days(reference_data / "dams/magat.csv").days["2024-10-21":"2024-10-28"]
    pd.testing.assert_frame_equal(days[["level", "rule_curve"]], right[["level", "rule_curve"]])
    assert days["gates"].dropna().tolist() == [1] * 6


def test_hourly_rows_with_two_gate_columns(reference_data):
    options = ReadOptions(columns=(("gates", "Ncxs"), ("gates", "Ncxm")))
    days = read_days(reference_data / "exports/evn_hourly_song_ba_ha.csv", options).days
    assert len(days) == 27
    assert days.loc["2025-11-30", ["level", "gates"]].tolist() == [102, 2]


def test_the_spill_is_what_passes_the_spillway_and_not_the_turbines(reference_data):
    file, options = reference_data / "exports/evn_hourly_song_ba_ha.csv", ReadOptions(columns=(("gates", "Ncxm"),))
    days = read_days(file, options).days
    assert days.spill.max() > 5000 and (days.outflow - days.spill).between(0, 420).all()


@pytest.mark.parametrize(
    ("name", "cause"), [("campbell_toa5_waterlevel", "psi"), ("cdec_daily_table_FOL", "line 3041")]
)
def test_files_that_must_be_refused(reference_data, name, cause):
    with pytest.raises(InputError, match=cause):
        read_days(reference_data / "exports" / f"{name}.csv")


@pytest.mark.parametrize("name", ["adult", "abalone", "letter", "mushroom", "waveform"])
def test_uci_tables(reference_data, name):
    path = reference_data / "uci" / f"{name}.csv.gz"
    pd.testing.assert_frame_equal(read_table(path), pd.read_csv(path, na_values="?"), check_dtype=False)
