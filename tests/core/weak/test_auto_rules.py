"""Each of WSAUC's "auto" rules, on data where the true AUC is worse without it.

Some gains are only thousandths, less than the AUC varies between samples. So those
tests compare two settings on the same samples, one of which the rule does not touch.
"""

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris

from sklearn_wauc import WSAUC
from sklearn_wauc.datasets import flip_labels, hide_labels, make_gaussian_ranking

# With so few labels, this is rightly said of the odd sample.
pytestmark = pytest.mark.filterwarnings("ignore:Held-out rows show no order")

IMAGES, DIGIT = load_digits(return_X_y=True)


def samples(X, truth, n_train, seeds, *, wrong=0.0, labelled=1.0):
    """For each seed: training rows, their weak labels, test rows, their true ones."""
    drawn = []
    for seed in seeds:
        train, test = np.split(
            np.random.RandomState(seed).permutation(len(X)), [n_train]
        )
        y = flip_labels(truth[train], rate=wrong, random_state=100 + seed)
        y = hide_labels(y, keep=labelled, random_state=200 + seed)
        drawn.append((X[train], y, X[test], truth[test]))
    return drawn


def true_auc(drawn, **params):
    model = WSAUC(**params)
    return np.mean([model.fit(X, y).score(test, truth) for X, y, test, truth in drawn])


def gain_from_guesses(drawn):
    """Over leaving the unlabeled rows whole. The square loss adds no later step."""
    whole = true_auc(drawn, loss="square", unlabeled_prior=None)
    return true_auc(drawn, loss="square") - whole


def test_shares_are_not_trimmed_without_evidence():
    # So few noisy labels of a rare class cannot say which of them are wrong.
    drawn = samples(IMAGES, DIGIT == 8, 1200, range(16), wrong=0.2, labelled=0.15)
    assert true_auc(drawn) > true_auc(drawn, trim_positive=0, trim_negative=0) - 0.007


def test_a_round_that_lowers_the_held_out_auc_is_undone():
    # The middle species' negatives lie on both sides, so half look mislabelled.
    X, species = load_iris(return_X_y=True)
    assert true_auc(samples(X, species == 1, 105, range(12))) > 0.76


@pytest.fixture(scope="module")
def two_labelled_threes():
    """Guesses from about two positives are often wrong, and each round repeats them."""
    return samples(IMAGES, DIGIT == 3, 1200, range(24), labelled=0.02)


@pytest.mark.slow
def test_rounds_stop_while_the_classes_overlap(two_labelled_threes):
    many, one = (
        true_auc(two_labelled_threes, loss="square", max_rounds=n) for n in (4, 1)
    )
    assert many > one - 0.01


def test_averaging_with_the_untrimmed_fit_softens_a_bad_round(two_labelled_threes):
    assert gain_from_guesses(two_labelled_threes) > -0.0115


def test_guesses_from_a_poor_ranking_count_for_little():
    X, truth = make_gaussian_ranking(
        2500, 60, auc=0.85, positive_share=0.15, random_state=0
    )
    drawn = samples(X, truth, 300, range(24), labelled=1 / 3)
    # Here guesses can only harm; at full weight they cost nearly twice as much.
    assert gain_from_guesses(drawn) > -0.0066


def test_many_guesses_do_not_drown_few_labels():
    drawn = samples(IMAGES, DIGIT % 2, 1400, range(16), labelled=0.03)
    assert gain_from_guesses(drawn) > -0.0015


def test_a_bounded_loss_wins_back_a_cluster_that_trimming_lost():
    # A quarter of the positives lie apart, where the rounds take them for negatives.
    random = np.random.RandomState(0)
    truth = random.rand(4000) < 0.5
    X = random.normal(size=(4000, 4))
    apart = random.rand(4000) < 0.25
    X[truth & ~apart, 0] += 6
    X[truth & apart, 1] += 3
    drawn = samples(X, truth, 2000, range(16), labelled=0.015)
    assert true_auc(drawn) > true_auc(drawn, loss="square") + 0.014
