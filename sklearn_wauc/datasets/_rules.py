"""Labels as an earlier rule leaves them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.stats import rankdata, zscore
from sklearn.tree import DecisionTreeRegressor

from .._base import random_generator
from .._core.types import Array
from .._labels import check_same_length, check_share, check_share_pair, read_labels
from .._tables import TableEncoder
from .._utils.alignment import pairs_rows

_TELLING_COLUMNS, _COLUMNS_IN_A_RULE = 8, 2
_NOISE = 0.3  # what the rule knew beyond the table, beside its own deviation of 1
_FULLEST_COLUMNS = 512


@pairs_rows
def label_by_rule(
    X: Any,
    y: ArrayLike,
    *,
    share: float = 0.2,
    keep_flagged: float | tuple[float, float] = 1.0,
    keep_unflagged: float | tuple[float, float] = 0.0,
    rule: str = "sum",
    random_state: Any = None,
) -> tuple[Array, Array]:
    """Flag rows with a rough rule, and keep labels mostly where it flagged.

    By default every flagged row was investigated, and no other. With
    ``keep_flagged=(0.8, 0)`` and ``keep_unflagged=(0.05, 0)`` only positives are known,
    and the rule found most of them.

    Parameters
    ----------
    X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
        The rows, which may hold text, dates and gaps.
    y : array-like of shape (n_samples,)
        True labels: two values, of which the greater is positive.
    share : float, default=0.2
        The share of the rows to flag.
    keep_flagged, keep_unflagged : float or (float, float), default=1.0 and 0.0
        The chance that a flagged row, or another, keeps its label. A pair is for
        (positives, negatives).
    rule : {"sum", "tree"}, default="sum"
        The rule looks at two of the eight most telling columns. It adds their ranks, or
        is a tree of depth two on them. Either has a little noise.
    random_state : int, RandomState or None, default=None
        Seeds the columns, the noise and the rows that keep their labels.

    Returns
    -------
    y : ndarray of shape (n_samples,)
        The codes +1, -1 and 0.
    flagged : ndarray of bool of shape (n_samples,)
        The rows that the rule singled out.

    Examples
    --------
    >>> from sklearn_wauc.datasets import label_by_rule, make_gaussian_ranking
    >>> y, flagged = label_by_rule(*make_gaussian_ranking(100), random_state=0)
    >>> int(flagged.sum()), bool(((y != 0) == flagged).all())
    (20, True)
    """
    if rule not in ("sum", "tree"):
        raise ValueError(f"rule must be 'sum' or 'tree'; got {rule!r}.")
    chances = np.array(
        [
            check_share_pair(keep_unflagged, "keep_unflagged"),
            check_share_pair(keep_flagged, "keep_flagged"),
        ]
    )
    random, labeled = random_generator(random_state), read_labels(y).require_two()
    is_positive = labeled.row_codes == labeled.codes[-1]
    ranks = _standardised_ranks(X)
    check_same_length("X", len(ranks), labeled.n_rows)
    effects = ranks[is_positive].mean(axis=0)
    telling = np.argsort(-np.abs(effects), kind="stable")[:_TELLING_COLUMNS]
    chosen = random.permutation(telling)[:_COLUMNS_IN_A_RULE]
    scores = ranks[:, chosen] @ np.sign(effects[chosen])
    if rule == "tree":
        tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=0.05, random_state=0)
        scores = tree.fit(ranks[:, chosen], is_positive).predict(ranks[:, chosen])
    scores = scores + _NOISE * (scores.std() or 1) * random.randn(len(scores))
    count = round(check_share(share, "share") * len(scores))
    flagged = rankdata(-scores, method="ordinal") <= count
    is_kept = random.rand(len(scores)) < chances[1 * flagged, 1 - is_positive]
    return np.where(is_positive, 1, -1) * is_kept, flagged


def _standardised_ranks(X: Any) -> Array:
    X = X if sparse.issparse(X) else TableEncoder().fit_transform(X)
    if sparse.issparse(X):
        X = sparse.csc_array(X)
        fullest = np.argsort(-np.diff(X.indptr), kind="stable")[:_FULLEST_COLUMNS]
        X = X[:, fullest].toarray()
    return zscore(rankdata(X[:, np.ptp(X, axis=0) > 0], axis=0))
