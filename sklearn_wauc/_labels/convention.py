"""Detecting scikit-learn's semi-supervised label convention, which swaps 0 and -1."""

import numpy as np
from scipy.special import ndtri

from .._core.curves import auc
from .._core.data import Features, RowSet, thin
from .._utils.warn import warn
from ..exceptions import LabelConventionWarning
from .record import Labels

_LEVEL = 0.001  # the test's significance level; set by hand
_MOST_ROWS = 5000  # per set: enough for the test, and cheap beside a large fit
_MOST_ENTRIES = 2**19


def warn_if_swapped(features: Features, labeled: Labels, attempt: int = 1) -> None:
    """Warn if the -1 rows resemble the positives more than the 0 rows do.

    The rows are projected on the difference in means between the positives and all
    other rows. That direction does not depend on which of the others are -1, so a
    Mann-Whitney test of -1 against 0 is valid. A stream is tested repeatedly, so the
    level is divided by ``attempt ** 2`` to bound the total rate of false alarms.
    """
    if len(labeled.sets) < 3:
        return
    n_rows, width = features.shape
    per_row = features.source.nnz // n_rows + 1 if features.is_sparse else width
    most = int(np.clip(_MOST_ENTRIES // per_row, 50, _MOST_ROWS))
    picks = [thin(rows.rows, at_most=most) for rows in labeled.sets]
    sample = Features(features.source[np.concatenate(picks)], features.n_jobs)
    n_minus, n_zero, _ = map(len, picks)
    minus, zero, plus = np.split(
        np.arange(sample.shape[0]), [n_minus, n_minus + n_zero]
    )
    others = sample.moments(RowSet(np.arange(n_minus + n_zero)), diagonal=True)
    positives = sample.moments(RowSet(plus), diagonal=True)
    variances = (others + positives).variances
    direction = (positives.mean - others.mean) / np.where(
        variances > 0, variances, np.inf
    )
    excess = auc(sample.dot(direction), RowSet(minus), RowSet(zero)) - 0.5
    deviation = np.sqrt((n_minus + n_zero + 1) / (12 * n_minus * n_zero))
    if excess > -ndtri(_LEVEL / attempt**2) * deviation:
        warn(
            "The rows labelled -1 look more like the positives than the rows labelled "
            "0 do. Here -1 means negative and 0 unlabeled. If y follows "
            "sklearn.semi_supervised (-1 unlabeled, 0 negative), convert it with "
            "encode_labels(y, positive=1, negative=0, unlabeled=-1).",
            LabelConventionWarning,
        )
