"""Which columns of an encoded table are text, and so have members of their own."""

from typing import NamedTuple

import numpy as np

from ..types import Array, Matrix

_TEXT_WIDTH = 1024
NO_COLUMNS = np.zeros(0, dtype=int)


class Layout(NamedTuple):
    """The numbers of the columns that are no ordinary ones."""

    #: TF-IDF weights of n-grams.
    words: Array = NO_COLUMNS
    characters: Array = NO_COLUMNS
    #: The coordinates of embeddings.
    vectors: Array = NO_COLUMNS
    #: The lengths of texts. The dense views do see these.
    lengths: Array = NO_COLUMNS
    #: For every column, a number for the table's column that it came from, if known.
    sources: Array = NO_COLUMNS

    def by_source(self) -> list["Layout"]:
        """The part of each of the table's columns of text or vectors."""
        if not len(self.sources):
            return [self]
        return [
            Layout(*(columns[self.sources[columns] == source] for columns in self[:4]))
            for source in np.unique(self.sources[self.apart])
        ]

    @property
    def ngrams(self) -> Array:
        return np.r_[self.words, self.characters]

    @property
    def apart(self) -> Array:
        """What the dense views leave out. Trees would learn single words by heart."""
        return np.r_[self.ngrams, self.vectors]


def guess_layout(X: Matrix, weights: Array) -> Layout:
    """In a wide matrix from any encoder, columns of rare fractions are n-grams."""
    if X.shape[1] <= _TEXT_WIDTH:
        return Layout()
    filled = (X != 0).T @ weights
    fractions = (X > 0).T @ weights - (X >= 1).T @ weights
    is_ngram = (fractions > 0.5 * filled) & (filled < 0.999 * weights.sum())
    return Layout(characters=np.flatnonzero(is_ngram))
