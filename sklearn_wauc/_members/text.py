"""Members for text columns: one reads n-grams, and one reads embeddings.

With few labels, both also learn from the unlabeled rows. The constants were the best of
a few values tried on four design tables of texts.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import randomized_svd

from .._core.data import (
    ROWS_IN_A_CENTRE,
    Features,
    Layout,
    RowSet,
    Runner,
    Terms,
    Views,
    groups_of_near_rows,
    mean_noise,
    means_of_groups,
    slices,
    thin,
)
from .._core.linear import Stopping, noise_alpha, solve_square_iteratively
from .._core.protocols import Comparison, Fit
from .._core.types import Array, Matrix
from .._engine import Member, Problem, ScaledFit
from .closed_form import WideFit, without_empty_sets

# Word n-grams are scaled by this, relative to character n-grams.
_WORD_SCALE = 0.58
# The ridge penalties are these multiples of `noise_alpha`.
_NGRAM_PENALTY, _VECTOR_PENALTY = 2.0, 1.0
_TOPICS, _TOPIC_ROWS, _TOPIC_SHARE = 30, 2500, 0.4
# An n-gram that is equally frequent in both classes gets this scale.
_LEAST_RELEVANCE = 0.5
_LANDMARKS, _NEIGHBOURS, _SMOOTHING, _SMOOTHING_ROUNDS = 2048, 20, 0.8, 3
_SHARPNESS, _JITTER = 1.5, 1e-2
# A text column's prior weight scales with its relative number of n-grams to this power.
_BREVITY = 0.75
#: With about this many labels in the minority class, `_scarcity` is one half.
_FEW_LABELS = 40


def _ridge(X: Matrix, part: Comparison, penalty: float) -> Array:
    """Solve the ridge-penalised pairwise square loss by conjugate gradients."""
    (sets, terms), features = without_empty_sets(part), Features(X, 1, widest_direct=0)
    moments = [features.moments(rows, diagonal=True) for rows in sets]
    alpha = penalty * noise_alpha(moments)
    stopping = Stopping(60, 1e-3)
    return solve_square_iteratively(
        features, sets, moments, terms, alpha, stopping
    ).coef


def _scarcity(whole: Comparison) -> float:
    """Return how much to rely on unlabeled rows: from 1 with no labels to 0 with many.

    For two sets this is ``40 / (40 + n)``, where ``n = 1 / (1 / n_low + 1 / n_high)``.
    """
    sets, terms = without_empty_sets(whole)
    noise = mean_noise(sets, terms.main) / (np.abs(terms.main.pull).sum() / 2) ** 2
    return _FEW_LABELS / (_FEW_LABELS + 1 / noise)


class _Prepared(Member):
    """A member whose unsupervised preprocessing runs once for all folds."""

    _is_prepared = False

    def __init__(self, own: Layout | None = None, share: float = 1.0) -> None:
        """Read the columns in ``own``, by default those of all texts.

        ``share`` multiplies the member's prior weight.
        """
        self._own, self.favour = own, share * self.favour
        # A member that reads only text columns cannot break a monotonic constraint.
        self.keeps_directions = own is not None

    @property
    def _layout(self) -> Layout:
        return self._own or self.problem.layout

    def _prepare(self) -> None:
        raise NotImplementedError

    def given(self, problem: Problem, seed: int, is_final: bool = False) -> Any:
        learner = super().given(problem, seed, is_final)
        if not learner._is_prepared:
            learner._prepare()
            learner._is_prepared = True
        return learner

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[ScaledFit, Array]:
        return Member.cross_fit(self.given(problem, seed), problem, seed, run)


class Ngrams(_Prepared):
    """A ridge model of n-grams, with a lower penalty along the corpus's main topics.

    The topics are the leading singular vectors of the n-gram matrix, as in latent
    semantic analysis. They are appended as features when labels are scarce.
    """

    favour = 1.5
    _columns: Array
    _X: Any
    #: The topics, one per row, and each text's projection on them.
    _topics: Array
    _places: Array

    def _prepare(self) -> None:
        layout, encoded = self._layout, self.views.encoded
        self._columns = (
            layout.ngrams if len(layout.ngrams) else np.arange(encoded.shape[1])
        )
        X = self._X = sparse.csr_array(encoded[:, self._columns], dtype=float)
        X.data = np.nan_to_num(X.data) * self._scales[X.indices]
        share = _TOPIC_SHARE * _scarcity(self.problem.whole)
        self._topics = np.zeros((0, X.shape[1]))
        if share > _TOPIC_SHARE / 8 and min(X.shape) > 2 * _TOPICS:
            some = X[thin(np.arange(X.shape[0]), at_most=_TOPIC_ROWS)]
            topics = randomized_svd(some, _TOPICS + 1, n_iter=2, random_state=0)[2]
            spread = (
                Features(some, 1)
                .moments(RowSet(np.arange(some.shape[0])), diagonal=True)
                .variances.sum()
            )
            factor = share * spread / ((some @ topics.T).var(axis=0).sum() or 1)
            self._topics = np.sqrt(factor) * topics
        self._places = X @ self._topics.T

    @property
    def _scales(self) -> Array:
        is_word = np.arange(len(self._columns)) < len(self._layout.words)
        return np.where(is_word, _WORD_SCALE, 1)

    def fit(self, sets: list[RowSet], terms: Terms) -> WideFit:
        relevance, X = self._relevance(sets), self._X
        X = sparse.csr_array(
            (X.data * relevance[X.indices], X.indices, X.indptr), X.shape
        )
        if len(self._topics):
            X = sparse.hstack([X, sparse.csr_array(self._places)], "csr")
        found = _ridge(X, Comparison(sets, terms), _NGRAM_PENALTY)
        own, of_topics = np.split(found, [len(relevance)])
        coef = np.zeros(self.views.encoded.shape[1])
        coef[self._columns] = self._scales * (
            relevance * own + of_topics @ self._topics
        )
        return WideFit(coef)

    def _relevance(self, sets: list[RowSet]) -> Array:
        """Return each n-gram's scale: ``0.5 + abs(r)``, normalised to mean square 1.

        r is the naive Bayes log-count ratio of Wang and Manning (2012).
        """
        X = self._X
        present = sparse.csr_array((np.ones(X.nnz), X.indices, X.indptr), X.shape)
        low, high = (
            1 + np.bincount(rows.rows, rows.mass, X.shape[0]) @ present
            for rows in (sets[0], sets[-1])
        )
        found = _LEAST_RELEVANCE + np.abs(np.log(high / high.sum() * low.sum() / low))
        # The ratios are too unreliable unless both classes have labels.
        if self.problem.outer_codes != (-1, 1):
            found[:] = 1
        return found / np.sqrt(np.average(found**2, weights=low + high))


@dataclass(frozen=True)
class VectorsFit(Fit):
    """A Gaussian kernel model plus a weighted mean over the nearest landmarks.

    ``coef`` holds the kernel's coefficients, and ``lent`` the score that each landmark
    passes on to its neighbours.
    """

    columns: Array
    landmarks: Array
    width: float
    coef: Array
    lent: Array

    def distances(self, X: Matrix) -> Array:
        """Return the squared distance from each row to each landmark."""
        rows, landmarks = _dense(X[:, self.columns]), self.landmarks.astype(float)
        squares = np.square(rows).sum(axis=1)[:, None] + np.square(landmarks).sum(
            axis=1
        )
        return np.maximum(squares - 2 * rows @ landmarks.T, 0)

    def score(self, views: Views) -> Array:
        parts = []
        for block in slices(views.encoded.shape[0], 1024):
            distances = self.distances(views.encoded[block])
            own = np.exp(-distances / self.width) @ self.coef
            parts.append(own + _nearest(distances) @ self.lent)
        return np.concatenate(parts)


def _dense(X: Matrix) -> Array:
    return np.nan_to_num(X.toarray() if sparse.issparse(X) else X).astype(float)


def _nearest(distances: Array) -> Matrix:
    """Return each row's weights on its nearest landmarks, which sum to 1.

    They fall to zero at the edge of the neighbourhood, so that scores are continuous.
    """
    count = min(_NEIGHBOURS, distances.shape[1] - 1)
    edges = np.partition(distances, count, axis=1)[:, [count]]
    weights = np.sqrt(np.maximum(edges - distances, 0))
    return sparse.csr_array(
        weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    )


class Vectors(_Prepared):
    """A kernel model of embeddings, with scores smoothed over nearest neighbours."""

    favour = 2.2
    _blank: VectorsFit
    _whitener: Array
    _features: Array
    #: ``_members`` holds the rows that were averaged into landmarks, and the landmark
    #: of each. ``_neighbours`` holds every row's weights on its nearest landmarks.
    _members: tuple[Array, Array]
    _neighbours: Matrix

    def _prepare(self) -> None:
        X, columns = self.views.encoded, self._layout.vectors
        columns = columns if len(columns) else np.arange(X.shape[1])
        chosen = thin(np.arange(X.shape[0]), at_most=_LANDMARKS * ROWS_IN_A_CENTRE)
        rows = _dense(X[chosen][:, columns])
        self._members = chosen, groups_of_near_rows(rows)
        landmarks = means_of_groups(rows, self._members[1]).astype(np.float16)
        blank = VectorsFit(
            np.arange(len(columns)), landmarks, 1.0, np.zeros(0), np.zeros(0)
        )
        apart = blank.distances(landmarks)
        blank = replace(blank, columns=columns)
        width = float(np.median(apart) or apart.mean() or 1) / _SHARPNESS
        self._blank = replace(blank, width=width)
        gram = np.exp(-(apart + apart.T) / 2 / width) + _JITTER * np.eye(len(apart))
        self._whitener = linalg.lapack.dtrtri(linalg.cholesky(gram))[0].astype(
            np.float32
        )
        self._features = np.empty((X.shape[0], len(apart)), np.float32)
        neighbours = []
        for block in slices(X.shape[0], 1024):
            distances = blank.distances(X[block])
            kernel = np.exp(-distances / width).astype(np.float32)
            self._features[block] = kernel @ self._whitener
            neighbours.append(_nearest(distances))
        self._neighbours = sparse.vstack(neighbours, "csr")

    def fit_and_score(self, part: Comparison) -> tuple[Fit, Array]:
        coef = _ridge(self._features, part, _VECTOR_PENALTY).astype(np.float32)
        own = self._features @ coef
        smoothing, scores = _SMOOTHING * _scarcity(self.problem.whole), own
        chosen, groups = self._members
        for _ in range(_SMOOTHING_ROUNDS):
            lent = smoothing * means_of_groups(scores[chosen, None], groups)[:, 0]
            scores = (1 - smoothing) * own + self._neighbours @ lent
        coef = (1 - smoothing) * (self._whitener @ coef).astype(float)
        return replace(self._blank, coef=coef, lent=lent.astype(float)), scores

    def fit(self, sets: list[RowSet], terms: Terms) -> Fit:
        return self.fit_and_score(Comparison(sets, terms))[0]


def members_for_text(problem: Problem) -> list[Member]:
    """Return separate members for each text column.

    A column of names then cannot drown out a column of messages. A column of shorter
    texts gets a lower prior weight.
    """
    parts, X = problem.layout.by_source(), problem.views.encoded
    some = X[thin(np.arange(X.shape[0]), at_most=_TOPIC_ROWS)]
    sizes = np.array([(some[:, part.ngrams] != 0).sum() for part in parts])
    shares = np.where(sizes > 0, sizes / max(sizes.max(initial=1), 1), 1) ** _BREVITY
    members: list[Member] = []
    for part, share in zip(parts, shares.tolist(), strict=True):
        members += [Vectors(part, share)] * bool(len(part.vectors))
        members += [Ngrams(part, share)] * bool(len(part.ngrams))
    return members
