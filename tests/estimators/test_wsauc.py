import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import (
    LOSS_FORMULAS,
    make_problem,
    pair_least_squares,
    pair_risk,
    thesis_terms,
)
from scipy import optimize, sparse
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning

from sklearn_wauc import SAMULT, WSAUC
from sklearn_wauc.datasets import flip_labels, hide_labels, make_gaussian_ranking
from sklearn_wauc.losses import PiecewiseLoss
from sklearn_wauc.metrics import reversed_partial_auc_score, weak_auc_score

PLAIN = {
    "penalty": "l2",
    "alpha": 0.3,
    "trim_positive": 0,
    "trim_negative": 0,
    "unlabeled_prior": None,
}


@pytest.mark.parametrize("codes", [(-1, 1), (0, 1), (-1, 0), (-1, 0, 1)])
def test_untrimmed_square_loss_is_samult(codes):
    X, y = make_problem(0, codes=codes)
    assert_allclose(WSAUC(**PLAIN).fit(X, y).coef_, SAMULT(alpha=0.3).fit(X, y).coef_)


@pytest.mark.parametrize("loss", LOSS_FORMULAS)
def test_each_loss_is_minimised(loss):
    X, y = make_problem(0, d=2)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))

    def objective(w):
        s = X @ w
        return 0.3 * w @ w + sum(
            z
            * pair_risk(
                LOSS_FORMULAS[loss],
                s[y == a],
                s[y == b],
                weights[y == a],
                weights[y == b],
            )
            for z, a, b in thesis_terms(y, 0.4)
        )

    coef = WSAUC(loss=loss, supervised_weight=0.4, **PLAIN).fit(X, y, weights).coef_[0]
    best = optimize.minimize(objective, [0.1, 0.1], method="Nelder-Mead", tol=1e-9)
    assert objective(coef) == pytest.approx(best.fun, abs=1e-5)


@pytest.mark.parametrize("loss", LOSS_FORMULAS)
def test_each_loss_ranks_well_with_the_defaults(loss):
    X, y = make_gaussian_ranking(1500, auc=0.97, random_state=0)
    assert WSAUC(loss=loss).fit(X, flip_labels(y, random_state=0)).score(X, y) > 0.955


def test_own_loss():
    X, y = make_problem(0)
    custom = WSAUC(loss=PiecewiseLoss([], [(1, -2, 1)]), **PLAIN).fit(X, y)
    assert_allclose(custom.coef_, WSAUC(**PLAIN).fit(X, y).coef_)


def test_numbers_trim_as_the_thesis_does():
    X, y = make_problem(3, shift=0.4)  # 20 rows a set
    coef = pair_least_squares(X, y, thesis_terms(y, 0.4), 0.3)
    for _ in range(2):
        P, U, N = (X[y == c][np.argsort(X[y == c] @ coef)] for c in (1, 0, -1))
        parts = P[2:], N[:-4], U[:-6], U[-6:]
        ids = np.repeat(range(4), [len(part) for part in parts])
        terms = [(0.4, 0, 1), (0.6, 0, 2), (0.6, 3, 1)]
        coef = pair_least_squares(np.vstack(parts), ids, terms, 0.3)
    shares = {"trim_positive": 0.1, "trim_negative": 0.2, "unlabeled_prior": 0.3}
    model = WSAUC(supervised_weight=0.4, max_rounds=2, **PLAIN | shares).fit(X, y)
    assert_allclose(model.coef_[0], coef, rtol=1e-9)
    assert (model.trim_positive_, model.trim_negative_) == (0.1, 0.2)
    assert model.unlabeled_prior_ == 0.3


@pytest.mark.parametrize("prior", [0, 1])
@pytest.mark.parametrize("weight", ["auto", 0.5])
def test_unlabeled_rows_of_one_class(prior, weight):
    X, y = make_problem(0, n=300, shift=2)
    model = WSAUC(unlabeled_prior=prior, supervised_weight=weight).fit(X, y)
    assert model.score(X, y) > 0.95


@pytest.fixture(scope="module")
def clear():
    return make_gaussian_ranking(4000, positive_share=0.4, auc=0.99, random_state=0)


def test_estimates_wrong_shares_and_finds_the_rows(clear):
    X, y = clear
    weak = flip_labels(y, rate=(0.3, 0.1), random_state=0)
    model = WSAUC().fit(X, weak)
    assert model.trim_positive_ == pytest.approx(np.mean(y[weak > 0] < 0), abs=0.03)
    assert model.trim_negative_ == pytest.approx(np.mean(y[weak < 0] > 0), abs=0.03)
    assert model.unlabeled_prior_ is None
    assert weak_auc_score(weak != y, model.suspicion_) > 0.97


@pytest.mark.parametrize("keep", [(0.2, 0), (0, 0.2), (0.05, 0.05)])
def test_estimates_the_prior_and_finds_the_positives(clear, keep):
    X, y = clear
    weak = hide_labels(y, keep=keep, random_state=0)
    model = WSAUC().fit(X, weak)
    assert model.unlabeled_prior_ == pytest.approx(np.mean(y[weak == 0] > 0), abs=0.04)
    assert weak_auc_score(y[weak == 0], model.suspicion_[weak == 0]) > 0.98


def test_clean_overlapping_labels_are_not_trimmed():
    X, y = make_gaussian_ranking(3000, 2, auc=0.8, random_state=0)
    for rows in X, np.exp(X):
        model = WSAUC().fit(rows, y)
        assert (model.trim_positive_, model.trim_negative_, model.n_rounds_) == (
            0,
            0,
            0,
        )


def test_a_class_of_two_clusters_is_not_trimmed_away():
    X, species = load_iris(return_X_y=True)
    for seed in range(10):
        rows = np.random.default_rng(seed).permutation(150)[:105]
        assert WSAUC().fit(X[rows], species[rows] == 1).score(X, species == 1) > 0.75


def test_suspicion_is_held_out():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 60)), np.resize([1, -1], 100)
    model = WSAUC(penalty="l2", alpha=0.1).fit(X, y)
    assert model.score(X, y) > 0.9
    positive = np.where(y > 0, 1 - model.suspicion_, model.suspicion_)
    refits = [
        SAMULT(alpha=0.1)
        .fit(np.delete(X, i, 0), np.delete(y, i))
        .decision_function(X[[i]])
        for i in np.flatnonzero(y > 0)
    ]
    assert (
        np.corrcoef(positive[y > 0].argsort().argsort(), np.ravel(refits))[0, 1] > 0.9
    )


def test_columns_need_no_scaling():
    X, y = make_problem(0, n=300)
    moved = X * [1e-6, 1, 1e3, 1e6] + [0, 1e4, -5, 0]
    assert_allclose(
        WSAUC().fit(moved, y).decision_function(moved),
        WSAUC().fit(X, y).decision_function(X),
        atol=1e-5,
    )


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
@pytest.mark.parametrize("stray", [1e4, 1e12, 0])
def test_one_stray_value_does_no_harm(convert, stray):
    X, y = make_gaussian_ranking(400, 2, random_state=0)
    X += 1000
    spoiled = X.copy()
    spoiled[0, 0] = stray
    clean = WSAUC().fit(X, y).score(X, y)
    assert WSAUC().fit(convert(spoiled), y).score(X, y) > clean - 0.003
    assert WSAUC(damp_outliers=False).fit(spoiled, y).score(X, y) < clean - 0.02


@pytest.mark.parametrize("n", [300, 2400], ids=["dual", "conjugate gradients"])
@pytest.mark.parametrize("loss", ["auto", "squared_hinge", "sigmoid"])
@pytest.mark.slow
def test_wide_sparse_data(n, loss):
    rng = np.random.default_rng(0)
    y = np.resize([1, -1], 2 * n)
    rates = np.full((2 * n, 2100), 0.005)
    rates[y > 0, :30] = rates[y < 0, 30:60] = 0.2
    X = sparse.csr_array(1.0 * (rng.random(rates.shape) < rates))
    weak = flip_labels(y[:n], random_state=0)
    model = WSAUC(loss=loss).fit(X[:n], weak)
    assert model.score(X[n:], y[n:]) > 0.97
    dense = WSAUC(loss=loss).fit(X[:n].toarray(), weak)
    assert_allclose(model.coef_, dense.coef_, atol=1e-3 * np.abs(dense.coef_).max())
    plain = WSAUC(**PLAIN).fit(X[:n], weak)
    assert_allclose(plain.coef_, SAMULT(alpha=0.3).fit(X[:n], weak).coef_, atol=1e-9)


def test_unconverged_fit_warns_and_verbose_reports(capsys):
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        WSAUC(loss="logistic", max_iter=1, verbose=1).fit(*make_problem(0))
    assert "objective" in capsys.readouterr().out


def test_shares_that_cannot_apply_are_reported():
    X, y = make_problem(0, codes=(0, 1))
    with pytest.warns(UserWarning, match="trim_negative has no effect"):
        WSAUC(trim_negative=0.2).fit(X, y)
    with pytest.warns(UserWarning, match="no unlabeled rows"):
        WSAUC(unlabeled_prior=0.2).fit(X, y > 0)
    with pytest.raises(ValueError, match="nothing to rank"):
        WSAUC(unlabeled_prior=1).fit(X, y)


@pytest.mark.parametrize("seed", range(5))
def test_reversed_partial_auc_equals_dropping_copies(seed):
    rng = np.random.default_rng(seed)
    y, s, w = np.resize([1, -1], 30), rng.integers(0, 6, 30), rng.integers(1, 4, 30)
    high, low = (np.sort(s[y == c].repeat(10 * w[y == c])) for c in (1, -1))
    high, low = high[3 * len(high) // 10 :], low[: 9 * len(low) // 10]
    expected = np.mean((np.sign(high[:, None] - low) + 1) / 2)
    trims = {"trim_positive": 0.3, "trim_negative": 0.1}
    assert reversed_partial_auc_score(y, s, sample_weight=w, **trims) == pytest.approx(
        expected
    )
    assert reversed_partial_auc_score(
        y.repeat(w), s.repeat(w), **trims
    ) == pytest.approx(expected)
