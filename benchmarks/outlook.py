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
from damcbr.dam.projection import HM3_A_DAY, Forecast, Projection, Replay, Water, backtest_levels, score_levels
from damcbr.dam.projection.series import following
from damcbr.errors import InputError

WARM_UP = 730  # days
LEAD = 3
FLOOD_DAYS, FLOODS_A_DAM = 11, 8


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
    made = backtest_levels(days).query("lead == @LEAD").set_index("date")
    scored = pd.DataFrame({**known, "steady": steady})[WARM_UP:].dropna().join(made)
    error_of_steady = (scored["steady"] - volume(scored["outcome"])).abs()
    error = (volume(scored["level"]) - volume(scored["outcome"])).abs().fillna(error_of_steady)
    inside = scored["outcome"].between(scored["level_low"], scored["level_high"])
    flood = scored["inflow"] >= scored["inflow"].quantile(0.95)
    ratios = [error[chosen].sum() / error_of_steady[chosen].sum() for chosen in (slice(None), flood)]
    return *ratios, inside.mean(), inside[flood].mean()


def upper_tail(days, volume, forecast):
    """How often three days' inflow, net of evaporation, passed the band: on all days, and the 5% foreseen wettest."""
    rows = np.arange(WARM_UP, len(days))
    rain = None
    if forecast:
        spread = np.array([0.5, 0.6, 0.7])
        factors = np.random.default_rng(0).lognormal(-(spread**2) / 2, spread, (len(rows), LEAD))
        rain = following(days["rain"].to_numpy(), LEAD)[rows] * factors
    members = np.concatenate([part.inflow.sum(axis=-1) for part in Water(days).ensembles(rows, LEAD, Forecast(rain))])
    median, top = np.quantile(members, [0.5, 0.9], axis=1, method="weibull")
    came = coming(volume(days["level"]).diff() / HM3_A_DAY + days["outflow"]).to_numpy()[rows]
    both = np.isfinite(came + top)
    passed, median = (came > top)[both], median[both]
    return passed.mean(), passed[median > np.quantile(median, 0.95)].mean()


def floods(water, size):
    """Replays of the largest floods that have no gap, each with its first row."""
    taken = []
    for peak in np.argsort(-size.fillna(-np.inf).to_numpy(), kind="stable")[:300]:
        first = int(peak) - FLOOD_DAYS // 2
        if len(taken) < FLOODS_A_DAM and all(abs(first - other) > FLOOD_DAYS for other in taken):
            try:
                yield Replay(water, first, first + FLOOD_DAYS), first
                taken.append(first)
            except InputError:
                continue


def replay_misses(days, volume):
    """For each flood, a quarter of its inflow is let out on top. By how much does the published storage disagree?"""
    for flood, _ in floods(Water(days), days["inflow"].rolling(3, center=True).sum()):
        extra = flood.inflow.mean() / 4
        level = flood.run(outflow=flood.observed.outflow + extra).level[-1]
        yield abs((volume(flood.observed_level[-1]) - volume(level)) / (extra * FLOOD_DAYS * HM3_A_DAY) - 1)


def shut_peaks(days, plan):
    """For each flood with a release: is the peak with none below the real one, in a replay and in a what-if?"""
    water, shut = Water(days), {plan: np.zeros(FLOOD_DAYS)}
    if not water.physics().balanced:
        return
    for flood, first in floods(water, days[plan].where(days[plan] > 0).rolling(3, center=True).sum()):
        rain, peak = days["rain"].iloc[first + 1 : first + FLOOD_DAYS + 1], flood.observed_level.max()
        whatif = np.nan
        if water.physics(first).balanced and rain.notna().all():
            whatif = Projection(water, first).project(rain, **shut).level.max() < peak
        yield flood.run(**shut).level.max() < peak, whatif


def passed_while_shut(days):
    """How often the level passed the band of shut gates in the wettest tenth of spells: if kept shut, and if opened."""
    rows = np.arange(WARM_UP // 2, len(days))
    rain, gates, level = (following(days[name].to_numpy(), LEAD)[rows] for name in ("rain", "gates", "level"))
    parts = Water(days).ensembles(rows, LEAD, Forecast(np.nan_to_num(rain), certain=True), decided=True)
    top = np.concatenate([part.route().high for part in parts]).max(axis=1)
    rain, gates, level = rain.sum(axis=1), gates.sum(axis=1), level.max(axis=1)
    wet = (rain > np.nanquantile(rain, 0.9)) & (days["gates"].to_numpy()[rows] == 0) & np.isfinite(level + top)
    return [(level > top)[wet & chosen].mean() for chosen in (gates == 0, gates > 0)]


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
    gated = {path.stem: damcbr.open_dam(path).record.days for path in options.gates}

    scores = {name: outlook_scores(*dam) for name, dam in flows.items()}
    show("Three days ahead", ["Error", "In floods", "In the band", "In floods"], scores)
    tails = {name: (*upper_tail(*dam, False), *upper_tail(*dam, True)) for name, dam in flows.items()}
    show("Above the band", ["No forecast", "Wettest outlooks", "Simulated forecast", "Wettest outlooks"], tails)
    if gated:
        skills = {name: score_levels(days, backtest_levels(days)) for name, days in gated.items()}
        skills = {name: (skill.error_ratio, skill.coverage) for name, skill in skills.items()}
        show("Three days ahead, given the real gates", ["Error", "In the band"], skills)

    table("A replay's volume against the published storage", "Dam", "Floods", "Median miss", "Largest miss")
    for name, dam in flows.items():
        misses = list(replay_misses(*dam))
        line(name, len(misses), f"{np.median(misses):.1%}", f"{max(misses):.1%}")
    peaks = [peak for days, _ in flows.values() for peak in shut_peaks(days, "outflow")]
    peaks += [peak for days in gated.values() for peak in shut_peaks(days, "gates")]
    table("With no release, the peak is below the real one", "In", "Floods", "Of")
    for name, below in zip(("a replay", "a what-if, at its median"), np.array(peaks, float).T, strict=True):
        line(name, int(np.nansum(below)), np.isfinite(below).sum())
    unknown = {name: passed_while_shut(days) for name, days in gated.items() if not Water(days).physics().balanced}
    if unknown:
        show("Above the band of shut gates, with no physics", ["Kept shut", "Opened"], unknown)
