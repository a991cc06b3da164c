"""What to compare."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from damcbr.cbr import BucketLimits
from damcbr.dam.settings import MOST_RAIN_LAGS
from damcbr.errors import InputError, option
from damcbr.evaluation import BASELINE, HOLDOUT, PAPERS, Sweep

Value = float | str  # of a sweep
PAPERS_LIMITS = "paper"
LIMITS = {"k": (1, 500), "folds": (2, 100), "train_share": (0.05, 0.95), "seed": (0, 2**63)}
USUAL_VALUES: dict[Sweep, tuple[Value, ...]] = {
    Sweep.PARTITION: (0.5, 0.6, 0.7, 0.8, 0.9),
    Sweep.K: (1, 3, 5, 10, 20, 40),
    Sweep.RAIN_LAGS: (1, 2, 3, 5, 7),
    Sweep.INTERVALS: (2, 5, 10, 20, 40),
    Sweep.BUCKET_LIMITS: (0.25, 0.5, 1, 2, 4, PAPERS_LIMITS),
    Sweep.SIZE: (1 / 64, 1 / 16, 1 / 4, 1),
}
_SWEEP_LIMITS = {
    Sweep.PARTITION: LIMITS["train_share"],
    Sweep.K: LIMITS["k"],
    Sweep.RAIN_LAGS: (1, MOST_RAIN_LAGS),
    Sweep.INTERVALS: (2, 100),
    Sweep.BUCKET_LIMITS: (0.01, 100.0),
    Sweep.SIZE: (0.001, 1.0),
}
_PAPERS_SETTINGS: dict[str, dict[str, Any]] = {
    "hashing": {"rain_lags": 2, "bucket_limits": PAPERS_LIMITS},
    "dhs": {"rain_lags": 2, "intervals": 10},
}


@dataclass(frozen=True)
class Method:
    """A model on an index; or, with no index, a peer or the baseline."""

    model: str
    index: str | None = None
    k: int | None = None  # else the model's own
    # These stand in for the dam's settings.
    rain_lags: int | None = None
    intervals: int | None = None
    bucket_limits: Value | None = None

    def answers_to(self, name: str) -> bool:
        """The name is a model, an index, both (as in paper/dhs), a peer, or "baseline"."""
        words = set(re.findall(r"[\w-]+", name.lower()))
        return bool(words) and words <= {self.model, self.index}


@dataclass(frozen=True)
class Study:
    """Every model × index × protocol. An empty choice of those means the usual ones for the source."""

    models: tuple[str, ...] = ()
    indexes: tuple[str, ...] = ()
    protocols: tuple[str, ...] = ()
    k: int | None = None  # else each model's own
    folds: int = 10
    train_share: float = 0.7
    seed: int = 0
    peers: tuple[str, ...] = ()
    sweeps: Mapping[Sweep, tuple[Value, ...]] = field(default_factory=dict)
    against: str = BASELINE  # the method that paired differences are taken from
    paper: str | None = None  # whose experiment this is: its limits hold in place of the dam's
    hourly: bool = False  # on a dam's hours and their inflow, in place of its days and their gates

    def __post_init__(self) -> None:
        checked_k(self.k)
        for name in ("folds", "train_share", "seed"):
            _check(option(name), getattr(self, name), *LIMITS[name])
        if self.paper not in (None, *PAPERS):
            raise InputError(f"{self.paper!r} is not one of the papers. Choose from {', '.join(PAPERS)}.")

    @property
    def methods(self) -> list[Method]:
        """The baseline is last."""
        limits = _PAPERS_SETTINGS[self.paper] if self.paper else {}
        indexed = [Method(model, index, self.k, **limits) for model in self.models for index in self.indexes]
        return [*indexed, *map(Method, self.peers), Method(BASELINE)]

    def named(self, name: str) -> list[Method]:
        if not (found := [method for method in self.methods if method.answers_to(str(name))]):
            known = ", ".join([*self.models, *self.indexes, *self.peers, BASELINE])
            raise InputError(
                f'"{name}" is not among the methods compared. Give one of {known}; or a model and an index, as in '
                f"{self.models[0]}/{self.indexes[0]}."
            )
        return found

    @property
    def words(self) -> list[str]:
        """The command-line options that repeat the study."""
        given: dict[str, Iterable[object]] = {
            "paper": [self.paper] if self.paper else [],
            "model": self.models,
            "index": self.indexes,
            "peer": self.peers,
            "protocol": self.protocols,
            "sweep": [_typed(sweep, values) for sweep, values in self.sweeps.items()],
            "against": [self.against] if self.against != BASELINE else [],
            "k": [self.k] if self.k else [],
            "folds": [self.folds],
            "train-share": [self.train_share],
            "seed": [self.seed],
        }
        words = [word for name, values in given.items() for value in values for word in (f"--{name}", str(value))]
        return ["--hourly", *words] if self.hourly else words


def experiment_of(paper: str) -> Study:
    """The comparison that a paper made, or proposed."""
    if paper == "dhs":
        return Study(("paper",), ("sequential", "dhs", "dhs-psr2", "dhs-psr3"), ("kfold",), paper=paper)
    indexes = ("sequential", "hash-rain", "hash-dwl", "hash-combined")
    return Study(("paper",), indexes, (HOLDOUT,), sweeps=sweeps_of(Sweep.PARTITION), paper=paper)


def scaled_limits(own: BucketLimits, scale: Value | None) -> BucketLimits:
    """A multiple of the dam's own limits, or the paper's."""
    if scale == PAPERS_LIMITS:
        return BucketLimits()
    factor = float(scale or 1)
    return BucketLimits(*(tuple(factor * edge for edge in edges) for edges in (own.rain, own.change)))


def checked_k(k: int | None) -> int | None:
    if k is not None:
        _check(option("k"), k, *LIMITS["k"])
    return k


def sweeps_of(chosen: str | Iterable[str] | Mapping[str, Any]) -> dict[Sweep, tuple[Value, ...]]:
    """From names, from texts such as "k=1,3,5", or from names with their values. "all" is every sweep."""
    if isinstance(chosen, Mapping):
        pairs = list(chosen.items())
    else:
        pairs = [str(text).partition("=")[::2] for text in ([chosen] if isinstance(chosen, str) else chosen)]
    sweeps: dict[Sweep, tuple[Value, ...]] = {}
    for given, values in pairs:
        if (name := given.strip().lower().replace("_", "-")) == "all":
            sweeps = USUAL_VALUES | sweeps
        elif name in USUAL_VALUES:
            sweeps[Sweep(name)] = _values(Sweep(name), values)
        else:
            raise InputError(f'"{given}" cannot be swept. Choose from {", ".join(Sweep)}, or all.')
    return sweeps


def _values(sweep: Sweep, given: Any) -> tuple[Value, ...]:
    if isinstance(given, str):
        given = re.findall(r"[^,;\s]+", given)
    values = [] if given is None else list(given) if isinstance(given, Iterable) else [given]
    words = [PAPERS_LIMITS] if sweep is Sweep.BUCKET_LIMITS and PAPERS_LIMITS in values else []
    numbers = [_number(value) for value in values if value not in words]
    for number in numbers:
        _check(f"A value of the sweep {sweep}", number, *_SWEEP_LIMITS[sweep])
    return (*sorted(set(numbers)), *words) or USUAL_VALUES[sweep]


def _number(value: Any) -> Any:
    """Whatever is no number comes back as it is, for the refusal."""
    try:
        return int(number) if (number := float(value)).is_integer() else number
    except (TypeError, ValueError):
        return value


def _typed(sweep: Sweep, values: tuple[Value, ...]) -> str:
    return sweep if values == USUAL_VALUES[sweep] else f"{sweep}={','.join(map(str, values))}"


def _check(subject: str, value: Any, low: float, high: float) -> None:
    kind, wanted = (Integral, "a whole number") if isinstance(low, int) else (Real, "a number")
    if not (isinstance(value, kind) and low <= value <= high):  # type: ignore[operator]
        raise InputError(f"{subject} is {value!r}. Give {wanted} from {low} to {high}.")
