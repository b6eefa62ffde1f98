"""AutoAUC: one call on a raw table, whatever the labels."""

from operator import add
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from .._base import (
    AUTO,
    COUNT,
    as_features,
    check_finite,
    midpoint_intercept,
    params_for,
    seeded_generator,
    shared_docs,
    with_parameters,
)
from .._core.curves import auc, auc_of_terms
from .._core.data import Features, Views, as_counts, run_tasks, slices, typical_means
from .._core.types import Array, Matrix
from .._core.weak import doubting_mixture, fit_mixture
from .._labels import (
    UNLABELED,
    LabeledSets,
    check_weights,
    prior_interval_of,
    suspicion,
)
from .._members import (
    MEMBERS,
    Foreign,
    Member,
    Problem,
    check_model,
    fit_blend,
    sample_rows,
    scorer_of,
)
from .._utils.sklearn_private import HasMethods, take
from ..preprocessing import TableEncoder
from ..preprocessing._shared import as_table
from .folded import FoldedRanker, sets_of

_ROWS_AT_ONCE = 16_384


@shared_docs
@with_parameters
class AutoAUC(FoldedRanker):
    """Rank the rows of a raw table, from clean, noisy, positive-only or few labels.

    It encodes the table, fits linear, additive, kernel and tree models in folds, and
    blends them by how well each ranks the rows that it did not see.

    Parameters
    ----------
    members : list or "auto", default="auto"
        The models to blend: any of ``"linear"``, ``"additive"``, ``"kernel"``,
        ``"forest"``, ``"boosted"`` and ``"wide"``, rankers of this package, and
        scikit-learn classifiers. ``"auto"`` is the first five, which see the 256 to
        512 fullest columns. If there are more, as with text, it adds ``"wide"``, a
        linear model of them all.
    encoder : transformer, "auto" or None, default="auto"
        Turns X into numbers, which may be NaN. ``"auto"`` is
        :class:`~sklearn_wauc.preprocessing.TableEncoder`, except for a matrix of
        numbers. ``None`` takes X as it is.
    cv : int, splitter or iterable of splits, default=4
        The folds. With a number they are stratified, and keep together the rows of
        each of ``groups`` and the copies of a row.
    max_fpr : float in (0, 1], default=1.0
        Below 1, the blend's weights favour the top of the list, down to this
        false-positive rate. `score` and the held-out AUCs are still of the whole list.
    max_samples : int, default=200000
        The most rows to fit on. Past it, the large sets are sampled and the rare
        ones kept whole. All rows are scored.
    n_jobs : int, default=None
        Threads. ``None`` takes as many as BLAS may use, and -1 all processors. The
        model does not depend on it.
    random_state : int, RandomState or None, default=0
        Seeds the folds, the landmarks and the trees.
    $verbose

    Attributes
    ----------
    members_ : list
        The name of each built-in member, or the fitted estimator.
    weights_ : ndarray of shape (n_members,)
        Their weights in the blend, which sum to 1.
    member_aucs_ : ndarray of shape (n_members,)
        The held-out AUC of each alone.
    held_out_auc_ : float
        :func:`~sklearn_wauc.metrics.weak_auc_score` of the held-out scores; NaN if
        the labels are too few for that.
    held_out_scores_ : ndarray of shape (n_samples,)
        Each training row's score from models, and weights, that did not see its
        label. It is NaN for a row that `cv` trains on but never tests.
    suspicion_ : ndarray of shape (n_samples,)
        For each training row, from its held-out score: the chance that its label
        is wrong or, if unlabeled, that it is positive.
    unlabeled_prior_ : float or None
        The estimated share of positives among the unlabeled rows, if there are any.
    $prior_attributes
    encoder_ : transformer or None
        The fitted encoder.
    n_samples_fit_ : int
        The number of rows fitted on.
    intercept_ : ndarray of shape (1,)
        Puts zero midway between the highest and lowest sets' mean scores.
    classes_ : ndarray of shape (2,)
        The labels of the lowest and the highest set.
    n_features_in_ : int
        The number of columns seen in fitting.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had text names.

    Examples
    --------
    >>> from sklearn_wauc import AutoAUC
    >>> rows = [[age, town] for age in range(20, 80) for town in ("Bern", "Basel")]
    >>> y = [int(age > 60 and town == "Bern") for age, town in rows]
    >>> model = AutoAUC().fit(rows, y)
    >>> model.held_out_auc_ > 0.95
    True
    >>> model.predict([[75, "Bern"], [30, "Bern"]])
    array([1, 0])
    """

    _constraints = {
        "members": [AUTO, list, tuple],
        "encoder": [AUTO, HasMethods(["fit", "transform"]), None],
        "max_samples": [COUNT],
    }

    members: Any = "auto"
    encoder: Any = "auto"
    cv: Any = 4
    max_fpr: float = 1.0
    max_samples: int = 200_000
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: int = 0

    @shared_docs
    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        reviewed: ArrayLike | None = None,
    ) -> Self:
        """Learn to rank the rows. If that fails, an earlier model is kept.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows, which may hold text, dates and gaps.
        $labels
        $groups
        $reviewed

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            X = self._table(X, reset=True)
            n_rows, random = X.shape[0], seeded_generator(self.random_state)
            kinds = self._read_kinds(n_rows, y, sample_weight, reviewed)
            given = check_weights(sample_weight, n_rows)
            rows, weights = sample_rows(kinds, given, self.max_samples, random)
            self.n_samples_fit_ = len(rows)
            self._report(f"encoding {len(rows):,} of {n_rows:,} rows")
            sample = X if len(rows) == n_rows else take(X, rows)
            features = self._fit_encoder(sample, weights)
            problem = self._problem(features, rows, weights, (X, kinds, groups), random)
            del features, sample
            labeled = sets_of(kinds, given)
            held_out = self._fit_members(problem, int(random.integers(2**30)))
            held_out = held_out[problem.places]
            del problem  # its views are the largest arrays, and scoring needs room
            self._judge(X, rows, held_out, labeled)
        return self

    @shared_docs
    def decision_function(self, X: Any) -> Array:
        """Score rows: the higher the score, the more likely a row is positive.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,)
            Zero lies midway between the mean scores of the highest and the lowest
            training set.
        """
        check_is_fitted(self)
        return self._blend(self._table(X, reset=False)) + self.intercept_[0]

    def _table(self, X: Any, reset: bool) -> Any:
        if sparse.issparse(X):
            X = check_array(X, "csr", ensure_all_finite=False)
        X = X if sparse.issparse(X) else as_table(X)
        try:
            return validate_data(self, X, reset=reset, skip_check_array=True)
        except ValueError as error:
            fix = "Pass the columns used in fitting, or fit again."
            raise ValueError(f"{str(error).rstrip().rstrip('.')}. {fix}") from None

    def _fit_encoder(self, X: Any, weights: Array) -> Features:
        self.encoder_: Any = None
        if not isinstance(self.encoder, str):
            self.encoder_ = (
                self.encoder if self.encoder is None else clone(self.encoder)
            )
        elif hasattr(X, "columns") or X.dtype.kind not in "biuf":
            self.encoder_ = TableEncoder()
        if self.encoder_ is None:
            return self._matrix(X)
        given = {} if (weights == 1).all() else {"sample_weight": weights}
        params = params_for(self.encoder_, given)
        with config_context(enable_metadata_routing=False, transform_output="default"):
            # No y: an encoder that learnt the labels would leak them into the folds.
            self.encoder_.fit(X, **params)
            return self._matrix(self.encoder_.transform(X))

    def _matrix(self, X: Matrix) -> Features:
        features = as_features(X, 1)
        check_finite(self if self.encoder_ is None else None, features, allow_nan=True)
        return features

    def _chosen_members(
        self, problem: Problem, codes: Array
    ) -> list[tuple[str, Member]]:
        if isinstance(self.members, str):
            absent = None if problem.has_other_columns else "wide"
            return [(name, own) for name, own in MEMBERS.items() if name != absent]
        chosen = []
        for own in self.members or [None]:
            if isinstance(own, str) and own in MEMBERS:
                chosen.append((own, MEMBERS[own]))
            elif hasattr(own, "decision_function") or hasattr(own, "predict_proba"):
                chosen.append((type(own).__name__, Foreign(own, codes)))
            else:
                raise ValueError(
                    f"members holds {own!r}. Each must be one of {sorted(MEMBERS)}, or "
                    "an estimator with decision_function or predict_proba."
                )
        return chosen

    def _fit_members(self, problem: Problem, seed: int) -> Array:
        """The distinct rows' held-out scores."""
        members = self._chosen_members(problem, sets_of(problem.kinds, None).row_codes)
        blend = fit_blend(
            problem, members, self.max_fpr, seed, self.n_jobs, self._report
        )
        self.members_ = [own.get("estimator", own["member"]) for own in blend.models]
        self.weights_, self._quantiles_ = blend.weights, problem.views.quantiles
        self._models_ = [
            model | {"weight": float(weight)}
            for model, weight in zip(blend.models, blend.weights, strict=True)
            if weight
        ]
        tested = problem.part(problem.is_tested).sets, problem.terms.main
        self.member_aucs_ = np.array(
            [auc_of_terms(s, *tested) for s in blend.by_member]
        )
        return np.where(problem.is_tested, blend.held_out, np.nan)

    def _judge(
        self,
        X: Any,
        rows: Array,
        held_out: Array,
        labeled: LabeledSets,
    ) -> None:
        """Set the intercept, and all that comes from held-out scores."""
        self._report("scoring the training rows")
        scores = self._blend(X)
        self.intercept_ = midpoint_intercept(typical_means(scores, labeled.outer))
        # Rows outside the sample were held out already.
        self.held_out_scores_ = scores.copy()
        self.held_out_scores_[rows] = held_out
        self.held_out_scores_ += self.intercept_[0]
        is_tested = ~np.isnan(self.held_out_scores_)
        scores = np.where(is_tested, self.held_out_scores_, scores + self.intercept_[0])
        low, high = (own[is_tested[own.rows]] for own in labeled.outer)
        self.held_out_auc_ = auc(scores, high, low) if low and high else float("nan")
        self._report(f"held-out AUC {self.held_out_auc_:.4f}")
        sets = as_counts(labeled.sets)
        if UNLABELED in (labeled.codes[0], labeled.codes[-1]):
            mixture = fit_mixture(scores, sets, ["auto", "auto"])
        else:
            mixture = doubting_mixture(scores, sets)
        self.suspicion_ = suspicion(labeled, mixture)
        self.unlabeled_prior_: float | None = None
        self.unlabeled_prior_interval_: tuple[float, float] | None = None
        if UNLABELED in labeled.codes:
            found = prior_interval_of(labeled, sets, scores)
            self.unlabeled_prior_ = found.estimate
            self.unlabeled_prior_interval_ = found.low, found.high

    def _blend(self, X: Any) -> Array:
        scorers = [(own["weight"], scorer_of(own)) for own in self._models_]

        def work(rows: slice) -> list[Array]:
            part = X if rows == slice(0, X.shape[0]) else _slice_of(X, rows)
            if self.encoder_ is not None:
                with config_context(transform_output="default"):
                    part = self.encoder_.transform(part)
            views = Views(self._matrix(part).source, self._quantiles_)
            return [
                np.sum([weight * score(views) for weight, score in scorers], axis=0)
            ]

        tasks = list(slices(X.shape[0], _ROWS_AT_ONCE))
        return np.concatenate(run_tasks(work, tasks, self.n_jobs, add))

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        for model in state.get("_models_", ()):
            own = self._quantiles_
            check_model(model, len(own["columns"]) + len(own["gaps"]))


def _slice_of(X: Any, rows: slice) -> Any:
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]
