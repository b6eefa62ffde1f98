"""Which unlabeled rows to check."""

import json
import os
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from .._base import seeded_generator
from .._core.types import Array
from .._labels import are_codes, check_scores, distinct_labels
from .._utils.alignment import pairs_rows
from .._utils.files import replacing
from .._utils.warn import warn

GOALS = "find", "learn", "measure"
_STRATA = 0.025, 0.075, 0.2, 0.5  # shares of the list, from its top; set by hand
_LEAST_DRAWS = 4  # in a stratum
_FORMAT = 1
# The goal "learn" draws with chance 1 / (rank + this share of the list), the rule
# that was tried in simulated reviews.
_LEARN_OFFSET = 0.1


@dataclass(frozen=True, eq=False)
class ReviewPlan:
    """The rows to check, from :func:`plan_review`.

    Attributes
    ----------
    rows : ndarray of int
        Their positions among all rows. Check them in this order: unless the goal
        is "find" they are shuffled, so that stopping early still leaves a random
        sample.
    goal : str
        What they were chosen for.
    ranks : ndarray of int
        Their places in the ranked list of unlabeled rows, from 0 at the top.
    edges : ndarray of int
        Where that list's strata begin, and last its length.
    n_rows : int
        The number of all rows.
    """

    rows: Array
    goal: str
    ranks: Array
    edges: Array
    n_rows: int

    @property
    def chances(self) -> Array:
        """The chance that each of `rows` had of being drawn; 1 for the goal "find".

        Give them to ``fit`` as ``reviewed``, with 0 for the rows that have no verdict.
        """
        return _chances_of(self.goal, self.ranks, self.edges, len(self.rows))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the plan to a JSON file.

        Parameters
        ----------
        path : str or path-like
            The file to write.
        """
        fields = {"format": _FORMAT} | vars(self)
        with replacing(path) as stream:
            stream.write(json.dumps(fields, default=np.ndarray.tolist).encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a plan that :meth:`save` wrote.

        Parameters
        ----------
        path : str or path-like
            The file to read.

        Returns
        -------
        ReviewPlan
            The plan.
        """
        try:
            fields = json.loads(Path(path).read_bytes())
            rows, ranks, edges = (
                np.array(fields[k], int) for k in ("rows", "ranks", "edges")
            )
            if fields["format"] != _FORMAT or rows.shape != ranks.shape:
                raise ValueError("its format is unknown")
            return cls(rows, fields["goal"], ranks, edges, int(fields["n_rows"]))
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(
                f"{os.fspath(path)} is no file from ReviewPlan.save ({error})."
            ) from None


@pairs_rows
def plan_review(
    scores: ArrayLike,
    y: ArrayLike,
    n: int,
    *,
    goal: str = "find",
    random_state: Any = None,
) -> ReviewPlan:
    """Choose unlabeled rows to check.

    Parameters
    ----------
    scores : array-like of shape (n_samples,)
        Higher means more likely positive. For the rows that a model was fitted on,
        prefer held-out scores, such as ``AutoAUC.held_out_scores_``.
    y : array-like of shape (n_samples,)
        +1, -1 and 0. Only rows coded 0 are chosen.
    n : int
        How many rows to choose.
    goal : {"find", "learn", "measure"}, default="find"
        ``"find"`` takes the highest rows, for the most positives now. ``"learn"``
        draws from the whole list, favouring its top, for the best next model.
        ``"measure"`` draws at random within strata of the list, for :func:`audit`.
    random_state : int, RandomState or None, default=None
        Seeds the draws. ``"find"`` makes none.

    Returns
    -------
    ReviewPlan
        Its ``rows`` are the positions to check.

    Examples
    --------
    >>> from sklearn_wauc.review import plan_review
    >>> plan_review([0.9, 0.1, 0.8, 0.5], [1, 0, 0, 0], 2).rows
    array([2, 3])
    """
    if goal not in GOALS:
        raise ValueError(f"goal must be one of {GOALS}; got {goal!r}.")
    if isinstance(n, bool) or not isinstance(n, Integral) or n < 1:
        raise ValueError(f"n must be a whole number from 1; got {n!r}.")
    labels, places = distinct_labels(y)
    if not (are_codes(labels) and 0 in labels):
        raise ValueError(
            "y has no unlabeled rows to review. Code them as the number 0."
        )
    values = check_scores(scores, len(places)).astype(float)
    unlabeled, random = (
        np.flatnonzero(labels[places] == 0),
        seeded_generator(random_state),
    )
    if n > len(unlabeled):
        warn(f"Only {len(unlabeled):,} rows are unlabeled, so the plan has just those.")
    count, length = min(int(n), len(unlabeled)), len(unlabeled)
    if goal != "find":  # ties must not follow the order of the table
        unlabeled = random.permutation(unlabeled)
    listed = unlabeled[np.argsort(-values[unlabeled], kind="stable")]
    ranks, edges = np.arange(count), np.array([0, length])
    if goal == "learn":
        chances = _weights_to_learn(length)
        drawn_ranks = random.choice(length, count, False, chances / chances.sum())
        ranks = random.permutation(drawn_ranks)
    elif goal == "measure":
        edges, draws = _strata(length, count)
        pairs = zip(pairwise(edges), draws, strict=True)
        drawn = [a + random.choice(b - a, k, replace=False) for (a, b), k in pairs]
        ranks = random.permutation(np.concatenate(drawn))
    return ReviewPlan(listed[ranks], goal, ranks, edges, len(places))


def _weights_to_learn(length: int) -> Array:
    return 1 / (np.arange(length) + _LEARN_OFFSET * length)


def _chances_of(goal: str, ranks: Array, edges: Array, count: int) -> Array:
    """The chances of these places in the list, in a plan of ``count`` rows."""
    length = int(edges[-1])
    if goal == "find" or count >= length:
        return np.ones(len(ranks))
    if goal == "measure":
        edges, draws = _strata(length, count)
        return (draws / np.diff(edges))[edges.searchsorted(ranks, "right") - 1]
    # Drawing one by one is a race of exponential clocks, stopped at about this time.
    weights = _weights_to_learn(length)
    time = brentq(lambda t: -np.expm1(-t * weights).sum() - count, 0, 100.0 * length)
    return -np.expm1(-time * weights[ranks])


def _strata(length: int, count: int) -> tuple[Array, Array]:
    """The strata's edges, and the draws from each, which follow its size's root."""
    shares = _STRATA[max(len(_STRATA) + 1 - count // (2 * _LEAST_DRAWS), 0) :]
    edges = np.unique(np.round(np.array([0, *shares, 1]) * length).astype(int))
    sizes = np.diff(edges)
    draws = np.zeros(len(sizes), dtype=int)
    for _ in range(count):
        draws[np.argmax((draws < sizes) * np.sqrt(sizes) / (draws + 0.01))] += 1
    return edges, draws
