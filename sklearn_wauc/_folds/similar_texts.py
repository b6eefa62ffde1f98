"""Texts that repeat, but for a prefix, tags or a signature."""

import re
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction import FeatureHasher

from .._core.data import slices, thin
from .._core.types import Array
from .._tables import Column, count_words

# All set by hand.
_LEAST_WORDS, _LEAST_TEXTS = 4, 20  # of a column of sentences, on average and in all
_CONTAINED, _OF_THE_LONGER = (
    0.8,
    0.3,
)  # the shares of their word pairs that copies share
_MOST_CHARACTERS, _KEYS_OF_A_TEXT, _MOST_SHARING = 2000, 4, 30
_TAG, _WORD = re.compile(r"</?\w[^<>]*>"), re.compile(r"\w+")


def holds_sentences(column: Column) -> bool:
    if column.cells is None or len(column.spellings[0]) < _LEAST_TEXTS:
        return False
    texts = thin(column.spellings[0], at_most=50)
    n_words = [count_words(re.sub(r"\d", "", text[:200])) for text in texts]
    return bool(np.mean(n_words) >= _LEAST_WORDS)


def similar_texts(column: Column) -> Array:
    """One number for the rows whose texts share nearly all their pairs of words."""
    texts, places = column.keys
    hasher = FeatureHasher(2**22, input_type="string", alternate_sign=False)
    pairs = sparse.csr_array(hasher.transform(map(_word_pairs, texts)))
    sizes, keys = np.diff(pairs.indptr), _rarest(pairs)
    first, second = sparse.triu(keys @ keys.T, 1).nonzero()
    shared = np.zeros(len(first))
    for part in slices(len(first), 10_000):
        shared[part] = (pairs[first[part]] * pairs[second[part]]).sum(axis=1)
    shorter, longer = np.sort([sizes[first], sizes[second]], axis=0)
    is_copy = shared >= np.maximum(_CONTAINED * shorter, _OF_THE_LONGER * longer)
    edges = np.ones(is_copy.sum()), (first[is_copy], second[is_copy])
    graph = sparse.coo_array(edges, shape=(len(texts), len(texts)))
    groups = connected_components(graph, directed=False)[1][places]
    # A blank, or a stock phrase that many rows have, is no one case's text.
    is_stock = np.bincount(groups)[groups] > max(
        len(groups) / _LEAST_TEXTS, _MOST_SHARING
    )
    return np.where(
        column.is_missing | is_stock, len(texts) + np.arange(len(groups)), groups
    )


def _word_pairs(text: str) -> set[str]:
    words = _WORD.findall(_TAG.sub(" ", text[:_MOST_CHARACTERS]))
    return {*map(" ".join, pairwise(words))} or {" ".join(words)}


def _rarest(pairs: sparse.csr_array) -> sparse.csr_array:
    """Each text's few rarest pairs that another has. Only texts that share one meet."""
    rows, columns = pairs.nonzero()
    counts = np.bincount(columns)[columns]
    kept = (counts > 1) & (counts <= _MOST_SHARING)
    order = np.lexsort([columns[kept], counts[kept], rows[kept]])
    rows, columns = rows[kept][order], columns[kept][order]
    is_key = np.arange(len(rows)) - rows.searchsorted(rows) < _KEYS_OF_A_TEXT
    columns = np.unique(columns[is_key], return_inverse=True)[1]
    shape = pairs.shape[0], columns.max(initial=0) + 1
    return sparse.csr_array((np.ones(len(columns)), (rows[is_key], columns)), shape)
