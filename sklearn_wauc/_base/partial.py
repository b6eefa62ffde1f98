"""The base of the estimators that are judged by partial AUC."""

from numpy.typing import ArrayLike

from .._core.types import Matrix
from .._labels import earlier_codes, labels_to_score, prior_for
from ..metrics import partial_auc_score
from .docstrings import shared_docs
from .estimator import BinaryRanker


class BoxRanker(BinaryRanker):
    """A ranker whose `score` is the area in a box of the ROC plane."""

    max_fpr: float
    min_tpr: float
    unlabeled_prior: float | None

    @shared_docs
    def score(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        reviewed: ArrayLike | None = None,
    ) -> float:
        """Return the partial AUC of this model's box, as a share of the box's area.

        $reviewed_score
        """
        y = earlier_codes(y, reviewed)
        if (y := labels_to_score(self, y, reviewed is not None)) is None:
            return float("nan")
        return partial_auc_score(
            y,
            self.decision_function(X),
            max_fpr=self.max_fpr,
            min_tpr=self.min_tpr,
            unlabeled_prior=prior_for(self, y),
            sample_weight=sample_weight,
        )
