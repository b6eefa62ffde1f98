import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_wauc import AutoAUC, datasets
from sklearn_wauc.review import agreement, plan_review, rank_by_value, split_review

X, Y = datasets.make_claims(600, as_frame=True, random_state=0)
MODEL = AutoAUC(members=["linear"]).fit(X, Y)


@pytest.mark.parametrize(
    ("given", "counted"),
    [([10, np.nan, -5, 30], [10, 10, 0, 30]), ([-10, np.nan, -30, 0], [10, 10, 30, 0])],
)
def test_blank_and_negative_values(given, counted):
    found = rank_by_value(MODEL, X[:4], given)
    assert_allclose(found.expected_loss, MODEL.probability(X[:4]) * counted)


def test_positives_alone_give_the_order_but_no_amounts():
    y = datasets.hide_labels(Y, keep=(0.6, 0), random_state=0)
    model, values = AutoAUC(members=["linear"]).fit(X, y), np.arange(600.0)
    found = rank_by_value(model, X, values)
    known = rank_by_value(model, X, values, unlabeled_prior=np.mean(Y[y == 0] > 0))
    assert found.expected_loss is None
    assert np.corrcoef(found.priority, known.priority)[0, 1] > 0.98


@pytest.mark.parametrize("seed", range(5))
def test_every_row_is_dealt_and_copies_stay_together(seed):
    table = pd.concat([X[:200], X[:20]], ignore_index=True)
    plan = plan_review(np.random.default_rng(seed).random(220), np.zeros(220, int), 150)
    shares = [plan.rows[places] for places in split_review(plan, 3, X=table)]
    assert {*np.concatenate(shares)} == {*plan.rows}
    assert np.ptp([*map(len, shares)]) <= 2
    for row in range(20):
        if {row, row + 200} <= {*plan.rows}:
            (share,) = (list(s) for s in shares if row in s or row + 200 in s)
            assert abs(share.index(row) - share.index(row + 200)) == 1


def test_kappa_by_hand():
    found = agreement([1] * 4 + [-1] * 6 + [0], [1] * 3 + [-1] * 6 + [1, 1])
    assert (found.n_rows, found.share.estimate) == (10, 0.8)
    assert found.kappa == pytest.approx((0.8 - 0.52) / (1 - 0.52))


def test_a_few_refunds_among_debits_count_as_nothing():
    losses = rank_by_value(MODEL, X[:20], [-10] * 19 + [500]).expected_loss
    assert_allclose(losses, MODEL.probability(X[:20]) * np.r_[[10] * 19, 0])
