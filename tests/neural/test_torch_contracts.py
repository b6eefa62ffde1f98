from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal
from torch import nn

from sklearn_wauc import neural
from sklearn_wauc.datasets import make_gaussian_ranking

X, Y = make_gaussian_ranking(200, 4, auc=0.99, random_state=0)
LOSSES = (
    "PairwiseAUCLoss",
    "SaddleAUCLoss",
    "AUCMarginLoss",
    "PartialAUCLoss",
    "PartialAUCSaddleLoss",
)
SCORES = torch.tensor(X[:, 0]).float()


def fitted(module=None, seed=0):
    options = {"max_iter": 8, "learning_rate": 0.05, "early_stopping": False}
    return neural.NeuralWSAUC(module=module, random_state=seed, **options).fit(X, Y)


def test_hard_weights_on_unlabeled_rows_equal_those_on_the_true_classes():
    """U holds every row, so less the positives' share it is the negatives."""
    options = {"max_fpr": 0.2, "standardize": False}
    expected = neural.PartialAUCLoss(**options)(SCORES, Y)
    scores, y = (
        torch.cat([SCORES, SCORES[Y > 0]]),
        np.repeat([0, 1], [200, np.sum(Y > 0)]),
    )
    found = neural.PartialAUCLoss(unlabeled_prior=np.mean(Y > 0), **options)(scores, y)
    assert found.item() == pytest.approx(expected.item(), rel=1e-4)


@pytest.mark.parametrize("name", LOSSES)
def test_autocast_changes_nothing_and_batches_of_one_set_are_told(name):
    with torch.autocast("cpu"):
        found = getattr(neural, name)()(SCORES, Y)
    assert found == getattr(neural, name)()(SCORES, Y)
    loss, row = getattr(neural, name)(), torch.zeros(1, requires_grad=True)
    with pytest.warns(UserWarning, match="SetBatchSampler"):
        [loss(row, [code]) for code in Y[:10]]


class Awkward(nn.Linear):
    def __init__(self):
        super().__init__(4, 1)
        self.register_buffer("mask", torch.tensor([0, -torch.inf]))

    def forward(self, x):
        return (super().forward(x) * self.mask.softmax(0)[0]).bfloat16()

    def get_extra_state(self):
        return {"version": 2}

    def set_extra_state(self, state):
        assert state == {"version": 2}


def test_masks_extra_state_and_other_precisions():
    model = fitted(lambda *_: Awkward())
    assert model.score(X, Y) > 0.95
    assert model.module_.network.mask[1] == -torch.inf
    torch.set_default_dtype(torch.float64)
    try:
        assert (
            min(fitted(module).score(X, Y) for module in (None, nn.Linear(4, 1))) > 0.9
        )
    finally:
        torch.set_default_dtype(torch.float32)


def test_fits_in_threads_disturb_neither_each_other_nor_the_caller():
    def scores(seed):
        def build(shape, n_outputs):
            return nn.Sequential(
                nn.Linear(4, 16), nn.Dropout(), nn.Linear(16, n_outputs)
            )

        return fitted(build, seed).decision_function(X)

    expected, state = [scores(seed) for seed in range(3)], torch.get_rng_state()
    with ThreadPoolExecutor(3) as pool:
        assert_array_equal(list(pool.map(scores, range(3))), expected)
    assert torch.equal(torch.get_rng_state(), state)
