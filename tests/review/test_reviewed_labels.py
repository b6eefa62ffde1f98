import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import kinds_found
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import sklearn_wauc as wauc
from sklearn_wauc import WSAUC, BiasedLabelsWarning, CalibratedRanker
from sklearn_wauc._labels import before_review, read_labels
from sklearn_wauc.datasets import hide_labels, make_gaussian_ranking
from sklearn_wauc.metrics import (
    auc_interval,
    make_auc_scorer,
    prior_interval,
    weak_auc_score,
    weak_average_precision_score,
)
from sklearn_wauc.model_selection import cross_val_decision
from sklearn_wauc.review import plan_review

X, TRUTH = make_gaussian_ranking(2000, auc=0.9, positive_share=0.2, random_state=0)
BEFORE = hide_labels(TRUTH, keep=(0.3, 0), random_state=0)
SCORES = WSAUC().fit(X, BEFORE).decision_function(X)
SAFE = [
    WSAUC(),
    wauc.AutoAUC(members=["linear", "boosted"]),
    wauc.BoostedAUC(n_estimators=60),
    CalibratedRanker(unlabeled_prior=0.12),
]


def reviewed(count):
    mask = np.isin(np.arange(2000), plan_review(SCORES, BEFORE, count).rows)
    return np.where(mask, TRUTH, BEFORE), mask


Y, MASK = reviewed(100)


@pytest.mark.parametrize("model", SAFE)
def test_picked_negatives_are_allowed_for_unless_they_are_marked(model):
    for marks in {}, {"reviewed": MASK & False}, {"flagged": MASK & False}:
        unmarked = clone(model).fit(X, Y, **marks)
        assert unmarked.score(X, TRUTH) > 0.86
        assert kinds_found(unmarked) == ["picked negatives"]
    marked = clone(model).fit(X, Y, reviewed=MASK)
    assert not marked.findings_
    assert marked.score(X, TRUTH) > 0.86
    assert marked.classes_.tolist() == [-1, 1]


def test_a_single_picked_negative_is_noticed():
    y = BEFORE.copy()
    y[np.argmax(SCORES * (TRUTH < 0))] = -1
    model = WSAUC().fit(X, y)
    assert model.score(X, TRUTH) > 0.86
    assert kinds_found(model) == ["picked negatives"]


@pytest.mark.parametrize(
    "model",
    [
        *(
            getattr(wauc, name)()
            for name in [
                "SAMULT",
                "SAMULTCV",
                "SAMPURA",
                "PNUAUC",
                "PartialAUC",
                "SOLA",
            ]
        ),
        wauc.AdversarialAUC(epsilon=0.01),
    ],
)
@pytest.mark.filterwarnings("ignore:The rows labelled 0 are taken as negatives")
def test_no_estimator_comes_out_inverted(model):
    assert roc_auc_score(TRUTH, model.fit(X, Y).decision_function(X)) > 0.85
    assert kinds_found(model) == ["picked negatives"]
    assert model.classes_.tolist() == [-1, 1]


def test_what_cannot_allow_for_them_refuses_and_explicit_settings_win():
    for model in wauc.MultiInstanceAUC(), CalibratedRanker(LogisticRegression()):
        with pytest.raises(
            ValueError, match="upside down. Either label those negatives 0"
        ):
            model.fit(X, Y)
    with pytest.warns(BiasedLabelsWarning, match="With these parameters"):
        WSAUC(supervised_weight=0.9).fit(X, Y)


def test_marking_some_verdicts_does_not_hide_the_others():
    some = MASK & (np.cumsum(MASK) % 5 == 0)
    for model in WSAUC(), wauc.AutoAUC(members=["linear"]):
        assert model.fit(X, Y, reviewed=some).score(X, TRUTH) > 0.86


@pytest.mark.parametrize("cls", [wauc.SAMULT, wauc.SOLA])
def test_verdicts_that_arrive_in_their_own_chunk_are_refused(cls):
    model = cls().partial_fit(X[~MASK], Y[~MASK])
    before = model.decision_function(X)
    with pytest.raises(ValueError, match="label those negatives 0"):
        model.partial_fit(X[MASK], Y[MASK])
    assert (model.decision_function(X) == before).all()


@pytest.mark.parametrize("accepted", [0.3, 0.7])
@pytest.mark.filterwarnings("ignore::sklearn_wauc.LabelConventionWarning")
def test_reject_inference_is_left_alone(accepted):
    y = np.where(np.quantile(SCORES, accepted) > SCORES, TRUTH, 0)
    assert WSAUC().fit(X, y).classes_.tolist() == [-1, 1]  # and there is no warning


def test_random_labels_raise_no_warning():
    for seed in range(30):
        noise = np.random.default_rng(seed).normal(size=X.shape)
        y = hide_labels(TRUTH, keep=0.1, random_state=seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", wauc.LabelConventionWarning)
            assert wauc.SAMULT().fit(X if seed % 2 else noise, y).classes_[0] == -1


def test_marked_fit_minimises_the_two_terms():
    """Against least squares on every pair of each term."""
    rows, y, mask = X[:400, :3], Y[:400], MASK[:400]
    terms = [((y > 0) & ~mask, (y == 0) | mask), ((y > 0) & mask, y < 0)]
    sizes = np.array([1 / (1 / a.sum() + 1 / b.sum()) for a, b in terms]) * [1, 0.5]
    hessian, target = 0.1 * np.eye(3), np.zeros(3)
    for (a, b), weight in zip(terms, sizes / sizes.sum(), strict=True):
        pairs = (rows[a][:, None] - rows[b]).reshape(-1, 3)
        hessian += weight * pairs.T @ pairs / len(pairs)
        target += weight * pairs.mean(axis=0)
    model = WSAUC(alpha=0.1, penalty="l2", unlabeled_prior=None)
    assert_allclose(
        model.fit(rows, y, reviewed=mask).coef_[0], np.linalg.solve(hessian, target)
    )


def test_a_review_with_no_earlier_labels():
    assert WSAUC().fit(X, Y * MASK, reviewed=MASK).score(X, TRUTH) > 0.85


@pytest.mark.parametrize("routing", [False, True])
def test_marks_pass_through_pipelines_and_searches(routing):
    steps = Pipeline([("scale", StandardScaler()), ("ranker", WSAUC())])
    params = {"reviewed" if routing else "ranker__reviewed": MASK}
    with config_context(enable_metadata_routing=routing):
        for scoring in None, make_auc_scorer():
            search = GridSearchCV(
                steps, {"ranker__alpha": [1, 10]}, scoring=scoring, cv=3
            )
            assert 0.75 < search.fit(X, Y, **params).best_score_ < 0.95
        assert (
            roc_auc_score(TRUTH, cross_val_decision(steps, X, Y, params=params)) > 0.86
        )


def test_a_bare_search_does_not_choose_the_inverted_model():
    search = GridSearchCV(WSAUC(), {"supervised_weight": [1.0, "auto"]}, cv=3)
    with pytest.warns(BiasedLabelsWarning):
        assert search.fit(X, Y).score(X, TRUTH) > 0.86


def test_metrics_take_marked_rows_as_unlabeled():
    expected = weak_auc_score(BEFORE, SCORES)
    assert weak_auc_score(Y, SCORES, reviewed=MASK) == expected
    assert auc_interval(Y, SCORES, reviewed=MASK).estimate == pytest.approx(expected)
    with pytest.raises(ValueError, match="not row numbers"):
        weak_auc_score(Y, SCORES, reviewed=np.flatnonzero(MASK))


def test_average_precision():
    tied = SCORES.round(1)
    expected = average_precision_score(TRUTH, tied)
    assert weak_average_precision_score(TRUTH, tied) == pytest.approx(expected)
    errors = []
    for seed in range(20):
        y = hide_labels(TRUTH, keep=(0.3, 0), random_state=seed)
        hidden, scores = TRUTH[y == 0] > 0, X.sum(axis=1)
        found = weak_average_precision_score(y, scores, unlabeled_prior=hidden.mean())
        errors.append(found - average_precision_score(hidden, scores[y == 0]))
    assert abs(np.mean(errors)) < 0.05


def test_there_is_one_prior_and_its_interval_covers():
    true = np.mean(TRUTH[BEFORE == 0] > 0)
    model = WSAUC().fit(X, BEFORE)
    low, high = model.unlabeled_prior_interval_
    assert low == 0  # positives alone cannot show that any are hidden
    assert true < high < true + 0.2
    calibrated = CalibratedRanker(WSAUC(), unlabeled_prior="auto").fit(X, BEFORE)
    assert calibrated.unlabeled_prior_ == model.unlabeled_prior_
    found = prior_interval(BEFORE, SCORES).estimate
    assert found == pytest.approx(model.unlabeled_prior_, abs=0.03)
    after = WSAUC().fit(X, Y, reviewed=MASK).unlabeled_prior_
    assert after == pytest.approx(found - np.mean(Y[MASK] > 0) * 100 / 1880, abs=0.03)


def test_an_inverted_fit_is_caught_where_the_first_check_is_not(monkeypatch):
    monkeypatch.setattr(
        "sklearn_wauc._base.estimator.screen_labels", lambda *_, **__: None
    )
    for cls in WSAUC, wauc.SAMULT, wauc.SOLA:
        assert cls().fit(X, Y).score(X, TRUTH) > 0.86


@pytest.mark.parametrize(("is_text", "n_high"), [(True, 13), (False, 3)])
def test_many_finds_join_the_few_known_positives_of_texts_alone(is_text, n_high):
    y = np.r_[[1] * 13, [-1] * 10, [0] * 50]
    labeled = before_review(read_labels(y), (np.arange(len(y)) >= 3) & (y != 0))
    assert len(labeled.supervision(is_text=is_text).sets[-1]) == n_high
