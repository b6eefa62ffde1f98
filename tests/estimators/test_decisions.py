import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_recall_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import (
    SAMULT,
    CalibratedRanker,
)
from sklearn_wauc.datasets import (
    flip_labels,
    hide_labels,
    make_gaussian_ranking,
)
from sklearn_wauc.metrics import contamination_from_flips

X, y = make_gaussian_ranking(10_000, 3, positive_share=0.3, random_state=0)
TEST, TRUTH = make_gaussian_ranking(40_000, 3, positive_share=0.3, random_state=1)
WEAK = {
    "clean": (y, {}),
    "PU": (
        hide_labels(y, keep=(1 / 6, 0), random_state=0),
        {"unlabeled_prior": 2500 / 9500, "base_rate": 0.3},
    ),
    "NU": (
        hide_labels(y, keep=(0, 0.2), random_state=0),
        {"unlabeled_prior": 3000 / 8600, "base_rate": 0.3},
    ),
    "few": (hide_labels(y, keep=0.2, random_state=0), {}),
    "flipped": (
        flip_labels(y, rate=0.2, random_state=0),
        {"contamination": contamination_from_flips(0.2, positive_share=0.3)},
    ),
}


@pytest.mark.parametrize("kind", WEAK)
def test_probabilities_and_cuts_are_of_the_true_class(kind):
    weak, shares = WEAK[kind]

    def fit(**rule):
        return CalibratedRanker(SAMULT(), **shares, **rule).fit(X, weak)

    model = fit()
    chances = model.predict_proba(TEST)
    assert_allclose(chances.sum(axis=1), 1)
    order = model.decision_function(TEST).argsort()
    assert (np.diff(chances[order, 1]) >= 0).all()
    errors = (chances[:, 1] - (TRUTH > 0))[order].reshape(10, -1).mean(axis=1)
    assert np.abs(errors).mean() < 0.03

    def flagged(**rule):
        return fit(**rule).decision_function(TEST) > 0

    assert_array_equal(flagged(target=0.8), chances[:, 1] > 0.8)
    assert flagged(rule="fpr", target=0.05)[TRUTH < 0].mean() == pytest.approx(
        0.05, abs=0.015
    )
    assert flagged(rule="budget", target=1000).mean() == pytest.approx(0.1, abs=0.015)
    precision, recall, _ = precision_recall_curve(TRUTH, chances[:, 1])
    best = np.max(2 * precision * recall / (precision + recall))
    assert f1_score(TRUTH > 0, flagged(rule="f1")) > best - 0.02


def test_fitted_ranker_is_left_as_it_is():
    ranker = SAMULT().fit(X[:500], y[:500])
    frozen = CalibratedRanker(FrozenEstimator(ranker)).fit(X[500:], y[500:])
    prefit = CalibratedRanker(ranker, cv="prefit").fit(X[500:], y[500:])
    assert prefit.estimator_ is ranker
    assert_allclose(frozen.predict_proba(TEST), prefit.predict_proba(TEST))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"contamination": 0.2}, "must be a pair"),
        ({"rule": "fpr", "target": 5}, "does not fit"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        CalibratedRanker(SAMULT(), **options).fit(X, y)


def test_budget_counts_weights_as_copies():
    rows, labels, counts = X[:300], y[:300], np.resize([0, 3, 1], 300)
    model = CalibratedRanker(
        FrozenEstimator(SAMULT().fit(X, y)), rule="budget", target=30
    )
    weighted = model.fit(rows, labels, sample_weight=counts).threshold_
    model.fit(rows.repeat(counts, axis=0), labels.repeat(counts))
    assert weighted == pytest.approx(model.threshold_)


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_every_step_of_a_pipeline(routing):
    steps = make_pipeline(StandardScaler(), "passthrough", SAMULT())
    weights = np.resize([0, 3, 1], 300)
    with config_context(enable_metadata_routing=routing):
        found = CalibratedRanker(steps).fit(X[:300], y[:300], sample_weight=weights)
    steps.fit(X[:300].repeat(weights, axis=0), y[:300].repeat(weights))
    assert_allclose(found.estimator_.decision_function(X), steps.decision_function(X))


def test_ranker_must_understand_the_labels():
    inner = CalibratedRanker(LogisticRegression()).fit(X, WEAK["few"][0]).estimator_
    assert inner.classes_.tolist() == [-1, 1]
    with pytest.raises(ValueError, match="fitted on"):
        CalibratedRanker(SAMULT().fit(X, y), cv="prefit").fit(
            X, np.where(y > 0, "a", "b")
        )


def test_missing_prior_warns():
    with pytest.warns(UserWarning, match="until you give their share"):
        CalibratedRanker(SAMULT()).fit(X, WEAK["PU"][0])
