"""Free text as TF-IDF weights of its word and character n-grams."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from .._core.data import thin
from .._core.types import Array, Matrix
from .sharing import fewest_sharing

ANALYSERS = "word", "characters"
ONLY_NGRAMS = ContextVar("only_ngrams", default=False)
_MOST_NGRAMS = 30_000
_MOST_TEXTS, _MANY_TEXTS = 20_000, 20
# Chinese and Japanese put no spaces between words, nor do the scripts from Thai to
# Burmese and Khmer, whose words are longer. Addresses have other marks.
_IDEOGRAPHS, _UNSPACED = "\u2e80-\ud7ff", "\u0e00-\u109f\u1780-\u17ff"
_WORD = re.compile(
    f"[{_IDEOGRAPHS}]|[{_UNSPACED}]{{1,4}}|[^\\s/@,;|{_IDEOGRAPHS}{_UNSPACED}]+"
)


@contextmanager
def only_ngrams() -> Iterator[None]:
    """Within this, every text has the usual length and the mean vector."""
    token = ONLY_NGRAMS.set(True)
    try:
        yield
    finally:
        ONLY_NGRAMS.reset(token)


def count_words(text: str) -> int:
    """Roughly, in any script."""
    return len(_WORD.findall(text))


@cache
def _marks() -> str:
    """Python's own ``\\w`` leaves out the vowel signs of Hindi, Tamil and others."""
    signs = map(chr, range(0x300, 0x20000))
    marks = "".join(sign for sign in signs if unicodedata.category(sign)[0] == "M")
    return f"[{marks}]"


def words_in(text: str) -> Iterator[re.Match[str]]:
    """A text's words; where a script has no spaces, runs of a few letters."""
    runs = f"[{_IDEOGRAPHS}]{{1,2}}|(?:[{_UNSPACED}]{_marks()}*){{1,4}}"
    return re.finditer(
        f"{runs}|(?:(?![{_IDEOGRAPHS}{_UNSPACED}])\\w{_marks()}*)+", text
    )


@lru_cache(maxsize=32)
def _vectorizer(unit: str, has_marks: bool, ngrams: str) -> Any:
    """Its vocabulary is slow to set up, and so is kept between calls."""
    vocabulary = ngrams.split("\n") if ngrams else None
    if unit == "characters":
        return CountVectorizer(
            analyzer="char_wb", ngram_range=(2, 5), vocabulary=vocabulary
        )
    pattern = rf"\w(?:\w|{_marks()})*" if has_marks else r"\w+"
    return CountVectorizer(
        token_pattern=pattern, ngram_range=(1, 2), vocabulary=vocabulary
    )


def _counts(
    unit: str, texts: list[str], keeps_marks: bool = True, ngrams: str = ""
) -> tuple[Matrix, Any]:
    """How often each text has each n-gram, by default of all, and the counter."""
    has_marks = unit == "word" and keeps_marks and not all(map(str.isascii, texts))
    vectorizer = _vectorizer(unit, has_marks, ngrams)
    vectorizer = vectorizer if ngrams else clone(vectorizer)
    count = vectorizer.transform if ngrams else vectorizer.fit_transform
    if unit == "word" or len(texts) < _MANY_TEXTS:
        return sparse.csr_array(count(texts)), vectorizer
    # Runs of characters stay within words, so each distinct word is cut up only once.
    by_word = CountVectorizer(analyzer=str.split)
    words = sparse.csr_array(by_word.fit_transform([*texts, "-"]))[:-1]
    return words @ sparse.csr_array(count(by_word.get_feature_names_out())), vectorizer


def fit_ngrams(unit: str, texts: list[str], counts: Array) -> dict[str, Any] | None:
    """The commonest n-grams that many rows have; ``None`` if there are none.

    ``texts`` are sorted and `folded`, so the n-grams can be stored a line each.
    """
    texts, counts = thin(texts, at_most=_MOST_TEXTS), thin(counts, at_most=_MOST_TEXTS)
    if not any(map(_vectorizer(unit, False, "").build_analyzer(), texts)):
        return None
    found, vectorizer = _counts(unit, texts)
    found.data[:] = 1
    rows_with = found.T @ counts
    kept = np.sort(np.argsort(-rows_with, kind="stable")[:_MOST_NGRAMS])
    kept = kept[rows_with[kept] > max(fewest_sharing(counts.sum()), 1.5)]
    if not len(kept):
        return None
    return {
        "ngrams": "\n".join(vectorizer.get_feature_names_out()[kept]),
        "idf": 1 + np.log((1 + counts.sum()) / (1 + rows_with[kept])),
        "keeps_marks": True,  # which the models of earlier releases did not
    }


def ngram_weights(part: dict[str, Any], texts: list[str]) -> Matrix:
    """A row of unit length for each text."""
    keeps_marks = part.get("keeps_marks", False)
    weights = _counts(part["feature"], texts, keeps_marks, part["ngrams"])[0].astype(
        float
    )
    weights.data = (1 + np.log(weights.data)) * part["idf"][weights.indices]
    return normalize(weights)
