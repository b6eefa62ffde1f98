"""What AutoAUC does differently on large tables, tried on small ones."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC
from sklearn_wauc._core.data import (
    CategoryReader,
    RowSet,
    find_categories,
    semi_supervised_terms,
)
from sklearn_wauc._core.weak import best_by_auc, blend_weights
from sklearn_wauc._engine import splits
from sklearn_wauc._members.histogram import HistogramFit
from sklearn_wauc._members.histogram_table import category_rates, cuts_of
from sklearn_wauc._members.stored_trees import StoredTrees
from sklearn_wauc.persistence import load_model, save_model

# The same shops are meant to come again.
pytestmark = pytest.mark.filterwarnings("ignore:.*same value of column 'shop'")


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(splits, "_MANY_ROWS", 1000)
    monkeypatch.setattr(splits, "_MANY_RARE_ROWS", 100)


def shops(seed, n=5000):
    """Each of 400 shops has an effect, which is larger on large amounts."""
    rng, effects = (
        np.random.default_rng(seed),
        np.random.default_rng(9).choice([-1, 1], 400),
    )
    shop, amount = rng.integers(400, size=n), rng.normal(size=n)
    y = rng.logistic(size=n) < effects[shop] * (1 + 3 * (amount > 0)) + amount
    kind = rng.choice(list("abcde"), n)
    return pd.DataFrame(
        {"shop": [f"s{k}" for k in shop], "amount": amount, "kind": kind}
    ), y


@pytest.mark.slow
def test_a_large_table_gets_the_booster_two_folds_and_no_forest(large, tmp_path):
    (table, y), new = shops(0), shops(1)
    model = AutoAUC(n_jobs=1).fit(table, y)
    assert isinstance(model._blend_.parts[0].fit, HistogramFit)
    assert (model.n_splits_, "forest" in model.members_) == (2, False)
    assert model.score(*new) > 0.87
    assert model.score(*new) - 0.1 < model.held_out_auc_ < model.score(*new) + 0.01
    assert model.held_out_auc_ > model.member_aucs_.max() - 0.002
    save_model(model, tmp_path / "model")
    expected = model.decision_function(new[0])
    assert_array_equal(
        load_model(tmp_path / "model").decision_function(new[0]), expected
    )
    assert_allclose(
        AutoAUC(n_jobs=2).fit(table, y).decision_function(new[0]),
        expected,
        atol=1e-6,
    )
    unseen = new[0][:5].assign(shop="new", kind="z", amount=np.nan)
    assert np.isfinite(model.decision_function(unseen)).all()


def test_other_folds_and_small_tables_are_left_alone(large):
    table, y = shops(0, 1500)
    assert AutoAUC(members=["linear"], cv=4).fit(table, y).n_splits_ == 4
    small = AutoAUC().fit(table[:300], y[:300])
    assert (small.n_splits_, "forest" in small.members_) == (4, True)
    assert "histogram" not in small.members_
    assert {"histogram", "boosted"} < {*AutoAUC().fit(table[:800], y[:800]).members_}


def test_many_categories_of_noise_are_not_memorised(large):
    table, _ = shops(0)
    y = np.random.default_rng(1).integers(2, size=len(table))
    assert AutoAUC(members=["histogram"]).fit(table, y).held_out_auc_ == pytest.approx(
        0.5, abs=0.03
    )


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("seed", range(3))
def test_one_hot_columns_are_turned_back_into_codes(convert, seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 9, size=3)
    codes = rng.integers(sizes, size=(300, 3))
    blocks = [np.eye(size)[column] for size, column in zip(sizes, codes.T, strict=True)]
    X = convert(np.c_[blocks[0], rng.normal(size=300), blocks[1], blocks[2]])
    categories = find_categories(X)
    assert_array_equal(categories, np.repeat([0, -1, 1, 2], [sizes[0], 1, *sizes[1:]]))
    assert_array_equal(CategoryReader(categories)(X), codes + 1)


def test_a_rows_rate_comes_from_the_other_folds():
    rng = np.random.default_rng(0)
    codes, is_high, folds = rng.integers([6, 2, 3], size=(80, 3)).T
    mass = rng.random(80)
    mean = np.average(is_high, weights=mass)

    def rate(rows):
        return (
            mass[rows]
            @ (is_high[rows] - mean)
            / (mass[rows].sum() + 3 / min(mean, 1 - mean))
        )

    lookup, by_row = category_rates(codes, 7, is_high, mass, folds)
    assert_allclose(lookup, [rate(codes == code) for code in range(7)])
    assert_allclose(
        by_row, [rate((codes == codes[k]) & (folds != folds[k])) for k in range(80)]
    )


def booster_and_rows(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.integers([35, 3], size=(1200, 2)), rng.normal(size=(1200, 2))]
    y = (X[:, 0] % 3 == X[:, 1]) ^ (X[:, 2] > 0.5)
    X[rng.random(X.shape) < 0.05] = np.nan
    booster = HistGradientBoostingClassifier(max_iter=20, categorical_features=[0, 1])
    return booster.fit(X[:900], y[:900]), X


@pytest.mark.parametrize("seed", range(3))
def test_stored_trees_score_as_the_public_booster_does(seed):
    booster, X = booster_and_rows(seed)
    gaps = StoredTrees.of_booster(booster, 20)(X, 2) - booster.decision_function(X)
    assert np.ptp(gaps) < 1e-12  # they differ by its constant


@pytest.mark.parametrize(
    ("array", "value"),
    [
        ("children", 0),
        ("children", 999),
        ("columns", 50),
        ("set_numbers", 10**6),
        ("starts", 1),
    ],
)
def test_trees_out_of_range_are_refused(large, array, value):
    model = AutoAUC(members=["histogram"]).fit(*shops(0, 1200))
    getattr(model._blend_.parts[0].fit.trees, array).flat[0] = value
    with pytest.raises(ValueError, match="tree"):
        pickle.loads(pickle.dumps(model))


def test_with_many_labels_the_blend_is_no_worse_than_its_best_member():
    rng, y = np.random.default_rng(0), np.arange(20_000) % 2
    signal = 2 * y + rng.normal(size=20_000)
    scores = np.array([np.exp(signal), signal + 0.7 * rng.normal(size=20_000)])
    scores /= scores.std(axis=1, keepdims=True)
    labels = [RowSet(np.flatnonzero(y == k)) for k in (0, 1)], semi_supervised_terms(2)
    gaussian = blend_weights(scores, *labels, np.ones(2))
    best = roc_auc_score(y, scores[0])
    assert roc_auc_score(y, gaussian @ scores) < best - 0.005
    assert roc_auc_score(y, best_by_auc(scores, *labels, gaussian) @ scores) >= best


def test_the_auc_itself_chooses_on_a_large_table():
    X = np.random.default_rng(0).normal(size=(11_000, 2))
    y = X[:, 0] + np.random.default_rng(1).normal(size=11_000) > 0
    members = [Skewed(0), Skewed(0.7)]
    model = AutoAUC(members=members).fit(X, y)
    assert model.held_out_auc_ > model.member_aucs_.max() - 0.001


class Skewed(ClassifierMixin, BaseEstimator):
    """Without noise it ranks best, but its scores are far from Gaussian."""

    def __init__(self, noise):
        self.noise = noise

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X):
        return X[:, 0] + self.noise * X[:, 1] if self.noise else np.exp(2 * X[:, 0])


@pytest.mark.parametrize("seed", range(5))
def test_a_common_value_leaves_the_other_bins_to_the_rare_ones(seed):
    rng = np.random.default_rng(seed)
    rare = rng.normal(size=rng.integers(100, 3000))
    values = np.r_[rare, np.zeros(50_000), np.full(9000, 0.5), np.nan]
    cuts = cuts_of(values)
    assert min(len(rare) + 1, 250) <= len(cuts) <= 254
    bins = cuts.searchsorted(values[:-1])
    assert np.bincount(bins[: len(rare)]).max() <= len(rare) / 250 + 2
    assert not np.isin(bins[: len(rare)], bins[len(rare) :]).any()


@pytest.mark.filterwarnings("ignore:.*same value of column")
@pytest.mark.slow
def test_signal_in_the_rare_values_of_a_column_is_found():
    rng = np.random.default_rng(0)
    amounts = rng.integers(1, 121, 8000) * (rng.random(8000) < 0.2)
    y = np.where(amounts, amounts // 3 % 2, rng.random(8000) < 0.5)
    X = np.c_[amounts, rng.normal(size=8000)]
    model, tested = (
        AutoAUC().fit(X[:6000], y[:6000]),
        6000 + amounts[6000:].nonzero()[0],
    )
    assert model.score(X[tested], y[tested]) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_trees_grown_on_bins_read_values_alike(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.normal(size=2000), 1e9 + rng.integers(600, size=2000)]
    X[rng.random(X.shape) < 0.1] = np.nan
    y = np.isnan(X[:, 0]) ^ (X[:, 1] % 200 < 70) ^ (X[:, 0] > 1)
    cuts = [cuts_of(column) for column in X.T]
    bins = np.transpose(
        [(c[:, None] > k).sum(axis=1) for c, k in zip(X.T, cuts, strict=True)]
    )
    bins = np.where(np.isnan(X), np.nan, bins)
    booster = HistGradientBoostingClassifier(max_iter=10).fit(bins[:500], y[:500])
    scores = StoredTrees.of_booster(booster, 10).on_values(cuts, first=0)(X, 0)
    assert np.ptp(scores - booster.decision_function(bins)) < 1e-12


def checkers(seed, n):
    X = np.random.default_rng(seed).random((n, 3))
    return X, ((X[:, 0] * 7).astype(int) + (X[:, 1] * 5).astype(int)) % 3 == 0


@pytest.mark.slow
def test_a_large_table_keeps_smooth_members_for_a_smooth_truth(large):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 30))
    smooth = AutoAUC().fit(X, X.sum(axis=1) + rng.normal(size=4000) > 0)
    assert smooth.members_ == ["histogram", "additive", "linear"]
    assert smooth.held_out_auc_ > 0.98


@pytest.mark.slow
def test_the_booster_goes_on_to_rows_past_max_samples(large):
    (X, y), new = checkers(0, 6000), checkers(1, 4000)
    y ^= np.random.default_rng(2).random(6000) < 0.15
    model = AutoAUC(members=["histogram"], max_samples=1100).fit(X, y)
    assert (model.n_samples_fit_, model.n_samples_boosted_) == (1100, 5500)
    alone = AutoAUC(members=["histogram"]).fit(X[:1100], y[:1100])
    assert alone.n_samples_boosted_ == 1100
    assert 1 - model.score(*new) < (1 - alone.score(*new)) / 2
    # Zero stays halfway between the classes, on rows that the booster never saw.
    # A weak fold sets the scale, so the unit is the gap between the classes' means.
    X_new, truth = checkers(1, 40_000)
    noisy = truth ^ (np.random.default_rng(3).random(40_000) < 0.15)
    offsets = []
    for seed in range(4):
        scores = model.set_params(random_state=seed).fit(X, y).decision_function(X_new)
        high, low = scores[noisy].mean(), scores[~noisy].mean()
        offsets.append((high + low) / 2 / (high - low))
    assert np.mean(offsets) == pytest.approx(0, abs=0.045)


def test_those_rows_do_not_flatter_the_held_out_auc(large):
    X, y = checkers(0, 6000)[0], np.random.default_rng(1).integers(2, size=6000)
    model = AutoAUC(members=["histogram"], max_samples=1100).fit(X, y)
    assert model.n_samples_boosted_ == 5500
    assert model.held_out_auc_ == pytest.approx(0.5, abs=0.025)


def test_rows_outside_the_sample_are_not_held_out_if_their_group_is_in_it():
    rng = np.random.default_rng(0)
    who = rng.integers(150, size=4000)
    X = rng.normal(size=(150, 4))[who] + 0.01 * rng.normal(size=(4000, 4))
    y = rng.integers(2, size=150)[who]
    model = AutoAUC(members=["forest"], max_samples=1000).fit(X, y, groups=who)
    assert model.held_out_auc_ < 0.65


def test_a_weight_common_to_a_class_does_not_make_the_booster_overfit():
    X, y = checkers(0, 1500)
    plain, heavy = (
        AutoAUC(members=["histogram"], cv=None).fit(X, y, weights).decision_function(X)
        for weights in (1 + 1.0 * y, 1 + 4.0 * y)
    )
    assert np.corrcoef(plain, heavy)[0, 1] > 0.98


def test_two_folds_are_said_to_understate_the_model():
    X, y = checkers(0, 300)
    bases = [
        AutoAUC(members=["linear"], cv=k).fit(X, y).held_out_basis_ for k in (2, 4)
    ]
    assert ["half of the rows" in basis for basis in bases] == [True, False]
