"""Novelty beside a handful of known positives, and finds of several kinds."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from sklearn_wauc import WSAUC, AutoAUC, OneVsRestAUC
from sklearn_wauc._auto import are_finds
from sklearn_wauc._labels import read_outcomes
from sklearn_wauc._members.novelty import _distances
from sklearn_wauc.inspection import rank_intervals
from sklearn_wauc.persistence import load_model, save_model


def outliers(seed):
    """The first 40 rows lie far out, each in a direction of its own."""
    X = np.random.default_rng(seed).normal(size=(800, 8))
    X[:40] *= 2.5
    return X, np.arange(800) < 40


def test_two_positives_vouch_for_novelty():
    (X, _), (test, truth) = outliers(0), outliers(1)
    y = (np.arange(800) < 2).astype(int)
    model = AutoAUC().fit(X, y)
    others = AutoAUC(members=model.members_[:-1]).fit(X, y)
    assert model.members_[-1] == "novelty"
    assert model.score(test, truth) > max(others.score(test, truth) + 0.05, 0.85)


def test_positives_in_the_thick_of_it_speak_against_novelty():
    X, _ = outliers(0)
    y = np.isin(np.arange(800), np.linalg.norm(X, axis=1).argsort()[:3]).astype(int)
    assert AutoAUC().fit(X, y).weights_[-1] == 0


def test_distances_equal_a_slow_version():
    rows, landmarks = np.random.default_rng(0).normal(size=(2, 45, 4))
    expected = [sorted(np.linalg.norm(landmarks - row, axis=1))[3] for row in rows]
    assert_allclose(_distances(rows, landmarks), expected)


def test_a_figure_that_says_nothing_is_not_given():
    X = np.random.default_rng(0).normal(size=(500, 4))
    model = AutoAUC().fit(X, (np.arange(500) < 2).astype(int))
    assert np.isnan(model.held_out_auc_)
    assert model.held_out_interval_[1] == 1
    assert "too few labels to tell" in model.held_out_basis_


def test_no_labels_point_to_novelty():
    X, truth = outliers(0)
    for y in None, np.zeros(800, int):
        with pytest.raises(ValueError, match="novelty.*plan_review"):
            AutoAUC().fit(X, y)
    model = AutoAUC(members=["novelty"]).fit(X)
    assert roc_auc_score(truth, model.decision_function(X)) > 0.9
    assert np.isnan(model.held_out_auc_)


def presence(rng, places):
    """Kinds a to c like warmth and d to f cold. Nobody minds the road."""
    slopes = np.array([2, 2, 2, -2, -2, -2])
    return np.outer(places["warmth"], slopes) + rng.logistic(size=(len(places), 6)) > 0


def records():
    """People look only near roads, and seldom note kind c."""
    rng = np.random.default_rng(0)
    places = pd.DataFrame(
        rng.normal(size=(2500, 3)), columns=["warmth", "road", "soil"]
    )
    visited = places[1000:][places["road"][1000:] > 0.5]
    chances = np.array([0.7, 0.7, 0.04, 0.7, 0.7, 0.7])
    rows, kinds = np.nonzero(
        presence(rng, visited) & (rng.random((len(visited), 6)) < chances)
    )
    X = pd.concat([visited.iloc[rows], places[:1000]], ignore_index=True)
    return (
        X,
        [*np.array([*"abcdef"])[kinds], *[None] * 1000],
        places,
        presence(rng, places),
    )


def test_finds_are_compared_with_where_people_looked(tmp_path):
    X, y, places, truth = records()
    model = OneVsRestAUC().fit(X.assign(record_id=np.arange(len(X))), y)
    assert model.finds_
    scores = model.decision_function(places)
    aucs = [roc_auc_score(t, s) for t, s in zip(truth.T, scores.T, strict=True)]
    assert min(aucs) > 0.75
    assert model.held_out_auc_ < np.mean(aucs) + 0.02
    # The stored fits give the scores that fitting worked out for all outcomes at once.
    own = model.decision_function(X)
    assert np.corrcoef(own[:, 0], model.held_out_scores_[:, 0])[0, 1] > 0.9
    assert abs(np.mean(own - model.held_out_scores_)) < 0.1
    save_model(model, tmp_path / "m")
    assert_allclose(load_model(tmp_path / "m").decision_function(places), scores)


def test_coarse_rows_of_classes_are_no_finds():
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(400, 2))
    assert not OneVsRestAUC().fit(X, (X[:, 0] + rng.integers(2, size=400)) % 3).finds_


@pytest.mark.parametrize("model", [WSAUC(), AutoAUC(members=["linear"])], ids=str)
def test_rank_intervals_narrow_with_more_labels(model):
    X = np.random.default_rng(0).normal(size=(600, 6))
    positives = np.flatnonzero(X[:, 0] > 0.8)
    few, many = (
        rank_intervals(
            model, X, np.isin(np.arange(600), positives[:count]) * 1, n_resamples=8
        )
        for count in (8, 120)
    )
    assert np.mean(many.high - many.low) < 0.6 * np.mean(few.high - few.low)
    assert many.chance_in_top(60)[X[:, 0].argmax()] == 1
    assert many.chance_in_top(60).sum() == pytest.approx(60)


def test_rows_that_are_equal_by_chance_are_no_finds():
    rng = np.random.default_rng(1)
    X, y = rng.integers(10, size=(600, 3)), rng.integers(5, size=600)
    assert not are_finds(X, read_outcomes(y))


def test_verdicts_on_the_top_alone_give_no_figure():
    X = np.random.default_rng(0).normal(size=(500, 5))
    is_checked, y = np.linalg.norm(X, axis=1) > 3, np.where(np.arange(500) % 5, -1, 1)
    assert np.isnan(AutoAUC().fit(X, y * is_checked, reviewed=is_checked).held_out_auc_)
    with pytest.raises(ValueError, match="found no positive"):
        AutoAUC().fit(X, -1 * is_checked, reviewed=is_checked)


def test_tied_rows_have_like_chances():
    X, y = np.arange(600)[:, None] % 2, (np.arange(600) % 10 == 1) * 1
    chances = rank_intervals(WSAUC(), X, y, n_resamples=5).chance_in_top(30)
    assert chances[300:].sum() == pytest.approx(15, abs=5)
