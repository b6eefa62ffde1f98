"""LibAUC training a linear model, timed until it ranks as well as ours."""

from time import perf_counter

import numpy as np


def seconds_to_reach(target, measure, X, y, make, most_epochs=20, batch=512):
    """Training time until ``measure(coef) >= target``; infinity if it never does.

    ``make(parameters)`` returns the loss and the optimiser. Measuring is not timed.
    """
    import torch

    torch.manual_seed(0)
    rows, labels = torch.tensor(X, dtype=torch.float32), torch.tensor(y > 0).float()
    model = torch.nn.Linear(X.shape[1], 1)
    loss, optimizer = make(model.parameters())
    spent = 0.0
    for _ in range(most_epochs):
        for some in torch.randperm(len(y)).split(batch * 20):
            start = perf_counter()
            for picks in some.split(batch):
                optimizer.zero_grad()
                loss(torch.sigmoid(model(rows[picks])), labels[picks], picks).backward()
                optimizer.step()
            spent += perf_counter() - start
            if measure(model.weight.detach().numpy()[0]) >= target:
                return spent
    return np.inf


def partial_auc_trainer(n_rows, rate):
    """LibAUC's one-way partial AUC loss with its own optimiser, SOPA-s."""
    from libauc.losses import pAUC_DRO_Loss
    from libauc.optimizers import SOPAs

    def make(parameters):
        loss = pAUC_DRO_Loss(data_len=n_rows, device="cpu")
        return loss, SOPAs(
            parameters, mode="adam", lr=rate, device="cpu", verbose=False
        )

    return make
