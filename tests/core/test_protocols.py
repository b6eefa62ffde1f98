"""A learner and a supervision from outside the package work with those inside."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.ensemble import RandomForestRegressor

from sklearn_wauc._core.data import Features, RowSet, as_counts, semi_supervised_terms
from sklearn_wauc._core.linear import LinearLearner, LinearSettings, Stopping
from sklearn_wauc._core.losses import get_loss
from sklearn_wauc._core.protocols import Comparison, Learner, Supervision
from sklearn_wauc._core.weak import BagLabels, OrderedSets, RowLabels, train
from sklearn_wauc._labels import read_labels, read_sets
from sklearn_wauc.datasets import flip_labels, make_gaussian_ranking, make_sets
from sklearn_wauc.metrics import weak_auc_score


@dataclass
class ForestFit:
    forest: RandomForestRegressor
    scores: np.ndarray
    held_out: np.ndarray

    def score(self, features):
        return self.forest.predict(features.source)


class ForestLearner(Learner):
    """Regresses each row on whether its terms rank it high or low."""

    def __init__(self, features, sets):
        self.X, self.sets = features.source, as_counts(sets)

    def fit(self, sets, terms):
        weights, pulls = np.zeros((2, len(self.X)))
        for rows, spread, pull in zip(sets, terms.spread, terms.pull, strict=True):
            weights[rows.rows] += spread * rows.shares
            pulls[rows.rows] += pull * rows.shares
        used = weights > 0
        forest = RandomForestRegressor(
            40, min_samples_leaf=10, max_features=1, oob_score=True, random_state=0
        )
        forest.fit(self.X[used], pulls[used] / weights[used], weights[used])
        scores = forest.predict(self.X)
        held_out = scores.copy()
        held_out[used] = forest.oob_prediction_
        return ForestFit(forest, scores, held_out)


class DoubtedSource(Supervision):
    """Labels from one source are kept only where the model agrees with them."""

    def __init__(self, y, doubted):
        self.sets = [RowSet(np.flatnonzero(y == code)) for code in (-1, 1)]
        self.terms, self.doubted = semi_supervised_terms(2), doubted

    def trim(self, sets, fit):
        low, high = sets
        above = fit.held_out > (low.mean(fit.held_out) + high.mean(fit.held_out)) / 2
        low = low[~(self.doubted & above)[low.rows]]
        high = high[~(self.doubted & ~above)[high.rows]]
        return Comparison([low, high], self.terms)


def linear_learner(features, sets):
    settings = LinearSettings(get_loss("square"), None, True, True, Stopping(100, 1e-4))
    return LinearLearner(features, sets, settings)


def circles(seed):
    X, inner = make_circles(600, noise=0.08, factor=0.4, random_state=seed)
    return X, 2 * inner - 1


def noisy_rows(shares):
    X, truth = circles(0)
    y = flip_labels(truth, rate=0.2, random_state=0)
    return X, RowLabels(read_labels(y).sets, shares, 1.0)


def bags():
    X, truth = circles(0)
    ids = np.arange(600) // 2
    y = np.where(np.bincount(ids, truth > 0) > 0, 1, -1)[ids]
    return X, BagLabels(read_labels(y).sets, semi_supervised_terms(2), ids, 0.6)


def ordered_sets():
    X, rates, _ = make_sets(*circles(0), priors=[0.1, 0.5, 0.9], random_state=0)
    return X, OrderedSets(read_sets(rates).sets, "cuts")


@pytest.mark.parametrize(
    ("make", "goes_on"),
    [
        (lambda: noisy_rows(["auto", "auto"]), True),
        (lambda: noisy_rows([0.2, 0.8]), True),
        (bags, True),
        (ordered_sets, False),
    ],
    ids=["estimated shares", "given shares", "bags", "ordered sets"],
)
def test_new_learner_works_with_every_supervision(make, goes_on):
    (X, supervision), (new, truth) = make(), circles(1)
    training = train(supervision, ForestLearner(Features(X), supervision.sets), 2)
    assert weak_auc_score(truth, training.model.score(Features(new))) > 0.97
    assert (training.n_rounds > 0) == goes_on


@pytest.mark.parametrize("make_learner", [linear_learner, ForestLearner])
def test_new_supervision_works_with_every_learner(make_learner):
    X, truth = make_gaussian_ranking(3000, 2, auc=0.99, random_state=0)
    doubted = np.arange(600) % 2 == 0
    y = np.where(doubted, np.where(X[:600, 0] > X[:600, 1], 1, -1), truth[:600])
    aucs = []
    for max_rounds in 0, 3:
        supervision = DoubtedSource(y, doubted)
        learner = make_learner(Features(X[:600]), supervision.sets)
        model = train(supervision, learner, max_rounds).model
        aucs.append(weak_auc_score(truth[600:], model.score(Features(X[600:]))))
    assert aucs[1] > aucs[0] + 0.01
