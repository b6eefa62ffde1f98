"""What must never change a ranking, and what one odd value must not ruin."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from marks import on_noise
from sklearn.base import clone, is_classifier
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from test_common import CLASSES, seeded

import sklearn_wauc as wauc
from sklearn_wauc.datasets import make_gaussian_ranking

pytestmark = on_noise

X, Y = make_gaussian_ranking(1000, 8, auc=0.95, random_state=0)
NEW, TRUTH = X[500:], Y[500:]
X, Y = X[:500], Y[:500]
KERNELS = [
    cls(kernel="rbf", n_components=60, random_state=0)
    for cls in (wauc.WSAUC, wauc.SAMULT)
]
MODELS = [*map(seeded, CLASSES), wauc.WSAUC(penalty="l2")]


@pytest.mark.parametrize("value", [9999, -1e30])
@pytest.mark.parametrize("model", MODELS + KERNELS, ids=str)
def test_one_stray_cell_moves_neither_the_ranking_nor_the_cut(model, value):
    spoilt = X.copy()
    spoilt[3, 0] = value
    scores = clone(model).fit(spoilt, Y).decision_function(NEW)
    assert roc_auc_score(TRUTH, scores) > 0.88
    assert np.mean(scores > 0) == pytest.approx(np.mean(TRUTH > 0), abs=0.15)


def test_one_stray_cell_leaves_the_probabilities():
    spoilt = X.copy()
    spoilt[3, 0] = 99999
    fits = (wauc.CalibratedRanker().fit(rows, Y) for rows in (X, spoilt))
    plain, found = (brier_score_loss(TRUTH, m.predict_proba(NEW)[:, 1]) for m in fits)
    assert found < plain + 0.005


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_unit_and_offset_of_a_column_change_no_ranking(model):
    if isinstance(model, wauc.AdversarialAUC):
        model = clone(model).set_params(epsilon=0)  # which is in the columns' units
    rng = np.random.default_rng(0)
    units, offsets = 10.0 ** rng.integers(-4, 6, 8), rng.normal(0, 1000, 8)
    expected = clone(model).fit(X[:200], Y[:200]).decision_function(NEW)
    found = clone(model).fit((X[:200] + offsets) * units, Y[:200])
    errors = np.sort(abs(found.decision_function((NEW + offsets) * units) - expected))
    if isinstance(model, wauc.BoostedAUC):
        # LightGBM always cuts a column at zero, which a row or two may cross.
        assert errors[-3] < 1e-6
    else:
        assert errors[-1] <= 0.02


@pytest.mark.parametrize("model", KERNELS, ids=str)
def test_kernel_takes_a_timestamp(model):
    offset = np.r_[1.7e9, np.zeros(7)]
    assert clone(model).fit(X + offset, Y).score(NEW + offset, TRUTH) > 0.92


@pytest.mark.parametrize("scale", [1e160, 1e-160])
@pytest.mark.parametrize("model", MODELS + KERNELS, ids=str)
def test_extreme_scales_rank_rightly_or_are_refused(model, scale):
    try:
        outcome = clone(model).fit(X[:200] * scale, Y[:200]).score(NEW * scale, TRUTH)
    except ValueError as error:
        outcome = str(error)
    assert "Rescale" in outcome if isinstance(outcome, str) else outcome > 0.85


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("odd", [np.arange(500).astype("M8[D]"), ["a", "b"] * 250])
@pytest.mark.parametrize("cls", [wauc.WSAUC, wauc.SOLA, wauc.BoostedAUC])
def test_dates_and_text_name_their_column(cls, odd, frame):
    with pytest.raises(ValueError, match="Column 'odd'.*AutoAUC.*TableEncoder"):
        cls().fit(frame({"x": X[:, 0], "odd": odd}), Y)


def test_three_classes_have_a_route():
    classes = X[:, :3].argmax(axis=1) + 5
    for model in filter(is_classifier, map(seeded, CLASSES)):
        with pytest.raises(ValueError, match="OneVsRestAUC"):
            model.fit(X, classes)
    assert OneVsRestClassifier(wauc.WSAUC()).fit(X, classes).score(X, classes) > 0.9
