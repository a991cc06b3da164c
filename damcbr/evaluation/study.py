"""What to compare."""

from dataclasses import dataclass
from numbers import Integral, Real

from damcbr.errors import InputError, option

LIMITS = {"k": (1, 500), "folds": (2, 100), "train_share": (0.05, 0.95), "seed": (0, 2**63)}


@dataclass(frozen=True)
class Study:
    """Every model × index × protocol. An empty choice means the usual ones for the source."""

    models: tuple[str, ...] = ()
    indexes: tuple[str, ...] = ()
    protocols: tuple[str, ...] = ()
    k: int | None = None  # else each model's own
    folds: int = 10
    train_share: float = 0.7
    seed: int = 0
    curves: bool = False  # also vary the split ratio, k and the size of the case base

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            value, kind = getattr(self, name), Integral if isinstance(low, int) else Real
            if value is not None and not (isinstance(value, kind) and low <= value <= high):  # type: ignore[operator]
                raise InputError(f"{option(name)} is {value!r}. Give from {low} to {high}.")

    @property
    def options(self) -> str:
        """The command-line options that repeat the study."""
        lists = {
            "model": self.models,
            "index": self.indexes,
            "protocol": self.protocols,
            "k": [self.k] if self.k else [],
        }
        chosen = [f"--{name} {value}" for name, values in lists.items() for value in values]
        return " ".join([*chosen, f"--folds {self.folds} --train-share {self.train_share:g} --seed {self.seed}"])
