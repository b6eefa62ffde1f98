"""LibAUC training a linear model."""

from time import perf_counter


def train(X, y, make, epochs, batch=512):
    """Yield (seconds spent training, coefficients) after every 20 batches.

    ``make(parameters)`` returns the loss and the optimiser.
    """
    import torch

    torch.manual_seed(0)
    rows, labels = torch.tensor(X, dtype=torch.float32), torch.tensor(y > 0).float()
    model = torch.nn.Linear(X.shape[1], 1)
    loss, optimizer = make(model.parameters())
    spent = 0.0
    for _ in range(epochs):
        for some in torch.randperm(len(y)).split(batch * 20):
            start = perf_counter()
            for picks in some.split(batch):
                if 0 < labels[picks].mean() < 1:
                    optimizer.zero_grad()
                    scores = torch.sigmoid(model(rows[picks]))
                    loss(scores, labels[picks], picks).backward()
                    optimizer.step()
            spent += perf_counter() - start
            yield spent, model.weight.detach().numpy()[0].copy()


def auc_trainer(rate):
    """LibAUC's margin loss for the whole AUC, with PESG."""
    from libauc.losses import AUCMLoss
    from libauc.optimizers import PESG

    def make(parameters):
        loss = AUCMLoss(device="cpu")
        steps = PESG(parameters, loss, lr=rate, device="cpu", verbose=False)
        return lambda scores, labels, _: loss(scores, labels), steps

    return make


def partial_auc_trainer(n_rows, rate, softness=1.0, two_way=False):
    """LibAUC's partial AUC losses, each with its own optimiser."""
    from libauc.losses import pAUC_DRO_Loss, tpAUC_KL_Loss
    from libauc.optimizers import SOPAs, SOTAs

    loss, optimizer = (tpAUC_KL_Loss, SOTAs) if two_way else (pAUC_DRO_Loss, SOPAs)

    def make(parameters):
        return (
            loss(data_len=n_rows, Lambda=softness, device="cpu"),
            optimizer(parameters, mode="adam", lr=rate, device="cpu", verbose=False),
        )

    return make
