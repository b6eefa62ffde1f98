"""The members that read text: its n-grams, and its embeddings.

With few labels, both lean on the unlabeled rows. Their constants were the best of a few
tried on the four design sets of texts.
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

_WORD_SCALE = 0.58  # beside characters
_NGRAM_PENALTY, _VECTOR_PENALTY = 2.0, 1.0  # times the size of the sampling noise
_TOPICS, _TOPIC_ROWS, _TOPIC_SHARE = 30, 2500, 0.4
_LEAST_RELEVANCE = 0.5  # the scale of an n-gram that both classes have alike
_LANDMARKS, _NEIGHBOURS, _SMOOTHING, _SMOOTHING_ROUNDS = 2048, 20, 0.8, 3
_SHARPNESS, _JITTER = 1.5, 1e-2
_BREVITY = 0.75  # the power of a column's size that scales its favour
#: With this many labels of the rarer kind, the unlabeled rows get half their say.
_FEW_LABELS = 40


def _ridge(X: Matrix, part: Comparison, penalty: float) -> Array:
    """The square loss's coefficients, by conjugate gradients."""
    (sets, terms), features = without_empty_sets(part), Features(X, 1, widest_direct=0)
    moments = [features.moments(rows, diagonal=True) for rows in sets]
    alpha = penalty * noise_alpha(moments)
    stopping = Stopping(60, 1e-3)
    return solve_square_iteratively(
        features, sets, moments, terms, alpha, stopping
    ).coef


def _scarcity(whole: Comparison) -> float:
    """From 1 with hardly any labels to 0 with plenty."""
    sets, terms = without_empty_sets(whole)
    noise = mean_noise(sets, terms.main) / (np.abs(terms.main.pull).sum() / 2) ** 2
    return _FEW_LABELS / (_FEW_LABELS + 1 / noise)


class _Prepared(Member):
    """Does what needs no labels once, for all the folds."""

    _is_prepared = False

    def __init__(self, own: Layout | None = None, share: float = 1.0) -> None:
        """``own`` has its columns, by default those of all texts."""
        self._own, self.favour = own, share * self.favour
        self.keeps_directions = own is not None  # for then it reads no number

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
    """A linear model of the n-grams, in which the corpus's main topics come cheaper."""

    favour = 1.5
    _columns: Array
    _X: Any
    #: A row for each topic, and each text's place along them.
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
        """Naive Bayes's log ratios (Wang and Manning, 2012), of mean square 1."""
        X = self._X
        present = sparse.csr_array((np.ones(X.nnz), X.indices, X.indptr), X.shape)
        low, high = (
            1 + np.bincount(rows.rows, rows.mass, X.shape[0]) @ present
            for rows in (sets[0], sets[-1])
        )
        found = _LEAST_RELEVANCE + np.abs(np.log(high / high.sum() * low.sum() / low))
        if self.problem.outer_codes != (-1, 1):  # so few positives tell too little
            found[:] = 1
        return found / np.sqrt(np.average(found**2, weights=low + high))


@dataclass(frozen=True)
class VectorsFit(Fit):
    """A Gaussian kernel on landmarks, and the mean of the nearest ones' own scores."""

    columns: Array
    landmarks: Array
    width: float
    coef: Array
    lent: Array

    def distances(self, X: Matrix) -> Array:
        """Squared, from each row to each landmark."""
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
    """Weights that sum to 1 and fade out with distance, so that no score jumps."""
    count = min(_NEIGHBOURS, distances.shape[1] - 1)
    edges = np.partition(distances, count, axis=1)[:, [count]]
    weights = np.sqrt(np.maximum(edges - distances, 0))
    return sparse.csr_array(
        weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    )


class Vectors(_Prepared):
    """A kernel model of embeddings, smoothed over the rows' neighbours."""

    favour = 2.2
    _blank: VectorsFit
    _whitener: Array
    _features: Array
    #: The rows behind the landmarks, each one's landmark, and every row's weights on
    #: the nearest landmarks.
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
    """Each column has its own, so that one of names cannot drown out one of messages.

    A column of shorter texts starts with less weight.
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
