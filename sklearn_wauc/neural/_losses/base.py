"""Reading a batch, and what the min-max losses share."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..._core.data import RowSet
from ..._core.types import Array
from ..._labels import check_share, check_weights, show_values
from ..._utils.warn import warn

CODES = np.array([-1, 0, 1])
_PAIRLESS_BATCHES = 5  # a stray one, such as the last of an epoch, does no harm


def to_numpy(values: Any) -> Array:
    if not isinstance(values, Tensor):
        return np.asarray(values)
    values = values.detach().cpu()
    return (values.double() if values.is_floating_point() else values).numpy()


def like(values: Array, scores: Tensor) -> Tensor:
    return torch.as_tensor(values, dtype=scores.dtype, device=scores.device)


def read_batch(
    scores: Tensor, y: Any, sample_weight: Any, labels: Array = CODES, n_heads: int = 1
) -> tuple[Tensor, Array]:
    """Scores as columns, and each row's weight in each of the labels' sets."""
    ids = to_numpy(y).ravel()
    if ids.dtype == bool and labels is CODES:
        ids = np.where(ids, 1, -1)  # as in fit, False is a negative
    if scores.shape not in ((len(ids),), (len(ids), 1), (len(ids), n_heads)):
        raise ValueError(
            f"scores has shape {tuple(scores.shape)} for {len(ids)} labels. Give the "
            f"network one output{f', or {n_heads}' if n_heads > 1 else ''}."
        )
    member = ids == labels[:, None]
    if np.count_nonzero(member) != len(ids):
        raise ValueError(
            f"y holds {show_values(np.unique(ids[~member.any(axis=0)]))}, but must be "
            f"among {show_values(labels)}. Recode it, for labels with encode_labels."
        )
    given = None if sample_weight is None else to_numpy(sample_weight)
    weights = check_weights(given, len(ids))
    # Sums over a batch need more than half precision.
    columns = scores.to(torch.promote_types(scores.dtype, torch.float32))
    columns = columns if columns.ndim == 2 else columns[:, None]
    return columns, member * (1.0 if weights is None else weights)


def row_sets(masses: Array) -> list[RowSet]:
    return [RowSet(rows := np.flatnonzero(mass), mass[rows]) for mass in masses]


def shares(masses: Array) -> Array:
    """Each set's weights scaled to sum to 1, or left at 0."""
    totals = masses.sum(axis=-1, keepdims=True)
    return masses / np.where(totals > 0, totals, 1)


class BatchLoss(nn.Module):
    """Computes in full precision, and tells when the batches hold no pairs."""

    _n_batches = _n_pairless = 0

    def forward(self, scores: Tensor, y: Any, sample_weight: Any = None) -> Tensor:
        """Return the loss of a batch."""
        ids = to_numpy(y)
        with torch.autocast(scores.device.type, enabled=False):
            value = self._of_batch(scores, ids, sample_weight)
        if scores.requires_grad:
            self._n_batches += 1
            self._n_pairless += bool((ids == ids.ravel()[:1]).all())
            if self._n_pairless >= _PAIRLESS_BATCHES:
                is_usual = self._n_pairless > self._n_batches / 2
                self._n_batches = self._n_pairless = 0
                if is_usual:
                    warn(
                        "Most batches hold rows of only one set, so they have no pairs "
                        "and teach nothing. Draw them with SetBatchSampler, which puts "
                        "every set in each batch."
                    )
        return value

    def _of_batch(self, scores: Tensor, y: Any, sample_weight: Any) -> Tensor:
        raise NotImplementedError


class MinMaxLoss(BatchLoss):
    """A loss with scalars of its own: ``minimized`` and ``maximized``."""

    _floor: float | None = None  # of the maximised scalars
    _started: Tensor

    def __init__(self, n_minimized: int, n_maximized: int, follow: float) -> None:
        super().__init__()
        self.follow = check_share(follow, "follow")
        self.minimized = nn.Parameter(torch.zeros(n_minimized), not follow)
        self.maximized = nn.Parameter(torch.zeros(n_maximized), not follow)
        self.register_buffer("_started", torch.tensor(False))
        self.primal = torch.zeros(())

    def parameter_groups(self) -> list[dict[str, Any]]:
        """The scalars, as parameter groups to give :class:`PESG` with a network's."""
        free = {"weight_decay": 0.0}
        ascent = {"maximize": True, "pull": 0.0, "bounds": (self._floor, None)}
        return [
            {"params": [self.minimized], **free},
            {"params": [self.maximized], **free, **ascent},
        ]

    @torch.no_grad()
    def _track(self, lowest: Tensor, highest: Tensor) -> None:
        """Move toward the batch's saddle. The first batch sets the scalars."""
        if self.training and (self.follow or not self._started):
            rate = self.follow if self._started else 1.0
            for scalars, best in (self.minimized, lowest), (self.maximized, highest):
                scalars.lerp_(best.to(scalars), rate)
            self._started.fill_(True)
