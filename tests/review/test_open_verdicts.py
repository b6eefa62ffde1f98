"""Verdicts on the top of a period whose outcomes are not in yet."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC


def test_they_are_learnt_as_labels_but_never_judge_or_train_a_forecast():
    rng = np.random.default_rng(0)
    X, month = rng.normal(size=(2400, 4)), np.arange(2400) // 400
    truth = np.where(X @ [1, 1, 0.5, 0] + rng.logistic(size=2400) > 3, 1, -1)
    model, y = AutoAUC(members=["linear"]), np.where(month < 5, truth, 0)
    before = model.fit(X, y, time=month).held_out_auc_
    scores = np.where(month == 5, model.decision_function(X), -np.inf)
    is_checked = scores >= np.sort(scores)[-60]
    y[is_checked] = truth[is_checked]
    model.fit(X, y, time=month, reviewed=is_checked)
    plain = AutoAUC(members=["linear"]).fit(X[y != 0], y[y != 0])
    assert (
        np.corrcoef(model.decision_function(X), plain.decision_function(X))[0, 1]
        > 0.999
    )
    assert abs(model.held_out_auc_ - before) < 0.003
    assert roc_auc_score(truth, model.decision_function(X)) > 0.8
    y[is_checked] *= -1
    assert (
        abs(model.fit(X, y, time=month, reviewed=is_checked).held_out_auc_ - before)
        < 0.003
    )


@pytest.mark.parametrize("is_time_given", [True, False])
def test_they_do_not_raise_the_chances_of_later_months(is_time_given):
    rng, month = np.random.default_rng(0), np.arange(3000) // 600
    X = pd.DataFrame({"risk": rng.normal(size=3000)})
    X["month"] = (np.datetime64("2025-01") + month.astype("m8[M]")).astype("M8[s]")
    truth = np.where(X["risk"] / 2 + rng.logistic(size=3000) > 1.5, 1, -1)
    is_checked = (month == 3) & (rng.random(3000) < 0.1)
    y, past = (
        np.where(month < 3, truth, is_checked * rng.choice([1, 1, -1], 3000)),
        month < 4,
    )
    model = AutoAUC(members=["linear", "boosted"]).fit(
        X[past],
        y[past],
        reviewed=is_checked[past],
        time=X["month"][past] if is_time_given else None,
    )
    assert model.probability(X[~past]).mean() == pytest.approx(
        np.mean(truth > 0), abs=0.04
    )
