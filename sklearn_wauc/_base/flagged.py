"""The base of the estimators that are told which rows an earlier rule flagged."""

from numpy.typing import ArrayLike

from .._core.types import Matrix
from .docstrings import shared_docs
from .estimator import BinaryRanker


class FlaggedRanker(BinaryRanker):
    """Takes ``reviewed`` and ``flagged``, in ``fit`` and in ``score``."""

    __metadata_request__fit = {"reviewed": True, "flagged": True}
    __metadata_request__score = {"reviewed": True, "flagged": True}

    @shared_docs
    def score(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        reviewed: ArrayLike | None = None,
        flagged: ArrayLike | None = None,
    ) -> float:
        """Return the AUC of the rows whose labels came about alike, not the accuracy.

        It is :func:`~sklearn_wauc.metrics.weak_auc_score` of `decision_function`.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The test rows.
        $labels
        reviewed, flagged : array-like of shape (n_samples,), default=None
            As in `fit`. Without `reviewed`, a model fitted on verdicts ranks the
            positives against all other rows.

        Returns
        -------
        float
            Greater is better. It is NaN, with a warning, if y lacks a fitted class.
        """
        marks = {"reviewed": reviewed, "flagged": flagged}
        return self._score(X, y, sample_weight, marks)
