"""Keep a model from learning a recent period's positive rate from reviewed rows.

A row is *open* if it is too recent for its outcome to be known.
"""

import numpy as np
from scipy import sparse

from .._core.data import join
from .._core.types import Array, Matrix
from .._labels import Labels


def backdated(encoded: Matrix, rows: Array, labels: Labels) -> Matrix:
    """Return ``encoded``, with the dates of reviewed open rows set to the median date.

    Those rows are the only labelled ones of their period, and were picked for review as
    the riskiest. A model would attribute their high positive rate to the period. Any
    column whose range separates the open rows from all others counts as a date, and its
    median is that of the other rows. ``rows`` gives the user's row for each encoded
    one.
    """
    if labels.open_rows is None or not labels.verdicts:
        return encoded
    is_open = np.isin(rows, labels.open_rows)
    picked = np.flatnonzero(is_open & np.isin(rows, join(labels.verdicts).rows))
    if not len(picked) or len(picked) == is_open.sum():
        return encoded
    (low, high), (earlier_low, earlier_high) = (
        [_dense(part.min(axis=0)).ravel(), _dense(part.max(axis=0)).ravel()]
        for part in (encoded[is_open], encoded[~is_open])
    )
    dates = np.flatnonzero((low > earlier_high) | (high < earlier_low))
    values = _dense(encoded[:, dates])
    change = np.zeros_like(values)
    middle = np.quantile(values[~is_open], 0.5, axis=0, method="higher")
    change[picked] = middle - values[picked]
    placed = (
        sparse.csr_array(change)
        @ sparse.eye_array(encoded.shape[1], dtype=encoded.dtype, format="csr")[dates]
    )
    return encoded + (placed if sparse.issparse(encoded) else placed.toarray())


def _dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else np.asarray(X)
