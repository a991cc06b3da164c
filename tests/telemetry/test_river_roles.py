"""The release of a dam above, and the gauge below."""

from datetime import date, time

import pytest

from damcbr import InputError, open_dam
from damcbr.app.intake import readings
from damcbr.telemetry.reader import read_file
from tests.desk import Desk

ROLES = ["upstream_outflow", "downstream_level", "downstream_flow"]


def file_with(folder, headers):
    (file := folder / "in.csv").write_text(f"date,{headers}\n2020-03-01,29.1{',12.5' * headers.count(',')}\n", "utf-8")
    return file


@pytest.mark.parametrize(
    ("header", "role"),
    [
        *zip(ROLES, ROLES, strict=True),
        ("Tailwater", "downstream_level"),
        ("Tail water level (ft)", "downstream_level"),
        ("Mực nước hạ lưu (m)", "downstream_level"),
        ("下游水位", "downstream_level"),
        ("Downstream river flow (cfs)", "downstream_flow"),
        ("Upstream dam release (m3/s)", "upstream_outflow"),
        ("Downstream alert level", None),
        ("Tailwater temperature", None),
        ("Tailwater level (psi)", None),
        ("Tailwater level (furlongs)", None),
        ("Tailwater level 1,Tailwater level 2", None),
    ],
)
def test_a_column_along_the_river_leaves_the_pools_level_alone(tmp_path, header, role):
    export = read_file(file_with(tmp_path, f"level,{header}"))
    read = {key.quantity: series.values[0] for key, series in export.observations.items()}
    assert read.pop("level") == 29.1
    assert list(read) == ([role] if role else [])


def test_a_tailwater_alone_is_never_the_pools_level(tmp_path):
    with pytest.raises(InputError, match="level"):
        open_dam(file_with(tmp_path, "Tailwater level (m)"))


def test_they_are_stored_typed_and_exported(tmp_path):
    desk = Desk(tmp_path)
    desk.bring("date,level\n2020-03-01,29\n2020-03-02,29\n")
    desk.bring(f"time,{','.join(ROLES)}\n2020-03-01 08:00,70,3.1,95\n")
    readings.type_reading(desk.dam, date(2020, 3, 2), time(8), dict(zip(ROLES, (80, 3.2, 99), strict=True)), "day")
    desk.dam.readings.to_csv(tmp_path / "out.csv")
    for dam in (desk.dam, open_dam(tmp_path / "out.csv")):
        assert dam.readings[ROLES].to_numpy().tolist() == [[70, 3.1, 95], [80, 3.2, 99]]


@pytest.mark.parametrize(
    ("name", "roles"), [("rivers/zhexi.csv.gz", ROLES[:1]), ("gauges/below_dakdrinh.csv", ROLES[1:])]
)
def test_real_records(reference_data, name, roles):
    assert set(roles) <= {key.quantity for key in read_file(reference_data / name, need_level=False).observations}
