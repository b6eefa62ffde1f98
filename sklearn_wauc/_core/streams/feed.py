"""Cutting a stream into the learner's own blocks, however the rows arrive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..data import stack_rows
from ..types import Array, Matrix
from .base import OnlineLearner

Chunk = tuple[Matrix, Array, Array]  # rows, slots and weights


@dataclass(frozen=True)
class Feed:
    """A learner and the rows that wait for its next block. Never changed in place."""

    learner: OnlineLearner
    waiting: tuple[Chunk, ...] = ()
    n_waiting: int = 0

    def extend(
        self, chunk: Chunk, order: Sequence[int], report: Callable[[str], None]
    ) -> "Feed":
        X, slots, weights = chunk
        learner = self.learner
        waiting = self.waiting
        n_waiting = self.n_waiting
        start = 0
        while (stop := start + learner.block_length() - n_waiting) <= len(slots):
            learner = learner if start else learner.snapshot()
            block = X[start:stop], slots[start:stop], weights[start:stop]
            learner.update(*(_joined([*waiting, block]) if waiting else block), order)
            if start // 100_000 < stop // 100_000:
                report(f"{learner.running.n_rows:,} rows")
            waiting, n_waiting, start = (), 0, stop
        if start < len(slots):
            # The caller may reuse its arrays.
            waiting += (
                (X[start:].copy(), slots[start:].copy(), weights[start:].copy()),
            )
        return Feed(learner, waiting, n_waiting + len(slots) - start)

    @property
    def counts(self) -> Array:
        """The rows of each slot, the waiting ones too."""
        counts = self.learner.running.counts
        waiting = [
            np.bincount(slots, minlength=len(counts)) for _, slots, _ in self.waiting
        ]
        return sum(waiting, start=counts)

    def current(self, order: Sequence[int]) -> OnlineLearner:
        """The learner as it would be if the waiting rows made a block."""
        if not self.waiting:
            return self.learner
        learner = self.learner.snapshot()
        learner.update(*_joined(self.waiting), order)
        return learner


def _joined(chunks: Sequence[Chunk]) -> Chunk:
    rows, slots, weights = zip(*chunks, strict=True)
    return stack_rows(list(rows)), np.concatenate(slots), np.concatenate(weights)
