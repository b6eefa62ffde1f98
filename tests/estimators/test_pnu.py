from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import make_problem
from scipy import sparse

from sklearn_wauc import PNUAUC, SAMULT
from sklearn_wauc.datasets import hide_labels, make_gaussian_ranking


@pytest.mark.parametrize("eta", [-1, -0.4, 0, 0.3, 1])
def test_equals_explicit_pairs(eta):
    X, y = make_problem(0)
    prior, a = 0.3, abs(eta)
    corrected = (
        [(a / (1 - prior), 1, 0), (-a * prior / (1 - prior), 1, 1)]
        if eta >= 0
        else [(a / prior, 0, -1), (-a * (1 - prior) / prior, -1, -1)]
    )
    H, h = 9 * np.eye(4), np.zeros(4)
    for z, high, low in [(1 - a, 1, -1), *corrected]:
        pairs = product(np.flatnonzero(y == high), np.flatnonzero(y == low))
        D = np.array([X[i] - X[j] for i, j in pairs if i != j])
        H, h = H + z * D.T @ D / len(D), h + z * D.mean(axis=0)
    model = PNUAUC(unlabeled_prior=prior, eta=eta, alpha=9).fit(X, y)
    assert_allclose(model.coef_[0], np.linalg.solve(H, h), rtol=1e-9)


@pytest.mark.parametrize(("eta", "absent"), [(1, -1), (-1, 1)])
def test_two_sets_are_the_end_points(eta, absent):
    X, y = make_problem(0)
    whole = PNUAUC(unlabeled_prior=0.4, eta=eta, alpha=5).fit(X, y)
    part = PNUAUC(unlabeled_prior=0.4, alpha=5).fit(X[y != absent], y[y != absent])
    assert_allclose(part.coef_, whole.coef_)


def test_no_unlabeled_rows_give_samult():
    X, y = make_problem(0, codes=(-1, 1))
    assert_allclose(PNUAUC().fit(X, y).coef_, SAMULT().fit(X, y).coef_)


def test_estimates_the_prior():
    X, y = make_gaussian_ranking(4000, positive_share=0.4, auc=0.98, random_state=0)
    weak = hide_labels(y, keep=(0.25, 0), random_state=0)
    model = PNUAUC().fit(X, weak)
    assert model.unlabeled_prior_ == pytest.approx(1 / 3, abs=0.04)
    assert model.score(X, y) > 0.97


@pytest.mark.parametrize(("n", "d"), [(40, 30), (2100, 2060)])
def test_indefinite_risk_is_refused_or_cured(n, d):
    X, y = make_problem(0, n=n, d=d, codes=(0, 1), shift=2)
    X = sparse.csr_array(X * (np.random.default_rng(0).random(X.shape) < 20 / d))
    with pytest.raises(ValueError, match="indefinite.*alpha above"):
        PNUAUC(unlabeled_prior=0.9, alpha=1e-3).fit(X, y)
    assert PNUAUC(unlabeled_prior=0.9).fit(X, y).score(X, y) > 0.9


@pytest.mark.parametrize("prior", [0, 1, 1.5, np.nan])
def test_prior_outside_the_open_interval(prior):
    with pytest.raises(ValueError, match=r"range \(0.0, 1.0\)"):
        PNUAUC(unlabeled_prior=prior).fit(*make_problem(0))


def test_prior_without_unlabeled_rows_warns():
    with pytest.warns(UserWarning, match="no effect"):
        PNUAUC(unlabeled_prior=0.3).fit(*make_problem(0, codes=(-1, 1)))
