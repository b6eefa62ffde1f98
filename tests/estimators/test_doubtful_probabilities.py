import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from sklearn_wauc import WSAUC, CalibratedRanker
from sklearn_wauc._evaluation import summarise_scores
from sklearn_wauc._labels import read_labels
from sklearn_wauc.datasets import label_by_rule, make_gaussian_ranking
from sklearn_wauc.review import plan_review

X, TRUTH = make_gaussian_ranking(3000, 4, auc=0.8, positive_share=0.15, random_state=0)


@pytest.mark.slow
def test_five_positives_support_no_probabilities_without_a_prior():
    for seed in range(8):
        known = np.random.default_rng(seed).choice(np.flatnonzero(TRUTH > 0), 5, False)
        y = 1 * np.isin(range(3000), known)
        with pytest.raises(ValueError, match="cannot support probabilities"):
            CalibratedRanker(unlabeled_prior="auto").fit(X, y)
    chances = CalibratedRanker(unlabeled_prior=0.15).fit(X, y).predict_proba(X)[:, 1]
    assert chances.mean() == pytest.approx(0.15, abs=0.03)


def test_many_clean_labels_give_platts_curve():
    scores = X.sum(axis=1)
    # With so many rows the default penalty hardly counts.
    platt = LogisticRegression().fit(scores[:, None], TRUTH)
    expected = platt.predict_proba(scores[:, None])
    curve = summarise_scores(read_labels(TRUTH), scores).calibration(None).curve
    assert_allclose(curve.of_both(scores), expected, atol=0.01)
    assert curve(np.array([curve.score_at(0.3)])) == pytest.approx(0.3)


def test_verdicts_settle_what_a_rule_left_open():
    options = {"keep_flagged": (0.8, 0), "keep_unflagged": (0.05, 0), "random_state": 0}
    y, flagged = label_by_rule(X, TRUTH, **options)
    with pytest.raises(ValueError, match="a rule found the positives"):
        CalibratedRanker(WSAUC(), unlabeled_prior="auto").fit(X, y, flagged=flagged)
    scores = WSAUC().fit(X, y).decision_function(X)
    plan, chances = (
        plan_review(scores, y, 500, goal="measure", random_state=0),
        np.zeros(3000),
    )
    y[plan.rows], chances[plan.rows] = TRUTH[plan.rows], plan.chances
    model = CalibratedRanker(WSAUC(), base_rate=0.15).fit(X, y, reviewed=chances)
    found = model.predict_proba(X)[:, 1]
    for rows in np.array_split(found.argsort(), 5):
        assert found[rows].mean() == pytest.approx(np.mean(TRUTH[rows] > 0), abs=0.06)
    hidden = CalibratedRanker(WSAUC()).fit(X, y, reviewed=chances).base_rate_
    assert hidden == pytest.approx(np.mean(TRUTH[y == 0] > 0), abs=0.03)
