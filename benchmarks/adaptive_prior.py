"""Make the adaptive model's prior from some dams, and score each dam under a prior made without it.

python -m benchmarks.adaptive_prior DAM.csv DAM.csv...

The dams all have gates, or all have flows and no gates.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from damcbr import open_dam
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.columns import columns_of
from damcbr.dam.advice.models.adaptive.chances import allowed_signs, examples
from damcbr.dam.advice.models.adaptive.logistic import logistic_fit
from damcbr.dam.advice.models.adaptive.moves import Coefficients
from damcbr.dam.record import Record

FEATURE_PRECISION = 0.3
DAM_PRECISION = 1.0  # of each dam's own constant, which keeps a dam that seldom spills from bending the features
TYPICAL_MOVES, FEW_MOVES = 25, 10  # a dam counts by the square root of its moves, so the longest record does not rule
WARM_UP_DAYS = 365


def pooled_prior(records: list[Record]) -> Coefficients:
    dams = []
    for record in records:
        adviser = Adviser(record)
        cases = columns_of(adviser.cases)
        moves = adviser.model.moves(cases)
        dams.append(examples(moves, cases, moves.prior))
    prior = {}
    for name, features in moves.prior.items():
        parts = []
        for dam, marker in zip(dams, np.eye(len(dams)), strict=True):
            rows, moved = dam[name]
            weights = np.full(len(rows), np.sqrt(TYPICAL_MOVES / max(moved.sum(), FEW_MOVES)))
            parts.append((np.hstack([rows, np.tile(marker, (len(rows), 1))]), moved, weights))
        rows, moved, weights = map(np.concatenate, zip(*parts, strict=True))
        precision = [0.01 if each == "constant" else FEATURE_PRECISION for each in features]
        precision += [DAM_PRECISION] * len(dams)
        signs = np.pad(allowed_signs(moves, name, features), (0, len(dams)))
        fitted = logistic_fit(rows, moved, np.zeros(len(signs)), np.array(precision), signs, weights)
        prior[name] = dict(zip(features, fitted[: len(features)].round(2).tolist(), strict=True))
    return prior


def scores(record: Record, prior: Coefficients) -> dict[str, float]:
    """The figures of docs/adaptive-model.md, walk-forward, on the days that end three days of complete readings."""
    adviser = Adviser(record)
    adviser.model.prior = prior
    days = adviser.windows
    complete = days.level.notna() & days.release.notna() & (days.rain.notna() | days.inflow.notna())
    at = np.flatnonzero(complete.rolling(3).sum() == 3)
    judged = adviser.judge(at[at >= WARM_UP_DAYS])
    vote, revision = judged.vote, judged.revision
    done, before = judged.targets.release.to_numpy(), judged.targets.held.to_numpy()
    advised, step = np.where(np.isnan(revision.release), before, revision.release), done - before
    error = np.abs(advised - done).sum() / np.abs(step).sum()
    calm = revision.status == "ok"
    if adviser.by_flow:
        return {"mae": error, "calm": calm.mean(), "alarms": revision.alarm.raised.mean()}
    misses = vote.shares.cumsum(axis=1) - (done[:, None] <= np.arange(vote.shares.shape[1]))
    return {
        "rps": (misses**2).sum() / np.abs(step).sum(),
        "mae": error,
        "rises": np.mean(vote.for_more[step > 0] > np.quantile(vote.for_more[step <= 0], 0.95, method="higher")),
        "moves": np.mean(((advised - before) * step)[step != 0] > 0),
        "calm": calm.mean(),
        "surprises": np.mean((calm & (advised <= before))[step > 0]),
        "alarms": revision.alarm.raised.mean(),
    }


def main(records: dict[str, Record]) -> None:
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
    main({Path(name).stem: open_dam(Path(name)).record for name in sys.argv[1:]})
