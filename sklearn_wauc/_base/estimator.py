"""The base classes: one ``fit`` that checks its input and calls one hook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from inspect import isfunction
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._core.data import Features, NotFiniteError, RowSet
from .._core.linear import Ridge, Solution, Stopping
from .._core.types import Array, Matrix
from .._labels import (
    Labels,
    PickedLabels,
    check_same_length,
    labels_to_score,
    read_labels,
    read_marked_labels,
    refuse_picked,
    scores_show_review,
    screen_labels,
    summary_of,
)
from .._names import FORMAT_VERSION
from .._utils.alignment import pairs_rows
from .._utils.sklearn_private import validate_parameter_constraints
from .._utils.warn import warn
from ..metrics import weak_auc_score
from .docstrings import shared_docs
from .parameters import CONSTRAINTS
from .unused import explaining_unused
from .validation import check_features, check_finite

#: The attribute for what a model file says of the training table.
TABLE_NOTES = "_table_notes_"
#: The attributes that hold a `Fit`, whose arrays are checked when it is loaded.
_STORED_FITS = "_blend_", "_bag_blend_", "_model_", "_hedge_"
_METHODS_THAT_PAIR_ROWS = "fit", "partial_fit", "score", "bag_", "deciding_rows"


class Estimator(BaseEstimator):
    """Checks its parameters, and keeps its model if a fit fails."""

    _constraints: dict[str, list[Any]] = {}
    verbose: int

    def __init_subclass__(cls, **options: Any) -> None:
        for name in "fit", "partial_fit":
            if isfunction(method := vars(cls).get(name)):
                setattr(cls, name, explaining_unused(method))
        for name, method in list(vars(cls).items()):
            if isfunction(method) and name.startswith(_METHODS_THAT_PAIR_ROWS):
                setattr(cls, name, pairs_rows(method))
        super().__init_subclass__(**options)

    @contextmanager
    def _transaction(self, afresh: bool = False) -> Iterator[None]:
        """Check the parameters, and undo the block's assignments if it fails."""
        check_parameters(self)
        before = vars(self).copy()
        try:
            for name in filter(_is_fitted_name, before) if afresh else ():
                delattr(self, name)
            for name in (
                TABLE_NOTES,
                "_score_summary_",
                "_score_quantiles_",
                "_training_table_",
            ):  # which any fit outdates
                self.__dict__.pop(name, None)
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _set_fitted(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)

    def _report(self, message: str) -> None:
        report_progress(self, message)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_format": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if (version := state.pop("_format", 0)) < FORMAT_VERSION:
            # By name, because the migrations import the estimators.
            migrations = import_module("sklearn_wauc._migrations.estimators")
            migrations.upgrade(self, state, version)
        super().__setstate__(state)
        for name in _STORED_FITS:
            if state.get(name) is not None:
                state[name].check(self.n_features_in_)


def report_progress(estimator: Any, message: str) -> None:
    if estimator.verbose:
        print(f"[{type(estimator).__name__}] {message}", flush=True)


def check_parameters(estimator: Estimator) -> None:
    validate_parameter_constraints(
        CONSTRAINTS | estimator._constraints,
        estimator.get_params(deep=False),
        type(estimator).__name__,
    )


class BaseRanker(Estimator):
    """A scorer of rows. Subclasses implement ``_fit``."""

    max_iter: int
    tol: float
    #: The estimator to name when X holds text or dates.
    _for_raw_tables = "AutoAUC"
    _allows_nan = False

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
        return self._fit_checked(X, y, sample_weight)

    def _fit_checked(
        self, X: Matrix, y: Any, weights: Any, reviewed: Any = None, flagged: Any = None
    ) -> Self:
        with self._transaction(afresh=True):
            scan = weights is not None or not self._takes_all_moments()
            features = self._features(X, reset=True, finite=scan)
            try:
                if reviewed is None and flagged is None:
                    labeled = self._read_labels(features, y, weights).require_two()
                else:
                    labeled = read_marked_labels(y, weights, reviewed, flagged)
                    check_same_length("X", features.shape[0], labeled.n_rows)
                    labeled = self._screened(features, labeled)
                self._note_labels(labeled.require_two())
                unfitted = vars(self).copy()
                self._fit(features, labeled)
                if self._scores_show_review(features, labeled):
                    labeled = replace(labeled, pooled_share=0.0, findings=())
                    labeled = PickedLabels(1.0).applied(
                        labeled, self._pools_picked_negatives()
                    )
                    if len(labeled.sets) < 3:
                        self.__dict__ = unfitted  # or a stream would go on
                        self._fit(features, labeled)
                self._note_labels(labeled)
            except NotFiniteError:
                check_finite(self, features)
                raise
        return self

    @shared_docs
    def decision_function(self, X: Matrix) -> Array:
        """Score rows: the higher the score, the more likely a row is positive.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,)
            Zero lies midway between the mean scores of the highest and the lowest
            training set.
        """
        check_is_fitted(self)
        return self._decision(X)

    @shared_docs
    def predict(self, X: Matrix) -> Array:
        """Return ``classes_[1]`` where the score is above zero, else ``classes_[0]``.

        The cut is not corrected for how rare positives are.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,)
            The labels.
        """
        above = self.decision_function(X) > 0
        return self.classes_[above.astype(int)]

    def _decision(self, X: Any) -> Array:
        return self._scores(self._features(X, reset=False))

    def _features(self, X: Matrix, *, reset: bool, finite: bool = True) -> Features:
        return check_features(self, X, reset=reset, finite=finite)

    def _scores(self, features: Features) -> Array:
        return features.dot(self.coef_[0]) + self.intercept_[0]

    def _fit(self, features: Features, labeled: Labels) -> None:
        raise NotImplementedError

    def _takes_all_moments(self) -> bool:
        """Whether ``_fit`` sums all rows first, so that X needs no scan for NaN."""
        return False

    def _read_labels(self, features: Features, y: Any, weights: Any) -> Labels:
        labeled = read_labels(y, weights)
        check_same_length("X", features.shape[0], labeled.n_rows)
        return self._screened(features, labeled)

    def _read_chunk(self, features: Features, y: Any, weights: Any) -> Labels:
        """A stream cannot take back earlier labels, so picked ones are refused."""
        labeled = self._read_labels(features, y, weights)
        if labeled.looks_picked and labeled.findings:
            refuse_picked()
        self.findings_ = list(labeled.findings)
        # A few negatives that only may be picked stay as they are.
        return read_labels(y, weights) if labeled.looks_picked else labeled

    def _screened(self, features: Features, labeled: Labels) -> Labels:
        """The labels, allowing for any that look picked."""
        if len(labeled.sets) < 3 or labeled.channels is not None:
            return labeled
        self._code_tests_: int = getattr(self, "_code_tests_", 0) + 1
        picked = screen_labels(features, labeled, attempt=self._code_tests_)
        may_pool = self._pools_picked_negatives()
        return labeled if picked is None else picked.applied(labeled, may_pool)

    def _scores_show_review(self, features: Features, labeled: Labels) -> bool:
        # Three ordered sets are not N, U and P, and a bag's rows are not independent.
        if not is_classifier(self) or type(labeled) is not Labels:
            return False
        return scores_show_review(
            lambda rows: self._scores(Features(features.take(rows), 1)), labeled
        )

    def _pools_picked_negatives(self) -> bool:
        """Whether the parameters leave it free to take the negatives as unlabeled."""
        return True

    def _note_labels(self, labeled: Labels) -> None:
        self.classes_, self.findings_ = self._classes(labeled), list(labeled.findings)
        if is_classifier(self):
            self._ranked_ = summary_of(labeled)

    def _classes(self, labeled: Labels) -> Array:
        return labeled.classes

    def _ridge(
        self,
        features: Features,
        sets: list[RowSet],
        is_auto: bool,
        dual: bool | None = None,
    ) -> Ridge:
        """The square loss. An automatic penalty applies to standardised columns."""
        ridge = Ridge(features, sets, dual=dual, standardise=is_auto)
        if ridge.scales is not None:
            self.column_scales_ = ridge.scales
        return ridge

    def _set_coef(self, coef: Array, set_means: Array) -> None:
        self.coef_, self.intercept_ = coef[None, :], midpoint_intercept(set_means)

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
        tags.input_tags.sparse, tags.input_tags.allow_nan = True, self._allows_nan
        tags.target_tags.required = True
        return tags


def midpoint_intercept(set_means: Array) -> Array:
    """The intercept that puts zero midway between the outer sets' mean scores."""
    return np.array([-(set_means[0] + set_means[-1]) / 2])


def fit_from(ranker: BaseRanker, read: Callable[[], tuple[Any, Labels]]) -> None:
    """``ranker.fit``, where ``read`` gives the labels and a stand-in for `Features`."""
    with ranker._transaction(afresh=True):
        features, labeled = read()
        ranker._note_labels(labeled)
        ranker._fit(features, labeled)


def pools_picked_negatives(ranker: BaseRanker) -> bool:
    """Whether it takes negatives that look picked as unlabeled."""
    return ranker._pools_picked_negatives()


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("__")


class BinaryRanker(ClassifierMixin, BaseRanker):
    """A ranker of positives over negatives, and so a binary classifier."""

    @shared_docs
    def score(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        reviewed: ArrayLike | None = None,
    ) -> float:
        """Return the AUC that fits the labels, not the accuracy.

        It is :func:`~sklearn_wauc.metrics.weak_auc_score` of `decision_function`.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The test rows.
        $labels
        reviewed : array-like of shape (n_samples,), default=None
            Rows whose labels came from a review, or their chances of that. Without it,
            a model fitted on such labels ranks positives against all other rows.

        Returns
        -------
        float
            Greater is better. It is NaN, with a warning, if y lacks a fitted class.
        """
        return self._score(X, y, sample_weight, {"reviewed": reviewed})

    def _score(self, X: Matrix, y: Any, weights: Any, marks: dict[str, Any]) -> float:
        check_is_fitted(self)
        if (y := labels_to_score(self, y, marks["reviewed"])) is None:
            return float("nan")
        return self._auc(X, y, weights, marks)

    def _auc(self, X: Matrix, y: Any, weights: Any, marks: dict[str, Any]) -> float:
        scores = self.decision_function(X)
        return weak_auc_score(y, scores, sample_weight=weights, **marks)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
