"""Coverage of 95% intervals, and the errors of probabilities and cuts, on Gaussians."""

import argparse
import warnings
from itertools import product

import numpy as np
from scipy.special import ndtri

from sklearn_wauc import CalibratedRanker
from sklearn_wauc.datasets import make_gaussian_ranking
from sklearn_wauc.metrics import auc_interval, compare_auc

from . import common

LABELS = {
    "clean": ((1, 0), {}),
    "PU": ((1, 0.3), {"unlabeled_prior": 0.3}),
    "noisy": ((0.8, 0.1), {"contamination": (0.2, 0.1)}),
}


def coverage(kind, n, auc, repeats):
    """``n`` rows labelled positive, 1,000 others; with no ``auc``, tied models."""
    warnings.filterwarnings("ignore", "The estimated true AUC")
    (purity, shares), rng = LABELS[kind], np.random.default_rng(n)
    y, hits = np.repeat([1, 0], [n, 1000]), 0
    for _ in range(repeats):
        positive = rng.random(len(y)) < np.repeat(purity, [n, 1000])
        a, b = rng.normal(size=(2, len(y))) + positive * 2**0.5 * ndtri(auc or 0.8)
        if auc:
            found = auc_interval(y, a, **shares)
            hits += found.low <= auc <= found.high
        else:
            hits += compare_auc(y, a, b).p_value < 0.05
    yield {
        "Labels": f"{kind}, {n}",
        "Case": f"AUC {auc}" if auc else "ties rejected",
        "auc": hits / repeats,
    }


def errors(seed):
    """500 labelled positives and 5,000 unlabeled rows, 30% of them positive."""
    X, truth = make_gaussian_ranking(50_000, positive_share=0.3, random_state=seed)
    positives = 5000 + np.flatnonzero(truth[5000:] > 0)[:500]
    model = CalibratedRanker(unlabeled_prior=0.3, rule="fpr", target=0.05)
    model.fit(X[np.r_[positives, :5000]], np.repeat([1, 0], [500, 5000]))
    X, truth = X[10_000:], truth[10_000:] > 0
    chances = model.predict_proba(X)[:, 1]
    deciles = (chances - truth)[chances.argsort()].reshape(10, -1).mean(axis=1)
    fpr = np.mean(model.decision_function(X[~truth]) > 0)
    yield {
        "calibration error": np.abs(deciles).mean(),
        "miss of FPR 0.05": abs(fpr - 0.05),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1000)
    cases = product(
        LABELS, (50, 1000), (0.6, 0.9, 0.98, None), [parser.parse_args().repeats]
    )
    common.print_table(
        common.mean_table(common.run_trials(coverage, cases), "Labels", "Case")
    )
    common.print_table(
        common.run_trials(errors, [(s,) for s in range(20)]).agg(["mean", "max"])
    )
