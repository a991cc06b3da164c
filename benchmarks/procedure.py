"""What a procedure of 200 rows adds to the time of one advice: python -m benchmarks.procedure"""

from itertools import pairwise, product

from benchmarks.measuring import duration, line, side_by_side, table, verdict
from damcbr import open_dam
from damcbr.dam import hourly_simulation as simulated
from damcbr.dam.settings import HOLDS

SEASONS = ("01-01", "03-31"), ("04-01", "06-30"), ("07-01", "09-30"), ("10-01", "12-31")


def long_procedure():
    """Four seasons, five bands of level, five of inflow and both trends."""
    bands, inflows = pairwise((140, 146, 148, 150, 151, 160)), (2000, 1500, 1000, 500, 0)
    return [
        {"from": first, "to": last, "level_from": low, "level_to": high, "inflow_from": inflow, "trend": trend}
        | {"at_least": f"{5 * (low - 140)}%", "at_most": 3000 - inflow / 10}
        for (first, last), (low, high), inflow, trend in product(SEASONS, bands, inflows, ("rising", "falling"))
    ]


if __name__ == "__main__":
    settings = {name: getattr(simulated.HOURLY_SAMPLE_SETTINGS, name) for name in HOLDS}
    dam = open_dam(simulated.simulate_hours(simulated.SAMPLE_HOURS, simulated.SAMPLE_SEED), **settings)
    free, bound = dam.with_settings(procedure=None), dam.with_settings(procedure=long_procedure())
    without, under = side_by_side(free.advise, bound.advise)
    table("One advice in the hourly sample's flood", "No procedure", "200 rows", "Ratio", "At most 2×")
    line(duration(without), duration(under), f"{under / without:.2f}×", verdict(under <= 2 * without))
