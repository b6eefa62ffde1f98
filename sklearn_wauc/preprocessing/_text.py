"""Free text as TF-IDF weights of its word and character n-grams."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from .._core.data import thin
from .._core.types import Array, Matrix

ANALYSERS: dict[str, dict[str, Any]] = {
    "word": {"ngram_range": (1, 2), "token_pattern": r"\w+"},
    "characters": {"ngram_range": (2, 5), "analyzer": "char_wb"},
}
_MOST_NGRAMS = 30_000
_MOST_TEXTS = 20_000


def fit_ngrams(unit: str, texts: list[str], counts: Array) -> dict[str, Any] | None:
    """The commonest n-grams that several rows have; ``None`` if there are none.

    ``texts`` are sorted and `folded`, so the n-grams can be stored a line each.
    """
    texts, counts = thin(texts, at_most=_MOST_TEXTS), thin(counts, at_most=_MOST_TEXTS)
    vectorizer = CountVectorizer(binary=True, **ANALYSERS[unit])
    if not any(map(vectorizer.build_analyzer(), texts)):
        return None
    rows_with = vectorizer.fit_transform(texts).T @ counts
    kept = np.sort(np.argsort(-rows_with, kind="stable")[:_MOST_NGRAMS])
    kept = kept[rows_with[kept] > 1.5]
    if not len(kept):
        return None
    return {
        "ngrams": "\n".join(vectorizer.get_feature_names_out()[kept]),
        "idf": 1 + np.log((1 + counts.sum()) / (1 + rows_with[kept])),
    }


def ngram_weights(unit: str, texts: list[str], ngrams: str, idf: Array) -> Matrix:
    """A row of unit length for each text."""
    vectorizer = CountVectorizer(vocabulary=ngrams.split("\n"), **ANALYSERS[unit])
    weights = sparse.csr_array(vectorizer.transform(texts), dtype=float)
    weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
    return normalize(weights)
