"""The cluster's data as an estimator sees them: a set is one row, at its mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .._core.data import (
    Features,
    Moments,
    RowSet,
    draw_places,
    landmark_count,
    row_counts,
    stack_rows,
    thin,
    whitening,
)
from .._core.types import Array, Matrix
from .._labels import Labels, PickedLabels, read_labels, read_sets, screen_labels
from ._chunks import Chunks
from ._reading import CONFIRMED, REFUTED, Reader, checked
from ._summaries import Sample

_SAMPLE_ROWS, _SAMPLE_ENTRIES = 1000, 2**16  # of each set, to check its label


@dataclass
class RemoteFeatures:
    """Stands in for `Features`. ``counts`` holds each chunk's rows of each set."""

    chunks: Chunks
    reader: Reader
    counts: Array
    width: int
    known: list[Moments] | None
    is_wide = False

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.counts.sum()), self.width

    @property
    def from_kernel(self) -> bool:
        return self.reader.kernel is not None

    @property
    def is_narrow_input(self) -> bool:
        return not self.from_kernel

    @property
    def set_moments(self) -> list[Moments]:
        if self.known is None:
            self.known = self.summarise(_moments)
        return self.known

    def summarise(self, job: Callable[..., dict], *arguments: Any) -> list[Any]:
        """One pass of a job that gives a summary for each set, by its number."""
        found = self.chunks.summarise(partial(job, self.reader, *arguments))
        return [found[s] for s in range(len(found))]

    def moments(self, rows: RowSet, *, diagonal: bool = False) -> Moments:
        return self.set_moments[rows.rows[0]]

    rough_moments = moments

    def scaled(self, factors: Array) -> "RemoteFeatures":
        return self  # the solvers scale its moments, and never touch its rows

    def draw_landmarks(
        self, sets: Sequence[RowSet], wanted: int | None, random: np.random.RandomState
    ) -> tuple[Array, Matrix]:
        count = landmark_count(wanted, self.shape[0])
        return self.gather(draw_places(self.counts.sum(axis=0), count, random))

    def kernel_space(
        self, kernel: Any, is_rough: bool
    ) -> tuple["RemoteFeatures", Array]:
        whitener = whitening(kernel(kernel.rows), self.shape[0])[1]
        mapped = self.reading(kernel=kernel, whitener=whitener)
        return replace(mapped, width=whitener.shape[1]), whitener

    def reading(self, **changes: Any) -> "RemoteFeatures":
        """The same rows, mapped or damped."""
        return replace(self, reader=replace(self.reader, **changes), known=None)

    def gather(self, places: Array) -> tuple[Array, Matrix]:
        """Rows and their numbers, by their places in the sets laid end to end."""
        starts = np.r_[0, self.counts.T.cumsum()]
        cells = starts.searchsorted(places, "right") - 1
        sets, chunks = np.divmod(cells, len(self.counts))
        picks = np.c_[chunks, sets, places - starts[cells]]
        wanted = np.unique(chunks).tolist()
        found = self.chunks.summarise(partial(_rows, self.reader, picks), wanted)
        offsets = np.r_[0, self.counts.sum(axis=1).cumsum()]
        numbers = np.concatenate([offsets[k] + found[k][0] for k in wanted])
        return numbers, stack_rows([found[k][1] for k in wanted])


def survey(
    chunks: Chunks, reader: Reader, diagonal: bool
) -> tuple[RemoteFeatures, Labels, PickedLabels | None]:
    """The first pass: which sets there are, where their rows lie, and their moments."""
    found = chunks.summarise(partial(_survey, reader, diagonal, len(chunks)))
    verdicts = [key for key in (REFUTED, CONFIRMED) if key in found]
    names = [key for key in found if key not in verdicts]
    sizes = [found[key][0].size.weight for key in names]
    if reader.ordered:
        labeled = read_sets(names, reader.order, sizes)
    else:
        labeled = read_labels(names, sizes).require_two()
    labels = labeled.values.tolist()
    if len(verdicts) == 2:
        labels[-1:-1] = verdicts  # where `with_verdicts` puts them
    moments, tallies, samples = zip(*(found[label] for label in labels), strict=True)
    counts = np.array([[t.get(k, 0) for t in tallies] for k in range(len(chunks))])
    reader = replace(reader, labels=tuple(labels))
    features = RemoteFeatures(chunks, reader, counts, len(moments[0].mean), [*moments])
    masses = row_counts([m.size for m in moments])
    if any(m.size.rows_per_weight != 1 for m in moments):
        features = features.reading(
            weight_factors=masses / [m.size.weight for m in moments]
        )
    sets = [RowSet(np.array([s]), mass[None]) for s, mass in enumerate(masses * 1.0)]
    extra: dict[str, Any] = {"all_values": np.array([-1, 0, 1])} if verdicts else {}
    picked = None
    if len(verdicts) == 2:
        extra["verdicts"] = sets.pop(-3), sets.pop(-2)
    elif len(sets) == 3 and not reader.ordered and not verdicts:
        picked = _screen(labeled, [sample[0].rows for sample in samples])
    return features, Labels(labeled.values, sets, len(labels), **extra), picked


def _screen(labeled: Labels, samples: list[Matrix]) -> PickedLabels | None:
    """How the labels look picked. If they do not, test the label convention."""
    lengths = np.array([rows.shape[0] for rows in samples])
    weights = (np.array([rows.mass.sum() for rows in labeled.sets]) / lengths).repeat(
        lengths
    )
    sample = (
        Features(stack_rows(samples)),
        read_labels(labeled.values.repeat(lengths), weights),
    )
    return screen_labels(*sample)


def _survey(
    reader: Reader, diagonal: bool, n_chunks: int, number: int, X: Any, y: Any
) -> dict:
    found = {}
    with checked(X) as features:
        size = int(np.clip(_SAMPLE_ENTRIES // features.shape[1], 50, _SAMPLE_ROWS))
        for label, rows in reader.by_label(y).items():
            some = thin(rows.rows, at_most=max(2 * size // n_chunks, 10))
            sample = () if reader.ordered else (Sample(features.take(some), size),)
            moments = features.moments(rows, diagonal=diagonal)
            found[label] = moments, {number: len(rows)}, sample
    return found


def _moments(reader: Reader, number: int, X: Any, y: Any) -> dict[int, Moments]:
    features, sets = reader.read(X, y)
    return {s: features.moments(rows) for s, rows in enumerate(sets) if rows}


def sample_sets(reader: Reader, shares: Array, number: int, X: Any, y: Any) -> dict:
    """About a share of each set's rows, with their weights."""
    (features, sets), random = reader.read(X, y), np.random.default_rng(number)
    found = {}
    for s, rows in enumerate(sets):
        if drawn := rows[random.random(len(rows)) < shares[s]]:
            found[s] = [(features.take(drawn.rows), drawn.mass, drawn.counts)]
    return found


def _rows(reader: Reader, picks: Array, number: int, X: Any, y: Any) -> dict:
    features, sets = reader.read(X, y)
    rows = np.sort([sets[s].rows[k] for _, s, k in picks[picks[:, 0] == number]])
    return {number: (rows, features.take(rows))}
