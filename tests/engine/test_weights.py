"""A row's count is evidence, and its importance is not."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import make_problem
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from sklearn_wauc import AutoAUC
from sklearn_wauc._core.data import RowSet, semi_supervised_terms
from sklearn_wauc._core.weak import TrustedLabels
from sklearn_wauc._engine import Folding, build_problem, draw_sample, strata_of


def problem_of(X, y, weights=None, importance=1.0, at_most=10**6):
    mass = np.ones(len(y)) * importance * (1 if weights is None else weights)
    sets = [RowSet(np.flatnonzero(y == k), mass[y == k]) for k in (0, 1)]
    labels, random = (
        TrustedLabels(sets, semi_supervised_terms(2)),
        np.random.default_rng(0),
    )
    strata = strata_of(labels, len(y))
    sample = draw_sample(strata, weights, at_most, random)
    arrays = X[sample.rows], strata, mass
    for array in arrays:
        array.flags.writeable = False
    return build_problem(arrays[0], sample, labels, Folding(2, strata, []), random)


def sizes(problem):
    return [rows.mass.sum() for rows in problem.whole.sets]


X, y = np.arange(40.0)[:, None], np.arange(40) % 2


def test_counts_are_evidence_and_importance_is_not():
    assert sizes(problem_of(X, y, np.full(40, 3.0))) == [60, 60]
    assert sizes(problem_of(X, y, importance=3.0)) == [20, 20]
    importance = np.where(np.arange(40) < 20, 3.0, 1.0)
    # The effective size of ten rows of weight 3 and ten of weight 1.
    assert_allclose(sizes(problem_of(X, y, importance=importance)), 40**2 / 100, 1e-6)


@pytest.mark.parametrize(
    "options",
    [{"weights": np.tile(np.where(y, 0.3, 0.6), 5)}, {"at_most": 199}],
    ids=["fractional weights", "sampled"],
)
def test_copies_stay_evidence_beside_importance(options):
    problem = problem_of(np.tile(X, (5, 1)), np.tile(y, 5), **options)
    assert problem.n_rows == 40
    assert_allclose(sizes(problem), 100, atol=1.001)


def test_a_member_that_cannot_take_weights_says_so():
    X, y = make_problem(0)
    model = AutoAUC(members=[KNeighborsClassifier(), GaussianNB()])
    with pytest.warns(UserWarning, match="cannot take weights") as said:
        model.fit(X, y, sample_weight=np.linspace(0.1, 2, len(y)))
    assert [str(w.message).split()[2] for w in said] == ["KNeighborsClassifier"]
    counts = 1 + np.arange(len(y)) % 3  # these it takes as repeats, with no warning
    model.fit(X, y, sample_weight=counts)
    assert model.members_[0].n_samples_fit_ == counts[y != 0].sum()


def test_a_member_whose_scores_are_no_numbers_is_named():
    class Broken(GaussianNB):
        def decision_function(self, X):
            return np.full(len(X), np.nan)

    with pytest.raises(ValueError, match="Broken gave scores that are not numbers"):
        AutoAUC(members=[Broken(), "linear"]).fit(*make_problem(0))


def test_a_sample_keeps_units_whole():
    units = np.arange(1000) // 10
    sample = draw_sample(units % 2, None, 200, np.random.default_rng(0), units)
    assert_array_equal(np.unique(units[sample.rows], return_counts=True)[1], [10] * 20)
