"""Make the adaptive model's prior from some dams, and score each dam under a prior made without it.

python benchmarks/adaptive_prior.py DAM.csv DAM.csv...
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import damcbr
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.models.adaptive.features import Scales, columns_of, features_of, gates_held
from damcbr.dam.advice.models.adaptive.log_odds import PRIOR, Coefficients, allowed_signs, examples, logistic_fit
from damcbr.dam.record import Record

FEATURE_PRECISION = 1.0
DAM_PRECISION = 1.0  # of each dam's own constant, which keeps a dam that seldom spills from bending the features
TYPICAL_MOVES = 25  # a dam counts by the square root of its moves, so that the longest record does not rule
WARM_UP_DAYS = 365


def pooled_prior(records: list[Record]) -> Coefficients:
    dams = [columns_of(Adviser(record).cases) for record in records]
    features = [features_of(cases, Scales.of(cases)) for cases in dams]
    prior = {}
    for move, names in PRIOR.items():
        parts = []
        for cases, own_features, marker in zip(dams, features, np.eye(len(dams)), strict=True):
            rows, moved = examples(move, names, own_features, gates_held(cases), cases["gates"])
            weights = np.full(len(rows), np.sqrt(TYPICAL_MOVES / max(moved.sum(), 1)))
            parts.append((np.hstack([rows, np.tile(marker, (len(rows), 1))]), moved, weights))
        rows, moved, weights = map(np.concatenate, zip(*parts, strict=True))
        precision = [0.01 if name == "constant" else FEATURE_PRECISION for name in names] + [DAM_PRECISION] * len(dams)
        signs = np.pad(allowed_signs(move, names), (0, len(dams)))
        fitted = logistic_fit(rows, moved, np.zeros(len(signs)), np.array(precision), signs, weights)
        prior[move] = dict(zip(names, fitted[: len(names)].round(2).tolist(), strict=True))
    return prior


def scores(record: Record, prior: Coefficients) -> dict[str, float]:
    """The figures of docs/adaptive-model.md, walk-forward, on the days that end three days of complete readings."""
    adviser = Adviser(record)
    adviser.model.prior = prior
    days = record.days
    complete = days.level.notna() & days.gates.notna() & (days.rain.notna() | days.inflow.notna())
    at = np.flatnonzero(complete.rolling(3).sum() == 3)
    at = at[at >= WARM_UP_DAYS]
    judged = adviser.judge(at)
    done, before = judged.targets.gates.to_numpy(), judged.targets.gates_before.to_numpy()
    advised = np.where(np.isnan(judged.revision.gates), before, judged.revision.gates)
    misses = judged.shares.cumsum(axis=1) - (done[:, None] <= np.arange(judged.shares.shape[1]))
    step, more = done - before, judged.share_for_more.round(9)
    return {
        "rps": (misses**2).sum() / np.abs(step).sum(),
        "mae": np.abs(advised - done).sum() / np.abs(step).sum(),
        "rises": np.mean(more[step > 0] > np.quantile(more[step <= 0], 0.95, method="higher")),
        "moves": np.mean(((advised - before) * step)[step != 0] > 0),
    }


def main(paths: list[Path]) -> None:
    records = {path.stem: damcbr.open_dam(path).record for path in paths}
    prior = pooled_prior([*records.values()])
    print("PRIOR =", json.dumps(prior, indent=4))
    left_out = {name: pooled_prior([records[other] for other in records if other != name]) for name in records}
    for title, priors in ("this prior", dict.fromkeys(records, prior)), ("a prior from the other dams", left_out):
        table = pd.DataFrame({name: scores(record, priors[name]) for name, record in records.items()}).T
        table.loc["mean"] = table.mean()
        print(f"\nWith {title}\n{table.round(3)}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main([Path(name) for name in sys.argv[1:]])
