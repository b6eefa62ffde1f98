from itertools import combinations

import numpy as np
import pytest
from marks import on_noise
from numpy.testing import assert_allclose
from oracles import make_problem, pair_auc, pair_least_squares
from scipy import sparse
from sklearn.model_selection import cross_val_score

from sklearn_wauc import UmAUC
from sklearn_wauc.datasets import make_gaussian_ranking, make_sets
from sklearn_wauc.metrics import make_auc_scorer, set_auc_score
from sklearn_wauc.model_selection import SetKFold

SOURCE = make_gaussian_ranking(3000, 5, auc=0.95, random_state=0)
X, y, truth = make_sets(*SOURCE, priors=[0.1, 0.4, 0.8], random_state=0)
NAMES = np.where(y < 0.2, "town", np.where(y < 0.5, "clinic", "ward"))


def comparisons(ids, pairing):
    """Masks of the (higher, lower) rows of each term."""
    values = sorted(set(ids))
    if pairing == "cuts":
        return [(ids >= v, ids < v) for v in values[1:]]
    return [(ids == b, ids == a) for a, b in combinations(values, 2)]


@on_noise
@pytest.mark.parametrize("pairing", ["cuts", "all_pairs"])
@pytest.mark.parametrize("loss", ["square", "squared_hinge"])
def test_equals_explicit_pairs(pairing, loss):
    rows, ids = make_problem(0, n=30, codes=(0.1, 0.2, 0.2, 0.5, 0.9))
    weights = np.random.default_rng(0).uniform(0.5, 2, 30)
    parts = [mask for pair in comparisons(ids, pairing) for mask in pair]
    n_terms = len(parts) // 2
    picks = np.concatenate([np.flatnonzero(mask) for mask in parts])
    side = np.repeat(range(len(parts)), [mask.sum() for mask in parts])
    terms = [(1 / n_terms, 2 * k, 2 * k + 1) for k in range(n_terms)]
    # So strong a penalty keeps every margin under 1, where the two losses agree.
    expected = pair_least_squares(rows[picks], side, terms, 20, weights[picks])
    model = UmAUC(pairing=pairing, loss=loss, penalty="l2", alpha=20)
    assert_allclose(model.fit(rows, ids, weights).coef_[0], expected, rtol=1e-9)


@pytest.mark.parametrize("pairing", ["cuts", "all_pairs"])
@pytest.mark.parametrize("weighted", [False, True])
def test_set_auc_equals_pair_counts(pairing, weighted):
    rng = np.random.default_rng(0)
    ids, s = rng.integers(0, 7, 50), rng.integers(0, 9, 50)
    w = rng.random(50) if weighted else np.ones(50)
    aucs = [pair_auc(s[a], s[b], w[a], w[b]) for a, b in comparisons(ids, pairing)]
    found = set_auc_score(
        ids, s, pairing=pairing, sample_weight=w if weighted else None
    )
    assert found == pytest.approx(np.mean(aucs))


@pytest.mark.parametrize("loss", ["auto", "logistic", "sigmoid"])
def test_named_sets_follow_order(loss):
    named = UmAUC(order=["town", "clinic", "unused", "ward"], loss=loss).fit(X, NAMES)
    assert_allclose(named.coef_, UmAUC(loss=loss).fit(X, y).coef_)
    assert named.sets_.tolist() == ["town", "clinic", "ward"]
    scores = named.decision_function(X)
    assert_allclose(named.set_scores_, [scores[y == v].mean() for v in (0.1, 0.4, 0.8)])
    assert np.mean(named.predict(X) == truth) > 0.85


@pytest.mark.filterwarnings("error")
def test_hundreds_of_sets():
    rows, ids, labels = make_sets(*SOURCE, n_sets=300, random_state=0)
    assert UmAUC().fit(rows, ids).score(rows, labels) > 0.94


@pytest.mark.parametrize("step", [1, 10], ids=["conjugate gradients", "dual"])
@pytest.mark.filterwarnings("error")
def test_wide_sparse_rows(step):
    wide = sparse.hstack([X, sparse.random(len(X), 2100, 0.001, random_state=0)], "csr")
    assert UmAUC().fit(wide[::step], y[::step]).score(wide, truth) > 0.9


def test_no_order_warns():
    with pytest.warns(UserWarning, match="no order.*chance explains"):
        UmAUC().fit(X, np.random.default_rng(0).permutation(y))
    with pytest.warns(UserWarning, match="no order.*not above chance"):
        UmAUC().fit(X, y).score(X, -y)


@pytest.mark.filterwarnings("error")
def test_cross_validation():
    plain = cross_val_score(UmAUC(), X, y, cv=SetKFold())
    order = ["town", "clinic", "ward"]
    scorer = make_auc_scorer(set_auc_score, order=order)
    named = cross_val_score(UmAUC(order=order), X, NAMES, cv=SetKFold(), scoring=scorer)
    assert plain.min() > 0.65
    assert_allclose(named.mean(), plain.mean(), atol=0.005)
    with pytest.raises(ValueError, match="SetKFold"):
        cross_val_score(UmAUC(), X, y, error_score="raise")


@pytest.mark.parametrize(
    ("order", "ids", "message"),
    [
        (None, NAMES, r"Pass order=\[...\]"),
        (None, y.astype(str), "Pass order"),
        (["town", "ward"], NAMES, r"not in order: \['clinic'\]"),
        (["town", "town"], NAMES, "twice"),
        (None, np.where(y > 0.5, np.nan, 10 * y), "missing values"),
        (None, np.zeros(len(y)), "only one class or set"),
    ],
)
def test_bad_sets(order, ids, message):
    with pytest.raises(ValueError, match=message):
        UmAUC(order=order).fit(X, ids)


@pytest.mark.parametrize(
    ("priors", "mean"),
    [
        ("uniform", 1 / 2),
        ("biased", 5 / 6),
        ("concentrated", 1 / 2),
        ("biased_concentrated", 5 / 7),
    ],
)
def test_made_sets_have_their_priors(priors, mean):
    _, ids, labels = make_sets(
        *SOURCE, n_sets=1000, sizes=[30] * 1000, priors=priors, random_state=0
    )
    assert ids.mean() == pytest.approx(mean, abs=0.03)
    assert_allclose((labels > 0).reshape(1000, 30).mean(axis=1), ids[::30], atol=0.017)


def test_unequal_set_sizes():
    def sizes(**options):
        ids = make_sets(*SOURCE, random_state=0, **options)[1]
        return sorted(np.unique(ids, return_counts=True)[1])

    assert sizes(sizes="reduced", reduction=0.2) == [60] * 5 + [300] * 5
    assert sum(sizes(sizes="random")) == 3000
    assert len(set(sizes(sizes="random"))) > 5


@pytest.mark.parametrize("kind", [set, dict.fromkeys])
def test_order_must_be_a_sequence(kind):
    with pytest.raises(ValueError, match="Give a list"):
        UmAUC(order=kind(["town", "clinic", "ward"])).fit(X, NAMES)


def test_numeric_order_keeps_its_type():
    model = UmAUC(order=[-0.1, -0.4, -0.8]).fit(X, -y)
    assert (model.sets_.dtype, model.n_iter_) == (float, 1)
