"""The moments of each set of a stream, with optional forgetting."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from ..data import Features, Moments, RowSet


def faded(rows: RowSet, half_life: float | None) -> RowSet:
    """Halve weights every ``half_life`` rows back from the set's own latest row.

    Only ratios within a set matter, and this way a set that pauses never underflows.
    """
    if half_life is None:
        return rows
    return rows.scaled(0.5 ** ((rows.rows[-1] - rows.rows) / half_life))


@dataclass(frozen=True)
class History:
    """For each label: its moments, and the stream position of its latest row."""

    # Pairs, not a dict, because a model file would turn the key False into True.
    sets: tuple[tuple[Hashable, tuple[Moments, int]], ...] = ()
    n_rows: int = 0

    def moments(self, labels: Sequence[Hashable]) -> list[Moments]:
        return [dict(self.sets)[label][0] for label in labels]

    def extend(
        self,
        features: Features,
        labels: Sequence[Hashable],
        sets: Sequence[RowSet],
        half_life: float | None,
    ) -> "History":
        merged = dict(self.sets)
        for label, rows in zip(labels, sets, strict=True):
            moments = features.moments(faded(rows, half_life))
            latest = self.n_rows + int(rows.rows[-1])
            if label in merged:
                old, then = merged[label]
                if half_life is not None:
                    old = old.scaled(max(0.5 ** ((latest - then) / half_life), 1e-100))
                moments = old + moments
            merged[label] = moments, latest
        return History(tuple(merged.items()), self.n_rows + features.shape[0])
