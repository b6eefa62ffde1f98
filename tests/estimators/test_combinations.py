"""Options combine, or the error says why they cannot."""

from contextlib import nullcontext

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit

import sklearn_wauc as wauc
from sklearn_wauc import AutoAUC, AutoBagAUC, AutoSetAUC, OneVsRestAUC, distributed
from sklearn_wauc._evaluation import evaluate_new_rows
from sklearn_wauc._labels import read_labels_on_sets
from sklearn_wauc.metrics import set_auc_score
from sklearn_wauc.model_selection import evaluate_fit

QUICK = {"members": ["linear", "additive"]}


def drifting(seed, n=1600):
    """What raises the risk moves from one column to the next, eight times over."""
    rng, time = np.random.default_rng(seed), np.arange(n)
    X = rng.normal(size=(n, 8))
    risk = 3 * X[time, time * 8 // n] - 2
    return X, risk > rng.logistic(size=n), time


def in_bags(truth, size=2):
    bags = np.arange(len(truth)) // size
    return wauc.encode_bags(np.bincount(bags, truth)[bags] > 0, bags)


@pytest.mark.parametrize("kind", ["bags", "pooled bags", "sets"])
def test_time_makes_the_figure_of_bags_and_of_sets_a_forecast(kind):
    X, truth, time = drifting(0)
    model, y = {
        "bags": (AutoBagAUC(**QUICK), in_bags(truth)),
        "pooled bags": (AutoBagAUC(pooling="max", **QUICK), in_bags(truth)),
        "sets": (AutoSetAUC(**QUICK), np.where(time % 9, truth, ~truth) + 5),
    }[kind]
    shuffled = model.fit(X, y).held_out_auc_
    with (
        pytest.warns(UserWarning, match="no order") if kind == "sets" else nullcontext()
    ):
        model.fit(X, y, time=time)
    # No earlier period shows the column that matters next.
    assert model.held_out_auc_ == pytest.approx(0.5, abs=0.06)
    assert shuffled > 0.55  # chance has a standard error of 0.015
    assert [period["start"] // 100 for period in model.periods_] == [8, 10, 12, 14]
    assert np.isnan(model.forecast_scores_).mean() == pytest.approx(0.5, abs=0.01)
    assert evaluate_fit(model, X, y, time=time).baseline.estimate < 0.57


def test_a_forecast_of_bags_finds_what_lasts():
    X, truth = wauc.datasets.make_gaussian_ranking(1200, auc=0.95, random_state=0)
    model = AutoBagAUC(**QUICK).fit(X, in_bags(truth > 0), time=np.arange(1200))
    new, new_truth = wauc.datasets.make_gaussian_ranking(4000, auc=0.95, random_state=1)
    assert model.held_out_auc_ == pytest.approx(
        model.score(new, in_bags(new_truth > 0)), abs=0.04
    )


def test_bags_keep_a_direction_even_against_the_data():
    X, truth = wauc.datasets.make_gaussian_ranking(600, 3, auc=0.95, random_state=0)
    y, raised = in_bags(truth > 0), X + np.array([1, 0, 0])
    for direction, holds in (0, False), (-1, True):
        model = AutoBagAUC(monotonic_cst=[direction, 0, 0], **QUICK).fit(X, y)
        rises = model.bag_decision_function(raised, y) - model.bag_decision_function(
            X, y
        )
        assert (rises.max() < 1e-6) == holds


def two_outcomes(seed, n=3000):
    X = np.random.default_rng(seed).normal(size=(n, 5))
    odds = np.c_[X[:, 1] + X[:, 2], X[:, 3] + X[:, 4]] + 0.3 * X[:, :1] - 1.5
    return X, odds > np.random.default_rng(seed + 9).logistic(size=(n, 2))


def test_outcomes_take_flags_for_all_or_for_each():
    (X, truth), (new, new_truth) = two_outcomes(0), two_outcomes(1)
    flagged = X[:, 0] > 0.85
    is_kept = np.random.default_rng(2).random(3000) < np.where(flagged, 0.8, 0.05)
    y, model = (
        pd.DataFrame(truth & is_kept[:, None], columns=["a", "b"]) * 1,
        OneVsRestAUC(AutoAUC(**QUICK)),
    )

    def true_aucs(**marks):
        scores = model.fit(X, y, **marks).decision_function(new)
        return roc_auc_score(new_truth, scores, average=None)

    plain = true_aucs()
    assert (true_aucs(flagged=flagged) > plain + 0.04).all()
    assert model.held_out_auc_ < model.score(new, 2 * new_truth - 1) + 0.03
    gains = true_aucs(flagged=pd.DataFrame({"b": flagged, "a": False})) - plain
    assert gains[1] > 0.04 > gains[0]


def test_outcomes_take_verdicts():
    (X, truth), (new, new_truth) = two_outcomes(0), two_outcomes(1)
    y = 1 * truth * (np.random.default_rng(2).random((3000, 2)) < 0.2)
    reviewed = (np.c_[X[:, 1] + X[:, 2], X[:, 3] + X[:, 4]] > 2.2) & (y == 0)
    y = np.where(reviewed, 2 * truth - 1, y)
    model = OneVsRestAUC(AutoAUC(**QUICK)).fit(X, y, reviewed=reviewed)
    assert model.score(new, 2 * new_truth - 1) > 0.78
    assert all(ranker.verdict_auc_ is not None for ranker in model.estimators_)


X, Y = wauc.datasets.make_gaussian_ranking(60, random_state=0)
MARK = np.arange(60) % 2
REFUSED = {
    "no forecast": lambda: wauc.BoostedAUC().fit(X, Y, time=MARK),
    "random sample": lambda: wauc.SAMULT().fit(X, Y, reviewed=MARK),
    "cannot correct": lambda: wauc.SOLA().partial_fit(X, Y, flagged=MARK),
    "no folds": lambda: wauc.WSAUC().fit(X, Y, groups=MARK),
    "labels are on bags": lambda: AutoBagAUC().fit(X, Y, flagged=MARK),
    "are on bags": lambda: wauc.CalibratedRanker().fit(
        X, in_bags(Y > 0), reviewed=MARK
    ),
    "sets have none": lambda: AutoSetAUC().fit(X, Y, reviewed=MARK),
    "labels on rows": lambda: AutoSetAUC(rules=[0]),
    "makes no forecast": lambda: OneVsRestAUC(wauc.WSAUC()).fit(X, Y, time=MARK),
    "no such argument": lambda: wauc.CalibratedRanker(LogisticRegression()).fit(
        X, Y, time=MARK
    ),
    "its workers": lambda: distributed.fit(AutoAUC(), da.from_array(X), Y, time=MARK),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_has_no_meaning_is_refused_with_the_reason(reason):
    with pytest.raises(ValueError, match=f"cannot take .*{reason}"):
        REFUSED[reason]()


def test_a_calibrator_takes_the_blends_own_held_out_scores():
    fits = []

    class Counted(AutoAUC):
        def fit(self, X, y):
            fits.append(len(X))
            return super().fit(X, y)

    rows, y = wauc.datasets.make_gaussian_ranking(400, random_state=0)
    model = wauc.CalibratedRanker(Counted(**QUICK)).fit(rows, y)
    assert fits == [400]
    assert_allclose(model.predict_proba(rows)[:, 1], model.estimator_.probability(rows))
    assert type(wauc.CalibratedRanker().fit(X, Y).estimator_) is AutoAUC


def test_the_baseline_is_judged_in_the_models_own_folds():
    """The second half reverses the first, which only these folds can show."""
    rows = np.random.default_rng(0).normal(size=(400, 2))
    half = np.arange(400) // 200
    y = (rows[:, 0] > 0) == half
    model = AutoAUC(members=["linear"], cv=PredefinedSplit(half)).fit(rows, y)
    found = evaluate_fit(model, rows, y)
    assert (found.auc.estimate, found.n_splits) == (model.held_out_auc_, 2)
    assert_array_equal(found.scores, model.held_out_scores_)
    assert found.baseline.high < 0.1
    with pytest.raises(ValueError, match="not the labels"):
        evaluate_fit(model, rows, ~y)


def test_the_interval_of_sets_covers():
    """With a fixed score, against its figure on very many rows."""

    def draw(n, seed):
        rng = np.random.default_rng(seed)
        rates = rng.choice([0.1, 0.3, 0.4, 0.7], n, p=[0.4, 0.3, 0.2, 0.1])
        return rates, rng.normal(size=n) + 2 * (rng.random(n) < rates)

    true, covered = set_auc_score(*draw(200_000, 999)), []
    for seed in range(100):
        rates, scores = draw(300, seed)
        _, low, high = evaluate_new_rows(
            read_labels_on_sets(rates, None, None), scores
        ).auc
        covered.append(low < true < high < low + 0.25)
    assert np.mean(covered) > 0.9
