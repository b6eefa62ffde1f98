"""A small raw table, with a column of every kind."""

import numpy as np
import pandas as pd


def make_table(n=400, seed=0):
    rng = np.random.default_rng(seed)
    y = np.where(rng.random(n) < 0.3, 1, -1)
    words = np.where(rng.random(n) < 0.5 + 0.3 * y, "lost", "broken")
    things = rng.choice(["phone", "ring", "bike", "coat", "watch"], n)
    table = pd.DataFrame(
        {
            "claim_id": rng.permutation(n) * 7 + 1000,
            "amount": np.where(
                rng.random(n) < 0.1, np.nan, rng.normal(y * 40 + 500, 90)
            ).round(2),
            "town": np.where(
                rng.random(n) < 0.5 + 0.2 * y, "Bern", rng.choice(["Chur", "Sion"], n)
            ),
            "branch_id": rng.integers(1, 5, n),
            "urgent": rng.random(n) < 0.5 + 0.1 * y,
            "opened": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(0, 10**6, n), "m"),
            "note": [
                f"my {a} was {b} on day {k}"
                for k, (a, b) in enumerate(zip(things, words, strict=True))
            ],
        }
    )
    return table, y
