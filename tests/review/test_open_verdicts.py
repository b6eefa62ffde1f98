"""Verdicts on the top of a period whose outcomes are not in yet."""

import numpy as np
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
