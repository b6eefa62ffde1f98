import pickle

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import make_problem
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_circles
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, normalize
from tables import make_table

from sklearn_wauc import SAMULT, WSAUC, AutoAUC, BoostedAUC, CalibratedRanker
from sklearn_wauc.datasets import flip_labels, hide_labels, make_gaussian_ranking
from sklearn_wauc.model_selection import cross_val_decision
from sklearn_wauc.persistence import load_model, save_model

QUICK = ["linear", "additive"]


@pytest.mark.parametrize("keep", [1, (0.4, 0), 0.3], ids=["clean", "PU", "semi"])
def test_raw_table(keep):
    (table, truth), test = make_table(500), make_table(500, seed=1)
    model = AutoAUC().fit(table, hide_labels(truth, keep=keep, random_state=0))
    assert model.score(*test) > 0.83
    assert "ngrams" in model.members_
    assert model.weights_.sum() == pytest.approx(1)
    assert model.encoder_.kinds_["claim_id"] == "identifier"


@pytest.mark.parametrize("member", ["additive", "kernel", "forest", "boosted"])
def test_curved_members_learn_a_ring_and_get_the_weight(member):
    X, y = make_circles(600, noise=0.1, factor=0.5, random_state=0)
    model = AutoAUC(members=["linear", member]).fit(X[:300], y[:300])
    assert model.score(X[300:], y[300:]) > 0.98
    assert model.weights_[1] > 0.85


@pytest.mark.parametrize("by", ["copies", "groups"])
@pytest.mark.parametrize("cls", [AutoAUC, BoostedAUC])
def test_held_out_auc_is_honest_on_repeated_noise(cls, by):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1500, 5)).repeat(3, 0), rng.choice([-1, 1], 1500).repeat(3)
    groups = None
    if by == "groups":
        X, groups = X + 1e-3 * rng.normal(size=X.shape), np.arange(4500) // 3
    assert cls().fit(X, y, groups=groups).held_out_auc_ == pytest.approx(0.5, abs=0.05)


def test_a_coarse_table_is_not_taken_for_copies():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (2000, 2))
    y = rng.random(2000) < 0.2 + 0.6 * (X[:, 0] ^ X[:, 1])
    model = AutoAUC().fit(X, y)
    assert min(model.held_out_auc_, model.score(X, y)) > 0.75


@pytest.mark.slow
def test_five_positives_are_enough():
    aucs = []
    for seed in range(4):
        X, truth = make_gaussian_ranking(400, auc=0.99, random_state=seed)
        y = np.isin(np.arange(400), np.flatnonzero(truth > 0)[:5]) * 1
        aucs.append(AutoAUC().fit(X, y).score(X[y == 0], truth[y == 0]))
    assert np.mean(aucs) > 0.8


def test_threads_and_frames_change_nothing(tmp_path, capsys):
    table, y = make_table(150)
    model = AutoAUC(n_jobs=1, verbose=1).fit(table, y)
    assert "fitted forest" in capsys.readouterr().out
    expected, frame = model.decision_function(table), pl.from_pandas(table)
    assert_array_equal(
        AutoAUC(n_jobs=3).fit(frame, y).decision_function(frame), expected
    )
    save_model(model, tmp_path / "model")
    assert_array_equal(
        load_model(tmp_path / "model").decision_function(table), expected
    )


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("cls", [AutoAUC, BoostedAUC])
def test_gaps_are_learnt_from_at_any_scale(cls, convert):
    X, y = make_problem(0, n=200, codes=(-1, 1), shift=0)
    X[y > 0, 0] = np.nan
    X = convert(X * 1e200)
    model = cls(encoder=None) if cls is AutoAUC else cls()  # or it is taken for a leak
    assert model.fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.99


def test_any_estimator_is_a_member():
    X, y = make_problem(0, n=300, shift=2)
    members = [SAMULT(), GaussianNB(), make_pipeline(KNeighborsClassifier())]
    model = AutoAUC(members=members).fit(X, y, sample_weight=np.arange(300) % 3)
    assert model.member_aucs_.min() > 0.95
    assert model.members_[1].classes_.tolist() == [0, 1]
    with pytest.raises(ValueError, match="members holds 'tree'"):
        AutoAUC(members=["tree"]).fit(X, y)


def test_own_encoder_and_scikit_learns_tools():
    table, y = make_table(200)
    encoder = make_column_transformer(
        (OneHotEncoder(), ["town"]), ("passthrough", ["amount"])
    )
    search = GridSearchCV(AutoAUC(members=QUICK), {"encoder": ["auto", encoder]}, cv=2)
    assert search.fit(table, y).cv_results_["mean_test_score"].min() > 0.7
    model = CalibratedRanker(make_pipeline(AutoAUC(members=QUICK)), cv=2).fit(table, y)
    assert model.predict_proba(table)[:, 1].mean() == pytest.approx(0.3, abs=0.08)


def test_large_sets_are_sampled_and_rare_ones_kept():
    X, truth = make_gaussian_ranking(5000, auc=0.95, random_state=0)
    y = hide_labels(truth, keep=(0.1, 0), random_state=0)
    model = AutoAUC(members=QUICK, max_samples=800).fit(X, y)
    assert model.n_samples_fit_ == 800
    assert roc_auc_score(truth, model.held_out_scores_) > 0.93


def test_a_splitter_need_not_test_every_row():
    X, y = make_problem(0, n=200, shift=2)
    model = AutoAUC(members=QUICK, cv=TimeSeriesSplit(3)).fit(X, y)
    assert_array_equal(np.isnan(model.held_out_scores_), np.arange(200) < 50)
    assert model.held_out_auc_ > 0.95


def test_suspicion_finds_flipped_labels():
    X, truth = make_gaussian_ranking(1500, auc=0.99, random_state=0)
    y = flip_labels(truth, rate=0.15, random_state=0)
    assert roc_auc_score(y != truth, AutoAUC(members=QUICK).fit(X, y).suspicion_) > 0.95


def test_wide_text_is_left_to_a_well_penalised_linear_model():
    rng = np.random.default_rng(0)
    y = rng.choice([-1, 1], 900)
    lengths = rng.lognormal(0, 1, (900, 1))
    rates = 0.004 * lengths * np.exp(np.outer(y, rng.normal(0, 0.7, 2500)))
    X = sparse.csr_array(normalize(rng.random(rates.shape) < rates) / 2)
    peer = LogisticRegression().fit(X[:300], y[:300]).decision_function(X[300:])
    for model in WSAUC(), AutoAUC():
        found = model.fit(X[:300], y[:300]).score(X[300:], y[300:])
        assert found > roc_auc_score(y[300:], peer) - 0.02
    assert WSAUC().fit(X[:300], y[:300]).alpha_ > 0.1
    assert model.members_[model.weights_.argmax()] == "ngrams"


@pytest.mark.parametrize(
    ("member", "array", "value"),
    [
        ("forest", "children", 10**6),
        ("forest", "children", 0),
        ("forest", "columns", 4),
        ("forest", "starts", 5),
        ("boosted", "columns", -7),
        (None, "children", -1),
    ],
)
def test_trees_out_of_range_are_refused(member, array, value, tmp_path):
    X, y = make_problem(0)
    model = (AutoAUC(members=[member]) if member else BoostedAUC()).fit(X, y)
    trees = (model._blend_.parts[0].fit if member else model._model_).trees
    (trees if member == "boosted" else vars(trees))[array].flat[0] = value
    with pytest.raises(ValueError, match="tree"):
        pickle.loads(pickle.dumps(model))
    with pytest.raises(ValueError, match="tree"):
        save_model(model, tmp_path / "model")


def test_a_forest_can_be_calibrated_on_three_codes():
    X, truth = make_gaussian_ranking(800, auc=0.95, positive_share=0.3, random_state=0)
    y = hide_labels(truth, keep=0.5, random_state=0)
    forest = RandomForestClassifier(20, random_state=0)
    assert roc_auc_score(truth, cross_val_decision(forest, X, y)) > 0.85
    chances = CalibratedRanker(forest).fit(X, y).predict_proba(X[y == 0])
    assert_allclose(chances.mean(axis=0), [0.7, 0.3], atol=0.06)


def test_max_fpr_favours_the_member_that_ranks_the_top():
    rng = np.random.default_rng(0)
    y = rng.choice([-1, 1], 3000)
    X = np.c_[
        rng.normal(0.5 * y),
        np.where(y > 0, rng.normal(0, 3, 3000), rng.normal(0, 0.5, 3000)),
    ]
    members = [
        make_pipeline(make_column_transformer(("passthrough", [k])), SAMULT())
        for k in (0, 1)
    ]
    X[:, 1] += 0.5 * (y > 0)
    whole, top = (
        AutoAUC(members=members, max_fpr=max_fpr).fit(X, y).weights_[1]
        for max_fpr in (1.0, 0.05)
    )
    assert top > whole + 0.05


def test_a_kernel_with_a_single_landmark_gives_numbers():
    X = np.random.default_rng(0).random((5, 1))
    model = AutoAUC(members=["kernel"], cv=2).fit(X, [0, 1, 0, 1, 0])
    assert np.isfinite(model.decision_function(X)).all()
