"""The base of the estimators whose y holds ordered sets."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.data import Features, RowSet, mean_noise
from .._core.types import Array, Matrix
from .._core.weak import ordered_auc, ordered_terms
from .._labels import Labels, check_same_length, order_of, read_sets, require_few_sets
from .._utils.warn import warn
from .docstrings import shared_docs
from .estimator import BaseRanker

NO_ORDER = (
    "Held-out rows show no order among the sets: {}. The ranking may be noise. Check "
    "that a greater id, or a later place in order, means more positives; or add rows."
)


class SetRanker(BaseRanker):
    """Reads and scores ordered sets."""

    order: ArrayLike | None
    _for_raw_tables = "AutoSetAUC"
    _cannot_take = dict.fromkeys(
        ["reviewed", "flagged", "rules"],
        "that is about labels on rows, and sets have none. Leave it out, or code the "
        "rows' own labels +1, -1 and 0 and use AutoAUC",
    )

    @property
    def _pairing(self) -> str:
        return getattr(self, "pairing", "cuts")

    @shared_docs
    def score(
        self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return how well the sets are put in order.

        It is :func:`~sklearn_wauc.metrics.set_auc_score` of `decision_function`.

        $score
        """
        scores = self.decision_function(X)
        order = order_of(self.order, getattr(self, "rates", None))
        labeled = read_sets(y, order, sample_weight)
        check_same_length("X", len(scores), labeled.n_rows)
        auc = ordered_auc(scores, labeled.sets, self._pairing)
        warn_unless_ordered(auc, labeled.sets, self._pairing)
        return auc

    def _read_labels(self, features: Features, y: Any, weights: Any) -> Labels:
        labeled = read_sets(y, self.order, weights)
        check_same_length("X", features.shape[0], labeled.n_rows)
        require_few_sets(len(labeled.sets), features.shape[1])
        return labeled

    def _classes(self, labeled: Labels) -> Array:
        return np.array([-1, 1])


def warn_unless_ordered(auc: float, sets: list[RowSet], pairing: str = "cuts") -> None:
    noise = mean_noise(sets, ordered_terms(sets, pairing))
    if auc - 0.5 < 1.645 * np.sqrt(noise / 12):  # one-sided, at the 5% level
        warn(NO_ORDER.format(f"their AUC, {auc:.3f}, is not above chance"))
