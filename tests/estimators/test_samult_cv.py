import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import make_problem, pair_least_squares, thesis_terms
from scipy import sparse

from sklearn_wauc import SAMULT, SAMULTCV


def brute_force(X, y, weights, alpha, supervised_weight):
    terms, wins = thesis_terms(y, supervised_weight), []
    for i in np.flatnonzero(y == y.max()):
        for j in np.flatnonzero(y == y.min()):
            rest = ~np.isin(np.arange(len(y)), [i, j])
            coef = pair_least_squares(X[rest], y[rest], terms, alpha, weights[rest])
            wins.append(((X[i] - X[j]) @ coef > 0, weights[i] * weights[j]))
    return np.average(np.array(wins)[:, 0], weights=np.array(wins)[:, 1])


@pytest.mark.parametrize("codes", [(-1, 1), (0, 1), (-1, 0, 1)])
@pytest.mark.parametrize("weighting", ["none", "whole", "fractional"])
@pytest.mark.parametrize("d", [3, 25])
def test_equals_brute_force(codes, weighting, d):
    X, y = make_problem(1, n=6 * len(codes), d=d, codes=codes, shift=0.2)
    rng = np.random.default_rng(0)
    weights = {
        "none": np.ones(len(y)),
        "whole": rng.integers(1, 4, len(y)),
        "fractional": rng.lognormal(size=len(y)),
    }[weighting]
    model = SAMULTCV(alphas=[0.01, 3], supervised_weights=[0, 0.6]).fit(X, y, weights)
    expected = [brute_force(X, y, weights, **p) for p in model.cv_results_["params"]]
    assert_allclose(model.cv_results_["mean_test_score"], expected, atol=1e-9)
    refit = SAMULT(alpha=model.alpha_, supervised_weight=model.supervised_weight_)
    assert_allclose(model.coef_, refit.fit(X, y, weights).coef_)


@pytest.mark.parametrize("copies", ["weights", "rows", "sparse rows", "kernel"])
def test_pure_noise_scores_a_half(copies):
    scores = []
    for seed in range(10):
        X, y = make_problem(seed, n=60, d=80, codes=(-1, 1), shift=0)
        model = SAMULTCV(alphas=[0.1], kernel="rbf" if copies == "kernel" else "linear")
        if copies == "weights":
            model.fit(X, y, np.full(60, 3))
        else:
            X, y = np.tile(X, (3, 1)), np.tile(y, 3)
            model.fit(sparse.csr_array(X) if copies == "sparse rows" else X, y)
        scores.append(model.best_score_)
    assert np.mean(scores) == pytest.approx(0.5, abs=0.08)


def test_sampled_pairs_are_seeded_and_close():
    X, y = make_problem(0, n=300, shift=0.3)
    exact = SAMULTCV().fit(X, y)
    first, again = (
        SAMULTCV(max_pairs=3000, random_state=0).fit(X, y) for _ in range(2)
    )
    assert (exact.n_pairs_, first.n_pairs_) == (10_000, 3000)
    scores = [m.cv_results_["mean_test_score"] for m in (exact, first, again)]
    assert_allclose(scores[1], scores[0], atol=0.03)
    assert_allclose(scores[1], scores[2], rtol=0)


def test_ties_go_to_the_stronger_penalty():
    X, y = make_problem(0, shift=10)
    assert SAMULTCV(alphas=[1, 100, 0.01]).fit(X, y).alpha_ == 100


def test_one_row_set_warns():
    with pytest.warns(UserWarning, match="only one distinct row"):
        model = SAMULTCV(alphas=[1, 5]).fit([[0], [1], [2]], [-1, -1, 1])
    assert model.alpha_ == 5
    assert np.isnan(model.best_score_)


def test_bad_grids_and_sizes():
    X, y = make_problem(0)
    for grid in {"alphas": [0]}, {"alphas": []}, {"supervised_weights": [2]}:
        with pytest.raises(ValueError, match="must list"):
            SAMULTCV(**grid).fit(X, y)
    with pytest.raises(MemoryError, match="GridSearchCV"):
        SAMULTCV().fit(sparse.eye_array(200_000), np.resize([1, -1], 200_000))
