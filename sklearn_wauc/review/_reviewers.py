"""Sharing a list among several reviewers, and seeing how far they agree."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.stats import binomtest
from sklearn.utils import check_scalar

from .._base import seeded_generator
from .._core.types import Array
from .._folds import copies_and_twins
from .._labels import Interval, check_same_length
from .._tables import as_table
from ._plan import ReviewPlan

_OVERLAP, _LEAST_OVERLAP = 0.1, 5  # of the rows; set by hand


def split_review(
    plan: ReviewPlan, n_reviewers: int, *, X: Any = None, random_state: Any = 0
) -> list[Array]:
    """Deal a plan's rows to several reviewers. About a tenth go to two of them.

    Parameters
    ----------
    plan : ReviewPlan
        From :func:`plan_review`.
    n_reviewers : int
        At least two.
    X : data frame or array-like of shape (n_samples, n_features), default=None
        The whole table. With it, near copies go to one reviewer, one after the other.
    random_state : int, RandomState or None, default=0
        Seeds the choice of the rows that go to two.

    Returns
    -------
    list of ndarray
        For each reviewer, places in ``plan.rows``. Each gets a like part of the list.

    Examples
    --------
    >>> from sklearn_wauc.review import plan_review, split_review
    >>> plan = plan_review(range(100), [0] * 100, 60)
    >>> first, second, third = split_review(plan, 3)
    >>> len(first) + len(second) + len(third)  # six rows go to two reviewers
    66
    """
    check_scalar(n_reviewers, "n_reviewers", Integral, min_val=2)
    units = (
        plan.rows
        if X is None
        else copies_and_twins(X if sparse.issparse(X) else as_table(X))[plan.rows]
    )
    bundles = [np.flatnonzero(units == unit) for unit in dict.fromkeys(units.tolist())]
    if len(bundles) < n_reviewers:
        raise ValueError(
            f"There are too few rows for {n_reviewers} reviewers. List more."
        )
    owners, loads = [], np.zeros(n_reviewers, int)
    for bundle in bundles:
        owners.append({first := int(loads.argmin())})
        loads[first] += len(bundle)
    alone = [k for k, bundle in enumerate(bundles) if len(bundle) == 1]
    count = min(max(round(_OVERLAP * len(units)), _LEAST_OVERLAP), len(alone) // 2)
    for k in seeded_generator(random_state).permutation(alone)[:count]:
        second = min({*range(n_reviewers)} - owners[k], key=loads.__getitem__)
        owners[k].add(second)
        loads[second] += 1
    return [
        np.concatenate(
            [b for b, of in zip(bundles, owners, strict=True) if reviewer in of]
        )
        for reviewer in range(n_reviewers)
    ]


class Agreement(NamedTuple):
    """How far two verdicts on one row agree.

    Attributes
    ----------
    n_rows : int
        The rows with two verdicts.
    share : Interval
        The share of them on which the two agree, with its 95% interval.
    kappa : float
        Fleiss's kappa: 0 is what chance would give, and 1 is full agreement. It is NaN
        if all verdicts are alike.
    """

    n_rows: int
    share: Interval
    kappa: float


def agreement(first: ArrayLike, second: ArrayLike) -> Agreement:
    """Measure how far two verdicts on the same rows agree.

    Parameters
    ----------
    first, second : array-like of shape (n_rows,)
        +1 for positive, -1 for negative, and 0 where there is none.

    Returns
    -------
    Agreement
        Over the rows that have both.

    Examples
    --------
    >>> from sklearn_wauc.review import agreement
    >>> agreement([1, 1, -1, -1, 0], [1, -1, -1, -1, 1]).share.estimate
    0.75
    """
    check_same_length("second", np.size(second), np.size(first))
    both = np.array([first, second])
    if both.dtype == bool or not np.isin(both, [-1, 0, 1]).all():
        raise ValueError("Code each verdict as +1 or -1, and a missing one as 0.")
    both = both[:, both.all(axis=0)]
    if not (n_rows := both.shape[1]):
        raise ValueError("No row has two verdicts.")
    test, rate = binomtest(int(np.sum(both[0] == both[1])), n_rows), np.mean(both > 0)
    kappa = 1 - (1 - test.statistic) / (2 * rate * (1 - rate) or np.nan)
    ends = map(float, test.proportion_ci(method="wilson"))
    return Agreement(n_rows, Interval(float(test.statistic), *ends), float(kappa))
