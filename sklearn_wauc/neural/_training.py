"""The one training loop. What differs between estimators is their `Objective`."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from .._core.types import Array
from ._losses.base import MinMaxLoss, like, shares
from ._network import Rows
from ._pesg import PESG
from ._sampler import SetBatchSampler

# PESG's stages: their length, and the factor on the step after each. Set by hand.
_STAGE_EPOCHS, _STAGE_DECAY = 3, 0.8
_AVERAGE_EVERY = 4  # steps
_EXPLOSION = 1e4  # times the first loss


@dataclass(frozen=True)
class Batch:
    """Rows, their sets' codes or numbers, and their weights."""

    x: Tensor
    y: Array
    weights: Array


@dataclass
class Objective:
    """A loss, what is done to the scores before it, and to the rows before that."""

    loss: nn.Module
    link: Callable[[Tensor], Tensor] = lambda scores: scores
    perturb: Callable[[nn.Module, Batch], Batch] = lambda _, batch: batch

    def of(self, scores: Tensor, batch: Batch) -> Tensor:
        return self.loss(self.link(scores), batch.y, batch.weights)


class DivergenceError(ValueError):
    """The loss or the weights ran away."""


@dataclass
class Trainer:
    """Trains ``scorer`` on ``rows`` of the data; y and weights have one entry each."""

    scorer: nn.Module
    data: Rows
    rows: Array
    y: Array
    weights: Array
    sampler: SetBatchSampler
    optimizer: torch.optim.Optimizer
    compositional: bool
    n_epochs: int = 0
    _limits: dict[nn.Module, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._places = np.unique(self.y, return_inverse=True)[1]
        self._totals = np.bincount(self._places, self.weights)

    def epoch(self, objective: Objective) -> tuple[float, dict[str, Tensor]]:
        """The mean primal loss, and the mean weights: they beat the last ones."""
        loss = objective.loss
        if loss not in self._limits:
            self._register_loss(loss)
        if isinstance(self.optimizer, PESG) and not self.n_epochs % _STAGE_EPOCHS:
            self.optimizer.new_stage(_STAGE_DECAY if self.n_epochs else 1)
        values, average, count = [], dict[str, Tensor](), 0
        for step, picks in enumerate(self.sampler, 1):
            batch = objective.perturb(self.scorer, self._batch(np.array(picks)))
            self.scorer.train()
            if self.compositional:
                self._step(_cross_entropy(self.scorer(batch.x), batch))
            value = objective.of(self.scorer(batch.x), batch)
            self._step(value)
            values.append(
                loss.primal if isinstance(loss, MinMaxLoss) else value.detach()
            )
            if not (len(self.sampler) - step) % _AVERAGE_EVERY:
                count += 1
                _blend(average, self.scorer.state_dict(), 1 / count)
        self.n_epochs += 1
        mean = float(torch.stack(values).mean())
        limit = self._limits.setdefault(loss, _EXPLOSION * (1 + abs(float(values[0]))))
        # Only weights: a buffer, such as an attention mask, may well hold infinity.
        if not (
            mean < limit and all(t.isfinite().all() for t in self.scorer.parameters())
        ):
            raise DivergenceError
        return mean, average

    def _register_loss(self, loss: nn.Module) -> None:
        loss.to(self.data.device)
        if isinstance(loss, MinMaxLoss) and not loss.follow:
            for group in loss.parameter_groups():
                self.optimizer.add_param_group(group)

    def _batch(self, picks: Array) -> Batch:
        places, weights = self._places[picks], self.weights[picks]
        # Undo the repeating of rare sets, where several sets form one side.
        weights = weights * (self._totals / np.bincount(places, weights))[places]
        return Batch(self.data[self.rows[picks]], self.y[picks], weights)

    def _step(self, value: Tensor) -> None:
        self.optimizer.zero_grad()
        value.backward()
        self.optimizer.step()


def _blend(average: dict[str, Tensor], state: dict[str, Tensor], share: float) -> None:
    for name, value in state.items():
        if name.endswith("_extra_state"):
            average[name] = deepcopy(value)
        elif name in average and value.is_floating_point():
            moved = average[name].lerp(value, share)
            average[name] = moved.where(value.isfinite(), value)
        else:
            average[name] = value.clone()


def _cross_entropy(scores: Tensor, batch: Batch) -> Tensor:
    """Balanced, of the sets above the middle of the order against those below it."""
    middle = (batch.y.min() + batch.y.max()) / 2
    above, below = shares(
        np.array([batch.y > middle, batch.y < middle]) * batch.weights
    )
    margins = scores * like(np.sign(above - below), scores)[:, None]
    losses = nn.functional.softplus(-margins).mean(dim=1)
    return like((above + below) / 2, scores) @ losses
