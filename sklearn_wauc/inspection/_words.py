"""The words of a text that moved a row's score."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._base import ranking_scores
from .._tables import (
    as_table,
    column_of,
    find_columns,
    names_of,
    only_ngrams,
    rows_of,
    with_text,
    words_in,
)

_MOST_WORDS = 200  # of a text
# Texts share the work on their words, but each holds a whole copy of itself.
_CHARACTERS_AT_ONCE, _FEWEST_AT_ONCE = 500_000, 20


def word_contributions(estimator: Any, X: Any, column: str) -> list[dict[str, float]]:
    """Find how much each word of a text raises its row's score.

    That is the score less what it would be without the word. The text's length is held
    fixed, and so is its embedding, which would take a hundred times as long to vary.

    Parameters
    ----------
    estimator : estimator
        A fitted ranker or classifier of tables, or a pipeline that ends in one.
    X : data frame or list of dicts
        The rows to explain.
    column : str
        The name of a column of free text.

    Returns
    -------
    list of dict of str to float
        For each row, the first 200 different words of its text, the most raising first.
        In a script without spaces, they are runs of a few letters.

    Examples
    --------
    >>> from sklearn_wauc import AutoAUC
    >>> from sklearn_wauc.inspection import word_contributions
    >>> days = "Monday", "Tuesday", "Friday", "Sunday"
    >>> rows = [
    ...     {"note": f"{thing} {fate} on {day}"}
    ...     for fate in ("stolen", "mended")
    ...     for thing in ("phone", "bicycle", "watch", "coat")
    ...     for day in days
    ... ]
    >>> model = AutoAUC().fit(rows, [1] * 16 + [-1] * 16)
    >>> next(iter(word_contributions(model, rows[:1], "note")[0]))
    'stolen'
    """
    check_is_fitted(estimator)
    X = as_table(X)
    (position,) = find_columns([column], names_of(X) or [], "X")
    texts = column_of(X, position, column).texts_of(np.arange(X.shape[0]))
    scores: list[dict[str | None, float]] = [{} for _ in texts]
    for batch in _batches(texts):
        rows, words, cells = zip(*batch, strict=True)
        changed = with_text(rows_of(X, np.array(rows)), position, list(cells))
        with only_ngrams():
            found = ranking_scores(estimator, changed).tolist()
        for row, word, score in zip(rows, words, found, strict=True):
            scores[row][word] = score
    effects = ({w: s[None] - s[w] for w in s if w is not None} for s in scores)
    return [dict(sorted(each.items(), key=lambda pair: -pair[1])) for each in effects]


def _batches(texts: list[str]) -> Iterator[list[tuple[int, str | None, str]]]:
    """Triples of a row, a word or None, and its text without that word."""
    batch, size = list[tuple[int, str | None, str]](), 0
    for row, text in enumerate(texts):
        for word, shorter in chain([(None, text)], _without_each_word(text)):
            batch.append((row, word, shorter))
            if (size := size + len(shorter) + 1) > _CHARACTERS_AT_ONCE and len(
                batch
            ) >= _FEWEST_AT_ONCE:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _without_each_word(text: str) -> Iterator[tuple[str, str]]:
    spans: dict[str, list[tuple[int, int]]] = {}
    for word in words_in(text):
        spans.setdefault(word[0].casefold(), []).append(word.span())
    for places in list(spans.values())[:_MOST_WORDS]:
        edges = [0, *np.ravel(places), len(text)]
        kept = (text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        yield text[slice(*places[0])], " ".join(kept)
