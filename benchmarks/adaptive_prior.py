"""Make the adaptive model's prior from some dams, and score each dam under a prior made without it.

python -m benchmarks.adaptive_prior DAM.csv DAM.csv...

The dams all have gates, or all have flows and no gates. With gates, the paper's model, two random forests and "same as
yesterday" are scored on the same days. The forests need scikit-learn, and take some minutes.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.rivals import rivals
from damcbr import open_dam
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.precedents.cases import windows_of
from damcbr.dam.precedents.columns import columns_of
from damcbr.dam.precedents.models.adaptive.chances import allowed_signs, examples
from damcbr.dam.precedents.models.adaptive.logistic import logistic_fit
from damcbr.dam.precedents.models.adaptive.moves import Coefficients
from damcbr.dam.precedents.voter import Voter
from damcbr.dam.record import Record
from damcbr.evaluation.metrics import gate_ratios

FEATURE_PRECISION = 0.1
DAM_PRECISION = 1.0  # of each dam's own constant, which keeps a dam that seldom spills from bending the features
TYPICAL_MOVES, FEW_MOVES = 25, 10  # a dam counts by the square root of its moves, so the longest record does not rule
WARM_UP_DAYS = 365
MEASURES = {"rps": "rps_ratio", "mae": "mae_ratio", "rises": "rises", "moves": "moves"}


def pooled_prior(records: list[Record]) -> Coefficients:
    dams = []
    for record in records:
        voter = Voter(record)
        cases = columns_of(voter.cases)
        moves = voter.model.moves(cases)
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


def scored_rows(windows: pd.DataFrame) -> np.ndarray:
    """The days after the first year that end three days of complete readings."""
    complete = windows.level.notna() & windows.release.notna() & (windows.rain.notna() | windows.inflow.notna())
    at = np.flatnonzero(complete.rolling(3).sum() == 3)
    return at[at >= WARM_UP_DAYS]


def gate_scores(days: pd.DataFrame, gates: np.ndarray, shares: np.ndarray) -> dict[str, float]:
    """Every method is measured here. A day with no shares counts as "same as yesterday"."""
    done, before = days.release.to_numpy(int), days.held.to_numpy(int)
    shares = np.where(shares.any(axis=1, keepdims=True), shares, np.eye(shares.shape[1])[before])
    ratios = gate_ratios(done, gates, shares, before)
    return {name: ratios[key][0].sum() / ratios[key][1].sum() for name, key in MEASURES.items()}


def advice_scores(adviser: Adviser) -> dict[str, float]:
    """The figures of benchmarks/accuracy.md, walk-forward."""
    windows = windows_of(adviser.record)
    at = scored_rows(windows)
    days, verdicts = windows.iloc[at], adviser.verdicts(adviser.record.last_rows(at))
    done, before = days.release.to_numpy(), days.held.to_numpy()
    release = verdicts.outflow if adviser.record.by_flow else verdicts.gates
    advised, calm, alarms = np.where(np.isnan(release), before, release), verdicts.status == "ok", verdicts.alarm.mean()
    if adviser.record.by_flow:
        error = np.abs(advised - done).sum() / np.abs(done - before).sum()
        return {"mae": error, "calm": calm.mean(), "alarms": alarms}
    surprises = np.mean((calm & (advised <= before))[done > before])
    statuses = {"calm": calm.mean(), "surprises": surprises, "alarms": alarms}
    return gate_scores(days, advised, np.nan_to_num(verdicts.shares)) | statuses


def scores(record: Record, prior: Coefficients) -> dict[str, float]:
    adviser = Adviser(record)
    adviser.voter.model.prior = prior
    return advice_scores(adviser)


def rival_scores(record: Record) -> dict[str, dict[str, float]]:
    windows = windows_of(record)
    days = windows.iloc[scored_rows(windows)]
    found = {name: gate_scores(days, gates, shares) for name, gates, shares in rivals(record, days.index)}
    return found | {"The paper's model": advice_scores(Adviser(record, "paper"))}


def show(title: str, by_dam: dict[str, dict[str, float]]) -> None:
    table = pd.DataFrame(by_dam).T
    table.loc["mean"] = table.mean()
    print(f"\n{title}\n{table.round(3)}", flush=True)


def main(records: dict[str, Record]) -> None:
    prior = pooled_prior([*records.values()])
    print("PRIOR =", json.dumps(prior, indent=4))
    left_out = {name: pooled_prior([records[other] for other in records if other != name]) for name in records}
    for title, priors in ("this prior", dict.fromkeys(records, prior)), ("a prior from the other dams", left_out):
        show(f"With {title}", {name: scores(record, priors[name]) for name, record in records.items()})
    if not any(record.by_flow for record in records.values()):
        others = pd.DataFrame({name: rival_scores(record) for name, record in records.items()})
        for rival, by_dam in others.iterrows():
            show(rival, by_dam.to_dict())


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main({Path(name).stem: open_dam(Path(name)).record for name in sys.argv[1:]})
