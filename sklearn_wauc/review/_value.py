"""Ranking by the money at stake: the chance of a loss times its size."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._base import ranking_scores
from .._core.types import Array
from .._evaluation import risk_of, stakes_of
from .._labels import last_step
from .._tables import read_amounts
from .._utils.alignment import pairs_rows


class ValueRanking(NamedTuple):
    """Rows ranked by their chance of being positive times their value.

    Attributes
    ----------
    priority : ndarray of shape (n_samples,)
        From 0 to 1, the share of the rows that each outranks. It is a score for
        :func:`plan_review`.
    expected_loss : ndarray of shape (n_samples,) or None
        That product. It is ``None`` where the labels give the chances only up to a
        factor, which leaves the order right but not the amounts.
    """

    priority: Array
    expected_loss: Array | None


@pairs_rows
def rank_by_value(
    estimator: Any,
    X: Any,
    value: str | ArrayLike,
    *,
    unlabeled_prior: float | str | None = None,
    scores: ArrayLike | None = None,
    outcome: int | None = None,
) -> ValueRanking:
    """Rank rows by the money at stake.

    A blank value counts as the median of the others. A negative one counts as 0, unless
    nine in ten are, as in a list of debits: then all signs are turned round.

    Parameters
    ----------
    estimator : estimator
        A fitted model that has probabilities, such as ``AutoAUC``. For an event log,
        pass its ``estimator_`` and the ``scores``.
    X : data frame or array-like of shape (n_samples, n_features)
        The rows.
    value : str or array-like of shape (n_samples,)
        What is lost if a row is positive, or the column of X that holds it.
    unlabeled_prior : float in [0, 1] or "auto", default=None
        The share of positives among the unlabeled training rows. With positives alone,
        amounts need it, or an audit.
    scores : array-like of shape (n_samples,), default=None
        The model's scores of the rows, if you have them, such as held-out ones.
    outcome : int, default=None
        For ``OneVsRestAUC``, the place of the outcome among its ``classes_``.

    Returns
    -------
    ValueRanking
        The ``priority`` and the ``expected_loss``.

    Examples
    --------
    >>> from sklearn_wauc import AutoAUC, datasets, review
    >>> table, truth = datasets.make_claims(500, as_frame=True, random_state=0)
    >>> model = AutoAUC(members=["linear"]).fit(table, truth)
    >>> found = review.rank_by_value(model, table, "amount")
    >>> bool(found.priority.argmax() == found.expected_loss.argmax())
    True
    """
    own = ranking_scores(estimator, X) if scores is None else np.asarray(scores, float)
    if own.ndim > 1 and outcome is None:
        raise ValueError("The model has several outcomes. Choose one with outcome=.")
    own = own if own.ndim == 1 else own[:, outcome]
    curve, is_exact = risk_of(last_step(estimator), unlabeled_prior, outcome)
    losses = curve(own) * stakes_of(read_amounts(X, value, len(own)))
    # Where nothing is at stake, the riskier row still comes first.
    priority = (np.lexsort([own, losses]).argsort() + 1) / len(own)
    return ValueRanking(priority, losses if is_exact else None)
