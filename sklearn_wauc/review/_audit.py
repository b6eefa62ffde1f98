"""From the verdicts on a random sample to figures for the whole list."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .._core.types import Array
from .._labels import Interval, as_array, check_share, factorize, show_values
from .._utils.warn import warn
from ._plan import ReviewPlan

_DRAWS = 4000
_DEPTHS = 50, 200, 1000
_PSEUDO_COUNT = 0.4  # of each class in each stratum; set by hand


class _StratumPart(NamedTuple):
    """Part of a stratum. Each array holds an estimate, and then draws."""

    size: int
    positives: Array
    #: The AUC within it.
    auc: Array


class Audit:
    """Figures for the unlabeled rows of a plan, from :func:`audit`.

    Each is an :class:`~sklearn_wauc.metrics.Interval`: ``(estimate, low, high)``.

    Attributes
    ----------
    hidden_positives : Interval
        The number of positives among those rows, including the ones just found.
    unlabeled_prior : Interval
        The share of positives among those that have no verdict: what to pass as
        ``unlabeled_prior`` once the verdicts are in y.
    auc : Interval
        The AUC of the plan's scores among those rows.
    n_unlabeled, n_checked, n_found : int
        The number of those rows, of verdicts, and of positive verdicts.
    confidence : float
        The chance that an interval covers its figure.
    """

    def __init__(
        self, ranks: Array, found: Array, edges: Array, confidence: float
    ) -> None:
        order = ranks.argsort()
        self._ranks, self._found, self._edges = ranks[order], found[order], edges
        self.confidence, self.n_unlabeled = confidence, int(edges[-1])
        self.n_checked, self.n_found = len(found), int(found.sum())
        stretches = [stretch for _, stretch in self._stretches(0, with_auc=True)]
        positives = np.array([stretch.positives for stretch in stretches])
        negatives = np.array([[stretch.size] for stretch in stretches]) - positives
        self._total = positives.sum(axis=0)
        self.hidden_positives = self._interval(self._total)
        n_left = max(self.n_unlabeled - self.n_checked, 1)
        self.unlabeled_prior = self._interval((self._total - self.n_found) / n_left)
        below = negatives.sum(axis=0) - negatives.cumsum(axis=0)
        wins = positives * (below + negatives * [stretch.auc for stretch in stretches])
        self.auc = self._interval(wins.sum(axis=0), self._total * negatives.sum(axis=0))

    def finds_at(self, k: int) -> Interval:
        """The number of positives among the k highest unlabeled rows.

        Parameters
        ----------
        k : int
            The depth.

        Returns
        -------
        Interval
            The estimate and its interval.
        """
        return self._interval(self._finds(k)[0])

    def precision_at(self, k: int) -> Interval:
        """The share of the k highest unlabeled rows that are positive.

        Parameters
        ----------
        k : int
            The depth.

        Returns
        -------
        Interval
            The estimate and its interval.
        """
        return self._interval(self._finds(k)[0] / k)

    def recall_at(self, k: int) -> Interval:
        """The share of the hidden positives that are among the k highest rows.

        Parameters
        ----------
        k : int
            The depth.

        Returns
        -------
        Interval
            The estimate and its interval; NaN for the estimate if none was found.
        """
        return self._interval(*self._finds(k))

    def figures(self, depths: Sequence[int] | None = None) -> list[dict[str, Any]]:
        """List the figures that ``sklearn-wauc audit`` prints.

        Parameters
        ----------
        depths : list of int, default=None
            Where to give precision and recall; by default at 50, 200 and 1,000 rows.

        Returns
        -------
        list of dict
            Each has a ``name``, a ``title``, a ``format`` and its ``interval``.
        """
        found = [
            (
                "hidden_positives",
                "Positives in all unlabeled",
                "{:,.0f}",
                self.hidden_positives,
            ),
            (
                "unlabeled_prior",
                "Positive rate of the unchecked",
                "{:.1%}",
                self.unlabeled_prior,
            ),
            ("auc", "AUC in all unlabeled", "{:.3f}", self.auc),
        ]
        for k in depths or [k for k in _DEPTHS if k < self.n_unlabeled]:
            for name, at in (
                ("precision", self.precision_at),
                ("recall", self.recall_at),
            ):
                title = f"{name.capitalize()} of the top {k:,}"
                found.append((f"{name}_at_{k}", title, "{:.1%}", at(k)))
        keys = "name", "title", "format", "interval"
        return [dict(zip(keys, figure, strict=True)) for figure in found]

    def __repr__(self) -> str:
        hidden = "{:,.0f} ({:,.0f} to {:,.0f})".format(*self.hidden_positives)
        return f"<Audit of {self.n_checked} verdicts: {hidden} hidden positives>"

    def _finds(self, k: int) -> tuple[Array, Array]:
        """The positives down to a depth, and in all."""
        if not isinstance(k, Integral) or not 1 <= k <= self.n_unlabeled:
            raise ValueError(
                f"A depth k must be a whole number from 1 to {self.n_unlabeled}, the "
                f"number of unlabeled rows; got {k!r}."
            )
        parts = [(stop <= k, stretch.positives) for stop, stretch in self._stretches(k)]
        above = [positives for is_above, positives in parts if is_above]
        return np.sum(above, axis=0), np.sum([counts for _, counts in parts], axis=0)

    def _stretches(
        self, cut: int, with_auc: bool = False
    ) -> Iterator[tuple[int, _StratumPart]]:
        """Each stratum, in two parts if ``cut`` falls in it, with where it ends."""
        random = np.random.default_rng(0)
        for start, stop in pairwise(self._edges.tolist()):
            whole = self._found[(start <= self._ranks) & (self._ranks < stop)]
            ends = [start, cut, stop] if start < cut < stop else [start, stop]
            for first, last in pairwise(ends):
                found = self._found[(first <= self._ranks) & (self._ranks < last)]
                hits, left = found.sum(), last - first - len(found)
                # A part with no verdict is taken to be like its stratum.
                guide = found if len(found) else whole
                share = guide.mean() if len(guide) else 0.5
                counts = np.array([hits, len(found) - hits]) + _PSEUDO_COUNT
                drawn = random.binomial(left, random.beta(counts[0], counts[1], _DRAWS))
                auc = np.full(_DRAWS + 1, 0.5)
                if with_auc:
                    auc = _auc_within(found, left, random)
                yield (
                    last,
                    _StratumPart(last - first, hits + np.r_[left * share, drawn], auc),
                )

    def _interval(self, values: Array, divisors: Array | None = None) -> Interval:
        if divisors is not None:
            values = values / np.where(divisors > 0, divisors, np.nan)
        estimate, draws = values[0], values[1:][~np.isnan(values[1:])]
        levels = (1 - self.confidence) / 2, (1 + self.confidence) / 2
        low, high = np.quantile(draws, levels) if len(draws) else (0, 1)
        ends = np.fmin(low, estimate), np.fmax(high, estimate)
        return Interval(float(estimate), *map(float, ends))


def _auc_within(found: Array, n_left: int, random: np.random.Generator) -> Array:
    """The AUC of a stratum's verdicts, in order of rank, and draws around it."""
    hits, misses = found.sum(), (~found).sum()
    seen = (
        (~found)[::-1].cumsum()[::-1] @ found / (hits * misses)
        if hits * misses
        else 0.5
    )
    if not n_left:
        return np.full(_DRAWS + 1, seen)
    # The variance of an AUC on so few rows, as a Beta law.
    size = 3 / (1 / (hits + 0.5) + 1 / (misses + 0.5))
    return np.r_[seen, random.beta(size * seen + 0.5, size * (1 - seen) + 0.5, _DRAWS)]


def audit(plan: ReviewPlan, verdicts: Any, *, confidence: float = 0.95) -> Audit:
    """Estimate the hidden positives, precision, recall and AUC from a random review.

    The intervals rest only on the plan's random draws and on the verdicts being right.
    They need no assumption about how the earlier labels arose.

    Parameters
    ----------
    plan : ReviewPlan
        From ``plan_review(..., goal="measure")``.
    verdicts : array-like or dict
        +1 for positive, -1 for negative and 0 for not checked; or booleans. Give one
        for each of ``plan.rows``, or one for every row of the table, or a dict from
        row to verdict. Rows not checked are assumed to be like the checked ones of
        their stratum, which fails if the hard cases were skipped.
    confidence : float, default=0.95
        The chance that an interval covers its figure.

    Returns
    -------
    Audit
        The figures.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_wauc.review import audit, plan_review
    >>> scores = np.arange(1000)
    >>> truth = np.where(scores >= 900, 1, -1)
    >>> plan = plan_review(scores, 0 * truth, 200, goal="measure", random_state=0)
    >>> found = audit(plan, truth[plan.rows]).hidden_positives
    >>> found.low <= 100 <= found.high
    True
    """
    if not isinstance(plan, ReviewPlan) or plan.goal != "measure":
        raise ValueError(
            "These rows were not drawn at random, so they say nothing of the others. "
            "Audit a plan from plan_review(..., goal='measure')."
        )
    if not 0 < check_share(confidence, "confidence") < 1:
        raise ValueError("confidence must lie strictly between 0 and 1, such as 0.95.")
    codes = _read_verdicts(plan, verdicts)
    if not codes.any():
        raise ValueError("No row has a verdict. Code positives +1 and negatives -1.")
    if codes.min() == 0:
        raise ValueError(
            "The verdicts are 1 and 0, with no -1. Here 0 means not checked, so every "
            "checked row would be positive. Code negatives -1, or pass booleans."
        )
    ranks = plan.ranks[codes != 0]
    if not np.histogram(ranks, plan.edges)[0].all():
        warn(
            "A stratum of the list has no verdict, so its share is a guess. Check more."
        )
    return Audit(ranks, codes[codes != 0] > 0, plan.edges, confidence)


def _read_verdicts(plan: ReviewPlan, verdicts: Any) -> Array:
    if isinstance(verdicts, Mapping):
        if strays := set(verdicts) - set(plan.rows.tolist()):
            raise ValueError(f"The rows {show_values(strays)} are not in the plan.")
        given = [verdicts.get(row, 0) for row in plan.rows.tolist()]
        verdicts = [
            2 * int(v) - 1 if isinstance(v, bool | np.bool_) else v for v in given
        ]
    codes = as_array(verdicts)
    if codes.shape == (plan.n_rows,) != plan.rows.shape:
        codes = codes[plan.rows]
    if codes.shape != plan.rows.shape:
        raise ValueError(
            f"verdicts has shape {codes.shape}. Give one for each of the plan's "
            f"{len(plan.rows)} rows, in its order, with 0 for those not checked."
        )
    distinct = factorize(codes)[0]
    if not {*distinct} <= {-1, 0, 1}:
        raise ValueError(
            f"verdicts holds {show_values(distinct)}. Code them +1, -1 and 0 (not "
            "checked), for example with encode_labels."
        )
    are_truths = all(isinstance(value, bool | np.bool_) for value in distinct)
    return 2 * codes.astype(int) - 1 if are_truths else codes.astype(int)
