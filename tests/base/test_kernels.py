import numpy as np
import pytest
from marks import on_noise
from numpy.testing import assert_allclose
from oracles import make_problem, pair_least_squares, thesis_terms
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import make_circles
from sklearn.utils.estimator_checks import parametrize_with_checks
from test_common import CLASSES

from sklearn_wauc import SAMULT
from sklearn_wauc._core.data import features
from sklearn_wauc.model_selection import cross_val_decision

WITH_KERNEL = [cls for cls in CLASSES if "kernel" in cls().get_params()]
FORMULAS = {
    "rbf": lambda A, B: np.exp(-0.2 * cdist(A, B, "sqeuclidean")),
    "laplacian": lambda A, B: np.exp(-0.2 * cdist(A, B, "cityblock")),
    "poly": lambda A, B: (0.2 * A @ B.T + 1) ** 3,
}
X, y = make_problem(0, n=30)
TEST = make_problem(1, n=10)[0]


@on_noise
@parametrize_with_checks([cls(kernel="rbf") for cls in WITH_KERNEL])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("form", ["dense", "sparse", "callable", "precomputed"])
def test_exact_kernel_equals_pairs_on_a_cholesky_factor(name, form):
    K, K_test = FORMULAS[name](X, X), FORMULAS[name](TEST, X)
    L = np.linalg.cholesky(K)
    coef = pair_least_squares(L, y, thesis_terms(y, 0.9), 0.1)
    expected = K_test @ np.linalg.solve(L.T, coef)
    kernel, train, test = {
        "dense": (name, X, TEST),
        "sparse": (name, sparse.csr_array(X), TEST),
        "callable": (FORMULAS[name], X, TEST),
        "precomputed": ("precomputed", K, K_test),
    }[form]
    model = SAMULT(alpha=0.1, kernel=kernel, gamma=0.2).fit(train, y)
    assert_allclose(
        model.decision_function(test) - model.intercept_, expected, atol=1e-8
    )
    assert not hasattr(model, "coef_")
    assert not hasattr(model, "partial_fit")


@pytest.mark.parametrize("cls", WITH_KERNEL)
def test_landmarks_learn_a_circle_cached_or_not(cls, monkeypatch):
    rows, labels = make_circles(1200, noise=0.1, factor=0.4, random_state=0)
    labels = 2 * labels - 1
    model = cls(kernel="rbf", n_components=20, random_state=0)
    cached = clone(model).fit(rows, labels)
    assert cached.score(rows, labels) > 0.99
    assert cached.gamma_ == pytest.approx(1 / (2 * rows.var()))
    monkeypatch.setattr(features, "CACHE_FLOATS", 0)
    blocked = model.fit(rows, labels).decision_function(rows)
    assert_allclose(blocked, cached.decision_function(rows), atol=1e-4)


def test_offset_does_not_spoil_distances():
    near, far = (SAMULT(kernel="rbf", gamma=0.2).fit(X + c, y) for c in (0, 1e8))
    assert_allclose(
        far.decision_function(X + 1e8), near.decision_function(X), atol=1e-6
    )


def test_precomputed_kernel_in_cross_validation():
    given = cross_val_decision(SAMULT(kernel="precomputed"), FORMULAS["rbf"](X, X), y)
    assert_allclose(given, cross_val_decision(SAMULT(kernel="rbf", gamma=0.2), X, y))


def test_refit_with_another_kernel_leaves_nothing_behind():
    model = SAMULT(kernel="rbf").fit(X, y).set_params(kernel="linear").fit(X, y)
    assert_allclose(model.decision_function(X), SAMULT().fit(X, y).decision_function(X))


def test_bad_kernels():
    with pytest.raises(ValueError, match="square matrix"):
        SAMULT(kernel="precomputed").fit(X, y)
    with pytest.raises(ValueError, match="two matrices"):
        SAMULT(kernel=lambda a, b: 1.0).fit(X, y)
    with pytest.raises(ValueError, match="overflowed"):
        SAMULT(kernel="poly", degree=500, gamma=10).fit(X, y)
    with pytest.raises(MemoryError, match="GB.*n_components"):
        SAMULT(kernel="rbf", n_components=None).fit(*make_problem(0, n=300_000))
