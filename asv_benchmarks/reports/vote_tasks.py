"""Binary tasks with rules' votes: published ones, and thresholds made for tables."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from . import raw_tables

#: A file of ``votes/`` with the rank by size of its positive class, or a table.
PUBLISHED = [
    "cervical_tests",
    *(f"trec_rules {k}" for k in (1, 3, 5)),
    *(f"chemprot_rules {k}" for k in (1, 2, 4)),
    *(f"claude9_rules {k}" for k in (2, 3, 5)),
]
MADE = [
    "spambase_tree_rules",
    "support2_prognoses",
    "bank_marketing",
    "home_equity_default",
    "job_change",
    "nasa_jm1_defects",
    "taiwan_card_default",
    "wine_quality",
    "compas_recidivism",
    "hotel_cancellation",
    "online_shoppers",
]
SET_ASIDE = [*PUBLISHED[-3:], "support2_prognoses", *MADE[-3:]]
_RULES, _AUTHORS_ROWS, _TRAINING_ROWS, _TEST_ROWS = 9, 400, 2000, 3000


class Task(NamedTuple):
    """Rows without their votes, the votes, and the true codes."""

    table: pd.DataFrame
    votes: pd.DataFrame
    truth: np.ndarray

    @property
    def with_votes(self):
        return pd.concat([self.table, self.votes], axis=1)

    def __getitem__(self, rows):
        return Task(self.table.iloc[rows], self.votes.iloc[rows], self.truth[rows])


@cache
def _read_votes(path, rank):
    table = pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)
    labels, votes = table.pop("label"), table.filter(regex="^rule_")
    table = table.drop(columns=[*votes, "split"], errors="ignore")
    if not rank:
        return Task(table, votes, labels.to_numpy())
    positive = labels.value_counts().index[int(rank) - 1]
    votes = (2 * (votes == positive) - 1) * votes.notna()
    return Task(table, votes, np.where(labels == positive, 1, -1))


def threshold_rules(table, seen, truth, random):
    """One rule on each of the columns that tell most in the ``seen`` rows.

    It votes for the risky end of its column, against the safe end, or both.
    """
    leads = {}
    for name, column in table.items():
        if not pd.api.types.is_numeric_dtype(column):
            if column.nunique() > 30:
                continue
            rates = pd.Series(truth[seen]).groupby(column.iloc[seen].to_numpy()).mean()
            column = column.map(rates)
        column = column.astype(float)
        known = column.fillna(column.median()).iloc[seen]
        lead = roc_auc_score(truth[seen], known) - 0.5
        leads[name] = abs(lead), column * np.sign(lead)
    votes = {}
    for name in sorted(leads, key=lambda name: -leads[name][0])[:_RULES]:
        places, share = leads[name][1].rank(pct=True), random.uniform(0.1, 0.3)
        high, low = 1 * (places > 1 - share), -1 * (places < share)
        choices = [v for v in (high, low, high + low) if v.any()] or [places > 0.5]
        votes[f"rule_{name}"] = 1 * choices[random.integers(len(choices))]
    return pd.DataFrame(votes)


def split(folder, name, seed):
    """The training and the test task. Rows that made the rules are in neither."""
    stem, _, rank = name.partition(" ")
    path, random = Path(folder, "votes", f"{stem}.csv.gz"), np.random.default_rng(seed)
    if path.exists():
        task = _read_votes(path, rank)
    else:
        table, truth = raw_tables.read_raw(folder, name)
        seen, rest = np.split(random.permutation(len(truth)), [_AUTHORS_ROWS])
        task = Task(table, threshold_rules(table, seen, truth, random), truth)[rest]
    n_train = min(_TRAINING_ROWS, int(0.6 * len(task.truth)))
    train, test = train_test_split(
        np.arange(len(task.truth)),
        train_size=n_train,
        stratify=task.truth,
        random_state=seed,
    )
    return task[train], task[test[:_TEST_ROWS]]


def some_labels(truth, count, seed):
    """So many labels at random, with at least three positives."""
    y, random = np.zeros_like(truth), np.random.default_rng(seed)
    n_positives = max(round(count * np.mean(truth > 0)), 3)
    for code, size in (1, n_positives), (-1, count - n_positives):
        y[random.permutation(np.flatnonzero(truth == code))[:size]] = code
    return y
