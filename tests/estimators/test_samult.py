from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import make_problem, pair_least_squares, thesis_terms
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_info

from sklearn_wauc import SAMULT

MIXES = [(-1, 1), (0, 1), (-1, 0), (-1, 0, 1)]


@pytest.mark.parametrize("codes", MIXES)
@pytest.mark.parametrize("g", [0, 0.3, 1])
@pytest.mark.parametrize("alpha", [0, 0.01, 5, "auto"])
def test_equals_least_squares_on_pairs(codes, g, alpha):
    X, y = make_problem(0, codes=codes)
    weights = np.random.default_rng(0).uniform(0.1, 3, len(y))
    model = SAMULT(alpha=alpha, supervised_weight=g).fit(X, y, weights)
    scales = model.column_scales_ if alpha == "auto" else 1
    expected = pair_least_squares(
        X * scales, y, thesis_terms(y, g), model.alpha_, weights
    )
    assert_allclose(model.coef_[0], expected * scales, rtol=1e-9)


def test_no_penalty_with_collinear_columns():
    X, y = make_problem(0)
    X = np.c_[X, X[:, 0], np.ones(len(y))]
    expected = pair_least_squares(X, y, thesis_terms(y, 0.9), 0)
    assert_allclose(SAMULT(alpha=0).fit(X, y).coef_[0], expected, atol=1e-9)


def wide_problem(n, d, density=0.02):
    X, y = make_problem(0, n=n, d=d)
    return X * (np.random.default_rng(0).random(X.shape) < density), y


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
@pytest.mark.parametrize("n", [30, 2100], ids=["dual", "conjugate gradients"])
def test_wide_paths_equal_the_scatter_path(n, convert):
    X, y = wide_problem(n, 2060)
    weights = np.random.default_rng(0).integers(0, 3, n)
    wide = SAMULT(supervised_weight=0.4, tol=1e-13).fit(convert(X), y, weights)
    direct = SAMULT(supervised_weight=0.4, alpha=wide.alpha_)
    direct.partial_fit(X * wide.column_scales_, y, sample_weight=weights)
    assert_allclose(wide.coef_, direct.coef_ * wide.column_scales_, atol=1e-10)
    assert_allclose(wide.intercept_, direct.intercept_, atol=1e-10)
    with pytest.raises(ValueError, match="cannot go on"):
        wide.partial_fit(X, y)


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("n", "d"), [(3000, 50), (30, 2060), (2050, 2050)])
def test_offset_of_1e8_changes_nothing(n, d, convert):
    X, y = make_problem(0, n=n, d=d, shift=0.1)
    near, far = (SAMULT(tol=1e-7).fit(Z, y).coef_ for Z in (X, convert(X + 1e8)))
    assert_allclose(far, near, atol=1e-5 * np.abs(near).max())


def test_one_far_column_among_sparse_ones():
    X, y = wide_problem(300, 40)
    X[:, 0] = np.random.default_rng(1).normal(size=300) + y
    near = SAMULT().fit(X, y).coef_
    X[:, 0] += 1e8
    assert_allclose(SAMULT().fit(sparse.csr_array(X), y).coef_, near, atol=1e-6)


def test_duplicate_sparse_entries_are_summed_on_a_copy():
    X = sparse.csr_array(([1.0, 2, 1, 5], [0, 0, 1, 0], [0, 2, 3, 4]), shape=(3, 20))
    dense = SAMULT().fit(X.toarray(), [1, -1, 1])
    assert_allclose(SAMULT().fit(X, [1, -1, 1]).coef_, dense.coef_)
    assert X.nnz == 4


def test_unconverged_fit_warns_and_verbose_reports(capsys):
    X, y = wide_problem(2100, 2060)
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        SAMULT(max_iter=2, verbose=1).fit(sparse.csr_array(X), y)
    assert "step 2" in capsys.readouterr().out


@pytest.mark.parametrize("dtype", ["d", "f"])
def test_many_blocks_on_any_number_of_threads(dtype):
    X, y = make_problem(0, n=70_000, d=128, codes=(-1, 1), shift=0.1)
    X = (X + 100).astype(dtype)
    pools = threadpool_info()
    with ThreadPoolExecutor(3) as pool:
        fits = list(pool.map(lambda n: SAMULT(alpha=1, n_jobs=n).fit(X, y), [1, 2, 3]))
    assert threadpool_info() == pools
    assert_allclose(fits[0].coef_, fits[2].coef_, rtol=1e-9)
    A, B = X[y > 0].astype(float), X[y < 0].astype(float)
    gap = A.mean(axis=0) - B.mean(axis=0)
    H = np.cov(A.T, ddof=0) + np.cov(B.T, ddof=0) + np.outer(gap, gap) + np.eye(128)
    tolerance = 1e-11 if dtype == "d" else 1e-6
    assert_allclose(fits[1].coef_[0], np.linalg.solve(H, gap), atol=tolerance)


def test_auto_alpha_follows_the_units_and_shrinks_with_rows():
    X, y = make_problem(0, n=3000)
    alpha = SAMULT().fit(X, y).alpha_
    assert SAMULT().fit(10 * X, y).alpha_ == pytest.approx(100 * alpha)
    few = [SAMULT().fit(X[k::100], y[k::100]).alpha_ for k in range(10)]
    assert np.median(few) > 3 * alpha


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_any_chunking_equals_fit(seed, convert):
    rng = np.random.default_rng(seed)
    X, y = make_problem(seed)
    weights = rng.integers(1, 4, len(y)) / (1 + seed % 2)
    order = np.argsort(y) if seed > 2 else np.arange(len(y))
    cuts = np.sort(
        rng.choice(np.arange(1, 60), [59, 1, 7, 20, 59][seed], replace=False)
    )
    stream = SAMULT()
    for rows in np.split(order, cuts):
        stream.partial_fit(convert(X[rows]), y[rows], sample_weight=weights[rows])
    whole = SAMULT().fit(X, y, weights)
    assert_allclose(stream.decision_function(X), whole.decision_function(X), atol=1e-10)
    assert_array_equal(stream.classes_, whole.classes_)


def test_partial_fit_goes_on_from_fit_and_fit_starts_afresh():
    X, y = make_problem(0)
    model = SAMULT().fit(X[:20], y[:20]).partial_fit(X[20:], y[20:], classes=[-1, 1])
    assert_allclose(model.coef_, SAMULT().fit(X, y).coef_)
    assert_allclose(model.fit(X[:9], y[:9]).coef_, SAMULT().fit(X[:9], y[:9]).coef_)


def test_stream_of_text_labels_opens_with_one_class():
    model = SAMULT().partial_fit([[3.0]], ["spam"])
    assert model.decision_function([[1.0]]) == 0
    assert model.predict([[1.0]]) == ["spam"]
    model.partial_fit([[1.0]], ["ham"])
    assert model.predict([[0.0], [4.0]]).tolist() == ["ham", "spam"]


@pytest.mark.parametrize(
    ("X", "y", "classes", "message"),
    [
        ([[np.nan, 1]], [1], None, "NaN"),
        ([[1, 1]], [2], None, "Only binary"),
        ([[1, 1]], ["a"], None, "mixes text"),
        ([[1]], [1], None, "expecting 2 features"),
        ([[1, 1]], [1], [0, 1], "classes is"),
    ],
)
def test_refused_chunk_changes_nothing(X, y, classes, message):
    rows, labels = make_problem(0, d=2)
    model = SAMULT().partial_fit(rows[:30], labels[:30])
    with pytest.raises(ValueError, match=message):
        model.partial_fit(X, y, classes)
    model.partial_fit(rows[30:], labels[30:])
    assert_allclose(model.coef_, SAMULT().fit(rows, labels).coef_)


def test_partial_fit_refuses_a_scatter_matrix_that_cannot_fit():
    model = SAMULT()
    with pytest.raises(MemoryError, match="1,000,000 columns needs about .* Use fit"):
        model.partial_fit(sparse.eye_array(2, 10**6), [1, -1])
    assert not hasattr(model, "n_features_in_")
