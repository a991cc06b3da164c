"""The advice through the floods of four real dams that are read once a day, beside their operators.

    python -m benchmarks.real_floods DATA [DAM...]

DATA is the folder of reference data. A dam has the forecasts that are in its forecasts/. Each cell is the operators /
the advice with its standing order followed / the advice alone. "Caught" counts the floods in which the level got to
the danger level, where the order is to open until it stops. A dam whose pool only the later readings show has a second
row, with that pool's area entered from the start.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import line, table, verdict
from damcbr import open_dam
from damcbr.app.intake import imports
from damcbr.dam.reservoir.evidence import Origin
from damcbr.dam.studies.plans import Plan
from damcbr.dam.studies.track_record import flood_rows, totals
from damcbr.notices import Code

DANGER_LEVELS = {"dams/tuyen_quang": 120, "dams/magat": 193, "dams/ambuklao": 752, "flows/ponmudi": 707.75}
MOST_PEAK = 1.05  # of the operators' peak outflows


def opened(data, name, folder):
    source, forecasts = data / f"{name}.csv", data / "forecasts" / f"{Path(name).name}.csv"
    if forecasts.exists():
        project = folder / f"{source.stem}.damcbr"
        for file in (source, forecasts):
            imports.carry_out(imports.preview(project, [file]), "benchmark")
        source = project
    return open_dam(source, danger_level=DANGER_LEVELS[name])


def measure(dam):
    rows = flood_rows(dam.adviser())
    ordered, alone = totals(rows), totals(flood_rows(dam.adviser(), keeps_standing_order=False))
    caught = sum(any(notice.code is Code.CAUGHT_AT_DANGER for notice in row.notices) for row in rows)
    real, advised = ordered[Plan.HAPPENED], ordered[Plan.FOLLOW]
    forms = {"above_danger": ".0f", "highest_level": ".2f", "peak_outflow_share": ".0%"}
    cells = [
        " / ".join(format(getattr(total, name), form) for total in (real, advised, alone[Plan.FOLLOW]))
        for name, form in forms.items()
    ]
    return (
        real.floods,
        *cells,
        caught,
        verdict(advised.above_danger <= real.above_danger and advised.peak_outflow_share <= MOST_PEAK),
    )


def main(data, names):
    header = "Floods", "Above the danger level", "Highest level, m", "Sum of the peak outflows", "Caught"
    table("Real floods", "Dam and danger level", *header, "As safe as the operators, with no higher peaks")
    with TemporaryDirectory() as folder:
        for name, danger in DANGER_LEVELS.items():
            if not names or Path(name).name in names:
                dam, title = opened(data, name, Path(folder)), f"{Path(name).name}, {danger} m"
                line(title, *measure(dam))
                if (pool := dam.record.water.in_hindsight.physics.pool).source == Origin.SPILL_STEPS:
                    area = round(float(pool.area(danger)), 1)
                    line(f"{title}, with {area} km² entered", *measure(dam.with_settings(pool_area=area)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
