"""Held-out rows, decisions, and what scikit-learn's documentation promises."""

from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest
from joblib import cpu_count, parallel_config
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.calibration import calibration_curve
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_score,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_info

import sklearn_wauc as wauc
from sklearn_wauc import SAMULT, WSAUC, CalibratedRanker
from sklearn_wauc._core.data import run_tasks, thread_count
from sklearn_wauc.datasets import (
    flip_labels,
    hide_labels,
    make_bags,
    make_gaussian_ranking,
)
from sklearn_wauc.metrics import make_auc_scorer, weak_auc_score
from sklearn_wauc.model_selection import BagKFold, SetKFold, cross_val_decision
from sklearn_wauc.persistence import _archive, load_model, save_model

X, Y = make_gaussian_ranking(1500, 5, auc=0.95, positive_share=0.3, random_state=0)
RNG = np.random.default_rng(0)
COPIES = RNG.permutation(np.arange(300).repeat(4))
NOISE, COINS = RNG.normal(size=(300, 5))[COPIES], RNG.choice([-1, 1], 300)[COPIES]


@pytest.mark.parametrize("convert", [np.asarray, pd.DataFrame])
def test_copies_stay_in_one_fold(convert):
    memory, rows = KNeighborsClassifier(1), convert(NOISE)
    assert roc_auc_score(COINS, cross_val_decision(memory, rows, COINS)) < 0.6
    assert cross_val_score(memory, rows, COINS, cv=SetKFold()).mean() < 0.6
    assert CalibratedRanker(memory).fit(rows, COINS).predict_proba(rows).max() < 0.65


def test_groups_stay_in_one_fold():
    near = NOISE + 1e-4 * np.random.default_rng(1).normal(size=NOISE.shape)
    model = CalibratedRanker(KNeighborsClassifier(1))
    assert model.fit(near, COINS).predict_proba(near).max() > 0.9
    assert model.fit(near, COINS, groups=COPIES).predict_proba(near).max() < 0.65


@pytest.mark.parametrize(
    "cv", [TimeSeriesSplit(3), ShuffleSplit(8, test_size=0.3, random_state=0)]
)
def test_any_splitter_calibrates(cv):
    new, truth = make_gaussian_ranking(
        20_000, 5, auc=0.95, positive_share=0.3, random_state=1
    )
    found, expected = (
        CalibratedRanker(cv=folds).fit(X, Y).predict_proba(new)[:, 1]
        for folds in (cv, 5)
    )
    assert np.abs(found - expected).mean() < 0.02
    shares, promised = calibration_curve(truth, found, n_bins=10, strategy="quantile")
    assert np.abs(shares - promised).mean() < 0.02


@pytest.mark.parametrize("cls", [WSAUC, wauc.PartialAUC, wauc.SOLA, CalibratedRanker])
def test_a_fold_without_a_fitted_class_has_no_score(cls):
    y = hide_labels(Y, keep=(0.1, 0.03), random_state=0)
    model = cls().fit(X, y)
    for rows in np.flatnonzero(y <= 0), np.flatnonzero(y >= 0)[:200]:
        for score in cls.score, make_auc_scorer():
            with pytest.warns(UndefinedMetricWarning):
                assert np.isnan(score(model, X[rows], y[rows]))
    assert make_auc_scorer()(model, X, (Y > 0) * 1) > 0.9


def test_bags_get_labels_and_probabilities():
    rows, y, _ = make_bags(X, Y, n_bags=200, bag_size=8, random_state=0)
    truth = y[np.sort(np.unique(y[:, 1], return_index=True)[1]), 0]
    for model in wauc.MultiInstanceAUC(), CalibratedRanker():
        assert np.mean(model.fit(rows, y).bag_predict(rows, y) == truth) > 0.7
    chances = model.bag_predict_proba(rows, y)[:, 1]
    assert chances.mean() == pytest.approx(np.mean(truth > 0), abs=0.05)
    assert model.score(rows, y) == pytest.approx(roc_auc_score(truth, chances))


@pytest.mark.parametrize("keep", [1, (0.3, 0), (0.3, 0.03)])
def test_budget_is_met(keep):
    y = hide_labels(Y, keep=keep, random_state=0)
    prior = None if keep == 1 else 0.23
    model = CalibratedRanker(rule="budget", target=200, unlabeled_prior=prior)
    assert np.sum(model.fit(X, y).decision_function(X) > 0) == 200


def test_a_budget_that_ties_prevent_is_told():
    with pytest.warns(UserWarning, match="tied scores"):
        CalibratedRanker(rule="budget", target=200).fit(X[:, :1] > 0, Y)


def test_suspicion_finds_wrong_ones_among_0_and_1():
    y = flip_labels(Y, rate=0.15, random_state=0)
    fits = (WSAUC().fit(X, labels) for labels in (y, (y > 0) * 1))
    signed, binary = (roc_auc_score(y != Y, model.suspicion_) for model in fits)
    assert binary > signed - 0.02


def test_requests_are_saved_and_respected(tmp_path):
    weights = np.where(X[:, 0] * Y > 0, 1.0, 9.0)
    plain, weighted = (SAMULT().fit(X, Y, given).coef_ for given in (None, weights))
    with config_context(enable_metadata_routing=True):
        for request, name, expected in [
            (False, "sample_weight", plain),
            (True, "sample_weight", weighted),
            ("cost", "cost", weighted),
        ]:
            inner = SAMULT().set_fit_request(sample_weight=request)
            inner.set_score_request(sample_weight=False)
            model = CalibratedRanker(inner).set_score_request(sample_weight=False)
            search = GridSearchCV(model, {"cv": [2]}, cv=2)
            fitted = (search if request else model).fit(X, Y, **{name: weights})
            assert_allclose(
                getattr(fitted, "best_estimator_", model).estimator_.coef_, expected
            )
        save_model(inner.fit(X, Y), tmp_path / "model")
        loaded = load_model(tmp_path / "model").get_metadata_routing()
        assert loaded.fit.requests == {"sample_weight": "cost"}
        scores = cross_val_score(
            SAMULT(),
            X,
            Y,
            cv=BagKFold(2),
            params={"groups": 3 * Y + np.arange(1500) % 3},
        )
        assert scores.min() > 0.9


def test_scorer_joins_others_on_a_model_with_only_probabilities():
    found = cross_validate(
        GaussianNB(), X, Y, scoring={"ours": make_auc_scorer(), "theirs": "roc_auc"}
    )
    assert_allclose(found["test_ours"], found["test_theirs"])


def test_workers_obey_the_thread_limit_and_n_jobs_counts_local_cores():
    def limits(_):
        return {pool["num_threads"] for pool in threadpool_info()}

    assert run_tasks(limits, [0, 1], 2, set.union) == {1}
    with parallel_config("sequential"):
        assert [thread_count(3), thread_count(-1)] == [3, cpu_count()]


def test_metrics_take_tensors():
    torch = pytest.importorskip("torch")
    scores = torch.tensor(X[:, 0], requires_grad=True).bfloat16()
    expected = roc_auc_score(Y, scores.detach().float())
    assert weak_auc_score(torch.tensor(Y).bfloat16(), scores) == pytest.approx(expected)


def test_missing_package_and_huge_contents_are_not_called_damage(tmp_path, monkeypatch):
    path = tmp_path / "model"
    save_model(SAMULT().fit(X, Y), path)
    with pytest.raises(ValueError, match="would expand.*max_bytes"):
        load_model(path, max_bytes=100)
    with monkeypatch.context() as patch:
        patch.setattr(_archive._skops(), "loads", lambda *_, **__: __import__("absent"))
        with pytest.raises(ImportError, match="missing.*absent"):
            load_model(path)
    with ZipFile(path, "a", ZIP_DEFLATED, compresslevel=9) as archive:
        archive.writestr("large.json", bytes(30 * 10**6))
    with pytest.raises(ValueError, match="would expand to over 256 MB"):
        load_model(path)
