import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from oracles import LOSS_FORMULAS, make_problem, pair_auc, pair_risk
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from sklearn_wauc import SAMULT, AdversarialAUC
from sklearn_wauc.datasets import hide_labels, make_gaussian_ranking
from sklearn_wauc.metrics import robust_auc_score

X, y = make_problem(0, n=80, d=3, codes=(-1, 1))
ORDERS = {"max": (np.inf, 1), "l2": (2, 2), "l1": (1, np.inf)}
every_attack = pytest.mark.parametrize("mask", [[1, 1, 1], [1, 0, 1]])


@every_attack
@pytest.mark.parametrize("norm", ORDERS)
def test_an_attack_attains_the_worst_case_and_none_beats_it(norm, mask):
    model = LogisticRegression().fit(X, y)
    w = model.coef_[0] * mask
    best = {"max": np.sign(w), "l2": w, "l1": w * (abs(w) == abs(w).max())}[norm]

    def auc(moves):
        moves = (
            0.3 * moves / np.linalg.norm(moves, ORDERS[norm][0], axis=1, keepdims=True)
        )
        s = model.decision_function(X + moves)
        return pair_auc(s[y > 0], s[y < 0])

    attack = {"epsilon": 0.3, "norm": norm, "features": np.flatnonzero(mask)}
    worst = robust_auc_score(model, X, y, **attack)
    assert auc(-np.outer(y, best)) == pytest.approx(worst)
    for noise in np.random.default_rng(0).normal(size=(20, *X.shape)):
        assert auc((0.3 * noise - np.outer(y, best)) * mask) >= worst - 1e-12


@every_attack
@pytest.mark.parametrize("norm", ORDERS)
@pytest.mark.parametrize("loss", ["squared_hinge", "logistic"])
def test_minimises_the_attacked_risk(norm, mask, loss):
    def objective(w):
        shrink = 0.6 * np.linalg.norm(w * mask, ORDERS[norm][1])
        return (
            pair_risk(LOSS_FORMULAS[loss], X[y > 0] @ w - shrink, X[y < 0] @ w)
            + 0.1 * w @ w
        )

    model = AdversarialAUC(epsilon=0.3, norm=norm, loss=loss, alpha=0.1)
    coef = model.set_params(features=np.array(mask, bool)).fit(X, y).coef_[0]
    best = minimize(objective, [0.1, 0.2, 0.3], method="Nelder-Mead", tol=1e-10)
    assert objective(coef) < best.fun + 1e-6


def test_features_by_name():
    frame = pd.DataFrame(X, columns=list("abc"))
    named = AdversarialAUC(epsilon=0.5, features=["b"]).fit(frame, y)
    assert_allclose(
        named.coef_, AdversarialAUC(epsilon=0.5, features=[1]).fit(X, y).coef_
    )


@pytest.mark.parametrize("keep", [(0.3, 0), (0, 0.3)])
def test_prior_recovers_the_true_value(keep):
    rows, truth = make_gaussian_ranking(40_000, 2, auc=0.95, random_state=0)
    weak = hide_labels(truth, keep=keep, random_state=0)
    model = AdversarialAUC(epsilon=0.2, unlabeled_prior=np.mean(truth[weak == 0] > 0))
    true = robust_auc_score(model.fit(rows, weak), rows, truth, epsilon=0.2)
    assert true > 0.87
    assert model.score(rows, weak) == pytest.approx(true, abs=0.01)
    with pytest.warns(UserWarning, match="until you give their share"):
        robust_auc_score(model, rows, weak, epsilon=0.2)


def test_hopeless_epsilon_warns_and_still_ranks():
    limit = np.abs(X[y > 0].mean(axis=0) - X[y < 0].mean(axis=0)).max() / 2
    with pytest.warns(UserWarning, match=f"largest usable epsilon is {limit:.4g}"):
        model = AdversarialAUC(epsilon=50).fit(X, y)
    assert robust_auc_score(model, X, y, epsilon=0) > 0.8


@pytest.mark.parametrize(
    ("kernel", "options", "message"),
    [
        ("linear", {"epsilon": -1}, "epsilon must"),
        ("linear", {"epsilon": 1, "norm": "l3"}, "norm must"),
        ("linear", {"epsilon": 1, "features": [7]}, "does not pick"),
        ("rbf", {"epsilon": 1}, "no coef_"),
    ],
)
def test_bad_attack(kernel, options, message):
    with pytest.raises(ValueError, match=message):
        robust_auc_score(SAMULT(kernel=kernel).fit(X, y), X, y, **options)
