"""Several outcomes at once."""

import numpy as np
import pandas as pd
import pytest
from marks import on_noise
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold

from sklearn_wauc import WSAUC, AutoAUC, OneVsRestAUC
from sklearn_wauc.inspection import contributions

NAMES = np.array(["card", "loan", "none"], dtype=object)


def make_cases(n=300, seed=0):
    rng = np.random.default_rng(seed)
    kinds = rng.integers(3, size=n)
    table = pd.DataFrame(rng.normal(size=(n, 3)) + 2 * np.eye(3)[kinds])
    return table.set_axis(list("abc"), axis=1), NAMES[kinds]


X, TRUTH = make_cases()
Y = np.where(np.arange(len(X)) % 3, None, TRUTH)
NEW, NEW_TRUTH = make_cases(600, seed=1)


def macro_auc(scores, names=NAMES):
    pairs = zip(names, scores.T, strict=True)
    return np.mean([roc_auc_score(name == NEW_TRUTH, column) for name, column in pairs])


@pytest.fixture(scope="module")
def model():
    return OneVsRestAUC().fit(X, Y)


def test_classes_with_gaps_get_a_column_and_a_figure_each(model):
    scores = model.decision_function(NEW)
    assert_array_equal(model.classes_, NAMES)
    assert model.score(NEW, NEW_TRUTH) == pytest.approx(macro_auc(scores))
    assert macro_auc(scores) > 0.93
    assert np.mean(model.predict(NEW) == NEW_TRUTH) > 0.8
    for k, name in enumerate(NAMES):
        held_out = roc_auc_score(name == TRUTH[::3], model.held_out_scores_[::3, k])
        assert model.held_out_aucs_[k] == pytest.approx(held_out)
    assert all(ranker.encoder_ is model.encoder_ for ranker in model.estimators_)


@pytest.mark.parametrize("gap", [np.nan, "", pd.NA])
def test_any_gap_is_unlabeled(model, gap):
    y = pd.Series([gap if name is None else name for name in Y])
    assert model.score(X, y) == model.score(X[::3], TRUTH[::3])


@on_noise
def test_the_shared_forest_leaks_no_label_into_the_held_out_figures():
    noise = np.random.default_rng(0).permutation(TRUTH)
    assert OneVsRestAUC().fit(X, noise).held_out_auc_ < 0.56


def test_classes_share_a_forest_unless_the_members_are_given(model):
    assert model.estimators_[0].members_[:2] == ["forest", "kernel"]
    forests = [ranker._blend_.parts[0].fit.trees for ranker in model.estimators_]
    assert_array_equal(forests[0].columns, forests[1].columns)
    given = OneVsRestAUC(AutoAUC(members=["linear"])).fit(X, Y)
    assert given.estimators_[0].members_ == ["linear"]


def test_a_matrix_may_have_positives_only_and_is_matched_by_name():
    truth = pd.DataFrame({name: 2 * (name == TRUTH) - 1 for name in NAMES})
    y = truth.assign(card=(truth["card"] > 0) * (X.index % 2), loan=truth["loan"][:90])
    model = OneVsRestAUC().fit(X, y)
    assert macro_auc(model.decision_function(NEW)) > 0.92
    assert model.score(X, truth) == model.score(X, truth[NAMES[::-1]])
    assert "known positives" in model.estimators_[0].held_out_basis_
    with pytest.raises(ValueError, match="same columns"):
        model.score(X, truth[["card", "loan"]])


def test_rare_and_empty_outcomes_are_named():
    quick = OneVsRestAUC(AutoAUC(members=["linear"]))
    with pytest.warns(UserWarning, match=r"Too rare.*\['cheque'\]"):
        quick.fit(X, np.r_[["cheque"], Y[1:]])
    y = pd.DataFrame({"card": TRUTH == "card", "never": False})
    with pytest.warns(UserWarning, match=r"no positives.*\['never'\]"):
        assert not quick.fit(X, y).decision_function(NEW)[:, 1].any()
    quick.fit(X, np.arange(len(X)) % 3 - 1)
    with pytest.raises(ValueError, match="fitted on"):
        quick.score(X, TRUTH)


@pytest.mark.parametrize("ranker", [WSAUC(), LogisticRegression()])
def test_any_ranker_or_classifier_will_do(ranker):
    assert OneVsRestAUC(ranker).fit(X, Y).score(NEW, NEW_TRUTH) > 0.94


def test_it_can_be_searched():
    grid = {"estimator__alpha": [0.1, 10.0]}
    search = GridSearchCV(OneVsRestAUC(WSAUC()), grid, cv=KFold(2)).fit(X, Y)
    assert search.best_score_ > 0.9


def test_rules_may_vote_for_classes_with_no_label_at_all():
    votes = {
        f"rule {name}": np.where(X[column] > 1.5, name, None)
        for column, name in zip("abc", NAMES, strict=True)
    }
    model = OneVsRestAUC(AutoAUC(rules=list(votes)))
    table = X.assign(**votes)
    assert model.fit(table, [None] * len(X)).score(NEW, NEW_TRUTH) > 0.93
    assert np.isnan(model.held_out_auc_)
    with_votes = model.decision_function(table)
    assert not np.allclose(with_votes, model.decision_function(X))
    assert_allclose(with_votes[:3], model.decision_function(table[:3]), atol=1e-6)


def test_columns_that_are_named_by_numbers_keep_those_names():
    numbers = pd.Series(NAMES.searchsorted(TRUTH) + 1)
    model = OneVsRestAUC(WSAUC()).fit(X, pd.get_dummies(numbers)[[3, 1, 2]])
    assert model.classes_.tolist() == [3, 1, 2]
    assert model.score(X, numbers) == model.score(X, pd.get_dummies(numbers)) > 0.9
    with pytest.raises(ValueError, match="one score for each row"):
        contributions(model, X[:2], background=X)


def test_a_vote_that_is_no_class_is_no_vote_or_is_named():
    model = OneVsRestAUC(AutoAUC(rules=["rule"], members=["linear"]))
    model.fit(X.assign(rule=np.where(X["a"] > 1.5, "card", "0")), Y)
    assert_array_equal(model.classes_, NAMES)
    with pytest.warns(UserWarning, match=r"vote for \['crad'\]"):
        model.fit(X.assign(rule=np.where(X["a"] > 1.5, "crad", "")), Y)
    assert np.isnan(model.held_out_aucs_).tolist() == [False, True, False, False]
    with pytest.raises(ValueError, match="fewer than two classes"):
        model.fit(X.assign(rule=np.where(X["a"] > 1.5, "card", "")))
