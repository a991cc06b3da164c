"""The outlook's accuracy on real dams.

    python -m benchmarks.outlook FLOWS.csv... [--gates DAM.csv...]

FLOWS are daily files with water_level, rainfall, inflow, outflow and storage_hm3. The storage is hidden from damcbr,
and turns its levels into volumes. DAMs are any files that damcbr reads, with rain and gates.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import damcbr
from benchmarks.measuring import line, table
from damcbr.dam.studies.level_skill import score_levels

WARM_UP = 730  # days
LEAD = 3
HM3_A_DAY = 0.0864  # of 1 m³/s
RISES_A_DAM = 7


def read_flows(path):
    record = pd.read_csv(path, parse_dates=["date"], index_col="date").asfreq("D")
    days = record[["water_level", "rainfall", "inflow", "outflow"]]
    return days.rename(columns={"water_level": "level", "rainfall": "rain"}), record["storage_hm3"]


def published_pool(level, storage):
    """Storage as a function of level: through the medians of 25 bands of level, and straight on beyond them."""
    bands = pd.DataFrame({"level": level, "storage": storage}).dropna()
    levels, storages = bands.groupby(pd.cut(bands["level"], 25), observed=True).median().cummax().to_numpy().T
    below, above = ((storages[b] - storages[a]) / (levels[b] - levels[a]) for a, b in ((0, 2), (-3, -1)))
    return lambda at: (
        np.interp(at, levels, storages) + below * np.minimum(at - levels[0], 0) + above * np.maximum(at - levels[-1], 0)
    )


def coming(values):
    return values.rolling(LEAD).sum().shift(-LEAD)


def outlook_scores(days, volume):
    steady = volume(days["level"]) + (LEAD * days["inflow"] - coming(days["outflow"])) * HM3_A_DAY
    known = {"outcome": days["level"].shift(-LEAD), "inflow": coming(days["inflow"]), "rain": coming(days["rain"])}
    made = damcbr.open_dam(days).backtest_levels().query("lead == @LEAD")
    scored = pd.DataFrame({**known, "steady": steady})[WARM_UP:].dropna().join(made)
    error_of_steady = (scored["steady"] - volume(scored["outcome"])).abs()
    error = (volume(scored["level"]) - volume(scored["outcome"])).abs().fillna(error_of_steady)
    inside = scored["outcome"].between(scored["level_low"], scored["level_high"])
    flood = scored["inflow"] >= scored["inflow"].quantile(0.95)
    ratios = [error[chosen].sum() / error_of_steady[chosen].sum() for chosen in (slice(None), flood)]
    return *ratios, inside.mean(), inside[flood].mean()


def shut_gates(dam):
    """For the largest rises from shut gates that were met by opening them, at a dam whose balance is unknown.

    With the gates kept shut and the real rain, does the middle level reach the real peak, and does the band's top?
    """
    days, taken = dam.record.days, []
    peak, opened = (values.rolling(LEAD).max().shift(-LEAD) for values in (days.level, days.gates))
    rises = (peak - days.level)[(days.gates == 0) & (opened > 0) & coming(days.rain).notna()]
    for day in rises[days.index[WARM_UP // 2] :].dropna().sort_values(ascending=False).index:
        is_apart = all(abs((day - other).days) > 2 * LEAD for other in taken)
        if len(taken) < RISES_A_DAM and is_apart and not dam.record.water.physics(days.index.get_loc(day)).balanced:
            taken.append(day)
            shut = dam.whatif(day, rain=days.rain[day:].iloc[1 : LEAD + 1].tolist(), gates=[0] * LEAD).days
            yield shut.level.max() >= peak[day], shut.level_high.max() >= peak[day]


def show(title, header, rows):
    table(title, "Dam", *header)
    for name, values in (*rows.items(), ("**Mean**", np.mean(list(rows.values()), axis=0))):
        line(name, *(f"{value:.3f}" for value in values))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("flows", nargs="+", type=Path)
    parser.add_argument("--gates", nargs="+", type=Path, default=[])
    options = parser.parse_args()
    flows = {path.stem: read_flows(path) for path in options.flows}
    flows = {name: (days, published_pool(days["level"], storage)) for name, (days, storage) in flows.items()}
    gated = {path.stem: damcbr.open_dam(path) for path in options.gates}

    scores = {name: outlook_scores(*dam) for name, dam in flows.items()}
    show("Three days ahead", ["Error", "In floods", "In the band", "In floods"], scores)
    if gated:
        skills = {
            name: score_levels(dam.record.days, dam.backtest_levels().reset_index()) for name, dam in gated.items()
        }
        skills = {name: (skill.error_ratio, skill.coverage) for name, skill in skills.items()}
        show("Three days ahead, given the real gates", ["Error", "In the band"], skills)
        table("Shut gates reach the real peak, with no physics", "Dam", "Rises", "At the middle", "At the band's top")
        for name, dam in gated.items():
            if reached := list(shut_gates(dam)):
                line(name, len(reached), *np.sum(reached, axis=0))
