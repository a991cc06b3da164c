"""The general indexes as scikit-learn estimators, for pipelines and grid searches."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from damcbr.cbr.registry import DEFAULT_INDEX, general_indexes, index_class, make_index
from damcbr.cbr.votes import equal_weights, shares_of
from damcbr.errors import NEEDS_SKLEARN

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(f"CaseClassifier and CaseRegressor need {NEEDS_SKLEARN}") from error


class _CaseEstimator(BaseEstimator):
    def __init__(
        self,
        index: str = DEFAULT_INDEX,
        k: int = 5,
        *,
        metric: str = "euclidean",
        nominal: ArrayLike | None = None,
        intervals: int = 10,
    ) -> None:
        self.index, self.k, self.metric, self.nominal, self.intervals = index, k, metric, nominal, intervals

    def kneighbors(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Distances and positions among the training rows, nearest first. A short answer is padded with inf and -1."""
        check_is_fitted(self)
        return self.index_.query(validate_data(self, X, reset=False, dtype=np.float64), self.k)

    def _retain(self, rows: np.ndarray) -> None:
        if self.index not in general_indexes():
            raise ValueError(f"index must be one of {', '.join(general_indexes())}, not {self.index!r}")
        options = {"metric": self.metric, "nominal": self.nominal}
        if index_class(self.index).cuts_intervals:
            options["intervals"] = self.intervals
        self._recipe = self.index, options, rows.copy()
        self._build()
        self.index_.query(rows[:0], self.k)  # refuses a bad k now, as scikit-learn's own estimators do

    def _build(self) -> None:
        name, options, rows = self._recipe
        self.index_ = make_index(name, **options).fit(rows)

    def __getstate__(self) -> dict[str, Any]:
        """An index needs aligned, writable memory, which pickle does not keep. So it is built again on loading."""
        return {name: value for name, value in super().__getstate__().items() if name != "index_"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_recipe" in state:
            self._build()


class CaseClassifier(ClassifierMixin, _CaseEstimator):
    """The k nearest cases vote, with one vote each. As in scikit-learn, a tie goes to the class that sorts first.

    `index` is exact, sequential, dhs, dhs-psr2 or dhs-psr3, and `metric` is euclidean or manhattan. `nominal` is a
    mask of the columns that hold codes. `intervals` counts for the D-HS indexes only. Nothing is scaled.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, answers = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(answers)
        self.classes_, self._answers = np.unique(answers, return_inverse=True)
        self._retain(rows)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        _, ids = self.kneighbors(X)
        return shares_of(self._answers[ids], equal_weights(ids), len(self.classes_))

    def predict(self, X: ArrayLike) -> np.ndarray:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


class CaseRegressor(MultiOutputMixin, RegressorMixin, _CaseEstimator):
    """The mean answer of the k nearest cases. It takes the parameters of `CaseClassifier`."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, answers = validate_data(self, X, y, dtype=np.float64, y_numeric=True, multi_output=True)
        self._answers = np.array(answers, float)
        self._retain(rows)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        _, ids = self.kneighbors(X)
        return np.einsum("tk,tk...->t...", equal_weights(ids), self._answers[ids])
