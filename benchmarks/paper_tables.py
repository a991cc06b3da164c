"""The two tables of Patterson et al. beside damcbr's figures: python -m benchmarks.paper_tables UCI_DIR"""

import sys
from pathlib import Path
from typing import NamedTuple

from damcbr.app.studies.comparisons import compare_table
from damcbr.evaluation.study import Study


class Printed(NamedTuple):
    target: str
    knn: float
    psr2: float
    known_patterns: float
    psr2_speed: float
    psr3: float
    psr3_speed: float
    reduction: float


PAPER = {
    "adult": Printed("income", 82.6, 82.0, 44.1, 14.4, 80.6, 6.5, 32),
    "abalone": Printed("rings", 1.6, 1.66, 89.5, 54.6, 1.7, 73.7, 79),
    "letter": Printed("letter", 95.5, 91.5, 20.1, 14.5, 93.2, 2.3, 12.5),
    "mushroom": Printed("class", 100, 100, 0, 9.4, 100, 0.9, 0),
    "waveform": Printed("class", 79.5, 74.2, 0, 8.3, 72.3, 0.9, 0),
}


def measure(folder, name, indexes=("sequential", "dhs-psr2", "dhs-psr3")):
    study = Study(indexes=indexes, paper="dhs")
    result = compare_table(folder / f"{name}.csv.gz", PAPER[name].target, name == "abalone", study)
    return {run.index: run for run in result.runs}


def competency(run):
    figures = run.scores.figures
    return f"{figures['mae']:.2f}" if "mae" in figures else f"{figures['accuracy'] * 100:.1f}"


def main(folder):
    first = ["| Set | PSR II | k-NN | Known patterns, % | Times as fast as k-NN |", "|---|---|---|---|---|"]
    second = ["| Set | PSR III | Times as fast as k-NN | Reduction, % |", "|---|---|---|---|"]
    for name, paper in PAPER.items():
        runs = measure(folder, name)
        knn, psr2, psr3 = (runs[index] for index in ("sequential", "dhs-psr2", "dhs-psr3"))
        first.append(
            f"| {name.title()} | {paper.psr2:g} / {competency(psr2)} | {paper.knn:g} / {competency(knn)} "
            f"| {paper.known_patterns:g} / {psr2.reuse_share * 100:.1f} "
            f"| {paper.psr2_speed:g} / {psr2.speedup:.1f} |"
        )
        second.append(
            f"| {name.title()} | {paper.psr3:g} / {competency(psr3)} "
            f"| {paper.psr3_speed:g} / {psr3.speedup:.1f} "
            f"| {paper.reduction:g} / {psr3.retrieval.reduction * 100:.1f} |"
        )
    print("Each cell is paper / damcbr. Accuracy in %; for Abalone, mean error.", "", *first, "", *second, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
