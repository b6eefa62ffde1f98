"""Finding the shares that the other metrics ask for."""

import numpy as np
from numpy.typing import ArrayLike

from .._core.data import counted
from .._core.weak import fit_mixture
from .._labels import (
    UNLABELED,
    check_scores,
    check_share,
    check_share_pair,
    read_labels,
)


def estimate_prior(
    y: ArrayLike, scores: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Estimate the share of positives among the unlabeled rows, as WSAUC does.

    It fits two Gaussians to the scores. Where the classes overlap, negatives that
    look positive cannot be told from positives, so take it as an upper bound. With
    skewed scores it can be off by 0.1 or more, in either direction.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        0 for unlabeled rows, with +1 or -1 or both for the others.
    scores : array-like of shape (n_samples,)
        Held-out values of ``decision_function``, not probabilities; see
        :func:`~sklearn_wauc.model_selection.cross_val_decision`.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight of k counts as k copies of the row.

    Returns
    -------
    float
        The share.
    """
    labeled = read_labels(y, sample_weight).require_two()
    if UNLABELED not in labeled.codes:
        raise ValueError("y has no unlabeled rows. Code them as the number 0.")
    values = check_scores(scores, labeled.n_rows).astype(float)
    if np.isinf(values).any():
        raise ValueError("scores contains infinity. Pass finite scores.")
    known = labeled.known_shares
    return float(
        fit_mixture(values, counted(labeled.sets), known).shares[known.index(None)]
    )


def contamination_from_flips(
    rate: float | tuple[float, float],
    *,
    positive_share: float | None = None,
    observed_share: float | None = None,
) -> tuple[float, float]:
    """Convert the rates at which labels flip into ``contamination``.

    Parameters
    ----------
    rate : float or (float, float)
        The chance that a true positive, and a true negative, gets the wrong label.
    positive_share : float, default=None
        The share of rows that are truly positive.
    observed_share : float, default=None
        Instead, the share that are labelled positive.

    Returns
    -------
    (float, float)
        The share of wrong labels within the rows labelled positive, and negative.

    Examples
    --------
    >>> from sklearn_wauc.metrics import contamination_from_flips
    >>> [round(v, 2) for v in contamination_from_flips(0.2, positive_share=0.1)]
    [0.69, 0.03]
    """
    lost, gained = check_share_pair(rate, "rate")
    if lost + gained >= 1:
        raise ValueError("The two flip rates must sum to less than 1.")
    if (positive_share is None) == (observed_share is None):
        raise ValueError("Give exactly one of positive_share and observed_share.")
    if positive_share is None:
        share = (check_share(observed_share, "observed_share") - gained) / (
            1 - lost - gained
        )
    else:
        share = check_share(positive_share, "positive_share")
    if not 0 < share < 1:
        raise ValueError(
            f"These figures mean that a share of {share:.3g} is truly positive. Check "
            "the rates and the share."
        )
    observed = share * (1 - lost) + (1 - share) * gained
    return (1 - share) * gained / observed, share * lost / (1 - observed)
