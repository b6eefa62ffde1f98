"""Reading ``reviewed``: labels of rows that a score selected for review."""

from __future__ import annotations

from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.data import RowSet, join, with_importance
from .._core.types import Array
from .._utils.wording import how_to_audit
from .checks import check_same_length, refuse_lazy
from .codes import NEGATIVE, POSITIVE, UNLABELED
from .values import as_array, factorize

if TYPE_CHECKING:
    from .record import AnyLabels, Labels

_NO_ROWS = RowSet(np.zeros(0, dtype=int))
_LEAST_DRAWN = 5  # the fewest random verdicts of each class that are usable


def check_reviewed(reviewed: Any, n_rows: int) -> Array:
    """Return each row's review probability: 0 if unreviewed, and 1 for True."""
    refuse_lazy(reviewed, "reviewed")
    given = as_array(reviewed)
    values = factorize(given)[0] if given.ndim == 1 else [None]
    if not all(isinstance(value, Real) and 0 <= float(value) <= 1 for value in values):
        raise ValueError(
            "reviewed must hold True or False for every row, or each row's chance of "
            "having been drawn and 0 for the others; not row numbers or gaps. From a "
            "plan, start with zeros and set reviewed[plan.rows] = plan.chances."
        )
    check_same_length("reviewed", len(given), n_rows)
    return given.astype(float)


def before_review(labeled: AnyLabels, reviewed: Any) -> AnyLabels:
    """Return the labels from before the review, with the verdicts stored apart."""
    if reviewed is None:
        return labeled
    chances = check_reviewed(reviewed, labeled.n_rows)
    mask = chances > 0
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
            # There are no other labels, so the verdicts must serve as labels too.
            earlier[POSITIVE] = confirmed
            earlier[NEGATIVE] = _NO_ROWS if confirmed else refuted
            earlier[UNLABELED] = _merged(
                given[UNLABELED], refuted if confirmed else _NO_ROWS
            )
        else:
            earlier[UNLABELED] = _merged(given[UNLABELED], refuted, confirmed)
    elif not (earlier.get(POSITIVE) and earlier.get(NEGATIVE)):
        # Nothing is unlabeled and the earlier labels lack a class, so only the verdicts
        # are comparable with each other.
        return (
            replace(labeled, sets=[refuted, confirmed])
            if refuted and confirmed
            else labeled
        )
    kept = [k for k, code in enumerate(labeled.codes) if earlier[code]]
    return replace(
        labeled,
        values=labeled.values[kept],
        sets=[earlier[labeled.codes[k]] for k in kept],
        verdicts=(refuted, confirmed),
        chances=chances if (chances[mask] < 1).any() else None,
        all_values=labeled.values,
    )


def weighed_verdicts(labeled: Labels) -> list[RowSet] | None:
    """Return the (refuted, confirmed) rows with inverse-probability weights.

    A row drawn with probability p has its weight multiplied by ``1 + c * (1 / p - 1)``,
    so a row that was certain to be drawn represents only itself. The factor c makes the
    added weight equal that of the unreviewed unlabeled rows, which also allows for
    several rounds of review.
    """
    if labeled.verdicts is None or labeled.chances is None:
        return None if labeled.verdicts is None else list(labeled.verdicts)
    chances, both = labeled.chances, join(labeled.verdicts)
    unreviewed = 0.0
    if UNLABELED in labeled.codes:
        unlabeled = labeled.sets[labeled.codes.index(UNLABELED)]
        unreviewed = unlabeled.mass[~np.isin(unlabeled.rows, both.rows)].sum()
    factor = unreviewed / (both.mass @ (1 / chances[both.rows] - 1) or 1)
    return [
        with_importance(rows, 1 + factor * (1 / chances[rows.rows] - 1))
        for rows in labeled.verdicts
    ]


def drawn_verdicts(labeled: Labels) -> list[RowSet] | None:
    """Return `weighed_verdicts` if enough of each class were drawn at random."""
    if labeled.verdicts is None or labeled.chances is None:
        return None
    fewest = min(np.sum(labeled.chances[rows.rows] < 1) for rows in labeled.verdicts)
    return weighed_verdicts(labeled) if fewest >= _LEAST_DRAWN else None


def _merged(*sets: RowSet) -> RowSet:
    both = join([rows for rows in sets if rows])
    return RowSet(both.rows, both.weights)[both.rows.argsort()]


def pool_negatives(labeled: AnyLabels) -> AnyLabels:
    """Move the negatives to the unlabeled set, and record them as refuted rows.

    This is the safe treatment of negatives that come from an unmarked review.
    """
    negatives, unlabeled, positives = labeled.sets
    refuted, confirmed = labeled.verdicts or (_NO_ROWS, _NO_ROWS)
    chances = labeled.chances
    return replace(
        labeled,
        values=labeled.values[1:],
        sets=[_merged(unlabeled, negatives), positives],
        verdicts=(_merged(refuted, negatives), confirmed),
        chances=None if chances is None else np.where(chances, chances, 1.0),
        all_values=labeled.values,
        looks_picked=True,
    )


def _review_shares(labeled: Labels) -> tuple[float, float]:
    """Return the shares of the unlabeled set that were reviewed, and confirmed."""
    if labeled.verdicts is None or UNLABELED not in labeled.codes:
        return 0.0, 0.0
    unlabeled = labeled.sets[labeled.codes.index(UNLABELED)]
    refuted, confirmed = (
        float(unlabeled.shares @ np.isin(unlabeled.rows, rows.rows))
        for rows in labeled.verdicts
    )
    return refuted + confirmed, confirmed


def prior_before_review(labeled: Labels, prior: float) -> float:
    """Convert the prior of the rows coded 0 to that of the whole unlabeled set.

    That set also holds the reviewed rows, so its share of positives is
    ``prior * (1 - reviewed share) + confirmed share``.
    """
    checked, confirmed = _review_shares(labeled)
    return prior * (1 - checked) + confirmed


def prior_after_review(labeled: Labels, shares: Any) -> Array:
    """Invert `prior_before_review`."""
    checked, confirmed = _review_shares(labeled)
    return np.clip(np.subtract(shares, confirmed) / (1 - checked), 0, 1)


def has_only_verdicts(labeled: Labels) -> bool:
    if labeled.verdicts is None or labeled.looks_picked:
        return False
    reviewed = join(labeled.verdicts).rows
    return bool(np.isin(np.flatnonzero(labeled.row_codes), reviewed).all())


def without_picked_auc(labeled: AnyLabels) -> AnyLabels:
    """Disable the AUC if the only labels are verdicts on rows that a score picked.

    An AUC on those rows would merely confirm that score.
    """
    is_picked = has_only_verdicts(labeled) and UNLABELED in labeled.codes
    if not is_picked or labeled.compared().is_audited:
        return labeled
    reason = (
        "There is no AUC, because the only labels are verdicts on rows "
        "that a score picked, or on too few random rows. So a rule that "
        "points the wrong way would go unnoticed. To learn the AUC, check "
        f"random rows from {how_to_audit()}."
    )
    return replace(labeled, no_auc_reason=reason)
