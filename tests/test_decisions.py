import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import f1_score, precision_recall_curve, roc_curve
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import (
    PNUAUC,
    SAMULT,
    WSAUC,
    CalibratedRanker,
    MultiInstanceAUC,
    plotting,
)
from sklearn_wauc.datasets import (
    flip_labels,
    hide_labels,
    make_bags,
    make_gaussian_ranking,
)
from sklearn_wauc.metrics import contamination_from_flips
from sklearn_wauc.model_selection import one_standard_error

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
    with pytest.raises(ValueError, match="three classes"):
        CalibratedRanker(LogisticRegression()).fit(X, WEAK["few"][0])
    with pytest.raises(ValueError, match="fitted on"):
        CalibratedRanker(SAMULT().fit(X, y), cv="prefit").fit(
            X, np.where(y > 0, "a", "b")
        )


def test_missing_prior_warns():
    with pytest.warns(UserWarning, match="without unlabeled_prior"):
        CalibratedRanker(SAMULT()).fit(X, WEAK["PU"][0])


@pytest.mark.parametrize(("name", "chosen"), [("m__alpha", 2), ("C", 0)])
def test_one_standard_error(name, chosen):
    results = {
        "params": [{name: value} for value in (0.1, 1, 10, 100, 1000)],
        "mean_test_score": [0.79, 0.8, 0.785, 0.77, np.nan],
        "std_test_score": [0.04] * 5,
    } | {f"split{k}_test_score": None for k in range(5)}
    assert one_standard_error(results) == chosen


def test_one_standard_error_in_a_search():
    search = GridSearchCV(
        SAMULT(), {"alpha": ["auto", 0.1, 10]}, refit=one_standard_error
    )
    assert search.fit(X[:200], y[:200]).best_params_ == {"alpha": 10}
    with pytest.raises(ValueError, match="needs one penalty"):
        search.set_params(param_grid={"tol": [0.1]}).fit(X[:200], y[:200])


@pytest.fixture
def ax():
    matplotlib.use("agg")
    yield plt.subplots()[1]
    plt.close("all")


def test_roc_display_recovers_the_true_curve(ax):
    shown = plotting.WeakRocDisplay.from_predictions(
        WEAK["PU"][0], X.sum(axis=1), unlabeled_prior=2500 / 9500, max_fpr=0.2, ax=ax
    )
    true = np.interp(shown.fpr, *roc_curve(TRUTH, TEST.sum(axis=1))[:2])
    assert_allclose(shown.tpr[40:], true[40:], atol=0.05)
    assert np.mean((shown.low <= true + 0.005) & (true - 0.005 <= shown.high)) > 0.8
    assert "partial area" in ax.get_legend_handles_labels()[1]


def test_score_display_marks_what_was_trimmed(ax):
    weak = WEAK["flipped"][0]
    model = WSAUC(trim_positive=0.3, trim_negative=0.1).fit(X, weak)
    shown = plotting.ScoreDistributionDisplay.from_estimator(model, X, weak, ax=ax)
    assert_allclose([part.sum() for part in shown.trimmed.values()], [0.1, 0.3])
    assert not shown.trimmed["positive"][30:].any()


def test_path_display(ax):
    display = plotting.RegularizationPathDisplay
    shown = display.from_estimator(SAMULT(), X, y, alphas=[10, 0.1], ax=ax)
    assert_allclose(shown.aucs, 0.9, atol=0.01)
    assert shown.coefs.shape == (2, 3)
    scores = np.c_[X[:, 0], X.sum(axis=1)]
    assert (
        np.diff(display.from_predictions(y, scores, alphas=[5, 1], ax=ax).aucs) < -0.1
    )


def test_displays_agree_with_their_estimator(ax):
    rows, bags, _ = make_bags(X, y, n_bags=40, random_state=0)
    model = MultiInstanceAUC(pooling="mean").fit(rows, bags)
    roc = plotting.WeakRocDisplay.from_estimator(model, rows, bags, ax=ax)
    assert roc.auc.estimate == pytest.approx(model.score(rows, bags))

    weak = WEAK["PU"][0]
    untrimmed = PNUAUC(unlabeled_prior=0.3).fit(X, weak)
    found = plotting.ScoreDistributionDisplay.from_estimator(untrimmed, X, weak, ax=ax)
    assert not found.trimmed["unlabeled"].any()
    with pytest.raises(ValueError, match="fitted on"):
        found.from_estimator(untrimmed, X, np.where(y > 0, "fraud", "ok"), ax=ax)

    other = RidgeClassifier(alpha=1)
    path = plotting.RegularizationPathDisplay.from_estimator(
        other, X, y, alphas=[1], ax=ax
    )
    assert_allclose(path.aucs, cross_val_score(other, X, y, scoring="roc_auc").mean())
