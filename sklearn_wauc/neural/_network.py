"""Building the network, and feeding it rows a batch at a time."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from .._core.data import Features, NotFiniteError, RowSet, slices
from .._core.types import Array, Matrix

_HIDDEN = 256, 128
_BATCH_ROWS, _BATCH_FLOATS = 512, 2**22
_FARTHEST = 10  # from the mean, once scaled


@dataclass(frozen=True)
class Rows:
    """A matrix whose rows become tensors of ``shape`` on ``device``."""

    source: Matrix
    shape: tuple[int, ...]
    device: torch.device

    def __getitem__(self, rows: Array) -> Tensor:
        block = self.source[rows]
        block = block.toarray() if sparse.issparse(block) else block
        if block.dtype == np.float64 and self.device.type == "mps":
            block = block.astype(np.float32)  # which has no doubles
        tensor = torch.from_numpy(np.ascontiguousarray(block)).to(self.device)
        tensor = tensor if tensor.is_floating_point() else tensor.float()
        return tensor.view(-1, *self.shape)

    def batches(self, rows: Array) -> Iterator[tuple[slice, Tensor]]:
        step = int(np.clip(_BATCH_FLOATS // prod(self.shape), 1, _BATCH_ROWS))
        return ((part, self[rows[part]]) for part in slices(len(rows), step))


class Scorer(nn.Module):
    """Standardises, applies the network, and gives a column for each head."""

    centre: Tensor
    factor: Tensor
    precision: Tensor

    def __init__(self, network: nn.Module, centre: Array, factor: Array) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("precision", torch.zeros((), dtype=torch.float32))
        # In doubles, and not buffers: single precision loses columns near 1e8.
        self.centre, self.factor = torch.tensor(centre), torch.tensor(factor)

    def forward(self, x: Tensor) -> Tensor:
        scaled = (x - self.centre.to(x)).mul_(self.factor.to(x))
        output = self.network(scaled.to(self.precision.dtype))
        if not isinstance(output, Tensor) or output.shape[:1] != x.shape[:1]:
            raise ValueError(
                "module must return one tensor, with a score for each row."
            )
        output = output.to(torch.promote_types(output.dtype, torch.float32))
        return output.reshape(len(x), -1)


def scaling(features: Features, rows: RowSet, shape: tuple[int, ...]) -> list[Array]:
    """A centre and a factor for each column of a table, or one of each for images."""
    moments = features.moments(rows, diagonal=True)
    mean, variance = moments.mean, moments.variances
    if len(shape) > 1:
        mean, variance = mean.mean(keepdims=True), variance.mean() + mean.var()
        deviation = np.sqrt([variance])
    else:
        # Standardising a column that is almost always 0 would make its other values
        # huge, so widen its deviation.
        ends = features.source.min(axis=0), features.source.max(axis=0)
        dense = [end.toarray().ravel() if sparse.issparse(end) else end for end in ends]
        reach = np.abs(np.array(dense) - mean).max(axis=0)
        deviation = np.sqrt(variance)
        deviation = np.clip(reach / _FARTHEST, deviation, _FARTHEST * deviation)
    if not np.isfinite(deviation).all():
        raise NotFiniteError
    return [mean, 1 / np.where(deviation > 1e-14 * np.abs(mean), deviation, np.inf)]


def build(module: Any, shape: tuple[int, ...], n_outputs: int) -> nn.Module:
    """The user's network, as our own copy; or else the perceptron."""
    if module is None:
        first, second = _HIDDEN
        return nn.Sequential(
            nn.Flatten(),
            nn.Linear(prod(shape), first),
            nn.ReLU(),
            nn.Linear(first, second),
            nn.ReLU(),
            nn.Linear(second, n_outputs),
        ).float()
    network = deepcopy(module) if isinstance(module, nn.Module) else None
    network = module(shape, n_outputs) if network is None else network
    if not isinstance(network, nn.Module):
        raise ValueError(f"module must build a torch.nn.Module; got {network!r}.")
    return network.float()


@torch.no_grad()
def score_rows(scorer: nn.Module, data: Rows, rows: Array) -> Array:
    """The mean of the heads, as doubles."""
    scorer.eval()
    scores = np.empty(len(rows))
    for part, x in data.batches(rows):
        scores[part] = scorer(x).mean(dim=1).cpu().numpy()
    return scores


def find_device(name: Any) -> torch.device:
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        cause = str(error).splitlines()[0]
        raise ValueError(
            f"device={name!r} cannot be used ({cause}). Try 'cpu'."
        ) from None
