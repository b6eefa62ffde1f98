import numpy as np
import pytest
from scipy.special import ndtri

from sklearn_wauc.datasets import flip_labels, hide_labels, make_gaussian_ranking
from sklearn_wauc.metrics import (
    auc_interval,
    bag_scores,
    compare_auc,
    contamination_from_flips,
    estimate_prior,
)

X, y = make_gaussian_ranking(60, 2, random_state=0)


def delong(table):
    """The mean and deviation, from the table of all pairs."""
    rows, columns = table.mean(axis=1), table.mean(axis=0)
    return table.mean(), np.sqrt(
        rows.var(ddof=1) / len(rows) + columns.var(ddof=1) / len(columns)
    )


def wins(s):
    return (np.sign(s[y > 0, None] - s[y < 0]) + 1) / 2


def test_equals_delong_on_the_table_of_pairs():
    a, b = X.round(1).T
    auc, deviation = delong(wins(a))
    expected = auc, auc - 1.959964 * deviation, auc + 1.959964 * deviation
    assert auc_interval(y, a, method="delong") == pytest.approx(expected)
    step, deviation = delong(wins(a) - wins(b))
    found = compare_auc(y, a, b)
    assert found.difference == pytest.approx(step)
    assert ndtri(1 - found.p_value / 2) == pytest.approx(abs(step) / deviation)


def test_weights_are_repeats_and_bags_count_once():
    counts = np.random.default_rng(0).integers(0, 4, 60)
    repeated = auc_interval(y.repeat(counts), X[:, 0].repeat(counts))
    assert auc_interval(y, X[:, 0], sample_weight=counts) == pytest.approx(repeated)
    bags = np.c_[y, np.arange(60)].repeat(2, axis=0)
    assert auc_interval(bags, X.ravel()) == auc_interval(y, bag_scores(X.ravel(), bags))


@pytest.mark.parametrize(
    ("purity", "options"),
    [
        ((1, 0), {}),
        ((1, 0.3), {"unlabeled_prior": 0.3}),
        ((0.8, 0.1), {"contamination": (0.2, 0.1)}),
    ],
)
@pytest.mark.parametrize("auc", [0.7, 0.98])
@pytest.mark.filterwarnings("ignore:The estimated true AUC")
def test_coverage(purity, options, auc):
    rng, labels = np.random.default_rng(0), np.repeat([1, 0], [50, 300])
    covered = []
    for _ in range(400):
        positive = rng.random(350) < np.repeat(purity, [50, 300])
        found = auc_interval(
            labels, rng.normal(size=350) + positive * 2**0.5 * ndtri(auc), **options
        )
        covered.append(found.low <= auc <= found.high)
    assert np.mean(covered) > 0.92


def test_ties_are_rejected_at_the_level():
    draws = (make_gaussian_ranking(200, 2, random_state=seed) for seed in range(600))
    rejected = [compare_auc(labels, *rows.T).p_value < 0.05 for rows, labels in draws]
    assert np.mean(rejected) == pytest.approx(0.05, abs=0.02)


def test_range_of_priors_covers_both_ends():
    pu = hide_labels(y, keep=(0.7, 0), random_state=0)
    ends = [auc_interval(pu, X[:, 0], unlabeled_prior=p) for p in (0.1, 0.2)]
    found = auc_interval(pu, X[:, 0], unlabeled_prior=(0.1, 0.2))
    assert (found.low, found.high) == (
        min(e.low for e in ends),
        max(e.high for e in ends),
    )


def test_edge_scores():
    assert auc_interval(y, np.zeros(60)).estimate == 0.5
    assert auc_interval(y, (y > 0) * 1e-10).estimate == 1
    assert compare_auc(y, X[:, 0], 2 * X[:, 0]) == (0, 0, 0, 1)
    with pytest.warns(UserWarning, match="well outside"):
        auc_interval((y > 0) * 1, y, unlabeled_prior=0.6)
    with pytest.raises(ValueError, match="at least two rows"):
        auc_interval([1, -1, -1], [3, 2, 1])


def test_contamination_equals_counting():
    truth = np.repeat([1, -1], [100, 900])
    weak = flip_labels(truth, rate=(0.3, 0.1), random_state=0)
    counted = pytest.approx([np.mean(truth[weak == c] != c) for c in (1, -1)])
    assert contamination_from_flips((0.3, 0.1), positive_share=0.1) == counted
    assert (
        contamination_from_flips((0.3, 0.1), observed_share=np.mean(weak > 0))
        == counted
    )
    with pytest.raises(ValueError, match="truly positive"):
        contamination_from_flips(0.3, observed_share=0.1)


def test_estimate_prior():
    rows, truth = make_gaussian_ranking(
        8000, 1, positive_share=0.4, auc=0.97, random_state=0
    )
    weak = hide_labels(truth, keep=(0.25, 0), random_state=0)
    assert estimate_prior(weak, rows) == pytest.approx(1 / 3, abs=0.03)
