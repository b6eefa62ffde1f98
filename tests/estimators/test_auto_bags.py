import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from tables import make_table

from sklearn_wauc import (
    AutoAUC,
    AutoBagAUC,
    AutoSetAUC,
    CalibratedRanker,
    MultiInstanceAUC,
    encode_bags,
)
from sklearn_wauc._auto import bags as bag_steps
from sklearn_wauc.datasets import make_bags, make_gaussian_ranking
from sklearn_wauc.inspection import contributions
from sklearn_wauc.metrics import bag_auc_score, bag_scores
from sklearn_wauc.model_selection import BagKFold
from sklearn_wauc.persistence import load_model, save_model
from sklearn_wauc.plotting import WeakRocDisplay

QUICK = ["linear", "additive"]


def one_row_decides(seed):
    source = make_gaussian_ranking(4000, 20, auc=0.995, random_state=0)
    return make_bags(*source, n_bags=150, witness_share=0, random_state=seed)


def all_rows_decide(seed, n_bags=300):
    rng, ids = np.random.default_rng(seed), np.arange(n_bags).repeat(6)
    X = rng.normal(size=(len(ids), 3))
    return X, encode_bags(np.bincount(ids, X[:, 0])[ids] > 0, ids)


def spread_decides(seed):
    """No row tells the label, but the distance between a bag's two rows does."""
    rng, ids = np.random.default_rng(seed), np.arange(300).repeat(2)
    X = rng.normal(size=(300, 1))[ids] + 0 * ids[:, None]
    X[::2] = np.where(np.arange(300)[:, None] % 2, rng.normal(size=(300, 1)), X[::2])
    return X, encode_bags(ids % 2 > 0, ids)


def raw_bags(seed):
    table, truth = make_table(450, seed)
    ids = np.random.default_rng(seed).permutation(450) // 3
    y = pd.DataFrame({"label": np.bincount(ids, truth > 0)[ids] > 0, "bag": ids})
    return table, y.assign(bag=[f"{seed}-{k}" for k in ids]), truth


def test_single_rows_are_found_better_than_by_copying_labels():
    X, y, _ = one_row_decides(0)
    new, new_y, truth = one_row_decides(1)
    model = AutoBagAUC(members=QUICK).fit(X, y)
    copied = AutoAUC(members=QUICK).fit(X, y[:, 0], groups=y[:, 1])
    assert (model.pooling_, model.n_rounds_) == ("max", 1)
    ours, theirs = (
        roc_auc_score(truth, m.decision_function(new)) for m in (model, copied)
    )
    assert 1 - ours < (1 - theirs) / 2
    deciding = model.deciding_rows(new, new_y)
    assert np.mean(truth[deciding] == new_y[deciding, 0]) > 0.85


def test_a_label_of_all_rows_is_pooled_by_the_mean():
    model = AutoBagAUC(members=QUICK).fit(*all_rows_decide(0))
    assert (model.pooling_, model.n_rounds_) == ("mean", 0)
    assert model.bag_weights_[model.bag_members_.index("max")] < 0.1
    assert model.held_out_auc_ > 0.98


def test_a_member_sees_the_summary():
    (X, y), (new, new_y) = spread_decides(0), spread_decides(1)
    new_y[:, 1] += 1000
    assert AutoBagAUC(members=QUICK).fit(X, y).score(new, new_y) > 0.9
    pooled = AutoBagAUC(members=QUICK, pooling="mean").fit(X, y)
    assert pooled.score(new, new_y) < 0.65
    assert_allclose(
        pooled.bag_decision_function(new, new_y),
        bag_scores(pooled.decision_function(new), new_y, pooling="mean"),
    )


def test_held_out_auc_is_honest_when_a_bags_rows_are_alike():
    aucs = []
    for seed in range(4):
        rng, ids = np.random.default_rng(seed), np.arange(200).repeat(4)
        X = rng.normal(size=(200, 4))[ids] + 0.01 * rng.normal(size=(800, 4))
        y = encode_bags(rng.choice([-1, 1], 200)[ids], ids)
        aucs.append(AutoBagAUC(members=["forest"]).fit(X, y).held_out_auc_)
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.06)


def test_a_bags_score_depends_only_on_its_rows(monkeypatch, tmp_path):
    (table, y, _), (new, new_y, _) = raw_bags(0), raw_bags(1)
    model, ids = AutoBagAUC(cv=2).fit(table, y, time=False), new_y["bag"]
    scores = model.bag_decision_function(new, ids)
    labels = new_y.groupby("bag", sort=False)["label"].first()
    assert model.score(new, new_y) == pytest.approx(roc_auc_score(labels, scores))
    assert model.score(new, new_y) > 0.7
    assert np.mean(model.bag_predict(new, ids) == labels) > 0.65
    labels = y.groupby("bag", sort=False)["label"].first()
    expected = roc_auc_score(labels, model.held_out_bag_scores_)
    assert model.held_out_auc_ == pytest.approx(expected)
    for k, bag in enumerate(ids.unique()[:3]):
        rows = new[ids == bag][::-1]
        assert_allclose(
            model.bag_decision_function(rows, [0] * 3), scores[k], atol=1e-6
        )
    save_model(model, tmp_path / "model")
    monkeypatch.setattr(bag_steps, "ROWS_AT_ONCE", 100)
    loaded = load_model(tmp_path / "model")
    assert_allclose(loaded.bag_decision_function(new, ids), scores, atol=1e-6)


def test_neither_the_order_nor_a_weight_for_each_class_matters():
    X, y = all_rows_decide(0, 60)
    rng, model = np.random.default_rng(0), AutoBagAUC(members=[*QUICK, "kernel"], cv=2)
    is_kept = rng.random(len(y)) < 0.7
    weights = is_kept * np.where(y[:, 0] > 0, 4, 1)
    expected = model.fit(X, y, weights).bag_decision_function(X, y)
    rows = rng.permutation(np.flatnonzero(is_kept))
    found = model.fit(X[rows], y[rows]).bag_decision_function(X, y)
    assert_allclose(found, expected, atol=1e-5)


def test_groups_that_chain_all_bags_are_named():
    X, y = all_rows_decide(0, 60)
    with pytest.warns(UserWarning, match="Give finer groups"):
        AutoBagAUC(members=QUICK).fit(X, y, groups=np.arange(len(y)) % 5)


def test_unlabeled_bags_groups_and_a_sample():
    X, y = all_rows_decide(0)
    y[y[:, 1] % 3 == 0, 0] = 0
    model = AutoBagAUC(members=QUICK, max_samples=900).fit(X, y, groups=y[:, 1] // 5)
    assert model.n_samples_fit_ == 900
    assert np.isfinite(model.held_out_bag_scores_).all()
    assert model.held_out_auc_ > 0.95


def test_scikit_learns_tools_and_ours():
    (X, y), (new, new_y) = spread_decides(0), spread_decides(1)
    new_y[:, 1] += 1000
    model = AutoBagAUC(members=QUICK, cv=BagKFold(2))
    grid = {"pooling": ["max", "auto"]}
    search = GridSearchCV(model, grid, cv=BagKFold(2)).fit(X, y)
    assert search.best_params_ == {"pooling": "auto"}
    shown = WeakRocDisplay.from_estimator(search, new, new_y).auc.estimate
    assert shown == pytest.approx(search.score(new, new_y))
    effects = contributions(search.best_estimator_, new[:3], background=X[:20])
    gaps = search.decision_function(new[:3]) - search.decision_function(X[:20]).mean()
    assert_allclose(effects.sum(axis=1), gaps)
    calibrated = CalibratedRanker(make_pipeline(model), cv=2).fit(X, y)
    chances = calibrated.bag_predict_proba(new, new_y)[:, 1]
    assert chances.mean() == pytest.approx(0.5, abs=0.07)
    assert calibrated.score(new, new_y) == pytest.approx(shown)
    assert bag_auc_score(new_y, chances.repeat(2)) == pytest.approx(shown)
    assert_array_equal(calibrated.bag_predict(new, new_y) > 0, chances > 0.5)
    with pytest.raises(ValueError, match="Use bag_predict_proba"):
        calibrated.predict_proba(new)


@pytest.mark.parametrize("cls", [AutoAUC, AutoSetAUC, MultiInstanceAUC])
def test_errors_lead_here(cls):
    table, y, _ = raw_bags(0)
    with pytest.raises(ValueError, match="[Uu]se AutoBagAUC"):
        cls().fit(table, y)
