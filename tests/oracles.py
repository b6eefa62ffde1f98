"""Slow, obvious versions of the fast paths. They share no code with the package."""

import numpy as np
from scipy.stats import ttest_1samp


def make_problem(seed, n=60, d=4, codes=(-1, 0, 1), shift=0.8):
    """Correlated rows whose mean rises with the label; every code is present."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.resize(codes, n))
    X = rng.normal(size=(n, d))
    X[:, 1:] += 0.5 * X[:, :-1]
    return X + shift * y[:, None] * rng.uniform(0.5, 1, d), y


def thesis_terms(y, g):
    """(weight, higher label, lower label) for the labels in y."""
    present = sorted(set(y))
    if len(present) == 2:
        return [(1.0, present[1], present[0])]
    return [(g, 1, -1), (1 - g, 1, 0), (1 - g, 0, -1)]


def pair_least_squares(X, y, terms, alpha, weights=None):
    """Ridge regression of 1 on the difference of every pair."""
    weights = np.ones(len(y)) if weights is None else weights
    rows, targets = [], []
    for z, high, low in terms:
        A, B = np.flatnonzero(y == high), np.flatnonzero(y == low)
        total = weights[A].sum() * weights[B].sum()
        for a in A:
            for b in B:
                root = np.sqrt(z * weights[a] * weights[b] / total)
                rows.append(root * (X[a] - X[b]))
                targets.append(root)
    d = X.shape[1]
    design = np.vstack([rows, np.sqrt(alpha) * np.eye(d)])
    return np.linalg.lstsq(design, np.r_[targets, np.zeros(d)], rcond=None)[0]


def pair_auc(high, low, high_weights=None, low_weights=None):
    """Count the pairs one by one."""
    high_weights = np.ones(len(high)) if high_weights is None else high_weights
    low_weights = np.ones(len(low)) if low_weights is None else low_weights
    wins = total = 0.0
    for a, u in zip(high, high_weights, strict=True):
        for b, v in zip(low, low_weights, strict=True):
            wins += u * v * (1 if a > b else 0.5 if a == b else 0)
            total += u * v
    return wins / total


LOSS_FORMULAS = {
    "square": lambda z: (1 - z) ** 2,
    "exponential": lambda z: np.exp(-z),
    "unhinged": lambda z: 1 - z,
    "hinge": lambda z: np.maximum(0, 1 - z),
    "squared_hinge": lambda z: np.maximum(0, 1 - z) ** 2,
    "ramp": lambda z: np.minimum(1, np.maximum(0, (1 - z) / 2)),
    "barrier_hinge": lambda z: np.max([50 - 200 * (50 + z), 200 * (z - 50), 50 - z], 0),
    "logistic": lambda z: np.maximum(-z, 0) + np.log1p(np.exp(-np.abs(z))),
    "sigmoid": lambda z: (1 - np.tanh(z / 2)) / 2,
}


def pair_risk(formula, a, b, u=None, v=None):
    """The weighted mean of the loss over a table of all pairs."""
    u, v = np.ones(len(a)) if u is None else u, np.ones(len(b)) if v is None else v
    return u @ formula(a[:, None] - b[None, :]) @ v / (u.sum() * v.sum())


def is_clearly_positive(values):
    """Whether values from independent seeds have a mean above zero, by a t-test."""
    return ttest_1samp(values, 0, alternative="greater").pvalue < 0.025


def kinds_found(model):
    return [each["kind"] for each in model.findings_]
