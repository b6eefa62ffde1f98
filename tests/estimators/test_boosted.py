import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import make_problem
from sklearn.datasets import make_circles, make_moons

from sklearn_wauc import BoostedAUC
from sklearn_wauc._core.data import RowSet, Views, fit_quantiles, semi_supervised_terms
from sklearn_wauc._core.losses import LOSSES
from sklearn_wauc._core.protocols import Comparison
from sklearn_wauc._core.trees import Booster, apply_symmetric
from sklearn_wauc._members import PairBooster


@pytest.mark.parametrize("loss", sorted(set(LOSSES) - {"barrier_hinge"}))
def test_every_loss_learns_a_ring(loss):
    X, y = make_circles(600, noise=0.1, factor=0.5, random_state=0)
    model = BoostedAUC(loss=loss, n_estimators=60, learning_rate=0.1).fit(
        X[:300], y[:300]
    )
    assert model.score(X[300:], y[300:]) > 0.93


def test_it_stops_sooner_on_noise():
    X, y = make_circles(400, noise=0.1, factor=0.5, random_state=0)
    shuffled = np.random.default_rng(0).permutation(y)
    counts = [
        BoostedAUC(num_leaves=2).fit(X, labels).n_estimators_
        for labels in (shuffled, y)
    ]
    assert counts[0] < counts[1]


def test_lent_labels_help_on_clusters():
    X, truth = make_moons(600, noise=0.08, random_state=0)
    y = np.where(np.arange(600) < 14, 2 * truth - 1, 0)
    options = {"n_estimators": 100, "learning_rate": 0.1}
    alone = BoostedAUC(supervised_weight=1, **options).fit(X, y)
    lent = BoostedAUC(supervised_weight=0.5, n_neighbors=20, **options).fit(X, y)
    assert lent.score(X, truth) > alone.score(X, truth) + 0.01


def two_sets(y):
    sets = [RowSet(np.flatnonzero(y == code)) for code in (-1, 1)]
    return Comparison(sets, semi_supervised_terms(2))


def test_stored_trees_score_as_lightgbm_does():
    X, y = make_problem(0, n=300, codes=(-1, 1))
    X[::7, 0], X[:, 1] = np.nan, X[:, 1] + 1.7e9
    booster = PairBooster(X, two_sets(y), LOSSES["logistic"], {"num_threads": 1})
    booster.grow(20)
    X[::5, 2] = np.nan
    assert_allclose(booster.model().score(X), booster._booster.predict(X), atol=1e-6)


def test_symmetric_trees_score_as_a_walk_down_each():
    X, y = make_problem(0, n=80, codes=(-1, 1))
    bins = Views(X, fit_quantiles(X, np.ones(80))[0]).bins
    booster = Booster(bins, *two_sets(y), 0.1, np.random.default_rng(0))
    for _ in range(5):
        booster.grow()
    trees, expected = booster.trees(5), np.zeros(80)
    for row in range(80):
        for columns, cuts, leaves in zip(*trees.values(), strict=True):
            path = "".join(str(int(is_above)) for is_above in bins[columns, row] > cuts)
            expected[row] += leaves[int(path, 2)]
    assert_allclose(apply_symmetric(trees, bins), expected, atol=1e-7)
    assert_allclose(booster.scores, expected, atol=1e-7)


FORKING = """
import os, signal, sys
import numpy as np
from sklearn_wauc import AutoAUC, BoostedAUC

X = np.random.default_rng(0).normal(size=(2000, 5))
models = BoostedAUC(n_estimators=10, n_jobs=2), AutoAUC(members=["histogram"], n_jobs=2)
scores = [model.fit(X, X[:, 0] > 0).decision_function(X) for model in models]
if not os.fork():
    signal.alarm(60)
    again = [model.fit(X, X[:, 0] > 0).decision_function(X) for model in models]
    os._exit(not np.allclose(again, scores))
sys.exit(os.wait()[1] != 0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only there is forking usual.")
@pytest.mark.slow
def test_a_forked_child_fits_after_its_parent_used_threads():
    threads = os.environ | {"OMP_NUM_THREADS": "2"}
    assert not subprocess.run([sys.executable, "-c", FORKING], env=threads).returncode
