import numpy as np
import pytest
from oracles import pair_auc

from sklearn_wauc.datasets import flip_labels, hide_labels, make_gaussian_ranking
from sklearn_wauc.metrics import make_auc_scorer, weak_auc_score


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("codes", [(-1, 1), (0, 1), (-1, 0), (-1, 0, 1)])
def test_equals_pair_count(seed, codes):
    rng = np.random.default_rng(seed)
    y = np.resize(codes, rng.integers(3, 40))
    s = rng.choice([-np.inf, 0, 1e-10, 1, 2, np.inf], len(y))
    w = rng.random(len(y))
    high, low = y == codes[-1], y == codes[0]
    assert weak_auc_score(y, s) == pytest.approx(pair_auc(s[high], s[low]))
    assert weak_auc_score(y, s, sample_weight=w) == pytest.approx(
        pair_auc(s[high], s[low], w[high], w[low])
    )


@pytest.fixture(scope="module")
def truth():
    X, y = make_gaussian_ranking(
        200_000, 1, positive_share=0.3, auc=0.8, random_state=0
    )
    return X[:, 0], y


@pytest.mark.parametrize("keep", [(0.3, 0), (0, 0.3), (0.3, 0.3), (1, 1)])
@pytest.mark.parametrize("rate", [0, (0.2, 0.1)])
def test_recovers_the_true_auc(truth, keep, rate):
    s, y = truth
    weak = hide_labels(
        flip_labels(y, rate=rate, random_state=1), keep=keep, random_state=2
    )
    wrong = [np.mean(y[weak == c] != c) if c in weak else 0 for c in (1, -1)]
    prior = np.mean(y[weak == 0] == 1) if 0 in weak else None
    estimate = weak_auc_score(weak, s, unlabeled_prior=prior, contamination=wrong)
    assert estimate == pytest.approx(0.8, abs=0.015)


def test_impossible_estimate_warns_and_is_not_clipped(truth):
    s, y = truth
    with pytest.warns(UserWarning, match="well outside"):
        estimate = weak_auc_score((y > 0) * 1, s, unlabeled_prior=0.6)
    assert estimate == pytest.approx(1.25, abs=0.01)


def test_prior_without_unlabeled_rows_warns():
    with pytest.warns(UserWarning, match="no unlabeled rows"):
        assert weak_auc_score([True, False], [1, 0], unlabeled_prior=0.3) == 1


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([1, 0], {"contamination": 0.2}, "must be a pair"),
        ([1, 0], {"contamination": (0.6, 0.4)}, "say nothing"),
        ([1, 0], {"unlabeled_prior": 1}, "say nothing"),
        ([1, 0], {"unlabeled_prior": 30}, "share from 0 to 1"),
        ([1, np.nan], {}, "NaN"),
        ([[1, 0], [0, 1]], {}, "positive column"),
        ([1, 0, 3], {}, "inconsistent"),
        ([1, 0], {"sample_weight": [1, 0]}, "one class of non-zero weight"),
    ],
)
def test_bad_input(scores, options, message):
    with pytest.raises(ValueError, match=message):
        weak_auc_score([1, 0], scores, **options)


def test_scorer_refuses_a_misspelt_option():
    with pytest.raises(TypeError, match="prior"):
        make_auc_scorer(prior=0.1)


@pytest.mark.parametrize(("codes", "pure"), [((0, 1), 0), ((-1, 0), 1)])
def test_prior_and_contamination_never_cancel(codes, pure):
    X, truth = make_gaussian_ranking(1000, 1, random_state=0)
    y, wrong = flip_labels(truth, random_state=0), {"contamination": (0.2, 0.2)}
    zeros = np.where(y > 0, codes[1], codes[0])
    found = weak_auc_score(zeros, X, unlabeled_prior=pure, **wrong)
    assert found == weak_auc_score(y, X, **wrong)
    with pytest.raises(ValueError, match="but contamination says"):
        weak_auc_score(zeros, X, unlabeled_prior=0.5, **wrong)
