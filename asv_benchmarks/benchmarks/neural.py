"""An epoch of our estimators, beside plain loops on the same network and rows."""

from time import perf_counter

import numpy as np
import torch
from sklearn.base import clone

from sklearn_wauc import neural
from sklearn_wauc.neural._network import build

from .common import Benchmark, needs, size
from .network import small_network

SHAPE, N_ROWS, BATCH = (1, 28, 28), max(size(12_800), 512), 256
ESTIMATORS = {
    "trimmed": neural.NeuralWSAUC(trim_positive=0.2, trim_negative=0.2),
    "ordered sets": neural.NeuralUmAUC(),
    "partial": neural.NeuralPartialAUC(min_tpr=0.5),
}


def plain_epoch(network, X, y, loss, optimizer):
    for rows in torch.randperm(len(y)).split(BATCH):
        optimizer.zero_grad()
        loss(network(X[rows].float().sub_(128).div_(74)), y[rows]).backward()
        optimizer.step()


class Epoch(Benchmark):
    params = [["convolutional", "perceptron"], list(ESTIMATORS)]
    param_names = ["network", "estimator"]

    def setup(self, network, name):
        X = np.random.default_rng(0).integers(0, 256, (N_ROWS, *SHAPE), dtype=np.uint8)
        y = np.resize(range(10) if name == "ordered sets" else [-1, 1], N_ROWS)
        X[y > 0, :, 0] = 0
        module = small_network if network == "convolutional" else None
        self.model = clone(ESTIMATORS[name]).set_params(
            module=module, batch_size=BATCH, early_stopping=False
        )
        self.X, self.y = X, y
        self.network = build(module, SHAPE, 1)

    def ratio(self, loss, optimizer):
        """Epochs of the two alternate, the peer's inside our progress report."""
        rows = torch.tensor(self.X), torch.tensor(self.y[:, None] > 0).float()
        marks = []

        def between(_):
            marks.append(perf_counter())
            plain_epoch(self.network, *rows, loss, optimizer)
            marks.append(perf_counter())

        self.model._report = between
        self.model.set_params(max_iter=7, warm_up=0).fit(self.X, self.y)
        spans = np.diff(marks)
        return float(np.median(spans[1::2]) / np.median(spans[::2]))

    def track_over_cross_entropy(self, *_):
        adam = torch.optim.AdamW(self.network.parameters(), fused=True)
        return self.ratio(torch.nn.BCEWithLogitsLoss(), adam)

    def track_over_libauc(self, *_):
        needs("libauc")
        from libauc.losses import AUCMLoss
        from libauc.optimizers import PESG

        loss = AUCMLoss(device="cpu")
        pesg = PESG(self.network.parameters(), loss, device="cpu", verbose=False)
        return self.ratio(lambda scores, y: loss(scores.sigmoid(), y), pesg)
