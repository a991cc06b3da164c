"""A short running total cannot be told from a storm that builds, so damcbr says what it took it for."""

import pytest

from damcbr import open_dam
from damcbr.notices import Code


@pytest.mark.parametrize(
    ("header", "rain", "is_doubted"),
    [("rain", (10, 25, 45, 80), True), ("cumulative rain", (10, 25, 45, 80), False), ("rain", (10, 25, 45, 8), False)],
)
def test_rain_that_only_climbs_is_doubted(damcbr, tmp_path, header, rain, is_doubted):
    rows = "".join(f"2020-03-0{day},29,{amount}\n" for day, amount in enumerate(rain, 1))
    (path := tmp_path / "in.csv").write_text(f"date,level,{header}\n{rows}")
    assert (Code.MAY_BE_TOTAL in [notice.code for notice in open_dam(path).notices]) == is_doubted
    assert ("may be a running total" in damcbr("import", "dam.damcbr", path).stderr) == is_doubted
