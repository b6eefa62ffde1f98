import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import LOSS_FORMULAS, pair_risk

from sklearn_wauc.losses import PiecewiseLoss, get_loss

every_loss = pytest.mark.parametrize("name", LOSS_FORMULAS)


@every_loss
@pytest.mark.parametrize("sizes", [(1, 1), (1, 9), (30, 17)])
@pytest.mark.parametrize("scale", [0, 1, 40])
@pytest.mark.parametrize("ties", [False, True])
def test_value_equals_all_pairs(name, sizes, scale, ties):
    rng = np.random.default_rng(0)
    a, b = (1e6 + scale * rng.normal(size=n) for n in sizes)
    a, b = (a.round(), b.round()) if ties else (a, b)
    u, v = (rng.random(n) for n in sizes)
    expected = pair_risk(LOSS_FORMULAS[name], a, b, u, v)
    assert get_loss(name).risk(a, b, u, v).value == pytest.approx(expected, 1e-7, 1e-7)


@every_loss
@pytest.mark.parametrize("scale", [1, 30])
def test_gradient_equals_finite_differences(name, scale):
    rng = np.random.default_rng(1)
    scores, weights = scale * rng.normal(size=20), rng.random(20)

    def value(s):
        return pair_risk(LOSS_FORMULAS[name], s[:8], s[8:], weights[:8], weights[8:])

    slopes = [(value(scores + h) - value(scores - h)) / 2e-6 for h in 1e-6 * np.eye(20)]
    risk = get_loss(name).risk(scores[:8], scores[8:], weights[:8], weights[8:])
    assert_allclose(
        np.r_[risk.higher, risk.lower], slopes, atol=1e-6 * np.abs(slopes).max()
    )


@pytest.mark.parametrize("name", ["logistic", "sigmoid", "hinge", "ramp"])
@pytest.mark.parametrize("outlier", [-1e12, 1e12])
def test_crowds_and_stragglers(name, outlier):
    rng = np.random.default_rng(2)
    a, b = (
        np.r_[rng.normal(size=400), rng.normal(409, 3, 600), rng.normal(0, 3e3, 300)]
        for _ in range(2)
    )
    a[0] = outlier
    formula, margins = LOSS_FORMULAS[name], a[1:, None] - b
    slopes = (formula(margins + 1e-6) - formula(margins - 1e-6)) / 2e-6
    risk = get_loss(name).risk(a, b)
    assert risk.value == pytest.approx(pair_risk(formula, a, b), rel=1e-8)
    assert_allclose(len(a) * risk.higher[1:], slopes.mean(axis=1), atol=1e-6)
    assert risk.higher.sum() + risk.lower.sum() == pytest.approx(0, abs=1e-8)


@every_loss
@pytest.mark.parametrize("scale", [1, 1e3, 1e9])
@pytest.mark.parametrize("outlier", [-1e12, 1e12])
def test_saturated_scores_and_outliers_stay_finite(name, scale, outlier):
    a, b = scale * np.random.default_rng(0).normal(size=(2, 20_000))
    a[0] = b[0] = outlier
    assert all(np.isfinite(part).all() for part in get_loss(name).risk(a, b))


def test_harmless_outlier_costs_no_precision():
    a, b = np.random.default_rng(0).normal(size=(2, 50))
    b[0] = -1e12
    expected = pair_risk(LOSS_FORMULAS["squared_hinge"], a, b)
    assert get_loss("squared_hinge").risk(a, b).value == pytest.approx(expected, 1e-12)


def test_bad_input():
    with pytest.raises(ValueError, match="Choose one of"):
        get_loss("l2")
    with pytest.raises(ValueError, match="finite score"):
        get_loss("hinge").risk([np.nan], [0])
    with pytest.raises(ValueError, match="non-negative weight"):
        get_loss("hinge").risk([1], [0], [-1])
    with pytest.raises(ValueError, match="one more piece"):
        PiecewiseLoss([1], [(1, -1)])
