"""The base of the estimators that blend members on a raw table."""

from collections.abc import Callable, Mapping
from functools import partial
from operator import add
from typing import Any, NamedTuple, Self, cast

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from .._base import (
    AUTO,
    COUNT,
    as_features,
    check_finite,
    midpoint_intercept,
    params_for,
    shared_docs,
)
from .._core.curves import auc
from .._core.data import (
    Layout,
    RowSet,
    run_tasks,
    slices,
    stack_rows,
    typical_means,
)
from .._core.protocols import Supervision
from .._core.types import Array, Matrix
from .._core.weak import train
from .._engine import Blend, Blender, BlendRound, Problem, Sample, are_many
from .._labels import factorize, label_column
from .._members import members_of
from .._tables import (
    EMBEDDERS,
    TableEncoder,
    as_table,
    encode_few,
    layout_of,
    matched,
    names_of,
    note_columns,
    read_for,
    rows_of,
)
from .._utils.sklearn_private import HasMethods
from .directions import encoded_directions
from .folded import FoldedRanker

ROWS_AT_ONCE = 16_384


class Blended(NamedTuple):
    #: The held-out scores of the user's rows; NaN where there is none.
    held_out: Array
    n_rounds: int


class BlendedRanker(FoldedRanker):
    """Encodes a table, blends members under any supervision, and scores rows."""

    _constraints = {
        "members": [AUTO, list, tuple],
        "encoder": [AUTO, HasMethods(["fit", "transform"]), None],
        "embedder": EMBEDDERS,
        "cv": [AUTO, "cv_object"],
        "max_samples": [COUNT],
        "monotonic_cst": [Mapping, "array-like", None],
    }

    members: Any
    encoder: Any
    embedder: Any
    n_jobs: int | None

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
        return self._blend_scores(self._table(X, reset=False)) + self.intercept_[0]

    def _as_table(self, X: Any) -> Any:
        if sparse.issparse(X):
            return check_array(X, "csr", ensure_all_finite=False)
        return as_table(X, getattr(self, "feature_names_in_", ()))

    def _table(self, X: Any, reset: bool) -> Any:
        X = self._as_table(X)
        if reset:
            note_columns(self, X)
            return X
        is_named = hasattr(self, "feature_names_in_") and names_of(X) is not None
        if is_named and self._has_our_encoder() and not self._reads_raw():
            return X  # the encoder finds its own columns, and needs no ids
        return self._matched(X)

    def _matched(self, X: Any) -> Any:
        """The columns of a new table that the encoder was fitted on."""
        return matched(self, X)

    def _has_our_encoder(self) -> bool:
        return type(self.encoder_) is TableEncoder

    def _layout(self) -> Layout | None:
        return layout_of(self.encoder_) if self._has_our_encoder() else None

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A fitted model takes ``embedder`` as its own one's new place.

        Parameters
        ----------
        **params : dict
            As for any scikit-learn estimator.

        Returns
        -------
        self
            The estimator.
        """
        if "embedder" in params and isinstance(
            vars(self).get("encoder_"), TableEncoder
        ):
            self.encoder_.set_params(embedder=params["embedder"])
        return super().set_params(**params)

    def _read(self, X: Any) -> Any:
        """X, read as a whole, so that no block's edge can change a row's values."""
        return read_for(self.encoder_, X) if self._has_our_encoder() else X

    def _encode(self, rows: Any, sample: Sample) -> Matrix:
        self.n_samples_fit_ = len(sample.rows)
        self._report(f"encoding {len(sample.rows):,} of {sample.n_rows:,} rows")
        self.encoder_: Any = None
        if not isinstance(self.encoder, str):
            self.encoder_ = None if self.encoder is None else clone(self.encoder)
        elif hasattr(rows, "columns") or rows.dtype.kind not in "biuf":
            self.encoder_ = TableEncoder()
        if self.embedder is not None:
            if not self._has_our_encoder():
                raise ValueError(
                    "embedder= needs a table with text, and TableEncoder as the "
                    "encoder. Pass the raw table, and leave encoder at its default."
                )
            self.encoder_.set_params(embedder=self.embedder)
        if self.encoder_ is not None:
            weights = None if (sample.weights == 1).all() else sample.weights
            params = params_for(self.encoder_, {"sample_weight": weights})
            with config_context(
                enable_metadata_routing=False, transform_output="default"
            ):
                # No y: an encoder that learnt the labels would leak them into folds.
                self.encoder_.fit(rows, **params)
        if self.encoder_ is None or len(sample.rows) <= ROWS_AT_ONCE:
            return self._encoded(rows)
        table = self._read(rows)
        blocks = slices(len(sample.rows), ROWS_AT_ONCE)  # to save memory
        return stack_rows([self._encoded(rows_of(table, block)) for block in blocks])

    def _encoded(self, rows: Any, may_be_dense: bool = False) -> Matrix:
        if may_be_dense and self._has_our_encoder():
            few = encode_few(self.encoder_, rows)
            if few is not None:
                return few
        if self.encoder_ is not None:
            with config_context(transform_output="default"):
                rows = self.encoder_.transform(rows)
        features = as_features(rows, 1)
        check_finite(self if self.encoder_ is None else None, features, allow_nan=True)
        return features.source

    def _halves(self, supervision: Supervision, sample: Sample) -> bool:
        low, high = (sample.mask[supervision.sets[k].rows].sum() for k in (0, -1))
        return are_many(low, high)

    def _directions(self, rows: Any, width: int) -> Array | None:
        given = getattr(self, "monotonic_cst", None)
        return encoded_directions(given, rows, self.encoder_, width)

    def _reads_raw(self) -> bool:
        return any("raw" in member.reads for member in members_of(self.members))

    def _has_many_labels(self, problem: Problem) -> bool:
        """Whether a table that is not large can feed the histogram booster too."""
        return False

    def _blender(
        self, problem: Problem, supervision: Supervision, random: np.random.Generator
    ) -> Blender:
        members = members_of(self.members, problem, self._has_many_labels(problem))
        seed, max_fpr = int(random.integers(2**30)), getattr(self, "max_fpr", 1.0)
        options = max_fpr, self.n_jobs, self._report
        may_drop = isinstance(self.members, str)
        return Blender(problem, supervision, members, seed, *options, may_drop)

    def _fit_blend(
        self,
        problem: Problem,
        supervision: Supervision,
        random: np.random.Generator,
        max_rounds: int = 0,
    ) -> Blended:
        learner = self._blender(problem, supervision, random)
        training = train(supervision, learner, max_rounds, self._report)
        judge = partial(judge_held_out, supervision)
        held_out = self._keep(cast(BlendRound, training.model), judge)
        return Blended(held_out, training.n_rounds)

    def _keep(self, fitted: BlendRound, judge: Callable[[Array], float]) -> Array:
        """Make a blend the model, and return its held-out scores of the user's rows."""
        self._blend_: Blend = fitted.blend
        self.n_splits_ = len(fitted.problem.folds)
        self.weights_, scatter = fitted.weights, fitted.problem.distinct.scatter
        self.members_ = fitted.members
        self.member_aucs_ = np.array([judge(scatter(s)) for s in fitted.by_member])
        return scatter(fitted.blended)

    def _place_scores(
        self,
        X: Any,
        held_out: Array,
        sample: Sample,
        outer: list[RowSet],
        groups: Any = None,
        scores: Array | None = None,
    ) -> Array:
        """Set ``intercept_`` and ``held_out_scores_``, and return the final scores.

        ``scores`` are the blend's of X, if they are known already.
        """
        self._report("scoring the training rows")
        scores = self._blend_scores(X) if scores is None else scores
        self.intercept_ = midpoint_intercept(typical_means(scores, outer))
        # Rows outside the sample were held out already, unless their group was in it.
        is_seen = sample.mask
        if groups is not None:
            numbers = factorize(label_column(groups))[1]
            is_seen = np.isin(numbers, numbers[is_seen])
        self.held_out_scores_ = np.where(is_seen, held_out, scores)
        self.held_out_scores_ += self.intercept_[0]
        return scores + self.intercept_[0]

    def _blend_scores(self, X: Any) -> Array:
        return self._scores_of([self._blend_], X)[:, 0]

    def _scores_of(self, blends: list[Blend], X: Any) -> Array:
        """A column for each blend. They all read the same views."""
        table, tasks = self._read(X), list(slices(X.shape[0], ROWS_AT_ONCE))
        # Users' own members get the kind of matrix that they were fitted on.
        may_be_dense = isinstance(self.members, str)

        def work(rows: slice) -> list[Array]:
            read, raw = (t if len(tasks) == 1 else rows_of(t, rows) for t in (table, X))
            views = self._blend_.views(self._encoded(read, may_be_dense), raw)
            return [np.transpose([blend.score(views) for blend in blends])]

        return np.concatenate(run_tasks(work, tasks, self.n_jobs, add))


def encoder_of(model: Any) -> Any:
    """A fitted model's own encoder, or the first step of its pipeline."""
    first = model[0] if hasattr(model, "steps") else model
    return getattr(first, "encoder_", first)


def auc_of_tested(held_out: Array, low: RowSet, high: RowSet) -> float:
    """The AUC of the rows that have a held-out score; NaN if a set has none."""
    low, high = (rows[~np.isnan(held_out[rows.rows])] for rows in (low, high))
    return auc(held_out, high, low) if low and high else float("nan")


def judge_held_out(supervision: Supervision, held_out: Array) -> float:
    """The supervision's AUC on the rows that have a held-out score."""
    sets = [rows[~np.isnan(held_out[rows.rows])] for rows in supervision.sets]
    return supervision.judge(sets, np.nan_to_num(held_out))
