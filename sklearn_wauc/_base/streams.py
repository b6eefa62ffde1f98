"""The base of the estimators that learn from a stream."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .._core.data import Features, NotFiniteError
from .._core.streams import Chunk, Feed, OnlineLearner, Settings
from .._core.types import Array, Matrix
from .._labels import Labels, StreamLabels, refuse_picked_stream
from .docstrings import shared_docs
from .estimator import BinaryRanker, midpoint_intercept
from .validation import check_features

_LARGEST = 1e100  # squares of such values can be summed for ever


class StreamRanker(BinaryRanker):
    """``fit`` is one pass, in order. Subclasses implement ``_start``."""

    alpha: float | str
    supervised_weight: float
    step_size: float
    _labels_: StreamLabels
    _feed_: Feed
    _slots_: list[Any]  # the labels, in the order in which they came

    @shared_docs
    def partial_fit(
        self,
        X: Matrix,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from more rows. How the stream is cut into calls does not matter.

        Parameters are read at the first call; to change them, start a new stream.

        $partial_fit
        """
        chunk = None if sample_weight is not None else self._plain_row(X, y, classes)
        if chunk is not None:
            feed = self._feed_.extend(chunk, self._order_, self._report)
            if np.asarray(y)[0] == -1:
                self._check_for_picked(feed, 1)
            self._feed_ = feed
            return self
        with self._transaction():
            features = check_features(self, X, reset=not hasattr(self, "_feed_"))
            labeled = self._read_chunk(features, y, sample_weight)
            self._take(features, labeled, classes)
            if -1 in labeled.values.tolist():
                self._check_for_picked(self._feed_, len(labeled.sets[0]))
        return self

    def _check_for_picked(self, feed: Feed, n_new_negatives: int) -> None:
        if len(order := self._order_) == 3:
            refuse_picked_stream(
                lambda: feed.current(order).set_means()[order],
                feed.counts[order],
                n_new_negatives,
            )

    @property
    def coef_(self) -> Array:  # type: ignore[override]
        """The weights of the features, of shape (1, n_features)."""
        return self._model()[0][None, :]

    @property
    def intercept_(self) -> Array:  # type: ignore[override]
        """Puts zero midway between the outer sets' mean scores; of shape (1,)."""
        return midpoint_intercept(self._model()[1])

    @property
    def alpha_(self) -> float:
        """The penalty of the latest step."""
        check_is_fitted(self)
        return self._feed_.current(self._order_).alpha

    def __getstate__(self) -> dict[str, Any]:
        """The rows that wait for a block are learnt first, so that none is saved."""
        state = super().__getstate__()
        if "_feed_" in state:
            state["_feed_"] = Feed(self._feed_.current(self._order_))
        return state

    def _start(self, width: int) -> OnlineLearner:
        raise NotImplementedError

    def _settings(self, **options: Any) -> Settings:
        alpha = None if self.alpha == "auto" else float(self.alpha)
        return Settings(alpha, self.supervised_weight, self.step_size, **options)

    def _model(self) -> tuple[Array, Array]:
        check_is_fitted(self)
        return self._feed_.current(self._order_).model(self._order_)

    def _scores(self, features: Features) -> Array:
        coef, set_means = self._model()
        return features.dot(coef) + midpoint_intercept(set_means)[0]

    def _fit(self, features: Features, labeled: Labels) -> None:
        self._take(features, labeled, None)

    def _take(self, features: Features, labeled: Labels, classes: Any) -> None:
        if not hasattr(self, "_feed_"):
            self._labels_, self._slots_ = StreamLabels(), []
            self._feed_ = Feed(self._start(features.shape[1]))
        self._labels_ = self._labels_.extend(labeled, classes)
        self.classes_ = self._labels_.classes
        slot_of = {label: slot for slot, label in enumerate(self._slots_)}
        slots, weights = np.zeros(labeled.n_rows, dtype=int), np.zeros(labeled.n_rows)
        for label, rows in zip(labeled.values.tolist(), labeled.sets, strict=True):
            slots[rows.rows] = slot_of.setdefault(label, len(slot_of))
            weights[rows.rows] = rows.mass
        self._slots_ = list(slot_of)
        self._order_ = [slot_of[label] for label in self._labels_.seen.tolist()]
        X = features.source
        if not weights.all():
            X, slots, weights = X[weights > 0], slots[weights > 0], weights[weights > 0]
        try:
            with np.errstate(over="raise", invalid="raise"):
                self._feed_ = self._feed_.extend(
                    (X, slots, weights), self._order_, self._report
                )
                self._feed_.current(self._order_)  # waiting rows must not fail later
        except FloatingPointError:
            raise NotFiniteError from None

    def _plain_row(self, X: Any, y: Any, classes: Any) -> Chunk | None:
        """One NumPy row with a known label, which needs none of the slow checks."""
        if not (
            hasattr(self, "_feed_")
            and type(X) is np.ndarray
            and X.shape == (1, self.n_features_in_)
            and X.dtype.kind == "f"
            and type(y) in (np.ndarray, list)
            and np.shape(y) == (1,)
            and not hasattr(self, "feature_names_in_")
            and self._labels_.declares(classes)
            and float(np.abs(X).max()) < _LARGEST
        ):
            return None
        label = y[0]
        if not (np.isscalar(label) and label in self._slots_):
            return None
        return X, np.array([self._slots_.index(label)]), np.ones(1)
