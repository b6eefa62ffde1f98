import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import is_clearly_positive, make_problem
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import WSAUC, AdversarialAUC, PartialAUC
from sklearn_wauc._core.data import Features, RowSet
from sklearn_wauc._core.linear import Stopping, plain_logistic
from sklearn_wauc._core.linear.partial import weighted_risk
from sklearn_wauc.datasets import hide_labels, make_gaussian_ranking
from sklearn_wauc.metrics import partial_auc_score


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("max_fpr", [0.001, 0.25, 0.37, 1])
def test_equals_integrating_the_curve(seed, max_fpr):
    rng = np.random.default_rng(seed)
    y = np.resize([1, -1], 24)
    s, w = rng.integers(0, 8, 24) + y, rng.random(24) if seed % 2 else None
    found = partial_auc_score(
        y, s, max_fpr=max_fpr, normalize="mcclish", sample_weight=w
    )
    assert found == pytest.approx(roc_auc_score(y, s, max_fpr=max_fpr, sample_weight=w))
    fpr, tpr, _ = roc_curve(y, s, sample_weight=w)
    heights = np.interp((np.arange(100_000) + 0.5) / 100_000 * max_fpr, fpr, tpr)
    for min_tpr in 0, 1e-12, 0.3, 0.99:
        box = {"max_fpr": max_fpr, "min_tpr": min_tpr, "sample_weight": w}
        height = np.maximum(heights - min_tpr, 0).mean()
        assert partial_auc_score(y, s, **box) == pytest.approx(
            height / (1 - min_tpr), abs=1e-4
        )
        area = partial_auc_score(y, s, normalize="area", **box)
        assert area == pytest.approx(height * max_fpr, abs=1e-4)


@pytest.mark.parametrize("keep", [(0.3, 0), (0, 0.3)])
@pytest.mark.parametrize("min_tpr", [0, 0.4])
def test_prior_recovers_the_true_value(keep, min_tpr):
    X, y = make_gaussian_ranking(200_000, 1, random_state=0)
    weak, box = (
        hide_labels(y, keep=keep, random_state=0),
        {"max_fpr": 0.2, "min_tpr": min_tpr},
    )
    found = partial_auc_score(weak, X, unlabeled_prior=np.mean(y[weak == 0] > 0), **box)
    assert found == pytest.approx(partial_auc_score(y, X, **box), abs=0.015)
    for call in (
        lambda: partial_auc_score(weak, X),
        lambda: PartialAUC().fit(X[:99], weak[:99]),
    ):
        with pytest.warns(UserWarning, match="until you give their share"):
            call()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_fpr": 0}, "empty"),
        ({"min_tpr": 1}, "empty"),
        ({"normalize": True}, "normalize must"),
        ({"normalize": "mcclish", "min_tpr": 0.1}, "needs min_tpr=0"),
    ],
)
def test_bad_box(options, message):
    with pytest.raises(ValueError, match=message):
        partial_auc_score([1, -1], [1, 0], **options)


@pytest.mark.parametrize("two_way", [False, True])
@pytest.mark.parametrize(
    ("name", "psi"), [("poly", lambda t: t**0.5), ("exp", lambda t: 1 - np.exp(-3 * t))]
)
def test_weighted_risk_equals_all_pairs(name, psi, two_way):
    def slow(scores):
        b, a = np.split(1 / (1 + np.exp(-1.7 * scores)), [4])
        return np.mean(
            [psi(1 - p) ** two_way * psi(n) * (1 - p + n) ** 2 for p in a for n in b]
        )

    scores = np.random.default_rng(0).normal(size=9)
    risk = weighted_risk(
        name, 3, two_way, RowSet(np.arange(4)), RowSet(np.arange(4, 9))
    )
    assert risk(scores)[0] == pytest.approx(slow(scores))
    assert_allclose(risk(scores)[1], approx_fprime(scores, slow), atol=1e-6)


def decoys(seed, n=6000):
    """The first column ranks best overall, but a tenth of the negatives top it."""
    rng = np.random.default_rng(seed)
    y = np.resize([1, -1], n)
    X = rng.normal(size=(n, 2)) + np.outer(y > 0, [3, 1.5])
    X[(y < 0) & (rng.random(n) < 0.1), 0] += 5
    return X, y


@pytest.mark.parametrize("pu", [False, True])
def test_beats_the_full_auc_model_in_its_box(pu):
    (test, truth), gains = decoys(0), []
    for seed in range(1, 6):
        X, y = decoys(seed)
        weak = hide_labels(y, keep=(0.5, 0), random_state=0) if pu else y
        model = PartialAUC(max_fpr=0.05, unlabeled_prior=1 / 3 if pu else None)
        ours, full = (
            partial_auc_score(
                truth, m.fit(X, weak).decision_function(test), max_fpr=0.05
            )
            for m in (model, WSAUC())
        )
        gains.append(ours - full)
    assert is_clearly_positive(gains)


@pytest.mark.parametrize("weighting", ["hard", "poly", "exp"])
@pytest.mark.parametrize("box", [(0.02, 0), (0.3, 0.7)])
@pytest.mark.parametrize("seed", range(3))
def test_never_collapses_or_falls_below_the_warm_up(weighting, box, seed):
    X, y = make_problem(seed, n=400, codes=(-1, 1), shift=0.5)
    limits = {"max_fpr": box[0], "min_tpr": box[1]}
    model = PartialAUC(weighting=weighting, **limits).fit(X, y)
    start = WSAUC(loss="square", trim_positive=0, trim_negative=0).fit(X, y)
    assert model.score(X, y) >= partial_auc_score(
        y, start.decision_function(X), **limits
    )
    assert roc_auc_score(y, model.decision_function(X)) > (0.5 + start.score(X, y)) / 2


@pytest.mark.parametrize("cls", [PartialAUC, AdversarialAUC])
def test_model_of_unlabeled_rows_is_tested_on_true_labels(cls):
    X, truth = make_gaussian_ranking(1000, 3, auc=0.97, random_state=0)
    y = hide_labels(truth, keep=(0.5, 0), random_state=0)
    model = cls(unlabeled_prior=1 / 3).fit(X, y)
    assert 0.7 < model.score(X, truth) < 1
    with pytest.warns(UserWarning, match="well outside.*label them -1"):
        model.score(X, truth.clip(0))


def test_plain_logistic_is_scikit_learns_with_flags_left_unscaled():
    rng = np.random.default_rng(0)
    X = np.c_[
        StandardScaler().fit_transform(rng.normal(size=(300, 2))),
        rng.random(300) < 0.05,
    ]
    y = X @ [1, -1, 2] + rng.logistic(size=300) > 1
    units = np.array([1e3, 1e-2, 7])
    features, sets = (
        Features(X * units + 5),
        [RowSet(np.flatnonzero(y == k)) for k in (0, 1)],
    )
    pooled = features.moments(sets[0]) + features.moments(sets[1])
    coef = plain_logistic(features, *sets, pooled, Stopping(1000, 1e-8))
    expected = LogisticRegression(tol=1e-10).fit(X, y).coef_[0]
    np.testing.assert_allclose(coef * units, expected, rtol=1e-4)


def test_mixing_in_logistic_regression_helps_where_most_flags_are_rare(monkeypatch):
    def scores_of_seeds():
        scores = []
        for seed in range(8):
            rng = np.random.default_rng(seed)
            X = 1.0 * (rng.random((6000, 60)) < np.repeat([0.3, 0.01], [6, 54]))
            y = np.where(
                X[:, :6] @ np.linspace(0.5, 1.5, 6) + rng.logistic(size=6000) > 3, 1, -1
            )
            scores.append(PartialAUC().fit(X[:500], y[:500]).score(X[500:], y[500:]))
        return np.array(scores)

    mixed = scores_of_seeds()
    monkeypatch.setattr(
        "sklearn_wauc._estimators.partial._mix_in_logistic", lambda coef, *_: coef
    )
    assert is_clearly_positive(mixed - scores_of_seeds())


@pytest.mark.parametrize("spread", [1, 2])
def test_normal_scores_are_refined_only_on_evidence(spread):
    X = np.random.default_rng(0).normal(size=(40_000, 4))
    y = np.repeat([1, -1], 20_000)
    X[y > 0, 0] *= spread
    X[y > 0] += 0.7
    assert (PartialAUC().fit(X, y).n_iter_ > 1) == (spread > 1)
