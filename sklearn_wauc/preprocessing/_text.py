"""Free text as TF-IDF weights of its word and character n-grams."""

import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from .._core.data import thin
from .._core.types import Array, Matrix

ANALYSERS = "word", "characters"
_MOST_NGRAMS = 30_000
_MOST_TEXTS = 20_000
# Chinese and Japanese put no spaces between words, nor do the scripts from Thai to
# Burmese and Khmer, whose words are longer. Addresses have other marks.
_IDEOGRAPHS, _UNSPACED = "\u2e80-\ud7ff", "\u0e00-\u109f\u1780-\u17ff"
_WORD = re.compile(
    f"[{_IDEOGRAPHS}]|[{_UNSPACED}]{{1,4}}|[^\\s/@{_IDEOGRAPHS}{_UNSPACED}]+"
)


def count_words(text: str) -> int:
    """Roughly, in any script."""
    return len(_WORD.findall(text))


@cache
def _word_with_marks() -> str:
    """Python's own ``\\w`` leaves out the vowel signs of Hindi, Tamil and others."""
    signs = map(chr, range(0x300, 0x20000))
    marks = "".join(sign for sign in signs if unicodedata.category(sign)[0] == "M")
    return rf"\w[\w{marks}]*"


def _options(unit: str, texts: list[str], keeps_marks: bool) -> dict[str, Any]:
    if unit == "characters":
        return {"ngram_range": (2, 5), "analyzer": "char_wb"}
    has_marks = keeps_marks and not all(map(str.isascii, texts))
    pattern = _word_with_marks() if has_marks else r"\w+"
    return {"ngram_range": (1, 2), "token_pattern": pattern}


def fit_ngrams(unit: str, texts: list[str], counts: Array) -> dict[str, Any] | None:
    """The commonest n-grams that several rows have; ``None`` if there are none.

    ``texts`` are sorted and `folded`, so the n-grams can be stored a line each.
    """
    texts, counts = thin(texts, at_most=_MOST_TEXTS), thin(counts, at_most=_MOST_TEXTS)
    vectorizer = CountVectorizer(binary=True, **_options(unit, texts, True))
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
        "keeps_marks": True,  # which the models of earlier releases did not
    }


def ngram_weights(part: dict[str, Any], texts: list[str]) -> Matrix:
    """A row of unit length for each text."""
    options = _options(part["feature"], texts, part.get("keeps_marks", False))
    vectorizer = CountVectorizer(vocabulary=part["ngrams"].split("\n"), **options)
    weights = sparse.csr_array(vectorizer.transform(texts), dtype=float)
    weights.data = (1 + np.log(weights.data)) * part["idf"][weights.indices]
    return normalize(weights)
