import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score

from sklearn_wauc.plotting import AuditDisplay
from sklearn_wauc.review import ReviewPlan, audit, plan_review

RNG = np.random.default_rng(0)
TRUTH = np.where(RNG.random(3000) < 0.15, 1, -1)
SCORES = RNG.normal(size=3000) + 0.7 * TRUTH
Y = np.where((TRUTH > 0) & (SCORES > 1) & (RNG.random(3000) < 0.6), 1, 0)  # biased
LISTED = TRUTH[Y == 0][np.argsort(-SCORES[Y == 0])] > 0


def measuring(n=200, seed=0):
    return plan_review(SCORES, Y, n, goal="measure", random_state=seed)


@pytest.mark.parametrize("n", [1, 7, 200])
@pytest.mark.parametrize("goal", ["find", "learn", "measure"])
def test_plan_has_distinct_unlabeled_rows_and_can_be_stored(goal, n, tmp_path):
    plan = plan_review(SCORES, Y, n, goal=goal, random_state=0)
    assert len(set(plan.rows)) == n
    assert not Y[plan.rows].any()
    assert_array_equal(
        plan.ranks, [np.sum(SCORES[Y == 0] > s) for s in SCORES[plan.rows]]
    )
    plan.save(tmp_path / "plan.json")
    for name, value in vars(ReviewPlan.load(tmp_path / "plan.json")).items():
        assert_array_equal(value, getattr(plan, name))


def test_goals_reach_different_depths():
    assert plan_review(SCORES, Y, 50).ranks.tolist() == list(range(50))
    ranks = plan_review(SCORES, Y, 300, goal="learn", random_state=0).ranks
    assert 300 < np.median(ranks) < 1000


def test_intervals_cover_although_the_known_positives_are_biased():
    covered = []
    for seed in range(100):
        plan = measuring(seed=seed)
        found = audit(plan, TRUTH[plan.rows])
        pairs = [
            (found.hidden_positives, LISTED.sum()),
            (found.precision_at(300), LISTED[:300].mean()),
            (found.recall_at(300), LISTED[:300].sum() / LISTED.sum()),
            (found.auc, roc_auc_score(TRUTH[Y == 0], SCORES[Y == 0])),
        ]
        covered.append(
            [interval.low <= true <= interval.high for interval, true in pairs]
        )
    assert np.mean(covered, axis=0).min() >= 0.9


def test_checking_every_row_is_exact():
    found = audit(measuring(len(LISTED)), TRUTH)
    assert found.hidden_positives == (LISTED.sum(),) * 3
    assert found.precision_at(33) == pytest.approx((LISTED[:33].mean(),) * 3)
    assert found.auc == pytest.approx(
        (roc_auc_score(TRUTH[Y == 0], SCORES[Y == 0]),) * 3
    )


def test_verdicts_in_any_form_and_incomplete():
    plan = measuring()
    expected = audit(plan, TRUTH[plan.rows]).hidden_positives
    as_dict = {row: TRUTH[row] > 0 for row in plan.rows}
    for verdicts in TRUTH, TRUTH[plan.rows] > 0, as_dict:
        assert audit(plan, verdicts).hidden_positives == expected
    half = audit(plan, TRUTH[plan.rows] * (np.arange(200) < 100))
    assert half.n_checked == 100
    assert np.ptp(half.hidden_positives) > np.ptp(expected)
    with pytest.raises(ValueError, match="0 means not checked"):
        audit(plan, (TRUTH[plan.rows] > 0) * 1 | (np.arange(200) > 100))


def test_refusals(tmp_path):
    with pytest.raises(ValueError, match="not drawn at random"):
        audit(plan_review(SCORES, Y, 50), TRUTH)
    with pytest.raises(ValueError, match="one for each"):
        audit(measuring(), TRUTH[:7])
    with pytest.raises(ValueError, match="no unlabeled rows"):
        plan_review(SCORES, TRUTH, 5)
    (tmp_path / "plan").write_text("{}")
    with pytest.raises(ValueError, match="no file from ReviewPlan.save"):
        ReviewPlan.load(tmp_path / "plan")


def test_display():
    from matplotlib.figure import Figure

    found = audit(measuring(), TRUTH)
    display = AuditDisplay.from_audit(found, ax=Figure().subplots())
    assert display.line_.get_ydata()[-1] == found.hidden_positives.estimate
    assert (display.low <= display.finds).all()
