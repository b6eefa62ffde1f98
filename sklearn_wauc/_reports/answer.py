"""A report's opening: the positives to expect at the top, and how far to trust that."""

from typing import Any

import numpy as np
from scipy.stats import binomtest, rankdata

from .._base import TABLE_NOTES
from .._core.data import RowSet, join
from .._core.types import Array
from .._labels import NEGATIVE, POSITIVE, UNLABELED, Labels
from .contents import ReportContents

_TOP, _FEWEST_LABELS = 100, 10
_LEAST_Z = 2
_CLEAR_RISE = 0.05  # in AUC, however wide the interval of fitting was


def answer_of(contents: ReportContents) -> list[str]:
    """The first sentence is the answer."""
    if not contents.aucs or np.isnan(contents.aucs[0][1]):
        return ["How well this model ranks is not known yet.", contents.basis]
    _, auc, low, high = contents.aucs[0]
    interval = "" if np.isnan(low) else f" ({low:.2f} to {high:.2f})"
    figure = f"The AUC is {auc:.2f}{interval}, where 0.5 is a guess and 1 is perfect."
    if low <= 0.5:
        figure += " So the model may be no better than chance."
    origin = "It holds only if the model was not fitted on these rows."
    if contents.is_training:
        origin = "Each row was scored by a model that did not see it."
    trust = f"{origin} {contents.basis}".strip()
    doubt = "" if contents.is_training else doubt_of_new_rows(contents.ranker, low)
    doubt = doubt and f"Take care: {doubt}"
    doubt += (
        "" if contents.is_training else fall_since_fitting(contents.ranker, auc, high)
    )
    top = ""
    if contents.scores is not None and contents.labeled is not None:
        top = _at_the_top(contents.scores, contents.labeled)
    return [top, doubt, f"{figure} {trust}"] if top else [figure, doubt, trust]


def doubt_of_new_rows(ranker: Any, low: float) -> str:
    """Words to follow a colon, if the interval's low end is above the fit's AUC."""
    held_out = getattr(ranker, "held_out_auc_", np.nan)
    high = getattr(ranker, "held_out_interval_", [np.nan])[-1]
    if not low > np.fmin(high, held_out + _CLEAR_RISE):
        return ""
    return (
        f"the AUC here is clearly above the {held_out:.2f} measured in fitting. The "
        "labels may be better here. But it also happens on rows that the model was "
        "fitted on, and then these figures are far too high."
    )


def fall_since_fitting(ranker: Any, auc: float, high: float) -> str:
    """A sentence, if new rows show an AUC that is clearly below the fit's."""
    before = getattr(ranker, TABLE_NOTES, {}).get("auc") or getattr(
        ranker, "held_out_auc_", np.nan
    )
    if not (high < before and auc < before - _CLEAR_RISE):
        return ""
    return (
        f"The AUC has fallen from {before:.2f} in fitting to {auc:.2f} here. If the "
        "labels are of the same kind, the model has gone stale: fit it again on recent "
        "rows."
    )


def _at_the_top(scores: Array, labeled: Labels) -> str:
    is_scored = ~np.isnan(scores)
    n_rows, compared = int(is_scored.sum()), labeled.compared().part(is_scored)
    count = min(_TOP, n_rows // 4)
    where = f"the top {count} of {n_rows:,} {'later ' * (not is_scored.all())}rows"
    if not (count and compared.low and compared.high):
        return ""
    is_pure = (labeled.codes[0], labeled.codes[-1]) == (NEGATIVE, POSITIVE)
    are_picked = labeled.channels is not None or labeled.pooled_share
    if compared.is_audited or (
        is_pure and not (are_picked and UNLABELED in labeled.codes)
    ):
        negatives, positives, remark = compared.low, compared.high, ""
        chance = positives.mass.sum() / (negatives + positives).mass.sum()
        if not compared.is_audited and (
            other := _other_chance(scores, labeled, chance)
        ):
            odds = other / (1 - other) * (1 - chance) / chance
            positives, chance = positives.scaled(odds), other
            remark = " One class was labelled more often, so this is a rough estimate."
        share, low, high = _precision(scores, negatives, positives, count / n_rows)
        return (
            f"Expect about {count * share:.0f} positives ({count * low:.0f} to "
            f"{count * high:.0f}) in {where}, against {_few(count * chance)} by chance."
            f"{remark}"
        )
    if labeled.codes[-1] != POSITIVE:
        return ""
    is_known = (labeled.row_codes == POSITIVE)[is_scored]
    every, mass = join(labeled.sets), np.zeros(len(scores))
    mass[every.rows] = every.mass
    mass = mass[is_scored] / mass[is_scored].mean()
    found = _hits(scores[is_scored], is_known, mass, count)
    return (
        f"There are {found:.0f} known positives in {where}, against "
        f"{_few(count * np.mean(mass * is_known))} by chance. Its unlabeled rows may "
        "hide more."
    )


def _other_chance(scores: Array, labeled: Labels, chance: float) -> float | None:
    """The share of positives among all rows, if it is not that of the labelled ones.

    The unlabeled rows' mean rank lies between the classes', as their share dictates.
    """
    sets = [rows[~np.isnan(scores[rows.rows])] for rows in labeled.sets]
    if len(sets) < 3 or not all(sets):
        return None
    ranks, known = rankdata(scores, nan_policy="omit"), sets[0] + sets[2]
    low, unlabeled, high = (rows.mean(ranks) for rows in sets)
    error = np.nanstd(ranks) * np.sqrt(1 / len(known) + 1 / len(sets[1]))
    if high <= low or abs(unlabeled - known.mean(ranks)) < _LEAST_Z * error:
        return None
    prior = np.clip((unlabeled - low) / (high - low), 0, 1)
    sizes = [rows.mass.sum() for rows in (known, sets[1])]
    return float(np.average([chance, prior], weights=sizes))


def _few(count: float) -> str:
    return f"{count:.0f}" if count >= 2 else f"{count:.1f}"


def _hits(scores: Array, is_high: Array, mass: Array, depth: float) -> float:
    """The high rows' weight down to a depth. Rows that tie share their places."""
    places = np.unique(-scores, return_inverse=True)[1]
    sizes, hits = (np.bincount(places, w).cumsum() for w in (mass, mass * is_high))
    return float(np.interp(depth, np.r_[0, sizes], np.r_[0, hits]))


def _precision(
    scores: Array, low: RowSet, high: RowSet, share: float
) -> tuple[float, float, float]:
    """In the top ``share`` of the labelled rows, or as deep as enough labels need."""
    both = low + high
    mass, values = both.mass, scores[both.rows]
    order = np.argsort(-values, kind="stable")
    depth = max(share * mass.sum(), mass[order[:_FEWEST_LABELS]].sum())
    precision = _hits(values, np.arange(len(both)) >= len(low), mass, depth) / depth
    top = mass[order][mass[order].cumsum() - mass[order] / 2 < depth]
    count = max(round(top.sum() ** 2 / np.sum(top**2)), 1)
    ends = binomtest(round(precision * count), count).proportion_ci(method="wilson")
    return precision, min(ends.low, precision), max(ends.high, precision)
