"""Reviewed rows: their labels were picked by a score, so they are no random sample."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._core.data import RowSet, join
from .._core.types import Array
from .checks import check_same_length, refuse_lazy
from .codes import NEGATIVE, POSITIVE, UNLABELED, LabeledSets, read_labels
from .values import as_array, factorize

_NO_ROWS = RowSet(np.zeros(0, dtype=int))


def check_reviewed(reviewed: Any, n_rows: int) -> Array:
    """The mask of reviewed rows."""
    refuse_lazy(reviewed, "reviewed")
    mask = as_array(reviewed)
    if mask.ndim != 1 or not {*factorize(mask)[0]} <= {0, 1}:
        raise ValueError(
            "reviewed must hold True or False for every row, not row numbers or gaps. "
            "From row numbers, make it with np.isin(np.arange(len(y)), rows)."
        )
    check_same_length("reviewed", len(mask), n_rows)
    return mask.astype(bool)


def before_review(labeled: LabeledSets, reviewed: Any) -> LabeledSets:
    """The labels as they were before the review, with its verdicts beside them."""
    if reviewed is None:
        return labeled
    mask = check_reviewed(reviewed, labeled.n_rows)
    given = dict(zip(labeled.codes, labeled.sets, strict=True))
    refuted, confirmed = (
        given[code][mask[given[code].rows]] if code in given else _NO_ROWS
        for code in (NEGATIVE, POSITIVE)
    )
    if not (refuted or confirmed):
        return labeled
    earlier = {code: rows[~mask[rows.rows]] for code, rows in given.items()}
    if UNLABELED in given:
        if not (earlier.get(POSITIVE) or earlier.get(NEGATIVE)):
            # With no other labels, the finds must show what to look for.
            earlier[POSITIVE] = confirmed
            earlier[NEGATIVE] = _NO_ROWS if confirmed else refuted
            earlier[UNLABELED] = _merged(
                given[UNLABELED], refuted if confirmed else _NO_ROWS
            )
        else:
            earlier[UNLABELED] = _merged(given[UNLABELED], refuted, confirmed)
    elif not (earlier.get(POSITIVE) and earlier.get(NEGATIVE)):
        # With no unlabeled rows either, only the verdicts were drawn alike.
        return (
            replace(labeled, sets=[refuted, confirmed])
            if refuted and confirmed
            else labeled
        )
    kept = [k for k, code in enumerate(labeled.codes) if earlier[code]]
    return LabeledSets(
        labeled.labels[kept],
        [earlier[labeled.codes[k]] for k in kept],
        labeled.n_rows,
        verdicts=(refuted, confirmed),
        all_labels=labeled.labels,
    )


def _merged(*sets: RowSet) -> RowSet:
    both = join([rows for rows in sets if rows])
    return RowSet(both.rows, both.weights)[both.rows.argsort()]


def pool_negatives(labeled: LabeledSets) -> LabeledSets:
    """The safe reading of unmarked verdicts: the negatives count as unlabeled."""
    mask = np.zeros(labeled.n_rows, dtype=bool)
    mask[labeled.sets[0].rows] = True
    return replace(before_review(labeled, mask), looks_picked=True)


def _review_shares(labeled: LabeledSets) -> tuple[float, float]:
    """The shares of the unlabeled set that have a verdict, and that were confirmed."""
    if labeled.verdicts is None or UNLABELED not in labeled.codes:
        return 0.0, 0.0
    unlabeled = labeled.sets[labeled.codes.index(UNLABELED)]
    refuted, confirmed = (
        float(unlabeled.shares @ np.isin(unlabeled.rows, rows.rows))
        for rows in labeled.verdicts
    )
    return refuted + confirmed, confirmed


def prior_before_review(labeled: LabeledSets, prior: float) -> float:
    """From the share of positives among the rows coded 0, to that of their set."""
    checked, confirmed = _review_shares(labeled)
    return prior * (1 - checked) + confirmed


def prior_after_review(labeled: LabeledSets, shares: Any) -> Array:
    """The reverse of `prior_before_review`."""
    checked, confirmed = _review_shares(labeled)
    return np.clip(np.subtract(shares, confirmed) / (1 - checked), 0, 1)


def earlier_codes(y: Any, reviewed: Any) -> Any:
    """y as it was before the review; y itself if no row is marked."""
    return y if reviewed is None else before_review(read_labels(y), reviewed).row_codes
