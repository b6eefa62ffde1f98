import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import approx_fprime, minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import average_precision_score, ndcg_score, roc_auc_score
from sklearn.model_selection import GridSearchCV

from sklearn_wauc import SFCML
from sklearn_wauc._core.recommendation import catalogue_ranks
from sklearn_wauc._core.recommendation.interactions import Catalogue, UserRisks
from sklearn_wauc.recommendation import (
    interaction_matrix,
    ranking_metrics,
    split_interactions,
)


def tastes(seed=0, n_users=150, n_items=40):
    """Four groups, each with its own items. User 0 has none and user 1 has all."""
    in_group = np.arange(n_users)[:, None] % 4 == np.arange(n_items) % 4
    X = np.random.default_rng(seed).random(in_group.shape) < np.where(
        in_group, 0.6, 0.02
    )
    X[0], X[1] = False, True
    return sparse.csr_array(X.astype(float))


@pytest.fixture(scope="module")
def model():
    return SFCML(random_state=0).fit(tastes())


def triple_loop(X, users, items, margin):
    total = 0
    for row, user in zip(X, users, strict=True):
        pairs = [
            (margin - 2 * user @ items[j] + 2 * user @ items[k]) ** 2
            for j in np.flatnonzero(row)
            for k in np.flatnonzero(row == 0)
        ]
        total += np.mean(pairs) if pairs else 0
    return total


@pytest.mark.parametrize("seed", range(3))
def test_loss_and_gradient_equal_a_triple_loop(seed):
    rng, X = np.random.default_rng(seed), tastes(seed, 6, 9)
    both, margin = rng.normal(size=(15, 3)), rng.uniform(0.5, 3)

    def slow(flat):
        return triple_loop(X.toarray(), *np.split(flat.reshape(-1, 3), [6]), margin)

    risks = UserRisks(X, both[:6], Catalogue.of(both[6:]), margin)
    assert risks.values.sum() == pytest.approx(slow(both))
    gradient = np.r_[risks.user_gradient(), risks.item_gradient()].ravel()
    assert_allclose(gradient, approx_fprime(both.ravel(), slow), atol=1e-4)


def test_a_new_user_is_placed_at_the_minimum_of_their_loss(model):
    for row in tastes(1).toarray()[2:5]:

        def loss(u, row=row):
            return triple_loop([row], [u / np.linalg.norm(u)], model.components_.T, 2)

        (found,) = model.transform([row])
        assert np.linalg.norm(found) == pytest.approx(1)
        assert loss(found) < minimize(loss, found, tol=1e-3).fun + 1e-3


def test_recommends_the_best_unseen_items_in_any_blocks(model, monkeypatch):
    monkeypatch.setattr(catalogue_ranks, "_SCORED_FLOATS", 300)
    X = tastes(1)
    scores, found = model.decision_function(X), model.recommend(X, 35)
    assert np.isfinite(scores).all()
    for row, user_scores, items in zip(X.toarray(), scores, found, strict=True):
        best = [j for j in np.argsort(-user_scores, kind="stable") if not row[j]]
        assert items.tolist() == (best + [-1] * 35)[:35]
    assert np.mean(found[2:, 0] % 4 == np.arange(2, 150) % 4) > 0.9


def test_unchosen_items_come_last_and_strangers_get_popular_ones():
    chances = np.r_[0, 0.9, np.full(20, 0.2)]
    X = np.random.default_rng(0).random((200, 22)) < chances
    (order,) = (
        SFCML(n_components=16, random_state=0).fit(X).recommend(np.zeros((1, 22)), 22)
    )
    assert (order[0], order[-1]) == (1, 0)


def test_only_the_sign_of_an_entry_matters(model):
    X = tastes().toarray()
    rows, columns = np.indices(X.shape).reshape(2, -1).repeat(2, axis=1)
    stored = sparse.coo_array((X[rows, columns] * (1 + rows), (rows, columns))).tocsr()
    again = SFCML(random_state=0).fit(stored)
    assert_array_equal(again.components_, model.components_)
    assert stored.nnz == X.size


def test_grid_search():
    search = GridSearchCV(SFCML(random_state=0), {"n_components": [1, 8]}, cv=2)
    assert search.fit(tastes()).best_params_ == {"n_components": 8}
    seen, hidden = split_interactions(tastes(), random_state=0)
    groups = np.arange(150)[:, None] % 4 == np.arange(40) % 4
    best_possible = ranking_metrics(hidden, groups, seen=seen).auc
    assert search.best_score_ == pytest.approx(best_possible, abs=0.02)


def test_early_stopping_keeps_the_best_epoch(capsys):
    train, held = split_interactions(tastes(), random_state=0)
    model = SFCML(random_state=0, verbose=1).fit(train, X_val=held)
    best = np.argmax(model.history_["validation_auc"]) + 1
    assert best < model.n_iter_ < 100
    assert "epoch 2: loss" in capsys.readouterr().out
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        short = SFCML(random_state=0, max_iter=best).fit(train, X_val=held)
    assert_array_equal(short.components_, model.components_)


def test_no_users_by_items_array():
    n, rng = 20_000, np.random.default_rng(0)
    X = interaction_matrix(*rng.integers(n, size=(2, 6 * n))).matrix
    tracemalloc.start()
    with pytest.warns(ConvergenceWarning):
        SFCML(n_components=4, max_iter=1).fit(X).recommend(X[:2000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * n / 4


def test_errors(model):
    with pytest.raises(ValueError, match="Negative.*user 1 and item 0.*remove"):
        SFCML().fit([[1, 0], [-1, 1]])
    with pytest.raises(ValueError, match="expecting 40 features"):
        model.recommend(tastes(n_items=41))
    with pytest.raises(ValueError, match="same users and items"):
        SFCML().fit(tastes(), X_val=tastes(n_users=9))
    with pytest.raises(ValueError, match="not NaN"):
        ranking_metrics([[1, 0]], [np.nan, 0])
    with pytest.raises(ValueError, match="lower min_relevant"):
        ranking_metrics([[1, 0]], [1, 0], min_relevant=2)


@pytest.mark.parametrize(("seed", "least"), [(0, 1), (1, 1), (2, 3)])
def test_metrics_equal_scikit_learns_for_each_user(seed, least):
    seen, true = split_interactions(tastes(seed, 40), test_size=0.4, random_state=0)
    scores, expected = np.random.default_rng(seed).integers(9, size=true.shape), []
    for old, new, user_scores in zip(
        seen.toarray(), true.toarray(), scores, strict=True
    ):
        new, tied = new[old == 0], user_scores[old == 0]
        if least <= new.sum() < len(new):
            untied = tied - np.arange(len(tied)) / 100
            hits = new[np.argsort(-untied)]
            expected.append(
                [
                    hits[:5].sum() / 5,
                    hits[:5].sum() / hits.sum(),
                    ndcg_score([new], [untied], k=5),
                    average_precision_score(new, untied),
                    1 / (hits.argmax() + 1),
                    roc_auc_score(new, tied),
                ]
            )
    for form in scores, lambda rows: scores[rows]:
        found = ranking_metrics(true + seen, form, seen=seen, k=5, min_relevant=least)
        assert_allclose(found, [*np.mean(expected, axis=0), len(expected)], rtol=1e-6)


def test_metrics_of_a_model(model):
    seen, true = split_interactions(tastes(1), random_state=0)
    found = ranking_metrics(true, model, seen=seen)
    assert found == ranking_metrics(true, model.decision_function(seen), seen=seen)
    assert found.auc == pytest.approx(model.score(tastes(1)))


def test_split_is_a_random_partition_of_each_user():
    X = np.tri(30, k=-1)
    train, first, second = split_interactions(X, test_size=(0.5, 0.3), random_state=0)
    assert_array_equal((train + first + second).toarray(), X)
    assert train.sum(axis=1)[1:].min() == 1
    assert np.abs(first.sum(axis=1) - X.sum(axis=1) / 2).max() <= 0.5
    held = split_interactions(np.ones((2000, 5)), random_state=0)[1]
    assert_allclose(held.mean(axis=0), 0.2, atol=0.03)


@pytest.mark.parametrize(
    "ids",
    [
        [2**60 + 1, 2**60, 7],
        ["007", "7", 7],
        [(1, "a"), (1, "b"), (2, "a")],
        pd.Series(["x", "y", "z"], dtype="category"),
    ],
)
def test_ids_there_and_back(ids):
    found = interaction_matrix(["a", "b", "a"], ids)
    rows, columns = found.matrix.nonzero()
    pairs = zip(found.users[rows], found.item_ids(columns), strict=True)
    assert set(pairs) == set(zip("aba", ids, strict=True))
    new = interaction_matrix([9, 9], [ids[1]] * 2, known_items=found.items)
    assert_array_equal(new.matrix.toarray(), found.matrix.toarray()[[1]])
    assert found.item_ids([-1]).tolist() == [None]
    with pytest.raises(ValueError, match="not in known_items: \\['new'\\]"):
        interaction_matrix([9], ["new"], known_items=found.items)
    with pytest.raises(ValueError, match="missing id, first in row 1"):
        interaction_matrix([1, None, 2], ids)


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series])
def test_ids_are_sorted_in_every_container(column):
    found = interaction_matrix(column(["b", "a", "b"]), column([7, 7, 2]))
    assert (found.users.tolist(), found.items.tolist()) == (["a", "b"], [2, 7])
    assert found.matrix.toarray().tolist() == [[0, 1], [1, 1]]
