"""The base classes: one ``fit`` that checks its input and calls one hook."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._core.data import Features, NotFiniteError
from .._core.linear import Solution, Stopping
from .._core.types import Array, Matrix
from .._labels import (
    LabeledSets,
    check_same_length,
    classes_of,
    read_labels,
    read_test_labels,
    warn_if_swapped,
)
from .._utils.sklearn_private import validate_parameter_constraints
from .._utils.warn import warn
from ..metrics import weak_auc_score
from .docstrings import shared_docs
from .parameters import CONSTRAINTS
from .validation import check_features, check_finite


class Estimator(BaseEstimator):
    """Checks its parameters, and keeps its model if a fit fails."""

    _constraints: dict[str, list[Any]] = {}
    verbose: int

    @contextmanager
    def _transaction(self, afresh: bool = False) -> Iterator[None]:
        """Check the parameters, and undo the block's assignments if it fails."""
        validate_parameter_constraints(
            CONSTRAINTS | self._constraints,
            self.get_params(deep=False),
            type(self).__name__,
        )
        before = vars(self).copy()
        try:
            for name in filter(_is_fitted_name, before) if afresh else ():
                delattr(self, name)
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _report(self, message: str) -> None:
        if self.verbose:
            print(f"[{type(self).__name__}] {message}", flush=True)


class BaseRanker(Estimator):
    """A scorer of rows. Subclasses implement ``_fit``."""

    max_iter: int
    tol: float

    def fit(
        self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn to rank the rows. If that fails, an earlier model is kept.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            +1 for positive, -1 for negative and 0 for unlabeled; or any two
            values, of which the greater is positive. Estimators of bags and of
            sets describe their own y.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            scan = sample_weight is not None or not self._takes_all_moments()
            features = self._features(X, reset=True, finite=scan)
            try:
                labeled = self._read_labels(features, y, sample_weight).require_two()
                self.classes_ = self._classes(labeled)
                self._fit(features, labeled)
            except NotFiniteError:
                check_finite(self, features)
                raise
        return self

    def decision_function(self, X: Matrix) -> Array:
        """Score rows: the higher the score, the more likely a row is positive.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        ndarray of shape (n_samples,)
            Zero lies midway between the mean scores of the highest and the lowest
            training set.
        """
        check_is_fitted(self)
        return self._scores(self._features(X, reset=False))

    def predict(self, X: Matrix) -> Array:
        """Return ``classes_[1]`` where the score is above zero, else ``classes_[0]``.

        The cut is not corrected for how rare positives are.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows to label.

        Returns
        -------
        ndarray of shape (n_samples,)
            The labels.
        """
        above = self.decision_function(X) > 0
        return self.classes_[above.astype(int)]

    def _features(self, X: Matrix, *, reset: bool, finite: bool = True) -> Features:
        return check_features(self, X, reset=reset, finite=finite)

    def _scores(self, features: Features) -> Array:
        return features.dot(self.coef_[0]) + self.intercept_[0]

    def _fit(self, features: Features, labeled: LabeledSets) -> None:
        raise NotImplementedError

    def _takes_all_moments(self) -> bool:
        """Whether ``_fit`` opens by summing all rows, which finds NaN at no cost."""
        return False

    def _read_labels(self, features: Features, y: Any, weights: Any) -> LabeledSets:
        labeled = read_labels(y, weights)
        check_same_length("X", features.shape[0], labeled.n_rows)
        if len(labeled.sets) == 3:
            self._code_tests_: int = getattr(self, "_code_tests_", 0) + 1
            warn_if_swapped(features, labeled, self._code_tests_)
        return labeled

    def _classes(self, labeled: LabeledSets) -> Array:
        return classes_of(labeled.labels)

    def _set_coef(self, coef: Array, intercept: float) -> None:
        self.coef_, self.intercept_ = coef[None, :], np.array([intercept])

    def _stopping(self) -> Stopping:
        return Stopping(self.max_iter, self.tol, self._report)

    def _record(self, solution: Solution) -> None:
        self.n_iter_ = solution.n_iter
        if not solution.converged:
            warn(
                f"{type(self).__name__} did not reach tol={self.tol} in "
                f"max_iter={self.max_iter} steps. Raise max_iter or alpha, or scale X.",
                ConvergenceWarning,
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("__")


class BinaryRanker(ClassifierMixin, BaseRanker):
    """A ranker of positives over negatives, and so a binary classifier."""

    @shared_docs
    def score(
        self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the AUC that fits the labels, not the accuracy.

        It is :func:`~sklearn_wauc.metrics.weak_auc_score` of `decision_function`.

        $score
        """
        scores = self.decision_function(X)
        read_test_labels(self, y)
        return weak_auc_score(y, scores, sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
