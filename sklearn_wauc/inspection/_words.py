"""The words of a text that moved a row's score."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._base import ranking_scores
from .._core.data import slices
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
_ROWS_AT_ONCE = 40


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
    found: list[dict[str, float]] = []
    for block in slices(len(texts), _ROWS_AT_ONCE):
        shorter = [_without_each_word(text) for text in texts[block]]
        sizes = [1 + len(variants) for variants in shorter]
        cells = [
            cell
            for text, variants in zip(texts[block], shorter, strict=True)
            for cell in (text, *variants.values())
        ]
        rows = rows_of(X, np.arange(len(texts))[block].repeat(sizes))
        with only_ngrams():
            scores = ranking_scores(estimator, with_text(rows, position, cells))
        for variants, of_row in zip(
            shorter, np.split(scores, np.cumsum(sizes)[:-1]), strict=True
        ):
            effects = zip(variants, (of_row[0] - of_row[1:]).tolist(), strict=True)
            found.append(dict(sorted(effects, key=lambda effect: -effect[1])))
    return found


def _without_each_word(text: str) -> dict[str, str]:
    spans: dict[str, list[tuple[int, int]]] = {}
    for word in words_in(text):
        spans.setdefault(word[0].casefold(), []).append(word.span())
    found = {}
    for places in list(spans.values())[:_MOST_WORDS]:
        edges = [0, *np.ravel(places), len(text)]
        kept = (text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        found[text[slice(*places[0])]] = " ".join(kept)
    return found
