"""The AUC of ordered, unlabeled sets."""

from numpy.typing import ArrayLike

from .._core.weak import ordered_auc
from .._labels import check_scores, read_sets
from .._utils.alignment import pairs_rows


@pairs_rows
def set_auc_score(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    order: ArrayLike | None = None,
    pairing: str = "cuts",
    sample_weight: ArrayLike | None = None,
) -> float:
    """How well scores put sets with more positives above sets with fewer.

    It rises linearly with the true AUC, but stays near 1/2 if the sets are alike.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Each row's set. A greater id means a greater share of positives.
    scores : array-like of shape (n_samples,)
        Higher means more likely positive.
    order : array-like, default=None
        The ids from the lowest share to the highest; needed if they are names.
    pairing : {"cuts", "all_pairs"}, default="cuts"
        The mean AUC of the rows above each cut of the order over those below it, or
        the mean AUC of all pairs of sets.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight of k counts as k copies of the row.

    Returns
    -------
    float
        The AUC.

    Examples
    --------
    >>> from sklearn_wauc.metrics import set_auc_score
    >>> set_auc_score(["town", "ward"], [0.2, 0.9], order=["town", "ward"])
    1.0
    """
    if pairing not in ("cuts", "all_pairs"):
        raise ValueError(f"pairing must be 'cuts' or 'all_pairs'; got {pairing!r}.")
    labeled = read_sets(y, order, sample_weight)
    return ordered_auc(check_scores(scores, labeled.n_rows), labeled.sets, pairing)
