import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import roc_curve
from sklearn.model_selection import cross_val_score

from sklearn_wauc import (
    PNUAUC,
    SAMULT,
    WSAUC,
    MultiInstanceAUC,
    plotting,
)
from sklearn_wauc.datasets import (
    flip_labels,
    hide_labels,
    make_bags,
    make_gaussian_ranking,
)

X, y = make_gaussian_ranking(10_000, 3, positive_share=0.3, random_state=0)
TEST, TRUTH = make_gaussian_ranking(40_000, 3, positive_share=0.3, random_state=1)


@pytest.fixture
def ax():
    matplotlib.use("agg")
    yield plt.subplots()[1]
    plt.close("all")


def test_roc_display_recovers_the_true_curve(ax):
    shown = plotting.WeakRocDisplay.from_predictions(
        hide_labels(y, keep=(1 / 6, 0), random_state=0),
        X.sum(axis=1),
        unlabeled_prior=2500 / 9500,
        max_fpr=0.2,
        ax=ax,
    )
    true = np.interp(shown.fpr, *roc_curve(TRUTH, TEST.sum(axis=1))[:2])
    assert_allclose(shown.tpr[40:], true[40:], atol=0.05)
    assert np.mean((shown.low <= true + 0.005) & (true - 0.005 <= shown.high)) > 0.8
    assert "partial area" in ax.get_legend_handles_labels()[1]


def test_score_display_marks_what_was_trimmed(ax):
    weak = flip_labels(y, rate=0.2, random_state=0)
    model = WSAUC(trim_positive=0.3, trim_negative=0.1).fit(X, weak)
    shown = plotting.ScoreDistributionDisplay.from_estimator(model, X, weak, ax=ax)
    assert_allclose([part.sum() for part in shown.trimmed.values()], [0.1, 0.3])
    assert not shown.trimmed["positive"][30:].any()


def test_path_display(ax):
    display = plotting.RegularizationPathDisplay
    shown = display.from_estimator(SAMULT(), X, y, alphas=[10, 0.1], ax=ax)
    assert_allclose(shown.aucs, 0.9, atol=0.01)
    assert shown.coefs.shape == (2, 3)
    scores = np.c_[X[:, 0], X.sum(axis=1)]
    assert (
        np.diff(display.from_predictions(y, scores, alphas=[5, 1], ax=ax).aucs) < -0.1
    )


def test_displays_agree_with_their_estimator(ax):
    rows, bags, _ = make_bags(X, y, n_bags=40, random_state=0)
    model = MultiInstanceAUC(pooling="mean").fit(rows, bags)
    roc = plotting.WeakRocDisplay.from_estimator(model, rows, bags, ax=ax)
    assert roc.auc.estimate == pytest.approx(model.score(rows, bags))

    weak = hide_labels(y, keep=(1 / 6, 0), random_state=0)
    untrimmed = PNUAUC(unlabeled_prior=0.3).fit(X, weak)
    found = plotting.ScoreDistributionDisplay.from_estimator(untrimmed, X, weak, ax=ax)
    assert not found.trimmed["unlabeled"].any()
    with pytest.raises(ValueError, match="fitted on"):
        found.from_estimator(untrimmed, X, np.where(y > 0, "fraud", "ok"), ax=ax)

    other = RidgeClassifier(alpha=1)
    path = plotting.RegularizationPathDisplay.from_estimator(
        other, X, y, alphas=[1], ax=ax
    )
    assert_allclose(path.aucs, cross_val_score(other, X, y, scoring="roc_auc").mean())
