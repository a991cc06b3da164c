"""What a comparison's figures, sweeps and protocols are called."""

from collections.abc import Sequence

from damcbr.evaluation import HOLDOUT, Sweep
from damcbr.evaluation.caveats import caveats_of_mean, count_with_danger_level
from damcbr.evaluation.comparison import Comparison, MethodRun
from damcbr.evaluation.differences import Verdict
from damcbr.evaluation.study import PAPERS_LIMITS, Value
from damcbr.notices import Severity
from damcbr.present.text.sentences import text_of, texts_of

SHARE = "{:.1%}"
# Each figure's title and format.
FIGURES = {
    "sensitivity": ("Sensitivity", SHARE),
    "specificity": ("Specificity", SHARE),
    "event_accuracy": ("Open/shut accuracy", SHARE),
    "exact_share": ("Exact accuracy", SHARE),
    "mae": ("Mean error", "{:.3f}"),
    "rps_ratio": ("RPS ratio", "{:.3f}"),
    "microseconds": ("Query (µs)", "{:,.2f}"),
    "speedup": ("Times as fast as k-NN", "{:,.2f}"),
    "cases": ("Cases", "{:,.0f}"),
    "examined": ("Cases examined", "{:,.2f}"),
    "recall": ("Recall", SHARE),
}
# What each sweep varies, and the title of its figure.
SWEEPS = {
    Sweep.PARTITION: ("training share (hold-out)", "Over the data partitions"),
    Sweep.K: ("k", "Against k"),
    Sweep.RAIN_LAGS: ("rain lags", "Against the rain lags"),
    Sweep.INTERVALS: ("D-HS intervals", "Against the D-HS intervals"),
    Sweep.BUCKET_LIMITS: ("bucket limits", "Against the bucket limits"),
    Sweep.SIZE: ("cases", "Retrieval against case-base size"),
}
VERDICTS = {verdict: verdict.value for verdict in Verdict} | {Verdict.UNCLEAR: "no clear difference"}


def figure_title(result: Comparison, name: str) -> str:
    """A figure's title, with the unit of an error where that is known."""
    if name == "mae" and result.is_of_dams:
        return f"Mean error ({'m³/s' if result.study.hourly else 'gates'})"
    return FIGURES[name][0]


def headline_figures(result: Comparison) -> list[str]:
    if result.problem.labels is None:
        return ["mae"]
    accuracies = ["event_accuracy", "exact_share"] if result.is_daily else ["exact_share"]
    return ["sensitivity", "specificity", *accuracies]


def summary_figures(result: Comparison) -> list[str]:
    return [*headline_figures(result), "mae", "rps_ratio"] if result.is_daily else headline_figures(result)


def protocol_of(run: MethodRun, sweep: Sweep | None = None) -> str | None:
    """The protocol behind a run's own figures, or those of a sweep. Retrieval alone has none."""
    return HOLDOUT if sweep is Sweep.PARTITION else None if sweep is Sweep.SIZE else run.protocol


def protocol_name(result: Comparison, protocol: str | None) -> str | None:
    return protocol and protocol + " (optimistic)" * result.is_optimistic(protocol)


def value_name(sweep: Sweep, value: Value) -> str:
    if value == PAPERS_LIMITS:
        return "paper"
    return {Sweep.PARTITION: "{:.0%}", Sweep.BUCKET_LIMITS: "×{:g}"}.get(sweep, "{:g}").format(value)


def mean_name(results: Sequence[Comparison]) -> str:
    name = f"mean of {len(results)} {'dams' if results[0].is_of_dams else 'tables'}"
    count = count_with_danger_level(results)
    return f"{name} ({count} with a danger level)" if count else name


def notice_texts(results: Sequence[Comparison], *, warnings: bool) -> list[str]:
    """The warnings, or the mere notes. One that holds for only some of the dams names them."""
    results = [part for result in results for part in result.parts or [result]]
    holders: dict[str, dict[str, None]] = {}
    for result in results:
        for notice in result.notices:
            if (notice.severity > Severity.NOTE) == warnings:
                holders.setdefault(text_of(notice), {})[result.name] = None
    texts = [text if len(names) == len(results) else f"{', '.join(names)}: {text}" for text, names in holders.items()]
    return [*texts_of(caveats_of_mean(results) if warnings else ()), *texts]
