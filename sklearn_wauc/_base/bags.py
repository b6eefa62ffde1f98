"""The base of the estimators whose y may hold bags."""

from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.curves import auc
from .._core.data import Features, typical_means
from .._core.types import Array, Matrix
from .._core.weak import pool, top_rows
from .._labels import (
    Bags,
    Labels,
    by_bag,
    check_same_length,
    check_test_labels,
    check_weights,
    codes_of,
    earlier_codes,
    labels_to_score,
    number_bags,
    read_bags,
    read_labels_on_bags,
    refuse_picked,
)
from .docstrings import shared_docs
from .estimator import BinaryRanker, midpoint_intercept

_SKETCH_WIDTH, _CLEAR_Z, _PART = 64, 3.3, 0.7  # set by hand


class BagRanker(BinaryRanker):
    """Reads and scores bags. List it before any base that implements ``_fit``."""

    pooling: str
    balance_bags: bool
    _cannot_take = dict.fromkeys(
        ["reviewed", "flagged", "rules"],
        "that is about single rows, and these labels are on bags. Leave it out, or sum "
        "up each bag in one row and use AutoAUC",
    )

    @shared_docs
    def bag_decision_function(self, X: Matrix, bags: ArrayLike) -> Array:
        """Score bags, as `pooling` says.

        $rows
        bags : array-like of shape (n_samples,) or (n_samples, 2)
            Their bag ids, or a y of [bag label, bag id].

        Returns
        -------
        ndarray of shape (n_bags,)
            In the order in which the bags first appear.
        """
        scores, bag_of_row = self.decision_function(X), number_bags(bags)
        check_same_length("X", len(scores), len(bag_of_row))
        return self._bag_scores(X, scores, bag_of_row, None)

    @shared_docs
    def bag_predict(self, X: Matrix, bags: ArrayLike) -> Array:
        """Label each bag: zero lies midway between the outer sets' mean bag scores.

        For probabilities, or a cut that allows for rare positives, wrap the model in
        :class:`CalibratedRanker`.

        $bags

        Returns
        -------
        ndarray of shape (n_bags,)
            In the order in which the bags first appear.
        """
        return self.classes_[(self.bag_decision_function(X, bags) > 0).astype(int)]

    @shared_docs
    def deciding_rows(self, X: Matrix, bags: ArrayLike) -> Array:
        """Find each bag's highest-scored row.

        $rows
        bags : array-like of shape (n_samples,) or (n_samples, 2)
            Their bag ids, or a y of [bag label, bag id].

        Returns
        -------
        ndarray of shape (n_bags,)
            Row numbers in X, in the order in which the bags first appear.
        """
        scores, bag_of_row = self.decision_function(X), number_bags(bags)
        check_same_length("X", len(scores), len(bag_of_row))
        return top_rows(scores, bag_of_row)

    @shared_docs
    def score(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        reviewed: ArrayLike | None = None,
    ) -> float:
        """Return the AUC of the bags, warning if some were partly used in training.

        It compares bags as :func:`~sklearn_wauc.metrics.bag_auc_score` does, by
        `bag_decision_function`.

        $reviewed_score
        """
        y = earlier_codes(y, reviewed)
        scores, bags = self.decision_function(X), read_bags(y)
        check_test_labels(self, bags.labels)
        if labels_to_score(self, y, reviewed) is None:
            return float("nan")
        check_same_length("X", len(scores), len(bags.bag_of_row))
        weights = check_weights(sample_weight, len(scores))
        low, high = by_bag(bags, [], "max", weights)[0].outer
        found = auc(self._bag_scores(X, scores, bags.bag_of_row, weights), high, low)
        self._refuse_split(bag_sketch(bags, scores, is_kept=False))
        return found

    def _bag_scores(
        self, X: Matrix, scores: Array, bag_of_row: Array, weights: Array | None
    ) -> Array:
        """Each bag's score, given those of its rows."""
        return pool(scores, bag_of_row, self.pooling, weights)

    def _read_labels(self, features: Features, y: Any, weights: Any) -> Labels:
        labeled = read_labels_on_bags(y, weights, self.balance_bags, keeps_sizes=False)
        check_same_length("X", features.shape[0], labeled.n_rows)
        screened = self._screened(features, labeled.per_case())
        if screened.looks_picked and screened.findings:
            refuse_picked()
        return labeled

    def _fit(self, features: Features, labeled: Any) -> None:
        super()._fit(features, labeled)
        scores, bags = self._scores(features), labeled.bags
        if bags.ids is not None:
            # A bag's highest row would otherwise nearly always lie above zero.
            weights = np.zeros(len(scores))
            for rows in labeled.sets:
                weights[rows.rows] = rows.mass
            by_label, (pooled,) = by_bag(bags, [scores], self.pooling, weights)
            shift = midpoint_intercept(typical_means(pooled, by_label.outer))
            self.intercept_, scores = self.intercept_ + shift, scores + shift
        self._seen_ = bag_sketch(bags, scores)

    def _refuse_split(self, tested: dict[str, Any] | None) -> None:
        if tested is None or self._seen_ is None:
            return
        ours = self._seen_["sums"]
        theirs = tested["sums"][:, : ours.shape[1]]
        norms = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
        products = (ours * theirs).sum(axis=1) / np.maximum(norms, 1e-9)
        shared, whole, alike = products * np.sqrt(ours.shape[1])
        # Where labels follow the ids, new bags may be numbered and labelled alike. But
        # they are no smaller, and their scores are not alike.
        are_parts = tested["size"] < _PART * self._seen_["size"] or alike > _CLEAR_Z
        is_telling = are_parts or not tested["are_in_order"]
        if shared > _CLEAR_Z and whole < shared / 2 and is_telling:
            raise ValueError(
                "Many of these bags had other rows in the training data, which "
                "inflates the score. Keep bags whole, with "
                "cv=sklearn_wauc.model_selection.BagKFold(), and give different bags "
                "different ids."
            )


def bag_sketch(bags: Bags, scores: Any, is_kept: bool = True) -> dict[str, Any] | None:
    """The bags' mean size, and sums that recognise many of them but no single one."""
    if bags.ids is None:
        return None
    codes = np.take(codes_of(bags.labels), bags.label_of_bag)
    sizes, sums = (np.bincount(bags.bag_of_row, v) for v in (None, scores))
    return sketch_of(bags.ids, codes, sizes, sums, is_kept)


def sketch_of(
    ids: Array, codes: Array, sizes: Array, sums: Array, is_kept: bool = True
) -> dict[str, Any]:
    """Each bag adds random signs that come from its id, to three rows of sums.

    In the first they are times its centred label, and in the third times whether it
    scores high for its label. The second is as the first, with signs that come from its
    summed score too. A model keeps no more sums than it had bags.
    """
    names = [str(name).removesuffix(".0") for name in ids.tolist()]
    with_sums = [f"{name}/{total:.3f}" for name, total in zip(names, sums, strict=True)]
    means, sides = sums / sizes, np.zeros(len(ids))
    for code in np.unique(codes):
        sides[codes == code] = np.sign(means - np.median(means[codes == code]))[
            codes == code
        ]
    by_id, centred = _signs(names), codes - codes.mean()
    found = np.array([centred @ by_id, centred @ _signs(with_sums), sides @ by_id])
    # Only their signs are kept, from which no label can be solved for.
    kept = np.sign(found[:, : len(ids)]) if is_kept else found
    are_in_order = abs(centred[1:] @ centred[:-1]) > centred @ centred / 2
    return {
        "sums": kept,
        "size": float(sizes.mean()),
        "are_in_order": bool(are_in_order),
    }


def _signs(keys: list[str]) -> Array:
    size = _SKETCH_WIDTH // 8
    digests = (
        blake2b(key.encode(errors="replace"), digest_size=size).digest() for key in keys
    )
    bits = np.unpackbits(np.frombuffer(b"".join(digests), np.uint8))
    return 2.0 * bits.reshape(len(keys), -1) - 1
