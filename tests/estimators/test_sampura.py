import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import make_problem, pair_least_squares
from scipy import sparse

from sklearn_wauc import SAMPURA, SAMULT


def refits(X, y, weights, partitions, alpha):
    """Each member from its own covariances."""
    coefs = []
    for upper in partitions:
        joined = np.zeros(len(y))
        joined[y == 0] = upper
        P, N = weights * (y == 1), weights * (y == -1)
        terms = (P + weights * joined, N), (P, N + weights * ((y == 0) - joined))
        H, h = alpha * np.eye(X.shape[1]), 0
        for a, b in terms:
            gap = a @ X / a.sum() - b @ X / b.sum()
            H += np.cov(X.T, aweights=a, ddof=0) + np.cov(X.T, aweights=b, ddof=0)
            H += np.outer(gap, gap)
            h += gap
        coefs.append(np.linalg.solve(H, h))
    return np.mean(coefs, axis=0)


@pytest.mark.parametrize(
    "sizes",
    [(20, 200, 20), (3000, 500, 3), (2, 9, 2000), (1, 1, 1), (2, 3, 2), (5, 4001, 5)],
)
@pytest.mark.parametrize("weighting", ["none", "whole", "fractional"])
@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_equals_separate_refits(sizes, weighting, convert):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat([-1, 0, 1], sizes))
    X = rng.lognormal(size=(len(y), 8)) + y[:, None]
    weights = {
        "none": np.ones(len(y)),
        "whole": rng.integers(1, 4, len(y)),
        "fractional": rng.lognormal(size=len(y)),
    }[weighting]
    model = SAMPURA(n_estimators=5, alpha=0.01, random_state=0)
    model.fit(convert(X), y, None if weighting == "none" else weights)
    expected = refits(X, y, weights, model.partitions_, 0.01)
    assert_allclose(model.coef_[0], expected, atol=1e-8 * np.abs(expected).max())


def test_one_member_equals_explicit_pairs():
    X, y = make_problem(0)
    model = SAMPURA(n_estimators=1, alpha=0.1, random_state=0).fit(X, y)
    upper = model.partitions_[0]
    assert upper.sum() == 10
    P, U, N = (X[y == c] for c in (1, 0, -1))
    parts = np.r_[P, U[upper]], N, P, np.r_[N, U[~upper]]
    ids = np.repeat(range(4), [len(part) for part in parts])
    expected = pair_least_squares(np.vstack(parts), ids, [(1, 0, 1), (1, 2, 3)], 0.1)
    assert_allclose(model.coef_[0], expected, rtol=1e-8)


@pytest.mark.parametrize("n", [45, 2052], ids=["dual", "conjugate gradients"])
@pytest.mark.slow
def test_wide_data(n):
    X, y = make_problem(0, n=n, d=2050)
    X *= np.random.default_rng(0).random(X.shape) < 0.02
    model = SAMPURA(n_estimators=1, random_state=0).fit(sparse.csr_array(X), y)
    scales = model.column_scales_
    expected = refits(X * scales, y, np.ones(n), model.partitions_, model.alpha_)
    assert_allclose(model.coef_[0], expected * scales, atol=1e-9)


@pytest.mark.parametrize("codes", [(-1, 1), (0, 1), (-1, 0)])
def test_two_sets_give_samult(codes):
    X, y = make_problem(0, codes=codes)
    assert_allclose(SAMPURA().fit(X, y).coef_, SAMULT().fit(X, y).coef_)


def test_order_and_weights_match_in_distribution():
    X, y = make_problem(0)
    counts = np.random.default_rng(0).integers(0, 4, len(y))
    model = SAMPURA(n_estimators=3000, random_state=0)
    weighted = model.fit(X, y, counts).coef_
    repeated = model.fit(X.repeat(counts, axis=0)[::-1], y.repeat(counts)[::-1]).coef_
    assert_allclose(weighted, repeated, atol=1e-3)
