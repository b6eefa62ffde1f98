"""A made-up log of payments and refunds, with dated cases of fraud."""

from typing import Any

import numpy as np

from .._base import seeded_generator
from .._utils.extras import needs_extra


def make_event_log(
    n_accounts: int = 1000, *, n_days: int = 365, random_state: Any = None
) -> tuple[Any, Any, Any]:
    """Make a log in which some accounts turn bad, and are confirmed weeks later.

    A bad account asks for more refunds, and pays more. After its case it falls silent,
    which would give it away to a model that saw the whole log.

    Parameters
    ----------
    n_accounts : int, default=1000
        The number of accounts.
    n_days : int, default=365
        The length of the log, from the start of 2024.
    random_state : int, RandomState or None, default=None
        Seeds the draws.

    Returns
    -------
    events : pandas.DataFrame
        ``account``, ``at``, ``kind``, ``shop`` and ``amount``, in the order of time.
    cases : pandas.DataFrame
        ``account`` and ``at``.
    accounts : pandas.DataFrame
        ``account``, ``channel`` and ``age``.

    Examples
    --------
    >>> from sklearn_wauc.datasets import make_event_log
    >>> events, cases, accounts = make_event_log(200, random_state=0)
    >>> list(events), len(accounts)
    (['account', 'at', 'kind', 'shop', 'amount'], 200)
    """
    with needs_extra("cli", "A made-up event log"):
        import pandas as pd
    random, n = seeded_generator(random_state), n_accounts
    names = np.array([f"A{number:05}" for number in range(n)])
    channel = random.choice(["branch", "app", "partner"], n, p=[0.45, 0.4, 0.15])
    opens = random.uniform(-n_days, 0.8 * n_days, n).clip(0)
    turns = opens + random.exponential(n_days * np.where(channel == "partner", 1.5, 4))
    ends = turns + random.uniform(15, 60, n)
    spans = np.minimum(ends, n_days) - opens
    owners = np.repeat(
        np.arange(n), 1 + random.poisson(spans * random.gamma(3, 0.06, n))
    )
    days = opens[owners] + spans[owners] * random.random(len(owners))
    is_bad = days > turns[owners]
    refunds = random.beta(2, 25, n)[owners] + 0.25 * is_bad
    sizes = random.normal(3.5, 0.5, n)[owners] + 0.5 * is_bad

    def dates(days: Any) -> Any:
        return np.datetime64("2024-01-01") + (days * 86_400).astype("m8[s]")

    events = {
        "account": names[owners],
        "at": dates(days),
        "kind": np.where(random.random(len(days)) < refunds, "refund", "payment"),
        "shop": np.char.add("S", random.integers(100, size=len(days)).astype(str)),
        "amount": random.lognormal(sizes, 0.8).round(2),
    }
    cases = {"account": names[ends < n_days], "at": dates(ends[ends < n_days])}
    accounts = {"account": names, "channel": channel, "age": random.integers(18, 80, n)}
    by_time = (
        pd.DataFrame(t).sort_values("at", ignore_index=True) for t in (events, cases)
    )
    return next(by_time), next(by_time), pd.DataFrame(accounts)
