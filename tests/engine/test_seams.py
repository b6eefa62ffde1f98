"""A member and a supervision from outside the package work in the blend."""

import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_circles
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC
from sklearn_wauc._auto import (
    BlendSettings,
    blend_attributes,
    build_dataset,
    evaluate_blend,
    finish_on_all_rows,
    fit_blend,
)
from sklearn_wauc._core.data import RowSet, Terms
from sklearn_wauc._core.protocols import Comparison, Fit, Supervision
from sklearn_wauc._engine import Member
from sklearn_wauc._labels import Labels
from sklearn_wauc._members import MEMBERS


@dataclass
class GridFit(Fit):
    cells: np.ndarray

    def score(self, views):
        return self.cells[tuple(views.bins[:2] // 16)]

    def check(self, width):
        if width < 2 or self.cells.shape != (16, 16):
            raise ValueError("its grid has the wrong shape")


class Grid(Member):
    """Scores each cell of two columns by how the terms pull on its rows."""

    reads = ("bins",)

    def fit(self, sets, terms):
        pulls, weights = np.zeros((2, 16, 16))
        for rows, pull, spread in zip(sets, terms.pull, terms.spread, strict=True):
            cells = tuple(self.views.bins[:2, rows.rows] // 16)
            np.add.at(pulls, cells, pull * rows.shares)
            np.add.at(weights, cells, spread * rows.shares)
        return GridFit(pulls / (weights + 1e-3))


class Panel(Supervision):
    """Several raters vote on each case. A row is in a set for each of its votes."""

    def __init__(self, votes, cases):
        self.sets = [
            RowSet(np.flatnonzero(column == vote))
            for column in votes.T
            for vote in (-1, 1)
        ]
        pairs = [(1, k + 1, k) for k in range(0, len(self.sets), 2)]
        self.terms, self.units = Terms.of(len(self.sets), pairs), cases
        self.skills = None

    def reweight(self, sets, fit):
        """Raters count for as much as held-out scores agree with them."""
        self.skills = [
            fit.held_out[sets[high].rows].mean() - fit.held_out[sets[low].rows].mean()
            for _, high, low in self.terms
        ]
        pairs = zip(self.skills, self.terms, strict=True)
        weighed = [(max(skill, 0), high, low) for skill, (_, high, low) in pairs]
        return Comparison(sets, Terms.of(len(sets), weighed))


@dataclass(frozen=True)
class PanelLabels(Labels):
    """It is judged by the first rater's votes."""

    panel: Panel

    @classmethod
    def of(cls, panel):
        return cls(
            np.array([-1, 1]), panel.sets[:2], sum(map(len, panel.sets[:2])), panel
        )

    def supervision(self, *_, **__):
        return self.panel


class PanelRanker(AutoAUC):
    def fit(self, X, panel):
        labels, settings = PanelLabels.of(panel), BlendSettings.of(self)
        fitted = fit_blend(build_dataset(X, labels, None, settings), labels, settings)
        fitted = finish_on_all_rows(fitted, labels, settings)
        self._set_fitted(blend_attributes(X, labels, fitted, evaluate_blend(fitted)))
        self.folds_ = [fold.test for fold in fitted.held_out.folds]
        return self


def circles(seed):
    X, inner = make_circles(800, noise=0.08, factor=0.4, random_state=seed)
    return X, 2 * inner - 1


def test_new_member_gets_the_weight_that_it_earns():
    model = AutoAUC(members=["linear", Grid()]).fit(*circles(0))
    assert model.members_ == ["linear", "grid"]
    assert model.weights_[1] > 0.85
    assert pickle.loads(pickle.dumps(model)).score(*circles(1)) > 0.97
    model._blend_.parts[-1].fit.cells = np.zeros(3)
    with pytest.raises(ValueError, match="wrong shape"):
        pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("member", ["additive", "kernel", "forest", "boosted", Grid()])
def test_new_supervision_works_with_every_curved_member(member):
    (X, truth), (new, new_truth) = circles(0), circles(1)
    is_right = np.random.default_rng(0).random((800, 3)) < [0.9, 0.5, 0.85]
    cases = np.arange(800) // 4
    panel = Panel(np.where(is_right, truth[:, None], -truth[:, None]), cases)
    model = PanelRanker(members=["linear", member]).fit(X, panel)
    assert roc_auc_score(new_truth, model.decision_function(new)) > 0.95
    assert np.argmin(panel.skills) == 1
    assert sum(len({*cases[rows]}) for rows in model.folds_) == 200


@pytest.mark.parametrize("name", sorted({*MEMBERS} - {"novelty"}))  # it reads no label
def test_every_built_in_member_is_a_learner_of_the_views_it_names(name):
    X = np.random.default_rng(0).normal(size=(300, 3))
    panel = Panel(np.sign(X[:, :1]), None)
    settings = BlendSettings.of(AutoAUC())
    problem = build_dataset(X, PanelLabels.of(panel), None, settings).problem
    member = MEMBERS[name]
    fit = member.given(problem, seed=0).fit(*problem.whole)
    assert panel.judge(problem.whole.sets, fit.score(problem.views)) > 0.97
    assert {"normal", "plain", "bins"} & {*vars(problem.views)} <= {*member.reads}


class Length(Member, Fit):
    """The length of a raw cell, which the encoder does not pass on."""

    reads = ("raw",)

    def fit(self, sets, terms):
        return Length()

    def score(self, views):
        return views.raw["code"].str.len().to_numpy(float)


def test_a_member_can_read_the_raw_columns():
    y = np.arange(60) % 2
    table = pd.DataFrame({"code": ["ab" * (1 + k) for k in y], "x": np.arange(60) % 7})
    model = AutoAUC(members=[Length()]).fit(table, y)
    assert model.held_out_auc_ == 1
    assert_array_equal(model.predict(table[::-1]), y[::-1])


@pytest.mark.parametrize("member", ["forest", "histogram"])
def test_classifiers_learn_from_rows_that_are_in_both_sets(member):
    (X, truth), new = circles(0), circles(1)
    panel, chance = Panel(truth[:, None], None), 0.5 + 0.3 * truth
    panel.sets = [RowSet(np.arange(800), share) for share in (1 - chance, chance)]
    panel.reweight = lambda *_: None
    labels = PanelLabels(np.array([-1, 1]), panel.sets, 800, panel)
    settings = BlendSettings.of(AutoAUC(members=[member]))
    blend = fit_blend(build_dataset(X, labels, None, settings), labels, settings).blend
    assert roc_auc_score(new[1], blend.score(blend.views(new[0]))) > 0.95
