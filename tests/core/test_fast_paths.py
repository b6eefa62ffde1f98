"""The shortcuts for large or awkward input, against the plain way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import LOSS_FORMULAS, pair_risk
from sklearn.metrics.pairwise import rbf_kernel

from sklearn_wauc import SAMULT, SOLA, WSAUC
from sklearn_wauc._base import kernels
from sklearn_wauc._core.data import Features, RowSet, whitening
from sklearn_wauc._core.data.kernel_map import single_precision_product
from sklearn_wauc._core.linear import ridge_direct
from sklearn_wauc.datasets import hide_labels, make_gaussian_ranking
from sklearn_wauc.losses import get_loss


@pytest.mark.parametrize("name", ["logistic", "sigmoid"])
def test_a_few_far_scores(name):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 60))
    a[[7, 9]], b[[3, 4]] = [5000, -3000], [5001, 900]
    risk, formula = get_loss(name).risk(a, b), LOSS_FORMULAS[name]
    assert risk.value == pytest.approx(pair_risk(formula, a, b))
    for k in 0, 3, 7, 9:
        step = 1e-3 * (np.arange(60) == k)
        up = pair_risk(formula, a + step, b) - pair_risk(formula, a - step, b)
        down = pair_risk(formula, a, b + step) - pair_risk(formula, a, b - step)
        assert_allclose(
            [risk.higher[k], risk.lower[k]], [up / 2e-3, down / 2e-3], atol=1e-8
        )


@pytest.mark.parametrize("width", [2, 20])
def test_many_landmarks_give_the_kernel(width):
    gram = rbf_kernel(np.random.default_rng(0).normal(size=(600, width)))
    root, whitener = whitening(gram, 10_000)
    assert_allclose(root @ root.T, gram, atol=1e-5)
    assert_allclose(gram @ whitener, root, atol=1e-7)
    assert (root.shape[1] < 300) == (width == 2)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_single_precision_changes_no_ranking(kernel, monkeypatch):
    X, truth = make_gaussian_ranking(
        900, 600 if kernel == "linear" else 20, random_state=0
    )
    y = hide_labels(truth, keep=(0.5, 0), random_state=0)
    model = WSAUC(kernel=kernel, n_components=650, random_state=0)
    quick = model.fit(X, y).decision_function(X)
    monkeypatch.setattr(ridge_direct, "_SINGLE_PRECISION_WIDTH", 10**6)
    assert np.corrcoef(quick, model.fit(X, y).decision_function(X))[0, 1] > 0.9999


def test_sola_keeps_up_on_correlated_columns():
    X, y = make_gaussian_ranking(40_000, 40, random_state=0)
    X = X @ np.random.default_rng(0).standard_normal((40, 40))
    stream, batch = (cls().fit(X, y).score(X, y) for cls in (SOLA, SAMULT))
    assert stream > batch - 0.005


def test_banded_whitening_is_the_product():
    rng = np.random.default_rng(0)
    landmarks = rng.normal(size=(600, 20))
    whitener = whitening(rbf_kernel(landmarks), 10_000)[1]
    block = rbf_kernel(rng.normal(size=(50, 20)), landmarks)
    out = np.empty((50, whitener.shape[1]), np.float32)
    single_precision_product(whitener)(block, out)
    assert_allclose(out, block @ whitener, atol=1e-5)


def test_grouped_leverages_are_near_the_exact_ones(monkeypatch):
    X, y = make_gaussian_ranking(10_000, 20, auc=0.99, random_state=0)
    model = WSAUC(kernel="rbf", n_components=650, random_state=0)
    quick = model.fit(X, y).suspicion_
    monkeypatch.setattr(ridge_direct, "_MODEST_LEVERAGE", 0)
    exact = model.fit(X, y).suspicion_
    assert (quick != exact).any()
    assert np.corrcoef(quick, exact)[0, 1] > 0.999


def test_landmarks_stop_early_only_where_more_add_nothing():
    X, y = make_gaussian_ranking(1600, 20, random_state=0)
    model = WSAUC(kernel="rbf", random_state=0)
    assert model.fit(X, y).n_components_ == 500
    curved = np.where(X[:, 0] * X[:, 1] + X[:, 2] * X[:, 3] > 0, 1, -1)
    assert model.fit(X, curved).n_components_ == 1500


def test_far_rows_do_not_make_two_rankings_agree():
    rng = np.random.default_rng(0)
    first = np.r_[rng.normal(size=999), 1e4]
    second = first + 0.3 * rng.normal(size=1000)
    assert np.corrcoef(first, second)[0, 1] > 0.9999
    assert not kernels._agree(first, second)
    assert kernels._agree(first, first**3)


def test_rough_moments_have_the_exact_mean_and_nearly_the_scatter():
    rng = np.random.default_rng(0)
    X = rng.normal(1, size=(9000, 60)).astype(np.float32)
    rows, weights = rng.permutation(9000)[:8000], rng.random(8000) ** 4
    found = Features(X, from_kernel=True).rough_moments(RowSet(rows, weights))
    assert_allclose(found.mean, np.average(X[rows], 0, weights), atol=1e-5)
    exact = np.cov(X[rows].T, aweights=weights, bias=True)
    assert 1e-3 < np.abs(found.covariance - exact).mean() < 0.04
    plain = Features(X).rough_moments(RowSet(rows, weights))
    assert_allclose(plain.covariance, exact, atol=1e-9)
