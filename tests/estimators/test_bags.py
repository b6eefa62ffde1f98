import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import pair_auc, pair_least_squares
from scipy import sparse
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import MultiInstanceAUC, encode_bags, stack_bags
from sklearn_wauc.datasets import make_bags, make_gaussian_ranking
from sklearn_wauc.metrics import bag_auc_score, bag_scores, make_auc_scorer
from sklearn_wauc.model_selection import BagKFold, cross_val_decision

SOURCE = make_gaussian_ranking(2000, 4, auc=0.995, random_state=0)
X, y, truth = make_bags(*SOURCE, n_bags=60, bag_size=(2, 9), random_state=0)
ORDER = np.random.default_rng(0).permutation(len(y))
X, y, truth = X[ORDER], y[ORDER], truth[ORDER]
NAMES = [f"bag {i}" for i in y[:, 1]]


def test_made_bags_are_positive_exactly_if_a_row_is():
    assert_array_equal(bag_scores(truth, y), bag_scores(y[:, 0], y[:, 1]))
    assert np.mean(bag_scores(truth, y) > 0) == 0.5


@pytest.mark.parametrize(
    "labels",
    [
        y,
        encode_bags(y[:, 0] > 0, NAMES),
        np.array([y[:, 0], NAMES], dtype=object).T,
        pd.DataFrame({"label": y[:, 0], "bag": NAMES}),
        pl.DataFrame({"label": y[:, 0], "bag": NAMES}),
    ],
)
def test_grid_search_needs_nothing_else(labels):
    pipeline = make_pipeline(StandardScaler(), MultiInstanceAUC())
    grid = {"multiinstanceauc__pooling": ["max", "mean"]}
    search = GridSearchCV(pipeline, grid, cv=BagKFold()).fit(X, labels)
    assert search.best_score_ > 0.93
    assert make_auc_scorer(bag_auc_score)(search, X, labels) > 0.93


def test_trims_within_each_bag():
    rows, labels, _ = make_bags(*SOURCE, n_bags=10, bag_size=5, random_state=1)
    coef = pair_least_squares(rows, labels[:, 0], [(1, 1, -1)], 0.1)
    for _ in range(2):
        kept = labels[:, 0] < 0
        for bag in range(10):
            in_bag = np.flatnonzero(labels[:, 1] == bag)
            kept[in_bag[np.argsort(rows[in_bag] @ coef)[2:]]] = True
        coef = pair_least_squares(rows[kept], labels[kept, 0], [(1, 1, -1)], 0.1)
    model = MultiInstanceAUC(alpha=0.1, penalty="l2", max_rounds=2).fit(rows, labels)
    assert_allclose(model.coef_[0], coef, rtol=1e-9)


def test_every_bag_weighs_the_same_unless_rows_are_pooled():
    plain = {"alpha": 0.1, "penalty": "l2", "trim_positive": 0}
    for balance, weights in (True, 1 / np.bincount(y[:, 1])[y[:, 1]]), (False, None):
        model = MultiInstanceAUC(balance_bags=balance, **plain).fit(X, y)
        assert_allclose(
            model.coef_[0], pair_least_squares(X, y[:, 0], [(1, 1, -1)], 0.1, weights)
        )


def test_weights_are_repeats_within_a_bag():
    counts = np.random.default_rng(0).integers(0, 4, len(y))
    weighted = MultiInstanceAUC().fit(X, y, counts)
    repeated = MultiInstanceAUC().fit(X.repeat(counts, 0), y.repeat(counts, 0))
    assert_allclose(weighted.coef_, repeated.coef_, rtol=1e-6)


@pytest.mark.parametrize("hidden", [(-1,), (1,), (-1, 1)])
def test_unlabeled_bags(hidden):
    weak = y.copy()
    weak[(y[:, 1] % 2 == 0) | (len(hidden) == 1) & (y[:, 0] == hidden[0]), 0] = 0
    scores = MultiInstanceAUC().fit(X, weak).decision_function(X)
    assert bag_auc_score(y, scores) > 0.85


@pytest.mark.parametrize(("pooling", "pool"), [("max", np.max), ("mean", np.mean)])
def test_bag_auc_equals_a_loop(pooling, pool):
    rng = np.random.default_rng(0)
    scores, counts = rng.normal(size=len(y)), rng.integers(0, 3, len(y))
    s, labels = scores.repeat(counts), y.repeat(counts, 0)
    high, low = (
        [pool(s[labels[:, 1] == b]) for b in set(labels[labels[:, 0] == c, 1])]
        for c in (1, -1)
    )
    expected = pytest.approx(pair_auc(high, low))
    assert bag_auc_score(labels, s, pooling=pooling) == expected
    assert bag_auc_score(y, scores, pooling=pooling, sample_weight=counts) == expected


def test_deciding_rows_are_the_witnesses():
    model = MultiInstanceAUC().fit(X, y)
    rows = model.deciding_rows(X, NAMES)
    assert_array_equal(np.array(NAMES)[rows], list(dict.fromkeys(NAMES)))
    assert_allclose(
        model.decision_function(X[rows]), model.bag_decision_function(X, NAMES)
    )
    assert np.mean(truth[rows] == y[rows, 0]) > 0.95


def test_folds_hold_whole_bags_of_both_labels():
    cv = BagKFold(shuffle=True, random_state=0)
    for train, test in cv.split(X, y):
        assert not set(y[train, 1]) & set(y[test, 1])
        assert sorted(bag_scores(y[test, 0], y[test])) == [-1] * 6 + [1] * 6
    assert bag_auc_score(y, cross_val_decision(MultiInstanceAUC(), X, y, cv=cv)) > 0.93
    with pytest.raises(ValueError, match="only 30 of n_splits=31"):
        next(BagKFold(31).split(X, y))


@pytest.mark.parametrize("cv", [None, KFold(2)])
def test_split_bags_are_refused(cv):
    with pytest.raises(ValueError, match="BagKFold"):
        cross_val_score(MultiInstanceAUC(), X, y, cv=cv, error_score="raise")


def test_training_bags_and_renumbered_bags_are_scored():
    model = MultiInstanceAUC().fit(X, y)
    assert model.score(X[::-1], y[::-1]) > 0.95
    assert model.score(*make_bags(*SOURCE, random_state=5)[:2]) > 0.95


def test_text_ids_get_the_same_number_in_every_call():
    first = encode_bags([1, -1], ["a", "a much longer name"])
    assert encode_bags([1, 0], ["a", "b"])[0, 1] == first[0, 1] != first[1, 1]
    for ids in [(1, "x"), (1, "y")], [1, "1"], [0.5, 0.25]:
        assert len(set(encode_bags([1, -1], ids)[:, 1])) == 2


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_stack_bags(convert):
    rows, labels = stack_bags([convert(X[:2]), convert(X[2:5])], ["yes", "no"])
    assert_array_equal(sparse.csr_array(rows).toarray(), X[:5])
    assert labels.tolist() == [[1, 0]] * 2 + [[-1, 1]] * 3
    with pytest.raises(ValueError, match="Bag 1 has shape"):
        stack_bags([X[:2], X[:0]], [1, -1])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (np.c_[truth, y[:, 1]], "has two labels"),
        (y[:, ::-1], "swapped"),
        (pd.DataFrame({"bag": NAMES, "label": y[:, 0]}), "swapped"),
        (
            np.c_[y[:, 0], np.where(y[:, 1], y[:, 1], np.nan)],
            "bag id column contains missing",
        ),
        (np.c_[y[:, 0], NAMES], "written as text.*encode_bags"),
        (np.c_[np.ones(len(y)), y[:, 1]], "only one class"),
        (np.c_[y, y], "bags need two"),
    ],
)
def test_bad_bags(labels, message):
    with pytest.raises(ValueError, match=message):
        MultiInstanceAUC().fit(X, labels)


@pytest.mark.parametrize("ids", [None, [9, 2, 5, 1], ["d", "a", "c", "b"]])
def test_bag_results_follow_the_order_of_the_bags(ids):
    bags = [[[3.0], [0.0]], [[1.0]], [[0.0], [7.0]], [[2.0]]]
    rows, labels = stack_bags(bags, [1, -1, 1, -1], ids)
    assert bag_scores(rows.ravel(), labels).tolist() == [3, 1, 7, 2]
    model = MultiInstanceAUC().fit(rows, labels)
    assert model.deciding_rows(rows, labels).tolist() == [0, 2, 4, 5]


def test_stacking_neither_mixes_columns_nor_merges_bags():
    first = pd.DataFrame({"a": [1], "b": [100]})
    with pytest.raises(ValueError, match="'b', 'a'.*same order"):
        stack_bags([first, first[["b", "a"]]], [1, -1])
    with pytest.raises(ValueError, match="merge bags"):
        stack_bags([first] * 3, [1, 1, -1], ids=[5, 5, 6])


def test_one_hot_labels_are_not_silently_two_bags():
    with pytest.raises(ValueError, match="one-hot"):
        bag_auc_score(np.c_[truth < 0, truth > 0].astype(int), X[:, 0])


def test_groups_serve_as_bag_ids():
    expected = [test.tolist() for _, test in BagKFold(3).split(X, y)]
    assert [test.tolist() for _, test in BagKFold(3).split(X, *y.T)] == expected
    with pytest.warns(UserWarning, match="ignores groups"):
        list(BagKFold(3).split(X, y, y[:, 1] // 2))
