"""SFCML: recommendation by AUC, with no negative sampling."""

import math
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from .._base import (
    AUTO,
    COUNT,
    POSITIVE_NUMBER,
    Estimator,
    check_features,
    seeded_generator,
    shared_docs,
    with_parameters,
)
from .._core.data import require_memory
from .._core.linear import has_stalled
from .._core.recommendation import (
    Embedding,
    best_unseen,
    items_of,
    mean_metrics,
    place_users,
    rankable_users,
    unit_rows,
    user_blocks,
)
from .._core.types import Array, Matrix
from .._utils.warn import warn
from ..recommendation._matrix import chosen_entries, positives, split_chosen
from ..recommendation._metrics import without

_VALIDATION_SCORES, _VALIDATION_USERS = 10**7, 200
_AUTO_RATE = 0.8  # over the root of n_components; set by hand


@shared_docs
@with_parameters
class SFCML(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Recommend items by ranking each user's own over all the others.

    X is a users x items matrix, whose positive entries are the items chosen; their
    size is ignored. Users and items become unit vectors, and a score is twice their
    dot product. A user's loss is the mean of ``(margin - s(chosen) + s(other)) ** 2``
    over every such pair, at a cost that is linear in the interactions.

    Only the items are kept. A user, old or new, is placed by their row of X.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The length of the vectors. With about as many as there are items, they can
        learn each user by heart, so ``"auto"`` is an eighth of the items, from 2 to 64.
    margin : float, default=2.0
        The wanted lead of chosen items. Scores lie between -2 and 2.
    learning_rate : float or "auto", default="auto"
        Adagrad's step. ``"auto"`` is ``0.8 / sqrt(n_components)``.
    batch_size : int or "auto", default="auto"
        Users in a step. Every step moves all items, so ``"auto"`` is a quarter of
        the users, and at least 256.
    max_iter : int, default=300
        The most epochs.
    early_stopping : bool, default=True
        Whether to stop once the AUC of held-out items stops rising.
    validation_fraction : float in (0, 1), default=0.1
        The share of each user's items to hold out for that, unless `fit` is given
        ``X_val``. They return for `n_iter_no_change` closing epochs.
    n_iter_no_change : int, default=10
        The epochs to wait for a rise.
    tol : float, default=1e-4
        The least rise that counts.
    n_jobs : int, default=None
        Threads for placing users. ``None`` takes as many as BLAS may use.
    random_state : int, RandomState or None, default=None
        Seeds the first vectors, the batches and the held-out items.
    $verbose

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_items)
        Each item's unit vector, as a column.
    n_components_ : int
        The length used.
    learning_rate_ : float
        The step used.
    batch_size_ : int
        The batch size used.
    history_ : dict of lists
        For each epoch, the users' mean ``"loss"``; and, while items were held out,
        the ``"validation_auc"`` of a sample of users.
    n_iter_ : int
        The epochs run.
    n_features_in_ : int
        The number of items.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had text names.

    References
    ----------
    Z. Yang, "AUC Optimization in Complex Scenarios", talk, 2022.

    Examples
    --------
    >>> from sklearn_wauc import SFCML
    >>> X = [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]]
    >>> SFCML(random_state=0).fit(X).recommend([[1, 0, 0, 0], [0, 0, 0, 1]], k=1)
    array([[1],
           [2]])
    """

    _constraints = {"n_components": [AUTO, COUNT], "margin": [POSITIVE_NUMBER]}

    n_components: int | str = "auto"
    margin: float = 2.0
    learning_rate: float | str = "auto"
    batch_size: int | str = "auto"
    max_iter: int = 300
    early_stopping: bool = True
    validation_fraction: float = 0.1
    n_iter_no_change: int = 10
    tol: float = 1e-4
    n_jobs: int | None = None
    random_state: Any = None
    verbose: int = 0

    def fit(self, X: Matrix, y: Any = None, *, X_val: Matrix | None = None) -> Self:
        """Learn the items' vectors. If that fails, an earlier model is kept.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_users, n_items)
            The interactions.
        y : None
            Ignored.
        X_val : {array-like, sparse matrix} of shape (n_users, n_items), default=None
            Other items of the same users, for early stopping. They are never trained
            on, and the best epoch is kept.

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            chosen = self._chosen(X, reset=True)
            self._choose_settings(chosen)
            random = seeded_generator(self.random_state)
            embedding = Embedding(chosen.shape, self.n_components_, random)
            self.history_: dict[str, list[float]] = {"loss": [], "validation_auc": []}
            counts = np.diff(chosen.indptr)
            if np.any((counts > 0) & (counts < chosen.shape[1])):
                items = self._train(embedding, chosen, X_val, random)
            else:
                warn(
                    "No user has some items but not all, so there is nothing to learn. "
                    "Store only the items chosen, such as the highest ratings."
                )
                self._epoch(embedding, chosen)
                items = embedding.items
            self._finish(items, chosen)
        return self

    def transform(self, X: Matrix) -> Array:
        """Place users, who need not have been in training, among the items.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_users, n_items)
            Their interactions. A user with none is placed toward popular items.

        Returns
        -------
        ndarray of shape (n_users, n_components)
            Unit vectors.
        """
        return self._place(self._chosen(X))

    def decision_function(self, X: Matrix) -> Array:
        """Score every item for these users. For many users, call `recommend`.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_users, n_items)
            Their interactions.

        Returns
        -------
        ndarray of shape (n_users, n_items)
            From -2 to 2, with the items they already have included.
        """
        chosen = self._chosen(X)
        require_memory(
            chosen.shape[0] * chosen.shape[1],
            f"Scoring all items for {chosen.shape[0]:,} users",
            "Pass fewer users at a time, or call recommend.",
        )
        return 2 * self._place(chosen) @ self.components_

    def recommend(self, X: Matrix, k: int = 10) -> Array:
        """Find each user's best items among those they do not have yet.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_users, n_items)
            Their interactions.
        k : int, default=10
            How many items.

        Returns
        -------
        ndarray of shape (n_users, k)
            Column numbers, best first. If a user has fewer than k items left, -1
            fills the rest.
        """
        check_scalar(k, "k", Integral, min_val=1)
        chosen = self._chosen(X)
        require_memory(chosen.shape[0] * k, f"k={k:,}", "Ask for fewer items.")
        users, found = self._place(chosen), np.full((chosen.shape[0], k), -1)
        for rows in user_blocks(chosen.shape):
            for user, scores in enumerate(users[rows] @ self.components_, rows.start):
                best = best_unseen(scores, items_of(chosen, user), k)
                found[user, : len(best)] = best
        return found

    def score(self, X: Matrix, y: Any = None) -> float:
        """Hide a fifth of each user's items, and return their AUC given the rest.

        The same items are hidden in every call. Users that were in training score too
        well, so pass new ones, as cross-validation does.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_users, n_items)
            The interactions of the test users.
        y : None
            Ignored.

        Returns
        -------
        float
            The mean over the users who have three items or more.
        """
        seen, hidden = split_chosen(self._chosen(X), [0.2], random_state=0)
        if not len(users := rankable_users(hidden, seen, 1)):
            warn("No user has three items and lacks another, so the score is 0.5.")
            return 0.5
        return _auc(self._place(seen), self.components_.T, users, hidden, seen)

    def _chosen(self, X: Matrix, reset: bool = False) -> Matrix:
        if not reset:
            check_is_fitted(self)
        return chosen_entries(check_features(self, X, reset=reset).source, "X")

    def _place(self, chosen: Matrix) -> Array:
        items = np.ascontiguousarray(self.components_.T)
        return place_users(chosen, items, self.margin, self._typical_, self.n_jobs)

    def _choose_settings(self, chosen: Matrix) -> None:
        width = min(max(chosen.shape[1] // 8, 2), 64)
        if self.n_components != "auto":
            width = int(self.n_components)
        self.n_components_ = width
        require_memory(
            width * (4 * sum(chosen.shape) + width),
            f"SFCML with n_components={width:,}",
            "Use fewer components.",
        )
        rate, size = self.learning_rate, self.batch_size
        self.learning_rate_ = (
            _AUTO_RATE * width**-0.5 if rate == "auto" else float(rate)
        )
        quarter = max(math.ceil(chosen.shape[0] / 4), 256)
        self.batch_size_ = quarter if size == "auto" else int(size)

    def _train(
        self,
        embedding: Embedding,
        chosen: Matrix,
        X_val: Matrix | None,
        random: np.random.Generator,
    ) -> Array:
        """Return the items' vectors."""
        train, held, n_epochs = chosen, None, self.max_iter
        if self.early_stopping and X_val is not None:
            held = without(positives(X_val, "X_val"), chosen, "X_val", "X")
        elif self.early_stopping:
            size, seed = self.validation_fraction, int(random.integers(2**32))
            train, held = split_chosen(chosen, [size], seed)
        if held is not None and len(users := rankable_users(held, train, 1)):
            most = max(_VALIDATION_SCORES // chosen.shape[1], _VALIDATION_USERS)
            sample = random.permutation(users)[:most]
            best = self._train_until_stalled(embedding, train, held, sample)
            if X_val is not None:
                return best
            left = self.max_iter - len(self.history_["loss"])
            n_epochs = min(self.n_iter_no_change, left)
        for _ in range(n_epochs):
            self._epoch(embedding, chosen)
        return embedding.items

    def _epoch(self, embedding: Embedding, chosen: Matrix) -> None:
        settings = self.margin, self.learning_rate_, self.batch_size_
        losses = self.history_["loss"]
        losses.append(embedding.epoch(chosen, *settings) / chosen.shape[0])
        if not np.isfinite(losses[-1]):
            raise ValueError("The loss overflowed. Lower margin or learning_rate.")
        self._report(f"epoch {len(losses)}: loss {losses[-1]:.4f}")

    def _train_until_stalled(
        self, embedding: Embedding, train: Matrix, held: Matrix, users: Array
    ) -> Array:
        """Return the items of the best epoch."""
        aucs, best = self.history_["validation_auc"], embedding.items
        while len(aucs) < self.max_iter:
            self._epoch(embedding, train)
            aucs.append(_auc(embedding.users, embedding.items, users, held, train))
            self._report(f"validation AUC {aucs[-1]:.4f}")
            if aucs[-1] == max(aucs):
                best = embedding.items.copy()
            if has_stalled(aucs, self.n_iter_no_change, self.tol):
                return best
        warn(
            f"SFCML was still improving after max_iter={self.max_iter} epochs. Raise "
            "max_iter.",
            ConvergenceWarning,
        )
        return best

    def _finish(self, items: Array, chosen: Matrix) -> None:
        items = unit_rows(items.astype(float))
        self.components_, self.n_iter_ = items.T, len(self.history_["loss"])
        popularity = chosen.sum(axis=0, dtype=float)
        self._typical_ = unit_rows(((popularity - popularity.mean()) @ items)[None])[0]

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def _auc(
    vectors: Array, items: Array, users: Array, held: Matrix, seen: Matrix
) -> float:
    means = mean_metrics(lambda rows: vectors[rows] @ items.T, users, held, seen, 1)
    return float(means[-1])
