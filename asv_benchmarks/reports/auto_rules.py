"""AutoAUC(rules=...) against the majority vote, Snorkel, and the sum of the votes."""

import logging
import warnings

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC
from sklearn_wauc.preprocessing import TableEncoder

from .common import command_line, mean_table, print_table, run_trials
from .vote_tasks import MADE, PUBLISHED, SET_ASIDE, some_labels, split

_WORKS = 0.55  # an AUC; below it Snorkel is at chance or upside down


def snorkel_scores(train, test, seed):
    """Its label model is told the true class balance. Two models learn from it."""
    from snorkel.labeling.model import LabelModel

    logging.disable(logging.INFO)
    votes = np.array([-1, 1, 0])[train.votes.fillna(0).to_numpy(dtype=int)]
    share, model = np.mean(train.truth > 0), LabelModel(verbose=False)
    model.fit(
        votes,
        class_balance=[1 - share, share],
        n_epochs=500,
        seed=seed,
        progress_bar=False,
    )
    voted, encoder = (votes >= 0).any(axis=1), TableEncoder().fit(train.table)
    chances = model.predict_proba(votes)[voted, 1]
    rows = np.tile(np.flatnonzero(voted), 2)
    X, y = encoder.transform(train.table)[rows], np.repeat([1, 0], voted.sum())
    settings = {"num_leaves": 8, "colsample_bytree": 0.3, "n_jobs": 1, "verbose": -1}
    for peer in LogisticRegression(max_iter=1000), LGBMClassifier(**settings):
        peer.fit(X, y, sample_weight=np.r_[chances, 1 - chances])
        yield peer.predict_proba(encoder.transform(test.table))[:, 1]


def trial(folder, name, seed):
    warnings.simplefilter("ignore", UserWarning)
    train, test = split(folder, name, seed)
    y, rules = some_labels(train.truth, 100, seed), list(train.votes)

    def fit(X, y, **params):
        return AutoAUC(n_jobs=1, random_state=seed, **params).fit(X, y)

    def auc(model, X):
        return roc_auc_score(test.truth, model.decision_function(X))

    alone, both = (fit(train.with_votes, labels, rules=rules) for labels in (None, y))
    majority = np.sign(train.votes.sum(axis=1)).astype(int)
    found = {
        "rules": auc(alone, test.table),
        "majority": auc(fit(train.table, majority), test.table),
        "with votes": auc(alone, test.with_votes),
        "sum": roc_auc_score(test.truth, test.votes.sum(axis=1)),
        "labels": auc(fit(train.table, y), test.table),
        "both": auc(both, test.table),
        "printed - true": both.held_out_auc_ - auc(both, test.with_votes),
    }
    peers = zip(("logistic", "trees"), snorkel_scores(train, test, seed), strict=True)
    found |= {peer: roc_auc_score(test.truth, scores) for peer, scores in peers}
    for figure, value in found.items():
        yield {"Task": name, "figure": figure, "auc": value}


def main():
    options = command_line(__doc__, splits=3).parse_args()
    cases = [
        (options.data, name, seed)
        for name in PUBLISHED + MADE
        for seed in range(options.splits)
    ]
    means = mean_table(run_trials(trial, cases), "Task", "figure")
    # The test rows choose for the peer, which can only flatter it.
    means["Snorkel"] = np.maximum(means.pop("logistic"), means.pop("trees"))
    print_table(means)
    leads = means[["printed - true"]].assign(
        majority=means["rules"] - means["majority"],
        Snorkel=(means["rules"] - means["Snorkel"])[means["Snorkel"] > _WORKS],
        sum=means["with votes"] - means["sum"],
        either=means["both"] - np.maximum(means["rules"], means["labels"]),
    )
    groups = {
        "published": leads.loc[PUBLISHED].mean(),
        "made": leads.loc[MADE].mean(),
        "design": leads.drop(SET_ASIDE).mean(),
        "set aside": leads.loc[SET_ASIDE].mean(),
        "all": leads.mean(),
        "lowest": leads.min(),
    }
    print_table(type(leads)(groups).T, 4)


if __name__ == "__main__":
    main()
