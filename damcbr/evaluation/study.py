"""What to compare."""

from dataclasses import dataclass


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
