"""A simulated raw table, for examples that need no download."""

from typing import Any

import numpy as np
from scipy.special import expit

from .._base import random_generator
from .._core.types import Array
from .._utils.extras import needs_extra

_COLUMNS = "claim_id", "amount", "age", "item", "cause", "insured_on", "claimed_on"
_ITEMS = {"phone": 0.4, "ring": 1.0, "bicycle": 0.2, "sofa": -0.8, "laptop": 0.0}
_CAUSES = {"lost": 0.9, "stolen": 0.4, "dropped": -0.3, "flood": -1.2}


def make_claims(
    n_samples: int = 2000, *, as_frame: bool = False, random_state: Any = None
) -> tuple[Any, Array]:
    """Simulate insurance claims, with amounts as text, gaps, categories and dates.

    Fraud is likelier soon after the policy began, for some items and causes, among
    the young, and for large amounts that were lost or stolen.

    Parameters
    ----------
    n_samples : int, default=2000
        The number of claims.
    as_frame : bool, default=False
        Whether to return a pandas frame, rather than an array of objects.
    random_state : int, RandomState or None, default=None
        Seeds the draws.

    Returns
    -------
    table : ndarray or DataFrame of shape (n_samples, 7)
        The columns claim_id, amount, age, item, cause, insured_on and claimed_on.
    y : ndarray of shape (n_samples,)
        +1 for fraud, about a fifth of the claims, and -1 otherwise.

    Examples
    --------
    >>> from sklearn_wauc.datasets import make_claims
    >>> make_claims(100, random_state=0)[0].shape
    (100, 7)
    """
    random, n = random_generator(random_state), n_samples
    size, age = random.normal(size=n), random.randint(18, 85, n)
    item, cause = random.choice(list(_ITEMS), n), random.choice(list(_CAUSES), n)
    claimed = np.datetime64("2024-01-01") + random.randint(366, size=n).astype("m8[D]")
    days = random.exponential(400, n).astype(int)
    odds = (
        -2.7
        + 2.2 * (days < 60)
        + (50 - age) / 35
        + 1.2 * size * np.isin(cause, ["lost", "stolen"])
    )
    odds += [_ITEMS[a] + _CAUSES[b] for a, b in zip(item, cause, strict=True)]
    columns = [
        [f"C-{k:07}" for k in random.randint(10**7, size=n)],
        [f"${amount:,.2f}" for amount in 600 * np.exp(size)],
        np.where(random.rand(n) < 0.1, np.nan, age),
        item,
        cause,
        (claimed - days.astype("m8[D]")).astype(str),
        claimed.astype(str),
    ]
    y = np.where(random.rand(n) < expit(odds), 1, -1)
    if as_frame:
        with needs_extra("cli", "as_frame=True"):
            import pandas

        return pandas.DataFrame(dict(zip(_COLUMNS, columns, strict=True))), y
    return np.array(
        [np.asarray(column).tolist() for column in columns], dtype=object
    ).T, y
