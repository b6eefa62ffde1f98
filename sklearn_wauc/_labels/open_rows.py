"""Leaving out open rows: those too recent for their outcomes to be known."""

from dataclasses import replace

import numpy as np

from .._core.data import RowSet, as_counts, join
from .._core.types import Array
from .._utils.findings import finding
from .._utils.wording import either, setting
from .periods import Times
from .record import AnyLabels

# Set by hand. Rows are open from the time at which the labelled share falls to _FALL
# times its earlier level, with a z-score above _CLEAR_Z. The labelled rows after that
# time are kept unless their class balance differs by a z-score above _UNLIKE_Z.
_FALL, _CLEAR_Z, _UNLIKE_Z = 0.9, 5.0, 2.0
# A row is open until the _MOSTLY_IN quantile of the reporting delays has passed.
_MOSTLY_IN, _DAY = 0.95, 86_400


def without_open_rows(labels: AnyLabels, times: Times, column: str | None) -> AnyLabels:
    """Leave out the latest rows if the share that is labelled drops among them."""
    cases = labels.per_case()
    if not labels.are_classes or len(labels.sets) != 3 or labels.open_rows is not None:
        return labels
    negatives, _, positives = sets = as_counts(cases.sets)
    both = join(sets)
    both = both[np.argsort(times.values[both.rows], kind="stable")]
    when = times.values[both.rows]
    is_labelled = np.isin(both.rows, (negatives + positives).rows)
    end = len(both)
    # If outcomes arrive gradually, the labelled share falls more than once.
    while fall := _fall(when[:end], is_labelled[:end], both.mass[:end]):
        end = fall
    if end == len(both):
        return labels
    is_open = times.values >= when[end]
    if not _is_mix_changed(negatives, positives, is_open):
        is_open &= labels.row_codes == 0
    kept = [rows[~is_open[rows.rows]] for rows in labels.sets]
    if not (kept[0] and kept[-1]):
        return labels
    remark = ", except that verdicts on them are learnt from" * bool(labels.verdicts)
    message = (
        f"From {times.shown(when[end])} on, most rows have no outcome yet. "
        f"So those {is_open.sum():,} rows are left out of "
        f"training and of the AUC{remark}. To keep them, pass "
        f"{either('time=False', '--no-time')}."
    )
    found = finding("open rows", column, is_open.mean(), message)
    return with_open_rows(labels, np.flatnonzero(is_open)).noting(found)


def with_open_rows(labels: AnyLabels, open_rows: Array) -> AnyLabels:
    """Return the labels with these rows removed from every set."""
    sets = [rows[~np.isin(rows.rows, open_rows)] for rows in labels.sets]
    values = labels.values[[bool(rows) for rows in sets]]
    return replace(
        labels, values=values, sets=[*filter(None, sets)], open_rows=open_rows
    )


def _fall(when: Array, is_labelled: Array, mass: Array) -> int:
    """Return the index at which the labelled share drops most significantly, or 0."""
    n, hits = np.cumsum(mass), np.cumsum(mass * is_labelled)
    cuts = np.flatnonzero(np.diff(when) > 0)
    if not len(cuts) or not 0 < hits[-1] < n[-1]:
        return 0
    n_after, share = n[-1] - n[cuts], hits[-1] / n[-1]
    before, after = hits[cuts] / n[cuts], (hits[-1] - hits[cuts]) / n_after
    z = (before - after) / np.sqrt(share * (1 - share) * (1 / n[cuts] + 1 / n_after))
    # If most rows are never labelled, a drop reflects selection rather than delay.
    z[(after > _FALL * before) | (before < 0.5) | (hits[cuts] < hits[-1] / 2)] = 0
    return int(cuts[z.argmax()]) + 1 if z.max() > _CLEAR_Z else 0


def _is_mix_changed(negatives: RowSet, positives: RowSet, is_late: Array) -> bool:
    """Return whether the class balance of the late rows differs from the rest.

    That happens if one outcome is reported sooner than the other.
    """
    sizes = np.array([rows.mass.sum() for rows in (negatives, positives)])
    late = np.array([rows.mass @ is_late[rows.rows] for rows in (negatives, positives)])
    share = late.sum() / sizes.sum()
    noise = np.sqrt(share * (1 - share) * np.sum(1 / sizes))
    return bool(np.ptp(late / sizes) > _UNLIKE_Z * noise)


def with_late_outcomes(labels: AnyLabels, times: Times, known_at: Array) -> AnyLabels:
    """Record when each label became known, and leave out rows that are too recent.

    A missing ``known_at`` means that nothing was reported within the usual delay.
    """
    if labels.open_rows is not None:  # a fitted model already chose them
        return labels
    delays = known_at - times.values
    # A date with no time of day is read as midnight, so allow it to be a day early.
    for row in np.flatnonzero(delays <= -(_DAY if times.are_dates else 1e-9))[:1]:
        raise ValueError(
            f"{setting('known_at')} is before {setting('time')}, first in row "
            f"{row}. It must say when a row's outcome became known. Check that "
            "the two are not swapped."
        )
    is_dated = np.isfinite(delays) & (labels.row_codes != 0)
    if not is_dated.any():
        raise ValueError(
            f"No labelled row has a date in {setting('known_at')}. Fill it in, "
            "or leave it out."
        )
    # Estimate the delay from the earlier half: recent rows show only short delays.
    is_early = is_dated & (times.values <= np.median(times.values[is_dated]))
    is_late = is_early & (labels.row_codes > 0)
    usual = max(
        np.quantile(delays[rows], _MOSTLY_IN)
        for rows in (is_early, is_late)
        if rows.any()
    )
    today = max(times.values.max(), known_at[is_dated].max())
    is_open = times.values + usual > today + 1e-3
    kept = with_open_rows(labels, np.flatnonzero(is_open))
    if len(kept.sets) < 2 or kept.values[-1] != labels.values[-1]:
        raise ValueError(
            "Outcomes take so long to be known that too few rows are old enough to "
            "have one. Give earlier rows too."
        )
    known_at = np.where(
        is_dated, np.maximum(known_at, times.values), times.values + usual
    )
    message = (
        f"From {times.shown(today - usual)} on, rows are too recent for "
        f"most outcomes to be known. So those {is_open.sum():,} rows are "
        "left out of training and of the AUC."
    )
    found = [finding("open rows", None, is_open.mean(), message)] * bool(is_open.any())
    return replace(kept, known_at=known_at).noting(*found)
